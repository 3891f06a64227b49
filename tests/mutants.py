"""Do the book's checks bite? `make mutants ARGS="--count 100 --seed 1"` (Linux or macOS)

Swaps one arithmetic operator at a time, drawn at random from those of the statistical library that
the book executes, and runs the chapters that execute it. The swap stops the build if one of them raises.
"""

import argparse
import ast
import builtins
import os
import pickle
import random
import re
import signal
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from io import StringIO
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

LIBRARY = Path(find_spec("calibayes").origin).parent
ROOT = Path(__file__).parents[1]
SURVEYS = ROOT / "_build" / "mutants"
PACKAGES = ("audit", "errorfn", "fdr", "lomax", "mutations", "papers", "regression", "simulate", "trial")
SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
TARGET = 0.95
# A slow build might still have finished, so this counts neither way.
UNFINISHED = "hung", "it ran out of time or memory"
NUMBER = r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?"
FIGURE = re.compile(rf"({NUMBER})(?: ± ({NUMBER}))?")

# Each trial gets a fresh process, forked from one that has imported everything but the library.
PROCESSES = get_context("forkserver")
HEAVY = "scipy.stats scipy.signal pandas sympy statsmodels.api matplotlib.pyplot jupytext pydantic formulaic"
PROCESSES.set_forkserver_preload(HEAVY.split())


class Survey(NamedTuple):
    chapter: str
    text: str
    seconds: float
    executed: set[tuple[str, int]]
    inputs: list[Path]
    fingerprint: list[str]


def files(parts):
    """The source files of these packages or modules, such as ``lomax`` or ``lomax/risk``."""
    return sorted(
        {f for part in parts for f in (*LIBRARY.glob(f"{part}/**/*.py"), *LIBRARY.glob(f"{part}.py"))}
    )


def operators(tree):
    return [n for n in ast.walk(tree) if isinstance(n, ast.BinOp | ast.AugAssign) and type(n.op) in SWAPS]


def on_import(targets, change):
    """Make the import of these files call ``change(file, number, operator)`` for each of their operators."""
    usual = SourceFileLoader.get_code

    def get_code(loader, name):
        if (file := Path(loader.path)) not in targets:
            return usual(loader, name)
        tree = ast.parse(file.read_bytes())
        for number, node in enumerate(operators(tree)):
            change(file, number, node)
        return compile(ast.fix_missing_locations(tree), file, "exec")

    SourceFileLoader.get_code = get_code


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


def fingerprint(inputs):
    return [file.exists() and sha256(file.read_bytes()).hexdigest() for file in inputs]


def survey(chapter):
    """Run a chapter as it is, and note which operators it executes."""

    def mark(file, number, node):
        # The right operand b becomes `_executed.add(...) or b`, which is b.
        field = "right" if isinstance(node, ast.BinOp) else "value"
        note = ast.parse(f"_executed.add(({str(file)!r}, {number}))", mode="eval").body
        setattr(node, field, ast.BoolOp(ast.Or(), [note, getattr(node, field)]))

    builtins._executed = executed = set()
    on_import(set(files(PACKAGES)), mark)
    text = execute(chapter)
    modules = [module for name, module in sys.modules.items() if name.partition(".")[0] == "calibayes"]
    inputs = [Path(module.__file__) for module in modules if module.__file__]
    inputs += [ROOT / "notebooks" / f"{chapter}.py", Path(__file__)]
    return Survey(chapter, text, time.process_time(), executed, inputs, fingerprint(inputs))


def surveyed(chapter):
    """A chapter's survey, which is kept until the chapter or a module that it imports changes."""
    file = SURVEYS / f"{chapter}.pickle"
    if file.exists():
        kept = Survey(*pickle.loads(file.read_bytes()))
        if fingerprint(kept.inputs) == kept.fingerprint:
            return kept
    if (found := apart(survey, chapter)) is None:
        sys.exit(f"{chapter} fails with no swap at all.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(pickle.dumps(tuple(found)))
    return found


def moved(before, after):
    """The first figure that moved by more than its standard error or, if it has none, by 1%.

    A standard error has itself moved if it has doubled or halved.
    """
    old, new = list(FIGURE.finditer(before)), list(FIGURE.finditer(after))
    for was, now in zip(old, new, strict=False):
        a, error, b, new_error = (float(text.replace(",", "")) for text in was.groups("0") + now.groups("0"))
        # Smaller numbers are the residuals of checks, not findings.
        shifted = max(abs(a), abs(b)) >= 1e-3 and abs(a - b) > (error or abs(a) / 100)
        if shifted or (error and not 0.5 < new_error / error < 2):
            return f"{' '.join(before[max(0, was.start() - 60) : was.end()].split())} became {now[0]}"
    return "the number of figures changed" if len(old) != len(new) else None


def try_swap(file, chosen, surveys):
    def swap(_, number, node):
        if number == chosen:
            node.op = SWAPS[type(node.op)]()

    on_import({file}, swap)
    change = None
    for chapter, text, seconds, *_ in surveys:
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
    """The function's result, from a process of its own, or None if that process dies."""
    ours, theirs = PROCESSES.Pipe(duplex=False)
    PROCESSES.Process(target=answer, args=(theirs, function, *arguments), daemon=True).start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        return None


def sites(surveys, parts):
    """Each operator that the book executes, with the chapters that do, the cheapest first."""
    by_cost = sorted(surveys, key=lambda found: found.seconds)
    for file in files(parts):
        for number, node in enumerate(operators(ast.parse(file.read_bytes()))):
            if users := [found for found in by_cost if (str(file), number) in found.executed]:
                place = f"{file.relative_to(LIBRARY)}:{node.lineno} {ast.unparse(node)[:70]}"
                yield place, (file, number, users)


def main():
    from calibayes.book import sources

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("packages", nargs="*", default=PACKAGES, help="or modules, such as lomax/risk")
    parser.add_argument("--chapters", nargs="+", help="run only these: quick, but it measures only them")
    options = parser.parse_args()
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))

    outcomes = []
    with ThreadPoolExecutor(options.jobs) as pool:
        surveys = list(pool.map(surveyed, options.chapters or sources.chapters()))
        candidates = list(sites(surveys, options.packages))
        drawn = random.Random(options.seed).sample(candidates, min(options.count, len(candidates)))
        results = pool.map(lambda site: apart(try_swap, *site[1]) or UNFINISHED, drawn)
        for (place, _), (outcome, detail) in zip(drawn, results, strict=True):
            outcomes.append(outcome)
            print(f"{outcome:8} {place}  | {detail}", flush=True)

    stopped, survived = outcomes.count("stopped"), outcomes.count("SURVIVED")
    share = stopped / max(stopped + survived, 1)
    print(
        f"{len(drawn)} swaps of {len(candidates)}: {stopped} stopped the build, {survived} moved a figure "
        f"unnoticed, {outcomes.count('harmless')} moved none, and {outcomes.count('hung')} did not finish. "
        f"Caught: {share:.1%} (target {TARGET:.0%})."
    )
    sys.exit(share < TARGET)


if __name__ == "__main__":
    main()
