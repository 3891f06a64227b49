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
# # Reference priors and Jeffreys' prior
#
# **Question.** Which priors follow from Fisher's information for this model?
#
# **Answer.** Both reference priors are $1/(\lambda\alpha\beta)$. Jeffreys' prior has one more factor, which fades
# where the data cannot locate the rate. All of the paper's section 2.1 is correct.

# %% tags=["remove-input"]
import numpy as np
import sympy as sp
from scipy import integrate, stats

from calibayes import lomax
from calibayes.book import Chapter
from calibayes.papers.kang2012 import theory
from calibayes.papers.kang2012.theory import alpha, beta, m, n, rate
from calibayes.plots import style

chapter = Chapter("pareto/reference_priors")

# %% [markdown]
# ## Fisher's information
#
# The second derivatives of the log density are polynomials in $V = 1/(1 + \lambda X)$. That variable has the
# Beta$(\alpha, 1)$ law, so $E[V^j] = \alpha/(\alpha + j)$ and no integration is needed. `theory.information` takes
# the expectations in this way, for the parameters in the order $(\lambda, \alpha, \beta)$.

# %%
information = theory.information()
chapter.math("I =", information)

# %% [markdown]
# We compare this with equation (2.4), and with the variance of the score found by numerical integration.

# %%
printed = sp.Matrix(
    [
        [
            (n * alpha / (alpha + 2) + m * beta / (beta + 2)) / rate**2,
            n / (rate * (alpha + 1)),
            m / (rate * (beta + 1)),
        ],
        [n / (rate * (alpha + 1)), n / alpha**2, 0],
        [m / (rate * (beta + 1)), 0, m / beta**2],
    ]
)
point = {rate: 1.5, alpha: 0.5, beta: 2.0, n: 10, m: 20}


def squared_scores(level, group, shape):
    """The outer product of SciPy's score, by differences, at one quantile."""
    value = stats.lomax.ppf(level, shape, scale=1 / point[rate])
    steps = 1e-5 * np.array([np.eye(3), -np.eye(3)])
    logs = stats.lomax.logpdf(
        value, shape + steps[..., group], scale=1 / (point[rate] + steps[..., 0])
    )
    score = (logs[0] - logs[1]) / 2e-5
    return np.outer(score, score)


def of_one_value(group, shape):
    return integrate.quad_vec(squared_scores, 0, 1, epsrel=1e-7, args=(group, shape))[0]


# %%
numerical = point[n] * of_one_value(1, point[alpha]) + point[m] * of_one_value(
    2, point[beta]
)
symbolic = np.array(information.subs(point), dtype=float)
gap = np.abs(numerical - symbolic).max() / numerical.max()
chapter.confirm(
    "pareto-information",
    theory.vanishes(information - printed) and gap < 1e-5,
    "SymPy's matrix equals the printed one. At one test point, numerical integration "
    f"agrees to a relative {gap:.0e}.",
)

# %% [markdown]
# ## What is left for the rate
#
# Not knowing the shapes costs information about the rate. What remains is $h_1 = 1/(I^{-1})_{11}$, which works out
# to $W/\lambda^2$ with
#
# $$W = n\,w(\alpha) + m\,w(\beta),$$
#
# $$w(\alpha) = \frac{\alpha}{(1 + \alpha)^2 (2 + \alpha)}.$$
#
# So $\ln\lambda$ has a standard error of about $1/\sqrt W$. The function $w$ runs through the rest of this part.

# %%
nuisance = information[1:, 1:]
h1 = (information[:1, :1] - information[:1, 1:] * nuisance.inv() * information[1:, :1])[
    0
]
h1_as_printed = theory.vanishes(h1 - theory.TOTAL_WEIGHT / rate**2)

# %% tags=["hide-input"]
shapes = np.geomspace(0.01, 100, 2001)
weights = lomax.information(shapes)
fig, ax = style.subplots()
ax.loglog(shapes, shapes / (shapes + 2), color=style.GREY, label="shape known")
ax.loglog(shapes, weights, color=style.BLUE, label="shape unknown: w(α)")
ax.set(xlabel="shape α", ylabel="information about ln λ in one value")
ax.legend()
chapter.figure(
    fig,
    caption="An unknown shape takes away nearly all that a light-tailed value says "
    "about the rate.",
    alt="With the shape known, information rises towards one. With it unknown, "
    "information peaks below 0.1 near shape 0.6 and then falls steeply.",
)

# %% tags=["hide-input"]
chapter.write(
    f"Even at the best shape, {shapes[weights.argmax()]:.2f}, it takes "
    f"{1 / weights.max():.0f} values "
    r"to pin down $\lambda$ to a factor of $e$."
)

# %% [markdown]
# ## The reference priors
#
# The algorithm of [Berger and Bernardo (1992)](../../book/references/pareto.bib#berger1992) orders the parameters in groups and works from the last group to the first.
# The paper runs it on boxes that grow to fill the parameter space, its equation (2.5).
#
# 1. Give the last group a prior proportional to $\sqrt h$, where $h$ is the determinant of its information, and
#    normalise that prior on the box.
# 2. Give each earlier group a prior proportional to $\exp E[\tfrac12 \ln h]$. Here $h$ is its information when the
#    later groups are unknown, and the mean is over the priors already given to them.
#
# On a box the means are easy. Suppose that $h$ is a function of the group's own parameters times a function of
# the others. The second factor then adds only a constant to $E[\ln h]$, and the group's prior is the root of the
# first. The next cell checks that $h$ splits in this way, and keeps the group's own factor.


# %%
def own_factor(h, group):
    """The root of h as a function of the group alone."""
    others = [parameter for parameter in theory.PARAMETERS if parameter not in group]
    splits = all(
        theory.vanishes(sp.log(h).diff(own, other)) for own in group for other in others
    )
    return (
        sp.sqrt(sp.factor(h.subs(dict.fromkeys([*others, n, m], 1))))
        if splits
        else sp.nan
    )


# %% [markdown]
# The paper tries two orderings: the shapes together, and the shapes one at a time. The information between the two
# shapes is zero, so in the second ordering $h_2 = n/\alpha^2$ and $h_3 = m/\beta^2$.

# %%
together = own_factor(h1, [rate]) * own_factor(nuisance.det(), [alpha, beta])
h2, h3 = nuisance.det() / information[2, 2], information[2, 2]
one_at_a_time = (
    own_factor(h1, [rate]) * own_factor(h2, [alpha]) * own_factor(h3, [beta])
)
for prior in (together, one_at_a_time):
    chapter.math(
        r"\pi_R \propto", prior / prior.subs(dict.fromkeys(theory.PARAMETERS, 1))
    )

# %%
for claim, derived in [
    ("pareto-reference-two-group", together),
    ("pareto-reference-one-at-a-time", one_at_a_time),
]:
    formulas = [
        1 / (rate * alpha * beta),
        theory.prior_formula(lomax.PRIORS["reference"]),
    ]
    chapter.confirm(
        claim,
        h1_as_printed
        and not derived.has(sp.nan)
        and all(theory.proportional(derived, other) for other in formulas),
        "Each conditional information splits as the algorithm needs. The result is "
        "proportional to 1/(λαβ), and to the library's reference prior.",
    )

# %% [markdown]
# ## Other sets give another prior
#
# The paper says which sets it uses, and it is right to. Take instead boxes in $(\lambda, \alpha\lambda, \beta\lambda)$, which
# follow the likelihood's ridge, with the logarithm of each between $-L$ and $L$. Step 1 still gives $1/(\alpha\beta)$, with a
# normalising constant that is free of $\lambda$. But the box of log shapes now moves down as $u = \ln\lambda$ rises, so
# $E[\ln W]$ in step 2 depends on $u$.
#
# *Its slope.* $\ln w$ rises with slope 1 in $\ln\alpha$ far below zero, and falls with slope 2 far above. As $L \to \infty$,
# $W$ is ruled by the group whose *depth* $-\ln w$ is the smaller. Measured in units of $L$, a depth is uniform on $(0, 1)$ for
# a small shape and on $(0, 2)$ for a large one, each with probability $\tfrac12$. So a small shape rules with probability
# $2\int_0^1 \tfrac12\,(1 - \tfrac34 t)\,dt = \tfrac58$. The slopes are bounded, so the slope of $E[\ln W]$ in $u$ tends to
# $-(\tfrac58 \cdot 1 - \tfrac38 \cdot 2) = \tfrac18$. Step 2 halves that, and the prior is
#
# $$\pi \propto \frac{\lambda^{1/16}}{\lambda\alpha\beta}.$$


# %%
def mean_log_information(u, reach=300):
    log_shapes = np.arange(-reach, reach + 0.5, 0.5) - u
    log_w = (
        log_shapes
        - 2 * np.logaddexp(0, log_shapes)
        - np.logaddexp(np.log(2), log_shapes)
    )
    return np.logaddexp.outer(log_w, log_w).mean()


power = (mean_log_information(0.5) - mean_log_information(-0.5)) / 2
chapter.confirm(
    "pareto-other-compact-sets",
    abs(power - 1 / 16) < 0.003,
    "On boxes along the ridge with L = 300, the algorithm multiplies 1/(λαβ) by λ to "
    f"the power {power:.4f}. The limit is 1/16 = 0.0625.",
)

# %% [markdown]
# ## Jeffreys' prior
#
# The determinant of $I$ is $h_1 h_2 h_3$. Its root is equation (2.8):
#
# $$\pi_J \propto \frac{\sqrt W}{\lambda\alpha\beta}.$$

# %%
jeffreys = sp.sqrt(sp.factor(information.det(method="berkowitz")))
formulas = [
    sp.sqrt(theory.TOTAL_WEIGHT) / (rate * alpha * beta),
    theory.prior_formula(lomax.PRIORS["jeffreys"]),
]
weight_error = np.abs(
    weights / sp.lambdify(alpha, theory.weight(alpha))(shapes) - 1
).max()
chapter.confirm(
    "pareto-jeffreys",
    all(theory.proportional(jeffreys, other) for other in formulas)
    and weight_error < 1e-12,
    "The root of the determinant is proportional to the printed formula and to the "
    f"library's prior, whose w(α) is right to a relative {weight_error:.0e}.",
)

# %% [markdown]
# The factor $\sqrt W$ tends to zero along the ridge where both shapes are large. That will be enough to make
# [Jeffreys' posterior proper](propriety.py), while the reference posterior is not.
