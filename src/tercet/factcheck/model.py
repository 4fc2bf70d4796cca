"""What a check says of a claim, and of each figure in it."""

from collections.abc import Sequence
from math import prod
from typing import Any, Literal, Self

from tercet.agents.answer.model import Evidence
from tercet.document import Location, Value

Verdict = Literal["supported", "contradicted", "not_found"]
Cause = Literal["absent", "unsure", "no_scale"]

REASONS: dict[Cause, str] = {
    "absent": "no figure for this was found",
    "unsure": "it is not sure which figure of the report is meant",
    "no_scale": "the digits agree, but the report's scale was not found",
}
WORST_FIRST: tuple[Verdict, ...] = ("contradicted", "not_found", "supported")


class CheckedFigure(Value):
    figure: str = ""
    """As the draft writes it."""
    verdict: Verdict
    found: str | None = None
    """The report's figure; None if the verdict is `not_found`."""
    confidence: float
    """The chance that the verdict is right; for `not_found`, that the reports do not state the figure."""
    cause: Cause | None = None
    """For `not_found`: why."""
    calculation: str | None = None
    caveats: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()

    @property
    def reason(self) -> str | None:
        return REASONS[self.cause] if self.cause else None


ABSENT = CheckedFigure(verdict="not_found", confidence=0, cause="absent")


class CheckedClaim(Value):
    """A sentence or a table's row of a draft. Its verdict is the worst of its figures', and the rest is theirs."""

    claim: str
    verdict: Verdict
    found: str | None
    """The report's figures, joined by ` | `."""
    confidence: float
    evidence: tuple[Evidence, ...]
    figures: tuple[CheckedFigure, ...]
    page: int | None = None
    anchor: str | None = None
    """Where it stands in the draft."""

    @classmethod
    def of(cls, claim: str, figures: Sequence[CheckedFigure], location: Location) -> Self:
        verdict = min((figure.verdict for figure in figures), key=WORST_FIRST.index)
        deciding = [figure for figure in figures if figure.verdict == verdict]
        chances = [figure.confidence for figure in deciding]
        return cls(
            claim=claim,
            verdict=verdict,
            found=" | ".join(figure.found for figure in deciding if figure.found) or None,
            confidence=round(prod(chances) if verdict == "supported" else max(chances), 3),
            evidence=tuple(dict.fromkeys(each for figure in deciding for each in figure.evidence)),
            figures=tuple(figures),
            page=location.page,
            anchor=location.anchor,
        )

    def to_dict(self) -> dict[str, Any]:
        """Returns the row that `check --json` writes."""
        return self.model_dump(mode="json")

    def __str__(self) -> str:
        return f"{self.verdict}: {self.claim}" + (f" (found: {self.found})" if self.found else "")
