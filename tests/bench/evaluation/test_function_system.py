"""`--system MODULE:FUNCTION`."""

import sys

import pytest

BASELINE = """
from pathlib import Path

def answer(question, document):
    print("thinking aloud")
    with open("calls.txt", "a") as calls:
        calls.write(question + "\\n")
    if question == "crash" and not Path("mended").exists():
        raise RuntimeError("out of memory")
    if question == "oats":
        return None
    if question == "cited":
        return {"answer": 135, "pages": [2]}
    return "The answer is 135." if "| 135 |" in Path(document).read_text() else "?"

async def later(question, document):
    return 135

def lone(question):
    return question
"""


@pytest.fixture(autouse=True)
def baseline(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "baseline.py").write_text(BASELINE)
    yield
    sys.modules.pop("baseline", None)


def test_a_function_is_scored_and_resumed_and_its_fault_costs_one_row(gold, evaluate, scores, tmp_path):
    folder = gold({}, {"question": "oats", "answers": []}, {"question": "cited", "pages": [2]}, {"question": "crash"})
    command = ("run", folder, "-o", "run", "--system", "baseline:answer")
    done = evaluate(*command, status=1)
    assert "3 right" in done.out and "thinking aloud" not in done.out and "RuntimeError: out of memory" in done.err
    assert scores()["scores"]["page_recall"]["value"] == 100
    (tmp_path / "mended").touch()
    assert "4 right" in evaluate(*command, "--retry-failed").out
    assert len((tmp_path / "calls.txt").read_text().splitlines()) == 5
    (tmp_path / "baseline.py").write_text(f"{BASELINE}\nCHANGED = True\n")
    assert "system.sha256 was" in evaluate(*command, status=2).err


def test_a_coroutine_is_awaited(gold, evaluate):
    assert "1 right" in evaluate("run", gold({}), "-o", "run", "--system", "baseline:later").out


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("baseline", "names no function"),
        ("absent:answer", "No module named 'absent'"),
        ("baseline:absent", "has no attribute 'absent'"),
        ("baseline:lone", "cannot be called with a question and a document"),
    ],
)
def test_a_wrong_name_is_refused_before_a_run_begins(gold, evaluate, tmp_path, name, message):
    assert message in evaluate("run", gold({}), "-o", "run", "--system", name, status=2).err
    assert not (tmp_path / "run").exists()
