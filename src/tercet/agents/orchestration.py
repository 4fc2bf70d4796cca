"""Allocate, ask the experts, decide. The allocator sets the order, and never shuts a door."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, get_args

from tercet.agents.answer import Allocation, Answer, Explanation, Opinion
from tercet.reasoning.facts import Modality

WAKE_ABOVE = 0.1
CONFIDENT = 0.9

Support = TypeVar("Support")


@dataclass(frozen=True)
class Finding(Generic[Support]):
    answer: str | None
    confidence: float
    calculation: str
    support: Support
    """What the decision agent needs of it, in the team's own form."""


class Team(Protocol[Support]):
    """The five agents, set to work on one question."""

    def allocate(self) -> Sequence[Allocation]: ...

    def consult(self, modality: Modality) -> Finding[Support]: ...

    def decide(self, findings: Sequence[Finding[Support]]) -> Answer:
        """Its explanation need only hold the decision."""


def orchestrate(team: Team[Support], started: float) -> Answer:
    allocation = sorted(team.allocate(), key=lambda share: -share.probability)
    present: list[Modality] = [m for m in get_args(Modality) if any(share.modality == m for share in allocation)]
    first = list(dict.fromkeys(share.modality for share in allocation if share.probability > WAKE_ABOVE))
    findings = {modality: team.consult(modality) for modality in first}
    if not any(finding.answer is not None and finding.confidence >= CONFIDENT for finding in findings.values()):
        findings |= {modality: team.consult(modality) for modality in present if modality not in first}
    answer = team.decide(list(findings.values()))
    opinions = tuple(
        Opinion(
            modality=modality,
            woken="by the allocator" if modality in first else "because no expert was confident",
            answer=finding.answer,
            confidence=round(finding.confidence, 3),
            calculation=finding.calculation,
        )
        for modality, finding in findings.items()
    )
    decision = answer.explanation.decision if answer.explanation else ()
    explanation = Explanation(allocation=tuple(allocation), experts=opinions, decision=decision)
    return answer.model_copy(update={"explanation": explanation, "seconds": round(time.perf_counter() - started, 4)})
