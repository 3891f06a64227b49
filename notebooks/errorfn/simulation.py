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
#       replications: 1000000
#     quick:
#       replications: 20000
# ---

# %% [markdown]
# # The nine tables: confidence is not accuracy
#
# **Question.** Section 10 of the paper averages each estimate, posterior risk and interval over simulated samples,
# and prefers whatever has the least risk. Does a small posterior risk mean a small error?

# %% tags=["remove-input"]
import mpmath
import numpy as np
import pandas as pd

from calibayes import errorfn, simulate
from calibayes.book import (
    Annotated,
    Chapter,
    Count,
    Field,
    Positive,
    Probability,
    Seed,
    Size,
)
from calibayes.errorfn.study import entries
from calibayes.papers.feroze2012.brute_force import binomial_pvalues
from calibayes.plots import errorfn as plots

chapter = Chapter("errorfn/simulation")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
SampleSize = Annotated[Size, Field(ge=3)]
Value = Annotated[Positive, Field(ge=1e-6, le=1e6)]

# %% tags=["parameters"]
sizes: list[SampleSize] = [20, 50, 100, 200, 300]  # errors in a sample
omegas: list[Value] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]  # true values of omega
shown_omega: Value = 2.0  # the nine tables show the true value nearest to this
a: Value = 2.0  # the Maxwell prior's scale
b: Value = 1.1  # the Rayleigh prior's scale
k: Value = 1.0  # the chi prior's degrees of freedom
h: Value = 3.0  # the half-normal prior's scale
level: Probability = 0.95  # of the intervals
replications: Count = 100_000  # samples for each size and true value
seed: Seed = 2012  # of the random samples

# %% [markdown]
# ## The study
#
# The paper's true values appear to run from 1 to 6. Its sample sizes are illegible in our copy, and it says only
# that it reports the hyper-parameters that did best. **So the settings and all the numbers below are ours.** We
# chose the default hyper-parameters because they reproduce [the ranking that the paper reports](conclusions.py).
#
# We add the two things that a simulation is best placed to measure, since it knows the truth: the **sampling risk**,
# or the loss actually incurred, and the **coverage** of each interval.
#
# Each entry also has an exact value. With $U = \omega^2 S$ and $\tau = d\omega^2$, every estimate and limit obeys
#
# $$\frac\delta\omega = \frac{A}{\sqrt{U + \tau}}, \qquad U \sim \text{Gamma}(n/2),$$
#
# where the constant $A$ depends on $n + c$ and on the loss or level. So its average is a single integral. The truth enters only through $\tau$, the prior's pull.

# %%
replications = max(replications, 2)  # a standard error needs two
sizes, omegas = sorted(set(sizes)), sorted(set(omegas))
priors = errorfn.six_priors(a, b, k, h)
table = errorfn.tables(priors, sizes, omegas, replications, seed, level=level)

# %% tags=["hide-input"]
smallest = min(sizes)
chapter.figure(
    plots.risks_by_prior(table, priors, smallest, "entropy"),
    caption=f"What each prior reports (dashed) and what it incurs (solid) at n = {smallest}. Lines are exact and "
    "points are simulated. Only under Jeffreys' prior are the two the same.",
    alt="Six panels of risk against the true omega. Posterior risk is flat in all. Sampling risk is flat for the "
    "uniform and Jeffreys priors, and depends on omega for the proper priors.",
    name="errorfn-risks",
)
chapter.figure(
    plots.coverage_by_prior(table, priors, smallest, level),
    caption=f"Coverage at n = {smallest}: exact lines and simulated points.",
    alt="Coverage against the true omega. It is constant for the uniform and Jeffreys priors, and depends on "
    "omega for the proper priors.",
)

# %% [markdown]
# A proper prior helps where the truth is near its centre, and harms elsewhere. But the dashed line is the same
# either way, so it cannot tell you which is happening. To compare priors, we divide both risks by Jeffreys', for
# which they are equal. A prior misleads wherever it reports less risk than Jeffreys' and incurs more.

# %%
entropy = table[(table.n == smallest) & (table.loss == "entropy")]
risks = entropy.pivot(index=["prior", "omega"], columns="quantity", values="exact")
ratios = (risks / errorfn.sampling_risk(smallest, 1.0)).drop("Jeffreys")
misleads = (ratios.posterior_risk < 1) & (ratios.sampling_risk > 1)
worst = ratios.sampling_risk[misleads].idxmax()
chapter.confirm(
    "errorfn-confidence-not-accuracy",
    misleads.any(),
    f"At n = {smallest}, a prior reports less entropy risk than Jeffreys' and incurs "
    f"more in {misleads.sum()} of {misleads.size} pairs of prior and true value. The "
    f"worst is the {worst[0]} prior at ω = {worst[1]:g}, which reports "
    f"{ratios.posterior_risk[worst]:.3g} times Jeffreys' risk and incurs "
    f"{ratios.sampling_risk[worst]:,.3g} times.",
)


# %% tags=["remove-input"]
def span(values, form):
    """The least and the greatest of a series, each with its true value."""
    low, high = (format(value, form) for value in (values.min(), values.max()))
    if low == high:
        return f"{low} at ω = {' and '.join(f'{omega:g}' for omega in sorted({omegas[0], omegas[-1]}))}"
    return f"from {low} (at ω = {values.idxmin():g}) to {high} (at ω = {values.idxmax():g})"


maxwell, chi = priors[2], priors[4]
favoured = ratios.loc[maxwell.name]
covered = pd.Series(errorfn.coverage(smallest, omegas, chi, level), omegas)
finding = (
    f"With {smallest:,} errors, the {maxwell.name} prior reports {favoured.posterior_risk.iloc[0]:.2f} times the risk of "
    f"Jeffreys' prior whatever the true precision ω, {'but' if misleads[maxwell.name].any() else 'and'} the multiple "
    f"that it really incurs is {span(favoured.sampling_risk, ',.2f')}. The {100 * level:g}% interval of the {chi.name} "
    f"prior covers {span(covered, '.0%')}; both priors' constants are ours, since our copy lacks the authors'."
).replace("incurs is from", "incurs runs from")
chapter.quote(finding=finding)
chapter.answer(
    f"Not in general: **posterior risk measures confidence, not accuracy.** {finding}"
)

# %% [markdown]
# ## Try a prior against a truth

# %% tags=["hide-input"]
# A slider's values must be short enough for a phone. The figure's title gives the constants.
families = ["Maxwell", "Rayleigh", "chi", "normal", "uniform", "Jeffreys"]
by_family = dict(zip(families, priors[2:] + priors[:2], strict=True))
truths, steps = (
    [1.0, 3.0, 6.0, 12.0],
    [3, 4, 6, 10, 15, 20, 30, 50, 100, 200, 400, 1000],
)
curves = pd.concat(
    pd.DataFrame(
        {
            "prior": prior.name,
            "omega": truths,
            "n": n,
            "posterior_risk": errorfn.Posterior(n, 1.0, prior).risk(),
            "sampling_risk": errorfn.sampling_risk(n, truths, prior),
        }
    )
    for prior in by_family.values()
    for n in steps
).reset_index(drop=True)
chapter.explorer(
    lambda family, omega: plots.risks_by_size(curves, by_family[family].name, omega),
    {"prior": families, "true ω": truths},
    caption="Exact entropy risks. Choose a proper prior and raise the true ω: the reported risk never moves, "
    "while the real one does. Enough data overcome any prior.",
    alt="Posterior risk and sampling risk against the sample size, on logarithmic axes, beside Jeffreys' risk.",
)
chapter.table(
    curves,
    "The numbers behind the sliders.",
    name="errorfn-risks-by-size",
    labels={"omega": "true ω"},
)

# %% [markdown]
# ## The nine tables
#
# As far as our copy shows, the paper's Tables 1 to 6 have a row for each sample size and a column for each loss, with
# an estimate and its posterior risk. Tables 7 to 9 give the limits of the intervals under two priors each, with their difference.
# Ours follow that layout, for one true value. Folded under each is the whole of it: every true value, with the
# sampling risks or the coverage, standard errors and exact values.
#
# Each simulated entry must lie within its Monte Carlo tolerance of the exact one. That test needs a nearly normal
# average, so it is made only when every $n$ is at least 20 and there are 20,000 replications.

# %% tags=["hide-input"]
shown = min(omegas, key=lambda omega: abs(omega - shown_omega))
words = {
    "posterior_risk": "risk",
    "lower": "lower limit",
    "upper": "upper limit",
    "width": "difference",
}


def lay_out(number, rows, across, caption):
    printed = rows[
        (rows.omega == shown) & ~rows.quantity.isin(["sampling_risk", "coverage"])
    ]
    grid = printed.pivot_table("simulated", "n", [across, "quantity"], sort=False)
    grid = grid[printed[across].unique()].rename(
        columns=lambda name: words.get(name, name.replace("_", " "))
    )
    chapter.table(
        grid,
        f"Table {number}, with our settings. {caption}, at ω = {shown:g}.",
        folded=False,
    )
    chapter.table(
        rows.rename(columns={"se": "simulated_se"}).drop(
            columns=[] if across == "loss" else "loss"
        ),
        f"The whole of Table {number}.",
        name=f"errorfn-table-{number}",
        labels={"omega": "true ω"},
        folded=True,
    )


# %%
def judge(number, rows):
    shares, means = rows[rows.quantity == "coverage"], rows[rows.quantity != "coverage"]
    # Entries that are the same in every sample have no Monte Carlo error, only rounding.
    gaps = (
        np.abs(means.simulated - means.exact).to_numpy()
        / (means.se + 1e-9 * means.exact).to_numpy()
    )
    pvalues = binomial_pvalues(shares.simulated, shares.exact, replications)
    chapter.confirm(
        f"errorfn-table-{number}",
        gaps.max() < simulate.tolerance(len(rows))
        and np.all(pvalues > simulate.FALSE_ALARM / len(rows)),
        f"The {len(means)} averages lie within {gaps.max():.1f} standard errors of "
        "their exact values."
        + (
            f" The least exact p-value of a coverage is {pvalues.min():.2g}."
            if len(shares)
            else ""
        ),
        decidable=smallest >= 20 and replications >= 20_000,
    )


for number, prior in enumerate(priors, start=1):
    rows = table[(table.prior == prior.name) & (table.loss != "")]
    lay_out(
        number,
        rows,
        "loss",
        f"Estimates and posterior risks under the {prior.name} prior",
    )
    judge(number, rows)
for number, first, second in zip((7, 8, 9), priors[::2], priors[1::2], strict=True):
    rows = table[table.prior.isin([first.name, second.name]) & (table.loss == "")]
    lay_out(number, rows, "prior", f"{100 * level:g}% credible intervals")
    judge(number, rows)

# %% [markdown]
# ## Two more checks
#
# The exact sampling risks also have closed forms. Each loss is a sum of powers of $\delta/\omega$ (and, for entropy, its
# logarithm), and with Tricomi's function $\mathcal U$,
#
# $$E(U + \tau)^{-s} = \tau^{n/2 - s}\,\mathcal U\big(\tfrac n2,\ \tfrac n2 - s + 1,\ \tau\big).$$

# %%
confident = errorfn.maxwell(1)
tau = mpmath.mpf(6.0**2 * confident.d)


def moment(s):
    return tau ** (10 - s) * mpmath.hyperu(10, 11 - s, tau)


with mpmath.workdps(30):
    m1, m2, root = moment(0.5), moment(1), moment(-0.5)
    mean_log = (moment(mpmath.mpf(-1e-8)) - moment(mpmath.mpf(1e-8))) / 2e-8
closed = {
    "squared_error": lambda A: 6.0**2 * (A**2 * m2 - 2 * A * m1 + 1),
    "quadratic": lambda A: A**2 * m2 - 2 * A * m1 + 1,
    "entropy": lambda A: A * m1 - np.log(A) + mean_log / 2 - 1,
    "precautionary": lambda A: 6.0 * (A * m1 - 2 + root / A),
}
unit_rate = errorfn.Posterior(20, 1 - confident.d, confident)
ratios = [
    errorfn.sampling_risk(20, 6.0, confident, loss)
    / float(form(unit_rate.estimate(loss)))
    for loss, form in closed.items()
]
gap = np.abs(np.subtract(ratios, 1)).max()
chapter.confirm(
    "errorfn-exact-risk",
    gap < 1e-10,
    "For Maxwell(1) at n = 20 and ω = 6, the four integrals match the closed forms "
    f"to {gap:.0e}.",
)

# %% [markdown]
# The tables draw $U$ directly, one gamma variate for each sample, and average only four functions of it. We check
# both shortcuts. Putting the same variates through the posterior one by one must give the same means and standard
# errors. Fitting samples of normal errors, as a user would, must give them up to chance.


# %%
def trial(source, count, generator):
    if source == "gamma":
        squares = generator.standard_gamma(20 / 2, count) / 3.0**2
        fits = [errorfn.Posterior(20, squares, prior) for prior in priors]
    else:
        x = errorfn.draw(3.0, (count, 20), generator)
        fits = [errorfn.fit(x, prior) for prior in priors]
    return {"entries": np.vstack([entries(post, 3.0, level) for post in fits]).T}


short = errorfn.tables(priors, [20], [3.0], 20_000, seed, level=level)
short = short[short.quantity != "coverage"]
same, normal = (
    cell["entries"]
    for cell in simulate.summarize(
        trial, ["gamma", "normal"], 20_000, seed, chunk=10_000
    )
)
rounding = 1e-9 * short.exact.to_numpy()
gaps = np.abs(normal.mean - short.exact.to_numpy()) / (normal.se + rounding)
chapter.confirm(
    "errorfn-shortcut",
    np.allclose(short.simulated, same.mean, rtol=1e-6, atol=0)
    and np.allclose(short.se, same.se, rtol=1e-6, atol=rounding)
    and gaps.max() < simulate.tolerance(gaps.size),
    f"At n = 20 and ω = 3, the same variates give the same {gaps.size} averages and "
    f"standard errors. Samples of normal errors give averages within {gaps.max():.1f} "
    "standard errors of the exact ones.",
)
