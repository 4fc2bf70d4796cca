"""What qualifies an answer: what the question asked but the document lacks, how it was got, and what disagrees."""

from collections.abc import Iterator, Sequence

from tercet.language.lexicon import phrase_pattern
from tercet.language.text import fold
from tercet.reasoning.echoes import conflicting_with, other_growth
from tercet.reasoning.facts import Fact
from tercet.reasoning.link_inputs import CLASHES
from tercet.reasoning.linking import MATCHED, Links
from tercet.reasoning.notes import notes_on
from tercet.reasoning.operators import Operator
from tercet.reasoning.programs import Select
from tercet.reasoning.ranker import Outcome

TELLING = 0.5
"""The weight from which a word that the documents lack is worth naming."""
DOUBTFUL = 0.8
OTHER_PERIOD = 0.35
MAX_NOTE = 300
LEAVES_NOTED = 4


def caveats_for(links: Links, ranked: Sequence[Outcome]) -> Iterator[str]:
    best = ranked[0].best
    leaves = tuple(dict.fromkeys(best.program.leaves()))
    yield from _mismatches(links, ranked[0])
    for other in conflicting_with(links, ranked[0]):
        yield f"The document disagrees with itself: {_place(other)} gives {_figure(other)}."
    yield from _growth(links, ranked[0])
    yield from _left_out(links, leaves)
    yield from _readings(leaves)
    for leaf in leaves[:LEAVES_NOTED]:
        notes = (*leaf.notes, *notes_on(leaf, links.index), *leaf.origin.notes)
        yield from (note for note in notes if len(note) <= MAX_NOTE and note != leaf.text)


def lacking_words(links: Links, only_sure: bool = False) -> list[str]:
    """As the question spells them. A name, a period or a word of the glossary is surely no mere paraphrase."""
    question = links.question
    lacking = [
        (word.start, word.end)
        for at, word in enumerate(question.words)
        if word.weight > TELLING and links.reachable[at] < MATCHED / 2 and at != question.type_word
        if not word.is_excluded and (word.is_name or word.concepts or not only_sure)
    ]
    lacking += [
        (span.start, span.end)
        for span in question.periods
        if not only_sure
        and span.year_offset is None
        and links.reachable[question.places(span)].min(initial=1) < MATCHED
    ]
    return [question.text[start:end] for start, end in sorted(lacking)]


def _mismatches(links: Links, outcome: Outcome) -> Iterator[str]:
    """Where the best fact is not quite the one asked about."""
    if lacking := lacking_words(links, only_sure=True):
        yield f"The document does not mention {', '.join(f'“{word}”' for word in lacking)}."
    question, number = links.question, outcome.best.linked.facts[0]
    fact = links.index.facts[number]
    printed = all(
        outcome.best.linked.explains[question.places(span)].min(initial=1) > MATCHED for span in question.periods
    )
    if any(span.period.year for span in question.periods) and not (fact.period and fact.period.year) and not printed:
        yield "The document does not say which year this figure is for."
    elif question.periods and not printed and links.clashes[number, CLASHES.index("moment")] > OTHER_PERIOD:
        yield f"This figure is for {fact.period}, which is not quite the period asked about."


def _growth(links: Links, outcome: Outcome) -> Iterator[str]:
    """A printed rate is often real or comparable, where one from the levels is nominal."""
    computed, other = outcome.best.operator in (Operator.GROWTH, Operator.COMPOUND), other_growth(links, outcome)
    if computed:
        yield "This rate is computed from the levels; the document does not print it."
    if isinstance(other, Select):
        yield f"On another basis, {_place(other.fact)} prints {_figure(other.fact)}{_basis(other.fact)}."
    elif other:
        own = _basis(outcome.best.program.leaves()[0])
        yield f"This is the printed rate{own}. The levels give {other.run().say('en')}: {other.explain()}."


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
    doubtful = [leaf for leaf in leaves if leaf.confidence < DOUBTFUL and leaf not in measured]
    yield from (f"{leaf.text} was hard to read; check it against the image." for leaf in doubtful[:LEAVES_NOTED])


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
