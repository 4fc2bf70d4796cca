import dataclasses
import json
import shutil
import signal
import subprocess
import sys
import threading

import pytest
from bench.evaluation import releases
from filelock import FileLock
from scripted import INPUT_TOKENS, STALL, Status, Stop

from tercet.bench.evaluation.rows import Task

EQUIVALENT = {"verdict": "equivalent", "reason": "Same city.", "category": "paraphrase", "language_compliance": "pass"}


def knowing(request):
    return {"answer": "750" if "Case 0" in request.text else "Oslo"}


@pytest.fixture
def direct(bench, scripted, evaluate):
    """Runs `direct` on the small release, against the scripted endpoint."""
    scripted.respond = knowing
    flags = ("--engine", "direct", *scripted.flags(), "--no-cache", "--retries", 0)
    return lambda *more, status=0: evaluate("run", bench.folder, "-o", "run", *flags, *more, status=status)


def test_the_local_engine_is_scored_with_no_key(gold, evaluate, scores, lines, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 cut short")
    rows = {}, {"answers": ["999"]}, {"question": "How many goats were there?", "answers": [], "modality": []}
    done = evaluate("run", gold(*rows, {"document": "../broken.pdf"}), "-o", "run", status=1)
    assert "1 failed and count as wrong" in done.err and "broken.pdf" in done.err
    assert "2 right, 1 wrong, 0 abstained, 1 failed" in done.out and "KM / CLKM" in done.out
    assert scores()["scores"]["locale"]["value"] == 50
    assert scores()["scores"]["modality"]["value"] == scores()["scores"]["allocator"]["value"] == pytest.approx(66.6667)
    assert {each["id"]: each["verdicts"]["locale"] for each in lines("run/verdicts.jsonl")}["q1"] == [
        0,
        "another number",
    ]


def test_direct_sends_what_mstructqa_lays_down_and_the_run_records_it(bench, scripted, direct, scores, tmp_path):
    direct()
    context = '{"source_context": ["Erster Absatz.", "第二段"], "question": %s}'
    expected = [
        [
            context % json.dumps(row["query"], ensure_ascii=False) if "source_context" in row else row["query"],
            bench.images[row["image_path"][3:]],
        ]
        for row in bench.rows
    ]
    assert sorted(request.parts for request in scripted.requests) == sorted(expected)
    body = scripted.requests[0].body
    assert len(body["messages"]) == 2 and body["max_tokens"] == 8192 and not {"temperature", "tools"} & body.keys()

    record = scores()
    assert record["scores"]["deterministic"]["value"] == 100
    assert (record["usage"]["system"]["requests"], record["usage"]["system"]["input_tokens"]) == (14, 14 * INPUT_TOKENS)
    assert (
        record["run"]["dataset"]["sha256"]
        == json.loads((bench.folder / "release.json").read_text())["references_sha256"]
    )
    assert record["run"]["system"]["models"]["direct"]["model"] == "compatible:scripted"
    saved = "\n".join(path.read_text("utf-8") for path in (tmp_path / "run/prompts").iterdir())
    assert all(line in saved for line in scripted.requests[0].system.splitlines())


def test_a_task_has_no_room_for_an_answer():
    assert [field.name for field in dataclasses.fields(Task)] == ["document", "question", "request", "context", "chart"]


@pytest.mark.parametrize("engine", ["direct", "aed", "grounded"])
def test_no_engine_is_shown_answers_or_notes(gold, scripted, evaluate, engine, lines):
    notes = ("answers", "keywords", "reasoning", "derivation", "evidence", "subset", "base_id", "id", "audit")
    scripted.respond = lambda request: {"answer": "135"}
    folder = gold(dict.fromkeys(notes, releases.SECRET))
    evaluate("run", folder, "-o", "run", "--engine", engine, *scripted.flags(), status=int(engine == "aed"))
    assert scripted.requests and all(b"wheat in 2023" in request.data for request in scripted.requests)
    assert not any(releases.SECRET.encode() in request.data for request in scripted.requests)
    assert lines("run/predictions.jsonl")[0]["usage"]["requests"] == scripted.count


def test_neither_a_model_nor_an_export_gets_a_releases_answers(
    scripted, direct, evaluate, bench, tmp_path, monkeypatch
):
    import openpyxl

    monkeypatch.setenv("KEY", "sk-a-long-test-key")
    (tmp_path / "models.toml").write_text('api_key_env = "KEY"')
    direct("--config", "models.toml")
    evaluate("export", bench.folder, "-o", "out")
    sheet = repr(list(openpyxl.load_workbook(tmp_path / "out/sheet.xlsx").active.values))
    exported = [path.read_text("utf-8") for path in (tmp_path / "out").glob("*.*") if path.suffix != ".xlsx"]
    for text in (sheet, *exported, *(request.data.decode() for request in scripted.requests)):
        assert not any(word in text for word in (releases.SECRET, "Oslo", "needs_review", "Pie Chart", "numeric"))
    assert scripted.requests[0].headers["authorization"].endswith("test-key")
    assert not any(b"test-key" in path.read_bytes() for path in (tmp_path / "run").rglob("*.*"))


def test_bad_replies_stay_in_the_denominator_and_are_retried_only_on_request(scripted, direct, scores, lines):
    scripted.queue(
        "It is 750.", "750", Stop("truncated", "7"), Stop("refused"), Status(500), {"answer": "UNANSWERABLE"}
    )
    direct("--concurrency", 1, status=1)
    outcomes = scores()["outcomes"]
    assert (outcomes["failed"], outcomes["abstained"], scores()["usage"]["fallbacks"], scores()["n"]) == (3, 1, 1, 14)
    direct(status=1)
    assert scripted.count == 15
    direct("--retry-failed")
    assert scripted.count == scores()["usage"]["system"]["requests"] == 18
    assert (scores()["outcomes"]["failed"], len(lines("run/predictions.jsonl"))) == (0, 14)


def test_a_rejected_key_stops_the_run_and_fails_no_row(scripted, direct, scores, lines):
    scripted.queue(*[{"answer": "750"}] * 3, Status(401))
    assert "the same command resumes" in direct("--concurrency", 1, status=1).err
    assert [each["status"] for each in lines("run/predictions.jsonl")] == ["answered"] * 3
    direct()
    assert (scripted.count, scores()["outcomes"]["failed"]) == (15, 0)


def test_a_large_run_saves_the_same_verdicts_from_another_process(direct, tmp_path, monkeypatch):
    direct()
    here = sorted((tmp_path / "run/verdicts.jsonl").read_text().splitlines())
    shutil.rmtree(tmp_path / "run")
    monkeypatch.setattr("tercet.bench.evaluation.runner.MANY_ROWS", 1)
    direct("--workers", 2)
    assert sorted((tmp_path / "run/verdicts.jsonl").read_text().splitlines()) == here


def test_a_killed_run_repeats_only_the_requests_in_flight(bench, scripted, direct, scores, tmp_path, evaluate):
    all_stalled, stalls = threading.Event(), iter(range(4))

    def stall(_):
        if next(stalls) == 3:
            all_stalled.set()
        return STALL

    direct()
    whole = scores()
    shutil.rmtree(tmp_path / "run")
    scripted.respond = lambda request: knowing(request) if scripted.requests.index(request) < 14 + 6 else stall(request)
    command = [sys.executable, "-m", "tercet", "eval", "run", bench.folder, "-o", "run", "--engine", "direct"]
    with subprocess.Popen([*command, *scripted.flags(), "--no-cache", "--concurrency", "4"]) as process:
        assert all_stalled.wait(300)
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    with (tmp_path / "run/predictions.jsonl").open("a") as file:
        file.write('{"id": "cut off in mid-wri')
    assert "no prediction for 8 of 14 rows" in evaluate("report", "run").err

    scripted.respond = knowing
    direct()
    assert scripted.count == 14 + 14 + 4
    assert all(scores()[part] == whole[part] for part in ("scores", "outcomes", "cohorts", "languages"))


@pytest.mark.parametrize(
    ("flags", "difference"),
    [
        (("--temperature", 0.5), "system.models.direct.temperature was unset and is now 0.5"),
        (("--model", "compatible:other"), "was compatible:scripted and is now compatible:other"),
        (("--sample", 3), "selection.sample was unset and is now 3"),
        (("--language", "de"), "selection.filters.language was unset and is now de"),
        (("--engine", "local"), "system.engine was direct and is now local;"),
    ],
)
def test_changed_settings_are_refused_by_name(direct, flags, difference):
    direct("--setting", "xqa-zh")
    assert difference in direct("--setting", "xqa-zh", *flags, status=2).err


def test_a_dataset_may_move_but_not_change(gold, evaluate, lines, tmp_path):
    made = lines("made.jsonl", [{"id": "q0", "answer": "135"}])
    evaluate("run", gold({}), "-o", "run", "--predictions", made)
    moved = (tmp_path / "set").rename(tmp_path / "moved")
    evaluate("run", moved, "-o", "run", "--predictions", made)
    (moved / "docs/harvest.md").write_text("Another document.")
    assert "rows and documents was" in evaluate("run", moved, "-o", "run", "--predictions", made, status=2).err


def test_a_folder_that_is_no_run_of_ours_is_left_alone(direct, evaluate, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/thesis.tex").write_text("years of work")
    assert "holds other files" in direct(status=2).err
    assert "no run of tercet" in evaluate("score", "run", status=1).err
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["thesis.tex"]
    (tmp_path / "run/thesis.tex").unlink()
    with FileLock(tmp_path / "run/.lock"):
        assert "in use by another" in direct(status=2).err

    direct()
    assert "the run's own files" in evaluate("report", "run", "-o", "run/scores.json", status=2).err
    journal, manifest = tmp_path / "run/predictions.jsonl", tmp_path / "run/manifest.json"
    journal.write_bytes(b"garbage\n" + journal.read_bytes())
    assert "line 1: the record is damaged" in direct(status=1).err
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 2}))
    assert "upgrade tercet" in evaluate("report", "run", status=1).err


@pytest.fixture
def judged(bench, scripted, evaluate, lines):
    """Of four predictions, one matches, one failed, and two are left for the judge."""
    texts = [row for row in bench.rows if row["answer"] == "Oslo"]
    made = [
        {"id": row["id"], "prediction": text}
        for row, text in zip(texts, ("Oslo", None, "奥斯陆", "Bergen"), strict=False)
    ]
    command = ("run", bench.folder, "-o", "run", "--predictions", lines("made.jsonl", made), "--concurrency", 1)
    judge = ("--judge-model", "compatible:judge", "--judge-base-url", scripted.url(), "--retries", 0, "--no-cache")
    evaluate(*command)
    return lambda *more, status=0: evaluate(*command, *judge, *more, status=status)


def test_the_judge_sees_only_the_text_of_completed_non_matches(judged, scripted, scores, evaluate, bench, tmp_path):
    scripted.queue(EQUIVALENT, EQUIVALENT | {"verdict": "uncertain"})
    judged()
    sent = [json.loads(request.text) for request in scripted.requests]
    assert [each["candidate_answer"] for each in sent] == ["奥斯陆", "Bergen"]
    assert list(sent[0]) == ["question", "reference_answer", "candidate_answer", "answer_language"]
    assert not any(request.images or b"Absatz" in request.data for request in scripted.requests)
    before = scores()
    assert (before["headline"], before["outcomes"]["right"], before["usage"]["judge"]["requests"]) == ("judged", 2, 2)
    assert before["scores"]["deterministic"]["value"] == pytest.approx(100 / 14, abs=1e-4)

    judged()
    assert "judge.model.model was compatible:judge" in judged("--judge-model", "compatible:kinder", status=2).err
    shutil.rmtree(bench.folder)
    (tmp_path / "run/verdicts.jsonl").write_text("")
    evaluate("score", "run")
    assert scores() == before and scripted.count == 2


def test_an_invalid_verdict_is_final_and_a_lost_request_is_not(judged, scripted, scores):
    scripted.queue("They look alike to me.", Status(503), EQUIVALENT)
    warnings = judged(status=1).err
    assert "1 unusable replies of the judge" in warnings and "1 answers that await the judge" in warnings
    judged("--retry-failed")
    assert (scripted.count, scores()["outcomes"]["right"], scores()["outcomes"]["unjudged"]) == (3, 2, 0)


def test_a_model_finds_keywords_that_the_glossary_lacks_but_never_numbers(gold, lines, evaluate, scripted, scores):
    folder = gold(*[{"answers": ["蒲江县 4.2"], "keywords": ["蒲江县", "4.2"], "question_language": "zh"}] * 2)
    made = lines("made.jsonl", [{"id": "q0", "answer": "Pujiang, 4.2"}, {"id": "q1", "answer": "Pujiang, 14.2"}])
    scripted.respond = lambda request: {"mentioned": [True]} if "keywords" in request.text else EQUIVALENT
    judge = ("--judge-model", "compatible:judge", "--judge-base-url", scripted.url())
    assert (
        "no judge is set" in evaluate("run", folder, "-o", "run", "--judge-keywords", *scripted.flags(), status=2).err
    )
    evaluate("run", folder, "-o", "run", "--predictions", made, *judge, "--judge-keywords")
    assert [scores()["scores"][metric]["value"] for metric in ("km", "clkm", "clkm_judged")] == [0, 0, 50]


def test_the_minimum_confidence_changes_the_coverage_and_not_the_score(gold, evaluate, scores):
    dataset = gold({})
    for run, minimum in (("all", 0), ("none", 1)):
        evaluate("run", dataset, "-o", run, "--min-confidence", minimum, "--workers", 1)
    assert scores("all")["scores"] == scores("none")["scores"]
    assert [scores(run)["shown"]["coverage"] for run in ("all", "none")] == [100, 0]
    assert "min_confidence was 1.0" in evaluate("run", dataset, "-o", "none", status=2).err
    evaluate("run", dataset, "-o", "all")  # It records no minimum, like a run of 0.1.0.
