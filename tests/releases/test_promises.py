"""What each release offered is still offered, and what it stored still opens. `record.py` adds a release."""

import json
import shutil
from pathlib import Path

import pytest
from releases.surface import REQUIRED, surface

import tercet

HERE = Path(__file__).parent
RELEASES = sorted(path.stem for path in HERE.glob("*.txt"))


@pytest.fixture(params=RELEASES)
def stored(request, tmp_path):
    shutil.unpack_archive(HERE / f"{request.param}.tar.xz", tmp_path)
    return tmp_path


def is_within(old, new):
    """Later versions may add fields."""
    if isinstance(old, dict):
        return all(key == "format_version" or (key in new and is_within(each, new[key])) for key, each in old.items())
    return len(old) == len(new) and all(map(is_within, old, new)) if isinstance(old, list) else old == new


@pytest.mark.parametrize("release", RELEASES)
def test_nothing_is_withdrawn_or_newly_required(release):
    then, now = set((HERE / f"{release}.txt").read_text("utf-8").splitlines()), set(surface())
    assert not {line for line in then - now if line.removesuffix(REQUIRED) not in now}
    owners = {line: line.partition(" takes ")[0].partition(" -")[0] for line in now - then if line.endswith(REQUIRED)}
    assert not [line for line, owner in owners.items() if owner in then]


def test_document_json_opens_whole(stored):
    path = stored / "exported/report.json"
    document = tercet.Document.from_json(path.read_text("utf-8"))
    assert is_within(json.loads(path.read_text("utf-8")), json.loads(document.to_json()))
    assert tercet.ask("Which grain has the largest share?", path).answer == "Wheat"


def test_a_library_keeps_its_files_index_and_corrections(stored, cli):
    listed = [json.loads(line) for line in cli("list", "--json", "--library", "library").out.splitlines()]
    assert is_within(json.loads((stored / "entries.json").read_text("utf-8")), listed)
    library = tercet.Library(stored / "library")
    assert library.original("report.md") == (stored / "report.md").read_bytes()
    assert library.document("report.md").image_of("img1").data == (stored / "grain.png").read_bytes()
    assert [hit.entry.name for hit in library.search("barley")] == ["report.md"]
    answer = library.ask("What was the barley output of Linhai Bay in 2023?")
    assert (answer.value, answer.evidence[0].corrected_from) == (73, "72")


def test_an_older_library_says_so_and_is_read_again_with_its_corrections(stored, cli):
    question = ("ask", "What was the barley output of Linhai Bay in 2023?", "--json", "--library", "library")
    assert "tercet reread" in cli(*question).err
    cli("reread", "--library", "library", "--workers", 1)
    asked = cli(*question)
    assert json.loads(asked.out)["value"] == 73 and "tercet reread" not in asked.err


def test_a_run_is_scored_again_to_the_same_figures(stored, cli):
    def without_interval(fields):
        """The run has too few questions for one."""
        return {key: each for key, each in fields.items() if key not in ("low", "high")}

    then = json.loads((stored / "run/scores.json").read_text("utf-8"), object_hook=without_interval)
    cli("eval", "score", "run")
    assert is_within(then, json.loads((stored / "run/scores.json").read_text("utf-8")))


@pytest.mark.parametrize(("dataset", "rows"), [("set", 8), ("bench/release", 3)])
def test_a_built_benchmark_gives_all_its_rows(stored, cli, dataset, rows):
    cli("eval", "export", dataset, "-o", "inputs")
    assert len((stored / "inputs/inputs.jsonl").read_text("utf-8").splitlines()) == rows


def test_a_build_goes_on_from_its_saved_stages(stored, cli):
    files = [stored / "set/questions.jsonl", stored / "bench/release/release.json"]
    then = [path.read_bytes() for path in files]
    for path in files:
        path.unlink()
    cli("build", "questions", "-o", "set", "--stage", "export")
    cli("build", "visuals", "case.json", "-o", "bench", "--languages", "en,de", "--stage", "export")
    assert files[0].read_bytes() == then[0]
    assert json.loads(files[1].read_bytes())["references_sha256"] == json.loads(then[1])["references_sha256"]
