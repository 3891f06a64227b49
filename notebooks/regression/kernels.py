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
# # Eight kernels
#
# **Question.** The paper lists some kernel functions, and says that one kind minimises error and another
# minimises variance. Which are they, and by how much do they win?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import integrate, optimize

from calibayes.book import Chapter
from calibayes.papers.salih2021.kernels import KERNELS
from calibayes.plots import style

chapter = Chapter("regression/kernels")
chapter.reserve_answer()

# %% [markdown]
# ## What the paper says
#
# Section 3 defines a kernel as a real, symmetric, continuous function that integrates to one, and its Table 1
# lists several. The entries are lost from our copy, so we rebuild the table with the eight in common use. The
# paper's simulation uses the Gaussian one.
#
# ## Two numbers describe a kernel
#
# A kernel estimate averages the data in a window of width $h$. Its bias is proportional to $h^2 \kappa_2$ and its
# variance to $R/(nh)$, where
#
# $$\kappa_2 = \int u^2 K(u)\, du, \qquad R = \int K(u)^2\, du .$$
#
# At the best $h$ the asymptotic mean integrated squared error (AMISE) is proportional to
# $(R\sqrt{\kappa_2}/n)^{4/5}$. So two kernels do equally well when their sample sizes are in the ratio of their
# $R\sqrt{\kappa_2}$, and that ratio is called the *efficiency* ([Silverman, 1986](../../book/references/regression.bib#silverman1986)).

# %% tags=["hide-input"]
formulas = {
    "uniform": "1/2",
    "triangular": "1 − |u|",
    "Epanechnikov": "3/4 (1 − u²)",
    "biweight": "15/16 (1 − u²)²",
    "triweight": "35/32 (1 − u²)³",
    "tricube": "70/81 (1 − |u|³)³",
    "cosine": "π/4 cos(πu/2)",
    "Gaussian": "exp(−u²/2)/√(2π)",
}
table = pd.DataFrame(
    [
        (name, formulas[name], kernel.roughness, kernel.moment(2))
        for name, kernel in KERNELS.items()
    ],
    columns=["kernel", "K(u)", "R", "κ₂"],
)
cost = table["R"] * np.sqrt(table["κ₂"])
table["efficiency"] = cost.min() / cost
chapter.table(
    table,
    "Table 1, rebuilt. All but the Gaussian kernel are zero beyond |u| = 1.",
    name="regression-kernels",
)

# %% tags=["hide-input"]
fig, axes = style.subplots(2, 2, sharex=True, sharey=True, height=4.4)
u = np.linspace(-2.5, 2.5, 1001)
for index, (name, kernel) in enumerate(KERNELS.items()):
    axes.flat[index // 2].plot(u, kernel(u), ["-", "--"][index % 2], label=name)
for ax in axes.flat:
    ax.legend(loc="upper left", handlelength=1.4, borderaxespad=0)
    ax.set(xlabel="u", ylabel="K(u)", ylim=(0, 1.7))
    ax.label_outer()
chapter.figure(
    fig,
    "The eight kernels.",
    "Four panels, each with two symmetric bumps centred on zero. Only the uniform kernel has jumps.",
)

# %% [markdown]
# ## The check
#
# Adaptive quadrature over the whole line should give each kernel an area of one, a mean of zero and the tabulated
# constants. The uniform kernel jumps at $\pm 1$, so it is a kernel only if the demand for continuity is dropped.
# Nothing in the paper needs it.


# %%
def integrals(kernel):
    def integrand(u):
        return kernel(u) * np.array([1, u, kernel(u), u**2])

    return integrate.quad_vec(integrand, -12, 12, points=[-1, 0, 1])[0]


expected = np.column_stack([np.ones(8), np.zeros(8), table["R"], table["κ₂"]])
error = np.abs([integrals(kernel) for kernel in KERNELS.values()] - expected).max()

# %% [markdown]
# Are the two winners best among *all* kernels, or only among these eight? Cut $[-1, 1]$ into strips and let an
# optimiser choose any non-negative heights. It minimises $R$ with the area fixed, and then with $\kappa_2$ fixed
# too. For the second problem the window is $[-2, 2]$, so that it need not stop at one.


# %%
def least_rough(radius, second_moment=None):
    width = radius / 40
    u = (np.arange(40) + 0.5) * width
    rules = [optimize.LinearConstraint(np.full(40, 2 * width), 1, 1)]
    if second_moment:
        rules.append(
            optimize.LinearConstraint(2 * width * u**2, second_moment, second_moment)
        )
    best = optimize.minimize(
        lambda k: k @ k,
        np.exp(-u),
        jac=lambda k: 2 * k,
        bounds=[(0, None)] * 40,
        constraints=rules,
        tol=1e-12,
    )
    return u, best.x


u, heights = least_rough(1)
uniform_gap = np.abs(heights - KERNELS["uniform"](u)).max()
u, heights = least_rough(2, second_moment=1 / 5)
parabola_gap = np.abs(heights - KERNELS["Epanechnikov"](u)).max()

# %% [markdown]
# ## Verdict
#
# The section's prose holds. The choice among these kernels hardly matters, unlike that of the
# [bandwidth](bandwidth.py).

# %%
chapter.confirm(
    "regression-kernel-definition",
    error < 1e-9,
    "All eight kernels have area one, mean zero and the tabulated constants, to "
    f"{error:.0e}. All but the uniform one are continuous.",
)
chapter.confirm(
    "regression-optimal-kernels",
    max(uniform_gap, parabola_gap) < 2e-3
    and table.kernel[table.efficiency.idxmax()] == "Epanechnikov",
    "A search over step functions finds the Epanechnikov kernel for least error (to "
    f"{parabola_gap:.0e}) and the uniform kernel for least variance (to "
    f"{uniform_gap:.0e}).",
)
chapter.unverifiable(
    "regression-table-1",
    "The entries of Table 1 are missing from our copy. We rebuild it with eight "
    "standard kernels.",
)

# %% tags=["remove-input"]
chapter.answer(
    "The Epanechnikov kernel has the least error, and the uniform kernel the least variance on a given window. The "
    f"margin is slight: the worst of the eight is {table.efficiency.min():.0%} as efficient as the best."
)
