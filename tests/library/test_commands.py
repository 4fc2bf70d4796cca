"""The library's commands, and the files that `compare` writes."""

import csv
import json

import openpyxl
import PIL.Image
import pytest


@pytest.fixture
def command(cli, library):
    """Runs on the test's library, and gives standard output, or standard error after a failure."""

    def run(*arguments, status=0, folder=library.folder):
        said = cli(*arguments, "--library", folder, status=status)
        return said.err if status else said.out

    return run


def test_a_library_is_filled_listed_searched_asked_and_emptied(command, folder):
    (folder / "ferries.txt").write_text("Ferry traffic fell 3.4% in 2024.\x1b[2J")
    assert command("add", folder) == f"added {folder / 'ferries.txt'}\n"
    assert "no such file" in command("add", "absent.pdf", status=1)
    assert [json.loads(line)["place"] for line in command("list", "--json").splitlines()][2:4] == [
        "Avonbridge",
        "Calderwick",
    ]
    found = command("search", "ferry")
    assert "p1.s0  Ferry traffic fell 3.4% in 2024." in found and "\x1b" not in found
    assert "choose with --document" in command("ask", "What was GDP in 2023?")
    assert command("ask", "What was GDP in 2023?", "--document", "calderwick-2023.md").startswith("74.5 billion")
    assert command("reread", "ferries.txt") == "updated ferries.txt\n"
    assert command("remove", "ferries.txt") == "removed ferries.txt\n" and "ferries" not in command("list")


def test_a_value_is_corrected_marked_and_restored(command):
    assert "251.3  -5.5" in command("correct", "calderwick-2023.md", "table1.r2c1", "-5.5")
    assert "(corrected from 251.3)" in command("ask", "What were the exports of Calderwick in 2023?")
    assert command("correct", "calderwick-2023.md", "table1.r2c1", "--undo") == ""


def test_an_outline_lists_indicators_with_their_periods(command):
    found = [json.loads(line) for line in command("outline", "avonbridge-2023.md", "--json").splitlines()]
    assert {"name": "Exports", "periods": ["2022", "2023"], "unit": "million euros"}.items() <= found[-1].items()
    assert [each["role"] for each in found if "GDP" in each["name"]] == ["level", "growth"]


def test_a_comparison_cites_each_cell_has_no_empty_row_and_flags_a_revision(command):
    assert command("compare", "GDP").splitlines()[:5] == [
        "| Period | GDP, Avonbridge (billion euros) | GDP, Calderwick (billion euros) |",
        "| --- | --: | --: |",
        "| 2020 | 98.1 [1] |  |",
        "| 2022 | 110.4 [2] |  |",
        "| 2023 | 118.9 [3] | 74.5 [4] |",
    ]
    command("compare", "exports of Avonbridge", "GDP", "-o", "a.csv", "-o", "a.xlsx", "-o", "a.png")
    with open("a.csv", encoding="utf-8-sig") as file:  # noqa: PTH123
        row = list(csv.reader(file))[4]
    assert row[:2] == ["2022", "433.6"] and row[2].startswith("avonbridge-2023.md · line ")
    assert row[3] == "revised from 430.0 million euros (avonbridge-2022.md, table1.r2c1)"
    assert list(openpyxl.load_workbook("a.xlsx")["comparison"].values)[4] == ("2022", 433.6, 110.4, None)
    assert PIL.Image.open("a.png").size == (760, 840)


def test_a_change_of_scale_currency_or_basis_is_flagged(library):
    for year, said in [
        (2020, "Tax revenue was 900 million euros. Wages rose 1.0% in real terms."),
        (2021, "Tax revenue was 1.3 billion dollars. Wages rose 6.0% at current prices."),
        (2022, "Tax revenue was 1.2 billion euros."),
    ]:
        library.add_bytes(f"{year}.md", f"# Statistical Bulletin of Dunmarrow, {year}\n\n{said}".encode())
    revenue, wages = library.compare("tax revenue", "wage growth in Dunmarrow").columns
    assert [(figure.text, figure.unit, figure.flags) for figure in revenue.figures] == [
        ("0.9", "billion euros", ("another unit: printed as 900 million euros; converted",)),
        ("1.3", "billion dollars", ("another currency: printed as 1.3 billion dollars; not converted",)),
        ("1.2", "billion euros", ()),
    ]
    assert wages.figures[1].flags == ("another basis: at current prices, after in real terms",)


def test_a_month_and_the_year_so_far_get_a_column_each(library):
    for month, own, so_far in ((3, 800.5, 2400.0), (4, 790.0, 3190.0)):
        said = f"1-{month}月，社会消费品零售总额{so_far}亿元。\n\n{month}月，社会消费品零售总额{own}亿元。"
        library.add_bytes(f"{month}.md", f"# 2024年{month}月东江市经济运行情况\n\n{said}".encode())
    columns = library.compare("东江市的社会消费品零售总额").columns
    assert {column.indicator: [each.value for each in column.figures if each] for column in columns} == {
        "社会消费品零售总额, monthly": [800.5, 790],
        "社会消费品零售总额, several months": [2400, 3190],
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("compare", "GDP", "-o", "a.pdf"), ".md, .csv, .xlsx, .png"),
        (("compare", "GDP", "-o", "reports/calderwick-2023.md"), "overwrite a source"),
        (("ask", "What was GDP?", "a.md"), "tercet add a.md"),
        (("outline", "other.md"), "tercet list"),
        (("correct", "calderwick-2023.md", "table1.r2c1"), "an id and a value"),
    ],
)
def test_wrong_usage_names_the_remedy(command, arguments, words):
    assert words in command(*arguments, status=2)


def test_a_mistyped_folder_does_not_become_a_library(command, tmp_path):
    assert "holds no library" in command("list", status=2, folder=tmp_path / "libary")
    assert not (tmp_path / "libary").exists()
