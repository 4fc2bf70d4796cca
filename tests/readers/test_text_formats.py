import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import QUICK, texts, values

import tercet

HARVEST = {("Wheat", "2023"): 1204.5, ("Wheat", "2024"): 1310.2, ("Barley", "2023"): 88.1, ("Barley", "2024"): 79.4}


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Crop,2023,2024\nWheat,1204.5,1310.2\nBarley,88.1,79.4\n", "csv"),
        ('Harvest\r\n\r\nCrop,2023,2024\r\nWheat,"1,204.5","1,310.2"\r\nBarley,88.1,79.4\r\n', "csv"),
        ("Crop;2023;2024\nWheat;1.204,5;1.310,2\nBarley;88,1;79,4\n", "csv"),
        ("sep=|\nCrop|2023|2024\nWheat|1204.5|1310.2\nBarley|88.1|79.4\n", "csv"),
        ("| Crop | 2023 | 2024 |\n|---|---|---|\n| Wheat | 1204.5 | 1310.2 |\n| Barley | 88.1 | 79.4 |\n", "markdown"),
        (
            "Crop       2023      2024\n--------------\nWheat    1204.5    1310.2\nBarley     88.1      79.4\n",
            "text",
        ),
    ],
)
def test_one_table_reads_the_same_in_every_text_format(read, content, name):
    document = read(content, "no-suffix")
    assert (document.format, values(document.tables[0])) == (name, HARVEST)


def test_headers_written_once_spread_over_the_blanks_beside_them(read):
    (table,) = read("Year,Month,Exports,,Imports,\n,,Value,Share,Value,Share\n2023,Nov,1,2,3,4\n,Dec,5,6,7,8\n").tables
    assert values(table)["2023 > Dec", "Imports / Share"] == 8


def test_parts_without_indentation_are_known_by_their_sum(read):
    (table,) = read("指标,数量\n货运量,100\n#铁路,30\n公路,70\n客运量,55\n").tables
    assert [table.row_path(row) for row in (2, 3, 4)] == [("货运量", "#铁路"), ("货运量", "公路"), ("客运量",)]


def test_a_row_without_values_is_not_the_parent_of_those_below(read):
    (table,) = read("行业,增长（%）\n制造业,7.6\n建筑业,\n金融业,3.1\n").tables
    assert table.row_parents == {}


def test_a_row_takes_its_unit_from_the_unit_column_unless_the_column_has_one(read):
    (table,) = read("产品,单位,产量,增长（%）\n汽车,万辆,62.6,15.1\n水泥,万吨,135.8,-13.4\n").tables
    assert [cell.quantity.unit for cell in table.cells if cell.quantity] == ["万辆", "%", "万吨", "%"]


def test_wrapped_lines_make_one_paragraph_and_a_broken_word_is_mended(read):
    document = read(
        "Annual Report 2023\n\nThe number of visitors to the national muse-\n"
        "ums rose to 4.2 million in the course of the\nyear.\n\nPrices fell.\n"
    )
    assert texts(document) == [
        "The number of visitors to the national museums rose to 4.2 million in the course of the year.",
        "Prices fell.",
    ]
    assert document.blocks[1].location.anchor == "line 3"


def test_each_report_in_a_file_has_its_own_period_and_figure_numbers(read):
    one = "{0}年某市统计公报\n\n一、农业\n\n全年粮食产量{1}万吨。\n\n"
    one += "表1 主要产品\n\n| 产品 | 产量 |\n|--|--|\n| 茶叶 | {1} |\n\n"
    document = read(one.format(2024, 31.5) + one.format(2023, 29.8))
    assert [report.period.year for report in document.reports] == [2024, 2023]
    assert [(table.id, table.number, table.report) for table in document.tables] == [
        ("table1", "表1", 0),
        ("table2", "表1", 1),
    ]


@pytest.mark.parametrize("layout", ["{caption}\n\n{figure}\n\n", "{figure}\n\n{caption}\n\n"])
def test_captions_between_figures_follow_the_habit_of_the_document(read, layout):
    figures = [layout.format(caption=f"Figure {n}. Topic {n}", figure=f"![](missing{n}.png)") for n in (1, 2, 3)]
    document = read("# Title\n\nAn opening sentence.\n\n" + "".join(figures))
    assert [block.caption for block in document.blocks[2:]] == ["Topic 1", "Topic 2", "Topic 3"]


CELL = st.tuples(
    st.sampled_from(["", "a", "其中：b", "1.5", "2020", "%", "-", "注：c"]), st.integers(1, 3), st.integers(1, 3)
)


@settings(QUICK, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(CELL, min_size=2, max_size=4), min_size=2, max_size=5))
def test_any_table_markup_keeps_its_numbers_and_can_be_asked(read, rows):
    cells = ["".join(f"<td rowspan={down} colspan={across}>{text}</td>" for text, down, across in row) for row in rows]
    document = read("# T\n\n<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>\n\nThe end.", "t.md")
    assert document.to_json().count('"text":"1.5') + sum(t.caption.count("1.5") for t in document.tables) >= "".join(
        cells
    ).count("1.5")
    assert tercet.ask("Which a was highest in 2020?", document).status != "failed"


def test_a_blank_label_beside_a_new_name_stays_blank(read):
    text = "Project,Lead,Country,Budget\nWells,Amara,Kenya,120\nClinic,,Uganda,200\n,Boris,Ghana,50\n"
    table = read(text, "projects.csv").tables[0]
    assert [table.row_path(row) for row in (2, 3)] == [("Clinic", "Uganda"), ("Clinic", "Boris", "Ghana")]
