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
#       replications: 200000
#     quick:
#       replications: 5000
# ---

# %% [markdown]
# # The model and its Bessel law
#
# **Question.** What is the matrix-variate Bessel law, and is the paper's regression partly nonparametric, as
# its name says?

# %% tags=["remove-input"]
import mpmath
import numpy as np
import pandas as pd
from scipy import integrate, special, stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.salih2021 import kernels, paper, smoothers
from calibayes.papers.salih2021.paper_study import LAWS, small_example
from calibayes.plots import style
from calibayes.regression.bessel import GIG, log_bessel_k, log_gig_integral

chapter = Chapter("regression/model")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 20_000  # draws in the test of the sampler
seed: Seed = 2021  # of those draws

# %% [markdown]
# ## What the paper says
#
# Section 2 has $n$ rows of $k$ responses, $p$ linear covariates and $s$ smooth ones:
#
# $$Y = X\beta + W\gamma + E = C\theta + E .$$
#
# $X$ holds the intercept and the linear covariates, and $W$ is an $n \times s$ matrix of kernel weights, so
# $C = [X\ W]$ has $q = p + 1 + s$ columns. Given a scalar $Z$, the rows of $E$ are independent
# $N(0, Z\Sigma)$, and $Z$ has a generalised inverse Gaussian (GIG) law ([Barndorff-Nielsen, 1977](../../book/references/regression.bib#barndorff1977)). The formulas below
# are [our reconstruction](introduction.py).

# %% [markdown]
# ## The mixing law
#
# $Z \sim \mathrm{GIG}(\nu, \psi, \lambda)$ has a density proportional to the integrand of
#
# $$I(\nu, \psi, \lambda) = \int_0^\infty z^{\nu - 1} e^{-(\psi/z + \lambda z)/2}\, dz .$$
#
# The Bessel function is the symmetric case, $K_\nu(x) = \tfrac12 I(\nu, x, x)$, and substituting
# $z = \sqrt{\psi/\lambda}\, w$ reduces every other case to it:
#
# $$I(\nu, \psi, \lambda) = 2\,(\psi/\lambda)^{\nu/2} K_\nu\bigl(\sqrt{\psi\lambda}\bigr).$$
#
# The integral is finite when $\psi$ and $\lambda$ are positive. It stays finite at $\psi = 0$ if $\nu > 0$ (a
# gamma law), and at $\lambda = 0$ if $\nu < 0$ (an inverse gamma law). Moments are ratios:
# $E[Z^r] = I(\nu + r, \psi, \lambda)/I(\nu, \psi, \lambda)$. To check all this we add up the integrand on a grid
# of $\ln z$, with no Bessel function in sight.


# %%
def summed(nu, psi, lam, limit=30):
    log_z = np.arange(-limit, limit, 0.002)
    return special.logsumexp(
        nu * log_z - (psi * np.exp(-log_z) + lam * np.exp(log_z)) / 2, b=0.002
    )


orders = [(0.5, 0.5), (-3, 10), (200, 0.5), (50_000, 300)]
k_error = max(
    abs(log_bessel_k(v, x) / (summed(v, x, x) - np.log(2)) - 1) for v, x in orders
)
triples = [(law.nu, law.psi, law.lam) for law in LAWS.values()]
gig_error = max(abs(log_gig_integral(*triple) - summed(*triple)) for triple in triples)
outside = [(1, 1, 0), (0, 1, 0), (0, 0, 1), (-1, 0, 1)]
growth = min(
    summed(*triple, limit=120) - summed(*triple, limit=30) for triple in outside
)

# %%
chapter.rederive(
    "regression-bessel-function",
    k_error < 1e-10
    and np.isclose(
        log_bessel_k(200, 0.5), float(mpmath.log(mpmath.besselk(200, 0.5))), rtol=1e-12
    ),
    f"ln K matches its integral to a relative {k_error:.0e}, for orders up to "
    f"{orders[-1][0]:,}.",
)
chapter.rederive(
    "regression-gig-law",
    gig_error < 1e-9
    and growth > 1
    and np.isinf(log_gig_integral(*np.transpose(outside))).all(),
    f"The constant matches its integral to {gig_error:.0e}, on both boundaries too. "
    "Outside the stated range the integral diverges: four times the span of ln z "
    f"multiplies it by {np.exp(growth):.1f} or more.",
)

# %% [markdown]
# ## The density
#
# Given $Z = z$, the errors have the matrix normal density
#
# $$(2\pi z)^{-nk/2}\, |\Sigma|^{-n/2}\, e^{-Q/(2z)}, \quad Q = \operatorname{tr} \Sigma^{-1} E^\top E .$$
#
# Multiplying by the density of $Z$ lowers $\nu$ by $nk/2$ and raises $\psi$ by $Q$, so the integral over $z$ is
# another $I$:
#
# $$f(E) = \frac{I(\nu - nk/2,\ \psi + Q,\ \lambda)}{(2\pi)^{nk/2}\, |\Sigma|^{n/2}\, I(\nu, \psi, \lambda)} .$$
#
# $Y$ is $E$ shifted by $C\theta$, so its density is $f(Y - C\theta)$. The Bessel function here has an order near
# $nk/2$, and overflows floating point after a few hundred entries. The library works with its logarithm.
# We compare the result with SciPy's normal density, mixed over $Z$ numerically.

# %%
sigma = np.array([[1.5, 0.4], [0.4, 0.8]])


def mixed(errors, law):
    """The normal density of the rows, averaged over Z on a grid that narrows with the sample."""
    normal = stats.multivariate_normal(cov=sigma)
    peak = len(errors) * normal.logpdf([0, 0])
    half_q = peak - normal.logpdf(errors).sum()
    step = 0.1 / errors.size**0.5
    log_z = np.log(2 * half_q / errors.size) + step * np.arange(-400, 401)
    given_z = peak - errors.size / 2 * log_z - half_q * np.exp(-log_z)
    return special.logsumexp(given_z + law.logpdf(np.exp(log_z)) + log_z, b=step)


samples = [np.sin(np.arange(2.0 * rows)).reshape(rows, 2) for rows in (3, 100, 50_000)]
density_error = max(
    abs(paper.log_density(e, sigma, law) / mixed(e, law) - 1)
    for e in samples
    for law in LAWS.values()
)

# %%
design, responses = small_example()
theta, law = np.ones((3, 2)), LAWS["general"]
mixing = stats.geninvgauss(
    law.nu, np.sqrt(law.psi * law.lam), scale=np.sqrt(law.psi / law.lam)
)
z = np.geomspace(0.05, 100, 60)
given_z = [
    stats.matrix_normal.pdf(responses, design @ theta, colcov=value * sigma)
    for value in z
]
by_scipy = np.log(integrate.trapezoid(given_z * mixing.pdf(z) * z, np.log(z)))
by_formula = paper.log_density(responses - design @ theta, sigma, law)

# %%
chapter.rederive(
    "regression-bessel-density",
    density_error < 1e-10,
    "The log density matches the numerical mixture to a relative "
    f"{density_error:.0e}, under four laws of Z and for up to {samples[-1].size:,} "
    "entries.",
)
chapter.rederive(
    "regression-response-density",
    abs(by_formula - by_scipy) < 1e-8,
    f"In one example ln f(Y − Cθ) is {by_formula:.8f}. SciPy's matrix normal law, "
    f"mixed over its GIG law, gives {by_scipy:.8f}.",
)

# %% [markdown]
# ## Special cases
#
# | parameters | law of the $nk$ errors |
# |---|---|
# | $\lambda = 0$ | multivariate $t$, with $-2\nu$ degrees of freedom |
# | $\psi = 0$ | variance gamma, with a pole at zero if $\nu \le nk/2$ |
# | $\nu = -\tfrac12$ | normal inverse Gaussian |
# | $\psi = \lambda \to \infty$ | matrix normal |
#
# The $t$ law here depends on $E$ through a trace. It is not the *matrix-t* law of the
# [posterior](posterior.py), which has a determinant in that place, unless $n = 1$ or $k = 1$.

# %%
errors, stacked = samples[0], np.kron(np.eye(3), sigma)
gaps = [
    paper.log_density(errors, sigma, GIG(-2.5, 5, 0))
    - stats.multivariate_t(shape=stacked, df=5).logpdf(errors.ravel()),
    paper.log_density(errors, sigma, GIG(1, 1e12, 1e12))
    - stats.matrix_normal(rowcov=np.eye(3), colcov=sigma).logpdf(errors),
    paper.log_density([[0.7]], [[1.0]], GIG(-0.5, 1, 1))
    - stats.norminvgauss(1, 0).logpdf(0.7),
    paper.log_density([[0.7]], [[1.0]], GIG(1, 0, 1)) - stats.laplace.logpdf(0.7),
]

# %%
chapter.confirm(
    "regression-special-cases",
    np.abs(gaps).max() < 1e-9,
    "The log density matches SciPy's t, normal (as a limit), normal inverse Gaussian "
    f"and Laplace laws to {np.abs(gaps).max():.0e}.",
)

# %% tags=["hide-input"]
fig, ax = style.subplots()
values = np.linspace(0, 6, 200)
for (name, each), dashes in zip(LAWS.items(), ["-", "--", "-.", ":"], strict=True):
    density = np.exp(
        paper.log_density(values[:, None, None], [[1 / each.moment(1)]], each)
    )
    ax.semilogy(values, density, dashes, label=f"{name}, {each}")
ax.semilogy(values, stats.norm.pdf(values), color=style.GREY, label="normal")
ax.set(xlabel="One error, in standard deviations", ylabel="Density", ylim=(1e-7, 1))
ax.legend(loc="lower left")
chapter.figure(
    fig,
    "The law of a single error across data sets, for the four laws of Z that this part uses in its checks.",
    "On a log scale the normal density falls along a parabola; four Bessel densities fall far more slowly.",
)

# %% [markdown]
# ## The sampler
#
# As we read it, section 8.1 draws $E = \sqrt Z\, N L^\top$, where $N$ is a standard normal matrix and
# $LL^\top = \Sigma$. Its recipe does not say whether $Z$ is drawn once, or once for each row. We can tell which
# agrees with the density. For any other density $g$, the ratio $r = g(E)/(f(E) + g(E))$ has the same mean under
# $f$ as $1 - r$ has under $g$. We take $g$ to be normal, and the ratio is bounded, so the test is sharp.


# %%
def trial(source, count, generator):
    law = LAWS["normal inverse Gaussian"]
    if source == "normal":
        errors = generator.multivariate_normal([0, 0], sigma, (count, 8))
    else:
        shared_by = 8 if source == "one Z" else 1
        shape = (count * 8 // shared_by, shared_by)
        errors = paper.sample_errors(*shape, sigma, law, generator).reshape(count, 8, 2)
    by_row = stats.multivariate_normal(cov=sigma).logpdf(errors)
    normal = by_row.reshape(count, 8).sum(axis=1)
    ratio = special.expit(normal - paper.log_density(errors, sigma, law))
    return {"overlap": 1 - ratio if source == "normal" else ratio}


replications = max(replications, 2)  # a standard error needs two
sources = ["normal", "one Z", "one Z for each row"]
target, once, by_row = (
    cell["overlap"] for cell in simulate.summarize(trial, sources, replications, seed)
)

# %% tags=["hide-input"]
overlaps = [
    (name, tally.mean, tally.se)
    for name, tally in zip(sources, [target, once, by_row], strict=True)
]
chapter.table(
    pd.DataFrame(overlaps, columns=["errors", "overlap", "overlap_se"]),
    "The first row is the target. A sampler of the density above must match it.",
    name="regression-sampler",
)

# %%
strays = [
    abs(tally.mean - target.mean) / np.hypot(tally.se, target.se)
    for tally in (once, by_row)
]
chapter.rederive(
    "regression-sampler",
    strays[0] < simulate.tolerance() < strays[1],
    f"With one Z the draws lie {strays[0]:.1f} standard errors from the density's "
    f"target. With one Z for each row they lie {strays[1]:.0f} away.",
    decidable=replications >= 5000,
)

# %% [markdown]
# ## Other weights
#
# Section 2 names the smoothers of Nadaraya and Watson and of Gasser and Müller, and says that $W$ can also hold spline,
# wavelet or nearest-neighbour weights. Each estimates a curve at a point $a$ by $\sum_i w_i(a)\, y_i$.
#
# | weights | $w_i(a)$ |
# |---|---|
# | Nadaraya–Watson | $K((a - t_i)/h)$, scaled to sum to one |
# | Gasser–Müller | the area of the kernel over the stretch of the line that is nearest to $t_i$ |
# | nearest neighbours | equal on a fixed number of rows nearest to $a$ |
# | wavelet | those of least squares on the first few levels of Haar wavelets |
# | spline | those of least squares on a cubic spline |
#
# We take 200 evenly spread normal quantiles of $t$, and check each set of weights against its definition.

# %%
t = stats.norm.ppf((np.arange(200) + 0.5) / 200)
h, knots = kernels.rule_of_thumb(t), np.linspace(-2, 2, 9)
weights = {
    "Nadaraya–Watson": lambda at: kernels.smoother(t, at, h),
    "Gasser–Müller": lambda at: smoothers.gasser_muller(t, at, h),
    "nearest neighbours": lambda at: smoothers.nearest_neighbours(t, at, 30),
    "wavelet": lambda at: smoothers.wavelet(t, at, level=4),
    "spline": lambda at: smoothers.spline(t, at, knots),
}

# %%
row = 130
bump = stats.norm(t[row], h)
stretches = np.r_[-np.inf, (t[1:] + t[:-1]) / 2, np.inf]
place = np.minimum((t - t[0]) / np.ptp(t), 0.999)
haar = [
    (np.floor(place * 2**j) == i) * (-1) ** np.floor(place * 2 ** (j + 1))
    for j in range(4)
    for i in range(2**j)
]
cubics = [t, t**2, t**3, *np.maximum(t - knots[:, None], 0) ** 3]
bases = [np.column_stack([np.ones(200), *basis]) for basis in (haar, cubics)]
definitions = [
    bump.pdf(t) / bump.pdf(t).sum(),
    np.diff(bump.cdf(stretches)),
    (stats.rankdata(np.abs(t - t[row])) <= 30) / 30,
    *(basis[row] @ np.linalg.pinv(basis) for basis in bases),
]
found = np.vstack([weigh(t[[row]]) for weigh in weights.values()])
gap = np.abs(found - definitions).max()

# %% [markdown]
# ## Is the kernel term nonparametric?
#
# A nonparametric term can approach any smooth curve as the data grow. The paper's $W$ has one column for each
# smooth covariate and its $\gamma$ one row, whatever $n$ is. That much is in the prose, and it settles the matter
# whatever the entries of $W$ are. Take $J$ curves that are uncorrelated with each other at the observed $t$. The shares of
# them that $s$ fixed columns explain add up to at most $s$, by Bessel's inequality. So one column explains at most a
# tenth of ten waves, on average, however many rows there are.
#
# Which curves it does catch depends on the entries. We read them as $K(t_{ij}/h)/h$: the weights at $a = 0$, which form
# one bump. That suits an even curve such as $\cos 2t$, and cannot fit an odd one. With the weights at many points as
# columns, the same regression does follow a curve.

# %%
waves = np.cos(np.pi * np.outer(np.arange(200) + 0.5, np.arange(1, 11)) / 200)
curves = np.column_stack([np.cos(2 * t), np.sin(2 * t), waves])


def fitted(columns):
    design = np.column_stack([np.ones(200), columns])
    return design @ np.linalg.lstsq(design, curves)[0]


def explained(centres):
    residuals = [curves - fitted(weigh(centres).T) for weigh in weights.values()]
    shares = 1 - np.var(residuals, axis=1) / curves.var(axis=0)
    return np.column_stack([shares[:, :2], shares[:, 2:].mean(axis=1)])


centres = np.linspace(-2.6, 2.6, 24)
one, many = explained(np.zeros(1)), explained(centres)

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        np.abs(np.hstack([one, many])).round(2),
        pd.Index(weights, name="weights"),
        pd.MultiIndex.from_product(
            [["one column", "24 columns"], ["cos 2t", "sin 2t", "ten waves"]]
        ),
    ),
    "The share of a noise-free curve's variance that the regression explains.",
    name="regression-weights",
)
fig, axes = style.subplots(1, 2, sharey=True)
single, several = (
    fitted(paper.kernel_weights(t[:, None])),
    fitted(weights["Nadaraya–Watson"](centres).T),
)
for index, (ax, name) in enumerate(zip(axes, ["cos 2t", "sin 2t"], strict=True)):
    ax.plot(t, curves[:, index], color=style.GREY, lw=5, alpha=0.5, label="truth")
    ax.plot(t, single[:, index], color=style.RED, label="one column")
    ax.plot(t, several[:, index], "--", color=style.BLUE, label="24 columns")
    ax.set(xlabel="t", title=name)
axes[0].set_ylabel("Response")
fig.legend(handles=axes[0].lines, loc="outside upper center", ncols=3)
chapter.figure(
    fig,
    "Fits to 200 noise-free points. One column of kernel weights can only raise or lower one bump.",
    "A cosine and a sine. The fit with 24 columns follows both. That with one column follows the middle of the cosine, and is flat for the sine.",
)

# %% [markdown]
# ## Verdict
#
# The error law that we rederived does what the prose says, and so does the sampler if it draws one $Z$. Any of the
# weights can fill $W$. The model is then linear regression on $q$ known columns. The following chapters treat it as
# that, and all their results hold for any such $C$.

# %%
chapter.confirm(
    "regression-other-weights",
    gap < 1e-9 and many[:, :2].min() > 0.9,
    f"All five kinds of weights match their definitions, to {gap:.0e}. With 24 "
    f"columns of any of them the regression explains at least {many[:, :2].min():.0%} "
    "of cos 2t and of sin 2t.",
)
chapter.refute(
    "regression-nonparametric-term",
    one[:, 2].max() <= 1 / 10 + 1e-12
    and np.allclose(paper.kernel_weights(t[:, None])[:, 0], stats.norm.pdf(t, scale=h)),
    "W has s columns at every n, so whatever its entries it spans only s curves. "
    f"With one column, no kind of weights explains more than {one[:, 2].max():.0%} of "
    f"ten waves on average. On our reading of the entries it explains {one[0, 0]:.0%} "
    f"of cos 2t and {abs(one[0, 1]):.0%} of sin 2t.",
)

# %% tags=["remove-input"]
chapter.answer(
    "The law is a normal matrix times one random scale. Its density has a closed form, which we rederive and check for "
    f"up to {samples[-1].size:,} entries. The regression is an ordinary linear one: its nonparametric term is one fixed "
    "column for each covariate, so it fits a curve only if the curve happens to have that column's shape."
)
