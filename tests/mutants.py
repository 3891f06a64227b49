"""Do the book's checks bite? `make mutants ARGS="--count 100 --seed 1"` (Linux or macOS)

Swaps one arithmetic operator at a time, drawn at random from the lines of the statistical library that
the book executes, and runs the chapters that execute that line.
"""

import argparse
import ast
import os
import random
import re
import signal
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from io import StringIO
from multiprocessing import get_context
from pathlib import Path

LIBRARY = Path(find_spec("calibayes").origin).parent
PACKAGES = ("audit", "errorfn", "fdr", "lomax", "mutations", "papers", "regression", "simulate", "trial")
SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
TARGET = 0.95
NUMBER = r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?"
FIGURE = re.compile(rf"({NUMBER})(?: ± ({NUMBER}))?")

# Each trial gets a fresh process, forked from one that has imported everything but the library.
PROCESSES = get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["scipy.stats", "pandas", "sympy", "statsmodels.api", "matplotlib.figure", "jupytext", "pydantic"]
)


def operators(tree):
    return [n for n in ast.walk(tree) if isinstance(n, ast.BinOp | ast.AugAssign) and type(n.op) in SWAPS]


def plant(file, number):
    """Make the next import of the file swap its operator of that number."""
    tree = ast.parse(file.read_bytes())
    node = operators(tree)[number]
    node.op = SWAPS[type(node.op)]()
    usual = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: (
        compile(tree, file, "exec") if loader.path == str(file) else usual(loader, name)
    )


def execute(chapter):
    """The text of a chapter's outputs."""
    from calibayes.book import chapter as machinery
    from calibayes.book import sources
    from calibayes.display import html

    shown = []
    html.image = lambda *arguments: ""
    machinery._display = lambda bundle, *_, **record: shown.append(next(iter(bundle.values())))
    variables = {"__name__": "__main__"}
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()), warnings.catch_warnings(action="ignore"):
        for cell in sources.read(chapter).cells:
            if cell.cell_type == "code":
                exec(cell.source, variables)
    return re.sub(r"<[^>]*>", " ", "\n".join(shown))


def survey(chapter):
    """A chapter's text, its seconds, and the lines of the library that it executes."""
    lines, folders = set(), tuple(str(LIBRARY / package) for package in PACKAGES)

    def trace(frame, event, argument):
        if frame.f_code.co_filename.startswith(folders):
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return trace

    sys.settrace(trace)
    return execute(chapter), time.process_time(), lines


def moved(before, after):
    """The first figure that moved by more than its standard error or, if it has none, by 1%."""
    old, new = list(FIGURE.finditer(before)), list(FIGURE.finditer(after))
    for was, now in zip(old, new, strict=False):
        a, b, error = (float(text.replace(",", "")) for text in (was[1], now[1], was[2] or "0"))
        # Smaller numbers are the residuals of checks, not findings.
        if max(abs(a), abs(b)) >= 1e-3 and abs(a - b) > (error or abs(a) / 100):
            return f"{' '.join(before[max(0, was.start() - 60) : was.end()].split())} became {now[1]}"
    return "the number of figures changed" if len(old) != len(new) else None


def try_swap(file, number, chapters):
    plant(file, number)
    change = None
    for chapter, (text, seconds, _) in chapters:
        signal.setitimer(signal.ITIMER_PROF, 10 + 5 * seconds)
        try:
            mutated = execute(chapter)
        except Exception as error:
            return "stopped", f"{chapter}: {type(error).__name__}"
        change = change or ((figure := moved(text, mutated)) and f"{chapter}: {figure}")
    return ("SURVIVED", change) if change else ("harmless", "")


def answer(pipe, function, *arguments):
    pipe.send(function(*arguments))


def apart(function, *arguments):
    ours, theirs = PROCESSES.Pipe(duplex=False)
    PROCESSES.Process(target=answer, args=(theirs, function, *arguments), daemon=True).start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        return "stopped", "it ran out of time or memory"


def sites(surveys, packages):
    """Each operator that the book executes, with the chapters that do, the cheapest first."""
    by_cost = sorted(surveys.items(), key=lambda item: item[1][1])
    for file in sorted(file for package in packages for file in (LIBRARY / package).rglob("*.py")):
        for number, node in enumerate(operators(ast.parse(file.read_bytes()))):
            line = (str(file), node.lineno)
            if chapters := [(name, (*found[:2], None)) for name, found in by_cost if line in found[2]]:
                yield (
                    f"{file.relative_to(LIBRARY)}:{node.lineno} {ast.unparse(node)[:70]}",
                    (file, number, chapters),
                )


def main():
    from calibayes.book import sources

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    options = parser.parse_args()
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))

    outcomes = []
    with ThreadPoolExecutor(options.jobs) as pool:
        surveys = dict(
            zip(sources.chapters(), pool.map(partial(apart, survey), sources.chapters()), strict=True)
        )
        if failed := [name for name, found in surveys.items() if len(found) != 3]:
            sys.exit(f"These fail with no swap at all: {', '.join(failed)}")
        candidates = list(sites(surveys, options.packages))
        drawn = random.Random(options.seed).sample(candidates, min(options.count, len(candidates)))
        results = pool.map(lambda site: apart(try_swap, *site[1]), drawn)
        for (place, _), (outcome, detail) in zip(drawn, results, strict=True):
            outcomes.append(outcome)
            print(f"{outcome:8} {place}  | {detail}", flush=True)

    stopped, survived = outcomes.count("stopped"), outcomes.count("SURVIVED")
    share = stopped / max(stopped + survived, 1)
    print(
        f"{len(drawn)} swaps of {len(candidates)}: {stopped} stopped the build, {survived} moved a figure "
        f"unnoticed, and {outcomes.count('harmless')} moved none. Caught: {share:.1%} (target {TARGET:.0%})."
    )
    sys.exit(share < TARGET)


if __name__ == "__main__":
    main()
