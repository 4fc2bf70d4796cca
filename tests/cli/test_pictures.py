import json

import numpy as np
import PIL.Image
import PIL.ImageColor
import pytest
from reportlab.pdfgen.canvas import Canvas
from support import broken_sentence_pdf

import tercet
from tercet.agents.answer.highlight import MARKER
from tercet.export.overlay import AXIS, EVIDENCE, SURE
from tercet.export.page_overlay import COLOURS
from tercet.facts.from_document import facts_of


def drawn_in(path, colour):
    """The columns and rows that hold the colour, as shares of the picture's size."""
    pixels = np.array(PIL.Image.open(path).convert("RGB"))
    rows, columns = np.nonzero((pixels == PIL.ImageColor.getrgb(colour)).all(axis=2))
    return columns / pixels.shape[1], rows / pixels.shape[0]


def test_an_overlay_shows_the_axes_and_the_marks(run, examples, tmp_path):
    assert run("extract", examples / "images/gdp-en.png", "--overlay", "-o", "out").returncode == 0
    axes, marks = (drawn_in(tmp_path / "out/gdp-en.img1.overlay.png", colour)[0] for colour in (AXIS, SURE))
    assert axes.min() < marks.min() < marks.max() < axes.max()


def test_an_overlay_shows_the_regions_of_each_pdf_page(cli, tmp_path):
    canvas = Canvas(str(tmp_path / "note.pdf"), pagesize=(400, 400))
    canvas.drawString(40, 300, "Prices were stable.")
    canvas.showPage()
    for at, row in enumerate([("Crop", "2023", "2024"), ("Wheat", "120", "131"), ("Rye", "45", "38")]):
        for column, text in enumerate(row):
            canvas.drawString(40 + 90 * column, 140 - 16 * at, text)
    canvas.save()
    cli("extract", "note.pdf", "--overlay", "-o", "out")
    _, paragraph = drawn_in(tmp_path / "out/note.page1.overlay.png", COLOURS["paragraph"])
    _, table = drawn_in(tmp_path / "out/note.page2.overlay.png", COLOURS["table"])
    assert [paragraph.min(), paragraph.max(), table.min(), table.max()] == pytest.approx(
        [0.22, 0.26, 0.62, 0.74], abs=0.02
    )
    cli("extract", "out/note.json", "--overlay", "-o", "again")
    assert not list(tmp_path.glob("again/*.png"))


def test_a_highlight_frames_the_bar_that_answers(run, examples, tmp_path, reports):
    run("ask", "What was GDP in 2021?", examples / "report-en.md", "--highlight", "found.png")
    bar = tercet.ask("What was GDP in 2021?", reports["en"]).evidence[0].image_box
    columns, _ = drawn_in(tmp_path / "found.png", EVIDENCE)
    assert [columns.min(), columns.max()] == pytest.approx([bar.left / 640, bar.right / 640], abs=0.01)


def test_a_highlight_frames_the_sentence_on_its_pdf_page(run, tmp_path):
    canvas = Canvas(str(tmp_path / "note.pdf"), pagesize=(400, 400))
    canvas.drawString(40, 300, "Prices were stable.")
    canvas.drawString(40, 100, "The harvest was 120 tonnes.")
    canvas.save()
    run("ask", "What was the harvest?", "note.pdf", "--highlight", "found.png")
    _, rows = drawn_in(tmp_path / "found.png", EVIDENCE)
    assert 0.7 < rows.min() < rows.max() < 0.78


def test_a_figure_after_a_page_break_is_cited_and_framed_on_its_own_page(cli, tmp_path):
    (tmp_path / "note.pdf").write_bytes(broken_sentence_pdf())
    asked = cli("ask", "How many tonnes of barley were harvested?", "note.pdf", "--json", "--highlight", "found.png")
    cited = json.loads(asked.out)["evidence"][0]
    assert (cited["text"][slice(*cited["span"])], cited["page"]) == ("120 tonnes", 2)
    assert cited["box"][3] < 70
    _, framed = drawn_in(tmp_path / "found.png", EVIDENCE)
    _, tinted = drawn_in(tmp_path / "found.png", MARKER)
    assert tinted.min() < 0.5 < framed.min() < framed.max() < 0.6


def test_a_clause_that_a_sentence_has_twice_is_cited_at_its_own_place(read):
    document = read("2023年，粮食产量120万吨，增长5.0%；棉花产量8万吨，增长5.0%。", "note.txt")
    assert [fact.span for fact in facts_of(document) if fact.role == "growth"] == [(18, 22), (33, 37)]


def test_a_highlight_quotes_a_cell_that_has_no_picture(run, examples, tmp_path):
    run("ask", "What were exports to Japan?", examples / "report-en.md", "--highlight", "found.png")
    assert len(drawn_in(tmp_path / "found.png", EVIDENCE)[0])
