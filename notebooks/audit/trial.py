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
#       data_sets: 2000
#     quick:
#       data_sets: 40
# ---

# %% [markdown]
# # Our own methods on trial
#
# **Question.** Real data break a method's assumptions in ordinary ways. Do this book's methods still keep their
# promises then, and do the routines that you would otherwise use?

# %% tags=["remove-input"]
import numpy as np
import pandas as pd
from scipy import stats

from calibayes import simulate, trial
from calibayes.book import Annotated, Chapter, Count, Field, Seed
from calibayes.plots import audit as plots
from calibayes.trial import errorfn, fdr, lomax, mutations, regression

chapter = Chapter("audit/trial")
chapter.reserve_answer()

# %% tags=["kinds", "remove-cell"]
DataSets = Annotated[Count, Field(ge=10)]

# %% tags=["parameters"]
data_sets: DataSets = 200  # for each cell; a dear routine gets fewer
seed: Seed = 95  # of the simulated data

# %% [markdown]
# ## The rules
#
# Each method makes a promise about how often it is wrong: a 95% interval misses 5% of the time, and a list of
# discoveries holds a stated share of false ones. We run it with its default settings, beside the usual routines, on the
# same data sets. Those routines make no promise outside their own assumptions, so a failure is no fault of theirs.
# It is what you would get by using them there.
#
# A cell **fails** if its 95% bounds show that it is wrong more than 1.3 times as often as it promises, which is 6.5%
# for a promise of 5%. Otherwise it **holds** if they show that it is wrong less than twice as often. The rest are
# **undecided**. This is a coarser test than [a full audit](tutorial.py), which needs thousands of fits for each cell.
# Raise `data_sets` to decide more.

# %%
methods = [lomax, errorfn, regression, fdr, mutations]
rows = pd.concat(
    [method.rows(data_sets, seed) for method in methods], ignore_index=True
)
table = trial.judged(rows)

# %% tags=["hide-input"]
chapter.figure(
    plots.trial(table),
    caption="How often each routine is wrong, with 95% bounds. The upright line is what it promises, and left of that "
    "is safe. Ours is blue. The axis is stretched near zero.",
    alt="For each task, a row for each departure, with a mark for our method and one for each usual routine.",
    name="audit-trial",
)

# %% tags=["hide-input"]
ours, theirs = table[table["ours"]], table[~table["ours"]]


def tally(cells):
    holds, undecided, fails = (
        sum(cells["verdict"] == word) for word in ("holds", "undecided", "fails")
    )
    return (
        f"hold in {holds or 'none'} of {len(cells)} cells and fail in {fails or 'none'}"
        + (f", with {undecided} undecided" if undecided else "")
    )


def listed(cells):
    return "".join(
        f"\n- `{cell.routine}`, for “{cell.task}” under “{cell.departure}”, is wrong {cell.wrong:.1%} of the time "
        f"({cell.lower:.1%} to {cell.upper:.1%}), and promises {100 * cell.promised:g}%."
        for cell in cells.itertuples()
    )


failing = ours[ours["verdict"] == "fails"]
finding = f"On trial under ordinary departures from their assumptions, our methods {tally(ours)}. The usual routines {tally(theirs)}."
chapter.quote(finding=finding)
if len(failing):
    worst = failing.loc[(failing["wrong"] / failing["promised"]).idxmax()]
    chapter.write(f"**Where ours fail.**\n{listed(failing)}")
    chapter.answer(
        f"Not everywhere. {finding} Our worst failure is `{worst['routine']}` under “{worst['departure']}”: "
        f"it is wrong {worst['wrong']:.0%} of the time, and promises {100 * worst['promised']:g}%."
    )
else:
    nearest = ours.loc[[(ours["lower"] / ours["promised"]).idxmax()]]
    chapter.write(
        f"**No cell of ours is shown to fail.** This one comes nearest.\n{listed(nearest)}"
    )
    chapter.answer(
        f"{'Ours do.' if (ours['verdict'] == 'holds').all() else 'None of ours is shown to fail.'} {finding}"
    )

# %% [markdown]
# ## The figures
#
# It is easy to be safe by being vague, so the table also gives each routine's *sharpness*. For an interval that is its
# width, and less is better. For a list of discoveries it is the share of real effects found, and more is better.

# %% tags=["hide-input"]
columns = [
    "task",
    "departure",
    "routine",
    "verdict",
    "measure",
    "nominal",
    "achieved",
    "achieved_se",
]
chapter.table(
    table[[*columns, "sharpness", "sharpness_se", "replications"]],
    "Every cell of the trial, with standard errors.",
    name="audit-trial",
    digits=3,
    labels={"replications": "data sets"},
    noisy=["verdict"],
)

# %% [markdown]
# ## Checks of the trial itself
#
# Whatever happens under a departure, a method must keep its promise when there is none.

# %%
plain = ours[ours["departure"] == "none"]
count, ratio = plain["replications"], plain["wrong"] / plain["promised"]
most = stats.binom.isf(simulate.FALSE_ALARM / len(plain), count, plain["promised"])
chapter.confirm(
    "audit-trial-no-departure",
    set(plain["task"]) == set(ours["task"])
    and all(count * plain["wrong"] < most + 0.5),
    f"In {len(plain)} tasks, our methods are wrong at most {ratio.max():.2f} times "
    "as often as they promise, which chance can explain.",
)

# %% [markdown]
# The bounds behind each verdict are Wilson's: at either bound, the figure lies just as many standard errors away as
# Student's $t$ allows.

# %%
noisy = table[table["achieved_se"] > 0]
misses = np.where(
    noisy["measure"] == "coverage", 1 - noisy["achieved"], noisy["achieved"]
)
ends = noisy[["lower", "upper"]].to_numpy().T
errors_at_ends = noisy["achieved_se"].to_numpy() * np.sqrt(
    ends * (1 - ends) / (misses * (1 - misses))
)
allowed = stats.t.ppf([[0.025], [0.975]], np.maximum(noisy["replications"] - 1, 1))
chapter.confirm(
    "audit-trial-bounds",
    np.allclose((ends - misses) / errors_at_ends, allowed),
    f"So it is in all {len(noisy)} cells whose standard error is not zero.",
)

# %% [markdown]
# A cell means nothing unless its data have the truth that it is scored against, and its peer is what it claims to be. We
# try each on one large, fixed sample. The bootstrap's quick fit should be SciPy's, and the χ² interval has a known mean width.

# %%
rng = np.random.default_rng(0)
spreads = [draw(rng, (2000, 50)).std() for draw in errorfn.DEPARTURES.values()]
lines = {
    name: stats.linregress(*pd.concat(draw(rng) for _ in range(100)).to_numpy().T)
    for name, draw in regression.DEPARTURES.items()
    if "miscoded" not in name
}
shares = [
    (tail.law.sf(tail.isf(0.01) + tail.law.ppf(tail.above)), 0.01 * (1 - tail.above))
    for tail in lomax.DEPARTURES.values()
]
quick, slow = [], []
for xi in (-0.3, 0.5):
    x = stats.genpareto.rvs(xi, size=100, random_state=rng)
    quick += [*lomax.likeliest_quantiles(x, x < 0, np.ones((1, 100)))]
    slow += [stats.genpareto.ppf(0.99, *stats.genpareto.fit(x, floc=0))]
exact = rows.query("routine == 'χ² interval' and departure == 'none'").iloc[0]
width = stats.chi.mean(49) * -np.diff(1 / np.array(stats.chi.interval(0.95, 49)))[0]
allowed = stats.t.isf(simulate.FALSE_ALARM / 2, data_sets - 1) * exact["sharpness_se"]
chapter.confirm(
    "audit-trial-truths",
    np.allclose(spreads, 1, atol=0.02)
    and all(abs(line.slope - 1) < 0.1 for line in lines.values())
    and np.allclose(*np.transpose(shares))
    and np.allclose(quick, slow, rtol=0.02)
    and abs(exact["sharpness"] - width) < allowed,
    "The standard deviations, slopes and quantiles are those that the cells are scored against, and both peers agree.",
)

# %% [markdown]
# The trial covers only the departures that we thought of. [Audit the method](tutorial.py) on the ones that you fear.
