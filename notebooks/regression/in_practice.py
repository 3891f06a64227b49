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
# # In practice: engine size and fuel economy
#
# **Question.** How does a car's fuel economy fall as its engine grows? We have the US Environmental Protection Agency's city and highway miles per gallon
# (`cty`, `hwy`) for {{ cars }} cars, with their year, driven wheels (`drv`: front, rear or all four) and engine size in litres (`displ`). Do a curve and heavy tails earn their place?
#
# **Answer.** Economy falls steeply at first and then levels off. The three cars that fit worst are {{ diesels }}. For car models that it has not seen, the
# fit improves the log score (the mean log predictive density) of straight least squares by {{ gain }} a car (standard error {{ gain_se }}).
#
# The same analysis runs on your own file, and `--report` writes this page for it:
#
# ```bash
# calibayes regress bundled:mpg --response cty,hwy --linear year,drv \
#   --smooth displ --group model --report mpg.html
# ```

# %% [markdown] tags=["report"]
# # A regression on your data

# %% tags=["remove-cell"]
import numpy as np

from calibayes import data, regression
from calibayes.analysis.regress import Request, run
from calibayes.book import Chapter, Options
from calibayes.plots import regression as plots

chapter = Chapter("regression/in_practice")

# %% tags=["parameters"]
request: Options = {
    "file": "bundled:mpg",
    "responses": ["cty", "hwy"],
    "linear": ["year", "drv"],
    "smooth": ["displ"],
    "group": "model",
}

# %% [markdown]
# ## The data

# %%
analysis = run(Request(**request))
fit = analysis.fit
chapter.table(analysis.describe(), "The model's columns, in the rows that were used.")

# %% [markdown]
# ## The fit
#
# A numeric term's coefficient is the change in the response for one unit of that term, with the others held fixed. A category's coefficient compares it with the baseline
# level. The intercept is the straight part of the fit where every numeric term is zero, which may be far from the data.
#
# For a smooth term, the coefficient is the curve's average slope, and *flexibility* counts the parameters that the curve is worth: one for a straight line. A positive log Bayes
# factor favours a curve. Unless the errors are taken as normal and there is only one smooth term, that factor is an approximation.
#
# In a validation, each model predicts rows that it was not fitted to. Its *gain* is its mean log predictive density less that of the first model, with standard error *se*; *rmse* is
# the root mean squared error of the predictions.

# %%
chapter.findings(analysis.findings)

# %% tags=["hide-input"]
hollow = (
    f" Hollow marks are rows with a weight under {regression.LOW_WEIGHT}; any triangles are off the scale."
    * bool((fit.weights < regression.LOW_WEIGHT).any())
)
for term in fit.flexibility.index:
    chapter.figure(
        plots.curves(fit, analysis.frame, term, analysis.level),
        caption=f"The effect of {term} about its mean, with a pointwise {100 * analysis.level:g}% band. Each mark is a row, with the other terms' effects removed.{hollow}",
        alt=f"The fitted curve in {term} and its band, among the rows, for each response.",
    )

# %% [markdown]
# ## Does the model fit?
#
# The model expects an even band of residuals about zero. A bend in the band suggests a missing curve or term. A funnel means that the noise grows with the response,
# which the intervals do not allow for.

# %% tags=["hide-input"]
if len(fit.responses) > plots.MOST_RESPONSES:
    chapter.say(f"The figures show only the first {plots.MOST_RESPONSES} responses.")
chapter.figure(
    plots.residuals(fit),
    caption=f"Residuals against fitted values.{hollow}",
    alt="For each response, a scatter plot of residuals against fitted values.",
)

# %% [markdown]
# Normal errors would follow the line in the next figure. If both ends curl away from it, the tails are heavy, which t and NIG errors allow for. If only one end does, the errors are
# skewed, and a heavy-tailed fit then describes a typical row rather than the mean.

# %% tags=["hide-input"]
chapter.figure(
    plots.tails(fit),
    caption="Ordered residuals against the quantiles of a normal law.",
    alt="For each response, a normal quantile plot of the residuals with a line through the quartiles.",
)

# %% [markdown]
# A row's *weight* says how much it counted, and its *leverage* how much of its fitted value comes from itself. Rows of low weight deserve a look for recording errors or a missing
# term. Rows of high leverage deserve one because nothing else in the data checks them.

# %% tags=["hide-input"]
chapter.figure(
    plots.influence(fit),
    caption="Each row's weight and leverage."
    + " With normal errors every weight is one." * (fit.errors == "normal"),
    alt="A scatter plot of the rows' weights against their leverages.",
)

# %% [markdown] tags=["example"]
# ## What the outliers are
#
# The model was told nothing about fuel. Look up the cars to which it gave the least weight, where `fl` is the fuel and `d` is diesel:

# %% tags=["example"]
cars = data.load("mpg")
terms = {"responses": ["cty", "hwy"], "linear": ["year", "drv"], "smooth": ["displ"]}
weights = regression.fit(cars, **terms).weights
lightest = cars.assign(weight=weights).nsmallest(3, "weight")
chapter.table(
    lightest[["model", "displ", "fl", "cty", "hwy", "weight"]],
    "The three lightest rows.",
    digits=2,
)

# %% [markdown] tags=["example"]
# These are not mistakes. They are a different kind of engine, and the weights have pointed to a missing term. The $t$ fit describes the usual car; to describe diesels too, add `fl`.
#
# ## Why validate by car model?
#
# The {{ cars }} rows come from only {{ models }} models, and versions of one model are near copies. The Bayes factor counts them as independent, and so overstates the evidence. For the
# same reason, holding out single rows would let each be predicted from its twin. We hold out whole models, and repeat the baseline by hand as a check.

# %% tags=["example"]
by_model = regression.cross_validate(cars, **terms, group="model")
one_at_a_time = regression.cross_validate(
    cars, **terms, group="model", folds=cars.model.nunique()
)
design = np.column_stack(
    [np.ones(len(cars)), cars.year, cars.drv == "f", cars.drv == "r", cars.displ]
)
misses = [
    cars.hwy[held] - design[held] @ np.linalg.lstsq(design[~held], cars.hwy[~held])[0]
    for held in (cars.model == model for model in cars.model.unique())
]
by_hand = np.sqrt(np.mean(np.concatenate(misses) ** 2))

# %% tags=["example", "hide-input"]
chapter.table(
    one_at_a_time,
    "Leaving out one car model at a time. Gain is the mean log predictive density less that of the first line.",
    name="regression-fuel-validation",
    digits=3,
)
straight, curved, robust = (row for _, row in one_at_a_time.iterrows())
tenfold = by_model.iloc[-1]
chapter.quote(
    cars=len(cars),
    models=cars.model.nunique(),
    diesels="all diesels" if (lightest.fl == "d").all() else "of mixed fuels",
    gain=f"{tenfold.gain:.2f}",
    gain_se=f"{tenfold.se:.2f}",
    **{
        name: f"{row['rmse hwy']:.2f}"
        for name, row in {
            "straight": straight,
            "curved": curved,
            "robust": robust,
        }.items()
    },
)
chapter.confirm(
    "regression-fuel-economy",
    np.isclose(straight["rmse hwy"], by_hand)
    and tenfold.gain > 2 * tenfold.se
    and robust.gain > 2 * robust.se,
    f"The log score gains {tenfold.gain:.2f} ± {tenfold.se:.2f} a car in ten folds of models, and {robust.gain:.2f} ± {robust.se:.2f} "
    "when one model is left out at a time.",
)

# %% [markdown] tags=["example"]
# The gain is only a little over two standard errors, which is far more modest than the Bayes factor suggests. The two additions also help in different ways. The curve lowers the root mean squared error of
# highway economy from {{ straight }} to {{ curved }} miles per gallon. Heavy tails do not lower it further ({{ robust }}), since they give up on the diesels. They improve the predictive *distribution*: it
# is narrower for the usual car, and less surprised by the odd one.
