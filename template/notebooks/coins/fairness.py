# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   profiles:
#     quick:
#       replications: 2000
# ---

# %% [markdown]
# # Is the coin fair?
#
# **Question.** How often does it land heads?

# %% tags=["remove-input"]
from calibayes import simulate
from calibayes.book import Chapter, Count, Seed

chapter = Chapter("coins/fairness")
chapter.reserve_answer()

# %% tags=["parameters"]
replications: Count = 10_000  # tosses
seed: Seed = 1


# %%
def toss(chance, count, generator):
    return {"heads": generator.random(count) < chance}


heads = simulate.summarize(toss, [0.5], replications, seed)[0]["heads"]
enough = replications >= 1000
chapter.confirm(
    "coins-fair",
    abs(heads.mean - 0.5) < simulate.tolerance() * heads.se,
    f"Heads came up in {heads.mean:.1%} of {replications:,} tosses.",
    decidable=enough,
)

# %% tags=["hide-input"]
judgement = "as a fair coin would" if enough else "but in too few tosses to judge"
chapter.answer(f"It landed heads {heads.mean:.1%} of the time, {judgement}.")
