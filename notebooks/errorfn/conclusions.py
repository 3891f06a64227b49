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
# # Which prior, and which loss?
#
# **Question.** Sections 10 and 11 of the paper draw their conclusions from the tables. They end by saying that the Maxwell
# prior with entropy loss "can be preferred" for estimates, and the chi prior for intervals. Which conclusions hold?
#
# **Answer.** As a description of posterior risk, nearly all of them do: we reproduce the paper's ranking of priors and
# losses. But that ranking does not carry over to accuracy, so each recommendation needs a condition: the prior must
# suit the truth. **Use Jeffreys' prior with entropy loss**, unless you have real knowledge of $\omega$ in your own unit.

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

from calibayes import errorfn
from calibayes.book import Chapter
from calibayes.errorfn import LOSSES, Posterior, average, coverage, sampling_risk
from calibayes.plots import style
from calibayes.plots.errorfn import log_axis

chapter = Chapter("errorfn/conclusions")

# %% [markdown]
# The paper's "risk" is the posterior risk, averaged over samples. We compute such averages exactly, so nothing on
# this page depends on a seed. We read each conclusion as a report on the authors' own study, in their own sense of
# risk. Where a sentence in our copy has lost the name of a loss, we have restored it by elimination. The priors'
# constants are ours.

# %%
priors = errorfn.six_priors(a=2, b=1.1, k=1, h=3)
uniform, jeffreys, *proper = priors


def reported(prior, loss, size=20, omega=2.0):
    return average(lambda post: post.risk(loss), size, omega, prior)


def width(prior, size=20, omega=2.0, level=0.95):
    return average(
        lambda post: np.ptp(post.interval(level), axis=0), size, omega, prior
    )


# %% [markdown]
# ## More data
#
# [Every estimate obeys](simulation.py) $\delta/\omega = A/\sqrt{U + \tau}$, where $U = \omega^2 S$ comes from the data and
# $\tau = d\omega^2$ from the prior. As $n$ grows, $U$ swamps $\tau$, and any fixed prior is forgotten. The risks fall like
# $1/n$. For squared error and precautionary loss that is true on average, which is what the paper reports, and not
# of every sample.

# %%
sizes, omegas = [20, 50, 100, 300, 10**4, 10**6], np.arange(1.0, 7.0)
errors = np.array(
    [
        [sampling_risk(n, omegas, p, loss) for n in sizes]
        for p in priors
        for loss in LOSSES
    ]
)
chapter.confirm(
    "errorfn-consistency",
    np.all(errors[:, -1] < 1e-4) and np.all(errors[:, -1] < errors[:, -2] / 50),
    "For all 24 estimators and ω from 1 to 6, the sampling risk at n = 10⁶ is at "
    f"most {errors[:, -1].max():.1e}.",
)
risks = np.array(
    [[reported(p, loss, n, omegas) for n in sizes] for p in priors for loss in LOSSES]
)
before, after = (Posterior(n, 10.0).risk("squared_error") for n in (20, 21))
chapter.confirm(
    "errorfn-risks-fall",
    np.all(np.diff(risks, axis=1) < 0),
    "All 24 average posterior risks fall at each step from n = 20 to 10⁶, for ω from "
    "1 to 6. One sample can differ: appending a zero at n = 20, S = 10 moves "
    f"Jeffreys' squared-error risk from {before:.6f} to {after:.6f}.",
)

# %% [markdown]
# ## A larger $\omega$
#
# The paper's three remarks on $\omega$ hold. They are remarks on units: doubling $\omega$ is the same as doubling the
# unit of measurement. Absolute errors double with it, which a table of estimates will show, but the problem is no
# harder. Only a proper prior, whose $d$ stays put, notices the change.

# %%
absolute = np.array([sampling_risk(20, omegas, p, "squared_error") for p in priors])
relative = absolute[:2] / omegas**2
chapter.confirm(
    "errorfn-slower-convergence",
    np.all(np.diff(absolute) > 0) and np.allclose(relative, relative[:, :1], 1e-10, 0),
    "Under all six priors the mean squared error at n = 20 rises at each step from ω "
    "= 1 to 6. Under the uniform and Jeffreys priors this is only a matter of units: "
    "the relative error is the same for every ω.",
)

# %%
by_omega = {
    loss: np.array([reported(prior, loss, omega=omegas) for prior in priors])
    for loss in LOSSES
}
growth = {loss: risk[1, -1] / risk[1, 0] for loss, risk in by_omega.items()}
chapter.confirm(
    "errorfn-units-of-loss",
    np.all(np.diff([by_omega["squared_error"], by_omega["precautionary"]]) > 0)
    and np.allclose([growth["squared_error"], growth["precautionary"]], [36, 6]),
    "Both risks rise with ω under every prior. From ω = 1 to 6 Jeffreys' grow "
    f"{growth['squared_error']:.0f}-fold and {growth['precautionary']:.0f}-fold, "
    "because they carry the units of ω² and ω.",
)

# %%
scale_free = ("quadratic", "entropy")
real = sampling_risk(20, omegas, errorfn.chi(1))
chapter.confirm(
    "errorfn-free-of-omega",
    all(
        np.allclose(by_omega[loss].T, by_omega[loss][:, 0], 1e-10, 0)
        for loss in scale_free
    ),
    "Both posterior risks are the same for every ω, under every prior. The loss "
    "really incurred is not, if the prior is proper: under chi(1) at n = 20 the "
    f"entropy loss averages {real[0]:.4f} at ω = 1 and {real[-1]:.4f} at ω = 6.",
)

# %% [markdown]
# ## Uniform against Jeffreys
#
# The uniform prior [adds an error of zero](uniform.py). That lowers three of the posterior risks, as the paper
# says. Under squared error, and in the width of the interval, the exact averages run the other way, by a hair. If each
# prior had its own random samples, the authors' tables could easily have shown what they report.

# %%
sizes = [3, 5, 10, 20, 50, 100, 300, 1000]


def against_jeffreys(risk):
    return np.array(
        [
            [risk(uniform, loss, n) / risk(jeffreys, loss, n) for n in sizes]
            for loss in LOSSES
        ]
    )


claimed = against_jeffreys(reported)
actual = against_jeffreys(lambda prior, loss, n: sampling_risk(n, 2.0, prior, loss))
chapter.correct(
    "errorfn-uniform-beats-jeffreys",
    np.all(claimed[0] > 1) and np.all(claimed[1:] < 1) and np.all(actual > 1),
    "For n from 3 to 1,000 the uniform prior has the lower posterior risk under "
    f"three losses. Under squared error it is higher, by {claimed[0, 3] - 1:.2%} at n "
    "= 20, a gap that a simulation could miss. Its estimates are less accurate under "
    f"all four losses, by {actual[:, 3].min() - 1:.0%} to "
    f"{actual[:, 3].max() - 1:.0%} at n = 20.",
)

# %%
wider = [width(uniform, n) > width(jeffreys, n) for n in sizes]
chapter.correct(
    "errorfn-uniform-narrower",
    all(wider),
    "The two widths are all but equal, and the uniform prior's is the greater at all "
    f"{len(wider)} sizes tried: {width(uniform):.4f} against {width(jeffreys):.4f} at "
    "n = 20 and ω = 2. A simulation could show either order.",
)

# %% [markdown]
# ## The best proper prior
#
# For large $\alpha$ the posterior risks are close to $1/(4\beta)$ for squared error, $1/(4\alpha)$ for quadratic, $1/(8\alpha)$
# for entropy and $1/(4\sqrt{\alpha\beta})$ for precautionary loss. So the winner is whichever prior has the largest $c$, the
# largest $d$, or the best blend of the two. The data have little say.
#
# We searched for constants that give the paper's ranking, and it is quite attainable. With $a = 2$, $b = 1.1$, $k = 1$,
# $h = 3$ and a true $\omega$ of 2, we get its winner under every loss, and its narrowest interval too. Other constants
# give other winners.


# %%
def winners(candidates):
    return [
        min(candidates, key=lambda prior: reported(prior, loss)).name for loss in LOSSES
    ]


ours = winners(proper)
other = winners(errorfn.six_priors(a=2, b=1.1, k=4, h=0.1)[2:])

# %% tags=["hide-input"]
chapter.table(
    pd.DataFrame(
        {
            "loss": [loss.replace("_", " ") for loss in LOSSES],
            "k = 1, h = 3": ours,
            "k = 4, h = 0.1": other,
        }
    ),
    "The proper prior with the least average posterior risk, at n = 20, ω = 2, a = 2 and b = 1.1.",
)

# %%
contests = [
    (reported(errorfn.maxwell(2), loss) < reported(errorfn.chi(k), loss)) == (k < 3)
    for loss in scale_free
    for k in (1, 2.9, 3.1, 4)
]
chapter.confirm(
    "errorfn-maxwell-best",
    ours[1:3] == ["Maxwell(2)"] * 2 and all(contests),
    "We reproduce it. It holds for any a, b and h, provided that the chi prior's k "
    "is below 3, since the largest c wins.",
)
chapter.confirm(
    "errorfn-chi-and-rayleigh-best",
    ours[::3] == ["chi(1)", "Rayleigh(1.1)"] and other[::3] == ["half-normal(0.1)"] * 2,
    f"We reproduce it, with constants chosen to do so: {ours[0]} and {ours[3]} win. "
    "The ranking belongs to those constants and not to the families. With others, "
    f"{other[0]} wins under both losses.",
)
chapter.confirm(
    "errorfn-informative-better",
    all(
        reported(prior, loss)
        <= min(reported(uniform, loss), reported(jeffreys, loss)) * (1 + 1e-12)
        for prior in proper
        for loss in LOSSES
    )
    and winners(priors) == ours,
    "In the paper's sense it holds: with our constants no proper prior has more "
    "posterior risk than an improper one, and a proper prior wins under each loss. "
    "Whether it is also more accurate depends on the truth.",
)

# %% [markdown]
# ## The best loss
#
# The paper observes that entropy loss has the least risk, and so it has. But it sets out to find the loss with the
# least risk "and hence" the best results, and that step fails. A loss states what errors cost; it is not a contestant.
# Halve any loss and its risk halves, while its estimate stays the same. Near $\delta = \omega$, entropy loss simply *is*
# half of quadratic loss. The other two have units.

# %%
least = np.argmin([by_omega[loss] for loss in LOSSES], axis=0)
chapter.confirm(
    "errorfn-entropy-least",
    np.all(least == LOSSES.index("entropy")),
    f"At n = 20 entropy loss has the least average posterior risk in all {least.size} "
    "pairs of a prior and an ω from 1 to 6.",
)

# %%
half = reported(jeffreys, "entropy", 1000) / reported(jeffreys, "quadratic", 1000)
in_two_units = [Posterior(20, squares) for squares in (10.0, 1000.0)]
chapter.refute(
    "errorfn-least-risk-is-best",
    abs(half - 0.5) < 1e-3
    and [min(LOSSES, key=post.risk) for post in in_two_units]
    == ["entropy", "squared_error"],
    "Risks under different losses are not comparable: halving a loss halves its risk "
    "and changes no estimate. The winner also changes with the unit. Entropy loss "
    "has the least risk at n = 20 and S = 10, and squared error has if the same "
    "errors are written in a unit ten times smaller.",
)

# %% [markdown]
# ## The recommendations
#
# The paper says openly that it shows the hyper-parameters that did best. A simulation can choose them because it
# knows the truth. A user cannot, so we hold each prior fixed and move the truth.

# %% tags=["hide-input"]
truth, expert = np.geomspace(0.2, 12, 200), errorfn.elicit(1, 3)
maxwell, chi = proper[0], proper[2]
fig, ax = style.subplots()
for prior, dash in ((maxwell, "-"), (chi, "--"), (expert, "-.")):
    ax.plot(
        truth,
        sampling_risk(20, truth, prior) / sampling_risk(20, truth),
        dash,
        label=prior.name,
    )
ax.axhline(1, color=style.GREY, lw=1)
log_axis(ax, "x")
log_axis(ax, "y")
ax.set(xlabel="true ω", ylabel="sampling risk ÷ Jeffreys'")
ax.legend()
chapter.figure(
    fig,
    caption="Entropy loss at n = 20. An informative prior is a bet, with a modest gain and an unbounded loss. "
    "The elicited prior puts 90% of its mass between 1 and 3.",
    alt="Three curves dip below 1 over a short range of omega, then rise steeply to many times Jeffreys' risk.",
)

# %% [markdown]
# To be fair to the two recommendations, we also give each the constant that does best over the paper's whole range
# of $\omega$, from 1 to 6.

# %%
benchmark = sampling_risk(20, 1.0)
ratios = sampling_risk(20, omegas, maxwell) / benchmark
safest = min(
    sampling_risk(20, omegas, errorfn.maxwell(a)).max() / benchmark
    for a in np.geomspace(0.2, 20, 60)
)
chapter.correct(
    "errorfn-use-maxwell",
    ratios.min() < 1 < safest,
    "It can be preferred where a suits the truth. At n = 20, for ω from 1 to 6, "
    f"{maxwell.name} incurs {ratios.min():.2f} to {ratios.max():.2f} times Jeffreys' "
    "entropy loss. No a beats Jeffreys' prior over that whole range: the safest "
    f"still incurs {safest:.2f} times as much somewhere.",
)

# %%
covered = coverage(20, omegas, chi)
safest = max(
    coverage(20, omegas, errorfn.chi(k)).min() for k in np.geomspace(0.1, 100, 60)
)
chapter.correct(
    "errorfn-use-chi",
    min(priors, key=width) == chi and covered[0] > 0.94 and safest < 0.9,
    f"With our constants {chi.name} has the narrowest interval at ω = 2. It can be "
    "preferred only where it also covers: at n = 20 its 95% interval covers "
    f"{covered[0]:.0%} at ω = 1, {covered[2]:.0%} at ω = 3 and {covered[-1]:.0%} at ω "
    f"= 6. Whatever k is, coverage falls to about {safest:.0%} or less somewhere in "
    "that range.",
)

# %%
right, wrong = sampling_risk(20, [2.0, 6.0], expert) / benchmark
chapter.confirm(
    "errorfn-elicitation-helps",
    right < 1 < wrong,
    "The paper says only that it may, and so it does if the expert is about right. A "
    f"prior elicited as 1 to 3 incurs {right:.2f} times Jeffreys' entropy risk when ω "
    f"= 2, and {wrong:.1f} times when ω = 6 (n = 20).",
)

# %% [markdown]
# ## What to use
#
# - **The prior.** Jeffreys' needs no tuning, follows the unit, has [exact coverage](intervals.py) and
#   [reports its true risk](jeffreys.py). If earlier calibrations tell you a range for $\omega$,
#   [elicit a prior](extensions.py) from it, and look at `errorfn.coverage` for values outside that range.
# - **The loss.** Choose it from what errors cost you. With no such information, we agree with the paper on entropy
#   loss, for other reasons: it is free of units, it works from two observations, and under Jeffreys' prior its
#   estimate is unbiased.
#
# ## Exercises
#
# **1.** Show that the entropy estimate under Jeffreys' prior is unbiased for $\omega$.
#
# <details><summary>Solution</summary>
#
# Here $\delta/\omega = A/\sqrt U$ with $A = \Gamma(\frac n2)/\Gamma(\frac{n-1}2)$. For $U \sim \text{Gamma}(n/2)$, the mean of
# $U^{-1/2}$ is $\Gamma(\frac{n-1}2)/\Gamma(\frac n2) = 1/A$, provided that $n \ge 2$.
#
# </details>
#
# **2.** Show that, under any prior, the estimates are ordered: quadratic, entropy, squared error, precautionary.
#
# <details><summary>Solution</summary>
#
# Write $m_r = E[\omega^r]$. The four are $m_{-1}/m_{-2}$, $1/m_{-1}$, $m_1$ and $\sqrt{m_2}$. The Cauchy–Schwarz inequality gives
# $m_{-1}^2 \le m_{-2}$, then $1 \le m_{-1}m_1$, then $m_1^2 \le m_2$.
#
# </details>
#
# **3.** With $n = 20$ and the chi(2) prior, how large must $\omega$ be for the 95% interval to miss it in *every* sample?
#
# <details><summary>Solution</summary>
#
# The upper limit is $\sqrt{\chi^2_{0.975}/(2S + 1)}$, with 22 degrees of freedom. It is greatest at $S = 0$, where it is
# $\sqrt{\chi^2_{0.975}}$, a little over 6. Try `errorfn.Posterior(20, 0, errorfn.chi(2)).interval()`.
#
# </details>
#
# **4.** Find a prior with as small a posterior risk as you please, under all four losses at once. Is it any good?
#
# <details><summary>Solution</summary>
#
# Let $c$ and $d$ grow together, with $c = 2d$. The posterior closes in on $\omega = 1$ whatever the data say, so all four
# posterior risks tend to zero. If the truth is 2, the entropy loss that it incurs tends to $\ln 2 - \tfrac12$. Try
# `errorfn.sampling_risk(20, 2, errorfn.Prior(c=20_000, d=10_000))`.
#
# </details>
