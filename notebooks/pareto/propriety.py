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
# # When is the posterior proper?
#
# **Question.** All three priors have infinite mass. Which of them give a posterior that can be normalised?
#
# **Answer.** Jeffreys' prior and the matching prior do, and the reference prior does not, as the paper says. But its
# general Theorem 3.1 is false as stated, and we prove the exact conditions. The posterior mean of $\lambda$, which the
# paper offers as an estimator, is infinite.

# %% tags=["remove-input"]
from itertools import product

import numpy as np
import pandas as pd
from scipy import integrate, special, stats

from calibayes import lomax
from calibayes.book import Chapter
from calibayes.papers.kang2012 import direct
from calibayes.plots import style

chapter = Chapter("pareto/propriety")

# %% [markdown]
# ## The marginal posterior (Theorem 3.3)
#
# Section 3 studies the class of priors (3.1), with $a > 0$, $b \ge 0$ and $c > 0$:
#
# $$\pi \propto \frac{(1 + \alpha)^b (1 + \beta)^b}{\lambda\,\alpha^a\beta^a}\,W^c.$$
#
# Here $W = n\,w(\alpha) + m\,w(\beta)$ is [the information about $\ln\lambda$](reference_priors.py), with
# $w(\alpha) = \alpha/\{(1 + \alpha)^2(2 + \alpha)\}$. Jeffreys' prior is $(a, b, c) = (1, 0, \tfrac12)$ and the matching prior is $(2, 1, \tfrac12)$. The reference prior is
# the boundary case $(1, 0, 0)$.
#
# We take the last theorem first, since the others follow from it. Multiply the prior by
# [the likelihood](model.py), written with $N = n + m$ and the sums $S_1$ and $S_2$, and integrate out the shapes. The density of $u = \ln\lambda$ is
#
# $$p(u) \propto \lambda^N e^{-S_1 - S_2} \iint q_1(\alpha)\,q_2(\beta)\,W^c\,d\alpha\,d\beta,$$
#
# $$q_1(\alpha) = \alpha^{n - a}(1 + \alpha)^b e^{-\alpha S_1},$$
#
# and likewise for $q_2$. Divided by $\lambda$, this is equation (3.9). The paper notes that normalising it takes a
# three-dimensional integral. The library avoids that by [making the groups separate](../../book/manual/lomax.md).
# Here we want the formula itself, so `direct.log_marginal` simply sums it over a fine grid of both shapes.

# %%
first, second = (
    np.array([0.1, 0.3, 0.4, 1.1, 2.5, 7.0, 60.0]),
    np.array([0.05, 0.2, 0.6, 0.9, 4.0]),
)
exponents = {"jeffreys": (1, 0, 0.5), "matching": (2, 1, 0.5), "reference": (1, 0, 0)}


def log_p(u, powers, x=first, y=second, lowest=-40):
    return direct.log_marginal(
        x, y, np.array(u, dtype=float), powers, np.arange(lowest, 70, 0.2)
    )


# %%
def gaps(name):
    """The library's relative error in the density of λ, and its error in the CDF."""
    u = np.arange(-30, 60, 0.1)
    density = np.exp(log_p(u, exponents[name]))
    cdf = integrate.cumulative_simpson(density, x=u, initial=0)
    central, fitted = np.abs(u) < 6, lomax.fit([first, second], name).rate
    rates = np.exp(u[central])
    in_pdf = fitted.pdf(rates) * rates * cdf[-1] / density[central] - 1
    return np.abs(in_pdf).max(), abs(
        np.interp(np.log(fitted.median()), u, cdf) / cdf[-1] - 0.5
    )


# %%
in_density, at_median = np.max([gaps("jeffreys"), gaps("matching")], axis=0)
chapter.confirm(
    "pareto-theorem-3-3",
    in_density < 1e-4 and at_median < 1e-3,
    "For both priors, a plain sum of (3.9) agrees with the library's density of λ to "
    f"a relative {in_density:.0e}, and puts half of the mass below the library's "
    "median.",
)

# %% [markdown]
# ## Theorem 3.1, and a counter-example
#
# The paper states that the posterior is proper if
#
# $$\min(n, m) > a - c \quad\text{and}\quad a + 2c - b > 1.$$
#
# The prior $(\tfrac14, 0, \tfrac12)$ meets these conditions for any sample. Yet its $p(u)$ *grows* as $u \to -\infty$.

# %% tags=["hide-input"]
counter_example = (0.25, 0, 0.5)
u = np.linspace(-20, 20, 161)
fig, ax = style.subplots()
for label, powers, colour, line in [
    ("(¼, 0, ½)", counter_example, style.RED, "-."),
    ("reference", exponents["reference"], style.GREY, ":"),
    ("Jeffreys", exponents["jeffreys"], style.ORANGE, "--"),
    ("matching", exponents["matching"], style.BLUE, "-"),
]:
    ax.plot(u, log_p(u, powers) - log_p([1], powers), line, color=colour, label=label)
ax.set(xlabel="u = ln λ", ylabel="ln p(u), from its value at u = 1")
ax.legend()
chapter.figure(
    fig,
    caption="The posterior of ln λ for two small samples. A proper posterior must "
    "fall on the left. The reference posterior levels off, and the counter-example, "
    "which Theorem 3.1 calls proper, rises without limit.",
    alt="Four curves that all fall slowly on the right. On the left two fall along "
    "straight lines, one is flat and one rises.",
)

# %% [markdown]
# ## Where the proof slips
#
# Its first two steps are right. Step (3.2) replaces every value by the smallest, $z$, which can only raise the
# likelihood. Step (3.3) then integrates out the rate. With $s = n\alpha + m\beta$, that is a beta integral:
#
# $$\int_0^\infty \lambda^{N-1}(1 + \lambda z)^{-s-N}\,d\lambda = \frac{\Gamma(N)\,z^{-N}}{s\,(s + 1)\cdots(s + N - 1)}.$$

# %%
size_x, size_y = len(first), len(second)
total, values = size_x + size_y, np.r_[first, second]
rates, alphas, betas = np.geomspace(1e-3, 1e3, 12)[np.indices((12, 12, 12))]
log_likelihood = sum(
    stats.lomax.logpdf(value, shape, scale=1 / rates)
    for group, shape in [(first, alphas), (second, betas)]
    for value in group
)


def with_every_value_at(z):
    """The log likelihood of steps (3.2) and (3.5)."""
    powers = size_x * np.log(alphas * rates) + size_y * np.log(betas * rates)
    return powers - (size_x * alphas + size_y * betas + total) * np.log1p(rates * z)


def over_the_rate(s, z):
    """The integral of steps (3.3) and (3.6), as a ratio to the formula above."""
    u = np.arange(-40, 200, 0.05)
    integrand = np.exp(total * u - (s + total) * np.logaddexp(0, u + np.log(z)))
    return (
        integrate.trapezoid(integrand, u)
        * special.poch(s, total)
        * z**total
        / special.gamma(total)
    )


# %%
upper_error = max(abs(over_the_rate(s, values.min()) - 1) for s in (0.3, 4, 50))
chapter.confirm(
    "pareto-proof-upper-bound",
    (log_likelihood <= with_every_value_at(values.min())).all() and upper_error < 1e-8,
    f"The bound holds for SciPy's likelihood at all {rates.size:,} points of a grid, "
    f"and numerical integration gives (3.3) to a relative {upper_error:.0e}.",
)

# %% [markdown]
# The slip is in step (3.4). It bounds the *sum* $W = n\,w(\alpha) + m\,w(\beta)$ by a constant times the *product*
# $w(\alpha)\,w(\beta)$. No such constant exists: as $\beta \to \infty$ the product tends to zero and the sum does not.
# (Fractions are scrambled in our copy, but the counter-example needs only the theorem's statement, which is intact.)
#
# ## The correct conditions
#
# **Theorem.** Let $b \ge 0$ and $c \ge 0$, and let all the data be positive. The posterior is proper if and only if
#
# 1. $\min(n, m) > a - 1$,
# 2. $N - 2a + c + 1 > 0$,
# 3. $a - b + c > 1$, and
# 4. $\min(n, m) + a - b > 1$.
#
# **Proof.** Write $f \asymp g$ when $f/g$ stays between two positive constants. The idea is to replace the sum by two
# terms that each factorise, and then to read off the tails of $p(u)$.
#
# *Step 1: separate the groups.* A sum of two positive terms lies between the larger and twice the larger, so
# $W^c \asymp w(\alpha)^c + w(\beta)^c$. Therefore
#
# $$p(u) \asymp \lambda^N e^{-S_1 - S_2}\,(B_1 A_2 + A_1 B_2),$$
#
# where $A_1 = \int q_1\,d\alpha$ and $B_1 = \int q_1 w^c\,d\alpha$. Both terms are positive, so the posterior is proper
# exactly when both have a finite integral over $u$.
#
# *Step 2: small shapes.* Near zero, $q_1 \asymp \alpha^{n - a}$. So $A_1$ is finite exactly when $n > a - 1$, and then
# so is $B_1$, because $w$ is bounded. With the same for $A_2$, this is condition 1. From here on we assume it. Then
# $p$ is continuous, and only its two tails are in doubt.
#
# *Step 3: large rates.* As $u \to \infty$, $S_1 = nu + \sum \ln x_i + o(1)$, so the factor
# $\lambda^N e^{-S_1 - S_2}$ tends to a positive constant. A large $S_1$ confines $q_1$ to small shapes, where
# $w \asymp \alpha$, and the gamma integral gives
#
# $$A_1 \asymp u^{-(n - a + 1)}, \quad B_1 \asymp u^{-(n - a + 1 + c)}.$$
#
# Hence $p(u) \asymp u^{-(N - 2a + c + 2)}$. Its integral is finite exactly under condition 2.
#
# *Step 4: small rates.* As $u \to -\infty$, $S_1 \asymp \lambda$ and $e^{-S_1 - S_2} \to 1$. Now $q_1$ reaches out to
# shapes of order $1/\lambda$, where $(1 + \alpha)^b \asymp \alpha^b$ and $w \asymp \alpha^{-2}$. Put
# $k = n - a + b + 1$, which is positive by condition 1. Then
#
# $$A_1 \asymp \lambda^{-k}, \quad B_1 \asymp \lambda^{-\max(k - 2c,\, 0)}.$$
#
# The maximum appears because for $k < 2c$ the integral $B_1$ converges even at $\lambda = 0$. For $k = 2c$ it gains a
# factor $|u|$, which changes no conclusion. Collecting powers, the term with $B_1 A_2$ behaves like $e^{ru}$, where
#
# $$r = \min\{2(a - b + c - 1),\; n + a - b - 1\}.$$
#
# Its integral is finite exactly when $r > 0$. The other term has $m$ in place of $n$. These are conditions 3
# and 4. ∎
#
# The counter-example has $a - b + c = \tfrac34$. It fails condition 3, and its density grows like $e^{-u/2}$.
#
# ## Checking the theorem
#
# The proof predicts the slope of each tail, and the grid sum can measure them. Condition 1 shows itself differently:
# when it fails, the sum keeps growing as the grid is extended towards $\alpha = 0$.


# %%
def measure(powers, sizes):
    """The left slope in u, the right slope in ln u, and growth at small shapes."""
    samples = first[: sizes[0]], second[: sizes[1]]
    far_left, left, centre, right, far_right = log_p(
        [-60, -50, 0, 1e4, 2e4], powers, *samples
    )
    growth = log_p([0], powers, *samples, lowest=-80)[0] - centre
    return (left - far_left) / 10, (right - far_right) / np.log(2), growth


def failed_conditions(a, b, c, n, m):
    holds = [
        min(n, m) > a - 1,
        n + m - 2 * a + c + 1 > 0,
        a - b + c > 1,
        min(n, m) + a - b > 1,
    ]
    return [number for number, held in enumerate(holds, start=1) if not held]


# %% [markdown]
# The table starts with the paper's two priors, at their smallest sizes too. Then comes one case that fails each
# condition and no other. A proper posterior needs a left slope above 0, a right power above 1 and no growth.


# %%
def examine(powers, sizes):
    (a, b, c), (left, right, growth) = powers, measure(powers, sizes)
    return {
        "(a, b, c)": "({:g}, {:g}, {:g})".format(*powers),
        "sizes": "{}, {}".format(*sizes),
        "fails": ", ".join(map(str, failed_conditions(*powers, *sizes))) or "none",
        "left slope": left,
        "right power": right,
        "growth": growth,
        "measured": left > 0.05 and right > 1.05 and growth < 0.01,
        "library": lomax.Prior(*powers).is_proper(sizes),
        "paper": min(sizes) > a - c and a + 2 * c - b > 1,
    }


usual = [
    (exponents[name], (n, n))
    for name, least in [("jeffreys", 1), ("matching", 2)]
    for n in (5, least)
]
failing = [
    (exponents["matching"], (1, 5)),
    ((1.75, 0, 0.25), (1, 1)),
    (counter_example, (5, 5)),
    ((1, 1.5, 2), (1, 5)),
]
sweep = product(product([0.25, 1.25, 1.75, 2.5], [0, 1.5], [0.25, 2]), [(1, 1), (3, 5)])
cases = pd.DataFrame([examine(*case) for case in [*usual, *failing, *sweep]])

# %% tags=["hide-input"]
chapter.table(
    cases.iloc[:8, :6].round(2).replace(-0.0, 0.0),
    "Measured tails, and the conditions that each case fails.",
    digits=2,
    labels={"fails": "conditions failed"},
)

# %%
proper = cases.fails == "none"
wrongly_proper = int((cases.paper & ~cases.measured).sum())
counter_slope = measure(counter_example, (5, 5))[0]
chapter.correct(
    "pareto-theorem-3-1",
    abs(counter_slope + 0.5) < 0.01
    and (cases.measured == proper).all()
    and (cases.library == proper).all(),
    "The prior (¼, 0, ½) meets the paper's conditions, but its ln p(u) has slope "
    f"{counter_slope:.3f} as u → −∞. Our four conditions agree with the measured "
    f"tails in all {len(cases)} cases tried; the paper's conditions admit "
    f"{wrongly_proper} of the improper ones.",
)

# %%
own = cases[: len(usual)]
chapter.confirm(
    "pareto-proper-posteriors",
    (own.measured & own.library & proper[: len(usual)]).all(),
    "Both priors meet the four corrected conditions: Jeffreys' from one value in "
    "each group, the matching prior from two. Their measured left slopes are "
    f"{own['left slope'].min():.2f} or more, and their right powers "
    f"{own['right power'].min():.2f} or more.",
)

# %% tags=["remove-cell"]
chapter.quote(
    finding="Theorem 3.1 is false as stated: it calls some improper posteriors proper "
    f"({wrongly_proper} of the {(~cases.measured).sum()} that we tried). We prove the "
    "exact conditions, which the paper's own two posteriors meet."
)

# %% [markdown]
# So the slip does no harm to the paper's own priors. But the data must be positive. A single zero removes one $u$ from
# $S_1$ in step 3, so that $p(u)$ grows roughly like $e^u$ under every prior in the class.
#
# ## The reference posterior (Theorem 3.2)
#
# With $(a, b, c) = (1, 0, 0)$ the integrals are plain gamma integrals:
#
# $$p(u) \propto \lambda^N e^{-S_1 - S_2}\,\frac{\Gamma(n)\,\Gamma(m)}{S_1^n\,S_2^m}.$$
#
# As $\lambda \to 0$, $S_1/\lambda \to \sum x_i$ and the powers of $\lambda$ cancel. The density tends to the positive
# constant $\Gamma(n)\Gamma(m)/\bigl((\sum x_i)^n (\sum y_j)^m\bigr)$, so its integral is infinite. ∎

# %%
limit = sum(
    special.gammaln(len(values)) - len(values) * np.log(values.sum())
    for values in (first, second)
)
distance = np.abs(log_p([-30, -45, -60], exponents["reference"]) - limit).max()
chapter.confirm(
    "pareto-theorem-3-2",
    distance < 1e-6
    and not lomax.PRIORS["reference"].is_proper([len(first), len(second)]),
    f"At u = −30, −45 and −60 the summed density is within a relative {distance:.0e} "
    "of its positive limit. The library classes this posterior as improper.",
)

# %% [markdown]
# The paper's own proof takes another road, and every step of it holds. Step (3.5) replaces every value by the largest, which
# can only lower the likelihood. Step (3.6) integrates out the rate as before, and replaces each of the $N$ factors by the
# largest. With $k = m\beta + N - 1$, step (3.7) is one more beta integral:
#
# $$\int_0^\infty \frac{\alpha^{n-1}\,d\alpha}{(n\alpha + k)^N} = \frac{B(n, m)}{n^n\,k^m}.$$
#
# What is left, $\beta^{m-1} k^{-m}$, falls only like $1/\beta$. So its integral (3.8) is infinite.


# %%
def over_alpha(beta):
    """The lower bound (3.6), integrated numerically over α."""
    alphas = np.exp(np.arange(-20, 40, 0.05))
    bound = (size_x * alphas + size_y * beta + total - 1) ** -total
    return 0.05 * np.sum(alphas**size_x * beta ** (size_y - 1) * bound)


far = np.geomspace(0.01, 1e8, 11)
as_printed = far ** (size_y - 1) / (size_y * far + total - 1) ** size_y
ratios = np.array([over_alpha(beta) for beta in far]) / as_printed
slope = np.log10(over_alpha(1e8) / over_alpha(1e7))

# %%
chapter.confirm(
    "pareto-proof-lower-bound",
    (log_likelihood >= with_every_value_at(values.max())).all()
    and np.isclose(over_the_rate(4, values.max()), 1)
    and np.allclose(ratios * size_x**size_x / special.beta(size_x, size_y), 1)
    and abs(slope + 1) < 1e-4,
    "The bound (3.5) holds for SciPy's likelihood on the same grid. Numerical "
    "integration gives (3.6) and (3.7), and what is left falls like β to the power "
    f"{slope:.3f}.",
)

# %% [markdown]
# ## The posterior mean is infinite
#
# Section 3 ends by proposing the posterior mean of $\lambda$ as its estimator. That mean is $\int e^u p(u)\,du$. By
# step 3, $p(u)$ falls only like a power of $u$, so the integral diverges: for every prior in the class and every
# sample. A numerical integration will return a number, but the number depends on where it stops.

# %%
u = np.arange(-30, 230, 0.25)
log_density = log_p(u, exponents["matching"])
log_density -= special.logsumexp(log_density)
log10_mean = np.logaddexp.accumulate(log_density + u) / np.log(10)

# %% tags=["hide-input"]
posterior = lomax.fit([first, second], "matching").rate
cutoffs = np.array([2, 5, 10, 20, 50, 99])
means = 10 ** np.interp(cutoffs * np.log(10), u, log10_mean)
chapter.table(
    pd.DataFrame(
        {
            "integral stops at": [f"1e{power}" for power in cutoffs],
            "posterior mean": [f"{mean:.3g}" for mean in means],
        }
    ),
    "The mean of λ under the matching prior, cut off at ever larger rates. The "
    f"median is {posterior.median():.3g}.",
)

# %%
power, predicted = measure(exponents["matching"], (size_x, size_y))[1], total - 1.5
chapter.refute(
    "pareto-bayes-estimator",
    abs(power - predicted) < 0.05 and means[-1] > 1e50,
    f"The density of ln λ falls like a power (measured {power:.2f}, predicted "
    f"{predicted:g}), so the mean is infinite. In the example it has reached "
    f"{means[-1]:.0e} by λ = 1e{cutoffs[-1]}.",
)

# %% [markdown]
# The scale $1/\lambda$ fares no better. Under Jeffreys' prior and the matching prior $r = 1$ in step 4, so
# $e^{-u} p(u)$ does not fall as $u \to -\infty$, and its integral diverges too. A future value has no predictive mean either, since
# shapes below one keep some posterior probability. Quantiles always exist, and the library reports those.
