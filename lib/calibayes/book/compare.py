"""Did one run reproduce another? Tables are compared within their standard errors, and verdicts exactly."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from calibayes.errors import InputError, listing

#: The chance that two runs which differ only in seed are said to differ, over all their figures.
FALSE_ALARM = 0.005
# Standard errors are themselves estimated, from as few as some dozens of replications.
_DEGREES_OF_FREEDOM = 40
# Another processor changes the last digits of a figure that is not simulated, and all those of a residual.
_RELATIVE, _ABSOLUTE = 1e-6, 1e-9
_SHOWN = 10


@dataclass(frozen=True)
class Run:
    """What a build or a run left in its output folder."""

    tables: dict[str, pd.DataFrame]
    verdicts: dict[str, str]
    chapters: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Run:
        if not (folder / "claims.csv").is_file():
            raise InputError(f"{folder} has no claims.csv. Give the --out folder of a build or a run.")
        claims = _read_csv(folder / "claims.csv")
        if not {"id", "verdict"} <= set(claims):
            raise InputError(f"{folder / 'claims.csv'} lacks the column id or verdict.")
        described = folder / "run.json"
        try:
            chapters = json.loads(described.read_bytes()) if described.exists() else {}
        except ValueError as error:
            raise InputError(f"Cannot read {described}: {error}") from error
        files = sorted(folder.glob("tables/*.csv"))
        tables = {file.stem: _read_csv(file) for file in files}
        return cls(tables, dict(zip(claims.id, claims.verdict, strict=True)), chapters)


def _read_csv(file: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(file)
    except ValueError as error:
        raise InputError(f"Cannot read {file}: {error}") from error


@dataclass(frozen=True)
class Comparison:
    """Each ``differences`` entry names a table, or the verdicts, with a line for each thing that differs."""

    agreeing: list[str]
    differences: dict[str, list[str]]
    notes: list[str]

    def __str__(self) -> str:
        """Markdown, which also reads well in a terminal."""
        blocks = [
            "Not reproduced." if self.differences else "Reproduced: no table and no verdict differs.",
            f"Tables that agree ({len(self.agreeing)}): {', '.join(self.agreeing) or 'none'}.",
        ]
        for name, lines in self.differences.items():
            more = [f"and {len(lines) - _SHOWN:,} more"] if len(lines) > _SHOWN and name != "Verdicts" else []
            shown = lines[:_SHOWN] + more if more else lines
            blocks.append(f"{name}:\n\n" + "\n".join(f"- {line}" for line in shown))
        return "\n\n".join(blocks + self.notes)


def compare(old: Run, new: Run) -> Comparison:
    """Compare the chapters that both runs have, so that one chapter can be held against a whole book."""
    tables = _in_common("tables", old, new, old.tables, new.tables)
    claims = _in_common("claims", old, new, old.verdicts, new.verdicts)
    if not any(name in old.tables and name in new.tables for name in tables) and not any(
        name in old.verdicts and name in new.verdicts for name in claims
    ):
        raise InputError("The two folders have no table and no claim in common.")

    both = [name for name in tables if name in old.tables and name in new.tables]
    figures = sum(len(new.tables[name]) * len(_simulated(new.tables[name])) for name in both)
    tail = FALSE_ALARM / (2 * max(figures, 1))
    noisy = _noisy(old, new)

    differences = {}
    for name in tables:
        if name in both:
            lines = list(_differing(old.tables[name], new.tables[name], tail, noisy.get(name, [])))
        else:
            lines = [f"only the {'old' if name in old.tables else 'new'} run has it"]
        if lines:
            differences[f"Table {name}"] = lines
    verdicts = ((name, old.verdicts.get(name, "absent"), new.verdicts.get(name, "absent")) for name in claims)
    if changed := [f"{name}: {before}, now {after}" for name, before, after in verdicts if before != after]:
        differences["Verdicts"] = changed

    notes = [
        f"{len(claims):,} verdicts and {figures:,} simulated figures were compared. A simulated figure may "
        f"move by {_limit(tail):.1f} standard errors of the difference, or more if it rests on few "
        "replications. Any other must keep six digits."
    ]
    if skipped := [f"{name} ({', '.join(columns)})" for name, columns in noisy.items() if columns]:
        notes.append(f"Not compared, since they are single random draws: {'; '.join(skipped)}.")
    return Comparison([name for name in both if f"Table {name}" not in differences], differences, notes)


def _in_common(kind: str, old: Run, new: Run, before: Any, after: Any) -> list[str]:
    """The names of the tables or claims to compare: all but those of a chapter that only one run has."""
    if not (old.chapters and new.chapters):
        return [name for name in before if name in after]
    shared = [name for name in old.chapters if name in new.chapters]
    return list(
        dict.fromkeys(key for name in shared for run in (old, new) for key in run.chapters[name][kind])
    )


def _noisy(old: Run, new: Run) -> dict[str, list[str]]:
    """Each table's columns that have no standard error, unless both runs made the same draws."""
    return {
        table: columns
        for run, other in ((old, new), (new, old))
        for name, chapter in run.chapters.items()
        if chapter["parameters"] != other.chapters.get(name, {}).get("parameters")
        for table, columns in chapter["tables"].items()
        if table in other.tables
    }


def _simulated(table: pd.DataFrame) -> list[str]:
    return [name for name in table if f"{name}_se" in table]


def _limit(tail: float, degrees_of_freedom: Any = _DEGREES_OF_FREEDOM) -> Any:
    return -special.stdtrit(np.clip(degrees_of_freedom, 1, _DEGREES_OF_FREEDOM), tail)


def _differing(old: pd.DataFrame, new: pd.DataFrame, tail: float, noisy: list[str]) -> Iterator[str]:
    if odd := set(old) ^ set(new):
        yield f"only one run has the columns {listing(sorted(odd))}"
        return
    if len(old) != len(new):
        yield f"{len(old):,} rows, now {len(new):,}"
        return
    simulated = _simulated(new)
    counted = bool(simulated) and "replications" in new
    limit = _limit(tail, old.replications + new.replications - 2) if counted else _limit(tail)
    # A run with more replications can reproduce one with fewer.
    aside = {*noisy, *(f"{name}_se" for name in simulated), *["replications"] * counted}
    columns = [name for name in new if name not in aside]
    keys = [name for name in columns if name not in simulated and old[name].equals(new[name])][:4]
    for name in columns:
        before, after = old[name], new[name]
        same = (before == after) | (before.isna() & after.isna())
        error = np.hypot(old[f"{name}_se"], new[f"{name}_se"]).fillna(0) if name in simulated else 0 * same
        if before.dtype.kind in "iuf" and after.dtype.kind in "iuf":
            same |= (after - before).abs() <= limit * error + _RELATIVE * before.abs() + _ABSOLUTE
        for row in np.flatnonzero(~same):
            place = ", ".join([f"row {row + 2}", *(f"{key} {_text(new[key][row])}" for key in keys)])
            gap = f" ({abs(after[row] - before[row]) / error[row]:.1f} standard errors)" if error[row] else ""
            yield f"{name} at {place}: {_text(before[row])}, now {_text(after[row])}{gap}"


def _text(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)
