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
# # Choosing the bandwidth
#
# **Question.** The paper says that the bandwidth matters more than the kernel, and offers two ways to choose it.
# Is that so, and do the two ways work?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from calibayes.book import Chapter, Seed
from calibayes.papers.salih2021 import kernels
from calibayes.papers.salih2021.kernels import KERNELS
from calibayes.plots import style

chapter = Chapter("regression/bandwidth")
chapter.reserve_answer()

# %% tags=["parameters"]
seed: Seed = 2021  # of the data set on which cross-validation is shown

# %% [markdown]
# ## What the paper says
#
# Section 4 says that a wider bandwidth $h$ trades variance for bias, and that $h$ must depend suitably on $n$. It
# describes leave-one-out cross-validation and Silverman's rule of thumb, whose constants fill its Table 2. These are
# statements about real smoothers, which [the paper's model is not](model.py). We test them on the smoother of
# [Nadaraya (1964)](../../book/references/regression.bib#nadaraya1964) and [Watson (1964)](../../book/references/regression.bib#watson1964), which the paper names: $\hat g = Hy$, with
#
# $$H_{ij} = \frac{K((t_i - t_j)/h)}{\sum_l K((t_i - t_l)/h)} .$$

# %% [markdown]
# ## Bias against variance
#
# The smoother is linear, so its error needs no simulation. For a curve $g$ and noise of variance $\sigma^2$, the
# squared bias is $(Hg - g)^2$ and the variance is $\sigma^2 \sum_j H_{ij}^2$. Our curve is $\sin 2t$, at 100 evenly
# spaced points, with $\sigma = 0.5$. Kernels differ in width, so we measure each by its standard deviation,
# $h\sqrt{\kappa_2}$.

# %%
t, noise = np.linspace(-3, 3, 100), 0.5


def exact_error(bandwidth, kernel=kernels.GAUSSIAN, t=t, at=t):
    weights = kernels.smoother(t, at, bandwidth, kernel)
    squared_bias = np.mean((weights @ np.sin(2 * t) - np.sin(2 * np.asarray(at))) ** 2)
    return squared_bias, noise**2 * np.mean(np.sum(weights**2, axis=1))


widths = 0.2 * 3 ** np.linspace(-1.5, 1.5, 31)
parts = {
    name: np.array([exact_error(w / k.moment(2) ** 0.5, k) for w in widths])
    for name, k in KERNELS.items()
}
error = pd.DataFrame(
    {name: both.sum(axis=1) for name, both in parts.items()}, index=widths
)
bias, variance = parts["Gaussian"].T

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2, sharey=True)
left.loglog(widths, bias, "--", color=style.RED, label="squared bias")
left.loglog(widths, variance, ":", color=style.GREEN, label="variance")
left.loglog(widths, error["Gaussian"], color=style.BLUE, label="their sum")
left.set(
    xlabel="Width of the kernel",
    ylabel="Mean squared error",
    ylim=(2e-3, 1.5),
    title="Gaussian kernel",
)
left.legend(loc="upper left")
right.loglog(error, linewidth=1)
right.set(xlabel="Width of the kernel", title="All eight kernels")
chapter.figure(
    fig,
    "The exact error of the smoother. The eight kernels almost coincide; the width decides the error.",
    "Left: bias rises and variance falls with the width, and their sum is U-shaped. Right: eight U-shaped curves lie on top of each other.",
)

# %%
kernel_cost = error.min().max() / error.min().min() - 1
best = error.to_numpy().argmin(axis=0)  # ten steps of the grid are a factor of three
bandwidth_cost = min(
    (error.to_numpy()[best + step, range(8)] / error.min()).min() for step in (-10, 10)
)
chapter.confirm(
    "regression-bias-variance",
    (np.diff(bias) > 0).all() and (np.diff(variance) < 0).all(),
    f"As h grows from {widths[0]:.2f} to {widths[-1]:.2f}, the squared bias rises "
    f"steadily to {bias[-1]:.2f} and the variance falls from {variance[0]:.3f} to "
    f"{variance[-1]:.3f}.",
)
chapter.confirm(
    "regression-bandwidth-matters-more",
    bandwidth_cost - 1 > 5 * kernel_cost,
    f"For a real smoother, the worst kernel adds {kernel_cost:.0%} to the error, and "
    f"a bandwidth wrong by a factor of three adds at least {bandwidth_cost - 1:.0%}. "
    "The paper does not test this itself.",
)

# %% [markdown]
# The error vanishes only if both parts do, which needs $h \to 0$ and $nh \to \infty$. We take these to be the paper's
# lost conditions. Here is the error at the crest of the sine, under one rule that meets both and two that do not.

# %%
rules = {
    "h fixed": lambda n: 0.2,
    "h = 20/n": lambda n: 20 / n,
    "h ∝ n^(−1/5)": lambda n: 0.5 * n**-0.2,
}
sizes = [100, 10_000, 1_000_000]
limits = pd.DataFrame(
    {
        name: [
            sum(exact_error(rule(n), t=np.linspace(-3, 3, n), at=[np.pi / 4]))
            for n in sizes
        ]
        for name, rule in rules.items()
    },
    index=pd.Index(sizes, name="n"),
)
chapter.table(limits.reset_index(), "The mean squared error at one point.", digits=5)

# %%
shrinkage = limits.iloc[-1] / limits.iloc[-2]
chapter.rederive(
    "regression-bandwidth-conditions",
    shrinkage.iloc[2] < 0.05 and shrinkage.iloc[:2].min() > 0.9,
    f"A hundred times the data leaves {shrinkage.iloc[2]:.0%} of the error when h → 0 "
    f"and nh → ∞, and at least {shrinkage.iloc[:2].min():.0%} of it when either "
    "condition fails.",
)

# %% [markdown]
# ## Cross-validation
#
# Predict each response from all the others, and choose the $h$ with the least squared error. Leaving a point out
# only renormalises its row of $H$, so one fit gives all $n$ predictions:
#
# $$\mathrm{CV}(h) = \frac1n \sum_i \left\lVert \frac{y_i - (Hy)_i}{1 - H_{ii}} \right\rVert^2 .$$
#
# We check the library against that formula, and against $n$ separate fits.

# %%
y = np.sin(2 * t) + np.random.default_rng(seed).normal(0, noise, t.size)
hat = stats.norm.pdf(t[:, None], t, 0.2)
hat /= hat.sum(axis=1, keepdims=True)
by_formula = np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)
left_out = [
    kernels.smoother(np.delete(t, i), t[i], 0.2)[0] @ np.delete(y, i)
    for i in range(t.size)
]
cv_error = np.abs(
    kernels.leave_one_out(t, y, 0.2)
    - np.array([by_formula, np.mean((y - left_out) ** 2)])
).max()
chosen = {
    "cross-validation": kernels.cross_validate(t, y, widths),
    "rule of thumb": kernels.rule_of_thumb(t),
}

# %%
chapter.rederive(
    "regression-cross-validation",
    cv_error < 1e-12,
    f"The score agrees with the one-fit formula and with {t.size} separate fits to "
    f"{cv_error:.0e}.",
)

# %% tags=["hide-input"]
fig, ax = style.subplots()
ax.plot(t, y, ".", color=style.GREY)
ax.plot(t, np.sin(2 * t), ":", color=style.INK, label="truth")
for (name, bandwidth), dashes in zip(chosen.items(), ["-", "--"], strict=True):
    ax.plot(
        t,
        kernels.smoother(t, t, bandwidth) @ y,
        dashes,
        label=f"{name}, h = {bandwidth:.2f}",
    )
ax.set(xlabel="t", ylabel="Response", ylim=(-2.6, 2.6))
fig.legend(loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    "One data set, smoothed at both bandwidths. The rule of thumb would choose the same h for any curve, and flattens this one.",
    "Noisy points round a sine curve. The cross-validated fit follows it; the rule-of-thumb fit has far smaller waves.",
)

# %% [markdown]
# ## The rule of thumb
#
# The *order* $v$ of a kernel is its first non-zero moment $\kappa_v$ after the zeroth. Odd moments of a symmetric
# function vanish, so $v$ is even. Multiplying a kernel by a suitable even polynomial raises its order. When such a
# kernel estimates a density $f$,
#
# $$\mathrm{AMISE}(h) = \frac{R}{nh} + \frac{h^{2v} \kappa_v^2}{(v!)^2} \int f^{(v)}(t)^2\, dt .$$
#
# If $f$ is normal with standard deviation $\sigma$, the minimum is at $h = C_v\, \sigma\, n^{-1/(2v+1)}$
# ([Silverman, 1986](../../book/references/regression.bib#silverman1986)), where
#
# $$C_v = 2 \left[ \frac{\sqrt\pi\, (v!)^3\, R}{2v\, (2v)!\, \kappa_v^2} \right]^{1/(2v+1)} .$$

# %% tags=["hide-input"]
raised = {
    (name, order): kernel.of_order(order)
    for name, kernel in KERNELS.items()
    for order in (2, 4, 6)
}
constants = pd.DataFrame(
    [
        (name, *(raised[name, order].thumb_constant for order in (2, 4, 6)))
        for name in KERNELS
    ],
    columns=["kernel", "order 2", "order 4", "order 6"],
)
chapter.table(
    constants,
    "Table 2, rebuilt: the constant of the rule of thumb.",
    name="regression-thumb-constants",
)

# %% [markdown]
# The check minimises the AMISE numerically for each of these kernels, with every integral done on a grid.

# %%
u = (np.arange(-12_000, 12_000) + 0.5) / 1000
normal = stats.norm.pdf(u)


def amise_minimiser(kernel):
    v, heights = kernel.order, kernel(u)
    bias = (np.sum(u**v * heights) / 1000 / special.factorial(v)) ** 2
    bias *= np.sum((special.eval_hermitenorm(v, u) * normal) ** 2) / 1000
    variance = np.sum(heights**2) / 1000 / t.size
    best = optimize.minimize_scalar(
        lambda h: variance / h + bias * h ** (2 * v), bounds=(0.1, 5)
    )
    return best.x * t.std(ddof=1)


thumb_error = max(
    abs(kernels.rule_of_thumb(t, k) / amise_minimiser(k) - 1) for k in raised.values()
)
lower_moments = max(
    abs(np.sum(u**power * k(u)) / 1000)
    for k in raised.values()
    for power in range(1, k.order)
)

# %% [markdown]
# ## Verdict
#
# The section's prose holds. The rule of thumb is derived for estimating the density of $t$, though, and the paper uses
# it for regression. The [working model](working_model.py) learns the smoothness from the responses.

# %%
chapter.rederive(
    "regression-rule-of-thumb",
    thumb_error < 1e-4,
    f"The rule is within {thumb_error:.0e} of the numerical minimum of the AMISE for "
    f"a normal density, for {len(raised)} kernels.",
)
chapter.confirm(
    "regression-kernel-order",
    lower_moments < 1e-5
    and all(abs(kernel.moment(kernel.order)) > 1e-3 for kernel in raised.values()),
    "In kernels of orders 2, 4 and 6, every lower moment, odd or even, is zero to "
    f"{lower_moments:.0e}.",
)
chapter.unverifiable(
    "regression-table-2",
    "The entries of Table 2 are missing from our copy. We rebuild it for eight "
    "kernels and three orders.",
)

# %% tags=["remove-input"]
chapter.answer(
    f"It is so. In our example, the worst kernel costs {kernel_cost:.0%} more error than the best, while a bandwidth three "
    f"times too large or too small multiplies the error by at least {bandwidth_cost:.1f}. Cross-validation adapts to the "
    "curve. The rule of thumb never looks at the responses, so it is only a starting value."
)
