"""What the ranker for reports learns from: the programs that the search finds for a question, marked right or wrong."""

from random import Random

import numpy as np

from tercet.models.reader.network import Reader
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.networks import Networks
from tercet.reasoning.retrieval.reading import Read, Reading
from tercet.reasoning.search.candidates import Candidate
from training.calibration.contests import judge_of
from training.corpus.questions import Asked
from training.reader.examples import operators_of
from training.reasoner.lessons import LUCKY, RIGHT, WRONG
from training.reasoner.ranking import Contest, candidates_of, contest_of
from training.report_networks.lessons import ReportLesson

SHARES_TAUGHT = {"value": 0.3, "span": 0.3, "none": 0.35, "formula": 0}
"""Of the questions of each kind. The ranker has most to learn from those that compute, and takes them all."""
SENTENCES_READ = 2
OFTEN_LUCKY = (Operator.VERDICT, Operator.COURSE, Operator.COUNT)


def is_taught(asked: Asked) -> bool:
    return Random(asked.question).random() < SHARES_TAUGHT.get(asked.operation, 1)


def report_contest(lesson: ReportLesson, networks: Networks, reader: Reader) -> Contest | None:
    """`networks` must not have learned from this report. The reader has, so it only proposes spans."""
    index, asked = lesson.matcher.index, lesson.asked
    links = Links(lesson.question, index, lesson.matcher, networks, mentioned=lesson.mentioned)
    sentences = list(dict.fromkeys(own for own in lesson.passages if own.modality == "text"))[:SENTENCES_READ]
    if sentences and asked.modality == "text":
        scores = reader.read(lesson.question.text, [(own.context, own.text) for own in sentences])
        links.read = Reading([Read(own, 0, each) for own, each in zip(sentences, scores, strict=True)]).of_facts(index)
    candidates = candidates_of(links)
    judge = judge_of(asked, index.languages[0])
    marks = [_mark(each, lesson) if judge and judge(each.result) else WRONG for each in candidates]
    return contest_of(asked.operation, asked.question, links, candidates, marks, bool(judge), 1.0)


def _mark(candidate: Candidate, lesson: ReportLesson) -> int:
    """A right answer is no luck if it rests on the labelled facts. Half of all programs give the right yes or no."""
    index = lesson.matcher.index
    used = {index.numbers.get((leaf.origin, leaf.id)) for leaf in candidate.program.leaves()}
    has = [not used.isdisjoint(slot) for slot in lesson.slots]
    if candidate.operator in OFTEN_LUCKY:
        return RIGHT if all(has) and candidate.operator in operators_of(lesson.asked) else LUCKY
    is_quoted = candidate.operator in (Operator.SPAN, Operator.NAMES)
    return RIGHT if np.any(has) or is_quoted else LUCKY
