"""What produced a page, and the command that makes it again."""

from __future__ import annotations

import json
import platform
import shlex
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

from calibayes.book import parameters, sources

_PACKAGES = ("calibayes", "numpy", "scipy", "pandas", "sympy", "matplotlib", "papermill")


@cache
def versions() -> str:
    return ", ".join(
        [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _PACKAGES)]
    )


def command(chapter: str, values: Mapping[str, Any]) -> str:
    declared = parameters.declared(chapter, sources.read(chapter))
    words = ["calibayes", "run", chapter]
    for name, value in values.items():
        if value != declared[name].default:
            words += ["-p", f"{name}={json.dumps(value)}"]
    return shlex.join(words)


def facts(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()} | {
        "versions": versions()
    }
