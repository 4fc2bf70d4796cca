"""Series out of one release, and out of a run of them."""

import csv
import io

import pytest

import tercet
from tercet.library.compare.files import to_csv

RELEASE = """# Harrow Networks, Inc. Announces {title} Results

Harrow Networks, Inc. today reported its results.

## Condensed Consolidated Statements of Income

| $ in {scale} | Three Months Ended {end}, {year} | Three Months Ended {end}, {before} | {run} Ended {end}, {year} |
|---|---|---|---|
| Revenue | {0:,} | {1:,} | {2:,} |
| Cost of revenue | 210 | 190 | 415 |
| Operating income | 88 | 71 | 160 |
| Net income | 64 | 52 | 118 |
"""
TREND = """
## Quarterly trend

| $ in millions | Q3 2023 | Q4 2023 | Q1 2024 | Q2 2024 |
|---|---|---|---|---|
| Revenue | 455 | 490 | 502 | 531 |
| Subscribers (thousand) | 1,210 | 1,275 | 1,301 | 1,388 |
"""


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    library = tercet.Library(tmp_path_factory.mktemp("releases"))
    years = {"year": 2024, "before": 2023, "scale": "millions"}
    second = RELEASE.format(531, 440, 1033, title="Second Quarter 2024", end="June 30", run="Six Months", **years)
    third = RELEASE.format(560, 455, 1593, title="Third Quarter 2024", end="October 1", run="Nine Months", **years)
    library.add_bytes("q2.md", (second + TREND).encode())
    library.add_bytes("q3.md", third.encode())
    return library


def series(table):
    return {
        column.indicator: {label: each.value for label, each in zip(table.labels, column.figures, strict=True) if each}
        for column in table.columns
    }


def test_a_run_of_releases_gives_one_series_with_every_quarter_that_each_prints(releases):
    assert series(releases.compare("revenue")) == {
        "revenue, quarterly": {
            "2023-Q2": 440, "2023-Q3": 455, "2023-Q4": 490, "2024-Q1": 502, "2024-Q2": 531, "2024-Q3": 560,
        },
        "revenue, several months": {"2024-H1": 1033, "2024-M01..M09": 1593},
    }  # fmt: skip


def test_an_indicator_may_name_its_periods_and_a_report_that_lacks_it_is_named(releases):
    table = releases.compare("subscribers 2024", documents=["q2.md", "q3.md"])
    assert series(table) == {"subscribers": {"2024-Q1": 1301, "2024-Q2": 1388}}
    assert "q3.md" in " ".join([*table.notes, *(each.figure.evidence.document for each in table.candidates)])


def test_a_narrower_figure_is_only_noted_as_a_candidate(tmp_path):
    library, urban = tercet.Library(tmp_path), "年末城镇常住人口310万人。"
    for city, said in (("东江市", f"{urban}年末常住人口450万人。"), ("西山市", urban)):
        library.add_bytes(f"{city}.md", f"# 2023年{city}统计公报\n\n{said}".encode())
    table = library.compare("常住人口")
    assert [(column.place, column.figures[0].value) for column in table.columns] == [("东江市", 450)]
    assert [(each.place, each.period, each.figure.value) for each in table.candidates] == [("西山市", "2023", 310)]
    rows = list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"))))
    assert "may be narrower" in rows[-1][0] and "西山市.md" in rows[-1][0]


def test_a_correction_or_a_new_subject_shows_in_the_next_comparison(library):
    assert library.compare("exports of Calderwick").columns[0].figures[-1].value == 251.3
    library.correct("calderwick-2023.md", "table1.r2c1", "260")
    assert library.compare("exports of Calderwick").columns[0].figures[-1].value == 260


STATEMENT = """# {name} Annual Report 2023

{prose}

## Consolidated Statements of Operations

| $ in thousands | 2023 | 2022 |
|---|---|---|
| Revenue | 91,200 | 80,450 |
| Cost of revenue | 60,100 | 55,020 |
| Operating income | 4,310 | 2,960 |
{rows}
"""


def test_a_line_item_is_found_under_the_statements_own_name_for_it(tmp_path):
    library = tercet.Library(tmp_path)
    rows = {
        "Ashby Inc": "| Net loss | (1,715) | (1,798) |",
        "Brill Inc": "| Net earnings including noncontrolling interests | 5,079 | 4,059 |\n"
        "| Net earnings attributable to Brill | 5,007 | 4,002 |",
    }
    for name, own in rows.items():
        library.add_bytes(f"{name}.md", STATEMENT.format(name=name, prose="We sell rope.", rows=own).encode())
    assert [column.figures[-1].value for column in library.compare("net income").columns] == [-1715, 5007]


def test_an_amount_without_its_scale_and_an_unfinished_year_are_not_sure(tmp_path):
    library = tercet.Library(tmp_path)
    table = "| $ in millions | 2023 | 2024 |\n|---|---|---|\n| Backlog | 244 | 501 |\n| Orders | 31 | 48 |"
    text = f"# Ashby Inc Results, Q3 2024\n\nNet income was $5,007.\n\nWe spent $3.1 billion on rope.\n\n{table}"
    library.add_bytes("a.md", text.encode())
    compared = library.compare("net income", "backlog")
    assert not compared.columns and {each.figure.value for each in compared.candidates} == {5007, 244, 501}
