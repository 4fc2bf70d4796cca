"""The parts of one document are shared with helper processes, and give what one process gives."""

import os
import time

import pytest
from reportlab.pdfgen.canvas import Canvas

import tercet
from tercet import cache
from tercet.errors import ReadError
from tercet.readers.pdf import document as pdf_reader
from tercet.workers import Workers, shared, sharing

WORK = """
import os, time
from tercet.errors import ReadError
from tercet.workers import shared

def who(part):
    time.sleep(0.01)
    return part, os.getpid()

def slow_until_helped(part):
    number, caller, sign, fault = part
    if os.getpid() != caller:
        sign.touch()
        if fault == "dies":
            os._exit(1)
    if number == 5 and fault == "refuses":
        raise ReadError("part 5 is bad")
    deadline = time.monotonic() + 120
    while number == 2 and not sign.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return number, os.getpid()

def share(count):
    return shared("Working", who, range(count))
"""


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    """One helper starts after the second part, however quick the work and however few the cores."""
    for name, value in {"SAMPLE_SECONDS": 0, "SECONDS_A_HELPER": 1e-12, "LOT_SECONDS": 0}.items():
        monkeypatch.setattr(sharing, name, value)
    for name in ("threads", "default_count"):
        monkeypatch.setattr(sharing, name, lambda: 2)


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "shared_work.py").write_text(WORK)
    monkeypatch.syspath_prepend(tmp_path)
    import shared_work

    return shared_work


def parts(folder, fault=""):
    return [(number, os.getpid(), folder / "helped", fault) for number in range(6)]


def test_results_come_in_order_from_both_processes(work, tmp_path):
    numbers, processes = zip(*shared("Working", work.slow_until_helped, parts(tmp_path)), strict=True)
    assert numbers == tuple(range(6)) and processes[0] == os.getpid() != processes[-1]
    with pytest.raises(ProcessLookupError):
        os.kill(processes[-1], 0)


def test_the_part_of_a_helper_that_dies_is_done_by_the_caller(work, tmp_path):
    results = shared("Working", work.slow_until_helped, parts(tmp_path, "dies"))
    assert results == [(number, os.getpid()) for number in range(6)] and (tmp_path / "helped").exists()


def test_an_error_in_a_helper_is_raised_by_the_caller(work, tmp_path):
    with pytest.raises(ReadError, match="part 5 is bad"):
        shared("Working", work.slow_until_helped, parts(tmp_path, "refuses"))


def test_one_worker_means_one_process(work, monkeypatch):
    monkeypatch.setattr(sharing, "Processes", None)
    assert list(Workers(1).map(work.share, [5])) == [(0, [(part, os.getpid()) for part in range(5)])]


def test_a_pdf_is_the_same_when_a_helper_reads_its_last_pages(tmp_path, monkeypatch):
    canvas = Canvas(str(path := tmp_path / "report.pdf"))
    for page in range(6):
        canvas.drawString(72, 700 - 9 * page, f"The harbour was {'very ' * page}busy.")
        for row, cells in enumerate([("", "2022", "2023"), ("Wool", "14", f"2{page}"), ("Tea", "37", "41")]):
            for column, text in enumerate(cells):
                canvas.drawString(72 + 90 * column, 560 - 16 * row, text)
        canvas.showPage()
    canvas.save()
    load_page, loaded_here, helpers = pdf_reader.load_page, [], []
    start = sharing._Helpers.start

    def load_after_helper(pdf, number):
        deadline = time.monotonic() + 120
        while helpers and not helpers[0].results and time.monotonic() < deadline:
            time.sleep(0.02)
        loaded_here.append(number)
        return load_page(pdf, number)

    with cache.disabled():
        ((_, alone),) = Workers(1).map(tercet.read, [path])
        monkeypatch.setattr(pdf_reader, "load_page", load_after_helper)
        monkeypatch.setattr(
            sharing._Helpers, "start", lambda own, lot_size: (start(own, lot_size), helpers.append(own))
        )
        assert tercet.read(path).to_json() == alone.to_json()
    assert alone.tables and 6 not in loaded_here
