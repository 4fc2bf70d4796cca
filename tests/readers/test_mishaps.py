"""A full disk, Ctrl-C and two runs at once lose nothing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROGRESS

import tercet

TABLE = "Crop,Tonnes\n" + "".join(f"Crop {number},{number}.5\n" for number in range(400))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TERCET_HOME", str(tmp_path / "home"))
    (tmp_path / "crops.csv").write_text(TABLE)
    return tmp_path


def start(folder, *arguments, **options):
    command = [sys.executable, "-m", "tercet", "extract", "crops.csv", "--format", "csv", *arguments]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of files")
def test_a_full_disk_keeps_the_earlier_output_and_leaves_no_part_of_a_file(folder):
    import resource

    (folder / "out").mkdir()
    (folder / "out/crops.table1.csv").write_text("earlier")
    process = start(folder, "-o", "out", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    warning, error = PROGRESS.sub("", process.communicate()[1]).splitlines()
    assert (
        "TERCET_HOME" in warning and "crops.table1.csv" in error and "free space" in error and process.returncode == 1
    )
    assert [path.read_text() for path in files_in(folder / "out")] == ["earlier"] and not files_in(folder / "home")


def test_ctrl_c_while_the_cache_is_written_leaves_nothing_behind(folder, monkeypatch):
    def interrupted(path, data, write=Path.write_bytes):
        write(path, data[: len(data) // 2])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", interrupted)
        tercet.read(folder / "crops.csv")
    assert not files_in(folder / "home") and tercet.read(folder / "crops.csv").tables[0].height == 401


def test_two_first_runs_at_once_both_succeed(folder):
    results = [process.communicate() for process in [start(folder), start(folder)]]
    results = [(output, PROGRESS.sub("", errors)) for output, errors in results]
    assert results == [(TABLE, "")] * 2 and len(list((folder / "home").rglob("*.jsonl"))) == 1


def test_an_entry_with_one_changed_digit_is_rebuilt(folder):
    first = tercet.read(folder / "crops.csv")
    (entry,) = (folder / "home").rglob("*.jsonl")
    entry.write_bytes(entry.read_bytes().replace(b"399.5", b"399.6"))
    assert tercet.read(folder / "crops.csv") == first
