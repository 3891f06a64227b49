"""Formulas such as ``log(y) ~ a * b + s(x)``, which formulaic turns into columns of numbers.

A formula is Python, and only its own text is evaluated. Columns reach it as values that are looked up
by name, so neither a name nor a cell can become code.
"""

import math
import re
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula, model_matrix
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.types import Factor, Term

from calibayes.errors import InputError
from calibayes.regression.columns import column, numbers_or_categories
from calibayes.regression.design import refuse_size

# A name in backticks, or a bare one that is neither called nor a keyword argument. Strings match as blanks.
_NAME = re.compile(r"""`([^`]*)`|'[^']*'|"[^"]*"|(?<![\w.])([^\W\d]\w*)(?![\w(]|=[^=])""")
_FUNCTIONS = {"sqrt": np.sqrt, "log1p": np.log1p, "sin": np.sin, "cos": np.cos, "abs": np.abs, "pi": np.pi}


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except DataMismatchWarning as error:
        raise InputError(f"The new rows hold a level that the fit has not seen. {error}") from None
    except InputError:
        raise
    except (FormulaicError, SyntaxError, ValueError, TypeError) as error:
        raise InputError(f"The formula {text!r} cannot be used: {str(error).splitlines()[0]}") from None


def _is_code(factor: Factor) -> bool:
    return factor.eval_method is Factor.EvalMethod.PYTHON


def _inside_smooth(term: Term) -> Term | None:
    """The x of ``s(x)``, or None for any other term."""
    if not any(_is_code(factor) and factor.expr.startswith("s(") for factor in term.factors):
        return None
    inside = term.factors[0].expr[2:-1]
    if len(term.factors) > 1 or "," in re.sub(r"`.*?`|\(.*\)", "", inside):
        raise InputError(f"A smooth term has one variable, no options and no interaction, unlike {term}.")
    is_name = re.fullmatch(r"`[^`]*`|[^\W\d][\w.]*", inside)
    return Term(
        [Factor(inside.strip("`") if is_name else inside, eval_method="lookup" if is_name else "python")]
    )


def _names(factor: Factor) -> list[str]:
    """The names that a factor may take from the data. formulaic's own list omits some, such as 'scale'."""
    if not _is_code(factor):
        return [factor.expr] if factor.eval_method is Factor.EvalMethod.LOOKUP else []
    return [quoted or bare for quoted, bare in _NAME.findall(factor.expr)]


@dataclass(frozen=True)
class Side:
    """One side of a formula, with what its transforms and categories have learned from the data."""

    text: str
    variables: list[str]
    spec: Any

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Its columns, without the intercept. A row with a blank holds NaN."""
        data = _typed(frame, self.variables)
        complete = data.notna().all(axis=1).to_numpy()
        values = np.full((len(frame), len(self.spec.column_names)), np.nan)
        if complete.any():
            with _explained(self.text):
                values[complete] = self.spec.get_model_matrix(_in_use(data[complete]), context=_FUNCTIONS)
        names = [name.replace("[T.", "[") for name in self.spec.column_names]
        if len(wrong := np.argwhere(~np.isfinite(values) & complete[:, None])):
            raise InputError(
                f"{names[wrong[0, 1]]} is not a finite number in row {frame.index[wrong[0, 0]]}."
            )
        constant = self.spec.term_indices.get("1", [])
        return pd.DataFrame(values, frame.index, names).iloc[:, len(constant) :]

    @property
    def widths(self) -> dict[Hashable, int]:
        """How many columns each term has."""
        return {str(term): len(places) for term, places in self.spec.term_indices.items() if term != "1"}


def _typed(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    columns = {name: numbers_or_categories(column(frame, name)) for name in names}
    return pd.DataFrame(columns, pd.RangeIndex(len(frame)))


def _in_use(data: pd.DataFrame) -> pd.DataFrame:
    used = {name: data[name].cat.remove_unused_categories() for name in data.select_dtypes("category")}
    return pd.DataFrame(dict(data.items()) | used, data.index)


@dataclass(frozen=True)
class Parsed:
    """A formula's terms. The last `curves` of those on the right are smooth."""

    text: str
    left: list[Term]
    right: list[Term]
    curves: int
    columns: list[str]

    @classmethod
    def of(cls, text: str, columns: Sequence[Hashable]) -> "Parsed":
        """Read a formula. A dot stands for those of `columns` that are not on the left."""
        names = [name for name in columns if isinstance(name, str)]
        with _explained(text):
            formula = Formula(str(text), _context={"__formulaic_variables_available__": names})
            left, right = getattr(formula, "lhs", None), getattr(formula, "rhs", None)
        if not (isinstance(left, SimpleFormula) and isinstance(right, SimpleFormula) and len(left)):
            raise InputError(
                f"A formula has responses, a tilde and terms, as in 'y ~ x + s(t)', not {text!r}."
            )
        if "1" not in list(right):
            raise InputError(f"The model always has an intercept, so {text!r} must not remove it.")
        smooth = [inside for term in right if (inside := _inside_smooth(term))]
        # A smooth term includes its straight line.
        straight = [term for term in right if not _inside_smooth(term) and term not in smooth]
        return cls(text, list(left), straight + smooth, len(smooth), names)

    def variables(self, terms: Sequence[Term]) -> list[str]:
        """The columns that these terms need. An unknown name inside a function is left to Python."""
        factors = (factor for term in terms for factor in term.factors)
        needed = (
            name for one in factors for name in _names(one) if name in self.columns or not _is_code(one)
        )
        return list(dict.fromkeys(needed))

    def learn(self, terms: Sequence[Term], frame: pd.DataFrame) -> Side:
        """Fix the levels and the transforms of one side, from rows without blanks."""
        variables = self.variables(terms)
        data = _in_use(_typed(frame, variables))

        def width(factor: Factor) -> int:
            sources = [data[name] for name in self.variables([Term([factor])])]
            coded = factor.expr.startswith("C(") or any(values.dtype == "category" for values in sources)
            return max((values.nunique() for values in sources if coded), default=1)

        refuse_size(len(data), sum(math.prod(map(width, term.factors)) for term in terms))
        with _explained(self.text):
            formula = SimpleFormula(terms, _ordering="none")
            matrix = model_matrix(formula, data, context=_FUNCTIONS, na_action="ignore", output="numpy")
        return Side(self.text, variables, matrix.model_spec)
