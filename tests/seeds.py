"""Execute the book under other seeds, and fail if any verdict changes: `make seeds ARGS="1 2 3"`."""

import logging
import os
import sys
from pathlib import Path

from calibayes.book import execution, ledger, parameters, sources
from calibayes.book.sources import BuildError


def flips(seed):
    notebooks = {chapter: sources.read(chapter) for chapter in sources.chapters()}
    values = parameters.resolve(notebooks, "paper", [{"seed": seed}])
    seeded = {chapter: notebook for chapter, notebook in notebooks.items() if "seed" in values[chapter]}
    try:
        records = execution.execute_all(
            seeded, values, Path("_build/.work/seeds").resolve(), os.cpu_count(), None
        )
    except BuildError as error:
        return [str(error)]
    listed = {claim.id: claim.verdict for claim in ledger.load()}
    checked = [claim for record in records for claim in record.claims]
    return [f"{claim.id} is {claim.verdict}" for claim in checked if claim.verdict != listed[claim.id]]


if __name__ == "__main__":
    logging.getLogger("calibayes").addHandler(logging.StreamHandler())
    logging.getLogger("calibayes").setLevel(logging.INFO)
    failed = False
    for seed in map(int, sys.argv[1:] or range(1, 11)):
        found = flips(seed)
        print(f"seed {seed}: {'; '.join(found) or 'no verdict changed'}", flush=True)
        failed |= bool(found)
    sys.exit(failed)
