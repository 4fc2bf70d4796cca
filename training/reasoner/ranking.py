"""Trains the ranker on the candidates that the search finds, and reports how often the right one is among them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch

from tercet.document import Document, Paragraph
from tercet.facts.index import FactIndex
from tercet.language.lexicon import in_language
from tercet.models.embedder.encoder import Embedder
from tercet.models.reader.network import load_reader
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.linking.word_similarity import Matcher
from tercet.reasoning.networks import Network, Networks
from tercet.reasoning.ranking.features import NULLS, feature_rows
from tercet.reasoning.ranking.ranker import score_rows
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.reading import Read, Reading
from tercet.reasoning.search.candidates import Candidate
from tercet.reasoning.search.enumeration import search
from training.reasoner.corpus import WRITTEN_WEIGHT, Corpus, Unit
from training.reasoner.lessons import LUCKY, RIGHT, WRONG, Lesson
from training.reasoner.linking import report
from training.reasoner.torch_network import TorchNetwork

EPOCHS, BATCH, RATE = 5, 32, 2e-3
MAX_CANDIDATES = 120
OTHER_SENTENCES = 2
MISSED_WEIGHT = 0.7
"""Of a lesson whose right program was not found: some of those have a wrong label."""


@dataclass
class Contest:
    set_name: str
    question: str
    rows: np.ndarray
    marks: np.ndarray
    """For each row: right, lucky or wrong."""
    weight: float


def contests_of(
    corpus: Corpus, linker: Network, classifiers: Sequence[Network], unit: Unit, embedder: Embedder
) -> list[Contest]:
    """Each document gets the classifier that has not seen it, so that the ranker learns how far to trust one."""
    index, lessons = corpus.lessons(unit)
    with in_language(*index.languages):
        return _contests(index, lessons, linker, classifiers[unit.seed % len(classifiers)], unit, embedder)


def _contests(
    index: FactIndex, lessons: Sequence[Lesson], linker: Network, classifier: Network, unit: Unit, embedder: Embedder
) -> list[Contest]:
    matcher, contests = Matcher(index, embedder) if lessons else None, []
    for lesson in lessons:
        question = lesson.parsed(index)
        reading = _reading(question.text, index, lesson) if Operator.SPAN in lesson.operators else None
        links = Links(question, index, matcher, Networks(linker, classifier, Network({})), reading)
        candidates, answerable = candidates_of(links), lesson.gives_answer is not None
        name = unit.set_name + " (written)" * (lesson.weight == WRITTEN_WEIGHT) if answerable else "unanswerable"
        marks = lesson.judge(candidates, index)
        contests.append(contest_of(name, lesson.question, links, candidates, marks, answerable, lesson.weight))
    return [contest for contest in contests if contest]


def candidates_of(links: Links) -> list[Candidate]:
    modalities = dict.fromkeys(origin.modality for origin in links.index.origins.values)
    return [each for modality in modalities for each in search(links, links.index.of_modality(modality))]


def contest_of(
    name: str,
    question: str,
    links: Links,
    candidates: list[Candidate],
    marks: list[int],
    answerable: bool,
    weight: float,
) -> Contest | None:
    """Returns None where only luck reaches the answer."""
    found = RIGHT in marks
    if answerable and not found and LUCKY in marks:
        return None
    rows, marked = feature_rows(links, candidates), np.array([*marks, not answerable, answerable and not found])
    rough = rows[:, :3].sum(axis=1) + 100 * (marked == RIGHT) - 100 * (marked == LUCKY)
    kept = [*np.argsort(-rough[:-NULLS], kind="stable")[:MAX_CANDIDATES], -2, -1]
    weight *= MISSED_WEIGHT if marked[-1] else 1
    return Contest(name, question, rows[kept].astype(np.float16), marked[kept], weight)


def _reading(question: str, index: FactIndex, lesson: Lesson) -> Reading | None:
    """The reader's spans in the lesson's own sentences and a few others. Reading for every lesson would take hours."""
    sentences = [fact for number, fact in enumerate(index.facts) if fact.is_passage and number in lesson.related]
    others = [fact for fact in index.facts if fact.is_passage and fact not in sentences]
    sentences += Random(question).sample(others, min(OTHER_SENTENCES, len(others)))
    passages = [
        Passage(
            fact.id,
            Document(source=fact.origin.document, format="text"),
            Paragraph(text=fact.text),
            "text",
            "",
            fact.text,
        )
        for fact in sentences
    ]
    scores = load_reader().read(question, [("", passage.text) for passage in passages])
    return (
        Reading([Read(*each) for each in zip(passages, range(len(passages)), scores, strict=True)]) if scores else None
    )


def train_ranker(contests: Sequence[Contest], net: TorchNetwork, epochs: int = EPOCHS, rate: float = RATE) -> Network:
    random = Random(net.seed)

    def loss_of(batch: list[Contest]) -> torch.Tensor:
        scores = score_rows(net, torch.from_numpy(np.concatenate([contest.rows for contest in batch])).float())
        padded = torch.nn.utils.rnn.pad_sequence(scores.split([len(contest.rows) for contest in batch]), True, -1e4)
        marks = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(c.marks) for c in batch], True, WRONG)[..., None]
        losses = padded.masked_fill(marks == LUCKY, -1e4).logsumexp(1) - padded.masked_fill(
            marks != RIGHT, -1e4
        ).logsumexp(1)
        return losses.mean(1) @ torch.tensor([contest.weight for contest in batch]) / len(batch)

    shuffled = [contest for _ in range(epochs) for contest in random.sample(contests, len(contests))]
    batches = [shuffled[start : start + BATCH] for start in range(0, len(shuffled), BATCH)]
    report("ranker", net.fit(batches, loss_of, rate, 0.1))
    return net.exported()


def print_coverage(contests: Sequence[Contest], ranker: Network) -> None:
    tallies: dict[str, list[tuple[bool, bool, int]]] = defaultdict(list)
    for contest in contests:
        best = score_rows(ranker, contest.rows.astype(np.float32)).mean(axis=1)[:-1].argmax()
        tallies[contest.set_name].append((not contest.marks[-1], contest.marks[best] != WRONG, len(contest.rows)))
    print(f"{'on the training lessons':34}{'n':>7}{'found':>7}{'wins':>7}{'rows':>7}")
    for name, own in sorted(tallies.items()):
        found, wins, rows = np.mean(own, axis=0)
        print(f"{name:34}{len(own):7}{100 * found:7.1f}{100 * wins:7.1f}{rows:7.0f}")
