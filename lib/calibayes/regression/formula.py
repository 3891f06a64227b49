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
from calibayes.regression.columns import Covariates, coded, column, levels_of, numbers_or_categories
from calibayes.regression.design import refuse_size
from calibayes.results import Floats

# A name in backticks, or a bare one that is neither called nor a keyword argument. Strings match as blanks.
_NAME = re.compile(r"""`([^`]*)`|'[^']*'|"[^"]*"|(?<![\w.])([^\W\d]\w*)(?![\w(]|=[^=])""")
_DOTTED = re.compile(r"""`[^`]*`|'[^']*'|"[^"]*"|(?<![\w.])[^\W\d]\w*\.[\w.]*""")
_FUNCTIONS = {"sqrt": np.sqrt, "log1p": np.log1p, "sin": np.sin, "cos": np.cos, "abs": np.abs, "pi": np.pi}


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except DataMismatchWarning as error:
        unseen = re.sub(r"^.*?\{|\}.*$|np\.\w+\(|(\.0)?\)", "", str(error))
        raise InputError(f"The new rows hold a level that the fit has not seen: {unseen}.") from None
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


def _as_written(name: str) -> str:
    """A column's name without formulaic's marks, and with the code 2 as 2, not 2.0."""
    name = re.sub(r"`([\w.]+)`", r"\1", name.replace("[T.", "["))
    return re.sub(r"(?<=\)\[)(-?\d+)\.0\]", r"\1]", name)


@dataclass(frozen=True)
class Side:
    """One side of a formula, with what its transforms and categories have learned from the data."""

    text: str
    variables: list[str]
    levels: dict[Hashable, pd.Index]
    spec: Any

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Its columns, without the intercept. A row with a blank holds NaN."""
        data = pd.DataFrame(coded(frame, self.variables, self.levels), pd.RangeIndex(len(frame)))
        complete = data.notna().all(axis=1).to_numpy()
        values = np.full((len(frame), len(self.spec.column_names)), np.nan)
        if complete.any():
            with _explained(self.text):
                values[complete] = self.spec.get_model_matrix(data[complete], context=_FUNCTIONS)
        names = [_as_written(name) for name in self.spec.column_names]
        if len(wrong := np.argwhere(~np.isfinite(values) & complete[:, None])):
            raise InputError(
                f"{names[wrong[0, 1]]} is not a finite number in row {frame.index[wrong[0, 0]]}."
            )
        constant = self.spec.term_indices.get("1", [])
        return pd.DataFrame(values, frame.index, names).iloc[:, len(constant) :]

    def require_rowwise(self, frame: pd.DataFrame, matrix: Floats) -> None:
        """Refuse a transform such as ``x - x.mean()``, which would mean something else in new rows."""
        for row in (0, len(frame) - 1):
            alone = self(frame.iloc[[row]])
            together = matrix[:, matrix.shape[1] - alone.shape[1] :]
            tolerance = 1e-9 * np.abs(np.nan_to_num(together, posinf=0, neginf=0)).max(axis=0)
            if (differs := np.abs(alone.iloc[0] - together[row]) > tolerance).any():
                raise InputError(
                    f"{differs.idxmax()} depends on the other rows, so it would change with the rows that "
                    "are predicted. Use center(x) or scale(x), or compute the column beforehand."
                )

    @property
    def widths(self) -> dict[Hashable, int]:
        """How many columns each term has."""
        places = self.spec.term_indices
        return {_as_written(str(term)): len(places[term]) for term in places if term != "1"}


@dataclass(frozen=True)
class Parsed:
    """A formula's terms. On the right, the intercept is followed by the `curves` smooth terms."""

    text: str
    left: list[Term]
    right: list[Term]
    curves: int
    columns: list[str]

    @classmethod
    def of(cls, text: str, columns: Sequence[Hashable]) -> "Parsed":
        """Read a formula. A dot stands for those of `columns` that are not on the left."""
        names = [name for name in columns if isinstance(name, str)]
        # Python would read a name such as Sepal.Length as an attribute.
        quoted = _DOTTED.sub(lambda found: f"`{found[0]}`" if found[0] in names else found[0], str(text))
        if re.search(r"\(\s*1\s*\|", quoted):
            raise InputError(f"Name the column of groups with its own option, not in the formula {text!r}.")
        with _explained(text):
            formula = Formula(quoted, _context={"__formulaic_variables_available__": names})
            left, right = getattr(formula, "lhs", None), getattr(formula, "rhs", None)
        if not (isinstance(left, SimpleFormula) and isinstance(right, SimpleFormula) and len(left)):
            raise InputError(
                f"A formula has responses, a tilde and terms, as in 'y ~ x + s(t)', not {text!r}."
            )
        if any(len(term.factors) > 1 for term in left):
            raise InputError(f"Put the arithmetic on the left of {text!r} inside I(), as in I(y / x).")
        if "1" not in list(right):
            raise InputError(f"The model always has an intercept, so {text!r} must not remove it.")
        smooth = [inside for term in right if (inside := _inside_smooth(term))]
        # A smooth term includes its straight line, and comes first so that its interactions omit that line.
        intercept, *straight = (term for term in right if not _inside_smooth(term) and term not in smooth)
        return cls(text, list(left), [intercept, *smooth, *straight], len(smooth), names)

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
        values: Covariates = {name: numbers_or_categories(column(frame, name)) for name in variables}
        data = pd.DataFrame(values, pd.RangeIndex(len(frame)))

        def width(factor: Factor) -> int:
            sources = [data[name] for name in self.variables([Term([factor])])]
            is_category = factor.expr.startswith("C(") or any(one.dtype == "category" for one in sources)
            return max((one.nunique() for one in sources if is_category), default=1)

        refuse_size(len(data), sum(math.prod(map(width, term.factors)) for term in terms))
        with _explained(self.text):
            formula = SimpleFormula(terms, _ordering="none")
            matrix = model_matrix(formula, data, context=_FUNCTIONS, na_action="ignore", output="numpy")
        side = Side(self.text, variables, levels_of(values), matrix.model_spec)
        if any(_is_code(factor) for term in terms for factor in term.factors):
            side.require_rowwise(frame, np.asarray(matrix, dtype=float))
        return side
