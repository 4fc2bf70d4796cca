"""Trains the three networks for reports. The ranker sees each report through networks that were trained without it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from tercet.document import Document
from tercet.language.lexicon import in_language
from tercet.models.embedder.encoder import Embedder
from tercet.models.reader.network import Reader
from tercet.reasoning.networks import Network, Networks, load_network
from training.corpus.questions import Asked
from training.report_networks.contests import is_taught, report_contest
from training.report_networks.examples import ReportExample, example_of
from training.report_networks.fitting import fit_classifier, fit_fact_scorer, fit_ranker
from training.report_networks.lessons import ReportLesson, lessons_of

FOLDS = 2


class Trained(NamedTuple):
    """Each field has the name of its file of weights."""

    fact_scorer: Network
    report_operators: Network
    report_ranker: Network


def train_report_networks(
    reports: Sequence[tuple[Document, list[Asked]]], embedder: Embedder, reader: Reader, seed: int
) -> Trained:
    folds = [[own for own in reports if _fold_of(own[0]) == fold] for fold in range(FOLDS)]
    examples = [[example_of(lesson) for lesson in _lessons(fold, embedder)] for fold in folds]
    contests = []
    for number, fold in enumerate(folds):
        others = [example for at, own in enumerate(examples) if at != number for example in own]
        networks = _linking(others, seed)
        taught = [(document, [*filter(is_taught, questions)]) for document, questions in fold]
        contests += filter(None, (report_contest(lesson, networks, reader) for lesson in _lessons(taught, embedder)))
    whole = _linking([example for own in examples for example in own], seed)
    assert whole.scorer
    return Trained(whole.scorer, whole.classifier, fit_ranker(contests, seed))


def _fold_of(document: Document) -> int:
    return zlib.crc32(PurePath(document.source).name.encode()) % FOLDS


def _lessons(reports: Iterable[tuple[Document, list[Asked]]], embedder: Embedder) -> Iterator[ReportLesson]:
    for document, questions in reports:
        with in_language(document.language):
            yield from lessons_of(document, questions, embedder)


def _linking(examples: Sequence[ReportExample], seed: int) -> Networks:
    return Networks(
        load_network("linker"), fit_classifier(examples, seed), Network({}), fit_fact_scorer(examples, seed)
    )
