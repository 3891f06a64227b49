"""Saving a study's progress under a name that changes whenever its parameters or code do."""

from __future__ import annotations

import io
import pickle
import site
import sys
import sysconfig
import time
from importlib.metadata import version
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from calibayes.files import PACKAGE, digest, library_digest, replacing, writing

_LEAST_GAP_SECONDS = 0.2
# Saving takes at most a fiftieth of the study's time, however large its results grow.
_WORK_PER_SAVE = 50


class _HashingPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # A notebook cell's file name holds the kernel's process number, which must not enter the hash.
        if isinstance(value, CodeType):
            return tuple, ((value.co_code, value.co_consts, value.co_names, value.co_exceptiontable),)
        return super().reducer_override(value)


def _users_code() -> list[bytes]:
    """The text of each imported module that is neither an installed package nor this library."""
    installed = (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
        str(PACKAGE),
    )
    names = {
        str(vars(module).get("__file__"))
        for module in list(sys.modules.values())
        if hasattr(module, "__dict__")
    }
    files = (Path(name) for name in sorted(names) if not name.startswith(installed))
    return [file.read_bytes() for file in files if file.is_file()]


class Checkpoint:
    """The saved state of one study."""

    def __init__(self, folder: str, study: object) -> None:
        pickled = io.BytesIO()
        _HashingPickler(pickled).dump(study)
        versions = [sys.version, version("numpy"), version("scipy")]
        name = digest([pickled.getvalue(), library_digest(), *versions, *_users_code()])
        self._path = Path(folder) / f"{name}.pickle"
        self._due = 0.0

    def load(self) -> Any:
        """The state, or None if none was saved or the file is damaged."""
        if not self._path.is_file():
            return None
        checksum, _, content = self._path.read_bytes().partition(b"\n")
        return pickle.loads(content) if checksum == digest([content]).encode() else None

    def save(self, state: object, *, only_if_due: bool = False) -> None:
        started = time.monotonic()
        if only_if_due and started < self._due:
            return
        content = cloudpickle.dumps(state)
        with writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._path) as scratch:
            scratch.write_bytes(digest([content]).encode() + b"\n" + content)
        self._due = started + max(_LEAST_GAP_SECONDS, _WORK_PER_SAVE * (time.monotonic() - started))
