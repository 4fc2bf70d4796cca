"""Gives a claim's figures their verdicts, by the local engine's candidates or by a model's answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tercet import progress
from tercet.agents.answer.model import Answer, Evidence
from tercet.agents.local import LocalEngine, reasoning
from tercet.document import Document
from tercet.errors import TercetError
from tercet.factcheck.agreement import Agreement, agreement, is_comparable
from tercet.factcheck.draft.claims import Claim
from tercet.factcheck.draft.numbers import numbers_in
from tercet.factcheck.figures import Figure
from tercet.factcheck.model import ABSENT, CheckedClaim, CheckedFigure, Verdict
from tercet.factcheck.weighing import Weighing
from tercet.language.detection import detect_language
from tercet.language.lexicon import in_language
from tercet.models.llm import Settings
from tercet.models.llm.settings import WITHHOLDING_ENGINES
from tercet.programs.results import Number
from tercet.runtime.engines import engine_for

SIGNED = "Give the figure alone, with its unit, and a fall as a negative number."
"""For a model, which would otherwise answer "fell by how much?" with the size of a rise."""
_BEST_FIRST: tuple[Verdict, ...] = ("supported", "contradicted", "not_found")


class Reports(NamedTuple):
    """What a draft is checked against: some documents, or a library."""

    engines_for: Callable[[Claim, str], Sequence[tuple[LocalEngine, str]]]
    """The local engines that may answer a claim's question, each with the question as it is put to that engine."""
    ask: Callable[[Claim, str, Settings], Answer]


def of_documents(draft: Document, documents: Sequence[Document]) -> Reports:
    """A draft among its own sources would support itself, so it is left out unless it is the only one."""
    others = [each for each in documents if each.sha256 is None or each.sha256 != draft.sha256] or documents

    def engines_for(_: Claim, question: str) -> list[tuple[LocalEngine, str]]:
        engine = engine_for(others)
        assert isinstance(engine, LocalEngine)
        return [(engine, question)]

    return Reports(engines_for, lambda _, question, settings: engine_for(others, settings).answer(question))


def check_claims(claims: Sequence[Claim], reports: Reports, settings: Settings) -> Iterator[CheckedClaim]:
    """Yields each claim as soon as it is checked. Raises `TercetError` if a model fails."""
    return (check_claim(claim, reports, settings) for claim in progress.track("Checking", claims))


def check_claim(claim: Claim, reports: Reports, settings: Settings) -> CheckedClaim:
    figures = _verdicts(claim.dated(), reports, settings)
    if claim.period and all(figure.cause == "absent" for figure in figures):
        figures = _verdicts(claim, reports, settings)
    return CheckedClaim.of(claim.text, figures, claim.location)


def _verdicts(claim: Claim, reports: Reports, settings: Settings) -> list[CheckedFigure]:
    below = settings.escalate_below
    local = _by_local_engine(claim, reports) if settings.engine == "local" or below is not None else None
    checked = []
    for at, figure in enumerate(claim.figures):
        if local and (settings.engine == "local" or local[at].confidence >= (below or 0)):
            own = local[at]
        else:
            alone = settings.model_copy(update={"escalate_below": None, "min_confidence": 0.0})
            own = _by_answer(figure, reports.ask(claim, f"{figure.question} {SIGNED}", alone))
        least = settings.min_confidence if settings.engine in WITHHOLDING_ENGINES else 0
        if own.verdict != "not_found" and own.confidence < least:
            own = CheckedFigure(verdict="not_found", confidence=0, cause="unsure", evidence=own.evidence)
        checked.append(own.model_copy(update={"figure": figure.text}))
    return checked


def _by_local_engine(claim: Claim, reports: Reports) -> list[CheckedFigure]:
    """Weighs each figure alone, and then again without the facts that support the claim's other figures."""
    weighings = [list(_weighings(claim, figure, reports)) for figure in claim.figures]
    first = [_best(own, ()) for own in weighings]
    taken = [evidence for each in first if each.verdict == "supported" for evidence in each.evidence]
    return [
        _best(own, taken) if taken and checked.verdict != "supported" else checked
        for checked, own in zip(first, weighings, strict=True)
    ]


def _weighings(claim: Claim, figure: Figure, reports: Reports) -> Iterator[Weighing]:
    for engine, question in reports.engines_for(claim, figure.question):
        if found := engine.candidates(question, lambda passage: figure.may_be_in(passage.text)):
            yield Weighing(figure, *found, engine.documents)


def _best(weighings: Iterable[Weighing], taken: Sequence[Evidence]) -> CheckedFigure:
    with reasoning:
        checked = [weighing.verdict(taken) for weighing in weighings]
    return min(checked, key=lambda each: _BEST_FIRST.index(each.verdict), default=ABSENT)


def _by_answer(figure: Figure, answer: Answer) -> CheckedFigure:
    if answer.status == "failed":
        raise TercetError(str(answer.reason))
    if answer.answer is None:
        return ABSENT.model_copy(update={"confidence": answer.confidence})
    with in_language(detect_language(figure.question)):
        numbers = [Number.printed(span.quantity) for span in numbers_in(answer.answer, ".")]
        found = [agreement(figure, number) for number in numbers if is_comparable(figure, number)]
    is_unscaled = answer.modality in ("table", "chart") and all(number.scale == 1 for number in numbers)
    if not found or (Agreement.OTHER_SCALE in found and is_unscaled and figure.quantity.scale > 1):
        cause = "no_scale" if found else "unsure"
        return ABSENT.model_copy(update={"cause": cause, "evidence": answer.evidence})
    return CheckedFigure(
        verdict="supported" if Agreement.SAME in found else "contradicted",
        found="≈ " * answer.approximate + answer.answer,
        confidence=answer.confidence,
        calculation=answer.calculation,
        caveats=answer.caveats,
        evidence=answer.evidence,
    )
