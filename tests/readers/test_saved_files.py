"""Files as browsers, scanners, cameras and older programs save them."""

import base64
import datetime
import io
import shutil
import sys
from email.message import EmailMessage

import docx
import openpyxl
import PIL.Image
import pytest
import xlwt
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from support import texts, values

import tercet
from tercet.cli.app import app

SENTENCE = "The harvest of this year came to 120 tonnes in all."
EMF = b"\x01\0\0\0" + bytes(36) + b" EMF" + bytes(60)


def saved(thing, *arguments, **options):
    buffer = io.BytesIO()
    thing.save(buffer, *arguments, **options)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def photo():
    """Noise, which is set aside as a photograph without any OCR."""
    return PIL.Image.merge("RGB", [PIL.Image.effect_noise((90, 60), 80) for _ in range(3)])


def sizes(document):
    return [(image.width, image.height) for image in document.images.values()]


def test_an_xls_gives_its_values_formats_and_merged_headers(read):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Prices")
    sheet.write_merge(0, 1, 0, 0, "Month")
    sheet.write_merge(0, 0, 1, 2, "Wheat")
    sheet.write(1, 1, "Price")
    sheet.write(1, 2, "Change")
    for row, (price, change) in enumerate([(204.5, 0.031), (198, -0.032)], 2):
        sheet.write(row, 0, datetime.date(2024, row, 1), xlwt.easyxf(num_format_str="mmm-yy"))
        sheet.write(row, 1, price)
        sheet.write(row, 2, change, xlwt.easyxf(num_format_str="0.0%"))
    document = read(saved(book), "wrong.xlsx")
    found = values(document.tables[0])
    assert (document.format, found["2024-02", "Wheat / Price"], found["2024-03", "Wheat / Change"]) == (
        "xls",
        204.5,
        -3.2,
    )
    assert document.tables[0].grid[2][1].location.anchor == "Prices!B3"


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_tables_beside_and_below_each_other_stay_apart(read, kind):
    rows = [
        ["Crop", "Tonnes", None, "Herd", "Head"], ["Wheat", 120, None, "Cattle", 31], ["Rye", 88, None, "Sheep", 54],
        [], ["Staff by site"], ["Site", "Men", None, "Women"], ["Mill", 7, None, 9], [], ["Yard", 4, None, 2],
    ]  # fmt: skip
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    text = "\n".join(",".join(str(value or "") for value in row) for row in rows)
    assert list(map(values, read(text if kind == "csv" else saved(book), f"farm.{kind}").tables)) == [
        {("Wheat", "Tonnes"): 120, ("Rye", "Tonnes"): 88},
        {("Cattle", "Head"): 31, ("Sheep", "Head"): 54},
        {("Mill", "Men"): 7, ("Mill", "Women"): 9, ("Yard", "Men"): 4, ("Yard", "Women"): 2},
    ]


def test_a_period_set_flush_right_heads_its_whole_group(read):
    (table,) = read(",,2023,,2022\nZone,Sales,Profit,Sales,Profit\nEast,1,2,3,4\nWest,5,6,7,8\n").tables
    assert (values(table)["East", "2023 / Sales"], values(table)["East", "2022 / Sales"]) == (1, 3)


def test_tracked_changes_are_read_as_accepted(read):
    def run(text, tag="t"):
        return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'

    document = docx.Document()
    for markup in (
        f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Sales were ')}<w:del>{run('90', 'delText')}</w:del>",
        f"<w:ins>{run('120')}</w:ins><w:moveFrom>{run('early')}</w:moveFrom>{run(' tonnes.')}",
    ):
        document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w')}>{markup}</w:p>"))
    table = document.add_table(4, 2)
    for row, words in zip(table.rows, ["Crop Tonnes", "Wheat 5", "Oats 6", "Rye 7"], strict=True):
        row.cells[0].text, row.cells[1].text = words.split()
    table.rows[2]._tr.insert(0, parse_xml(f"<w:trPr {nsdecls('w')}><w:del/></w:trPr>"))
    found = read(saved(document))
    assert texts(found) == ["Sales were 120 tonnes."] and "tracked changes" in found.warnings[0]
    assert values(found.tables[0]) == {("Wheat", "Tonnes"): 5, ("Rye", "Tonnes"): 7}


def test_an_mhtml_brings_its_own_images(read, photo):
    message = EmailMessage()
    markup = f'<html><p>{SENTENCE}产量增长。</p><img src="a%20b.png"><img src="cid:second"><img src="lost.png">'
    message.set_content(markup, "html", "gbk", "quoted-printable", headers=["Content-Location: https://example.org/r/"])
    message.add_related(
        saved(photo, "PNG"), "image", "png", headers=["Content-Location: https://example.org/r/a%20b.png"]
    )
    message.add_related(saved(photo.rotate(90, expand=True), "PNG"), "image", "png", cid="<second>")
    document = read(message.as_bytes(), "page.html")
    assert (document.format, texts(document)) == ("mhtml", [f"{SENTENCE}产量增长。"])
    assert sizes(document) == [(90, 60), (60, 90)] and "not saved with the page" in document.warnings[0]


@pytest.mark.parametrize("given", ["Report.html", "Report_files", "."])
def test_a_complete_page_is_found_by_its_file_or_its_folder(tmp_path, photo, given):
    (tmp_path / "Report_files").mkdir()
    photo.save(tmp_path / "Report_files/a.png")
    image = '<img data-src="https://example.org/a.png" src="./Report_files/a.png">'
    (tmp_path / "Report.html").write_text(f"<html><p>{SENTENCE}</p>{image}")
    assert sizes(tercet.read(tmp_path / given)) == [(90, 60)]


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ('<img src="data:image/png;base64,{inline}">', "unused.png"),
        ('<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" width=1 height=1 data-lazy-src="a.png">', "a.png"),
        ('<img data-src="a.png"><noscript><img src="a.png"></noscript>', "a.png"),
        ('<img srcset="small.png 480w, a.png 1200w">', "a.png"),
        ('<picture><source srcset="a.png"><img></picture>', "a.png"),
        ('<img src="%E5%9B%BE%201.png?v=2">', "图 1.png"),
        ('<img src="%CD%BC1.png">', "图1.png"),
        ('<img src="a%20b.png">', "a%20b.png"),
    ],
)
def test_an_image_is_found_however_the_page_names_it(read, tmp_path, photo, markup, name):
    photo.save(tmp_path / name)
    inline = base64.encodebytes(saved(photo, "PNG")).decode().rstrip("=\n")
    document = read(f"<html><p>{SENTENCE}</p>{markup.format(inline=inline)}")
    assert (sizes(document), document.warnings) == ([(90, 60)], ())


@pytest.mark.parametrize("kind", ["WEBP", "GIF", "TIFF", "BMP", "JPEG"])
def test_each_image_format_is_decoded_and_stood_upright(read, photo, kind):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    document = read(saved(photo, kind, exif=exif))
    assert sizes(document) == [(90, 60) if kind in ("GIF", "BMP") else (60, 90)]


def test_an_animation_says_that_only_its_first_frame_was_read(read, photo):
    assert (
        "first of its 2 frames" in read(saved(photo, "GIF", save_all=True, append_images=[photo.rotate(9)])).warnings[0]
    )


def test_a_page_of_nothing_but_links_is_still_read(read):
    assert texts(read('<html><div><a href="/a">Fares from 6 euros.</a></div>')) == ["Fares from 6 euros."]


def test_a_document_is_read_from_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("作物\t产量\n小麦\t120\n水稻\t88\n".encode("gbk"))))
    app(["extract", "-", "--format", "csv"], standalone_mode=False)
    assert capsys.readouterr().out == "作物,产量\n小麦,120\n水稻,88\n"


def test_without_libreoffice_its_formats_are_named_with_the_remedy(read, tmp_path, monkeypatch):
    monkeypatch.setenv("TERCET_LIBREOFFICE", str(tmp_path / "absent"))
    with pytest.raises(tercet.ReadError, match=r"RTF is read through LibreOffice; install it .* or save it as DOCX"):
        read(r"{\rtf1 Words.}")
    (tmp_path / "figure.emf").write_bytes(EMF)
    (warning,) = read(f"{SENTENCE}\n\n![](figure.emf)\n").warnings
    assert "figure.emf" in warning and "EMF is read through LibreOffice" in warning


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_converts_an_old_format(read):
    document = read(rf"{{\rtf1 {SENTENCE}\par}}", "old.doc")
    assert (document.format, texts(document)) == ("rtf", [SENTENCE])
