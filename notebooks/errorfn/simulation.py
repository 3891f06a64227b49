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
#
# **Answer.** No. **Posterior risk measures confidence, not accuracy.** With 20 errors and a true $\omega$ of 6, the
# Maxwell(1) prior reports an entropy risk of {{ reported }}, below Jeffreys' {{ benchmark }}. The loss that it really
# incurs is {{ incurred }}, which is {{ times }} times Jeffreys'.

# %% tags=["remove-cell"]
import mpmath
import numpy as np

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
from calibayes.errorfn.study import ENTRIES, binomial_pvalues, entries
from calibayes.plots import errorfn as plots

chapter = Chapter("errorfn/simulation")

# %% tags=["parameters"]
sizes: list[Annotated[Size, Field(ge=3)]] = [20, 50, 100, 200, 300]
omegas: list[Annotated[Positive, Field(ge=1e-6, le=1e6)]] = [
    1.0,
    2.0,
    3.0,
    4.0,
    5.0,
    6.0,
]
a: Annotated[Positive, Field(ge=1e-6, le=1e6)] = 2.0
b: Annotated[Positive, Field(ge=1e-6, le=1e6)] = 1.1
k: Annotated[Positive, Field(ge=1e-6, le=1e6)] = 1.0
h: Annotated[Positive, Field(ge=1e-6, le=1e6)] = 3.0
level: Probability = 0.95
replications: Count = 100_000
seed: Seed = 2012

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
priors = errorfn.six_priors(a, b, k, h)
table = errorfn.tables(priors, sizes, omegas, replications, seed, level=level)

# %% tags=["hide-input"]
smallest = min(sizes)
chapter.figure(
    plots.risks_by_prior(table, priors, smallest, "entropy"),
    caption=f"What each prior reports (dashed) and what it incurs (solid) at n = {smallest}. Lines are exact and "
    "points are simulated. Only under Jeffreys' prior are the two the same.",
    alt="Six panels of risk against the true omega. Posterior risk is flat in all. Sampling risk is flat for the "
    "uniform and Jeffreys priors, and dips and then climbs for the proper priors.",
    name="errorfn-risks",
)
chapter.figure(
    plots.coverage_by_prior(table, priors, smallest, level),
    caption=f"Coverage at n = {smallest}: exact lines and simulated points.",
    alt="Coverage against the true omega. It is constant for the uniform and Jeffreys priors, and falls at large "
    "omega for the proper priors, soonest for those with the smallest scale.",
)

# %% [markdown]
# A proper prior does help where the truth is near its centre: there the solid line dips. But the dashed line is
# the same whether the prior helps or harms, so it cannot tell you which is happening.

# %% tags=["hide-input"]
confident = errorfn.maxwell(1)
reported, benchmark = (
    errorfn.Posterior(20, 1.0, confident).risk(),
    errorfn.sampling_risk(20, 6.0),
)
incurred = errorfn.sampling_risk(20, 6.0, confident)
chapter.quote(
    reported=f"{reported:.4f}",
    benchmark=f"{benchmark:.4f}",
    incurred=f"{incurred:.4f}",
    times=f"{incurred / benchmark:.1f}",
)
chapter.confirm(
    "errorfn-confidence-not-accuracy",
    reported < benchmark < incurred,
    f"At n = 20 and ω = 6, Maxwell(1) reports an entropy risk of {reported:.4f} and incurs {incurred:.4f}. "
    f"Jeffreys' prior reports and incurs {benchmark:.4f}.",
)

# %% [markdown]
# ## Try a prior against a truth

# %% tags=["hide-input"]
by_name, truths = (
    {prior.name: prior for prior in priors[2:] + priors[:2]},
    [1.0, 3.0, 6.0, 12.0],
)
highest = max(errorfn.sampling_risk(3, truths, prior).max() for prior in priors)
chapter.explorer(
    lambda name, omega: plots.risks_by_size(
        by_name[name], omega, limits=(1e-4, 1.5 * highest)
    ),
    {"prior": list(by_name), "true ω": truths},
    caption="Exact entropy risks. Choose a proper prior and raise the true ω: the reported risk never moves, "
    "while the real one does. Enough data overcome any prior.",
    alt="Posterior risk and sampling risk against the sample size, on logarithmic axes, beside Jeffreys' risk.",
)

# %% [markdown]
# ## The tables
#
# Tables 1 to 6 hold the estimates and risks under each prior, and Tables 7 to 9 the intervals. Each simulated entry
# must lie within its Monte Carlo tolerance of the exact one. That test needs a nearly normal average, so it is
# made only when every $n$ is at least 20 and there are 20,000 replications.

# %% tags=["hide-input"]
corner = table[
    (table.n == smallest)
    & (table.omega == max(omegas))
    & table.loss.isin(["entropy", ""])
]
corner = corner.drop_duplicates(["prior", "quantity"]).set_index(["prior", "quantity"])
simulated, exact = (corner[kind].unstack(sort=False) for kind in ("simulated", "exact"))
chapter.table(
    simulated[["estimate", "posterior_risk", "sampling_risk"]]
    .assign(
        exact_risk=exact.sampling_risk,
        width=simulated.width,
        coverage=simulated.coverage,
    )
    .assign(exact_coverage=exact.coverage)
    .rename(columns=lambda name: name.replace("_", " ")),
    f"An extract: entropy loss and intervals at n = {smallest} and ω = {max(omegas):g}. The full tables, with "
    "standard errors, follow.",
    digits=3,
)

# %% tags=["hide-input"]
decidable = smallest >= 20 and replications >= 20_000


def regenerate(number, rows, caption):
    shares, means = rows[rows.quantity == "coverage"], rows[rows.quantity != "coverage"]
    # Entries that are the same in every sample have no Monte Carlo error, only rounding.
    gaps = (
        (means.simulated - means.exact).abs() / (means.se + 1e-9 * means.exact)
    ).to_numpy()
    pvalues = binomial_pvalues(shares.simulated, shares.exact, replications)
    agrees = gaps.max() < simulate.tolerance(len(rows)) and np.all(
        pvalues > simulate.FALSE_ALARM / len(rows)
    )
    evidence = f"All {len(means)} averages lie within {gaps.max():.1f} standard errors of their exact values."
    if len(shares):
        evidence += f" The {len(shares)} coverages lie within {(shares.simulated - shares.exact).abs().max():.4f}."
        rows = rows.drop(columns="loss")
    chapter.table(
        rows, f"Table {number}, regenerated. {caption}", name=f"errorfn-table-{number}"
    )
    chapter.confirm(f"errorfn-table-{number}", agrees, evidence, decidable=decidable)


for number, prior in enumerate(priors, start=1):
    chosen = (table.prior == prior.name) & (table.loss != "")
    regenerate(
        number, table[chosen], f"Estimates and risks under the {prior.name} prior."
    )
for number, first, second in zip((7, 8, 9), priors[::2], priors[1::2], strict=True):
    chosen = table.prior.isin([first.name, second.name]) & (table.loss == "")
    regenerate(
        number,
        table[chosen],
        f"Intervals under the {first.name} and {second.name} priors.",
    )

# %% [markdown]
# ## Two more checks
#
# The exact sampling risks also have closed forms. Each loss is a sum of powers of $\delta/\omega$ (and, for entropy, its
# logarithm), and with Tricomi's function $\mathcal U$,
#
# $$E(U + \tau)^{-s} = \tau^{n/2 - s}\,\mathcal U\big(\tfrac n2,\ \tfrac n2 - s + 1,\ \tau\big).$$

# %% tags=["hide-input"]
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
    f"For Maxwell(1) at n = 20 and ω = 6, the four integrals match the closed forms to {gap:.0e}.",
)

# %% [markdown]
# The tables draw $U$ directly, one gamma variate for each sample. As a check on that shortcut, we draw 20 normal
# errors at a time and fit them as a user would.


# %%
def trial(prior, count, generator):
    post = errorfn.fit(errorfn.draw(3.0, (count, 20), generator), prior)
    return {"entries": entries(post, 3.0, level).T}


long_way = [
    cell["entries"]
    for cell in simulate.summarize(trial, priors, replications, seed, chunk=5000)
]
short_way = errorfn.tables(
    priors, [20], [3.0], replications, seed + 1, level=level
).query("quantity != 'coverage'")

# %% tags=["hide-input"]
means, errors = (
    np.ravel([tally.mean for tally in long_way]),
    np.ravel([tally.se for tally in long_way]),
)
gaps = (
    np.abs(means - short_way.simulated)
    / (np.hypot(errors, short_way.se) + 1e-9 * means)
).to_numpy()
chapter.confirm(
    "errorfn-shortcut",
    gaps.max() < simulate.tolerance(gaps.size),
    f"At n = 20 and ω = 3, the {len(ENTRIES)} averages of each prior agree within {gaps.max():.1f} standard errors.",
    decidable=replications >= 20_000,
)
