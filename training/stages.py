"""The stages of training, in order. Each writes its weights into the package, where the next one uses them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tercet import storage
from tercet.document import Document
from tercet.models.embedder.encoder import load_embedder
from tercet.models.embedder.tokenizer import Pieces
from tercet.models.reader.network import WEIGHTS, load_reader
from tercet.models.reader.spec import FOLDER as READER_FOLDER
from training.calibration.contests import marked_contests
from training.calibration.fitting import fit_calibration
from training.calibration.sets import invented_quizzes, public_quizzes, report_quizzes
from training.corpus.documents import document_of
from training.corpus.questions import FOLDER, Asked, questions_in
from training.corpus.questions import reports as corpus_reports
from training.reader.examples import Example, article_examples, corpus_examples, hardest
from training.reader.network import TorchReader
from training.reader.span_sets import span_examples
from training.reader.tuning import tune
from training.reasoner import pipeline
from training.reasoner.corpus import gather
from training.reasoner.torch_network import save
from training.reasoner.workers import RememberingEmbedder
from training.records.pipeline import train_records
from training.report_networks.pipeline import train_report_networks
from training.retriever import searches_of, train_retriever

SHIPPED = Path(__file__).parent.parent / "src" / "tercet" / "reasoning" / "weights"
SEED = 0
ARTICLE_QUESTIONS = 1800
SECOND_PASS = 0.48
"""The share of the first pass's questions that the reader meets again."""
RATES = (1e-4, 7e-5, 0)
"""At the start of the reader's first pass, between the two, and at the end."""


@dataclass(frozen=True)
class Plan:
    data: Path
    corpus: Path
    work: Path
    share: float = 1.0
    without: str = ""


def retriever(plan: Plan) -> None:
    searches = [search for own in _train_part(plan) for search in searches_of(*own, load_embedder())]
    save(train_retriever(searches, SEED), SHIPPED / "retriever.npz")


def reader(plan: Plan) -> None:
    random = Random(SEED)
    examples = [each for own in _taught(plan) for each in corpus_examples(*own, load_embedder())]
    examples += article_examples(ARTICLE_QUESTIONS, random) + span_examples(plan.corpus, random)
    train_reader(examples, random, plan.work).save(WEIGHTS)


def train_reader(examples: list[Example], random: Random, work: Path) -> TorchReader:
    load_reader()  # It installs the published model.
    installed = storage.models_folder() / READER_FOLDER
    tuned, pieces, first = TorchReader(installed), Pieces(installed), random.sample(examples, len(examples))
    tune(tuned, first, RATES[:2], pieces, work / "reader-1.pt")
    tune(tuned, hardest(first, round(SECOND_PASS * len(first)), random), RATES[1:], pieces, work / "reader-2.pt")
    return tuned


def ranker(plan: Plan) -> None:
    corpus = gather(plan.data, plan.share, plan.without)
    pipeline.train_links(corpus, plan.work, SHIPPED)
    pipeline.train_ranks(corpus, plan.work, SHIPPED)


def reports(plan: Plan) -> None:
    trained = train_report_networks(list(_taught(plan)), RememberingEmbedder({}), load_reader(), SEED)
    for name, network in trained._asdict().items():
        save(network, SHIPPED / f"{name}.npz")


def records(plan: Plan) -> None:
    save(train_records(plan.data, SEED), SHIPPED / "records.npz")


def calibration(plan: Plan) -> None:
    embedder, tuned = RememberingEmbedder({}), load_reader()
    contests = [
        contest
        for quizzes in (report_quizzes(plan.corpus, plan.work), public_quizzes(plan.data), invented_quizzes())
        for quiz in quizzes
        for contest in marked_contests(
            quiz.document, quiz.questions, embedder, tuned if quiz.has_reader else None, quiz.group
        )
    ]
    save(fit_calibration(contests, SEED), SHIPPED / "calibration.npz")


def _taught(plan: Plan) -> Iterator[tuple[Document, list[Asked]]]:
    """The corpus's train part, and the Chinese bulletins."""
    yield from _train_part(plan)
    for path in sorted((FOLDER / "bulletins").glob("*.txt")):
        yield document_of(plan.data / "zh-reports" / "docs" / path.stem, plan.work), questions_in(path)


def _train_part(plan: Plan) -> Iterator[tuple[Document, list[Asked]]]:
    for report in corpus_reports():
        if report["part"] == "train" and (path := FOLDER / "questions" / f"{report['name']}.txt").exists():
            yield document_of(plan.corpus / report["name"], plan.work), questions_in(path)
