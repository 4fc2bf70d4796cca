"""Turns the chosen claim into an `Answer`, with its evidence and caveats."""

from collections.abc import Iterator, Sequence

from tercet.agents.answer.caveats import caveats_on
from tercet.agents.answer.citing import MAX_EVIDENCE, evidence_of
from tercet.agents.answer.doubts import doubts_on, lowered
from tercet.agents.answer.model import Alternative, Answer, Evidence, Explanation
from tercet.agents.llm.grounded.agent import Report
from tercet.agents.llm.grounded.claims import Claim
from tercet.agents.local import reasoning
from tercet.agents.tools.calculation.citations import ModelRead
from tercet.agents.tools.corpus import Corpus
from tercet.document import Document, Paragraph
from tercet.facts.fact import Fact
from tercet.facts.index import FactIndex
from tercet.language.layout import is_note
from tercet.language.lexicon import in_language

FIGURES_NAMED = 8


def answer_of(report: Report, heard: Sequence[Claim], corpus: Corpus, language: str) -> Answer:
    chosen, documents = report.claim, [own.document for own in corpus.opened]
    confidence = round(chosen.confidence, 3)
    others = tuple(
        Alternative(answer=claim.answer, probability=round(claim.confidence, 3))
        for claim in heard
        if claim.answer and not claim.agrees_with(chosen)
    )
    decision = (Alternative(answer=chosen.answer, probability=confidence), *others)
    explanation = Explanation(allocation=(), experts=(), decision=decision)
    if chosen.answer is None:
        return Answer(
            status="unanswerable",
            confidence=confidence,
            caveats=tuple(_omissions(report)),
            reason="the model found nothing in the document that answers the question",
            alternatives=others,
            explanation=explanation,
        )
    facts, number = chosen.facts, chosen.number
    agreeing = [fact for claim in heard if claim.agrees_with(chosen) and not claim.doubts for fact in claim.facts]
    cited = {(fact.origin.document, fact.id, fact.text): fact for fact in (*facts, *agreeing)}
    read = [fact for fact in facts if not isinstance(fact, ModelRead)]
    with reasoning, in_language(*(document.language for document in documents), language):
        doubts = doubts_on(read, documents)
        caveats = (*_warnings(chosen), *(doubt.caveat for doubt in doubts), *_notes(read, corpus))
        return Answer(
            status="answered",
            answer=chosen.answer,
            value=float(number.digits) if number else None,
            unit=number.unit_in(language) or None if number else None,
            series=chosen.series,
            approximate=number is not None and any(fact.reading == "measured" for fact in facts),
            caveats=tuple(dict.fromkeys(caveats)),
            modality=facts[0].origin.modality if facts else None,
            confidence=lowered(confidence, doubts),
            calculation=chosen.calculation or None,
            evidence=tuple(_evidence(fact, documents, language) for fact in list(cited.values())[:MAX_EVIDENCE]),
            alternatives=others,
            explanation=explanation,
        )


def _warnings(claim: Claim) -> Iterator[str]:
    yield from (f"Unverified: {doubt}." for doubt in claim.doubts)
    if claim.slip:
        yield f"This is what code computed; the model disagreed: {claim.slip}."
    seen = [fact for fact in claim.facts if isinstance(fact, ModelRead)]
    if claim.is_reworded and not (claim.doubts or seen):
        yield "These are the model's words, not the document's; check them against the evidence."
    for block in dict.fromkeys(fact.origin.block for fact in seen):
        texts = dict.fromkeys(f"“{fact.text}”" for fact in seen if fact.origin.block == block)
        yield f"Model-read: {', '.join(texts)}; check it against {block.replace('page', 'page ')}."
    if len(claim.facts) > MAX_EVIDENCE:
        yield f"{len(claim.facts)} values were used; the first {MAX_EVIDENCE} are cited."


def _notes(facts: Sequence[Fact], corpus: Corpus) -> Iterator[str]:
    """The footnotes and other caveats that come with the facts, from their own blocks and the documents' notes."""
    blocks = dict.fromkeys((corpus.open(fact.origin.document), fact.origin.block) for fact in facts)
    for own in {own for own, _ in blocks}:
        for name, setting in own.facts.settings.items():
            if isinstance(setting.block, Paragraph) and (setting.is_under_notes or is_note(setting.block.text)):
                blocks[own, name] = None
    ids = [fact.id for fact in facts]
    around = [fact for own, block in blocks if block in own.facts.settings for fact in own.facts.around(block, ids)]
    if around:
        yield from caveats_on(FactIndex(around, is_excerpt=True), facts)


def _omissions(report: Report) -> Iterator[str]:
    if not report.has_searched:
        yield "The model saw only the first passages, and did not search the document."
    if names := [hit.document.prefix + hit.id for hit in report.unseen]:
        listed = ", ".join(names[:FIGURES_NAMED]) + f" and {len(names) - FIGURES_NAMED} more" * (
            len(names) > FIGURES_NAMED
        )
        yield f"No data could be read from {listed}, which no model looked at; the answer may stand there."


def _evidence(fact: Fact, documents: Sequence[Document], language: str) -> Evidence:
    evidence = evidence_of(fact, documents, language)
    return evidence.model_copy(update={"reading": "model", "gloss": None}) if isinstance(fact, ModelRead) else evidence
