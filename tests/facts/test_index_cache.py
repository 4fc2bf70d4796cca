import hashlib
import pickle
from pathlib import Path

import pytest

import tercet
from tercet.agents.local import LocalEngine
from tercet.facts import index_cache
from tercet.reasoning.retrieval.retriever import Retriever

ROWS = "".join(f"Depot {n},{n + 100},{2 * n + 300},{3 * n + 500}\n" for n in range(60))
QUESTION = "What was the figure for Depot 17 in 2022?"


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def stored(read, tmp_path, monkeypatch):
    monkeypatch.setenv("TERCET_HOME", str(tmp_path / "home"))
    document = read(f"Depot,2021,2022,2023\n{ROWS}", "depots.csv")
    first = LocalEngine([document]).answer(QUESTION)
    (entry,) = tmp_path.rglob("*.index")
    return document, first, entry


def test_a_stored_index_is_used_and_gives_the_same_answer(stored):
    document, first, entry = stored
    written = entry.stat().st_ino
    again = LocalEngine([document]).answer(QUESTION)
    assert (again.answer, again.confidence, again.evidence) == ("334", first.confidence, first.evidence)
    assert entry.stat().st_ino == written


def test_the_index_of_a_report_with_charts_loads_too(reports, tmp_path, monkeypatch):
    monkeypatch.setenv("TERCET_HOME", str(tmp_path))
    monkeypatch.setattr(index_cache, "MIN_STORED", 1)
    index_cache.index_of([reports["zh"]])
    (entry,) = tmp_path.rglob("*.index")
    written = entry.stat().st_ino
    index_cache.index_of([reports["zh"]])
    assert entry.stat().st_ino == written


def test_a_copy_of_the_file_uses_the_same_index_and_is_cited_by_its_own_name(stored, tmp_path):
    document, first, entry = stored
    written = entry.stat().st_ino
    again = LocalEngine([document.model_copy(update={"source": "elsewhere.csv"})]).answer(QUESTION)
    assert (again.answer, again.confidence, again.evidence[0].document) == ("334", first.confidence, "elsewhere.csv")
    assert [each.stat().st_ino for each in tmp_path.rglob("*.index")] == [written]


def test_a_changed_copy_of_a_document_gets_an_index_of_its_own(stored, read):
    document, _, _ = stored
    other = read(f"Depot,2021,2022,2023\n{ROWS.replace(',334,', ',999,')}", "other.csv")
    assert LocalEngine([document.model_copy(update={"blocks": other.blocks})]).answer(QUESTION).answer == "999"


def test_adding_a_long_report_stores_what_a_search_needs(tmp_path, monkeypatch):
    monkeypatch.setenv("TERCET_HOME", str(tmp_path / "home"))
    text = "\n\n".join(f"Depot {n} has {n + 3} vans." for n in range(210)) + "\n\nThe ferry was sold."
    tercet.Library(tmp_path / "library").add_bytes("depots.md", text.encode())
    monkeypatch.setattr(Retriever, "__init__", None)
    (hit,) = tercet.Library(tmp_path / "library").search("ferry")
    assert (hit.passages[0].text, hit.passages[0].document) == ("The ferry was sold.", "depots.md")


def test_a_damaged_index_is_rebuilt(stored):
    document, _, entry = stored
    entry.write_bytes(entry.read_bytes().replace(b"Depot 17", b"Depot 71"))
    assert LocalEngine([document]).answer(QUESTION).answer == "334"


def test_an_index_cannot_run_code(stored, tmp_path):
    document, _, entry = stored
    data = pickle.dumps(Touch(tmp_path / "ran"))
    entry.write_bytes(hashlib.sha256(data).digest() + data)
    assert LocalEngine([document]).answer(QUESTION).answer == "334"
    assert not (tmp_path / "ran").exists()
