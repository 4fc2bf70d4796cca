"""Writes an answer's caveats: what the document lacks, how the figures were read, and what disagrees with them."""

from collections.abc import Iterator, Sequence

from tercet.facts.fact import Fact
from tercet.facts.index import FactIndex
from tercet.facts.notes import notes_on
from tercet.language.lexicon import phrase_pattern
from tercet.language.periods import is_in_era
from tercet.language.text import fold
from tercet.language.translation import explain_scale
from tercet.programs.arithmetic import Select
from tercet.programs.results import Number, Result
from tercet.reasoning.checks.corroboration import conflicting_with, other_growth
from tercet.reasoning.checks.mismatches import mismatches
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.outcomes import Outcome

MAX_NOTE = 300
LEAVES_NOTED = 4


def caveats_for(links: Links, ranked: Sequence[Outcome]) -> Iterator[str]:
    """Yields all caveats on the best of the ranked outcomes."""
    best = ranked[0].best
    leaves = tuple(dict.fromkeys(best.program.leaves()))
    yield from mismatches(links, best)
    for other in conflicting_with(links, ranked[0]):
        yield f"The document disagrees with itself: {_place(other)} gives {_figure(other)}."
    yield from _growth(links, ranked[0])
    if leaves[0].baseline == "month" and leaves[0].role != "level" and not links.question.has("over_month"):
        yield "This is the change on the month before, not on the year before."
    yield from _scale(links, best.result)
    yield from caveats_on(links.index, leaves)


def caveats_on(index: FactIndex, leaves: Sequence[Fact]) -> Iterator[str]:
    """Yields the caveats that come with the facts themselves, whichever engine chose them."""
    yield from _calendars(leaves)
    yield from _left_out(index, leaves)
    yield from _readings(leaves)
    for leaf in leaves[:LEAVES_NOTED]:
        notes = (*leaf.notes, *notes_on(leaf, index))
        yield from (note for note in notes if len(note) <= MAX_NOTE and note != leaf.text)


def _growth(links: Links, outcome: Outcome) -> Iterator[str]:
    """A printed rate is often real or comparable, where one from the levels is nominal."""
    computed, other = outcome.best.operator in (Operator.GROWTH, Operator.COMPOUND), other_growth(links, outcome)
    if computed:
        yield "This rate is computed from the levels; the document does not print it."
    if isinstance(other, Select):
        yield f"On another basis, {_place(other.fact)} prints {_figure(other.fact)}{_basis(other.fact)}."
    elif other:
        own = _basis(outcome.best.program.leaves()[0])
        yield f"This is the printed rate{own}. The levels give {other.run().as_printed()}: {other.explain()}."


def _scale(links: Links, result: Result) -> Iterator[str]:
    if links.is_foreign and isinstance(result, Number) and result.unit != links.question.unit_text:
        explained = explain_scale(float(result.digits), result.unit, links.question.language)
        yield from [f"{result.say(links.question.language)} is {explained}."] if explained else []


def _calendars(leaves: Sequence[Fact]) -> Iterator[str]:
    for leaf in leaves[:1]:
        if leaf.period and leaf.period.year and is_in_era(leaf.period_text):
            yield f"{leaf.period_text} is a year of another calendar, and begins in {leaf.period.year}."


def _basis(fact: Fact) -> str:
    found = phrase_pattern("prose", "basis").search(fold(fact.text))
    return f" ({fact.text[found.start() : found.end()]})" if found else ""


def _place(fact: Fact) -> str:
    kind = "the text" if fact.origin.modality == "text" else fact.origin.title or f"a {fact.origin.modality}"
    return f"{kind} ({fact.id})"


def _figure(fact: Fact) -> str:
    return Select(fact).explain()


def _readings(leaves: Sequence[Fact]) -> Iterator[str]:
    measured = [leaf for leaf in leaves if leaf.reading == "measured"]
    if measured:
        which = f"{measured[0].text} is not printed; it was" if len(measured) == 1 else f"{len(measured)} values were"
        yield f"Approximate: {which} measured on the chart, to within ±{max(leaf.bound or 0 for leaf in measured):g}."


def _left_out(index: FactIndex, leaves: Sequence[Fact]) -> Iterator[str]:
    """Cells beside a column's operands that hold a figure but no plain number, such as `<0.1`."""
    origin, column = leaves[0].origin, "c" + leaves[0].id.rpartition("c")[2]
    if origin.modality == "table" and len(leaves) > 2 and all(leaf.id.endswith(column) for leaf in leaves):
        odd = [
            f.words
            for f in index.facts
            if not f.is_header and f.origin == origin and f.id.endswith(column) and any(map(str.isdigit, f.words))
        ]
        if odd:
            yield f"Left out, as they are not plain numbers: {', '.join(odd[:5])}" + (", …" if len(odd) > 5 else ".")
