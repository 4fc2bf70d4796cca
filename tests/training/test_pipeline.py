"""The stages that learn from the corpus, on a few questions. They need `training/requirements.txt`."""

from random import Random

import numpy as np
import pytest

from tercet.models.embedder.encoder import load_embedder
from tercet.models.reader.network import load_reader
from tercet.reasoning.networks import Networks, load_network
from tercet.reasoning.ranking.calibration import calibrated
from tercet.reasoning.reasoner import Reasoner
from tercet.reasoning.retrieval.retriever import Matches, score_passages
from training.calibration.contests import judge_of, marked_contests
from training.corpus.questions import questions_in

pytest.importorskip("torch")

QUESTIONS = """\
en ;; value ;; text ;; jobless rate? ;; 4.3% ;; 1: 4.3 @ unemployment
en ;; value ;; table ;; exports to Japan ;; 9.8 billion yuan ;; 1: 9.8 @ Japan
en ;; value ;; text ;; permanent population ;; 2.31 million ;; 1: 2.31 @ population
en ;; value ;; table ;; exports to Brazil ;;  ;; 1: 9.8 @ Japan
"""


@pytest.fixture
def asked(tmp_path):
    (tmp_path / "report-en.md.txt").write_text(QUESTIONS)
    return questions_in(tmp_path / "report-en.md.txt")


def test_the_retriever_learns_its_questions(reports, asked):
    from training.retriever import searches_of, train_retriever

    searches = list(searches_of(reports["en"], asked, load_embedder()))
    net = train_retriever(searches * 30, seed=0)
    scores = [score_passages(net, Matches(*(part.astype(np.float32) for part in own.matches))) for own in searches]
    assert [own.is_right[each.argmax()] for own, each in zip(searches, scores, strict=True)] == [True] * 3


def test_the_calibration_learns_its_questions_the_same_way_twice(reports, asked):
    from training.calibration.fitting import fit_calibration

    judged = [(each.question, judge_of(each, "en")) for each in asked]
    contests = list(marked_contests(reports["en"], judged, load_embedder(), load_reader(), "report"))
    first, second = (fit_calibration(contests * 30, seed=0) for _ in range(2))
    for contest in contests:
        assert contest.is_right[calibrated(first, contest.rows).mean(axis=1).argmax()]
        assert np.allclose(calibrated(first, contest.rows), calibrated(second, contest.rows))


def test_the_reader_learns_resumes_and_runs_as_it_was_trained(reports, asked, tmp_path):
    from training.reader.examples import corpus_examples
    from training.stages import train_reader

    examples = list(corpus_examples(reports["en"], asked, load_embedder()))
    train_reader(examples * 2, Random(0), tmp_path).save(tmp_path / "first.npz")
    tuned = train_reader(examples * 2, Random(0), tmp_path)
    tuned.save(tmp_path / "resumed.npz")
    first, resumed = (np.load(tmp_path / f"{name}.npz") for name in ("first", "resumed"))
    assert all(np.array_equal(first[name], resumed[name]) for name in first)
    shown, tuned.is_training = examples[0].answers[0][0], False
    (read,) = load_reader(tmp_path / "resumed.npz").read(examples[0].question, [(shown.context, shown.text)])
    starts = tuned([read.pair.ids])[2][0][read.pair.first : read.pair.first + len(read.starts), 0].detach()
    # The one runs in bytes and the other in floats, so they agree only closely.
    assert np.corrcoef(read.starts, starts)[0, 1] > 0.9


def test_the_networks_for_reports_learn_their_questions(reports, asked, monkeypatch):
    from training.report_networks.pipeline import train_report_networks

    monkeypatch.setattr("training.report_networks.contests.SHARES_TAUGHT", {})
    report = reports["en"]
    copies = [(report.model_copy(update={"source": f"{name}.md"}), asked * 2) for name in "abcd"]
    trained = train_report_networks(copies, load_embedder(), load_reader(), seed=0)
    networks = Networks(load_network("linker"), trained.report_operators, trained.report_ranker, trained.fact_scorer)
    reasoner = Reasoner([report], load_embedder(), lambda: None, networks)
    links = reasoner.link(asked[1].question)
    best = max(reasoner.all_candidates(links), key=lambda each: each.score)
    assert judge_of(asked[1], "en")(best.candidate.result)
