# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     notebook_metadata_filter: kernelspec,profiles,jupytext,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["example"]
# # False discovery rates in practice
#
# **Question.** You have a spreadsheet with one score or p-value for each of thousands of tests. Which are
# discoveries, and how far can the list be trusted?
#
# **Answer.** One command gives each test a local fdr and a q-value, and says what the list depends on. For the
# leukaemia genes of [Golub et al. (1999)](../../book/references/mutations.bib#golub1999) it depends on the null: {{ empirical_calls }} genes stand out from the
# rest, while {{ theoretical_calls }} stand out from what independent noise would give.
#
# ```bash
# calibayes fdr bundled:golub_scores --null theoretical --report golub.html
# ```
#
# The file holds each gene's pooled $t$ statistic (ALL minus AML), with the matching z-score and p-value. We
# begin with the textbook null, $N(0, 1)$, which is right for independent genes with no hidden factor. The next
# three sections are the report that this command writes. It writes the same one for your own file; the
# [manual](../../book/manual/fdr.md) lists the options.

# %% [markdown] tags=["report"]
# # False discovery report

# %% tags=["remove-cell"]
from scipy import stats

from calibayes.analysis.fdr import Request, run
from calibayes.book import Chapter, Options
from calibayes.plots import fdr as plots
from calibayes.plots import style

chapter = Chapter("mutations/fdr_in_practice")

# %% tags=["parameters"]
request: Options = {"file": "bundled:golub_scores", "null": "theoretical"}

# %% [markdown]
# ## The calls
#
# A test's **local fdr** is the probability that it is null, given its score. Its **q-value** is the share of
# false calls to expect in the shortest list that includes it. The **null proportion** counts the tests that are
# null, or too close to null to tell. Only the leading tests are listed here; `--out` writes them all.

# %%
analysis = run(Request(**request))
chapter.say(f"The tests are in the column {analysis.column!r}.")
chapter.findings(analysis.findings)

# %% [markdown]
# ## Does the null fit?
#
# The dashed curve is the part of the histogram that the nulls explain, and whatever stands above it is signal.
# It should follow the middle of a histogram of scores, or the flat right-hand end of a histogram of p-values.
# The local fdr is close to the height of the dashed curve divided by that of the solid one.

# %% tags=["hide-input"]
chapter.figure(
    plots.overview(analysis.result, analysis.threshold),
    caption="Above, the histogram and the fit. Below, the local fdr; tests under the dotted line are called. "
    "The most extreme values may lie outside the picture.",
    alt="A histogram of the tests with the fitted density and the nulls' part of it, above the local fdr curve.",
)

# %% [markdown]
# ## What another threshold would give
#
# The threshold is the largest chance of being null that you accept in any one call. Raise it if a missed effect
# costs more than a wasted follow-up.

# %% tags=["hide-input"]
fig, ax = style.subplots()
plots.draw_discoveries(ax, analysis.result, analysis.threshold)
ax.legend(loc="best")
chapter.figure(
    fig,
    caption="The number of calls at each threshold, and how many of them to expect false. "
    "The dotted line is the threshold in use.",
    alt="The number of calls and the expected number of false calls against the threshold on the local fdr.",
)

# %% [markdown] tags=["example"]
# ## The same genes against an empirical null
#
# Without `--null theoretical`, the null's centre and width are fitted to the scores. This needs their signs: an
# analysis of the p-values (`--column p`) always takes the textbook null for granted.

# %% tags=["example"]
empirical = run(Request("bundled:golub_scores"))
theoretical = run(Request("bundled:golub_scores", null="theoretical"))
for remark in empirical.findings.remarks:
    chapter.say(remark)

# %% tags=["example", "hide-input"]
chapter.quote(
    empirical_calls=empirical.findings.facts["calls"] or "no",
    theoretical_calls=theoretical.findings.facts["calls"],
    width=f"{empirical.result.null_width:.2f}",
    share=f"{1 - theoretical.result.null_proportion:.0%}",
)
chapter.figure(
    plots.overview(empirical.result),
    caption="One wide normal law explains the whole histogram, so no gene stands out.",
    alt="The Golub scores with a wide null that covers them, above a local fdr curve that stays near 1.",
)

# %% [markdown] tags=["example"]
# The histogram is {{ width }} times as wide as $N(0, 1)$, and close to normal. Either at least {{ share }} of the
# genes differ between the two leukaemias, most of them slightly, or something shared by the samples has widened
# the null. The scores cannot decide between the two; [the first chapter](microarrays.py) looks further.
# The default takes the cautious reading, and the report gives the count under the other, so that the choice is
# in plain view.

# %% [markdown] tags=["example"]
# ## A check by hand
#
# The local rates of a list should add up to the number of false calls in it. That number can also be found with no
# fitted density: it is the number of null tests times the normal tail area beyond the list's two cut-offs.

# %% tags=["example"]
result = theoretical.result
called = result.lfdr < 0.2
z = result.scores[called]
tail_area = stats.norm.cdf(z[z < 0].max()) + stats.norm.sf(z[z > 0].min())
by_hand = result.null_proportion * called.size * tail_area
summed = result.lfdr[called].sum()

# %% tags=["example", "hide-input"]
chapter.confirm(
    "mutations-fdr-golub-tail-areas",
    abs(summed / by_hand - 1) < 0.1,
    f"The {called.sum()} local rates add up to {summed:.1f} false calls; the tail areas give {by_hand:.1f}.",
)
