"""A question on a long list looks at an excerpt of it, and must still be answered from all its rows."""

from random import Random

import pytest

import tercet
from tercet.agents.local import LocalEngine
from tercet.agents.tools.toolbox import Toolbox

CHANCE = Random(0)
ORDERS = [
    (f"A{10_000 + at}", 2020 + at % 4, CHANCE.choice(("Fresno", "Oakland", "Chico")), CHANCE.randrange(100, 9000))
    for at in range(3000)
]
ORDERS[1777] = ("A11777", 2021, "Irvine", 9500)
TOWNS = [f"{a}{b}".title() for a in ("bar", "cal", "dun", "fen", "hol", "kir") for b in ("wick", "by", "ton", "dale")]
YEARS = range(1974, 2024)


def total(test):
    return sum(amount for _, year, city, amount in ORDERS if test(year, city))


def exports(town, year):
    return 100 + Random(f"{town}{year}").randrange(800)


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    rows = {
        "orders": [("Order", "Year", "City", "Amount"), *ORDERS],
        "panel": [("Town", "Year", "Exports"), *((town, y, exports(town, y)) for y in YEARS for town in TOWNS)],
    }
    folder = tmp_path_factory.mktemp("lists")
    for name, own in rows.items():
        (folder / f"{name}.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in own))
    return {name: tercet.read(folder / f"{name}.csv") for name in rows}


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("orders", "What is the total amount?", total(lambda *_: True)),
        ("orders", "What is the total amount in Chico in 2022?", total(lambda *own: own == (2022, "Chico"))),
        ("orders", "How many orders are there?", 3000),
        ("orders", "What is the highest amount?", 9500),
        ("orders", "Which order has the highest amount?", "A11777"),
        ("orders", "What is the amount of order A12345?", ORDERS[2345][3]),
        ("orders", "Which order came from Irvine?", "A11777"),
        ("panel", "What were the exports of Fenby in 2001?", exports("Fenby", 2001)),
        ("panel", "In which year were the exports of Holton highest?", max(YEARS, key=lambda y: exports("Holton", y))),
        ("panel", "Which town had the lowest exports in 1999?", min(TOWNS, key=lambda town: exports(town, 1999))),
        (
            "panel",
            "By what percentage did the exports of Kirby change from 1995 to 2010?",
            f"{round(100 * (exports('Kirby', 2010) / exports('Kirby', 1995) - 1), 2):g}%",
        ),
    ],
)
def test_the_answer_is_that_of_all_rows(lists, name, question, expected):
    assert tercet.ask(question, lists[name]).answer == (expected and str(expected))


def test_a_row_that_the_list_lacks_is_not_answered_from_the_examples(lists):
    answer = tercet.ask("What is the amount of order A99999?", lists["orders"], min_confidence=0.5)
    assert answer.status == "unanswerable" and answer.guess not in [str(row[3]) for row in ORDERS[:12]]


def test_a_follow_up_finds_its_rows(lists):
    answer = tercet.ask("And Dundale?", lists["panel"], previous="What were the exports of Fenby in 2001?")
    assert answer.value == exports("Dundale", 2001)


@pytest.mark.parametrize(("name", "size"), [("orders", None), ("panel", len(YEARS))])
def test_only_a_whole_series_of_the_excerpt_can_be_summed_or_ranked(lists, name, size):
    index = LocalEngine([lists[name]]).focused_on("Did Kirby and Chico gain?").reasoner.index
    sizes = {len(index.families[number].members) for own in index.families_of.values() for number in own}
    assert len(index.facts) < 200 and sizes == {size} - {None}


def test_a_row_of_a_long_list_is_found_beside_prose(lists, read):
    notes = read("# Notes\n\nThe depot in Reno opened in 2019. It employs 40 people.")
    answer = tercet.ask("What is the amount of order A12345?", notes, lists["orders"])
    assert (answer.value, answer.evidence[0].anchor) == (ORDERS[2345][3], "line 2347")
    assert "A12345" in answer.passages[0].text


def test_a_long_list_in_a_library_is_asked_searched_and_calculated_with(lists, tmp_path):
    tercet.Library(tmp_path).add(lists["orders"].source)
    library = tercet.Library(tmp_path)
    assert library.document("orders.csv").blocks == lists["orders"].blocks
    assert library.ask("What is the total amount in Chico?").value == total(lambda _, city: city == "Chico")
    assert library.search("Irvine")[0].passages[0].anchor == "line 1779"
    assert library.search("A12345")[0].passages[0].anchor == "line 2347"
    with library.corpus() as corpus:
        toolbox = Toolbox(corpus)
        toolbox.citations.sees_all = True
        assert "A11777" in toolbox.search("Irvine")
        assert str(sum(row[3] for row in ORDERS[2000:2003])) in toolbox.calculate("sum(table1.r2001c3:r2003c3)")
