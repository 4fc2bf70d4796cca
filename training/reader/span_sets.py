"""Public reading sets, whose questions people wrote on Wikipedia's paragraphs. They teach where an answer ends."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from tercet.document import Document, Paragraph
from tercet.language.lexicon import in_language
from tercet.language.text import tidy
from tercet.reasoning.retrieval.passages import passages_of
from tercet.reasoning.retrieval.terms import terms_of
from training.corpus.questions import span_sets
from training.reader.examples import Example, Shown, span_operators

TAKEN = {"en": 1000, "fr": 2600, "zh": 1100, "ja": 500}
"""Questions from each file of a language."""
MAX_ANSWER = 120
"""Characters."""


class Quoted(NamedTuple):
    question: str
    paragraph: str
    start: int
    end: int


def span_examples(folder: Path, random: Random) -> list[Example]:
    examples = []
    for record in span_sets():
        path = folder / record["name"]
        quoted = list(_of_qed(path) if path.suffix == ".jsonlines" else _of_squad_layout(path))
        with in_language(record["language"]):
            own = (_example(each) for each in random.sample(quoted, min(TAKEN[record["language"]], len(quoted))))
            examples += filter(None, own)
    return examples


def _of_squad_layout(path: Path) -> Iterator[Quoted]:
    for article in json.loads(path.read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            for asked in paragraph["qas"]:
                start, text = asked["answers"][0]["answer_start"], asked["answers"][0]["text"]
                if paragraph["context"][start : start + len(text)] == text:
                    yield Quoted(asked["question"], paragraph["context"], start, start + len(text))


def _of_qed(path: Path) -> Iterator[Quoted]:
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if row["answer_type"] == "single_sentence" and len(row["answer_spans"]) == 1:
            question = row["question_text"]
            # All were typed into a search box, and the reader must not take a question mark for a sign of anything.
            typed = f"{question.capitalize()}?" if len(question) % 3 else question
            yield Quoted(typed, row["paragraph_text"], *row["answer_spans"][0])


def _as_printed(text: str) -> str:
    """QED's paragraphs have a space on both sides of each punctuation mark."""
    return tidy(re.sub(r" (?=[,.;:)%]|'s\b|''|- )|(?<=[($]) |(?<= -) |(?<=``) ", "", text))


def _example(quoted: Quoted) -> Example | None:
    text, answer = (
        _as_printed(quoted.paragraph),
        _as_printed(quoted.paragraph[quoted.start : quoted.end]).strip(" .,。"),
    )
    start = text.find(answer, max(0, len(_as_printed(quoted.paragraph[: quoted.start])) - 2))
    passages = list(passages_of(Document(source="", format="text", blocks=(Paragraph(id="p", text=text),))))
    right = next((own for own in passages if own.start <= start <= own.start + len(own.text) - len(answer)), None)
    if not right or not 0 < len(answer) <= MAX_ANSWER:
        return None
    asked = set(terms_of(quoted.question))
    others = [own for own in passages if answer not in own.text]
    nearest = sorted(others, key=lambda own: -len(asked.intersection(terms_of(own.text))))[:1]
    meant = ((start - right.start, start - right.start + len(answer)),)
    misses = [Shown(own.context, own.text) for own in nearest]
    return Example(tidy(quoted.question), [[Shown(right.context, right.text, meant)]], misses, span_operators(answer))
