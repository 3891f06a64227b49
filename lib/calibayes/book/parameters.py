"""Notebook parameters: declared in a cell, set by profile, file or ``-p``, and checked before any run."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import ConfigDict, TypeAdapter, ValidationError

from calibayes.book import kinds, sources
from calibayes.book.sources import BuildError
from calibayes.errors import InputError

if TYPE_CHECKING:
    from nbformat import NotebookNode

PROFILES = ("quick", "paper", "precise")


@dataclass(frozen=True)
class Parameter:
    default: Any
    adapter: TypeAdapter[Any]

    def checked(self, label: str, value: Any) -> Any:
        try:
            result = self.adapter.dump_python(self.adapter.validate_python(value), mode="json")
        except ValidationError as error:
            problem = error.errors()[0]["msg"]
        else:
            if not _has_empty_list(result) or result == self.default or isinstance(result, dict):
                return result
            problem = "A grid needs at least one value"
        raise InputError(f"{label} cannot be {value!r}. {problem}. Its default is {self.default!r}.")


def _has_empty_list(value: Any) -> bool:
    return isinstance(value, list) and (not value or any(map(_has_empty_list, value)))


def _with_own_kinds(notebook: NotebookNode) -> dict[str, Any]:
    """papermill reads only plain annotations, so a chapter names its kinds in a cell tagged ``kinds``."""
    namespace: dict[str, Any] = dict(kinds.NAMESPACE)
    for cell in notebook.cells:
        if "kinds" in sources.tags(cell):
            exec(cell.source, namespace)
    return namespace


def declared(chapter: str, notebook: NotebookNode) -> dict[str, Parameter]:
    """The annotated assignments of the cell tagged ``parameters``."""
    code = "\n".join(cell.source for cell in notebook.cells if "parameters" in sources.tags(cell))
    namespace = _with_own_kinds(notebook)
    parameters = {}
    for line in ast.parse(code).body:
        if not (isinstance(line, ast.AnnAssign) and isinstance(line.target, ast.Name) and line.value):
            raise BuildError(
                f"{chapter}: write each parameter as 'name: Kind = value', not {ast.unparse(line)!r}."
            )
        # The notebook is our own code, and is about to be run whole.
        kind, default = (eval(ast.unparse(node), namespace) for node in (line.annotation, line.value))
        parameters[line.target.id] = Parameter(
            default, TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
        )
    return parameters


def from_options(assignments: Iterable[str]) -> dict[str, Any]:
    """The settings in ``-p NAME=VALUE`` options, whose values are YAML."""
    settings = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"Write -p as NAME=VALUE, not {assignment!r}.")
        try:
            settings[key.strip()] = yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise InputError(
                f"Cannot read the value in -p {assignment!r}. Write a list as [1, 2]."
            ) from error
    return settings


def from_file(path: Path) -> dict[str, Any]:
    """The settings in a YAML or JSON file: ``NOTEBOOK.name: value``, or names nested under a notebook."""
    content = sources.read_yaml(path) or {}
    if not isinstance(content, dict):
        raise InputError(f"{path} should hold 'name: value' lines.")
    settings: dict[str, Any] = {}
    for key, value in content.items():
        if isinstance(value, dict) and not str(key).endswith("request"):
            settings |= {f"{key}.{name}": item for name, item in value.items()}
        else:
            settings[str(key)] = value
    return settings


def resolve(
    notebooks: Mapping[str, NotebookNode], profile: str, layers: Sequence[Mapping[str, Any]]
) -> dict[str, dict[str, Any]]:
    """Every parameter's value in every notebook.

    A later layer beats an earlier one. Within a layer, the more specific setting wins.
    """
    if profile not in PROFILES:
        raise InputError(f"No profile is called {profile!r}. There are: {', '.join(PROFILES)}.")
    known = {chapter: declared(chapter, notebook) for chapter, notebook in notebooks.items()}
    values = {
        chapter: {name: item.default for name, item in items.items()} for chapter, items in known.items()
    }
    profiled = {
        f"{chapter}.{name}": value
        for chapter, notebook in notebooks.items()
        for name, value in notebook.metadata.get("profiles", {}).get(profile, {}).items()
    }
    for layer in (profiled, *layers):
        aimed = [(*_targets(key, known), value) for key, value in layer.items()]
        for _, chapters, name, value in sorted(aimed, key=lambda setting: setting[0]):
            for chapter in chapters:
                values[chapter][name] = value
    return {
        chapter: {
            name: known[chapter][name].checked(f"{chapter}.{name}", value) for name, value in chosen.items()
        }
        for chapter, chosen in values.items()
    }


def _targets(key: str, known: Mapping[str, Mapping[str, Parameter]]) -> tuple[int, list[str], str]:
    """How specific a key is, the chapters that it reaches, and the parameter's name."""
    scope, _, name = key.rpartition(".")
    if not scope:
        specificity, chapters = 0, list(known)
    elif in_part := [chapter for chapter in known if sources.part_of(chapter) == scope]:
        specificity, chapters = 1, in_part
    else:
        specificity, chapters = 2, [sources.resolve(scope, list(known))]
    if reached := [chapter for chapter in chapters if name in known[chapter]]:
        return specificity, reached, name
    names = sorted({name for chapter in chapters for name in known[chapter]})
    owner = chapters[0] if len(chapters) == 1 else scope or "The book"
    raise InputError(f"{owner} has no parameter {name!r}. {sources.suggestion(name, names)}")
