"""Corrections: their units, what other blocks say, and how they follow their values to another reading."""

import sqlite3
from contextlib import closing

import pytest
from support import values

import tercet
from tercet.document import Box, Cell, Chart, Document, Image, Location, Mark, Quantity, Series, Table
from tercet.errors import UsageError
from tercet.export.grids import to_csv
from tercet.library import add
from tercet.library.corrections.placement import StoredCorrection, placed
from tercet.library.records import NotInLibrary

GDP = """# 临海市2023年统计公报

2023年，全市地区生产总值17012.7亿元。

表1 地区生产总值

| 年份 | 地区生产总值（亿元） |
|---|---|
| 2021 | 15003.2 |
| 2022 | 16120.5 |
| 2023 | 17012.7 |

表2 出口总额

| 年份 | 出口总额（亿元） |
|---|---|
| 2022 | 310.5 |
| 2023 | 342.8 |
"""
FRAME = Box(100, 300, 400, 500)


def quantity(text, unit=""):
    return Quantity(value=float(text), text=text, unit=unit) if text[-1:].isdigit() else None


def table(key, rows, top=0, left=0, page=1, header_rows=1):
    """Rows of words. On a page, the first cell stands in row `top` and column `left` of a fixed grid."""

    def place(row, column):
        x, y = 60 * (left + column), 14 * (top + row)
        return Location(page=page, box=Box(x, y, x + 40, y + 10)) if page else None

    cells = [
        Cell(row=r, column=c, text=text, quantity=quantity(text) if r >= header_rows else None, location=place(r, c))
        for r, row in enumerate(rows)
        for c, text in enumerate(row.split())
    ]
    return Table(id=key, cells=cells, header_rows=header_rows, location=Location(page=page))


def chart(key, categories, values, scale=None, unit=""):
    """Bars in `FRAME`. With a scale, they have boxes in an image of so many pixels to the point."""
    boxes = [scale and Box(*(scale * side for side in (60 * at, 50, 60 * at + 40, 200))) for at in range(len(values))]
    marks = [Mark(category=at, quantity=quantity(text, unit), image_box=boxes[at]) for at, text in enumerate(values)]
    series, place = [Series(marks=marks, unit=unit)], Location(page=1, box=FRAME)
    block = Chart(id=key, categories=list(categories), series=series, location=place)
    image = scale and Image(media_type="image/png", width=300 * scale, height=200 * scale, data=bytes(scale))
    return [block], {key: image} if image else {}


@pytest.fixture
def read_as(tmp_path, monkeypatch):
    """Gives a library whose one file, `report`, is now read as these blocks."""
    library = tercet.Library(tmp_path / "library")
    monkeypatch.setattr(add, "optional_embedder", lambda: None)

    def read(blocks, images=None):
        document = Document(source="report", format="pdf", blocks=blocks, images=images or {})
        monkeypatch.setattr(add, "read_document", lambda _: document)
        (result,) = library.reread() if len(library) else [library.add_bytes("report", b"the same file")]
        assert result.status != "failed", result.reason
        return library

    return read


def correct_as_the_first_release_did(library, key, text):
    library.correct("report", key, text)
    with closing(sqlite3.connect(library.folder / "library.sqlite")) as database, database:
        later = "'$.in_use', '$.spot', '$.rivalry', '$.kind', '$.added'"
        database.execute(f"UPDATE corrections SET correction = json_remove(correction, {later})")


def in_use(library):
    document = library.document("report")
    cells = [t.cell_id(c) for t in document.tables for c in t.cells if c.corrected_from is not None]
    marks = [c.mark_id(0, m) for c in document.charts for m in c.series[0].marks if m.corrected_from is not None]
    assert sorted(cells + marks) == sorted(each.id for each in library.corrections("report") if each.in_use)
    return cells + marks


OLD = ["x a b", "Wheat 12 12", "Rye 12 12", "Oats 12 30"]


@pytest.mark.parametrize(
    ("new", "now_at"),
    [
        pytest.param([table("table3", ["x c d", "t t t", *OLD[1:]], -1, header_rows=2)], "table3.r3c2", id="headers"),
        pytest.param([table("table1", OLD[:2]), table("table2", OLD[2:], 2, header_rows=0)], "table2.r0c2", id="split"),
        pytest.param([table("table1", OLD, page=2), table("table2", OLD)], "table2.r2c2", id="its twin takes its id"),
        pytest.param([table("table2", ["x c d", OLD[1], "Rye 12 72", OLD[3]])], "table2.r2c2", id="now read rightly"),
        pytest.param([table("table2", ["x c d", OLD[1], "Rye 12 22", OLD[3]])], "table2.r2c2", id="misread anew"),
        pytest.param([table("table1", [*OLD[:2], "Rye 12", OLD[3]])], None, id="lost"),
        pytest.param([table("table1", OLD, top=20)], None, id="only its twin is left"),
    ],
)
def test_a_correction_follows_its_place_on_the_page(read_as, new, now_at):
    correct_as_the_first_release_did(read_as([table("table1", OLD)]), "table1.r2c2", "72")
    library = read_as(new)
    assert in_use(library) == ([now_at] if now_at else [])
    assert [each.text for each in library.corrections("report")] == ["72"]
    assert any("no longer fits" in each for each in library.entry("report").warnings) == (now_at is None)
    assert in_use(read_as([table("table1", OLD)])) == ["table1.r2c2"] and library.entry("report").warnings == ()


def test_without_pages_it_follows_its_neighbours_and_never_takes_a_twin(read_as):
    rows = ["x a b", "Wheat 12 15", "Rye 31 33", "Oats 41 44", "Rice 51 12", "Corn 61 66"]
    correct_as_the_first_release_did(read_as([table("table1", rows, page=None)]), "table1.r4c2", "72")
    halves = [table("table1", ["y c d", *rows[1:3]], page=None), table("table2", ["y c d", *rows[3:]], page=None)]
    assert in_use(read_as(halves)) == ["table2.r2c2"]
    assert in_use(read_as(halves[:1])) == []


@pytest.mark.parametrize("scale", [None, 3])
def test_a_mark_follows_into_a_chart_with_other_ids_labels_and_boxes(read_as, scale):
    values = ["5", "9", "14", "20", "9"]
    correct_as_the_first_release_did(read_as(*chart("img1", "abcde", values, scale=2)), "img1.s0c4", "-9")
    assert in_use(read_as(*chart("img4", "vwxyz", values, scale))) == ["img4.s0c4"]
    assert in_use(read_as(*chart("img4", "vwxy", values[:4], scale))) == []


def test_an_unused_correction_is_not_lost_to_one_that_takes_its_id(read_as):
    library = read_as([table("table1", OLD), table("table2", OLD, page=2)])
    library.correct("report", "table1.r1c1", "1")
    library.correct("report", "table2.r1c1", "2")
    read_as([table("table1", OLD, page=2)]).correct("report", "table1.r1c1", "3")
    kept = {each.id: (each.text, each.in_use) for each in library.corrections("report")}
    assert kept == {"table1.r1c1": ("3", True), "table1.r1c1~2": ("1", False)}
    assert library.undo_correction("report", "table1.r1c1~2").text == "1" and library.entry("report").warnings == ()


def test_a_correction_of_a_shifted_header_is_not_put_on_the_value_that_was_right(read_as):
    read_as([table("table1", ["x b c", "Wheat 10 20"])]).correct("report", "table1.r1c1", "20")
    assert in_use(read_as([table("table1", ["x a b", "Wheat 10 20"])])) == []


@pytest.fixture
def gdp(tmp_path):
    library = tercet.Library(tmp_path / "library")
    library.add_bytes("gdp.md", GDP.encode())
    return library


@pytest.mark.parametrize(
    ("text", "exported"),
    [
        ("1.8万亿元", "18000"),
        ("1.8万亿", "18000"),
        ("123万元", "0.0123"),
        ("-18000亿元", "-18000"),
        ("5亿美元", "5亿美元"),
    ],
)
def test_a_correction_is_converted_to_its_columns_unit(gdp, text, exported):
    gdp.correct("gdp.md", "table1.r3c1", text)
    assert to_csv(gdp.document("gdp.md").tables[0]).decode().split()[-1] == f"2023,{exported}"


@pytest.mark.parametrize(("text", "exported"), [("1.8万亿元", "18000"), ("5亿美元", "5 亿美元")])
def test_a_marks_correction_is_converted_to_its_series_unit(read_as, text, exported):
    library = read_as(*chart("img1", "ab", ["15003", "17012"], unit="亿元"))
    library.correct("report", "img1.s0c1", text)
    assert to_csv(library.document("report").charts[0]).decode().splitlines()[-1] == f"b,{exported}"


def test_compare_uses_the_correction_and_another_blocks_answer_names_it(gdp, scripted):
    gdp.correct("gdp.md", "table1.r3c1", "1.8万亿元")
    (column,) = gdp.compare("地区生产总值").columns
    assert [figure.value for figure in column.figures] == [15003.2, 16120.5, 18000]
    assert "corrected by the user from 17012.7" in column.figures[-1].flags
    answer = gdp.ask("2023年全市地区生产总值是多少？")
    assert answer.modality == "text" and answer.confidence < 0.7
    assert "corrected this figure to 18000亿元 in table1.r3c1" in answer.caveats[0]
    for other in ("2023年出口总额是多少？", "2022年地区生产总值是多少？"):
        assert not any("corrected" in caveat for caveat in gdp.ask(other).caveats)
    scripted.queue({"answer": "17012.7亿元"})
    model = {"model": "compatible:any", "base_url": scripted.url(), "engine": "direct"}
    assert "corrected this figure" in gdp.ask("2023年全市地区生产总值是多少？", **model).caveats[0]


def numbers(library, block=0):
    return values(library.document("report").tables[block])


GAPPED = ["x a b", "Wheat 12 15", "Rye 31", "Oats 41 44"]


@pytest.mark.parametrize("page", [1, None])
def test_a_missed_cell_is_added_and_stays_under_its_own_headers(read_as, page):
    library = read_as([table("table1", GAPPED, page=page)])
    with pytest.raises(UsageError, match="not a number"):
        library.correct("report", "table1.r2c2", "thirty or so")
    assert library.correct("report", "table1.r2c2", "33").was == ""
    assert numbers(library)["Rye", "b"] == 33
    added = library.document("report").tables[0].grid[2][2]
    assert added.location == (page and Location(page=1, box=Box(120, 28, 160, 38)))
    twin = table("table1", ["x a b", "Wheat 1 2", "Rye 3", "Oats 5 6"], page=page and 2)
    assert in_use(read_as([twin, table("table2", ["x a b", "Corn 7 8", *GAPPED[1:]], page=page)])) == ["table2.r3c2"]
    assert in_use(read_as([twin])) == []
    assert numbers(read_as([table("table1", [*GAPPED[:2], "Rye 31 38", GAPPED[3]], page=page)]))["Rye", "b"] == 33


def test_added_rows_change_no_id_and_close_up_when_one_is_undone(read_as):
    library = read_as([table("table1", GAPPED)])
    correct_as_the_first_release_did(library, "table1.r3c2", "45")
    for early in ("table1.r4c1", "table1.r5c0"):
        with pytest.raises(NotInLibrary):
            library.correct("report", early, "5")
    for key, text in [("r4c0", "Rice"), ("r4c1", "51"), ("r5c0", "Corn"), ("r5c2", "62")]:
        library.correct("report", f"table1.{key}", text)
    with pytest.raises(UsageError, match="already"):
        library.correct("report", "table1.r6c0", "rye")
    assert numbers(library).items() >= {("Oats", "b"): 45, ("Rice", "a"): 51, ("Corn", "b"): 62}.items()
    library.undo_correction("report", "table1.r4c0")
    assert in_use(library) == ["table1.r3c2", "table1.r4c0", "table1.r4c2"]
    assert numbers(library)["Corn", "b"] == 62 and ("Rice", "a") not in numbers(library)


def test_an_added_row_is_set_aside_once_it_is_read_so_that_it_does_not_count_twice(read_as):
    library = read_as([table("table1", GAPPED)])
    for key, text in [("r4c0", "Rice"), ("r4c1", "51"), ("r5c0", "Corn"), ("r5c1", "61")]:
        library.correct("report", f"table1.{key}", text)
    library = read_as([table("table7", [*GAPPED, "Rice 51 52"])])
    assert in_use(library) == ["table7.r5c0", "table7.r5c1"] and numbers(library)["Corn", "a"] == 61
    library = read_as([table("table1", GAPPED)])
    assert numbers(library)["Corn", "a"] == 61 and numbers(library).get(("Rice", "a"), 51) == 51


def test_a_charts_labels_and_missed_bars_follow_into_another_reading(read_as):
    library = read_as(*chart("img1", ["2O21", "2022", "2024"], ["5", "9"], unit="t"))
    texts = {"category0": "2021", "series0": "Rye (kg)", "s0c2": "20", "category3": "2023", "s0c3": "14"}
    for name, text in texts.items():
        library.correct("report", f"img1.{name}", text)
    for key in (None, "img3"):
        read = read_as(*chart(key, ["2O21", "2022", "2024"], ["5", "9"], unit="t")) if key else library
        rows = to_csv(read.document("report").charts[0]).decode().splitlines()
        assert rows[0].endswith(",Rye (kg)") and rows[1:] == ["2021,5", "2022,9", "2024,20", "2023,14"]
    assert dict(read.document("report").charts[0].corrected_labels) == {
        "category0": "2O21",
        "category3": "",
        "series0": "t",
    }


def test_a_correction_of_the_first_release_never_lands_in_a_gap(read_as):
    library = read_as([table("table1", OLD)])
    correct_as_the_first_release_did(library, "table1.r2c2", "72")
    stored = StoredCorrection.model_validate_json(library.corrections("report")[0].model_dump_json())
    gapped = Document(source="report", format="pdf", sha256=stored.digest, blocks=[table("table1", GAPPED)])
    assert not placed([stored], gapped)[0].in_use


def test_a_corrected_header_gives_its_unit_to_the_numbers_under_it(gdp):
    gdp.correct("gdp.md", "table2.r0c1", "进口总额（万元）")
    gdp.correct("gdp.md", "table2.r3c0", "2021")
    gdp.correct("gdp.md", "table2.r3c1", "0.03亿元")
    quantities = [cell.quantity for cell in gdp.document("gdp.md").tables[1].cells if cell.quantity]
    assert [(each.value, each.unit, each.scale) for each in quantities] == [
        (v, "万元", 1e4) for v in (310.5, 342.8, 300)
    ]
    answer = gdp.ask("2021年进口总额是多少？", min_confidence=0)
    assert (answer.answer, answer.evidence[0].corrected_from) == ("300万元", "")


def test_a_document_is_found_by_a_corrected_label(read_as):
    library = read_as([table("table1", GAPPED)])
    library.correct("report", "table1.r1c0", "Sorghum")
    assert [hit.entry.name for hit in library.search("sorghum")] == ["report"]
