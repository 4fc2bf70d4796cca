"""The questions that the calibration is fitted to.

Most stand on publishers, or on invented documents, that no other network has seen. The rest are on public tables.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import tercet
from tercet.bench.questions import NoisyWording, QuestionWriter
from tercet.document import Document
from tercet.facts.from_document import facts_of
from tercet.facts.index import FactIndex
from tercet.language.definitions.files import codes
from tercet.language.lexicon import USUAL, in_language
from tercet.readers.fetch.source import Source
from tercet.readers.formats import read_source
from training.calibration.contests import Judge, judge_of
from training.corpus.documents import document_of
from training.corpus.questions import FOLDER, Asked, questions_in, reports
from training.reasoner.invented import invent, vocabulary
from training.reasoner.lessons import from_written, matcher
from training.reasoner.multilingual import invent_in, strangers_in

UNSEEN_SEED = 100_000
"""The other networks learn from invented documents of lower seeds."""
INVENTED_IN_EACH, INVENTED_IN_USUAL = 8, 90
TABLES = {"hitab": 420, "tables-multilingual": 90, "wtq": 100}
"""Documents of each set's train split."""
WITHOUT_READER = 6
"""Every so-manyth question on a report is also asked as a user without the reader would ask it."""


class Quiz(NamedTuple):
    group: str
    document: Document
    questions: list[tuple[str, Judge]]
    has_reader: bool = True


def report_quizzes(corpus: Path, work: Path) -> Iterator[Quiz]:
    """Each calibration report whole, and single pages of it, which stand for short documents."""
    for report in (report for report in reports() if report["part"] == "calibration"):
        if (path := FOLDER / "questions" / f"{report['name']}.txt").exists():
            document, asked = document_of(corpus / report["name"], work), questions_in(path)
            group, judged = report["publisher"], _judged(asked, document)
            yield Quiz(group, document, judged)
            yield Quiz(f"{group}, unread", document, judged[::WITHOUT_READER], has_reader=False)
            by_page: dict[int, list[Asked]] = defaultdict(list)
            for each in (each for each in asked[::3] if len({piece.page for piece in each.evidence}) == 1):
                by_page[each.evidence[0].page].append(each)
            for page, own in by_page.items():
                if blocks := tuple(block for block in document.blocks if block.location.page == page):
                    yield Quiz(
                        f"{group}, a page", document.model_copy(update={"blocks": blocks}), _judged(own, document)
                    )


def public_quizzes(data: Path) -> Iterator[Quiz]:
    for name, count in TABLES.items():
        rows = _by_document(data / name / "train.jsonl")
        pages = {row["document"]: row["html"] for row in map(json.loads, (data / name / "train_docs.jsonl").open())}
        for page in Random(0).sample(sorted(rows), count):
            yield Quiz(name, read_source(Source(page, pages[page].encode())), [*map(_gold, rows[page][:3])])
    for page, own in _by_document(data / "tatqa" / "questions.jsonl").items():
        yield Quiz("tatqa", tercet.read(data / "tatqa" / page), [*map(_gold, own)])


def invented_quizzes() -> Iterator[Quiz]:
    for code in codes():
        for seed in range(UNSEEN_SEED, UNSEEN_SEED + INVENTED_IN_EACH):
            random = Random(f"{code} {seed}")
            asking = [(code, 3), (random.choice(USUAL), 1), (random.choice(codes()), 1)]
            yield _invented("multilingual", invent_in(code, seed), asking, strangers_in(code), random)
    for code in USUAL:
        strangers = [measure[0] for measure in vocabulary()[code]["measures"]]
        for seed in range(UNSEEN_SEED, UNSEEN_SEED + INVENTED_IN_USUAL):
            yield _invented("invented", invent(seed, code, ()).document, [(code, 4)], strangers, Random(seed))


def _invented(
    group: str, document: Document, asking: list[tuple[str, int]], strangers: list[str], random: Random
) -> Quiz:
    index = FactIndex(facts_of(document))
    with in_language(document.language):
        written = [
            each
            for code, count in (asking if index.facts else ())
            for each in QuestionWriter(NoisyWording(index, code, random, strangers=strangers)).write(count, 0.3, 0.1)
        ]
    return Quiz(group, document, [(each.question, from_written(each, index, 1).gives_answer) for each in written])


def _judged(asked: list[Asked], document: Document) -> list[tuple[str, Judge]]:
    return [(each.question, judge_of(each, document.language)) for each in asked]


def _by_document(path: Path) -> dict[str, list[dict]]:
    rows = defaultdict(list)
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        rows[row["document"]].append(row)
    return rows


def _gold(row: dict) -> tuple[str, Judge]:
    answers, language = row["answers"], row["question_language"]
    return row["question"], matcher(answers, row.get("keywords", ()), language, ordered=False) if answers else None
