"""The chosen program to an `Answer`: its evidence is its leaves, so the two cannot disagree."""

from collections.abc import Iterator, Sequence

from tercet.agents.answer import Answer, Evidence
from tercet.document import Box, Document, Picture
from tercet.reasoning.facts import Fact
from tercet.reasoning.linking import ABSENT_FROM, MATCHED, Links
from tercet.reasoning.programs import Quote, Select
from tercet.reasoning.results import Number
from tercet.reasoning.scoring import Candidate
from tercet.reasoning.search import Outcome

MAX_CONFIDENCE = 0.97
"""Scores cannot show that a fact was misread or mislabelled."""
MAX_EVIDENCE = 100
AGREEING = 3.0
"""In score: how far behind the best a second source may be and still be cited."""
CLOSE_RUNNER_UP = 0.25
DOUBTFUL = 0.8
MISMATCH = 0.8
OTHER_PERIOD = 0.35
MAX_NOTE = 300


def answered(links: Links, ranked: Sequence[Outcome], documents: Sequence[Document]) -> Answer:
    best, *others = ranked[0].candidates
    language, result, leaves = links.question.language, best.result, best.program.leaves()
    agreeing = [other.program.leaves()[0] for other in others if other.score > best.score - AGREEING]
    number = result if isinstance(result, Number) else None
    reading = min(leaf.confidence for leaf in leaves[: 2 if len(leaves) > 2 else None])
    mismatches = list(_mismatches(links, best))
    return Answer(
        status="answered",
        answer=result.say(language),
        value=float(number.digits) if number else None,
        unit=number.unit_in(language) or None if number else None,
        caveats=tuple(dict.fromkeys((*mismatches, *_left_out(links, leaves), *_caveats(leaves, ranked, language)))),
        modality=leaves[0].origin.modality,
        confidence=round(MAX_CONFIDENCE * ranked[0].chance * reading * MISMATCH ** len(mismatches), 3),
        calculation=None if isinstance(best.program, Select | Quote) else best.program.explain(),
        evidence=tuple(_evidence(fact, documents) for fact in dict.fromkeys((*leaves[:MAX_EVIDENCE], *agreeing))),
    )


def unanswerable(links: Links, ranked: Sequence[Outcome], documents: Sequence[Document]) -> Answer:
    question = links.question
    terms = zip(question.terms, links.weights, links.reachable, strict=True)
    absent = [
        question.text[t.start : t.end] for t, weight, found in terms if weight > ABSENT_FROM and found < MATCHED / 2
    ]
    parts = [
        "nothing mentions " + ", ".join(f"“{word}”" for word in absent)
        if absent
        else "nothing in the document fits the question"
    ]
    if nearest := next((outcome.candidates[0].program.leaves()[0] for outcome in ranked if outcome.candidates), None):
        dated = f" ({nearest.period})" if nearest.period else ""
        quoted = nearest.context if nearest.origin.modality == "text" and nearest.context else nearest.text
        parts.append(f"the nearest is “{quoted}”{dated}")
    unread = [
        block.id
        for document in documents
        for block in document.blocks
        if isinstance(block, Picture) and not block.visual_kind
    ]
    return Answer(
        status="unanswerable",
        confidence=round(MAX_CONFIDENCE * ranked[0].chance, 3),
        caveats=(f"No data could be read from {', '.join(unread)}; the answer may stand there.",) if unread else (),
        reason="; ".join(parts),
    )


def _mismatches(links: Links, best: Candidate) -> Iterator[str]:
    """Where the best fact is not quite the one asked about."""
    question, period = links.question, best.program.leaves()[0].period
    for term, found in zip(question.terms, links.reachable, strict=True):
        if (
            found < MATCHED / 2
            and (term.is_name or term.concepts)
            and term.weight > ABSENT_FROM
            and not term.is_excluded
        ):
            yield f"The document does not mention “{question.text[term.start : term.end]}”."
    asks_year = any(span.period.year for span in question.periods)
    if asks_year and not (period and period.year):
        yield "The document does not say which year this figure is for."
    elif question.periods and best.features.get("period_clash", 0) > OTHER_PERIOD:
        yield f"This figure is for {period}, which is not quite the period asked about."


def _left_out(links: Links, leaves: Sequence[Fact]) -> Iterator[str]:
    """Cells beside a column's operands that hold a figure but no plain number, such as `<0.1`."""
    origin, column = leaves[0].origin, "c" + leaves[0].id.rpartition("c")[2]
    if origin.modality == "table" and len(leaves) > 2 and all(leaf.id.endswith(column) for leaf in leaves):
        odd = [
            f.words
            for f in links.index.facts
            if f.words and f.origin == origin and f.id.endswith(column) and any(map(str.isdigit, f.words))
        ]
        if odd:
            yield f"Left out, as they are not plain numbers: {', '.join(odd[:5])}" + (", …" if len(odd) > 5 else ".")


def _caveats(leaves: Sequence[Fact], ranked: Sequence[Outcome], language: str) -> Iterator[str]:
    for leaf in leaves:
        if leaf.reading == "measured":
            yield f"{leaf.text} is not printed; it was measured on the chart, to within ±{leaf.bound:g}."
        elif leaf.confidence < DOUBTFUL:
            yield f"{leaf.text} was hard to read; check it against the image."
        yield from (note for note in (*leaf.notes, *leaf.origin.notes) if len(note) <= MAX_NOTE)
    for outcome in ranked[1:]:
        if outcome.candidates and outcome.chance > CLOSE_RUNNER_UP:
            rival = outcome.candidates[0]
            yield f"Nearly as likely: {rival.result.say(language)}, from {rival.program.leaves()[0].id}."
    if len(leaves) > MAX_EVIDENCE:
        yield f"{len(leaves)} values were used; the first {MAX_EVIDENCE} are cited."


def _evidence(fact: Fact, documents: Sequence[Document]) -> Evidence:
    document = next(document for document in documents if document.source == fact.origin.document)
    return Evidence(
        id=fact.id,
        modality=fact.origin.modality,
        document=document.source,
        text=fact.text,
        page=fact.location.page,
        box=_box(fact, document),
        anchor=fact.location.anchor,
        image_box=fact.image_box,
        title=fact.origin.title,
        mark=fact.mark,
        context=fact.context,
        reading=fact.reading,
    )


def _box(fact: Fact, document: Document) -> Box | None:
    frame, inner, image = fact.location.box, fact.image_box, document.image_of(fact.origin.block)
    if inner is None or image is None:
        return frame
    if frame is None:
        return inner if document.format in ("image", "svg") else None
    across, down = frame.width / image.width, frame.height / image.height
    sides = (
        frame.left + inner.left * across,
        frame.top + inner.top * down,
        frame.left + inner.right * across,
        frame.top + inner.bottom * down,
    )
    return Box(*(round(side, 1) for side in sides))
