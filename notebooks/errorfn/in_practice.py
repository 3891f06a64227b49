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
# # In practice: how precise was Cavendish?
#
# **Question.** [Cavendish (1798)](../../book/references/errorfn.bib#cavendish1798) measured the Earth's mean density 29 times with a torsion balance. The modern
# value is 5.514 times that of water. How precise was he, and were his errors centred on zero?
#
# **Answer.** One measurement had a standard deviation of about {{ sigma }}, with a 95% interval from {{ low }} to {{ high }}.
# His mean error, {{ mean }}, is within what chance allows ({{ pvalue }}).
#
# The same analysis runs on your own file, and `--report` writes this page for it:
#
# ```bash
# calibayes errorfn bundled:cavendish --centre 5.514 --report cavendish.html
# ```

# %% [markdown] tags=["report"]
# # The precision of your measurements

# %% tags=["remove-cell"]
import numpy as np
import pandas as pd
from scipy import stats

from calibayes import data, errorfn
from calibayes.analysis.errorfn import Request, run
from calibayes.book import Chapter, Options
from calibayes.plots import errorfn as plots

chapter = Chapter("errorfn/in_practice")

# %% tags=["parameters"]
request: Options = {"file": "bundled:cavendish", "centre": 5.514}

# %% [markdown]
# ## The estimate
#
# An error is a measurement less the centre. The model takes the errors to be independent and normal, with mean zero
# and standard deviation σ (sigma). Their precision constant is ω = 1/(σ√2) (omega). A loss is a way to price a wrong
# estimate, and each gives its own best estimate of ω. The posterior risk is that estimate's expected loss. Risks under
# different losses are on different scales, and should not be compared.

# %%
analysis = run(Request(**request))
post = analysis.posterior
chapter.say(f"The measurements are in the column {analysis.column!r}.")
chapter.findings(analysis.findings)

# %% tags=["hide-input"]
chapter.figure(
    plots.posterior(post, analysis.level, analysis.loss),
    caption=f"The posterior of ω under the {post.prior.name} prior, if the model holds.",
    alt="The posterior density of omega, with the credible interval shaded and the estimate marked.",
)

# %% [markdown]
# ## Does the model fit?
#
# The model has no term for bias, so it reads a constant offset as poor precision. In the quantile plot, an offset
# moves the points off the line as a whole. Heavy tails or outliers bend the ends away from it.

# %% tags=["hide-input"]
exact = analysis.errors[~analysis.censored]
chapter.table(
    pd.Series(exact)
    .describe()
    .rename({"std": "sd", "50%": "median"})
    .to_frame()
    .T.reset_index(drop=True),
    "The errors that are known exactly.",
)
chapter.figure(
    plots.diagnostics(analysis.errors, analysis.censored, post.estimate(analysis.loss)),
    caption=post.check.message
    or "Neither panel can prove the model right, but no test that could be made rejects it.",
    alt="A histogram of the errors under the fitted density, and observed against expected quantiles.",
)

# %% [markdown] tags=["example"]
# ## Two ways to go wrong
#
# Had we forgotten to subtract the true value, the model would have taken the density itself for an error. The
# result says so:

# %% tags=["example"]
density = data.load("cavendish").density
chapter.say(errorfn.fit(density).check.message)

# %% [markdown] tags=["example"]
# If the true value is unknown, it is tempting to subtract the sample mean and carry on. That spends one observation,
# and `centre=None` accounts for it. The estimate then describes scatter alone. For Cavendish the two answers are
# close, because his bias was small.

# %% tags=["example"]
known, unknown = errorfn.fit(density, centre=5.514), errorfn.fit(density, centre=None)

# %% tags=["example", "hide-input"]
chapter.table(
    pd.DataFrame(
        [
            (name, fit.size, fit.estimate(), *fit.interval())
            for name, fit in (("5.514", known), ("unknown", unknown))
        ],
        columns=["centre", "n", "estimate of ω", "lower", "upper"],
    ),
    "Jeffreys' prior, entropy loss and 95% intervals.",
)
high, low = errorfn.sigma(known.interval())
chapter.quote(
    sigma=f"{errorfn.sigma(known.estimate()):.2f}",
    low=f"{low:.2f}",
    high=f"{high:.2f}",
    mean=f"{known.check.mean:.3f}".replace("-", "−"),
    pvalue=f"p = {known.check.mean_pvalue:.2f}",
)
peer = stats.ttest_1samp(density, 5.514).pvalue
chapter.confirm(
    "errorfn-cavendish",
    known.model_fits
    and np.isclose(known.check.mean_pvalue, peer)
    and not errorfn.fit(density).model_fits,
    f"The t test of a zero mean gives p = {peer:.2f}, here and in SciPy, and the test of shape p = "
    f"{known.check.shape_pvalue:.2f}. The entropy estimate of ω is {known.estimate():.4f}.",
)
