"""The claim ledger: what each source says, and the verdict that the book gives it."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from calibayes.book import sources
from calibayes.book.sources import BuildError

#: The ``paper`` of the claims that the book makes about its own methods.
OWN = "This book"

#: Each verdict with its meaning.
VERDICTS = {
    "confirmed": "true as stated",
    "corrected": "wrong as stated; we give the right version",
    "refuted": "false, or not supported",
    "unverifiable": "something needed to check it is missing",
    "inconclusive": "the parameters of this run cannot decide it",
}


class Claim(BaseModel):
    """One entry of the ledger. ``evidence`` is filled in when its chapter checks it."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    id: Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")]
    paper: str
    chapter: str
    where: str
    claim: str
    verdict: Literal["confirmed", "corrected", "refuted", "unverifiable", "inconclusive"]
    evidence: str = ""

    @property
    def page(self) -> str:
        """The address of its evidence, from the top of the site."""
        return f"notebooks/{self.chapter}.html#{self.id}"


class ClaimFailure(BuildError):
    """The evidence does not support the verdict in the ledger."""

    def __init__(self, claim_id: str, problem: str) -> None:
        super().__init__(f"claim {claim_id} {problem}")
        self.claim_id = claim_id


def load(part: str = "*") -> list[Claim]:
    """The claims listed in a part's ``claims*.yml`` files, or in those of the whole book."""
    claims = []
    for path in sorted((sources.root() / "notebooks").glob(f"{part}/claims*.yml")):
        listed = sources.read_yaml(path)
        try:
            claims += [
                Claim(paper=listed["paper"], chapter=f"{path.parent.name}/{name}", **entry)
                for name, entries in listed["chapters"].items()
                for entry in entries
            ]
        except (KeyError, TypeError, AttributeError, ValidationError) as error:
            raise BuildError(f"{path} is not a valid ledger: {error}") from error
    if repeated := [name for name, times in Counter(claim.id for claim in claims).items() if times > 1]:
        raise BuildError(f"The ledger lists {', '.join(repeated)} more than once.")
    return claims


def of_chapter(chapter: str) -> dict[str, Claim]:
    return {claim.id: claim for claim in load(sources.part_of(chapter)) if claim.chapter == chapter}
