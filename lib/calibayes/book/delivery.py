"""Putting results into the user's folder, from which only files that calibayes wrote are ever removed."""

from __future__ import annotations

import json
import os
from pathlib import Path

from calibayes.errors import InputError
from calibayes.files import replacing, writing

#: The cache, under the output folder.
WORK = ".work"
_RESULTS = ("html", "tables", "figures", "claims.csv", "run.json")


def require_ours(out: Path) -> None:
    """Refuse a folder that has results' names in it, unless a build has been there."""
    if not (out / WORK).exists() and (foreign := [name for name in _RESULTS if os.path.lexists(out / name)]):
        raise InputError(
            f"{out} holds {', '.join(foreign)}, which calibayes did not write. Choose another --out."
        )


def _receipts(out: Path) -> dict[str, list[str]]:
    try:
        return json.loads((out / WORK / "written.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def written(out: Path, owner: str) -> list[Path]:
    """The files that the last delivery for ``owner`` left."""
    return [out / name for name in _receipts(out).get(owner, ())]


def deliver(ready: Path, out: Path, owner: str) -> None:
    """Move the files under ``ready`` to ``out``, and remove what is stale of ``owner``'s last delivery."""
    receipts = _receipts(out)
    names = sorted(file.relative_to(ready).as_posix() for file in ready.rglob("*") if file.is_file())
    for name in names:
        with writing(out / name):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).replace(out / name)
    stale = set(receipts.get(owner, ()))
    receipts[owner] = names
    for name in stale.difference(*receipts.values()):
        (out / name).unlink(missing_ok=True)
    with replacing(out / WORK / "written.json") as scratch:
        scratch.write_text(json.dumps(receipts), encoding="utf-8")
