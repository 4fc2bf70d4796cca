"""A value that rests on a guess says so on the answer itself, and is less confident."""

import openpyxl
import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont
from support import saved

import tercet
from tercet.agents.answer.doubts import LIKELY, OPEN

GERMAN = """# Fracht der Häfen

Die Tabelle zeigt die Fracht in den Häfen.

| Hafen | Fracht |
|-|-|
| Emden | {} |
| Kiel | {} |"""


def doubted(answer, words):
    return any(words in caveat for caveat in answer.caveats)


@pytest.mark.parametrize(
    ("own", "beside", "value", "is_open"),
    [
        ("2,315", "3,120", 2.315, True),
        ("2,315", "640", 2315, True),
        ("2,315", "3,5", 2.315, False),
        ("2,315", "1,204,000", 2315, False),
        ("2.315", "3,5", 2315, False),
    ],
)
def test_three_digits_after_a_separator_are_in_doubt_until_another_number_settles_it(read, own, beside, value, is_open):
    answer = tercet.ask("Wie hoch ist die Fracht in Emden?", read(GERMAN.format(own, beside), "fracht.md"))
    assert (answer.value, doubted(answer, "decimals or thousands"), answer.confidence <= LIKELY) == (
        value,
        is_open,
        is_open,
    )


def test_english_thousands_and_stored_numbers_are_in_no_doubt(read):
    english = read("| Port | Freight |\n|-|-|\n| Hull | 2,315 |\n| Leith | 3,120 |", "freight.md")
    workbook = openpyxl.Workbook()
    for row in [("Die Fracht in den Häfen",), ("Hafen", "Fracht"), ("Emden", 2.315), ("Kiel", 3.125)]:
        workbook.active.append(row)
    assert tercet.ask("What is the freight of Hull?", english).caveats == ()
    assert tercet.ask("Wie hoch ist die Fracht in Emden?", read(saved(workbook))).caveats == ()


@pytest.mark.parametrize(
    ("own", "beside", "is_open"), [("2٬315", "3٬120", True), ("2٬315", "640", False), ("٢٬٣١٥", "٣٬١٢٠", False)]
)
def test_arabic_separators_as_ocr_gives_them_are_in_doubt(read, own, beside, is_open):
    document = read(f"| Port | Freight |\n|-|-|\n| Aden | {own} |\n| Sur | {beside} |", "freight.md")
    assert doubted(tercet.ask("What is the freight of Aden?", document), "may be 2.315") == is_open


def test_full_width_thousands_are_one_number_and_an_open_case_is_named(read):
    answer = tercet.ask("図書館の蔵書は何冊ですか？", read("市の図書館の蔵書は４８，６５０冊です。", "a.txt"))
    assert (answer.value, answer.caveats) == (48650, ())
    assert doubted(
        tercet.ask("How many books does the library hold?", read("The library holds 148 650 books.", "b.txt")), "148650"
    )


@pytest.mark.parametrize(("header", "is_assumed"), [("Growth", True), ("Growth (%)", False)])
def test_an_assumed_per_cent_is_named(read, header, is_assumed):
    document = read(f"| Port | {header} |\n|-|-|\n| Hull | 4.5 |\n| Leith | 2.5 |", "growth.md")
    answer = tercet.ask("What was the growth of Hull?", document)
    assert (answer.answer, doubted(answer, "per cent is assumed")) == ("4.5%", is_assumed)


def test_a_unit_that_is_borrowed_from_the_other_operand_is_named(read):
    table = "| Goods | Exports in 2022 |\n|-|-|\n| Timber | 40 |\n| Salt | 25 |"
    report = f"In 2024 timber exports were 90 tonnes.\n\n{table}"
    answer = tercet.ask(
        "By how much did timber exports change from 2022 to 2024?", read(report, "trade.md"), min_confidence=0
    )
    assert answer.value == 50 and doubted(answer, "No unit is printed for 40") and answer.confidence <= OPEN


@pytest.mark.parametrize("formula", ["#REF!", "=B2*2"])
def test_a_ranking_says_that_a_formula_has_no_result(read, formula):
    workbook = openpyxl.Workbook()
    for row in [("Port", "Freight"), ("Hull", 40), ("Leith", formula), ("Dover", 25), ("Poole", 12)]:
        workbook.active.append(row)
    answer = tercet.ask("Which port has the highest freight?", read(saved(workbook)))
    assert answer.answer == "Hull" and doubted(answer, "has no result")


def test_polish_words_from_an_image_are_in_doubt(read, tmp_path):
    image = Image.new("RGB", (520, 220), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 22)
    rows = [("Miasto", "Liczba mieszkańców"), ("Wrocław", "670"), ("Białystok", "290"), ("Płock", "110")]
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            draw.rectangle((10 + 250 * column, 10 + 50 * row, 260 + 250 * column, 60 + 50 * row), outline="black")
            draw.text((20 + 250 * column, 22 + 50 * row), text, "black", font)
    image.save(tmp_path / "miasta.png")
    answer = tercet.ask("Które miasto ma największą liczbę mieszkańców?", tercet.read(tmp_path / "miasta.png"))
    assert answer.answer == "Wrocław" and doubted(answer, "read from an image")
