"""The corpus's record, its questions, and the commands that fetch it and make a gold set of it."""

import hashlib
import json

from tercet.language.definitions.files import codes
from training.corpus import fetching, gold_set
from training.corpus.questions import FOLDER, questions_in, reports


def test_no_publisher_is_in_two_parts():
    parts = {(report["publisher"], report["part"]) for report in reports()}
    assert len(parts) == len({publisher for publisher, _ in parts})


def test_no_training_question_is_on_a_blind_report():
    studied = {report["name"] for report in reports() if report["part"] != "blind"}
    asked = [each for path in (FOLDER / "questions").glob("*.txt") for each in questions_in(path)]
    assert {each.document for each in asked} <= studied
    assert {each.language for each in asked} >= set(codes())


def test_fetching_keeps_only_the_recorded_files(server, tmp_path, monkeypatch):
    served = tmp_path / "owner" / "repository" / "abc"
    served.mkdir(parents=True)
    (served / "a report.md").write_text("right")
    (served / "changed.md").write_text("changed since")
    common = {"repository": "owner/repository", "commit": "abc", "sha256": hashlib.sha256(b"right").hexdigest()}
    record = [common | {"name": name, "path": name} for name in ("a report.md", "changed.md", "gone.md")]
    monkeypatch.setattr(fetching, "reports", lambda: record)
    monkeypatch.setattr(fetching, "span_sets", list)
    problems = fetching.fetch(tmp_path / "corpus", server)
    assert [path.name for path in (tmp_path / "corpus").iterdir()] == ["a report.md"]
    assert [problem.split(":")[0] for problem in problems] == ["changed.md", "gone.md"]


def test_a_part_becomes_a_set_that_is_scored(cli, tmp_path, monkeypatch):
    (tmp_path / "questions").mkdir()
    (tmp_path / "crops.csv").write_text("Crop,Harvest (tonnes)\nOats,40\nWheat,95\n")
    (tmp_path / "questions" / "crops.csv.txt").write_text(
        "en ;; value ;; table ;; What was the harvest of wheat? ;; 95 tonnes ;; 1: 95 @ Wheat\n"
    )
    monkeypatch.setattr(gold_set, "FOLDER", tmp_path)
    monkeypatch.setattr(gold_set, "reports", lambda: [{"name": "crops.csv", "part": "train", "language": "en"}])
    gold_set.write_set("train", tmp_path, tmp_path / "set")
    assert json.loads((tmp_path / "set" / "questions.jsonl").read_text())["answers"] == ["95 tonnes", "95"]
    assert "100.0" in cli("eval", "run", "set", "-o", "run").out
