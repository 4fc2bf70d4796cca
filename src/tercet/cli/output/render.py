"""Prints results for people at a terminal. An answer comes first, then its calculation, then its evidence."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from tercet.agents.answer.display import confidence_text, guess_text, headline_of, is_unsure
from tercet.agents.answer.model import Answer, Evidence, Explanation, Passage, SeriesValue
from tercet.cli.output.console import without_control_codes
from tercet.models.llm import Usage

if TYPE_CHECKING:
    from tercet.factcheck.model import CheckedClaim
    from tercet.library.records import Hit

EVIDENCE_SHOWN = 3
MIN_ALLOCATION = 0.01
MAX_CONTEXT = 240
PIPED_WIDTH = 10_000
VERDICT_STYLES = {"supported": "bold green", "contradicted": "bold red", "not_found": "bold yellow"}


def show_answer(answer: Answer, explain: bool) -> None:
    _show((*_answer(answer), *(_explanation(answer.explanation) if explain and answer.explanation else ())))


def show_claim(claim: "CheckedClaim") -> None:
    _show(_claim(claim))


def show_hits(hits: Iterable["Hit"]) -> None:
    for hit in hits:
        passages = (_line(f"{each.id}  {each.text[:MAX_CONTEXT]}", indent=2) for each in hit.passages)
        _show((_line(f"{hit.entry.name} · {hit.entry.title} ({hit.score:.0%})", "cyan"), *passages))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(without_control_codes(cell)) for cell in row))
    _show([table])


def _show(lines: Iterable[RenderableType]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    for line in lines:
        console.print(line)


def cost_of(usage: Usage) -> str:
    """Describes the requests and tokens that were used, in one line."""
    costs = [f"{usage.requests:,} request{'s' * (usage.requests != 1)}"]
    costs += [f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"] if usage.input_tokens else []
    costs += [f"tokens of {usage.unreported:,} not reported"] if usage.unreported else []
    return ", ".join(costs + ([f"{usage.cached:,} from the cache"] if usage.cached else []))


def _line(text: str, style: str = "", indent: int = 0) -> RenderableType:
    return Padding(Text(without_control_codes(text), style), (0, 0, 0, indent), expand=False)


def _answer(answer: Answer) -> Iterator[RenderableType]:
    if answer.status == "failed":
        # Its reason has gone to standard error.
        for own in answer.alternatives:
            yield _line(f"Without the model: {own.answer} (confidence {own.probability:.0%})", "yellow")
        return
    if answer.understood_as:
        yield _line(f"Taken as: {answer.understood_as}", "dim")
    headline = without_control_codes(headline_of(answer)), "italic yellow" if is_unsure(answer) else "bold"
    yield Text.assemble(headline, (f"  ({confidence_text(answer)})", "dim"))
    if answer.series:
        yield Padding(_series(answer.series), (0, 0, 0, 2), expand=False)
    if answer.reason:
        yield _line(answer.reason[0].upper() + answer.reason[1:] + ".", indent=2)
    if guess := guess_text(answer):
        yield _line(guess, "yellow", 2)
    if answer.calculation and not answer.series:
        yield _line(f"= {answer.calculation}", indent=2)
    yield from (_line(doubt, "yellow", 2) for doubt in _doubts(answer))
    yield from _citations(answer.evidence)
    if answer.status == "unanswerable" and answer.passages:
        yield from _passages(answer.passages)
    if answer.usage:
        yield _line(f"{answer.engine} engine: {cost_of(answer.usage)}", "dim", 2)


def _claim(claim: "CheckedClaim") -> Iterator[RenderableType]:
    verdict = claim.verdict.replace("_", " ").capitalize(), VERDICT_STYLES[claim.verdict]
    yield Text.assemble(verdict, ": ", without_control_codes(claim.claim))
    for figure in claim.figures:
        said = figure.reason or f"the report has {figure.found} (confidence {figure.confidence:.0%})"
        yield _line(f"{figure.figure}: {said}", VERDICT_STYLES[figure.verdict].removeprefix("bold "), 2)
        if figure.calculation:
            yield _line(f"= {figure.calculation}", indent=2)
        yield from (_line(f"Note: {caveat}", "yellow", 2) for caveat in figure.caveats)
    yield from _citations(claim.evidence)
    yield Text()


def _citations(cited: Sequence[Evidence]) -> Iterator[RenderableType]:
    previous = None
    for evidence in cited[:EVIDENCE_SHOWN]:
        yield from _evidence(evidence, previous)
        if evidence.gloss and not (previous and previous.gloss == evidence.gloss):
            yield _line(f"gloss: {evidence.gloss}", "italic", 4)
        previous = evidence
    if (rest := len(cited) - EVIDENCE_SHOWN) > 0:
        yield _line(f"and {rest} more; --json lists all", "dim", 2)


def _series(series: Sequence[SeriesValue]) -> Table:
    table = Table.grid(Column(), Column(justify="right"), Column(), padding=(0, 2))
    for each in series:
        table.add_row(
            *(Text(without_control_codes(text)) for text in (each.label, f"{each.value:,.15g}", each.unit or ""))
        )
    return table


def _doubts(answer: Answer) -> Iterator[str]:
    yield from (f"Note: {caveat}" for caveat in answer.caveats)
    for other in answer.alternatives:
        yield f"Or: {other.answer or 'not in this document'} ({other.probability:.0%})"
    if answer.other_documents:
        used, others = (", ".join(each.name for each in own) for own in (answer.documents, answer.other_documents))
        yield f"This is from {used}. Name a subject or period, or choose with --document: {others}"


def _passages(passages: Sequence[Passage]) -> Iterator[RenderableType]:
    yield Text("\nClosest passages", "bold")
    for passage in passages:
        yield _source(passage)
        yield from (_line(row, indent=4) for row in passage.text.splitlines())


def _source(quote: Evidence | Passage) -> RenderableType:
    place = f"page {quote.page}" if quote.page else quote.anchor
    name = quote.document if "://" in quote.document else PurePath(quote.document).name
    return _line(" · ".join(filter(None, (name, place, quote.title))), "cyan", 2)


def _evidence(evidence: Evidence, previous: Evidence | None) -> Iterator[RenderableType]:
    same_block = previous and (previous.document, previous.id.partition(".")[0]) == (
        evidence.document,
        evidence.id.partition(".")[0],
    )
    if not same_block:
        yield Text()
        yield _source(evidence)
    if evidence.reading == "model":
        # Where a whole table or chart is cited, the line above has named it.
        yield from [_line(f"{evidence.text} (model-read)", "bold", 4)] if "." in evidence.id else []
        return
    if evidence.modality == "text":
        if not (previous and previous.text == evidence.text):
            sentence = Text(without_control_codes(evidence.text))
            sentence.highlight_words([evidence.context] if evidence.context else [], "bold")
            yield Padding(sentence, (0, 0, 0, 4), expand=False)
        return
    label = f"{evidence.mark} → " if evidence.modality == "chart" else ""
    mended = "" if evidence.corrected_from is None else f" (corrected from {evidence.corrected_from or 'nothing'})"
    yield _line(f"{label}{evidence.text}{mended}", "bold", 4)
    if evidence.context and not (same_block and previous and previous.context == evidence.context):
        context = evidence.context if len(evidence.context) <= MAX_CONTEXT else f"{evidence.context[:MAX_CONTEXT]}…"
        yield _line(f"{'series' if evidence.modality == 'chart' else 'row'}: {context}", "dim", 4)


def _explanation(explanation: Explanation) -> Iterator[RenderableType]:
    yield Text("\nAllocator", "bold")
    likely = [share for share in explanation.allocation if share.probability >= MIN_ALLOCATION]
    for share in likely:
        yield _line(f"{share.probability:4.0%}  {share.source}  {share.title}".rstrip(), indent=2)
    if rest := len(explanation.allocation) - len(likely):
        yield _line(f" <1%  each of {rest} others", "dim", 2)
    yield Text("Experts", "bold")
    for opinion in explanation.experts:
        said = "finds no answer" if opinion.answer is None else f"answers {opinion.answer}"
        yield _line(f"{opinion.confidence:4.0%}  {opinion.modality} {said} (woken {opinion.woken})", indent=2)
    yield Text("Decision", "bold")
    for alternative in explanation.decision:
        if alternative.probability >= MIN_ALLOCATION:
            yield _line(f"{alternative.probability:4.0%}  {alternative.answer or 'not in this document'}", indent=2)
