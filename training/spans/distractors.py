"""Harder examples from plain ones: a sentence that does not answer, or more text around the one that does."""

import random
from collections.abc import Sequence
from dataclasses import replace

from tercet.language.text import is_unspaced
from training.spans.corpus import stems_of
from training.spans.examples import Example

RIVALS = 6
"""The sentence that does not answer is the likest of so many."""


def unanswered(examples: Sequence[Example], share: float, chooser: random.Random) -> list[Example]:
    """Questions put to a wrong sentence, of their own document where it has one."""
    by_document = _sentences_by_document(examples)
    found = []
    for example in chooser.sample(examples, round(share * len(examples))):
        own = by_document[example.document]
        rivals = [*chooser.sample(own, min(len(own), RIVALS)), chooser.choice(examples).sentence]
        asked = stems_of(example.question)
        shared = {text: len(asked & stems_of(text)) for text in rivals if example.answer not in text}
        # A sentence as like the question as the right one may well answer it too.
        wrong = [text for text, count in shared.items() if count < len(asked & stems_of(example.sentence))]
        if wrong := wrong or list(shared)[-1:]:
            found.append(replace(example, sentence=max(wrong, key=shared.__getitem__), start=0, end=0))
    return found


def lengthened(examples: Sequence[Example], share: float, chooser: random.Random) -> list[Example]:
    """Sentences run together with another, as they come in scripts whose sentence ends are not found."""
    by_document = _sentences_by_document(examples)
    found = []
    for example in chooser.sample(examples, round(share * len(examples))):
        other = chooser.choice(by_document[example.document])
        if example.answer in other or is_unspaced(other) != is_unspaced(example.sentence):
            continue
        kept_marks = slice(None, chooser.choice([None, -1]))
        if chooser.random() < 0.5:
            found.append(replace(example, sentence=f"{example.sentence[kept_marks]} {other}"))
        else:
            before = f"{other[kept_marks]} "
            start, end = example.start + len(before), example.end + len(before)
            found.append(replace(example, sentence=before + example.sentence, start=start, end=end))
    return found


def _sentences_by_document(examples: Sequence[Example]) -> dict[str, list[str]]:
    by_document: dict[str, list[str]] = {}
    for example in examples:
        by_document.setdefault(example.document, []).append(example.sentence)
    return by_document
