"""The code is laid out as book/manual/architecture.md says."""

import ast
import re
import subprocess
import sys

from calibayes.book import sources
from calibayes.files import PACKAGE, files_under

PAGE = (sources.root() / "book" / "manual" / "architecture.md").read_text(encoding="utf-8")
LAYERS = {
    name: int(layer)
    for layer, names in re.findall(r"^\| (\d) \| (.+?) \|", PAGE, re.MULTILINE)
    for name in re.findall(r"`(\w+)`", names)
}


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [(prefix + alias.name).split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "calibayes" and name[1] in LAYERS)


def test_the_page_lists_every_package():
    assert set(LAYERS) == {
        path.stem for path in PACKAGE.iterdir() if not path.name.startswith(("_", ".", "py."))
    }


def test_imports_run_downwards():
    upward = [
        (file.name, target)
        for file in files_under(PACKAGE)
        if file.suffix == ".py" and (own := file.relative_to(PACKAGE).with_suffix("").parts[0]) in LAYERS
        for target in imported_packages(file)
        if LAYERS[target] > LAYERS[own]
    ]
    assert upward == []


def test_no_method_imports_the_papers():
    methods = {name for name, layer in LAYERS.items() if layer == LAYERS["lomax"]}
    files = [file for method in methods for file in files_under(PACKAGE / method)]
    assert len(methods) == 5 and files
    assert [file.name for file in files if "papers" in imported_packages(file)] == []


def test_help_does_not_import_the_numerical_stack():
    code = "import sys, calibayes.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_notebook_is_in_the_book_and_every_data_set_is_credited():
    notebooks = sources.root() / "notebooks"
    assert {
        file.relative_to(notebooks).with_suffix("").as_posix() for file in notebooks.glob("*/*.py")
    } == set(sources.chapters())
    credits = (sources.root() / "book" / "manual" / "credits.md").read_text(encoding="utf-8")
    assert [
        file.name
        for file in (PACKAGE / "data" / "bundle").iterdir()
        if f"`{file.name.split('.')[0]}`" not in credits
    ] == []


def test_no_formula_has_lost_a_backslash_to_a_control_character():
    texts = [file for folder in ("book", "notebooks") for file in files_under(sources.root() / folder)]
    assert [file.name for file in texts if re.search(rb"[\x00-\x09\x0b\x0c]", file.read_bytes())] == []


def test_the_methods_are_attributes_of_the_package():
    code = "import calibayes; print(calibayes.fdr.fit.__name__, hasattr(calibayes, 'nothing'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["fit", "False"]
