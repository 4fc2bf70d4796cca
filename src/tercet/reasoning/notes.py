"""Footnotes and endnotes that name a fact's indicator, whether or not a marker points to them."""

from collections.abc import Iterator

from tercet.reasoning.facts import OWN, Fact
from tercet.reasoning.headers import naming_words
from tercet.reasoning.index import FactIndex

MAX_NOTES = 2
MIN_WEIGHT = 0.9
"""Of an indicator's words together. A lighter name, such as "total", stands in notes on anything."""


def notes_on(fact: Fact, index: FactIndex) -> list[str]:
    return [*dict.fromkeys(_naming(fact, index))][:MAX_NOTES] if fact.quantity else []


def _naming(fact: Fact, index: FactIndex) -> Iterator[str]:
    names = [[word for word in naming_words(text) if word.weight > 0.5] for text, tie in fact.labels if tie in OWN]
    if not any(names):
        names = [[word for word in naming_words(label.text) if word.weight > 0.5] for label in fact.labels[1:2]]
    report = (fact.origin.document, fact.origin.report_title)
    for note in (index.facts[number] for number in index.is_passage.nonzero()[0]):
        if note.is_note and (note.origin.document, note.origin.report_title) == report and note.text != fact.text:
            stems = [word.stem for word in naming_words(note.text) if word.weight > 0.5]
            for name in (own for own in names if sum(word.weight for word in own) >= MIN_WEIGHT):
                wanted = [word.stem for word in name]
                if any(stems[at : at + len(wanted)] == wanted for at in range(len(stems))):
                    yield note.text
