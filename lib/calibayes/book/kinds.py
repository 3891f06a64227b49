"""The types with which a notebook annotates its parameters."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue

from calibayes.simulate.runner import MAX_REPLICATIONS

MAX_SAMPLE_SIZE = 10_000_000


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    # YAML leaves 1e4 as text, and pydantic reads no exponent in a whole number.
    if isinstance(value, str) and "e" in value.lower():
        with suppress(ValueError):
            return float(value)
    return value


#: How many replications to run.
Count = Annotated[int, Field(ge=1, le=MAX_REPLICATIONS), BeforeValidator(_number)]
#: How many values a sample holds.
Size = Annotated[int, Field(ge=1, le=MAX_SAMPLE_SIZE), BeforeValidator(_number)]
Seed = Annotated[int, Field(ge=0), BeforeValidator(_number)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_number)]
Probability = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_number)]
#: The fields of an analysis request.
Options = dict[str, JsonValue]

#: The names that an annotation in a parameters cell may use.
NAMESPACE = {
    "Annotated": Annotated,
    "Count": Count,
    "Field": Field,
    "Literal": Literal,
    "Options": Options,
    "Positive": Positive,
    "Probability": Probability,
    "Seed": Seed,
    "Size": Size,
}
