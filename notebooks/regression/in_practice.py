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
# # In practice: crashes, chicks, wood and cars
#
# **Question.** Real noise changes in size, is shared between rows, and hides its outliers. Does the [working model](working_model.py) cope with four well-known data sets, with its default settings?

# %% tags=["remove-input"]
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

from calibayes import CalibrationWarning, data, regression
from calibayes.analysis.regress import Request, run
from calibayes.book import Chapter, Options
from calibayes.plots import regression as plots

chapter = Chapter("regression/in_practice")
chapter.reserve_answer()
# The notes are printed below.
warnings.simplefilter("ignore", CalibrationWarning)

# %% tags=["parameters"]
request: Options = {}  # a file of your own, and options for it

# %% [markdown]
# ## Noise that changes: a crash test
#
# `mcycle` holds the acceleration of a dummy's head in a simulated motorcycle crash. Almost nothing happens before the impact, and a great deal after it.

# %%
crash = data.load("mcycle").rename(lambda row: row + 1)
fit = regression.fit(crash, formula="accel ~ s(times)")
chapter.say(" ".join(fit.notes))

# %% tags=["hide-input"]
chapter.figure(
    plots.surface(fit, crash, ["accel"]),
    caption="Acceleration in g against time in milliseconds, with the band that should hold 95% of new readings.",
    alt="A scatter plot with a curve that dips and rebounds. Its band is thin at first, and wide after the impact.",
)

# %% [markdown]
# The first 10 ms are flat, so the textbook interval for one more reading applies to them. The band should agree with it there, and still hold the wild readings that follow.

# %%
quiet = crash.accel[crash.times < 10]
textbook = (
    stats.t.ppf(0.975, len(quiet) - 1) * quiet.std() * np.sqrt(1 + 1 / len(quiet))
)
band = fit.predict_interval(crash).set_index("row")
reach = (band.upper - band.lower) / 2
early, late = reach[quiet.index].median(), reach[crash.times.between(25, 35)].median()
held = crash.accel.between(band.lower, band.upper).mean()
chapter.confirm(
    "regression-crash-band",
    0.7 < early / textbook < 1.5 and late > 10 * early and 0.93 < held < 1,
    f"The band is ±{early:.1f} g before the impact, where the textbook gives ±{textbook:.1f}, and ±{late:.0f} g around 30 ms. It holds {held:.0%} of the readings.",
)

# %% [markdown]
# ## Rows that belong together: chicks on four diets
#
# `chick_weight` follows 50 chicks for three weeks. Its 578 rows are not 578 independent trials of a diet.

# %%
chicks = data.load("chick_weight").astype({"Diet": int}).astype({"Diet": "category"})
grouped = regression.fit(chicks, formula="weight ~ Time + Diet", groups="Chick")
chapter.table(
    grouped.summary().drop(columns="response"),
    "Grams of weight, with 95% intervals.",
    digits=3,
)
chapter.say(" ".join(grouped.notes))

# %% [markdown]
# The chicks hatch alike, so a diet has no effect on the first day, when the noise is also least. Weighting by the noise would shrink every diet's effect. The fit notices that its straight, parallel lines are wrong, and reports the average effect.
# We check it by least squares, leaving out one chick at a time for the standard error.

# %%
design = np.column_stack(
    [np.ones(len(chicks)), chicks.Time, *(chicks.Diet == diet for diet in (2, 3, 4))]
)


def second_diet(keep):
    return np.linalg.lstsq(design[keep], chicks.weight[keep])[0][2]


plain = second_diet(chicks.Chick.notna())
jackknife = np.std(
    [second_diet(chicks.Chick != chick) for chick in chicks.Chick.unique()]
) * np.sqrt(49)
diet = grouped.summary().iloc[2]
naive = (
    regression.fit(chicks, formula="weight ~ Time + Diet", errors="normal")
    .summary()
    .iloc[2]
)
chapter.confirm(
    "regression-chick-diets",
    abs(diet.estimate - plain) < 0.1 * jackknife
    and 1.8 < (diet.upper - diet.estimate) / jackknife < 2.3,
    f"The second diet adds {diet.estimate:.1f} g ({diet.lower:.1f} to {diet.upper:.1f}). Least squares gives {plain:.1f}, with a jackknife standard error of {jackknife:.1f}. "
    f"Taking the rows as independent gives {naive.lower:.1f} to {naive.upper:.1f}.",
)

# %% [markdown]
# ## Outliers that mask each other: the density of wood
#
# Four of the 20 rows of `wood` were planted as outliers: rows 4, 6, 8 and 19. They lie close together and far from the rest, so least squares passes through them.

# %%
wood = data.load("wood").rename(lambda row: row + 1)
robust = regression.fit(wood, formula="y ~ .")
planted = [4, 6, 8, 19]
design = np.column_stack([np.ones(20), wood.drop(columns="y")])
everything, rest = (
    np.linalg.lstsq(design[keep], wood.y[keep])[0]
    for keep in (wood.index > 0, ~wood.index.isin(planted))
)
worst = sorted((wood.y - design @ everything).abs().nlargest(4).index)
chapter.confirm(
    "regression-masked-outliers",
    list(robust.set_aside) == planted
    and np.allclose(robust.coefficients.y, rest, atol=0.005),
    f"The fit sets aside rows {list(robust.set_aside)}, and agrees with least squares on the other rows. The largest residuals of least squares on all rows are in rows {worst}.",
)

# %% [markdown]
# ## Two responses: engine size and fuel economy
#
# `mpg` has the city and highway miles per gallon (`cty`, `hwy`) of cars, with their year, driven wheels (`drv`) and engine size in litres (`displ`). Versions of one model are near copies, so the models are the groups.
# The command line gives the same analysis, and a report of it:
#
# ```bash
# calibayes regress bundled:mpg --response cty,hwy --linear year,drv \
#   --smooth displ --group model --report mpg.html
# ```

# %%
cars = data.load("mpg")
terms = {"responses": ["cty", "hwy"], "linear": ["year", "drv"], "smooth": ["displ"]}
economy = regression.fit(cars, **terms, groups="model")
lightest = cars.assign(weight=economy.weights).nsmallest(3, "weight")

# %% tags=["hide-input"]
chapter.figure(
    plots.curves(economy, "displ", terms["responses"]),
    caption=f"The effect of engine size, with pointwise 95% bands. Hollow marks are cars with a weight under {regression.LOW_WEIGHT}.",
    alt="Two scatter plots in which economy falls steeply with engine size, and then more gently.",
)
chapter.table(
    lightest[["model", "displ", "fl", "cty", "hwy", "weight"]],
    "The three rows of least weight. The fit was not told their fuel, of which d is diesel.",
    digits=2,
    labels={"displ": "litres", "fl": "fuel", "cty": "city", "hwy": "highway"},
)

# %% [markdown]
# Rows of low weight need not be mistakes. Here they point to a missing term.
#
# Do the curve and the heavy tails earn their place? We hold out whole models, since a single row would be predicted from its twin. The *gain* is the mean log predictive density less that of straight least squares,
# whose errors we recompute by hand. A density that did not integrate to one would cheat, so we check that too.

# %%
validation = regression.cross_validate(
    cars, **terms, group="model", folds=cars.model.nunique()
)
design = np.column_stack(
    [np.ones(len(cars)), cars.year, cars.drv == "f", cars.drv == "r", cars.displ]
)
misses = [
    cars.hwy[out] - design[out] @ np.linalg.lstsq(design[~out], cars.hwy[~out])[0]
    for out in (cars.model == model for model in cars.model.unique())
]
straight, chosen = validation.iloc[0], validation.iloc[-1]

city, highway = np.meshgrid(*[22 + 2 * np.sinh(np.linspace(-5, 5, 70))] * 2)
grid = cars.iloc[[0] * city.size].assign(cty=city.ravel(), hwy=highway.ravel() + 7)
masses = [
    np.trapezoid(
        np.trapezoid(
            np.exp(one.log_score(grid).to_numpy()).reshape(city.shape), city[0]
        ),
        city[0],
    )
    for one in (economy, regression.fit(cars, **terms, errors="normal"))
]
chapter.confirm(
    "regression-fuel-economy",
    np.isclose(straight["rmse hwy"], np.sqrt(np.mean(np.concatenate(misses) ** 2)))
    and np.allclose(masses, 1, atol=0.01)
    and chosen.gain > 2 * chosen.se,
    f"The log score gains {chosen.gain:.2f} ± {chosen.se:.2f} a car, when one model is left out at a time.",
)

# %% [markdown]
# The table's second row we can repeat fold by fold, with the standard error from statsmodels. The figures in the notes
# above follow from the fits too.

# %%
gains = [
    regression.fit(cars[~out], **terms, errors="normal").log_score(cars[out])
    - regression.fit(
        cars[~out], ["cty", "hwy"], ["year", "drv", "displ"], errors="normal"
    ).log_score(cars[out])
    for out in (cars.model == model for model in cars.model.unique())
]
mean = sm.OLS(pd.concat(gains).sort_index(), np.ones(len(cars))).fit(
    cov_type="cluster", cov_kwds={"groups": cars.model.factorize()[0]}
)
between = grouped.group_spread.weight**2
stated = {
    f"about {fit.noise.quantile(0.95) / fit.noise.quantile(0.05):.2g} times": fit,
    f"over {min(np.exp(fit.log_bayes_factor.times), 1000):.0f} to 1": fit,
    f"about {between / (between + grouped.scale.iloc[0, 0]):.0%} of": grouped,
}
chapter.confirm(
    "regression-validation-by-hand",
    np.allclose(validation[["gain", "se"]].iloc[1], [*mean.params, *mean.bse])
    and all(words in " ".join(one.notes) for words, one in stated.items()),
    "The gain of the curve under normal errors and its standard error agree, and so do the notes.",
)

# %% tags=["hide-input"]
chapter.table(
    validation.rename(columns={"se": "gain_se"}),
    "Leaving out one car model at a time.",
    name="regression-fuel-validation",
    digits=3,
    labels={"rmse cty": "RMS error, city", "rmse hwy": "RMS error, highway"},
)
chapter.answer(
    f"It does. In the crash test its band is ±{early:.0f} g before the impact and ±{late:.0f} g after. With the chicks as groups, the second diet's "
    f"effect is {diet.estimate:.0f} g ({diet.lower:.0f} to {diet.upper:.0f}), so it is {'not ' if diet.lower < 0 else ''}established. It finds the four outliers planted in the wood data. "
    f"For car models that it has not seen, it improves the log score of least squares by {chosen.gain:.2f} a car (standard error {chosen.se:.2f})."
)

# %% [markdown]
# ## Your own file
#
# [`calibayes regress`](../../book/manual/regress.md) does all this for your data. To see its findings here as well, set the
# parameter `request`, as in `{file: data.csv, responses: [y], linear: [x]}`.

# %% tags=["remove-input"]
if request:
    chapter.findings(run(Request(**request)).findings)
