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
#       replications: 3000
#     quick:
#       replications: 100
# ---

# %% [markdown]
# # Empirical Bayes for microarrays
#
# **Question.** Which of 3,051 genes differ between two kinds of leukaemia?

# %% tags=["remove-input"]
import warnings

import numpy as np
import pandas as pd
from scipy import integrate, stats

from calibayes import data, fdr, simulate
from calibayes.book import Chapter, Count, Seed
from calibayes.plots import fdr as fdr_plots
from calibayes.plots import style

chapter = Chapter("mutations/microarrays")
chapter.reserve_answer()

# %% [markdown]
# ## What the slides say
#
# [Klaus (2012)](../../book/references/mutations.bib#klaus2012) begins with the microarray data of [Golub et al. (1999)](../../book/references/mutations.bib#golub1999), to show the method that he will carry over
# to sequencing. The steps are: normalise, give each gene a score, fit a null law to the bulk of the scores, and keep the
# genes whose local false discovery rate is low. Our copy has the text of the slides but none of their figures, so we
# draw each kind afresh. This chapter uses the real data.

# %% tags=["parameters"]
replications: Count = 300  # shuffles of the patients' labels
seed: Seed = 2012  # of those shuffles

# %% [markdown]
# ## The data
#
# The samples are acute lymphoblastic (ALL) and acute myeloid (AML) leukaemias. The values are log expression levels,
# already normalised so that each sample has mean 0 and variance 1.

# %%
golub, classes = data.load("golub"), data.load("golub_classes")
levels = golub[classes["sample"]].to_numpy()
is_all = (classes["class"] == "ALL").to_numpy()
first, second = levels[:, is_all], levels[:, ~is_all]
chapter.confirm(
    "mutations-golub-sizes",
    (first.shape, second.shape) == ((3051, 27), (3051, 11)),
    f"The data have {len(levels):,} genes in {levels.shape[1]} samples: {first.shape[1]} ALL and {second.shape[1]} AML.",
)

# %% [markdown]
# Slide 5 puts normalisation first. Chips differ in overall brightness and contrast, and if that goes with the groups,
# every gene seems to differ. The raw chips are not in our copy, so we make such a flaw: the AML chips get an offset of 0.3
# and a fifth more contrast. Standardising each chip should undo it.


# %%
def t_scores(matrix):
    return stats.ttest_ind(matrix[:, is_all], matrix[:, ~is_all], axis=1).statistic


flawed = np.where(is_all, levels, 0.3 + 1.2 * levels)
shift = np.median(t_scores(flawed) - t_scores(levels))
left = abs(t_scores(stats.zscore(flawed, ddof=1)) - t_scores(levels)).max()
chapter.confirm(
    "mutations-normalise-first",
    abs(shift) > 1 and left < 1e-3,
    f"The flaw moves the typical t-score by {shift:.1f}. After normalising, no score is off by more than {left:.0e}.",
)

# %% [markdown]
# ## Four scores
#
# Each score compares ALL with AML. The *fold change* is the difference of the means. The *t-score* divides it by its
# standard error, $s\sqrt{1/n_1 + 1/n_2}$, where $n_1$ and $n_2$ are the groups' sizes and $s^2$ is the pooled variance,
# on $d = n_1 + n_2 - 2$ degrees of freedom. The *Wilcoxon
# score* is the standardised sum of one group's ranks.
#
# The *moderated t-score* of [Smyth (2004)](../../book/references/mutations.bib#smyth2004) is the slides' first use of empirical Bayes. Give the genes' precisions a gamma
# prior, with mean $1/s_0^2$ and worth $d_0$ observations, and estimate those two numbers from all the genes. The
# posterior mean of a gene's precision is then the reciprocal of
#
# $$\tilde s^2 = \frac{d_0 s_0^2 + d\, s^2}{d_0 + d},$$
#
# which replaces $s^2$. It stops a gene from ranking highly just because its variance came out small.

# %%
moderated = fdr.moderated_t(first, second)
scores = pd.DataFrame(
    {
        "fold change": fdr.fold_change(first, second),
        "t": fdr.pooled_t(first, second),
        "moderated t": moderated.t,
        "Wilcoxon": fdr.wilcoxon(first, second),
    }
)

# %% [markdown]
# SciPy checks the t and Wilcoxon scores. For the moderated score we integrate one gene's posterior numerically, and
# confirm that the fitted prior reproduces the mean and variance of $\ln s^2$.

# %%
t = scores["t"].to_numpy()
t_error = np.abs(t - stats.ttest_ind(first, second, axis=1).statistic).max()
rank_p = stats.mannwhitneyu(
    first, second, axis=1, use_continuity=False, method="asymptotic"
).pvalue
rank_error = np.abs(2 * stats.norm.sf(scores["Wilcoxon"].abs()) - rank_p).max()

variances = (26 * first.var(axis=1, ddof=1) + 10 * second.var(axis=1, ddof=1)) / 36
grid = np.geomspace(1e-4, 1e3, 2000)
prior = stats.gamma.pdf(
    grid,
    moderated.prior_df / 2,
    scale=2 / (moderated.prior_df * moderated.prior_variance),
)
weights = grid * prior * stats.gamma.pdf(variances[0], 18, scale=1 / (18 * grid))
by_integration = t[0] * np.sqrt(variances[0] * np.average(grid, weights=weights))
implied = grid * stats.f.pdf(
    grid, 36, moderated.prior_df, scale=moderated.prior_variance
)
moments = (
    np.average(np.log(grid), weights=implied),
    np.cov(np.log(grid), aweights=implied, ddof=0),
)

# %%
chapter.confirm(
    "mutations-four-scores",
    max(t_error, rank_error, abs(by_integration - moderated.t[0])) < 1e-9
    and np.allclose(
        moments, [np.log(variances).mean(), np.log(variances).var(ddof=1)], atol=1e-6
    )
    and np.allclose(scores["fold change"], t * np.sqrt(variances * (1 / 27 + 1 / 11))),
    f"The scores match SciPy and direct integration. The fitted prior is worth {moderated.prior_df:.2f} degrees of freedom "
    f"at variance {moderated.prior_variance:.4f}. The four rankings correlate at {scores.corr('spearman').min().min():.2f} or more.",
)

# %% [markdown]
# Slide 8 is "given $k \le 2$ groups". A general treatment would say $k \ge 2$, but the words hold as they stand: each
# of the four scores compares two groups, and no more. Further groups need the $F$ statistic, of which $t^2$ is the
# two-group case.

# %%
f_error = np.abs(stats.f_oneway(first, second, axis=1).statistic - t**2).max()
chapter.confirm(
    "mutations-number-of-groups",
    classes["class"].nunique() <= 2 and f_error < 1e-9,
    f"The data have {classes['class'].nunique()} groups, and for them the t-score loses nothing: F equals t² to {f_error:.0e}.",
)

# %% [markdown]
# Slide 10 lists eight leading genes. They are the eight with the largest *signed* t-score, so all are higher in ALL.
# The strongest differences of all lie the other way, and are not on the list.

# %%
order = np.argsort(-t)
leading = scores.iloc[order[:8]].set_index(golub["name"].iloc[order[:8]].rename("gene"))
chapter.table(
    leading,
    "The eight genes with the largest t-scores.",
    name="mutations-golub-leading",
    digits=3,
)

# %%
on_slide = [
    "C-myb",
    "Macmarcks",
    "RETINOBLASTOMA BINDING PROTEIN P48",
    "TCF3",
    "Inducible protein mRNA",
    "CCND3",
    "MYL1",
    "SPTAN1",
]
chapter.confirm(
    "mutations-leading-genes",
    all(
        name.startswith(start)
        for name, start in zip(leading.index, on_slide, strict=True)
    ),
    f"The eight largest pooled t-scores (ALL minus AML) belong to these genes, in this order. They run from {t[order[0]]:.2f} "
    f"to {t[order[7]]:.2f}; the most negative score is {t.min():.2f}.",
)

# %% tags=["hide-input"]
fig, ax = style.subplots(height=4)
shown = stats.zscore(levels[np.r_[order[:25], order[-25:]]], axis=1)
image = ax.imshow(
    shown, aspect="auto", cmap="RdBu_r", vmin=-3, vmax=3, interpolation="nearest"
)
ax.axvline(26.5, color=style.INK, linewidth=1)
ax.set_xticks([13, 32], ["ALL", "AML"])
ax.set_yticks([12, 37], ["highest t", "lowest t"], rotation=90, va="center")
ax.set(xlabel="Samples", ylabel="Genes")
fig.colorbar(image, label="Standardised expression")
chapter.figure(
    fig,
    "The 25 genes at each end of the ranking separate the two leukaemias.",
    "A heat map in four blocks: the top genes are high in ALL and low in AML, and the bottom genes the reverse.",
)

# %% [markdown]
# ## Many tests
#
# Two true hypotheses, each tested at 5%, both survive with probability $0.95^2$. That assumes independent tests. We
# integrate the joint normal law of two scores to see what correlation does.


# %%
def both_survive(correlation):
    edge, rest = stats.norm.isf(0.025), np.sqrt(1 - correlation**2)

    def given_first(z):
        other = stats.norm(correlation * z, rest)
        return stats.norm.pdf(z) * (other.cdf(edge) - other.cdf(-edge))

    return integrate.fixed_quad(given_first, -edge, edge, n=60)[0]


# %%
chapter.confirm(
    "mutations-two-tests",
    np.isclose(both_survive(0), 0.9025, rtol=1e-9)
    and both_survive(0) < both_survive(0.9) < 0.95,
    f"The chance is {both_survive(0):.4f} for independent tests, and {both_survive(0.9):.4f} when their scores correlate at 0.9.",
)

# %% [markdown]
# ## The empirical null
#
# Most genes should be null, so the centre of the histogram shows the null law ([Efron, 2004](../../book/references/mutations.bib#efron2004)). Slide 12 takes it to
# be $N(0, 0.6^2)$, as we read our copy's "0.62". The axes that survive from slide 11 agree: their labels run from $-2$ to 1,
# and up to a density of 0.8. But the t-scores that give the slides' own list of genes are far wider, so the figure used
# another scale, which we cannot recover. The fold change
# is on roughly that scale, so we show it too, and a normal null fitted to the quartiles of $t$. A null with distribution function $F_0$ gives the score $x$ the
# p-value $2 - 2F_0(|x|)$.

# %%
bulk = stats.norm(np.median(t), stats.iqr(t, scale="normal"))
standardised = {
    "t, with N(0, 0.6²)": t / 0.6,
    "fold change, with N(0, 0.6²)": scores["fold change"] / 0.6,
    "t, with the fitted null": (t - bulk.mean()) / bulk.std(),
}
two_sided = {name: 2 * stats.norm.sf(abs(x)) for name, x in standardised.items()}
two_sided["t, with Student's null"] = 2 * stats.t.sf(abs(t), 36)

# %% tags=["hide-input"]
fig, axes = style.subplots(1, 2)
for ax, name in zip(axes, ["t", "fold change"], strict=True):
    ax.hist(scores[name], 50, density=True, color=style.GREY, alpha=0.5)
    x = np.linspace(scores[name].min(), scores[name].max(), 400)
    ax.plot(x, stats.norm.pdf(x, scale=0.6), color=style.GREEN, label="N(0, 0.6²)")
    ax.set(xlabel=name, ylabel="Density")
x = np.linspace(t.min(), t.max(), 400)
axes[0].plot(x, bulk.pdf(x), "--", color=style.RED, label="fitted null")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
chapter.figure(
    fig,
    "N(0, 0.6²) is far narrower than our t-scores, and somewhat wider than the fold changes. The slides' own scale is not stated.",
    "Two histograms with the same normal curve. It is a thin spike over the t-scores, and lower and wider than the fold changes.",
)

fig, axes = style.subplots(2, 2, sharex=True)
for ax, (name, p) in zip(axes.flat, two_sided.items(), strict=True):
    ax.hist(p, np.linspace(0, 1, 21), density=True, color=style.BLUE)
    ax.axhline(1, color=style.INK, linestyle=":", linewidth=1.2)
    ax.set(title=name, xlabel="p-value", ylabel="Density")
chapter.figure(
    fig,
    "The p-values under four nulls. Real differences, or a null that is too narrow, pile up at 0. A null that is too wide makes a peak at 1, like the one that slide 13 describes.",
    "Four histograms. Two have a tall bar at zero, one rises steadily towards one, and one is nearly flat.",
)

# %%
chapter.unverifiable(
    "mutations-null-width",
    f"The scale of the slides' scores is not stated. The peak of N(0, 0.6²), {stats.norm.pdf(0, scale=0.6):.2f}, suits slide 11's axes. "
    f"The quartiles of the pooled t-scores suggest a standard deviation of {bulk.std():.2f}.",
)

# %% [markdown]
# Slide 13 says both that a peak at 1 shows signal and that it is an artefact. The first is a slip for a peak at 0. We
# can see all three cases without random numbers, by spacing scores evenly through their quantiles.

# %%
even = stats.norm.ppf((np.arange(40_000) + 0.5) / 40_000)
cases = {
    "the right null": 0.6 * even,
    "a null that is too wide": 0.4 * even,
    "signal": 0.6 * (even + 2.5),
}
pvalues = [2 - 2 * stats.norm.cdf(abs(x), scale=0.6) for x in cases.values()]

# %%
flat, too_wide, signal = (np.histogram(p, 20, (0, 1), density=True)[0] for p in pvalues)
chapter.confirm(
    "mutations-uniform-pvalues",
    np.abs(flat - 1).max() < 2e-3,
    f"For scores that follow F₀, the 20 bars of the histogram have heights from {flat.min():.3f} to {flat.max():.3f}.",
)
chapter.erratum(
    "mutations-peak-shows-signal",
    (np.diff(signal) < 0).all(),
    f"Read 0 for 1: the same slide goes on to call the peak at 1 an artefact. For scores shifted by 2.5 standard deviations, the density is {signal[0]:.1f} in the first bar and {signal[-1]:.2f} in the last.",
)
chapter.confirm(
    "mutations-peak-is-artefact",
    too_wide[-1] > 1.4 and too_wide[0] < 1,
    f"With no signal, a null that is half as wide again as the scores gives a density of {too_wide[-1]:.2f} next to 1 and {too_wide[0]:.2f} next to 0.",
)

# %% [markdown]
# ## The local false discovery rate
#
# Suppose that a share $\eta_0$ of the genes are null, and that all the p-values together have density $f$. A null
# p-value has density 1, so Bayes' theorem gives
#
# $$\operatorname{fdr}(p) = P(\text{null} \mid p) = \frac{\eta_0}{f(p)} .$$
#
# Both parts can be estimated from the p-values alone. To check this we mix 40,000 nulls with 10,000 shifted scores,
# and compare the estimate with the share of nulls that we count in each band of p-values.

# %%
mixed = 2 * stats.norm.sf(np.abs(np.r_[even, even[2::4] + 3]))
fitted = fdr.fit_pvalues(mixed)

# %%
bands = (
    pd.DataFrame(
        {
            "counted": np.arange(mixed.size) < even.size,
            "η₀/f(p)": fitted.null_proportion / fitted.density(mixed),
            "lfdr": fitted.lfdr,
        }
    )
    .groupby(pd.cut(mixed, [0, 0.001, 0.01, 0.03, 0.1, 0.3, 1]))
    .mean()
)
chapter.table(
    bands.rename(index=str).rename_axis("p-values"),
    "The share of nulls in each band: counted, by the formula, and as the library reports it.",
    digits=3,
)
gap = bands.sub(bands["counted"], axis=0).abs().to_numpy().max()
chapter.confirm(
    "mutations-local-fdr",
    gap < 0.03,
    f"With uniform null p-values, the estimate of η₀/f(p) is within {gap:.3f} of the counted share of nulls in all {len(bands)} bands.",
)

# %% [markdown]
# ## Why one null finds hundreds of genes, and the other none
#
# Convert each t-score to the z-score with the same tail area. In theory a null z-score is $N(0, 1)$.

# %%
z = fdr.z_from_t(t, df=36)
# The library warns that the two nulls disagree, which is the subject of this section.
with warnings.catch_warnings(action="ignore", category=fdr.DoubtfulNullWarning):
    fits = {null: fdr.fit(z, null=null) for null in ("theoretical", "empirical")}
calls = {null: int(np.sum(fit.lfdr < 0.2)) for null, fit in fits.items()}

# %% tags=["hide-input"]
fig, axes = style.subplots(2, 2, sharex=True, sharey="row")
for (top, bottom), (null, fit) in zip(axes.T, fits.items(), strict=True):
    fdr_plots.draw_fit(top, fit)
    fdr_plots.draw_lfdr(bottom, fit)
    top.set(title=f"{null.capitalize()} null", xlabel="", ylim=(0, 0.24))
    bottom.set(xlabel="z-score", xlim=(-7.5, 7.5))
fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
chapter.figure(
    fig,
    "The same z-scores under both nulls. N(0, 1) can account for only half of them. A null twice as wide accounts for all.",
    "Left: a narrow null under a wide histogram, and a local fdr that falls on both sides. Right: a null that fills the histogram, and a local fdr that stays at one.",
)

# %% [markdown]
# The scores form one smooth hump, about twice as wide as the theory says, with nothing standing out from it. Why is
# it so wide? Genes are correlated, and that alone can widen or narrow one study's histogram. Shuffling the labels of the
# samples keeps the correlation and destroys any real difference, so it shows how much.


# %%
def trial(_, count, generator):
    labels = generator.permuted(np.tile(is_all, (count, 1)), axis=1)
    scored = (fdr.pooled_t(levels[:, each], levels[:, ~each]) for each in labels)
    return {"width": np.array([fdr.z_from_t(each, 36).std() for each in scored])}


(shuffled,) = simulate.collect(trial, [None], max(replications, 2), seed)
widths = shuffled["width"]

# %% tags=["hide-input"]
fig, ax = style.subplots(height=2.8)
ax.hist(widths, np.arange(0.6, 2.2, 0.04), color=style.GREY, label="labels shuffled")
ax.axvline(z.std(), color=style.RED, label="real labels")
ax.set(xlabel="Standard deviation of the z-scores", ylabel="Shuffles")
ax.legend(loc="upper center")
chapter.figure(
    fig,
    "How far correlation between genes alone moves the width, beside the width with the real labels.",
    "A histogram of the widths after shuffling, and a vertical line at two.",
)
mean_width = simulate.Tally.of(widths)
chapter.table(
    pd.DataFrame(
        {
            "labels": ["shuffled", "real"],
            "width": [mean_width.mean, z.std()],
            "width_se": [mean_width.se, 0.0],
        }
    ),
    "The mean standard deviation of the z-scores.",
    name="mutations-golub-shuffles",
    digits=3,
)

# %%
student = two_sided["t, with Student's null"]
storey = 2 * np.mean(student > 0.5)
theory, wide = fits["theoretical"], fits["empirical"]
listed = (
    storey * np.sort(stats.false_discovery_control(student))[calls["theoretical"] - 1]
)
chapter.confirm(
    "mutations-golub-two-nulls",
    np.allclose(2 * stats.norm.sf(abs(z)), student)
    and abs(theory.null_proportion - storey) < 0.05
    and 800 < calls["theoretical"] < 1000
    and abs(theory.summary(0.2).fdr[0] / listed - 1) < 0.15
    and abs(wide.null_width / z.std() - 1) < 0.02
    and calls["empirical"] < 30,
    f"The theoretical null calls {calls['theoretical']} genes, with a null share of {theory.null_proportion:.2f} (counting the "
    f"p-values above ½ gives {storey:.2f}). The empirical null has width {wide.null_width:.2f} and calls {calls['empirical']}.",
)
as_wide = np.mean(widths >= z.std())
chapter.confirm(
    "mutations-golub-width-is-real",
    as_wide < 0.05,
    f"The z-scores have standard deviation {z.std():.2f}. In {widths.size:,} shuffles it ran from {widths.min():.2f} to {widths.max():.2f}.",
    decidable=replications >= 100,
)
chapter.unverifiable(
    "mutations-golub-figures",
    "The figures are missing from our copy, and the scale of their scores is not stated. We draw the same kinds from the real data.",
)

# %% [markdown]
# ## Verdict
#
# The theoretical null asks *does this gene differ at all?* The empirical null assumes that nearly all genes are null,
# takes the whole hump as noise, and asks *does this gene stand out from the rest?*
#
# The slides' method is sound. We found one slip of the pen, and one scale that we cannot recover. But the choice of null
# is a scientific decision, and a report should state it.

# %% tags=["hide-input"]
if replications >= 100 and as_wide < 0.05:
    chapter.write(
        f"The width is not chance. An estimated {1 - theory.null_proportion:.0%} or more of the genes differ somewhat between these "
        "two groups, whether through the disease or through how the samples were gathered and handled. The scores cannot tell those apart."
    )
else:
    chapter.write(
        f"These {widths.size} shuffles cannot rule out that correlation alone made the hump so wide."
    )
finding = (
    f"Of {len(levels):,} leukaemia genes, {calls['theoretical']} have a local false discovery rate below 0.2 against the textbook null. "
    f"Against a null fitted to the genes themselves, {calls['empirical'] or 'none'} do."
)
chapter.quote(finding=finding)
chapter.answer(
    f"It depends on what counts as no difference. {finding} The two nulls ask different questions, and both answers are right."
)
