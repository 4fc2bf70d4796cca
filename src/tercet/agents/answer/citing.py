"""Turns the chosen program into an `Answer`. Its evidence is the program's leaves, so the two cannot disagree."""

from collections.abc import Iterable, Sequence

from tercet.agents.answer.caveats import caveats_for
from tercet.agents.answer.doubts import OPEN, Doubt, doubts_on, lowered
from tercet.agents.answer.locating import location_of, span_of
from tercet.agents.answer.model import Alternative, Answer, Evidence
from tercet.agents.answer.series import series_of
from tercet.document import Box, Document, Picture
from tercet.facts.fact import Fact
from tercet.language.dates import in_iso
from tercet.language.detection import UNKNOWN_LANGUAGE
from tercet.language.layout import parse_caption
from tercet.language.lexicon import in_language
from tercet.language.request import Form
from tercet.language.translation import gloss
from tercet.programs.arithmetic import Program, Quote, Select
from tercet.programs.forms import in_form, lacks_scale
from tercet.programs.results import Number
from tercet.reasoning.checks.corroboration import agreeing_with
from tercet.reasoning.checks.mismatches import blank_asked, in_words, lacking_spans, quoted
from tercet.reasoning.linking.links import Links
from tercet.reasoning.outcomes import Outcome

MAX_EVIDENCE = 10_000
CLOSE_RUNNER_UP = 0.25
"""Of the best answer's chance."""
MAX_ALTERNATIVES = 3
ANY_FORM = Form()
NO_SCALE = "No scale was found for this figure, so it is as printed, and not in the scale asked for."


def answer_from(
    links: Links, ranked: Sequence[Outcome], documents: Sequence[Document], form: Form = ANY_FORM
) -> Answer:
    """Builds the answer that the best of the ranked outcomes gives, with its evidence and caveats."""
    best, language = ranked[0], links.question.language
    caveats, agreeing = list(caveats_for(links, ranked)), agreeing_with(links, best)
    answer = cited_answer(best.best.program, best.chance, form, language, documents, caveats, agreeing)
    return answer.model_copy(update={"alternatives": _alternatives(ranked, language)})


def cited_answer(
    program: Program,
    chance: float,
    form: Form,
    language: str,
    documents: Sequence[Document],
    caveats: Sequence[str],
    agreeing: Iterable[Fact] = (),
) -> Answer:
    """Runs the program, and cites its leaves and then the facts that agree with it."""
    program = in_form(program, form)
    result, leaves = program.run(), tuple(dict.fromkeys(program.leaves()))
    number = result if isinstance(result, Number) else None
    doubts = doubts_on(leaves, documents, program)
    doubts += [Doubt(NO_SCALE, OPEN)] if number and lacks_scale(number, form) else []
    caveats = [*(doubt.caveat for doubt in doubts), *caveats]
    if len(leaves) > MAX_EVIDENCE:
        caveats.append(f"{len(leaves)} values were used; the first {MAX_EVIDENCE} are cited.")
    cited = dict.fromkeys((*leaves[:MAX_EVIDENCE], *agreeing))
    quotes = {program.fact: program.items} if isinstance(program, Quote) else {}
    said = result.say(language)
    return Answer(
        status="answered",
        answer=" | ".join(map(in_iso, said.split(" | "))) if form.iso_dates else said,
        value=float(number.digits) if number else None,
        unit=number.unit_in(language) or None if number else None,
        series=series_of(program, language),
        approximate=number is not None and any(leaf.reading == "measured" for leaf in leaves),
        caveats=tuple(dict.fromkeys(caveats)),
        modality=leaves[0].origin.modality,
        confidence=lowered(chance, doubts),
        calculation=None if isinstance(program, Select | Quote) else program.explain(),
        evidence=tuple(evidence_of(fact, documents, language, quotes.get(fact, ())) for fact in cited),
    )


def unanswerable(links: Links, ranked: Sequence[Outcome], documents: Sequence[Document]) -> Answer:
    """Builds the reply "not in this document", with the reason and the nearest fact."""
    absent = quoted(links, lacking_spans(links))
    nearest = links.index.facts[int(links.scores.argmax())]
    dated = f" ({in_words(nearest.period)})" if nearest.period and not nearest.period_text else ""
    shown = nearest.context if nearest.origin.modality == "text" and nearest.context else nearest.text
    lack = f"nothing mentions {absent}" if absent else "nothing in the document fits the question"
    if blank := blank_asked(links, int(links.scores.argmax())):
        lack = f"the cell of “{blank}” is empty"
    return Answer(
        status="unanswerable",
        confidence=round(ranked[0].chance, 3),
        caveats=unread_caveats(documents),
        reason=f"{lack}; the nearest is “{shown}”{dated}",
        alternatives=_alternatives(ranked, links.question.language),
    )


def answer_to_empty(documents: Sequence[Document]) -> Answer:
    """Builds the reply for documents in which no text or data was found."""
    return Answer(
        status="unanswerable", caveats=unread_caveats(documents), reason="no text or data was found in the document"
    )


def unread_caveats(documents: Sequence[Document]) -> tuple[str, ...]:
    """Returns a caveat that names the pictures from which no data could be read, if there are any."""
    unread = [b.id for document in documents for b in document.blocks if isinstance(b, Picture) and not b.visual_kind]
    return (f"No data could be read from {', '.join(unread)}; the answer may stand there.",) if unread else ()


def _alternatives(ranked: Sequence[Outcome], language: str) -> tuple[Alternative, ...]:
    close = [each for each in ranked[1:] if each.chance > CLOSE_RUNNER_UP * ranked[0].chance][:MAX_ALTERNATIVES]
    return tuple(
        Alternative(
            answer=each.best.result.say(language) if each.candidates else None, probability=round(each.chance, 3)
        )
        for each in close
    )


def evidence_of(fact: Fact, documents: Sequence[Document], language: str, quote: Sequence[str] = ()) -> Evidence:
    """Turns a fact into a citation, glossed in the question's language. `quote` is what the answer takes from it."""
    document = next(document for document in documents if document.source == fact.origin.document)
    span = span_of(quote, fact.text) or fact.span if fact.origin.modality == "text" else None
    location = location_of(fact, span, document)
    return Evidence(
        id=fact.id,
        modality=fact.origin.modality,
        document=document.source,
        text=f"{fact.text} (shown as {fact.quantity.shown})" if fact.quantity and fact.quantity.shown else fact.text,
        span=span,
        page=location.page,
        box=_box(fact, location.box, document),
        anchor=location.anchor,
        image_box=fact.image_box,
        title=fact.origin.title,
        mark=fact.mark,
        context=fact.context,
        reading=fact.reading,
        gloss=_gloss(fact, language),
    )


def _gloss(fact: Fact, language: str) -> str | None:
    if UNKNOWN_LANGUAGE in (language, fact.origin.language) or language == fact.origin.language:
        return None
    with in_language(fact.origin.language):
        title = caption.text if (caption := parse_caption(fact.origin.title)) else fact.origin.title
        return " › ".join(filter(None, (gloss(text, language) for text in (title, fact.text)))) or None


def _box(fact: Fact, frame: Box | None, document: Document) -> Box | None:
    inner, image = fact.image_box, document.image_of(fact.origin.block)
    if inner is None or image is None:
        return frame
    if frame is None:
        return inner if document.format in ("image", "svg") else None
    return image.on_page(inner, frame)
