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
#       replications: 2000
# ---

# %% [markdown]
# # The working model: one mixing variable for each row
#
# **Question.** The paper wants a regression with a flexible curve and heavy-tailed errors. Its
# [single mixing variable gives least squares](posterior.py), and its [Bayes factor depends on the units](bayes_factor.py).
# What is the smallest change that delivers what it was reaching for?
#
# **Answer.** Give each row its own mixing variable, and replace the kernel weights by a penalised spline. When we move
# one row in twenty far along a covariate, a true slope of 1 falls to {{ dragged }} under normal errors. The new fit gives {{ held }}.
# This chapter and the next two are our own work, not the paper's.

# %% tags=["remove-cell"]
from functools import cache

import numpy as np
import pandas as pd
from scipy import integrate, stats

from calibayes import regression, simulate
from calibayes.book import Annotated, Chapter, Count, Field, Positive, Seed, Size
from calibayes.plots import regression as plots
from calibayes.plots import style
from calibayes.regression.simulation import LINEAR, RESPONSES, true_surface

chapter = Chapter("regression/working_model")

# %% tags=["parameters"]
replications: Count = 4000  # Gibbs draws
seed: Seed = 2021
rows: Annotated[Size, Field(ge=30, le=100_000)] = 200
outliers: Annotated[list[Annotated[int, Field(ge=0, le=33)]], Field(min_length=1)] = [
    0,
    2,
    5,
    10,
    20,
]
outlier_size: Annotated[Positive, Field(le=1000)] = 10.0

# %% [markdown]
# ## The model
#
# Row $i$ has $k$ responses $y_i$, linear covariates $x_i$, and covariates $t_{is}$ whose effects may be curved:
#
# $$y_i = \beta^\top x_i + \sum_s f_s(t_{is}) + e_i,$$
#
# $$e_i \mid z_i \sim N(0, z_i \Sigma), \quad z_i \sim \mathrm{GIG}.$$
#
# **The tails.** The subscript on $z_i$ is the whole change. One $Z$ for all rows only rescales $\Sigma$. With $n$ of them,
# a wild row can be explained by its own large $z_i$, and the spread of the $z_i$ can be learned. Two members of the GIG
# family serve: the inverse gamma, which makes the errors Student's $t$ with $\eta$ degrees of freedom ([Lange et al., 1989](../../book/references/regression.bib#lange1989)),
# and the inverse Gaussian, which makes them normal inverse Gaussian (NIG) with $\sqrt{\psi\lambda} = \eta$. A factor can move freely between $z_i$ and $\Sigma$, so
# we fix $E[1/z_i] = 1$. Both laws tend to the normal as $\eta$ grows.
#
# **The curves.** Each $f_s$ is a straight line plus $B_s\gamma_s$, where the columns of $B_s$ are rounded hinges: cubic splines
# that change slope at one knot each ([Eilers and Marx, 1996](../../book/references/regression.bib#eilers1996)). Their straight parts are removed, and they are scaled so that their squares add up to one in an
# average row. The rows of $\gamma_s$ are $N(0, g_s\Sigma)$. So $\sqrt{g_s}$ is the size of the bends in units of the noise, and
# we give it a standard half-Cauchy prior. The straight terms and $\Sigma$ keep the paper's prior.
#
# ## The fit
#
# Stack the $r$ straight columns and the hinges in $C$, and their coefficients in $\theta$. Put the weights $w_i = 1/z_i$
# on the diagonal of $\Omega$. Let $P$ be diagonal too, with $0$ for a straight column and $1/g_s$ for a hinge. Given $\Omega$ and $P$ the
# model is weighted ridge regression, with
#
# $$F = (C^\top \Omega C + P)^{-1}, \quad M = F C^\top \Omega Y,$$
#
# $$T = (Y - CM)^\top \Omega (Y - CM) + M^\top P M.$$
#
# Then $\Sigma$ is inverse Wishart$(n - r, T)$, and $\theta$ is matrix normal$(M, F, \Sigma)$. In the other direction, given
# $\delta_i = e_i^\top \Sigma^{-1} e_i$, the law of $z_i$ is GIG$(\nu - k/2, \psi + \delta_i, \lambda)$. For $t$ errors its weight has mean
#
# $$E[w_i \mid \delta_i] = \frac{\eta + k}{\eta + \delta_i}.$$
#
# The default fit alternates between the two directions, using means in place of draws. It averages $\delta_i$ over $\theta$, which
# adds $k\,c_i^\top F c_i$ for row $c_i$ of $C$, and moves $\eta$ and each $g_s$ towards their most probable values. Nothing in it is $n \times n$.

# %%
frame = regression.simulate_rows(rows, noise="t3", rng=seed)
fit = regression.fit(
    frame, responses=["y1", "y2"], linear=["x1", "x2"], smooth=["t"], errors="t"
)

# %% tags=["hide-input"]
figure = plots.curves(fit, frame, "t")
ordered = frame.sort_values("t")
truth = true_surface(ordered.assign(x1=0.0, x2=0.0))
for ax, curve in zip(figure.axes, (truth - truth.mean(axis=0)).T, strict=True):
    ax.plot(ordered.t, curve, "--", color=style.INK, linewidth=1.2)
    ax.set_ylim(-6, 6)
chapter.figure(
    figure,
    caption=f"The fitted curves with 95% bands, and the true ones (dashed). Hollow marks are rows with a weight under "
    f"{regression.LOW_WEIGHT}; the farthest are off the scale. The errors have 3 degrees of freedom, and the fit estimates {fit.tail:.1f}.",
    alt="Two scatter plots, each with a fitted curve and its band lying close to a dashed true curve.",
)

# %% [markdown]
# With normal errors and no curve, every weight is one and $P = 0$. The fit should then be the [paper's posterior](posterior.py):
# least squares, with $t$ intervals on $n - r - k + 1$ degrees of freedom.

# %%
design = np.column_stack([np.ones(rows), frame[LINEAR]])
observed = frame[RESPONSES].to_numpy()
estimate, squares, *_ = np.linalg.lstsq(design, observed)
freedom = rows - 3 - 2 + 1
spread = np.sqrt(np.outer(np.diag(np.linalg.inv(design.T @ design)), squares) / freedom)
by_hand = np.reshape(stats.t.interval(0.95, freedom, estimate, spread), (2, -1)).T
bounds = regression.fit(frame, RESPONSES, LINEAR, errors="normal").interval()
gap = np.abs(bounds[["lower", "upper"]] - by_hand)

# %% tags=["hide-input"]
chapter.confirm(
    "regression-fit-is-matrix-t",
    gap.to_numpy().max() < 1e-9,
    f"The ends of the six intervals differ from the closed form by at most {gap.to_numpy().max():.0e}.",
)

# %% [markdown]
# ## Intervals, and the Gibbs sampler as a check
#
# It is tempting to report $F \otimes \Sigma$ as the covariance of $\theta$. That treats the weights as known, when they were
# chosen to suit the fit, and the intervals come out too short. We replace $\Sigma$ by the sandwich $\overline{w}\, A^{-1} V A^{-\top}$ of the
# likelihood's curvature $A$ and the score's variance $V$ ([Huber, 1973](../../book/references/regression.bib#huber1973)):
#
# $$A = \overline{w I + 2 w' e e^\top \Sigma^{-1}}, \quad V = \overline{w^2 e e^\top}.$$
#
# Bars are means over the rows, and $w'$ is the weight's derivative in $\delta$. If the errors really are $t$, the sandwich tends to
# $\Sigma\,(\eta + k + 2)/(\eta + k)$. It stays valid under other symmetric laws, even when only one response has heavy tails.
#
# Drawing from the conditional laws above, and for $\eta$ and $g_s$ too, gives a Gibbs sampler with no approximation in it.

# %%
draws = fit.sample(min(replications, 1_000_000), rng=seed)

# %% tags=["hide-input"]
both = fit.summary().merge(
    draws.summary(), on=["term", "response"], suffixes=("", " (Gibbs)")
)
both = both[both.term.isin(LINEAR)]
width, exact_width = (
    both.upper - both.lower,
    both["upper (Gibbs)"] - both["lower (Gibbs)"],
)
shift = (np.abs(both.estimate - both["estimate (Gibbs)"]) / exact_width).max()
chapter.table(
    both.reset_index(drop=True),
    "Slopes and 95% intervals from the fast fit and from the sampler.",
    digits=3,
)
# Successive draws are correlated; counting a quarter of them is cautious.
wobble = simulate.tolerance(4) / np.sqrt(replications / 4)
ratio = np.exp(np.log(width / exact_width).mean())
chapter.confirm(
    "regression-fit-matches-gibbs",
    shift < 0.02 + wobble / 4 and abs(np.log(ratio)) < 0.06 + wobble / 3,
    f"The slopes differ from the means of {len(draws.tail):,} draws by at most {shift:.1%} of an interval's width, and the "
    f"intervals are on average {ratio:.2f} times as wide as the sampler's.",
    decidable=replications >= 2000 and rows >= 200,
)

# %% [markdown]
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
# leave rows with covariance $I + gBB^\top$.

# %%
small = frame.head(30)
x, b = np.vander(small.t, 2), np.column_stack([small.t**2, small.t**3])
y = small[RESPONSES].to_numpy()


def log_evidence(g):
    precision = np.linalg.inv(np.eye(30) + g * b @ b.T)
    information = x.T @ precision @ x
    residuals = y - x @ np.linalg.solve(information, x.T @ precision @ y)
    scatter = residuals.T @ precision @ residuals
    determinants = [
        np.linalg.slogdet(matrix)[1] for matrix in (precision, information, scatter)
    ]
    return np.dot([1, -1, -(30 - 2) / 2], determinants)


def integrand(root):
    return np.exp(log_evidence(root**2) - log_evidence(0)) * 2 / (np.pi * (1 + root**2))


slow = np.log(sum(integrate.quad(integrand, *span)[0] for span in [(0, 1), (1, 1000)]))
fast = regression.curvature_log_bayes_factor(x, b, y)

# %% tags=["hide-input"]
chapter.confirm(
    "regression-curvature-factor",
    abs(fast - slow) < 1e-5,
    f"The log Bayes factor is {fast:.5f} from the closed form, and {slow:.5f} by quadrature with dense matrices.",
)

# %% [markdown]
# With heavy tails or several curves the factor is an **approximation**. We apply the formula to the weighted rows, with the other curves at
# their estimated $g_s$. Those weights were chosen to suit the curve, so we then subtract what the straight model gains by choosing its own.
# [The study](study.py) measures how often the result misleads. Unlike the paper's factor, it ignores the units:

# %%
rescaled = frame.assign(
    y1=1000 * frame.y1 + 5, y2=frame.y2 / 1000, x1=frame.x1 / 7, t=32 + 1.8 * frame.t
)
again = regression.fit(rescaled, RESPONSES, LINEAR, ["t"])
before, after = fit.log_bayes_factor["t"], again.log_bayes_factor["t"]

# %% tags=["hide-input"]
chapter.confirm(
    "regression-fit-free-of-units",
    abs(before - after) < 1e-6 and np.allclose(fit.weights, again.weights),
    f"The log Bayes factor is {before:.4f} before four columns change their units, and {after:.4f} after.",
)

# %% [markdown]
# ## Adding outliers
#
# Heavy tails discount a row by its residual. That deals with a wild response. A wild *covariate* is harder, because the row tilts the fit
# until its own residual is small. So rows more than three robust standard deviations out in a linear covariate are first judged by a fit that has
# not seen them. They get no weight if that fit cannot predict them and if together they would move it by a standard error. `fit.set_aside` lists them.
#
# Move the sliders to spoil some of 100 rows.

# %% tags=["hide-input"]
# The noise is a fixed shuffle of normal quantiles, so that no verdict hangs on one draw.
clean = pd.DataFrame({"x": np.linspace(-2, 2, 100)})
shuffled = np.argsort(np.sin(np.arange(100) ** 2))
clean["y"] = clean.x + 0.5 * stats.norm.ppf((shuffled + 0.5) / 100)


@cache
def spoilt(count, column):
    data = clean.copy()
    victims = (clean.x if column == "y" else clean.y).nsmallest(3 * count).index[::3]
    data.loc[victims, column] += outlier_size
    return data, {
        law: regression.fit(data, "y", linear="x", errors=law)
        for law in ("normal", "t")
    }


def draw(count, column):
    data, fits = spoilt(count, column)
    fig, ax = style.subplots()
    grid = pd.DataFrame(
        {"x": np.linspace(-2.3, 2.3 + outlier_size * (column == "x"), 50)}
    )
    plots.draw_rows(ax, data.x, data.y, fits["t"].weights)
    for law, colour in (("normal", style.ORANGE), ("t", style.BLUE)):
        label = f"{law} errors: slope {fits[law].coefficients.y['x']:.2f}"
        plots.draw_band(
            ax,
            grid.x,
            fits[law].predict_interval(grid, noise=False),
            colour,
            label=label,
        )
    top = 3.5 + outlier_size * (column == "y")
    ax.set(xlabel="x", ylabel="y", xlim=grid.x.agg(["min", "max"]), ylim=(-3.5, top))
    fig.legend(loc="outside upper center", ncols=2)
    return fig


chapter.explorer(
    draw,
    {"outliers": outliers, "in the column": ["y", "x"]},
    caption="The true slope is 1. The fit with normal errors follows the outliers; the fit with t errors gives them little or no "
    "weight (hollow marks). Bands are 95% intervals for the line.",
    alt="A scatter plot with two fitted lines, of which only the one for normal errors tilts towards the outliers.",
)

# %% tags=["hide-input"]
slopes = pd.DataFrame(
    {
        column: {
            law: one.coefficients.y["x"] for law, one in spoilt(5, column)[1].items()
        }
        for column in "yx"
    }
)
untouched = np.polyfit(clean.x, clean.y, 1)[0]
moves = (slopes - untouched).abs()
chapter.quote(dragged=f"{slopes.x['normal']:.2f}", held=f"{slopes.x['t']:.2f}")
chapter.confirm(
    "regression-resists-outliers",
    (moves.loc["normal"] > 0.25).all() and (moves.loc["t"] < 0.15).all(),
    f"The clean data have slope {untouched:.2f}. With 5 of 100 responses moved, normal errors give {slopes.y['normal']:.2f} and t errors "
    f"{slopes.y['t']:.2f}; with 5 covariate values moved, {slopes.x['normal']:.2f} and {slopes.x['t']:.2f}.",
    decidable=outlier_size >= 10,
)

# %% [markdown]
# The guard has limits. It looks at one linear covariate at a time, so it misses a row that is odd only in a combination of them. It does not apply
# to smooth terms, because a curve may rightly bend to a far row. `fit.leverage` shows the rows that the fit follows closely.
#
# One data set proves little about intervals. [The next chapter](study.py) repeats the experiment.
