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
    "confirmed": "we can read the claim, and it holds as its authors meant it",
    "rederived": "our copy has lost the formula; we derived and checked our own",
    "erratum": "a slip of the pen that changes no result",
    "corrected": "wrong as stated; we give the right version",
    "refuted": "false, on the reading most favourable to its authors",
    "unverifiable": "something needed to check it is missing, and we name it",
    "inconclusive": "the parameters of this run cannot decide it",
}
#: What a verdict can rest on.
BASES = {"printed": "printed text", "reconstructed": "our reconstruction", "ours": "our own work"}


class Claim(BaseModel):
    """One entry of the ledger. ``words`` are the source's own, and its chapter fills in ``evidence``."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    id: Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")]
    paper: str
    chapter: str
    where: str
    claim: str
    verdict: Literal[
        "confirmed", "rederived", "erratum", "corrected", "refuted", "unverifiable", "inconclusive"
    ]
    basis: Literal["printed", "reconstructed", "ours"]
    words: str = ""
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
            usual = {"basis": "ours" if listed["paper"] == OWN else "printed"}
            claims += [
                Claim(paper=listed["paper"], chapter=f"{path.parent.name}/{name}", **usual | entry)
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
