"""Questions with all their queries, each marked by whether it gives the known answer."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.bench.questions import NoisyWording, QuestionWriter
from tercet.document import Document, Table
from tercet.facts.from_document import facts_of
from tercet.facts.index import FactIndex
from tercet.facts.record_tables import Records, records_of
from tercet.language.definitions.files import codes
from tercet.language.lexicon import USUAL, in_language
from tercet.language.question import parse_question
from tercet.language.text import tidy
from tercet.models.embedder.encoder import Embedder
from tercet.readers.fetch.source import Source
from tercet.readers.formats import read_source
from tercet.reasoning.linking.word_similarity import embeddable
from tercet.reasoning.records.filters import filters_of
from tercet.reasoning.records.inputs import mentions_in, parts_of, query_codes
from tercet.reasoning.records.network import Parts
from tercet.reasoning.records.profile import profile_of
from tercet.reasoning.records.queries import Output, Query, queries_of
from tercet.reasoning.records.selections import Step, selections_of
from training.calibration.sets import TABLES
from training.reasoner.invented import invent
from training.reasoner.multilingual import invent_in, strangers_in
from training.records.lists import invent_inventory, invent_list, wordings
from training.records.questions import Written, write_questions

LISTS = {"en": 600, "zh": 60, "de": 35, "es": 20, "fr": 20, "ru": 15, "ja": 20}
"""Invented lists that are asked about in each language."""
INVENTORIES = 120
QUESTIONS_ON_EACH, IN_OTHER_LANGUAGE = 14, 0.12
REPORT_TABLES, REPORT_TABLES_IN_USUAL = 14, 130
"""Seeds of the invented documents that the other searches learn from, in each language."""
HELD_OUT = 50
"""Tables of each public set, beside the calibration's."""
_NUMBER = re.compile(r"[$€£#]?(-?\d[\d,]*(?:\.\d+)?|-?\.\d+)(?:\s?[^\d\s]{1,12}){0,2}")


class Asked(NamedTuple):
    question: str
    answer: str | None
    written: Written | None = None


class Quiz(NamedTuple):
    group: str
    document: Document
    questions: list[Asked]
    leaves_to_others: bool = False
    """Whether the other searches answer its questions, so that "none of these" is right too."""


@dataclass
class Example:
    group: str
    parts: Parts
    codes: NDArray[np.int16]
    right: NDArray[np.bool_]
    none_is_right: bool

    @property
    def is_absent(self) -> bool:
        """Only on an invented list is it known that a question without a right query has no answer."""
        return self.group.startswith("lists") and not self.right.any()


def public_quizzes(data: Path, held_out: bool) -> Iterator[Quiz]:
    """The tables that the calibration is fitted to are always among those held out."""
    for name in ("wtq", "hitab", "tables-multilingual"):
        asked = defaultdict(list)
        for row in map(json.loads, (data / name / "train.jsonl").open()):
            asked[row["document"]].append(Asked(row["question"], next(iter(row["answers"]), None)))
        apart = {*Random(0).sample(sorted(asked), TABLES[name]), *Random(1).sample(sorted(asked), HELD_OUT)}
        for row in map(json.loads, (data / name / "train_docs.jsonl").open()):
            if row["document"] in asked and (row["document"] in apart) == held_out and "colspan" not in row["html"]:
                document = read_source(Source(row["document"], row["html"].encode()))
                yield Quiz(name, document, asked[row["document"]], leaves_to_others=name != "wtq")


def list_quizzes(seed: int, share: float = 1.0) -> Iterator[Quiz]:
    for code, count in LISTS.items():
        for at in range(round(share * count)):
            random = Random(f"{seed} {code} {at}")
            printed = random.choice([own for own in codes() if own in wordings()])
            invented = invent_list(printed if random.random() < IN_OTHER_LANGUAGE else code, random)
            written = write_questions(invented, code, random, QUESTIONS_ON_EACH)
            yield Quiz(f"lists in {code}", invented.document(), [Asked(*each[:2], each) for each in written])
    for at in range(round(share * INVENTORIES)):
        random = Random(f"{seed} {at}")
        invented = invent_inventory(random.choice((*USUAL, random.choice(codes()))), random)
        written = write_questions(invented, "en", random, 2)
        yield Quiz("lists in en", invented.document(), [Asked(*each[:2], each) for each in written])


def report_quizzes() -> Iterator[Quiz]:
    """Growth, ratios, trends and the like, on tables of figures."""
    documents = [(code, invent_in(code, seed)) for code in codes() for seed in range(REPORT_TABLES)]
    documents += [(code, invent_in(code, -seed)) for code in USUAL for seed in range(1, REPORT_TABLES_IN_USUAL)]
    documents += [(code, invent(seed, code, ()).document) for code in USUAL for seed in range(REPORT_TABLES_IN_USUAL)]
    for at, (code, document) in enumerate(documents):
        if len(document.blocks) == 1 and _records_in(document):
            with in_language(code):
                wording = NoisyWording(FactIndex(facts_of(document)), code, Random(at), strangers=strangers_in(code))
                written = list(QuestionWriter(wording).write(QUESTIONS_ON_EACH, 0.1, 0.1))
                asked = [Asked(each.question, each.program and each.program.run().say(code)) for each in written]
            yield Quiz("reports", document, asked, leaves_to_others=True)


def examples_of(quiz: Quiz, embedder: Embedder) -> Iterator[Example]:
    with in_language(quiz.document.language):
        if not (records := _records_in(quiz.document)) or not records.rows:
            return
        profile = profile_of(records, embedder)
        for asked in quiz.questions:
            question = parse_question(tidy(asked.question), quiz.document.language)
            mentions = mentions_in(question, records, profile, embedder)
            filters = filters_of(mentions)
            selections = list(selections_of(mentions, filters, set(Step), range(len(filters))))
            queries = queries_of(mentions, filters, selections, set(Output))
            described = query_codes(mentions, filters, selections, queries)
            right = np.fromiter(map(_judge(asked.answer, records), queries), bool, len(queries))
            if asked.written:
                right = _as_written(right, described, asked.written)
            spoken = [embeddable(word, question.text[word.start : word.end]) for word in question.words]
            parts = parts_of(mentions, filters, 3 * embedder.in_context(spoken), embedder)
            halved = Parts(*(each.astype(np.float16) if each.dtype.kind == "f" else each for each in parts))
            # A written question whose query was not found must not teach that such questions have none.
            if right.any() or not (asked.written and asked.answer):
                yield Example(quiz.group, halved, described, right, quiz.leaves_to_others or not right.any())


def _records_in(document: Document) -> Records | None:
    return next((records_of(block) for block in document.blocks if isinstance(block, Table)), None)


def _as_written(right: NDArray[np.bool_], described: NDArray[np.int16], written: Written) -> NDArray[np.bool_]:
    """Leaves out the queries that give the answer by chance."""
    step, output, filters = described[:, 1], described[:, 2], (described[:, 6:9] > 0).sum(axis=1)
    return right & (step == written.step) & (output == written.output) & (filters == written.filters)


def _judge(answer: str | None, records: Records) -> Callable[[Query], bool]:
    if answer is None:
        return lambda _: False
    wanted = {*map(_plain, answer.split(" | "))}
    only = next(iter(wanted)) if len(wanted) == 1 else None
    texts = [[*map(_plain, column.texts)] for column in records.columns]

    def gives(query: Query) -> bool:
        value = query.value
        if isinstance(value, tuple):
            own = texts[query.column].__getitem__ if query.output == Output.TEXTS else _plain
            return len(value) == len(wanted) and own(value[0]) in wanted and {*map(own, value)} == wanted
        if isinstance(value, bool):
            return only == ("yes" if value else "no")
        return (
            only == _plain(value) if isinstance(value, str) else isinstance(only, float) and abs(only - value) < 0.0051
        )

    return gives


@lru_cache(65536)
def _plain(text: str) -> str | float:
    """A number with at most a short unit is its value, and any other text its letters and digits."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-").strip()
    if found := _NUMBER.fullmatch(text):
        return float(found[1].replace(",", ""))
    return "".join(filter(str.isalnum, re.sub(r"^the ", "", text))) or text
