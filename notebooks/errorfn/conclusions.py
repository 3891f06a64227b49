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
# **Question.** Sections 10 and 11 of the paper draw fourteen conclusions, by our count, and end by recommending the Maxwell prior
# with entropy loss for estimates and the chi prior for intervals. Which conclusions hold?
#
# **Answer.** Those about the sample size hold. The rankings mostly describe posterior risk correctly for some
# hyper-parameters, but they do not carry over to accuracy. **Use Jeffreys' prior with entropy loss**, unless you
# have real knowledge of $\omega$ in your own unit.

# %% tags=["remove-cell"]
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
# this page depends on a seed. Where a sentence in our copy has lost the name of a loss, we have restored it by
# elimination, and the claim is marked *reconstructed*.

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

# %% tags=["hide-input"]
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
    f"For all 24 estimators and ω from 1 to 6, the sampling risk at n = 10⁶ is at most {errors[:, -1].max():.1e}.",
)
risks = np.array(
    [[reported(p, loss, n, omegas) for n in sizes] for p in priors for loss in LOSSES]
)
before, after = (Posterior(n, 10.0).risk("squared_error") for n in (20, 21))
chapter.confirm(
    "errorfn-risks-fall",
    np.all(np.diff(risks, axis=1) < 0),
    f"All 24 average posterior risks fall at each step from n = 20 to 10⁶, for ω from 1 to 6. One sample can differ: "
    f"appending a zero at n = 20, S = 10 moves Jeffreys' squared-error risk from {before:.6f} to {after:.6f}.",
)

# %% [markdown]
# ## A larger $\omega$
#
# Doubling $\omega$ is the same as doubling the unit of measurement. Absolute errors double with it, which a table of
# estimates will show, but the problem is no harder. Only a proper prior, whose $d$ stays put, notices the change.

# %% tags=["hide-input"]
relative = np.array(
    [sampling_risk(20, omegas, prior, "quadratic") for prior in (uniform, jeffreys)]
)
limits = np.array(
    [10**6 * sampling_risk(10**6, omegas, prior, "quadratic") for prior in priors]
)
chapter.refute(
    "errorfn-slower-convergence",
    np.allclose(relative, relative[:, :1], 1e-10, 0) and np.allclose(limits, 0.5, 0.01),
    f"Under the uniform and Jeffreys priors the relative error is the same for every ω. A proper prior adds bias, but "
    f"n times the relative squared error still tends to ½ (between {limits.min():.4f} and {limits.max():.4f} at n = 10⁶).",
)
growth = {
    loss: reported(jeffreys, loss, omega=6.0) / reported(jeffreys, loss, omega=1.0)
    for loss in LOSSES
}
chapter.correct(
    "errorfn-units-of-loss",
    np.allclose([growth["squared_error"], growth["precautionary"]], [36, 6], 1e-10, 0),
    f"From ω = 1 to 6 Jeffreys' two risks grow {growth['squared_error']:.0f}-fold and {growth['precautionary']:.0f}-fold. "
    "They carry the units of ω² and ω; relative to those, nothing gets worse.",
)
scale_free = ("quadratic", "entropy")
constant = np.array(
    [reported(prior, loss, omega=omegas) for prior in priors for loss in scale_free]
)
real = np.array(
    [sampling_risk(20, omegas, errorfn.maxwell(1), loss) for loss in scale_free]
)
chapter.correct(
    "errorfn-free-of-omega",
    np.allclose(constant, constant[:, :1], 1e-10, 0)
    and np.all(real[:, -1] > 2 * real[:, 0]),
    f"True of posterior risk under every prior, but of sampling risk only when d = 0. Under Maxwell(1) at n = 20 the "
    f"entropy sampling risk goes from {real[1, 0]:.4f} at ω = 1 to {real[1, -1]:.4f} at ω = 6.",
)

# %% [markdown]
# ## Uniform against Jeffreys
#
# The uniform prior [adds an error of zero](uniform.py). That lowers three of the posterior risks and makes all
# four estimates worse. The gaps in squared-error risk and in width run against the paper, but they are tiny. If each
# prior had its own random samples, noise could easily have reversed them.

# %% tags=["hide-input"]
sizes = [3, 5, 10, 20, 50, 100, 300, 1000]
claimed = {
    loss: np.array(
        [reported(uniform, loss, n) / reported(jeffreys, loss, n) for n in sizes]
    )
    for loss in LOSSES
}
actual = np.array(
    [
        [
            sampling_risk(n, 2.0, uniform, loss) / sampling_risk(n, 2.0, jeffreys, loss)
            for n in sizes
        ]
        for loss in LOSSES
    ]
)
chapter.refute(
    "errorfn-uniform-beats-jeffreys",
    np.all(actual > 1)
    and all(
        np.all((claimed[loss] > 1) == (loss == "squared_error")) for loss in LOSSES
    ),
    f"For n from 3 to 1,000 the uniform prior has the lower posterior risk under three losses, but the higher under "
    f"squared error (by {claimed['squared_error'][3] - 1:.2%} at n = 20). Its sampling risk is higher under all four, "
    f"by {actual[:, 3].min() - 1:.0%} to {actual[:, 3].max() - 1:.0%} at n = 20.",
)
wider = [
    width(uniform, n, level=p) > width(jeffreys, n, level=p)
    for n in sizes
    for p in (0.5, 0.9, 0.95, 0.99)
]
chapter.refute(
    "errorfn-uniform-narrower",
    all(wider),
    f"The uniform prior's interval is the wider at all {len(wider)} sizes and levels tried, if only just: "
    f"{width(uniform):.4f} against {width(jeffreys):.4f} on average at n = 20, ω = 2 and 95%.",
)

# %% [markdown]
# ## The best proper prior
#
# For large $\alpha$ the posterior risks are close to $1/(4\beta)$ for squared error, $1/(4\alpha)$ for quadratic, $1/(8\alpha)$
# for entropy and $1/(4\sqrt{\alpha\beta})$ for precautionary loss. So the winner is whichever prior has the largest $c$, the
# largest $d$, or the best blend of the two. The data have little say.
#
# The paper's ranking is quite attainable. With $a = 2$, $b = 1.1$, $k = 1$, $h = 3$ and a true $\omega$ of 2, we get its
# winner under every loss, and its narrowest interval too. Other hyper-parameters give other winners.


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
contests = [
    (reported(errorfn.maxwell(2), loss) < reported(errorfn.chi(k), loss)) == (k < 3)
    for loss in scale_free
    for k in (1, 2.9, 3.1, 4)
]
chapter.correct(
    "errorfn-maxwell-best",
    ours[1:3] == ["Maxwell(2)"] * 2 and all(contests),
    f"True of posterior risk only while k < 3, since the largest c wins. At n = 20 the entropy risk is "
    f"{reported(errorfn.maxwell(2), 'entropy'):.5f} for any Maxwell prior and {reported(errorfn.chi(4), 'entropy'):.5f} for chi(4).",
)
chapter.refute(
    "errorfn-chi-and-rayleigh-best",
    ours[::3] == ["chi(1)", "Rayleigh(1.1)"] and other[::3] == ["half-normal(0.1)"] * 2,
    f"The ranking belongs to the hyper-parameters, not to the families. One setting gives {ours[0]} and {ours[3]}, "
    f"as the paper reports; in another, {other[0]} wins under both losses.",
)

# %% [markdown]
# ## The best loss
#
# A loss states what errors cost; it is not a contestant. Halve any loss and its risk halves, while its estimate
# stays the same. Near $\delta = \omega$, entropy loss simply *is* half of quadratic loss. The other two have units.

# %% tags=["hide-input"]
half = reported(jeffreys, "entropy", 1000) / reported(jeffreys, "quadratic", 1000)
least = [min(LOSSES, key=Posterior(20, squares).risk) for squares in (10.0, 1000.0)]
chapter.refute(
    "errorfn-entropy-least",
    abs(half - 0.5) < 1e-3 and least == ["entropy", "squared_error"],
    f"Risks under different losses are not comparable. Under Jeffreys' prior, entropy has the least at n = 20, S = 10; "
    f"write the same data in a unit ten times smaller and squared error has {Posterior(20, 1000.0).risk('squared_error'):.5f} "
    f"against entropy's {Posterior(20, 1000.0).risk('entropy'):.5f}.",
)

# %% [markdown]
# ## Informative priors, and the recommendations
#
# The paper says openly that it shows the hyper-parameters that did best. A simulation can choose them because it
# knows the truth. A user cannot, so the fair test holds the prior fixed and moves the truth.

# %% tags=["hide-input"]
truth, expert = np.geomspace(0.2, 12, 200), errorfn.elicit(1, 3)
fig, ax = style.subplots()
for prior, dash in ((errorfn.maxwell(1), "-"), (errorfn.chi(1), "--"), (expert, "-.")):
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

# %% tags=["hide-input"]
ratios = np.array(
    [sampling_risk(20, [2.0, 12.0], prior) / sampling_risk(20, 2.0) for prior in proper]
)
tie = reported(errorfn.half_normal(3), "entropy") / reported(uniform, "entropy")
chapter.refute(
    "errorfn-informative-better",
    np.all(ratios[:, 1] > 1)
    and np.isclose(tie, 1)
    and reported(errorfn.chi(0.5), "entropy") > reported(uniform, "entropy"),
    f"At n = 20 our four proper priors incur {ratios[:, 0].min():.2f} to {ratios[:, 0].max():.2f} times Jeffreys' entropy "
    f"risk at ω = 2, and {ratios[:, 1].min():.1f} to {ratios[:, 1].max():.0f} times at ω = 12. Even in posterior risk, the "
    "half-normal prior only ties with the uniform, and chi(0.5) loses to it.",
)
maxwell, benchmark = (
    sampling_risk(20, [1.0, 2.0, 3.0, 6.0], errorfn.maxwell(1)),
    sampling_risk(20, 1.0),
)
chapter.refute(
    "errorfn-use-maxwell",
    maxwell[1] < benchmark < maxwell[2] < maxwell[3] / 5,
    f"Good only when a suits the truth. At n = 20 and ω = 1, 2, 3 and 6, Maxwell(1) incurs "
    f"{', '.join(f'{risk:.4f}' for risk in maxwell)}. Jeffreys' prior incurs {benchmark:.4f} throughout.",
)
tight, covered = (
    errorfn.half_normal(0.1),
    [coverage(n, 6.0, errorfn.chi(2)) for n in (20, 100)],
)
chapter.refute(
    "errorfn-use-chi",
    min(priors, key=width).name == "chi(1)"
    and width(tight) < width(errorfn.chi(1))
    and max(covered) < 0.5,
    f"Chi can be the narrowest, but so can any prior with a large d: at n = 20 and ω = 2, half-normal(0.1) has width "
    f"{width(tight):.2f} against {width(errorfn.chi(1)):.2f}, and coverage {coverage(20, 2.0, tight):.0%}. At ω = 6 the 95% "
    f"interval of chi(2) covers {covered[0]:.0%} of the time for n = 20 and {covered[1]:.0%} for n = 100.",
)
right, wrong = sampling_risk(20, [2.0, 6.0], expert) / benchmark
chapter.confirm(
    "errorfn-elicitation-helps",
    right < 1 < wrong,
    f"The paper says only that it may, and so it does if the expert is about right. A prior elicited as 1 to 3 "
    f"incurs {right:.2f} times Jeffreys' entropy risk when ω = 2, and {wrong:.1f} times when ω = 6 (n = 20).",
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
# {{ unreachable }}. Try `errorfn.Posterior(20, 0, errorfn.chi(2)).interval()`.
#
# </details>
#
# **4.** Find a prior with as small a posterior risk as you please, under all four losses at once. Is it any good?
#
# <details><summary>Solution</summary>
#
# Let $c$ and $d$ grow together. With `errorfn.Prior(c=20_000, d=10_000)`, $n = 20$ and a true $\omega$ of 2, the largest of the four
# posterior risks is {{ tiny }}. The prior has fixed $\omega$ near 1 and ignores the data, and its sampling risk under entropy
# loss is {{ large }}.
#
# </details>

# %% tags=["remove-cell"]
dogma = errorfn.Prior(c=20_000, d=10_000)
chapter.quote(
    unreachable=f"{Posterior(20, 0, errorfn.chi(2)).interval()[1]:.2f}",
    tiny=f"{max(reported(dogma, loss) for loss in LOSSES):.6f}",
    large=f"{sampling_risk(20, 2.0, dogma):.2f}",
)
