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
#
# **Answer.** The law is a normal matrix times one random scale, and its density has a closed form that we
# confirm for up to {{ entries }} entries. The regression is an ordinary linear one. Its "nonparametric" term is
# one fixed column for each covariate, which explains {{ sine_share }} of a noise-free sine curve.
#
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

# %% tags=["remove-cell"]
import mpmath
import numpy as np
import pandas as pd
from scipy import integrate, special, stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.salih2021 import kernels, paper
from calibayes.papers.salih2021.paper_study import LAWS, small_example
from calibayes.plots import style
from calibayes.regression.bessel import GIG, log_bessel_k, log_gig_integral

chapter = Chapter("regression/model")

# %% tags=["parameters"]
replications: Count = 20_000
seed: Seed = 2021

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

# %% tags=["hide-input"]
chapter.confirm(
    "regression-bessel-function",
    k_error < 1e-10
    and np.isclose(
        log_bessel_k(200, 0.5), float(mpmath.log(mpmath.besselk(200, 0.5))), rtol=1e-12
    ),
    f"ln K matches its integral to a relative {k_error:.0e}, for orders up to {orders[-1][0]:,}.",
)
chapter.confirm(
    "regression-gig-law",
    gig_error < 1e-9
    and growth > 1
    and np.isinf(log_gig_integral(*np.transpose(outside))).all(),
    f"The constant matches its integral to {gig_error:.0e}, on both boundaries too. Outside the stated range "
    f"the integral diverges: four times the span of ln z multiplies it by {np.exp(growth):.1f} or more.",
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

# %% tags=["hide-input"]
chapter.quote(entries=f"{samples[-1].size:,}")
chapter.confirm(
    "regression-bessel-density",
    density_error < 1e-10,
    f"The log density matches the numerical mixture to a relative {density_error:.0e}, under four laws of Z "
    f"and for up to {samples[-1].size:,} entries.",
)
chapter.confirm(
    "regression-response-density",
    abs(by_formula - by_scipy) < 1e-8,
    f"In one example ln f(Y − Cθ) is {by_formula:.8f}. SciPy's matrix normal law, mixed over its GIG law, gives {by_scipy:.8f}.",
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

# %% tags=["hide-input"]
chapter.confirm(
    "regression-special-cases",
    np.abs(gaps).max() < 1e-9,
    f"The log density matches SciPy's t, normal (as a limit), normal inverse Gaussian and Laplace laws to {np.abs(gaps).max():.0e}.",
)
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
# The paper's section 8.1 draws $E = \sqrt Z\, N L^\top$, where $N$ is a standard normal matrix and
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
    pd.DataFrame(overlaps, columns=["errors", "overlap", "se"]),
    "The first row is the target. A sampler of the paper's density must match it.",
    name="regression-sampler",
)
strays = [
    abs(tally.mean - target.mean) / np.hypot(tally.se, target.se)
    for tally in (once, by_row)
]
chapter.confirm(
    "regression-sampler",
    strays[0] < simulate.tolerance() < strays[1],
    f"With one Z the draws lie {strays[0]:.1f} standard errors from the density's target. With one Z for each "
    f"row they lie {strays[1]:.0f} away, so only the first reading fits the theory.",
    decidable=replications >= 5000,
)

# %% [markdown]
# ## Is the kernel term nonparametric?
#
# A nonparametric term can approach any smooth curve as the data grow. The paper's $W$ has one column for each
# smooth covariate and its $\gamma$ one row, whatever $n$ is. That much is in the prose, and it settles the
# matter: a fixed set of columns spans only a few curves.
#
# How badly it fails depends on the entries of $W$, which we read as $K(t_{ij}/h)/h$: one bump, centred on zero,
# that narrows as $n$ grows. We fit two curves with no noise at all, at evenly spread normal quantiles of $t$, and
# compare a real [kernel smoother](bandwidth.py) with the same bandwidth.

# %%
curves = {"sin 2t": lambda t: np.sin(2 * t), "t²": lambda t: t**2}


def fits(curve, rows):
    t = stats.norm.ppf((np.arange(rows) + 0.5) / rows)
    y, design = (
        curves[curve](t),
        np.column_stack([np.ones(rows), paper.kernel_weights(t[:, None])]),
    )
    smooth = kernels.smoother(t, t, kernels.rule_of_thumb(t)) @ y
    return t, y, paper.fit(design, y[:, None]).predict(design)[:, 0], smooth


explained = pd.DataFrame(
    [
        (curve, rows, *(1 - np.var(y - fitted) / np.var(y) for fitted in both))
        for curve in curves
        for rows in (100, 1000)
        for _, y, *both in [fits(curve, rows)]
    ],
    columns=["curve", "rows", "paper", "smoother"],
).round(6)
chapter.table(
    explained,
    "The share of each noise-free curve's variance that is explained.",
    digits=3,
)

# %% tags=["hide-input"]
fig, axes = style.subplots(1, 2)
for ax, curve in zip(axes, curves, strict=True):
    t, y, by_paper, by_smoother = fits(curve, 100)
    ax.plot(t, y, color=style.GREY, linewidth=4, alpha=0.5, label="truth")
    ax.plot(t, by_smoother, "--", color=style.BLUE, label="smoother")
    ax.plot(t, by_paper, color=style.RED, label="paper's term")
    ax.set(xlabel="t", ylabel=curve)
axes[1].legend(loc="upper center")
chapter.figure(
    fig,
    "Fits to 100 noise-free points. The paper's term, as we read it, can only raise or lower one bump.",
    "A sine and a parabola. The smoother follows both; the paper's fit is flat for the sine, and a plateau with one dip for the parabola.",
)

# %% [markdown]
# ## Verdict
#
# The error law is sound, and so is the sampler if it draws one $Z$. The model is linear regression on $q$ known
# columns. The following chapters treat it as that, and all their results hold for any such $C$.

# %% tags=["hide-input"]
sine, square = (
    explained[explained.curve == curve].set_index("rows") for curve in curves
)
chapter.quote(sine_share=f"{abs(sine.paper[100]):.0%}")
chapter.refute(
    "regression-nonparametric-term",
    sine.paper.max() < 0.05
    and square.paper[1000] < square.paper[100]
    and sine.smoother[1000] > 0.95,
    f"W has s columns at every n. On our reading of its entries it explains {abs(sine.paper[1000]):.0%} of a noise-free sine "
    f"(a smoother explains {sine.smoother[1000]:.0%}), and its share of a parabola falls from {square.paper[100]:.0%} "
    f"to {square.paper[1000]:.0%} as n grows from 100 to 1,000.",
)
