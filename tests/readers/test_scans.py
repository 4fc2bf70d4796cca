"""Pages that only their pixels tell. They are small, since OCR is slow."""

import io
import re

import PIL.Image
import pypdfium2
import pytest
import reportlab.rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from support import series_values, texts, values

WIDTH, HEIGHT = 330, 90
SENTENCE = "The harbour handled 4,812 ships last year."


def pdf(draw, size=(WIDTH, HEIGHT), **options):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=size, **options)
    draw(canvas)
    canvas.save()
    return buffer.getvalue()


def scanned(data):
    return pypdfium2.PdfDocument(data)[0].render(scale=2).to_pil().convert("RGB")


def picture_of(sentence):
    return scanned(pdf(lambda canvas: canvas.drawString(20, 50, sentence)))


def as_page(picture, stamp=""):
    def draw(canvas):
        canvas.drawImage(ImageReader(picture), 0, 0, picture.width / 2, picture.height / 2)
        canvas.drawString(5, 5, stamp)

    return pdf(draw, (picture.width / 2, picture.height / 2))


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_scan_is_stood_upright_and_cited_where_it_lies(read, turn):
    document = read(as_page(picture_of(SENTENCE).rotate(turn, expand=True)))
    assert texts(document) == [SENTENCE]
    assert document.blocks[0].location.box.contains(*{90: (36, 280), 180: (280, 54), 270: (54, 50)}[turn])


def test_a_stamp_does_not_hide_the_scan_under_it(read):
    assert SENTENCE in texts(read(as_page(picture_of(SENTENCE), "Copy")))


def test_each_page_of_a_tiff_is_read(read):
    buffer, sentences = io.BytesIO(), [SENTENCE, "Ferries carried 905 cars."]
    first, second = (picture_of(sentence).convert("1", dither=PIL.Image.Dither.NONE) for sentence in sentences)
    first.save(buffer, "TIFF", save_all=True, append_images=[second], compression="group4")
    document = read(buffer.getvalue())
    assert " ".join(texts(document)) == " ".join(sentences) and "page 2 is a scan" in document.warnings[1]


def test_a_chart_on_a_scanned_page_is_read_as_a_chart(read):
    def draw(canvas):
        canvas.drawString(20, 230, SENTENCE)
        canvas.line(50, 40, 280, 40)
        for at, (name, ships) in enumerate({"North": 120, "South": 75, "East": 98}.items()):
            canvas.setFillColor("steelblue")
            canvas.rect(65 + 75 * at, 40, 45, ships, stroke=0, fill=1)
            canvas.setFillColor("black")
            canvas.drawCentredString(87 + 75 * at, 24, name)
            canvas.drawCentredString(87 + 75 * at, 46 + ships, str(ships))

    document = read(as_page(scanned(pdf(draw, (WIDTH, 260)))))
    assert list(series_values(document.charts[0]).values()) == [{"North": 120, "South": 75, "East": 98}]
    assert texts(document) == [SENTENCE]


@pytest.mark.parametrize("how", ["drawn sideways", "page turned"])
def test_a_sideways_table_is_read_upright(read, how):
    def draw(canvas):
        if how == "drawn sideways":
            canvas.transform(0, 1, -1, 0, 330, 0)
        for row, cells in enumerate(["Port 2023 2024", "North 12.5 13.1", "South 8.0 7.4", "East 2.2 2.9"]):
            for column, text in enumerate(cells.split()):
                canvas.drawString(40 + 80 * column, 200 - 18 * row, text)

    document, buffer = pypdfium2.PdfDocument(pdf(draw, (330, 330))), io.BytesIO()
    document[0].set_rotation(90 * (how == "page turned"))
    document.save(buffer)
    (table,) = read(buffer.getvalue()).tables
    assert values(table)["South", "2024"] == 7.4
    assert table.grid[2][2].location.box.contains(*((162, 122) if how == "drawn sideways" else (168, 208)))


@pytest.mark.parametrize("stands_for", ["0000", "0020", "E03{}"])
def test_digits_that_a_faulty_font_drops_are_read_by_ocr(read, monkeypatch, stands_for):
    def draw(canvas):
        canvas.setFont("Vera", 12)
        canvas.drawString(20, 50, SENTENCE)

    monkeypatch.setattr(reportlab.rl_config, "pageCompression", 0)
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    faulty, count = re.subn(rb"<003(\d)>", lambda digit: f"<{stands_for.format(int(digit[1]))}>".encode(), pdf(draw))
    document = read(faulty)
    assert count and texts(document) == [SENTENCE] and "faulty font" in document.warnings[0]
