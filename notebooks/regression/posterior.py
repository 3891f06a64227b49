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
# # The posteriors of θ and Σ
#
# **Question.** What do the Bessel errors change in the posterior?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
import sympy
from scipy import special, stats

from calibayes import simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.papers.salih2021 import paper
from calibayes.papers.salih2021.paper_study import (
    LAWS,
    integrate_sigma,
    sigma_grid,
    small_example,
)
from calibayes.plots import style
from calibayes.regression.bessel import GIG

chapter = Chapter("regression/posterior")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 20_000  # data sets for each law of Z
seed: Seed = 2021  # of the random data sets

# %% [markdown]
# ## What the paper says
#
# Section 5 takes a noninformative prior from the Fisher information, conditions on $Z$, and integrates. It finds
# a matrix-t law for $\theta$, and for $\Sigma$ a proper law outside the conjugate family. We follow the same steps,
# with [reconstructed formulas](introduction.py), and check each on a data set of 14 rows: small enough that one
# degree of freedom too many would show.

# %% [markdown]
# ## The prior
#
# The information about $\theta$ does not depend on $\theta$, and that about $\Sigma$ has a determinant proportional
# to $|\Sigma|^{-(k+1)}$. Applying Jeffreys' rule to each in turn ([Box and Tiao, 1973](../../book/references/regression.bib#box1973)) gives
#
# $$p(\theta, \Sigma) \propto |\Sigma|^{-(k+1)/2} .$$
#
# The paper's prose mentions a separate prior for $\Sigma$, which is why we read it this way. We return below to the other
# reading, which applies the rule to both at once. SymPy does the case
# $k = 2$, in which the information of one row is $\tfrac12 \operatorname{tr}(V^{-1} V_a V^{-1} V_b)$ for
# $V = Z\Sigma$ and its derivatives $V_a$.

# %%
a, b, c, z = sympy.symbols("a b c z")
symbolic = sympy.Matrix([[a, b], [b, c]])
slopes = [(z * symbolic).inv() * (z * symbolic).diff(entry) for entry in (a, b, c)]
information = sympy.Matrix(
    3, 3, lambda i, j: sympy.factor((slopes[i] * slopes[j]).trace() / 2)
)
constant = sympy.cancel(information.det(method="berkowitz") * symbolic.det() ** 3)

# %% [markdown]
# ## Given Z
#
# Write $G = (C^\top C)^{-1}$, $\hat\theta = G C^\top Y$, $m = n - q$, and $S$ for the cross-product of the residuals
# $Y - C\hat\theta$. The residuals are orthogonal to $C$, so for $E = Y - C\theta$
#
# $$E^\top E = S + (\theta - \hat\theta)^\top C^\top C\, (\theta - \hat\theta).$$
#
# So $\hat\theta$ maximises the likelihood, and given $Z$ the posterior factorises into familiar laws:
#
# $$
# \begin{aligned}
# \Sigma \mid Z, Y &\sim \text{inverse Wishart}(m,\ S/Z), \\
# \theta \mid \Sigma, Z, Y &\sim \text{matrix normal}(\hat\theta,\ G,\ Z\Sigma).
# \end{aligned}
# $$
#
# If that is right, likelihood times prior, divided by these two densities, is one constant for all $\theta$ and
# $\Sigma$: the *evidence*. We try scattered values of both, and of $Z$.

# %%
design, responses = small_example()
posterior = paper.fit(design, responses)
centre, spread, scatter = posterior.theta, posterior.spread, posterior.scatter
m = posterior.residual_df
thetas = [
    centre + size * np.sin(size + np.arange(6.0)).reshape(3, 2)
    for size in (0, 0.3, 1, 4)
]


def log_ratio(theta, sigma, z, extra=0):
    likelihood = stats.matrix_normal.logpdf(responses, design @ theta, colcov=z * sigma)
    prior = -(3 + extra) / 2 * np.log(np.linalg.det(sigma))
    sigma_part = stats.invwishart.logpdf(sigma, m + extra, scatter / z)
    theta_part = stats.matrix_normal.logpdf(theta, centre, spread, z * sigma)
    return likelihood + prior - sigma_part - theta_part


sigmas = [np.eye(2), np.array([[0.3, 0.1], [0.1, 0.2]])]
ratios = np.array(
    [
        log_ratio(theta, sigma, z)
        for theta in thetas
        for sigma in sigmas
        for z in (0.2, 1, 7)
    ]
)

# %%
chapter.rederive(
    "regression-prior",
    bool(constant.is_number and constant > 0),
    "For two responses SymPy finds that the information about Σ has determinant "
    f"{constant} × |Σ|⁻³, free of θ and Z.",
)
split_error = max(
    np.abs(
        (e := responses - design @ theta).T @ e
        - scatter
        - (d := design @ (theta - centre)).T @ d
    ).max()
    for theta in thetas
)
chapter.rederive(
    "regression-least-squares",
    split_error < 1e-9
    and np.allclose(centre, np.linalg.lstsq(design, responses)[0], rtol=1e-10),
    f"The sum of squares splits as stated, to {split_error:.0e}, about NumPy's "
    "least-squares solution.",
)
ratio_error = np.abs(ratios - posterior.log_evidence).max()
chapter.rederive(
    "regression-conditional-posterior",
    ratio_error < 1e-9,
    "Likelihood times prior equals the evidence times SciPy's matrix normal and "
    f"inverse Wishart densities, to {ratio_error:.0e} on the log scale, at "
    f"{ratios.size} points.",
)

# %% [markdown]
# The constant did not change with $Z$ either. That is the key to this whole part: **the data say nothing about
# $Z$**, whose posterior is its prior. The likelihood sees only the product $Z\Sigma$, and the prior of $\Sigma$ has no
# scale with which to split it.
#
# ### The other reading of the prior
#
# Jeffreys' rule for $\theta$ and $\Sigma$ together gives $|\Sigma|^{-(q+k+1)/2}$, if $Z$ is treated as a constant. That does
# two things. It adds $q$ degrees of freedom, so that $n$ replaces $m$. And since $|\Sigma|^{-q/2} = Z^{qk/2}\,|Z\Sigma|^{-q/2}$, it multiplies the evidence by
# $Z^{qk/2}$. The posterior of $Z$ is then $\mathrm{GIG}(\nu + qk/2, \psi, \lambda)$, if that law exists, and no longer its prior.
# But the shift is the same for every data set, so the data still say nothing about $Z$, and the posterior of $\theta$ is
# still a matrix-t law centred on least squares.

# %%
n, (q, k) = len(design), centre.shape
joint = [
    log_ratio(theta, sigma, z, extra=q) - q * k / 2 * np.log(z)
    for theta in thetas
    for sigma in sigmas
    for z in (0.2, 1, 7)
]
chapter.confirm(
    "regression-joint-jeffreys",
    np.ptp(joint) < 1e-9,
    f"With {n} degrees of freedom in place of {m}, the evidence given Z is a constant "
    f"times Z to the power {q * k // 2}, to {np.ptp(joint):.0e} on the log scale, at "
    f"{len(joint)} points.",
)

# %% [markdown]
# ## The coefficients
#
# Integrating out $\Sigma$ removes $Z$ altogether, and leaves
#
# $$p(\theta \mid Y) \propto \bigl|S + (\theta - \hat\theta)^\top C^\top C\,(\theta - \hat\theta)\bigr|^{-n/2} .$$
#
# This is a matrix-t law with $d = m - k + 1$ degrees of freedom. It is proper when $m \ge k$, and its mean is
# $\hat\theta$ when $d > 1$. The brute-force check uses none of this algebra. It sums the Bessel likelihood times the
# prior over a three-dimensional grid of $\Sigma$, and compares the result with SciPy's matrix-t density.

# %%
matrix_t = stats.matrix_t(centre, spread, scatter, df=posterior.df)
densities = pd.DataFrame(
    {
        name: [integrate_sigma(responses - design @ theta, law) for theta in thetas]
        for name, law in LAWS.items()
    }
) - float(posterior.log_evidence)
closed_form = [matrix_t.logpdf(theta) for theta in thetas]
chapter.table(
    densities.assign(**{"matrix-t": closed_form}),
    "The log posterior density at four values of θ: by brute force under four laws "
    "of Z, and in closed form.",
    digits=5,
)

# %%
theta_error = densities.sub(closed_form, axis=0).abs().to_numpy().max()
chapter.confirm(
    "regression-theta-posterior",
    theta_error < 1e-5,
    "Integrating the Bessel likelihood over Σ gives SciPy's matrix-t log density to "
    f"{theta_error:.0e}, under four laws of Z. The parameters ν, ψ and λ drop out.",
)

# %% [markdown]
# ### Exactly least squares
#
# The paper notes that its estimate is the same as under normal or matrix-t errors. Any likelihood that depends on
# $E^\top E$ alone is symmetric about $\hat\theta$, so this holds for all of them. The consequence is that the
# estimate has no resistance to outliers. Below, one of 14 points is lifted off a line. We find the posterior mean
# by brute force, on a grid of intercept, slope and variance, under the paper's likelihood and under the same Student
# law with one $Z$ for each row.

# %%
x = np.linspace(-1, 1, 14)
line_design = np.column_stack([np.ones(14), x])
on_line = x + responses[:, 0] - posterior.predict(design)[:, 0]
steps = np.arange(-3.6, 3.61, 0.12)
lines = np.stack(np.meshgrid(0.5 * np.sinh(steps), 1 + 0.5 * np.sinh(steps)), axis=-1)
variances = np.exp(np.arange(-5, 6, 0.4))[:, None, None, None, None]


def mean_line(y, law, shared):
    errors = y - lines @ line_design.T
    if shared:
        log_likelihood = paper.log_density(errors[..., None], variances, law)
    else:
        log_likelihood = paper.log_density(
            errors[..., None, None], variances[..., None], law
        ).sum(axis=-1)
    mass = special.softmax(log_likelihood).sum(axis=0) * np.outer(
        np.cosh(steps), np.cosh(steps)
    )
    return np.tensordot(mass, lines) / mass.sum()


lifts = np.array([0, 2, 4, 7, 10])
lifted = on_line + lifts[:, None] * (x == 1)
least_squares = paper.fit(line_design, lifted[..., None]).theta[..., 0]
one_z, own_z = (
    np.array([mean_line(y, LAWS["Student t"], shared) for y in lifted])
    for shared in (True, False)
)

# %% tags=["hide-input"]
fig, (left, right) = style.subplots(1, 2)
left.plot(x, lifted[-1], "o", color=style.GREY)
left.plot(x, line_design @ one_z[-1], color=style.RED, label="one Z")
left.plot(
    x, line_design @ own_z[-1], "--", color=style.BLUE, label="one Z for each row"
)
left.set(xlabel="Covariate", ylabel="Response")
left.legend(loc="upper left")
right.plot(
    lifts, least_squares[:, 1], color=style.INK, linewidth=1, label="least squares"
)
right.plot(lifts, one_z[:, 1], "o", color=style.RED, label="one Z")
right.plot(lifts, own_z[:, 1], "s--", color=style.BLUE, label="one Z for each row")
right.set(
    xlabel="Lift of the last point",
    ylabel="Posterior mean of the slope",
    ylim=(None, 3.6),
)
right.legend(loc="upper left")
chapter.figure(
    fig,
    "With one Z for the data set, the posterior mean found by brute force is the least-squares line, however far the outlier goes.",
    "Left: one outlier tilts the one-Z line and not the other. Right: as the outlier rises, the one-Z slopes lie on the rising least-squares line, while the row-wise slopes soon level off.",
)

# %%
other_laws = [
    mean_line(lifted[-1], law, shared=True)
    for law in (LAWS["general"], GIG(1, 1e6, 1e6))
]
mean_error = max(
    np.abs(one_z - least_squares).max(), np.abs(other_laws - least_squares[-1]).max()
)
chapter.confirm(
    "regression-theta-estimate",
    mean_error < 1e-4,
    "Under Bessel, t and normal errors the brute-force posterior mean is least "
    f"squares, to {mean_error:.0e}. So it is not robust: one outlier moves a slope "
    f"from {one_z[0, 1]:.2f} to {one_z[-1, 1]:.2f}.",
)

# %% [markdown]
# ### Is 95% really 95%?
#
# Each coefficient has the interval
#
# $$\hat\theta_{ij} \pm t_{d,\,0.975} \sqrt{G_{ii} S_{jj} / d} .$$
#
# The classical interval, which is exact, has $m$ in place of $d$. So with several responses this one is a little
# wide. Its coverage is $2\,T_m\bigl(t_{d,\,0.975}\sqrt{m/d}\bigr) - 1$, where $T_m$ is Student's distribution
# function, whatever the law of $Z$.


# %%
def trial(law, count, generator):
    lower, upper = paper.fit(
        design, paper.sample_errors(count, 14, sigmas[1], law, generator)
    ).interval(0.95)
    return {"covered": (lower[:, 1, 0] < 0) & (upper[:, 1, 0] > 0)}


replications = max(replications, 2)  # a standard error needs two
covered = [
    cell["covered"]
    for cell in simulate.summarize(trial, list(LAWS.values()), replications, seed)
]
exact = 2 * stats.t.cdf(stats.t.ppf(0.975, m - 1) * np.sqrt(m / (m - 1)), m) - 1

# %% tags=["hide-input"]
coverage = pd.DataFrame(
    {
        "law": list(LAWS),
        "coverage": [t.mean for t in covered],
        "coverage_se": [t.se for t in covered],
        "exact": exact,
    }
)
chapter.table(
    coverage,
    "How often the 95% interval of one slope covers it.",
    name="regression-paper-coverage",
)

# %%
scales = np.sqrt(np.outer(np.diag(spread), np.diag(scatter)) / (m - 1))
chapter.confirm(
    "regression-interval-coverage",
    np.allclose(posterior.interval(0.95), stats.t.interval(0.95, m - 1, centre, scales))
    and (
        abs(coverage.coverage - exact)
        < simulate.tolerance(4) * np.sqrt(exact * (1 - exact) / replications)
    ).all(),
    f"With 14 rows the formula gives {exact:.1%}. Simulation under four laws of Z "
    f"gives {coverage.coverage.min():.1%} to {coverage.coverage.max():.1%}.",
    decidable=replications >= 5000,
)

# %% [markdown]
# ## The scale matrix
#
# Mixing the inverse Wishart law over the prior of $Z$ brings the Bessel function back:
#
# $$
# \begin{aligned}
# p(\Sigma \mid Y) = {}& \frac{|S|^{m/2}\, |\Sigma|^{-(m+k+1)/2}}{2^{mk/2}\, \Gamma_k(m/2)} \\
# & \times \frac{I(\nu - mk/2,\ \psi + \operatorname{tr} S\Sigma^{-1},\ \lambda)}{I(\nu, \psi, \lambda)} ,
# \end{aligned}
# $$
#
# $$E[\Sigma \mid Y] = E[1/Z]\, \frac{S}{m - k - 1} .$$
#
# Here $\Gamma_k$ is the multivariate gamma function. The mean needs $m > k + 1$, and $\nu > 1$ if $\psi = 0$. Three checks follow. The first integrates the Bessel
# likelihood over $\theta$ directly, for a design cut down to its intercept, so that the grid has two dimensions.

# %%
level_fit = paper.fit(design[:, :1], responses)
levels = level_fit.theta + (lines - [0, 1])[..., None, :]
log_areas = np.log(np.outer(np.cosh(steps), np.cosh(steps)) * 0.06**2)


def integrate_theta(sigma, law):
    log_likelihood = paper.log_density(responses - levels, sigma, law)
    return special.logsumexp(log_likelihood + log_areas) - 1.5 * np.log(
        np.linalg.det(sigma)
    )


sigma_error = max(
    abs(
        integrate_theta(sigma, law)
        - level_fit.log_evidence
        - level_fit.sigma_logpdf(sigma, law)
    )
    for sigma in sigmas
    for law in LAWS.values()
)

# %% [markdown]
# The second sums the density, and $\Sigma$ times it, over the grid of $\Sigma$. The third concerns conjugacy. The
# logarithm of an inverse Wishart density is linear in $\ln|\Sigma|$ and the entries of $\Sigma^{-1}$, so we regress on
# those and see what is left.

# %%
nodes, log_weights = sigma_grid(responses - posterior.predict(design))
features = np.column_stack(
    [
        np.ones(len(nodes)),
        np.log(np.linalg.det(nodes)),
        np.linalg.inv(nodes).reshape(-1, 4),
    ]
)


def summarise(law):
    log_density = posterior.sigma_logpdf(nodes, law)
    mass = np.exp(log_density + log_weights)
    weighted, target = features * np.sqrt(mass)[:, None], log_density * np.sqrt(mass)
    left_over = np.linalg.norm(target - weighted @ np.linalg.lstsq(weighted, target)[0])
    return (
        mass.sum(),
        np.abs(np.tensordot(mass, nodes, 1) / posterior.sigma_mean(law) - 1).max(),
        left_over,
    )


totals, mean_errors, left_overs = np.transpose(
    [summarise(law) for law in LAWS.values()]
)
normal_left_over = summarise(GIG(1, 1e9, 1e9))[2]

# %% [markdown]
# ## Verdict
#
# What the section's prose says holds for the formulas that we rederived. They also show that the Bessel law buys nothing for $\theta$. For $\Sigma$ it adds
# uncertainty that no amount of data removes, as the [conclusions](conclusions.py) show.

# %%
chapter.rederive(
    "regression-joint-posterior",
    max(theta_error, sigma_error) < 1e-5,
    "The Bessel likelihood times the prior, over the evidence, integrates to the "
    f"stated law of θ (to {theta_error:.0e}) and to that of Σ (to {sigma_error:.0e}).",
)
chapter.confirm(
    "regression-sigma-posterior",
    sigma_error < 1e-5
    and np.abs(totals - 1).max() < 1e-5
    and normal_left_over < 1e-3
    and left_overs.min() > 0.1,
    f"The density integrates to one, to {np.abs(totals - 1).max():.0e}. The nearest "
    f"inverse Wishart form misses its logarithm by {left_overs.min():.2f} or more "
    f"(root mean square), against {normal_left_over:.0e} for normal errors.",
)
chapter.rederive(
    "regression-sigma-estimate",
    mean_errors.max() < 1e-4,
    "E[1/Z] S/(m − k − 1) matches the integrated posterior mean to a relative "
    f"{mean_errors.max():.0e}, under four laws of Z.",
)

# %% tags=["remove-input"]
finding = (
    "With one mixing variable for the whole data set, the estimate is exactly least squares. In our own example of "
    f"{x.size} points, a gross outlier ({lifts[-1] / np.std(on_line - x, ddof=1):.0f} standard deviations, at the end of the range) moves the "
    f"slope from {one_z[0, 1]:.2f} to {one_z[-1, 1]:.2f}; with one mixing variable for each row, and the same Student law, "
    f"it goes from {own_z[0, 1]:.2f} to {own_z[-1, 1]:.2f}."
)
chapter.quote(finding=finding)
chapter.answer(
    "For the coefficients, nothing. As the paper says, their posterior is a matrix-t law, and it is the very posterior "
    f"that normal errors give. {finding} Only the posterior of Σ changes."
)
