"""`tercet check`, `tercet.check` and `Library.check_draft`."""

import io
import json

import pytest

import tercet

REPORT = """# Annual Report of Alder Ferries Ltd, 2024

Alder Ferries is an invented company. In 2024, the staff turnover rate was 4.3%. Freight traffic fell 3.4%.

The fleet has 38 vessels. The new pier opened in June. Tickets are sold on board. The company is based in the harbour.

Table 1. Revenue by route (million dollars)

| Route | 2023 | 2024 |
|---|---|---|
| Island route | 1,204 | 1,480 |
| River route | 655 | 612 |
| Coastal route | 310 | 347 |

(Amounts in thousands)

(Unaudited)

| Cost | 2023 | 2024 |
|---|---|---|
| Fuel | $81,200 | $90,350 |
| Wages | $64,100 | $66,900 |
"""
CLAIMS = [
    ("Revenue of the Island route was about $1.5 billion in 2024.", "supported", "1480"),
    ("Revenue of the Island route was $1,204 million in 2024.", "contradicted", "1480"),
    ("Revenue of the River route was $347 million in 2024.", "contradicted", "612"),
    ("Revenue of the River route was $612 billion in 2024.", "contradicted", "612"),
    ("Revenue of the Coastal route grew 12% from 2023 to 2024.", "supported", "11.94%"),
    ("Revenue of the River route rose to $612 million in 2024.", "contradicted", "612"),
    ("Revenue of the River route was $612 million in 2024, down from $566 million in 2023.", "contradicted", "655"),
    ("Freight traffic fell 3.4%.", "supported", "-3.4%"),
    ("Freight traffic rose 3.4%.", "contradicted", "-3.4%"),
    ("Fuel cost $90.4 million in 2024.", "supported", "90350"),
    ("Fuel cost $90,350 in 2024.", "contradicted", "90350"),
    ("Die Flotte hat 38 Schiffe.", "supported", "38"),
    ("The staff turnover rate was 4.3% in 2019.", "not_found", ""),
    ("In 2024 the zoo kept 347 owls.", "not_found", ""),
    ("The cafeterias sold 5,200 sandwiches.", "not_found", ""),
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "alder.md"
    path.write_text(REPORT)
    return path


def check(text, *sources, **settings):
    return tercet.check(io.StringIO(text), *sources, **settings)


@pytest.mark.parametrize(("claim", "verdict", "found"), CLAIMS)
def test_verdicts(report, claim, verdict, found):
    (checked,) = check(claim, report)
    assert (checked.claim, checked.verdict) == (claim, verdict)
    assert found in (checked.found or "") and bool(checked.found) == bool(found)
    assert checked.evidence or verdict == "not_found"


def test_a_sentence_takes_its_period_from_its_heading_and_a_row_is_a_claim(report):
    table = "| Route | Revenue in 2024 (million dollars) |\n|---|---|\n| River route | 612 |\n| Coastal route | 374 |"
    checked = check(f"# The year 2023\n\nRevenue of the River route was $612 million.\n\n# Later\n\n{table}", report)
    assert [(each.verdict, each.found[:3]) for each in checked] == [
        ("contradicted", "655"),
        ("supported", "612"),
        ("contradicted", "347"),
    ]


@pytest.mark.parametrize(
    ("note", "verdict", "cause"), [("Values are in millions.", "supported", None), ("", "not_found", "no_scale")]
)
def test_digits_alone_support_no_scale(read, note, verdict, cause):
    table = read(f"| Crop | Sales |\n|---|---|\n| Oats | 41.5 |\n| Rye | 17.2 |\n\nNote: Unaudited. {note}", "crops.md")
    (checked,) = check("Sales of oats were $41.5 million.", table)
    assert (checked.verdict, checked.figures[0].cause) == (verdict, cause)


def test_the_command_prints_the_contract_and_tells_by_its_status(cli, run, report, tmp_path):
    (tmp_path / "draft.html").write_text("<p>A good year. The fleet has <b>38</b> vessels.</p>")
    (row,) = map(json.loads, cli("check", "draft.html", report, "--json").out.splitlines())
    assert (row["claim"], row["verdict"], row["found"]) == ("The fleet has 38 vessels.", "supported", "38")
    assert 0.5 < row["confidence"] < 1 and row["evidence"][0]["text"] == "The fleet has 38 vessels."

    (tmp_path / "wrong.md").write_text("The fleet has 83 vessels.")
    shown = cli("check", "wrong.md", "wrong.md", report, status=3)
    assert "83: the report has 38" in shown.out and "1 contradicted" in shown.err
    assert "no such file" in cli("check", "gone.md", report, status=1).err
    assert "tercet add" in cli("check", "wrong.md", "--library", "nowhere", status=2).err
    piped = run("check", "-", report, typed="A good year.")
    assert (piped.returncode, piped.stdout) == (0, "") and "nothing was checked" in piped.stderr


def test_a_library_chooses_the_report_and_leaves_the_draft_out(report, tmp_path):
    other, draft = tmp_path / "mill.md", tmp_path / "draft.md"
    other.write_text("# Report of Birch Mill, 2024\n\nThe mill ground 9,400 tonnes of wheat.")
    draft.write_text("The fleet of Alder Ferries has 83 vessels.\n\nThe mill ground 9,400 tonnes of wheat.")
    library = tercet.Library(tmp_path / "library")
    entries = [each.entry.id for each in library.add(report, other, draft, workers=1)]
    checked = library.check_draft(draft)
    assert [(each.verdict, each.evidence[0].entry) for each in checked] == [
        ("contradicted", entries[0]),
        ("supported", entries[1]),
    ]


def test_a_model_is_asked_without_the_figure_and_its_answer_is_compared(report, scripted, cli, tmp_path):
    (tmp_path / "draft.txt").write_text("Freight traffic fell 3.4%. Freight traffic rose 3.4%. The fleet has 83 ships.")
    scripted.queue({"answer": "-3.4%"}, {"answer": "-3.4%"}, {"answer": "38"})
    shown = cli("check", "draft.txt", report, "--json", "--engine", "direct", *scripted.flags(), status=3)
    verdicts = [json.loads(line)["verdict"] for line in shown.out.splitlines()]
    assert verdicts == ["supported", "contradicted", "contradicted"]
    assert "83" not in scripted.requests[2].text
