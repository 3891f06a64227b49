"""What an audit costs beyond the loop that a user would otherwise write, around a method of about 100 µs."""

import numpy as np
from harness import seconds, within

from calibayes import audit


def simulate(rng):
    mean = rng.normal()
    return rng.normal(mean, 1, 20), mean


def busy(steps):
    return sum(step * step for step in range(steps))


def bare_coverage(method, count):
    rng, hits = np.random.default_rng(1), 0
    for _ in range(count):
        data, truth = simulate(rng)
        lower, upper = method(data, 0.95)
        hits += lower <= truth <= upper
    return hits / count


def bare_ranks(method, count):
    rng, ranks = np.random.default_rng(1), []
    for _ in range(count):
        data, truth = simulate(rng)
        ranks.append((method(data, rng) < truth).sum())
    return ranks


def steps_to_fill(method, *arguments):
    """How much idle arithmetic brings a method to 100 µs on this machine."""
    own = seconds(lambda: [method(*arguments) for _ in range(200)]) / 200
    step = seconds(lambda: [busy(2000) for _ in range(200)]) / (200 * 2000)
    return int((100e-6 - own) / step)


def beside(work, ours, bare):
    # In turns, so that a change in the machine's load falls on both.
    timings = np.min([[seconds(ours, 1), seconds(bare, 1)] for _ in range(5)], axis=0)
    return within(work, "a bare Python loop", *timings, 1.2)


def measurements():
    def interval(x, level, steps=0):
        busy(steps)
        centre = x.sum() / 21
        return centre - 1.96 / 21**0.5, centre + 1.96 / 21**0.5

    def draws(x, rng, steps=0):
        busy(steps)
        return rng.normal(x.sum() / 21, 21**-0.5, 1000)

    rng = np.random.default_rng(1)
    interval.__defaults__ = (steps_to_fill(interval, simulate(rng)[0], 0.95),)
    draws.__defaults__ = (steps_to_fill(draws, simulate(rng)[0], rng),)

    count = int(audit.coverage(simulate, interval, rng=1).summary()["replications"][0])
    yield beside(
        f"audit.coverage of a 100 µs method, until it stops at {count:,} fits",
        lambda: audit.coverage(simulate, interval, rng=1).summary(),
        lambda: bare_coverage(interval, count),
    )
    yield beside(
        "audit.ranks of a 100 µs method, 5,000 fits of 1,000 draws",
        lambda: audit.ranks(simulate, draws, replications=5000, rng=1).summary(),
        lambda: bare_ranks(draws, 5000),
    )
