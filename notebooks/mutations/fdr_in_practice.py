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

# %% [markdown]
# # False discovery rates in practice
#
# **Question.** You have a spreadsheet with one score or p-value for each of thousands of tests. Which are
# discoveries, and how far can the list be trusted?

# %% tags=["remove-input"]
import warnings

import numpy as np
from scipy import stats

from calibayes import CalibrationWarning, data, fdr
from calibayes.analysis.fdr import Request, run
from calibayes.book import Chapter, Options
from calibayes.plots import fdr as plots

chapter = Chapter("mutations/fdr_in_practice")
chapter.reserve_answer()

# %% tags=["parameters"]
request: Options = {}  # a file of your own, and options for it

# %% [markdown]
# ## One command
#
# ```bash
# calibayes fdr bundled:golub_scores --null theoretical --report golub.html
# ```
#
# The file holds the pooled $t$ statistic (ALL minus AML) of each leukaemia gene of
# [Golub et al. (1999)](../../book/references/mutations.bib#golub1999), with the matching z-score and p-value. We begin
# with the textbook null, $N(0, 1)$, which is right for independent genes with no hidden factor. The
# [manual](../../book/manual/fdr.md) lists the options.
#
# A test's **local fdr** is the probability that it is null, given its score. Its **q-value** is the share of
# false calls to expect in the shortest list that includes it.

# %%
theoretical = run(Request("bundled:golub_scores", null="theoretical"))
chapter.findings(theoretical.findings)

# %% tags=["hide-input"]
for plot in theoretical.findings.plots:
    chapter.figure(plot.draw(), plot.caption, plot.alt)

# %% [markdown]
# ## A check by hand
#
# The local rates of a list should add up to the number of false calls in it. That number can also be found with no
# fitted density. Nearly all scores close to 0 are null, which gives the number of nulls, and the normal tail area
# beyond the list's two cut-offs says how many of them are called.

# %%
z, called = theoretical.result.scores, theoretical.result.lfdr < 0.2
nulls = np.sum(abs(z) < 0.5) / (2 * stats.norm.cdf(0.5) - 1)
cuts = z[called & (z < 0)].max(), z[called & (z > 0)].min()
by_hand = nulls * (stats.norm.cdf(cuts[0]) + stats.norm.sf(cuts[1]))
row = theoretical.result.summary(0.2).iloc[0]
chapter.confirm(
    "mutations-fdr-golub-tail-areas",
    abs(row.expected_false / by_hand - 1) < 0.1
    and row.calls == called.sum()
    and np.isclose(row.fdr, row.expected_false / called.sum())
    and np.isclose(row.fdr, theoretical.result.qvalue[called].max()),
    f"The {called.sum()} local rates add up to {row.expected_false:.1f} false calls; the tail areas give {by_hand:.1f}.",
)

# %% [markdown]
# ## The same genes against an empirical null
#
# Without `--null theoretical`, the null is fitted to the scores. This needs their signs: an analysis of the
# p-values (`--column p`) always takes the textbook null for granted.

# %%
empirical = run(Request("bundled:golub_scores"))
for sentences in (empirical.findings.answer, *empirical.result.notes):
    chapter.say(sentences)

# %% tags=["hide-input"]
chapter.figure(
    plots.overview(empirical.result),
    caption="One wide null explains the whole histogram, so no gene stands out.",
    alt="The Golub scores with a wide null that covers them, above a local fdr curve that stays near 1.",
)
chapter.write(
    f"The histogram is {z.std():.1f} times as wide as $N(0, 1)$. Either about "
    f"{1 - theoretical.result.null_proportion:.0%} of the genes differ between the two leukaemias, most of them "
    "slightly, or something shared by the samples has widened the null. The scores cannot decide between the two; "
    "[the first chapter](microarrays.py) looks further. The default takes the cautious reading and gives the count "
    "under the other, so that the choice is in plain view."
)

# %% [markdown]
# ## When the tails are heavy
#
# A common slip is to treat $t$ statistics as z-scores. Their tails are heavier than normal, and scores alone cannot tell
# heavy tails from signal. The fit then makes calls, and its first note says why they may not be believed.

# %%
t = data.load("golub_scores").t
with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
    raw, converted = fdr.fit(t), fdr.fit(fdr.z_from_t(t, df=36))
chapter.say(raw.notes[0])

# %%
df = stats.t.fit(t)[0]
stated = float(raw.notes[0].split("a t law with ")[1].split()[0])
before, after = (np.sum(fit.lfdr < 0.2) for fit in (raw, converted))
chapter.confirm(
    "mutations-fdr-heavy-tails",
    abs(stated / df - 1) < 0.15 and after < before / 10,
    f"The raw statistics get {before} calls and a caution that names {stated:g} degrees of freedom; SciPy fits "
    f"{df:.1f}. As z-scores they get {after}.",
)

# %% tags=["hide-input"]
chapter.answer(
    "One command gives each test a local fdr and a q-value, and says what the list depends on. For the leukaemia "
    f"genes it depends on the null: {empirical.findings.facts['calls'] or 'no'} genes stand out from the rest, while "
    f"{called.sum()} stand out from what independent noise would give."
)

# %% [markdown]
# ## Your own file
#
# [`calibayes fdr`](../../book/manual/fdr.md) does all this for your data. To see its findings here as well, set the
# parameter `request`, as in `{file: scores.csv, column: z}`.

# %% tags=["remove-input"]
if request:
    chapter.findings(run(Request(**request)).findings)
