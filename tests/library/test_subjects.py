"""Whose report it is: finding a company by its names, refusing another, and setting subject and period."""

import json
import sqlite3

import pytest

import tercet
from tercet.document import Report

REPORT = """# {name} Annual Report {year}

{name} runs {stores} stores, which cover 9 million square feet. Our largest supplier is Zephyr.

## Consolidated Balance Sheets

| $ in millions | {end}, {year} | {end}, {before} |
|---|---|---|
| Cash and cash equivalents | 310 | 295 |
| Inventories | 1,204 | 1,150 |
| Total current assets | 1,514 | 1,445 |
| Total assets | {assets:,} | {earlier:,} |
| Total liabilities | 2,010 | 1,980 |

## Sales by region

| $ in millions | Net sales {year} |
|---|---|
| Norway | 77 |
| Chile | 41 |
"""
COMPANIES = {
    "a.md": ("Best Kettle Co., Inc.", 2023, "January 28", 5120, 4870),
    "b.md": ("Best Kettle Co., Inc.", 2021, "January 30", 4400, 4210),
    "c.md": ("Marlow Wholesale Corporation", 2023, "May 31", 9300, 8755),
    "tessera_2023.md": ("Square Ltd", 2023, "December 31", 2640, 2333),
}


def report(name, year, end, assets, earlier):
    return REPORT.format(**locals(), before=year - 1, stores=year - 1900).encode()


@pytest.fixture(scope="module")
def companies(tmp_path_factory, write_bulletin):
    library = tercet.Library(tmp_path_factory.mktemp("companies"))
    for name, figures in COMPANIES.items():
        library.add_bytes(name, report(*figures))
    for place, people in (("Norway", 5500), ("Avonbridge", 820), ("Calderwick", 530)):
        library.add_bytes(f"{place}.md", write_bulletin(place, 2023, 90, 1, people, {2023: 5}).encode())
    return library


@pytest.mark.parametrize(
    ("question", "value", "name"),
    [
        ("What were Best Kettle's total assets in 2023?", 5120, "a.md"),
        ("What were the total assets of Best Kettle Co., Inc. in FY2021?", 4400, "b.md"),
        ("total assets of marlow in 2022", 8755, "c.md"),
        ("What were the total assets of Tessera (formerly Square) in 2023?", 2640, "tessera_2023.md"),
        ("How many million square feet do Marlow's stores cover?", 9, "c.md"),
        ("What were Marlow's net sales in Norway in 2023?", 77, "c.md"),
    ],
)
def test_a_company_is_found_by_any_of_its_names(companies, question, value, name):
    answer = companies.ask(question, min_confidence=0)
    assert (answer.value, answer.documents[0].name) == (value, name)


@pytest.mark.parametrize("name", ["Zephyr", "Target", "IBM", "Marlow Motors"])
def test_a_company_that_the_library_lacks_gets_no_figure(companies, name):
    for question in (f"What were {name}'s total assets in 2023?", f"What were the total assets of {name} in 2023?"):
        answer = companies.ask(question, min_confidence=0)
        assert answer.status == "unanswerable" and answer.passages, question


def test_another_companys_report_or_year_does_not_stand_in(companies):
    assert "is not about “Marlow”" in companies.ask("What were Marlow's total assets in 2023?", ["a.md"]).reason
    assert companies.ask("What were Marlow's total assets in 2019?").status == "unanswerable"


def test_a_follow_up_may_name_another_company(companies):
    assert companies.ask("And for Marlow?", previous="What were Best Kettle's total assets in 2023?").value == 9300


def test_companies_are_ranked_among_themselves_and_never_among_cities(companies):
    assert companies.ask("Which company had the highest total assets in 2023?").answer.startswith("Marlow")
    assert companies.ask("Which city had the highest total assets in 2023?").status == "unanswerable"
    assert companies.ask("Which had higher total assets in 2023, Best Kettle or Marlow?").answer == "Marlow"


def test_balance_sheets_of_different_dates_are_compared_by_fiscal_year(companies):
    table = companies.compare("total assets")
    assert table.periods == ("2020", "2021", "2022", "2023")
    assert {column.place.split()[0]: [each and each.value for each in column.figures] for column in table.columns} == {
        "Best": [4210, 4400, 4870, 5120],
        "Marlow": [None, None, 8755, 9300],
        "Square": [None, None, 2333, 2640],
    }


def test_two_reports_that_disagree_are_both_shown(library, write_bulletin):
    library.add_bytes("other.md", write_bulletin("Calderwick", 2023, 76.1, 6.0, 530, {2023: 251.3}).encode())
    answer = library.ask("What was the GDP of Calderwick in 2023?", min_confidence=0)
    assert {each.document for each in answer.evidence} == {"calderwick-2023.md", "other.md"}
    assert answer.caveats[0].startswith("Reports disagree") and str(150.6 - answer.value)[:3] in answer.caveats[0]


def test_a_subject_and_a_period_are_set_kept_and_withdrawn(library, cli):
    library.add_bytes("x.txt", b"Ferry traffic was 48 thousand passengers.")
    arguments = ("identify", "x.txt", "--subject", "Dunmarrow Lines Ltd", "--period", "Q2 2024", "--json")
    entry = json.loads(cli(*arguments, "--library", library.folder).out)
    assert (entry["place"], entry["period"]) == ("Dunmarrow Lines Ltd", "2024-M04..M06")
    assert library.reread("x.txt", workers=1)[0].entry.stated == ("subject", "period")
    assert library.ask("What was Dunmarrow's ferry traffic in Q2 2024?").value == 48
    assert library.compare("ferry traffic").labels == ("2024-Q2",)
    assert library.identify("x.txt", subject="").model_dump(include={"place", "stated"}) == {
        "place": "",
        "stated": ("period",),
    }
    assert library.check() == []


@pytest.mark.parametrize("period", ["soon", "May", "2024..2020", "2024-M13", "2024..M03", "9" * 5000])
def test_what_is_no_period_is_refused(library, period):
    with pytest.raises(tercet.UsageError, match="is no period"):
        library.identify("calderwick-2023.md", period=period)


def test_a_library_of_the_first_release_gets_its_subjects(tmp_path):
    (tmp_path / "c.md").write_bytes(report(*COMPANIES["c.md"]))
    read = tercet.read(tmp_path / "c.md")
    bare = read.model_copy(update={"reports": (Report(title=read.title),)})
    library = tercet.Library(tmp_path)
    library.add_bytes("old.json", bare.to_json().encode())
    with sqlite3.connect(tmp_path / "library.sqlite") as database:
        database.executescript(
            """DROP TABLE question_sources; DROP TABLE questions; PRAGMA user_version = 3;
            UPDATE entries SET entry = json_set(entry, '$.place', 'Exhibit');
            UPDATE terms SET list = 'pexhibit sexhibit wassets';"""
        )
    database.close()
    library = tercet.Library(tmp_path)
    assert library.entry("old.json").place == "Marlow Wholesale Corporation"
    assert library.ask("What were Marlow's total assets in 2023?").value == 9300
