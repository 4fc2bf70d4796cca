"""Adding, changing and removing, with other processes at work."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import bar_chart

import tercet

ADD = [sys.executable, "-m", "tercet", "add"]


def statuses(results):
    return sorted(each.status for each in results)


def test_only_what_is_new_or_changed_is_added(library, folder):
    changed = folder / "calderwick-2023.md"
    before = library.entry(changed.name)
    changed.write_text(changed.read_text().replace("74.5", "75.5"))
    (folder / "broken.docx").write_bytes(b"PK\x03\x04 cut short")
    (folder / "notes.xyz").write_text("no document")
    results = library.add(folder, workers=1)
    assert statuses(results) == ["failed", "skipped", "unchanged", "unchanged", "unchanged", "updated"]
    assert library.entry(changed.name).id == before.id and len(library) == 4
    assert library.ask("What was the GDP of Calderwick in 2023?").value == 75.5


def test_a_url_is_added_once(tmp_path, folder, server):
    library, url = tercet.Library(tmp_path / "library"), f"{server}/reports/calderwick-2023.md"
    assert [library.add(url)[0].status for _ in range(2)] == ["added", "unchanged"]
    assert (library.entries()[0].origin, library.entries()[0].place) == (url, "Calderwick")


def test_a_correction_outlasts_a_reread_without_the_file(library, folder):
    library.correct("calderwick-2023.md", "table1.r2c1", "215.3")
    (folder / "calderwick-2023.md").unlink()
    assert statuses(library.reread(workers=1)) == ["updated"] * 4
    answer = tercet.Library(library.folder).ask("What were the exports of Calderwick in 2023?")
    assert (answer.answer, answer.evidence[0].corrected_from) == ("215.3 million euros", "251.3")


def test_removing_takes_all_or_none(library):
    with pytest.raises(tercet.UsageError, match="tercet list"):
        library.remove("calderwick-2023.md", "other.md")
    assert len(library) == 4
    library.remove("calderwick-2023.md")
    assert len(library) == 3 and library.search("Calderwick") == []


def test_two_writers_one_of_them_killed_lose_nothing_and_a_reader_goes_on(library, tmp_path, write_bulletin):
    many = tmp_path / "many"
    many.mkdir()
    for year in range(1940, 2000):
        (many / f"{year}.md").write_text(write_bulletin("Dunmarrow", year, year / 10, 1, 400, {year: 5}))
    command = [*ADD, many, "--library", library.folder, "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as killed:
        killed.stdout.readline()
        killed.kill()
    kept = len(library)
    assert 4 < kept < 64
    writers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    while any(writer.poll() is None for writer in writers):
        assert library.ask("What was the GDP of Calderwick in 2023?").value == 74.5
    assert [writer.returncode for writer in writers] == [0, 0] and len(library) == 64
    assert library.ask("What was the GDP of Dunmarrow in 1987?").value == 198.7


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("PRAGMA user_version = 99", "upgrade tercet"),
        ("PRAGMA user_version = 2", "first release"),
        ("PRAGMA application_id = 1", "another"),
    ],
)
def test_a_newer_or_foreign_file_is_refused(library, statement, words):
    with closing(sqlite3.connect(library.folder / "library.sqlite")) as database:
        database.execute(statement)
    with pytest.raises(tercet.TercetError, match=words):
        tercet.Library(library.folder)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "library.sqlite").write_text("not a database " * 20)
    with pytest.raises(tercet.TercetError, match="restore it"):
        tercet.Library(tmp_path)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_page_in_a_folder_may_link_to_any_image_of_that_folder_and_to_none_outside(tmp_path, workers):
    (tmp_path / "site/pages").mkdir(parents=True)
    for path in ("site/inside.svg", "outside.svg"):
        (tmp_path / path).write_text(bar_chart().replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"'))
    (tmp_path / "site/pages/a.md").write_text("# Traffic\n\n![](../inside.svg)")
    (tmp_path / "site/pages/b.md").write_text("# Freight\n\n![](../../outside.svg)")
    library = tercet.Library(tmp_path / "library")
    library.add(tmp_path / "site", workers=workers)
    assert {entry.name: entry.charts for entry in library.entries()} == {"a.md": 1, "b.md": 0}
    assert "outside the document's folder" in library.entry("b.md").warnings[0]
