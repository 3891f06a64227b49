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
#   profiles:
#     precise:
#       replications: 40000
#     quick:
#       replications: 1000
# ---

# %% [markdown]
# # The working model: one mixing variable for each row
#
# **Question.** The paper wants a regression with a flexible curve and heavy-tailed errors. Its
# [single mixing variable gives least squares](posterior.py), and its [Bayes factor depends on the units](bayes_factor.py).
# What is the smallest change that delivers what it was reaching for, on noise like that of real data?

# %% tags=["remove-input"]
import warnings
from functools import cache

import numpy as np
import pandas as pd
from scipy import integrate, interpolate, linalg, optimize, stats

from calibayes import CalibrationWarning, data, regression, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed, Size
from calibayes.plots import regression as plots
from calibayes.plots import style
from calibayes.regression import em, evidence, noise, sandwich, splines, tails
from calibayes.regression.estimate import Layout, estimate
from calibayes.regression.prediction import ErrorLaw, log_density
from calibayes.regression.simulation import (
    LINEAR,
    RESPONSES,
    simulate_line,
    true_surface,
)

chapter = Chapter("regression/working_model")
chapter.reserve_answer()
# This chapter breaks assumptions on purpose.
warnings.simplefilter("ignore", CalibrationWarning)

# %% tags=["kinds", "remove-cell"]
Rows = Annotated[Size, Field(ge=30, le=100_000)]
Counts = Annotated[list[Annotated[int, Field(ge=0, le=33)]], Field(min_length=1)]
Shift = Annotated[Positive, Field(le=1000)]

# %% tags=["parameters"]
replications: Count = 2000  # Gibbs draws
seed: Seed = 2021  # of the simulated data and the sampler
rows: Rows = 200  # in the simulated data
outliers: Counts = [0, 5, 20]  # how many of 100 rows the slider spoils
outlier_size: Shift = 10.0  # how far they are moved

# %% [markdown]
# ## The model
#
# This chapter and the next two are our own work, not the paper's. Row $i$ has $k$ responses $y_i$, linear covariates $x_i$, and covariates $t_{is}$ whose effects may be curved:
#
# $$y_i = \beta^\top x_i + \sum_s f_s(t_{is}) + e_i,$$
#
# $$e_i \mid z_i \sim N(0, v_i z_i \Sigma), \quad z_i \sim \mathrm{GIG}.$$
#
# **The tails.** The subscript on $z_i$ is the main change. One $Z$ for all rows only rescales $\Sigma$. With $n$ of them,
# a wild row can be explained by its own large $z_i$, and the spread of the $z_i$ can be learned. Two members of the GIG
# family serve: the inverse gamma, which makes the errors Student's $t$ with $\eta$ degrees of freedom ([Lange et al., 1989](../../book/references/regression.bib#lange1989)),
# and the inverse Gaussian, which makes them normal inverse Gaussian (NIG) with $\sqrt{\psi\lambda} = \eta$. A factor can move freely between $z_i$ and $\Sigma$, so
# we fix $E[1/z_i] = 1$. Both laws tend to the normal as $\eta$ grows.
#
# **The noise.** A multiple of a GIG variable is GIG too. So $v_i z_i$ is still the paper's mixing variable, with a mean that may change from row to row. The relative variances $v_i$
# average one, and depend on the terms.
#
# **The curves.** Each $f_s$ is a straight line plus $B_s\gamma_s$, where $B_s$ is a basis of cubic splines with their straight parts removed. Under the prior, the changes of slope at the knots are independent and alike.
# With evenly spaced knots, that is the penalty of [Eilers and Marx (1996)](../../book/references/regression.bib#eilers1996) on the second differences of B-spline coefficients.
# The basis is scaled so that its squares add up to one in an average row, and the rows of $\gamma_s$ are $N(0, g_s\Sigma)$. So $\sqrt{g_s}$ is the size of the curve in units of the noise, and
# we give it a standard half-Cauchy prior. The straight terms and $\Sigma$ keep the paper's prior. From 1,000 rows, a curve gets a prior that is one order smoother if its evidence prefers that.
#
# ## The fit
#
# Stack the $r$ straight columns and the splines in $C$, and their coefficients in $\theta$. Put $w_i/v_i$, where $w_i = 1/z_i$ is the row's weight,
# on the diagonal of $\Omega$. Let $P$ be diagonal too, with $0$ for a straight column and $1/g_s$ for a spline. Given $\Omega$ and $P$ the
# model is weighted ridge regression, with
#
# $$F = (C^\top \Omega C + P)^{-1}, \quad M = F C^\top \Omega Y,$$
#
# $$T = (Y - CM)^\top \Omega (Y - CM) + M^\top P M.$$
#
# Then $\Sigma$ is inverse Wishart$(n - r, T)$, and $\theta$ is matrix normal$(M, F, \Sigma)$. In the other direction, given
# $\delta_i = e_i^\top \Sigma^{-1} e_i / v_i$, the law of $z_i$ is GIG$(\nu - k/2, \psi + \delta_i, \lambda)$. For $t$ errors its weight has mean
#
# $$E[w_i \mid \delta_i] = \frac{\eta + k}{\eta + \delta_i}.$$
#
# The fit alternates between the two directions, using means in place of draws, and moves $\eta$ and each $g_s$ towards their most probable values. Nothing in it is $n \times n$.

# %%
frame = regression.simulate_rows(rows, noise="t3", rng=seed)
fit = regression.fit(frame, ["y1", "y2"], linear=["x1", "x2"], smooth=["t"])

# %% tags=["hide-input"]
figure = plots.curves(fit, "t", RESPONSES)
ordered = frame.sort_values("t")
truth = true_surface(ordered.assign(x1=0.0, x2=0.0))
for ax, curve in zip(figure.axes, (truth - truth.mean(axis=0)).T, strict=True):
    ax.plot(ordered.t, curve, "--", color=style.INK, linewidth=1.2)
    ax.set_ylim(-6, 6)
chapter.figure(
    figure,
    caption=f"The fitted curves with 95% bands, and the true ones (dashed). Any hollow marks are rows with a weight under "
    f"{regression.LOW_WEIGHT}. The errors have 3 degrees of freedom.",
    alt="Two scatter plots, each with a fitted curve, its band and a dashed true curve.",
)

# %% [markdown]
# With normal errors every $v_i$ and $z_i$ is one. With no curve either, the fit should be the [paper's posterior](posterior.py):
# least squares, with $t$ intervals on $n - r - k + 1$ degrees of freedom.

# %%
design = np.column_stack([np.ones(rows), frame[LINEAR]])
least, squares, *_ = np.linalg.lstsq(design, frame[RESPONSES])
df = rows - 3 - 2 + 1
spread = np.sqrt(np.outer(np.diag(np.linalg.inv(design.T @ design)), squares) / df)
by_hand = np.reshape(stats.t.interval(0.95, df, least, spread), (2, -1)).T
classical = regression.fit(frame, RESPONSES, LINEAR, errors="normal")
gap = np.abs(classical.interval()[["lower", "upper"]] - by_hand).to_numpy().max()
chapter.confirm(
    "regression-fit-is-matrix-t",
    gap < 1e-9,
    f"The ends of the six intervals differ from the closed form by at most {gap:.0e}.",
)

# %% [markdown]
# The basis of a curve should give it the prior described above. We build that prior from SciPy's B-splines, on
# $5n^{1/4}$ knots at quantiles of the covariate.

# %%
fixed = np.random.default_rng(0)
place = 3 + 2 * fixed.random(256) ** 2
knots = np.quantile(place, np.linspace(0, 1, 20), method="nearest")
knots = np.pad(knots, 3, mode="edge")
sites = np.convolve(knots[1:-1], np.ones(3) / 3, "valid")
hinges = np.maximum(np.subtract.outer(sites, sites[1:-1]), 0)
bent = interpolate.BSpline(knots, hinges, 3)(place)
bent -= np.vander(place, 2) @ np.polyfit(place, bent, 1)
spline, basis = splines.fit_basis(place)
gap = np.abs(basis @ basis.T - 256 * bent @ bent.T / np.sum(bent**2)).max()
beyond = spline(place.max() + np.array([-1e-6, 0, 1]))
chapter.confirm(
    "regression-spline-prior",
    gap < 1e-8
    and np.allclose(spline(place), basis)
    and np.allclose(*(np.diff(beyond, axis=0) / [[1e-6], [1]]), atol=1e-3),
    f"The two prior covariances differ by at most {gap:.0e}, and beyond the data the curves go straight on.",
)

# %% [markdown]
# ## The tails of a small sample
#
# A row pulls the fit towards itself, so its residual is smaller than its error: the square is too small by the factor $1 - h_i$, where $h_i = \Omega_{ii}\, c_i^\top F c_i$ is its leverage.
# Dividing by that fails as $h_i$ nears one. In place of a squared residual $\hat e_i^2$ we use
#
# $$(1 + h_i)\,\hat e_i^2 + h_i^2\, \sigma^2 / \Omega_{ii},$$
#
# for one response with $\Sigma = \sigma^2$. Its mean is the error's variance for any $h_i$. It is close to $\hat e_i^2 / (1 - h_i)$ for a small leverage, and for a large one it falls back on the model.
#
# The search for $\eta$ maximises the likelihood of these corrected residuals. The `stackloss` data have 21 rows and a likelihood that is nearly flat in $\eta$, so they test the search. SciPy can repeat it.

# %%
plant = data.load("stackloss")
stack = regression.fit(plant, formula="`stack.loss` ~ .")
w, h, e = stack.weights, stack.leverage, stack.residuals["stack.loss"]
corrected = np.sqrt((1 + h) * e**2 + h**2 * stack.scale.iloc[0, 0] / w)
eta, _, size = stats.t.fit(corrected, floc=0)
lightest = sorted(int(row) + 1 for row in w.nsmallest(4).index)
chapter.confirm(
    "regression-tail-optimum",
    np.isclose(stack.tail, eta, rtol=0.03)
    and np.allclose(w, (eta + 1) / (eta + (corrected / size) ** 2), rtol=0.05),
    f"The fit finds {stack.tail:.2f} degrees of freedom, and SciPy {eta:.2f}. The rows of least weight are {lightest}.",
)

# %% [markdown]
# ## Learning the noise
#
# We let $\ln v_i$ be a sum of components. A numeric term offers two, both functions of its rank $u_i$, so that neither its units nor a far-out value matter: a *trend*, $\Phi^{-1}(u_i)$, and a *curve*, with the basis $\cos(\pi j u_i)/j$
# of a random walk. Each fitted value offers the same two. A category offers a level for each of its values.
#
# Under $t$ errors, the slope of a row's log likelihood in $\ln v_i$ is $(w_i \delta_i - k)/2$. It is bounded, so a few outliers do not pass for a noisy region. Let $s_j$ be the sum of those slopes along column $j$ of a component, and $I_j$ its variance.
# If the column's coefficient has the prior $N(0, \tau)$, the Bayes factor for the component is close to
#
# $$\prod_j (1 + \tau I_j)^{-1/2} \exp\frac{\tau s_j^2}{2(1 + \tau I_j)}.$$
#
# We average this over four values of $\tau$, and divide by the number of terms on offer. The best component enters if the result is above 3/4. Then $\tau$ is learned, which shrinks a doubtful component almost to nothing, and we look for another.
# If none enters, the noise is constant. The surface and the noise are fitted in turn.
#
# Here the true size of the noise is $1/(1 + x)$, which is none of our components.

# %%
generator = np.random.default_rng(seed)
x = generator.uniform(0, 10, 4000)
funnel = pd.DataFrame({"x": x, "y": 5 * generator.standard_normal(4000) / (1 + x)})
learned = regression.fit(funnel, "y", "x").noise
true_size = 1 / (1 + x) / np.sqrt(np.mean(1 / (1 + x) ** 2))
miss = np.sqrt(np.mean(np.log(learned / true_size) ** 2))
chapter.confirm(
    "regression-learns-noise",
    miss < 0.12,
    f"The true size varies elevenfold. From 4,000 rows, the learned size is typically off by {miss:.0%}.",
)

# %% [markdown]
# A rough fit would pass that test, so we also repeat the steps. Under $t$ errors $\delta_i/k$ follows an $F$ law, whose
# density SciPy can differentiate. The slopes are discounted by their own variance, in case that law is wrong.

# %%
normal = stats.norm.ppf((stats.rankdata(place) - 0.5) / 256)
waves = np.cos(np.pi * np.outer(stats.norm.cdf(normal), range(1, 13))) / range(1, 13)
deltas = np.exp(normal + 2 * waves[:, 1]) * 2 * fixed.f(2, 3, 256)
feature = noise.Ranked.of("t", 0, place[:, None])
offered = list(feature.bases(place[:, None]))
found = noise.learn([feature] * 2, place[:, None], noise.Distances(deltas, 2, 6, None))


def slope_in_log_v(ratio):
    return stats.f.logpdf(ratio * np.exp([[-1e-5], [1e-5]]), 2, 6).T @ [5e4, -5e4] - 1


def discounted(log_v):
    """The rows' slopes, and what one row tells, both over the excess of the slopes' variance."""
    even = stats.f.ppf(np.arange(0.5, 4000) / 4000, 2, 6)
    slopes, information = (
        slope_in_log_v(deltas / 2 / np.exp(log_v)),
        slope_in_log_v(even).var(),
    )
    excess = slopes.var() / information
    return slopes / excess, information / excess


def log_odds(columns):
    slopes, information = discounted(0)
    centred = columns - columns.mean(axis=0)
    sums, spread = slopes @ centred, information * np.sum(centred**2, axis=0)
    variances = spread + np.outer([1 / 16, 1 / 4, 1, 4], spread**2)
    logs = stats.norm.logpdf(sums, 0, variances**0.5) - stats.norm.logpdf(
        sums, 0, spread**0.5
    )
    return np.log(np.exp(logs.sum(axis=1)).mean() / 2)


columns = np.hstack(found.bases(place[:, None]))
log_v = columns @ found.coefficients
# The library scales the variances to average one, which hides their level.
log_v += optimize.brentq(lambda level: discounted(log_v + level)[0].sum(), -5, 5)
slopes, information = discounted(log_v)
widths = [offered[part.which].shape[1] for part in found.components]
prior = np.append(0, np.repeat(1 / found.sizes, widths))
covariance = np.linalg.inv(information * columns.T @ columns + np.diag(prior))
step = columns @ covariance @ (slopes @ columns - prior * found.coefficients)
centred, starts = columns - columns.mean(axis=0), np.cumsum([1, *widths[:-1]])
sizes = np.add.reduceat(found.coefficients**2 + covariance.diagonal(), starts) / widths
first = noise.Distances(deltas, 2, 6, None)
odds = noise.candidates(
    [feature] * 2, place[:, None], noise.CONSTANT, first, np.zeros(256)
)
odds = [part.log_odds for part, *_ in odds][:2]
chapter.confirm(
    "regression-noise-steps",
    np.abs(np.hstack(offered) - np.c_[normal, waves]).mean() < 0.02
    and np.allclose(odds, [log_odds(each) for each in offered], rtol=1e-3)
    and np.abs(step).max() < 0.02
    and np.allclose(sizes, found.sizes, rtol=0.03)
    and np.isclose(found.variance(place[:, None]).mean(), 1)
    and np.allclose(
        found.uncertainty(place[:, None]),
        np.sum(centred @ covariance * centred, axis=1),
        rtol=0.01,
    ),
    "The bases and their Bayes factors agree. The coefficients and each τ are at their optimum, with the stated uncertainty.",
)

# %% [markdown]
# Counting noisy rows for less is right only if the surface is right. If a straight term misses a curve, or a category's effect is larger among the noisy rows, the fit would describe the quiet rows alone.
# So we test for both: by the score for each linear term's square, and by comparing the categories' coefficients with and without the $v_i$. If either test fails, $v_i$ leaves $\Omega$ and all rows get an equal say.
# It still decides what is an outlier. [The chicks of the last chapter](in_practice.py) are such a case.
#
# ## Intervals that survive a wrong model
#
# It is tempting to report $F \otimes \Sigma$ as the covariance of $\theta$. That treats the weights and the $v_i$ as known and right. We use a sandwich ([Huber, 1973](../../book/references/regression.bib#huber1973)), written here for one response.
#
# 1. A row's pull $w_i e_i$ grows more slowly than its weight suggests, by the factor $\kappa = \sum (w_i + 2 w_i' \delta_i) / \sum w_i$, where $w'$ is the derivative in $\delta$.
#    So to first order the fit is least squares with the weights $\kappa\Omega$ and the errors $e_i/\kappa$.
# 2. A coefficient's error is then $\sum a_i \rho_i$, where $\rho_i$ is the weighted error. We estimate its variance by $V = \sum a_i^2 \hat\rho_i^2$, with each square corrected for leverage as above.
# 3. A few rows may carry most of $V$. If row $i$ has the share $q_i = a_i^2 / \sum a^2$, then $V$ has about $d = 1 / \sum q_i^2 (1 + h_i)^2 (1 - h_i)$ degrees of freedom, by Satterthwaite's rule.
# 4. We pool $V$ with the model's own variance, which counts as four degrees of freedom. That steadies it in small samples, and fades in large ones.
#
# Four refinements follow. Weights bound the residuals, which multiplies $d$ by at least $(\eta + 5)/(\eta + 1)$. The part of $V$ that leverage hides has the error law's own degrees of freedom. A curve adds the variance $FPF\sigma^2$ of its smoothing bias. And $\rho_i$ grows with the uncertainty of $\ln v_i$, since the row had a hand in its own weight.
#
# That growth counts only for the share of a row's influence that falls on rows of another variance, because a category's mean does not depend on a weight that all its rows share. If the model of the noise is wrong, $\kappa$ differs from row to row; where it does so by clearly more than chance, the sandwich uses each row's own. And where noisy rows have an equal say, $V$ is not pooled with the model's variance.
# Here is the recipe with dense matrices.


# %%
def margins(design, errors, groups, eta, prior_df, penalty=0, scale=0):
    """Half-widths of 95% intervals, from rows that are weighted and decorrelated."""
    f = np.linalg.inv(design.T @ design + penalty * np.eye(design.shape[1]))
    pulls = f @ design.T
    spare = len(design) - np.trace(pulls @ design)
    variance, robust, seen, hidden = errors @ errors / spare, 0, 0, []
    for member in (groups == label for label in np.unique(groups)):
        h, axes = np.linalg.eigh(design[member] @ pulls[:, member])
        a, rho = pulls[:, member] @ axes, errors[member] @ axes
        robust += (a @ (np.sqrt(1 + h) * rho)) ** 2 + variance * a**2 @ h**2
        shares = a**2 / f.diagonal()[:, None]
        seen += (shares @ ((1 + h) * np.sqrt(1 - h))) ** 2
        hidden.append(shares * h**2)
    trust, hidden = 1 / (1 + prior_df * seen), np.hstack(hidden)
    pooled = trust * robust + (1 - trust) * variance * np.sum(pulls**2, axis=1)
    pooled += scale * np.sum(f**2 * penalty, axis=1)
    unseen = np.sum(hidden**2, axis=1) / eta + hidden.sum(axis=1) ** 2 / spare
    inverse = np.maximum(
        trust * seen * (1 - 4 / (eta + 5)) + (1 - trust) / spare + unseen, 1 / spare
    )
    return stats.t.ppf(0.975, 1 / inverse) * np.sqrt(pooled)


def half_widths(one):
    return (one.summary().upper - one.summary().estimate).to_numpy()


kappa = np.average(2 * w * stack.tail / (stack.tail + 1) - 1, weights=w)
roots = np.sqrt(kappa * w.to_numpy())
design = np.column_stack([np.ones(21), stack.terms]) * roots[:, None]
dense = margins(design, roots * e.to_numpy() / kappa, np.arange(21), stack.tail, 4)
gap = np.abs(half_widths(stack) / dense - 1).max()
chapter.confirm(
    "regression-sandwich",
    gap < 1e-3,
    f"On the stack loss data, the four intervals' widths differ from the dense recipe's by at most {gap:.0e} of their size.",
)

# %% [markdown]
# A harder case has two responses, a curve and noise that changes. Then $\kappa$ is a matrix, as one response may have the heavier tails.

# %%
design = np.column_stack([np.ones(256), normal, basis])
errors = fixed.standard_t([3, 30], (256, 2)) @ [[1, 0.5], [0, 1]]
y = np.sin(3 * place)[:, None] + np.exp(normal / 2)[:, None] * errors / 2
problem = em.Problem(
    design, y, [slice(2, 22)], tails.Student(), 0.5, np.zeros(2), np.ones(256)
)
hard = estimate(problem, Layout([], [], [noise.Ranked.of("t", 1, design)]), RESPONSES)

state, v = hard.solution, hard.problem.variance
e, penalty = (
    y - design @ state.posterior.mean,
    np.repeat([0, 1 / state.roughness[0]], [2, 20]),
)
bend = -2 * (state.tail + 2) * state.distance / (state.tail + state.distance) ** 2
dual = e @ np.linalg.inv(state.scale)
matrix = (
    np.eye(2) + (dual.T * bend / np.sum(dual * e, axis=1)) @ e / state.weights.sum()
)
roots = np.sqrt(np.trace(matrix) / 2 * state.weights / v)[:, None]
rho = roots * e @ np.linalg.inv(matrix) * (1 + hard.noise.uncertainty(design))[:, None]
dense = [
    margins(
        roots * design,
        rho[:, j],
        np.arange(256),
        state.tail,
        4,
        penalty,
        state.scale[j, j],
    )
    for j in (0, 1)
]
gap = np.abs(sandwich.margin(hard.sandwich, np.eye(22), 0.975).T / dense - 1).max()
chapter.confirm(
    "regression-sandwich-in-full",
    gap < 1e-3 and v.max() > 10 * v.min(),
    f"The widths for all 44 coefficients differ from the dense recipe's by at most {gap:.0e} of their size.",
)

# %% [markdown]
# Drawing from the conditional laws above, and for $\eta$ and $g_s$ too, gives a Gibbs sampler for the exact posterior given the $v_i$. Where the model is right, the two routes should nearly agree.

# %%
draws = fit.sample(min(replications, 1_000_000), rng=seed)
both = fit.summary().merge(
    draws.summary(), on=["term", "response"], suffixes=("", "_gibbs")
)
both = both[both.term.isin(LINEAR)].reset_index(drop=True)
width = both.upper_gibbs - both.lower_gibbs
shift = (np.abs(both.estimate - both.estimate_gibbs) / width).max()
ratio = stats.gmean((both.upper - both.lower) / width)
# Successive draws are correlated; counting a quarter of them is cautious.
wobble = simulate.tolerance(4) / np.sqrt(replications / 4)
most_shift, most_ratio = 0.04 + wobble / 4, np.exp(0.15 + wobble / 3)
chapter.confirm(
    "regression-fit-matches-gibbs",
    shift < most_shift and 1 / most_ratio < ratio < most_ratio,
    f"The slopes lie within {most_shift:.0%} of an interval's width of the means of {len(draws.tail):,} draws, and the "
    f"widths are on average within a factor of {most_ratio:.2f} of the sampler's. Both bounds allow for its noise."
    if replications > 1
    else "One draw gives no interval.",
    decidable=replications >= 1000 and rows >= 200,
)

# %% tags=["hide-input"]
chapter.table(
    both[["term", "response", "estimate", "lower", "upper"]],
    "Slopes and 95% intervals from the fast fit.",
    digits=3,
)

# %% [markdown]
# The sampler needs a check of its own. Under normal errors and no curve its draws are independent, and their laws are known.

# %%
few = regression.simulate_rows(9, "normal", rng=0)
exact = regression.fit(few, RESPONSES, LINEAR, errors="normal").sample(
    1000, 0, warmup=0
)
design = np.column_stack([np.ones(9), few[LINEAR]])
least, squares, *_ = np.linalg.lstsq(design, few[RESPONSES])
spread = np.sqrt(np.linalg.inv(design.T @ design)[1, 1] * squares / 5)
tests = [
    stats.kstest((exact.coefficients[:, 1] - least[1]) / spread, stats.t(5).cdf),
    stats.kstest(squares / np.einsum("dii->di", exact.scale), stats.chi2(5).cdf),
]
chapter.confirm(
    "regression-gibbs-exact",
    np.min([test.pvalue for test in tests]) > simulate.FALSE_ALARM / 4,
    "On nine rows, 1,000 draws of a slope follow Student's t, and those of each variance the inverse χ² law.",
)

# %% [markdown]
# ## Rows that belong together
#
# With `groups=`, each group adds an intercept from $N(0, g\Sigma)$, with the same half-Cauchy prior on $\sqrt g$. It needs no columns. If the group's entries of $\Omega$ add up to $W$, we subtract
# $1 - (1 + gW)^{-1/2}$ times its weighted mean from each of its rows, and their errors are independent again. The sandwich then sums over whole groups and is not pooled with the model, so it holds even if the rows of a group are alike in other ways.
#
# With normal errors, that should be generalised least squares. And $\ln g$ should be at the mode of its posterior.

# %%
fixed = np.random.default_rng(0)
group = np.repeat(np.arange(20), 5)
between, shared = fixed.standard_normal((2, 20))[:, group]
within, own = fixed.standard_normal((2, 100))
nested = pd.DataFrame({"b": between, "w": within, "y": between + within + shared + own})
grouped = regression.fit(
    nested.assign(g=group), "y", ["b", "w"], errors="normal", groups="g"
)

g = grouped.group_spread.y**2 / grouped.scale.y["y"]
whiten = linalg.inv(linalg.sqrtm(np.eye(100) + g * (group[:, None] == group)).real)
design, y = whiten @ np.column_stack([np.ones(100), between, within]), whiten @ nested.y
slopes = np.linalg.lstsq(design, y)[0]
dense = margins(design, y - design @ slopes, group, np.inf, 0)
gap = np.abs(half_widths(grouped) / dense - 1).max()


def minus_log_posterior(log_g):
    precision = np.linalg.inv(np.eye(100) + np.exp(log_g) * (group[:, None] == group))
    both = np.column_stack([np.ones(100), between, within, nested.y])
    pivots = np.log(np.linalg.cholesky(both.T @ precision @ both).diagonal())
    likelihood = np.linalg.slogdet(precision)[1] / 2 - pivots @ [1, 1, 1, 100 - 3]
    return -likelihood - stats.halfcauchy.logpdf(np.exp(log_g / 2)) - log_g / 2


mode = np.exp(optimize.minimize_scalar(minus_log_posterior, bounds=(-5, 5)).x)
chapter.confirm(
    "regression-groups-are-gls",
    np.allclose(grouped.coefficients.y, slopes)
    and gap < 1e-3
    and abs(g / mode - 1) < 0.03,
    f"For 20 groups of 5, the slopes are those of generalised least squares, and the widths differ by at most {gap:.0e} of their size. "
    f"The fit has g = {g:.3f}, and the mode is at {mode:.3f}.",
)

# %% [markdown]
# ## New rows, and the mean
#
# A prediction interval should not lean on a symmetric law. We divide each residual by its own size of noise, learned afresh for each response, and sort them. A new error exceeds the $j$th of $n$ with chance $1 - j/(n + 1)$,
# whatever the law, and this sets each end separately. Beyond the second most extreme residual, the fitted law takes over. The uncertainty of the surface is added in quadrature.
#
# We repeat that for the stack loss data, whose 21 rows leave the ends to the fitted law. For the harder case above, each
# residual's own hand is first taken out of its size of noise. The density of a new row is that of a $t$ law, widened by the uncertainty of the fit.

# %%
w, h, e = stack.weights, stack.leverage, stack.residuals["stack.loss"]
sizes = stats.chi2.ppf(np.arange(0.5, 4000) / 4000, stack.tail) / stack.tail


def fitted_quantile(p):
    return optimize.brentq(lambda q: stats.t.cdf(q * sizes**0.5, 17).mean() - p, 0, 99)


near, last, wanted = map(fitted_quantile, [15 / 22, 20 / 22, 0.975])
below, above = (
    side
    * np.polyval(
        np.polyfit([near, last], np.sort(side * e / np.sqrt(1 - h))[[14, 19]], 1),
        wanted,
    )
    for side in (-1, 1)
)
band, surface = (stack.predict_interval(plant, noise=wide) for wide in (True, False))
reach = np.hypot(surface.upper - surface.estimate, (above - below) / 2)
ends = [surface.estimate + (above + below) / 2 + side * reach for side in (-1, 1)]

law, design, y = ErrorLaw.of(hard, 0), problem.design, problem.responses
e, h = y - design @ state.posterior.mean, state.posterior.leverage
restored = e[:, 0] / np.sqrt(state.scale[0, 0] * (1 - h))
eta = min(state.tail, 5)
own = noise.learn(hard.features, design, noise.Distances(restored**2, 1, eta, None))
squares = restored**2 / own.variance(design)
squares /= 2 * np.median(squares)
slopes = (eta + 1) * squares / (eta + squares) / 2
size = np.sqrt(state.scale[0, 0] * own.variance(design))
hand = own.uncertainty(design) * (slopes - slopes.mean())
shapes = restored / np.sqrt(own.variance(design) * np.exp(-hand))
limits = np.outer(np.quantile(shapes, [0.025, 0.975], method="weibull"), size)

widened = v * (1 + h / state.weights)
density = stats.multivariate_t([0, 0], state.scale, state.tail).logpdf(
    e / widened[:, None] ** 0.5
)
chapter.confirm(
    "regression-prediction-steps",
    np.allclose(band[["lower", "upper"]].T, ends, atol=0.01)
    and np.allclose(law.reach(design, 0.975), limits)
    and np.allclose(log_density(hard, design, e), density - np.log(widened)),
    "The ends of the prediction intervals agree in both cases, and so does the predictive density.",
)

# %% [markdown]
# Heavy tails make the fit follow the *typical* row. Under skewed errors that is not the mean, and no weighting of rows can give both. So the fit also carries plain least squares with the same sandwich, as `target="mean"`.
#
# ## Is the curve needed?
#
# "Straight" is the hypothesis $\gamma = 0$. The improper priors are on $\beta$ and $\Sigma$, which both hypotheses share, so their
# arbitrary constants cancel. That is what the paper's factor lacks. Take the straight terms $X$ out of $Y$ and $B$ by least squares, leaving
# $R$ and $U \operatorname{diag}(d) V^\top$, and let $a_j$ be the rows of $U^\top R$. For normal errors,
#
# $$S_g = R^\top R - \sum_j \frac{g d_j^2}{1 + g d_j^2}\, a_j a_j^\top,$$
#
# $$\mathrm{BF}(g) = \frac{(|R^\top R| / |S_g|)^{(n - r)/2}}{\prod_j (1 + g d_j^2)^{k/2}},$$
#
# and the Bayes factor is the prior mean of $\mathrm{BF}(g)$. We check it on 30 rows by the slow route, in which $\gamma$ is integrated out to
# leave rows with covariance $\Omega^{-1} + gBB^\top$.

# %%
small = regression.simulate_rows(30, "contaminated", rng=0)
x, b = np.vander(small.t, 2), np.column_stack([small.t**2, small.t**3])
y = small[RESPONSES].to_numpy()


def log_marginal(g, weights):
    precision = np.linalg.inv(np.diag(1 / weights) + g * b @ b.T)
    information = x.T @ precision @ x
    residuals = y - x @ np.linalg.solve(information, x.T @ precision @ y)
    matrices = precision, information, residuals.T @ precision @ residuals
    return np.dot(
        [1, -1, -(30 - 2) / 2], [np.linalg.slogdet(one)[1] for one in matrices]
    )


def log_factor(weights):
    def integrand(root):
        gain = log_marginal(root**2, weights) - log_marginal(0, weights)
        return np.exp(gain) * 2 / (np.pi * (1 + root**2))

    return np.log(
        sum(integrate.quad(integrand, *span)[0] for span in [(0, 1), (1, 1000)])
    )


fast, slow = regression.curvature_log_bayes_factor(x, b, y), log_factor(np.ones(30))
chapter.confirm(
    "regression-curvature-factor",
    abs(fast - slow) < 1e-5,
    f"The log Bayes factor is {fast:.5f} from the closed form, and {slow:.5f} by quadrature with dense matrices.",
)

# %% [markdown]
# With heavy tails, groups or several curves the factor is an **approximation**. We apply the formula to the weighted rows, with the other curves at
# their estimated $g_s$. Those weights were chosen to suit the curve, so we then subtract what the straight model gains by choosing its own.
#
# That gain is measured by a bound. The log of a mixture's density $p(\delta)$ is convex in $\delta$ with slope $-w/2$, so it lies above its tangent at any $\delta_i$. The tangent is a normal likelihood with weight $w_i$, and so
#
# $$\ln p(Y) \ge \ln p(Y \mid w) + \sum_i \left[\ln p(\delta_i) + \tfrac12 w_i \delta_i - \tfrac k2 \ln\frac{w_i}{2\pi}\right].$$
#
# We check the bound, and the factor built from it, with dense matrices and SciPy's $t$ density.


# %%
def bound(solution, g):
    w, delta = solution.weights, solution.distance
    law = stats.multivariate_t([0, 0], df=solution.tail)
    tangents = law.logpdf(np.outer(np.sqrt(delta), [1, 0])) + w * delta / 2 - np.log(w)
    return log_marginal(g, w) + tangents.sum()


model = em.Problem(
    np.hstack([x, b]), y, [slice(2, 4)], tails.Student(), 0.5, np.zeros(2), np.ones(30)
)
curved = em.solve(model, np.ones(30))
straight = em.solve(model.straightened(0), curved.weights)
(g,) = curved.roughness
log_prior = np.log(stats.halfcauchy.pdf(np.sqrt(g)) * np.sqrt(g) / 2)
gap = abs(evidence.log_evidence(model, curved) - bound(curved, g) - log_prior)
gain = bound(straight, 0) - bound(curved, 0)
(fast,), slow = (
    evidence.log_bayes_factors(model, curved),
    log_factor(curved.weights) - gain,
)
chapter.confirm(
    "regression-evidence-bound",
    gap < 1e-8 and gain > 0.1 and abs(fast - slow) < 0.05,
    f"The bound agrees to {gap:.0e}. The straight model gains {gain:.2f} from its own weights, which leaves a log factor of {slow:.2f}; the library gives {fast:.2f}.",
)

# %% [markdown]
# [The study](study.py) measures how often the factor misleads. Unlike the paper's, it ignores the units:

# %%
rescaled = frame.assign(
    y1=1000 * frame.y1 + 5, y2=frame.y2 / 1000, x1=frame.x1 / 7, t=32 + 1.8 * frame.t
)
again = regression.fit(rescaled, RESPONSES, LINEAR, ["t"])
before, after = fit.log_bayes_factor["t"], again.log_bayes_factor["t"]
chapter.confirm(
    "regression-fit-free-of-units",
    np.isclose(before, after, atol=1e-6) and np.allclose(fit.weights, again.weights),
    f"The log Bayes factor is {before:.4f} before four columns change their units, and {after:.4f} after.",
)

# %% [markdown]
# ## A start that outliers cannot capture
#
# Heavy tails discount a row by its residual. That deals with a wild response. Wild *covariates* are harder, because such rows tilt the fit
# until their own residuals are small. So the fit starts from least trimmed squares, which fits the best half of the central rows.
#
# Rows of high leverage that this start cannot explain are then judged by a fit that has not seen them. They get no weight if it cannot predict them, even allowing for more noise there, and if together they would move it by a standard error.
# `fit.set_aside` lists them. Move the sliders to spoil some of 100 rows.

# %%
# The noise is a fixed shuffle of normal quantiles, so that no verdict hangs on one draw.
clean = pd.DataFrame({"x": np.linspace(-2, 2, 100)})
shuffled = np.argsort(np.sin(np.arange(100) ** 2))
clean["y"] = clean.x + 0.5 * stats.norm.ppf((shuffled + 0.5) / 100)


@cache
def spoilt(count, column):
    table = clean.copy()
    victims = (clean.x if column == "y" else clean.y).nsmallest(3 * count).index[::3]
    table.loc[victims, column] += outlier_size
    return table, {
        law: regression.fit(table, "y", "x", errors=law) for law in ("normal", "t")
    }


def slope(count, column, law):
    return spoilt(count, column)[1][law].coefficients.y["x"]


# %% tags=["hide-input"]
def draw(count, column):
    table, fits = spoilt(count, column)
    fig, ax = style.subplots()
    x = np.array([-2.3, 2.3 + outlier_size * (column == "x")])
    plots.draw_rows(ax, table.x, table.y, fits["t"].weights)
    for law, colour in (("normal", style.ORANGE), ("t", style.BLUE)):
        line = fits[law].predict(pd.DataFrame({"x": x})).y
        ax.plot(x, line, color=colour, label=f"{law} errors")
    ax.set(
        xlabel="x",
        ylabel="y",
        xlim=x,
        ylim=(-3.5, 3.5 + outlier_size * (column == "y")),
    )
    ax.legend(loc="lower right")
    return fig


chapter.explorer(
    draw,
    {"outliers": outliers, "in the column": ["y", "x"]},
    caption="The true slope is 1. Hollow marks are rows to which the fit with t errors gives little or no weight.",
    alt="A scatter plot with two fitted lines, one for normal errors and one for t errors.",
)
chapter.table(
    pd.DataFrame(
        [
            (count, column, slope(count, column, "normal"), slope(count, column, "t"))
            for count in outliers
            for column in "yx"
        ],
        columns=["outliers", "column", "normal", "t"],
    ),
    "The slopes in the figure.",
    name="regression-outlier-slopes",
    digits=3,
    labels={"normal": "normal errors", "t": "t errors"},
)

# %%
untouched = np.polyfit(clean.x, clean.y, 1)[0]
dragged, held = (
    {column: slope(5, column, law) for column in "yx"} for law in ("normal", "t")
)
chapter.confirm(
    "regression-resists-outliers",
    all(
        abs(held[c] - untouched) < 0.15 < 0.25 < abs(dragged[c] - untouched)
        for c in "yx"
    ),
    f"The clean data have slope {untouched:.2f}. With 5 of 100 responses moved, normal errors give {dragged['y']:.2f} and t errors "
    f"{held['y']:.2f}; with 5 covariate values moved, {dragged['x']:.2f} and {held['x']:.2f}.",
    decidable=outlier_size >= 10,
)

# %% [markdown]
# ## The simulated data
#
# This chapter and the next rest on simulated rows. We take away the surface that they should have, and test what is left against SciPy's laws.

# %%
fixed, p_values = np.random.default_rng(0), []
mixed = stats.Mixture([stats.Normal(), stats.Normal(sigma=10)], weights=[0.95, 0.05])
laws = {
    "normal": stats.norm,
    "t3": stats.t(3),
    "cauchy": stats.cauchy,
    "contaminated": mixed,
}
for name, law in laws.items():
    x1, x2, t, y1, y2 = regression.simulate_rows(10_000, name, 2, fixed).to_numpy().T
    e1 = y1 - x1 - x2 / 2 - t / 2 - 2 * np.sin(2 * t)
    e2 = y2 + x1 / 2 - 2 * x2 - t / 2 - t**2
    p_values += [stats.kstest(e, law.cdf).pvalue for e in (e1, e2, e1 - e2)]
    p_values += [
        stats.kstest(e, "norm").pvalue for e in (x1 - np.sin(2 * t) / 2, x2 - x1 / 2)
    ]
for name, size in {
    "constant, normal": lambda x: 1,
    "constant, t3": lambda x: 1,
    "proportional, normal": lambda x: x,
    "proportional, t3": lambda x: x,
    "noisy small group": lambda x: np.where(x, 3, 1),
    "quiet small group": lambda x: np.where(x, 1, 3),
}.items():
    x, y = simulate_line(10_000, name, fixed).to_numpy().T
    law = stats.t(3) if "t3" in name else stats.norm
    p_values.append(stats.kstest((y - x) / size(x), law.cdf).pvalue)
chapter.confirm(
    "regression-simulated-laws",
    min(p_values) > simulate.FALSE_ALARM / len(p_values) and x.mean() == 0.1,
    f"None of {len(p_values)} Kolmogorov–Smirnov tests, each on 10,000 rows, finds a departure.",
)

# %% tags=["remove-input"]
chapter.answer(
    "Give each row its own mixing variable, let its mean follow the terms, and replace the kernel weights by a penalised spline. "
    f"When we move one row in twenty by {outlier_size:g} along a covariate, a slope of {untouched:.2f} becomes {dragged['x']:.2f} under "
    f"normal errors, and {held['x']:.2f} in the new fit."
)

# %% [markdown]
# The test for leverage points does not look at smooth terms, because a curve may rightly bend to a far row. `fit.leverage` shows the rows that the fit follows closely.
#
# One data set proves little about intervals. [The next chapter](study.py) repeats the experiment.
