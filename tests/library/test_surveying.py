"""Questions over places that they do not name."""

import pytest

import tercet

LISTS = """
Table 2. Imports by partner, 2023

| Partner | Imports (million euros) |
|---|---|
| France | 4 |
| Chile | 9 |

Table 3. Population by district, 2023

| District | Population (thousand) |
|---|---|
| Eastmoor | 550 |
| Westfen | 350 |
"""


@pytest.fixture
def cities(library, write_bulletin):
    library.add_bytes("d.md", (write_bulletin("Dunmarrow", 2023, 90.0, 1.0, 900, {2023: 5}) + LISTS).encode())
    return library


def test_the_places_of_the_library_are_ranked_and_counted(cities):
    answers = {
        "Which city had the highest GDP in 2023?": "Avonbridge",
        "In which city did GDP grow fastest in 2023?": "Calderwick",
        "Which city has the smallest population?": "Calderwick",
        "Which two cities had the highest GDP in 2023?": "Avonbridge | Dunmarrow",
        "How many cities had a GDP above 80 billion euros in 2023?": "2",
        "Welche Stadt hatte 2023 das höchste BIP?": "Avonbridge",
    }
    for question, said in answers.items():
        answer = cities.ask(question)
        # A count cites the places that it counts.
        assert (answer.answer, len(answer.documents)) == (said, int(said) if said.isdigit() else 3), question
        assert answer.caveats[0].endswith("Avonbridge, Calderwick, Dunmarrow.")


def test_a_place_without_the_figure_is_named_and_lowers_the_confidence(cities):
    answer = cities.ask("Which city had the lowest exports in 2022?")
    assert (answer.answer, answer.caveats[1]) == ("Calderwick", "Left out, as no figure was found: Dunmarrow.")
    assert answer.confidence < 0.7


def test_a_report_that_lists_such_places_answers_alone(cities):
    assert cities.ask("Which country supplied the most imports in 2023?").answer == "Chile"
    assert cities.ask("Which district has the largest population?").answer == "Eastmoor"


def test_what_cannot_be_compared_is_refused(cities, write_bulletin):
    for question in ("Which country had the highest GDP in 2023?", "Which city had the most hospitals in 2023?"):
        assert "fewer than two such places" in cities.ask(question).reason
    assert "name an indicator" in cities.ask("Which city grew fastest in 2023?").reason
    cities.add_bytes("e.md", write_bulletin("Elderholm", 2023, 300.0, 1, 400, {2023: 5}, "dollars").encode())
    assert "differ in unit" in cities.ask("Which city had the highest GDP in 2023?").reason


def test_a_province_or_a_county_is_not_ranked_among_cities(tmp_path):
    library = tercet.Library(tmp_path)
    for place, gdp in (("临海市", 912.4), ("永康市", 755.9), ("浙江省", 8255.3), ("长兴县", 999.1)):
        text = f"# 2023年{place}国民经济和社会发展统计公报\n\n全年实现地区生产总值{gdp}亿元，比上年增长5.0%。"
        library.add_bytes(f"{place}.md", text.encode())
    assert library.ask("2023年哪个城市的地区生产总值最高？").answer == "临海市"


def test_a_districts_figure_is_not_passed_off_as_its_citys(library):
    table = "| District | GDP (billion euros) |\n|---|---|\n| Eastmoor | 140 |\n| Westfen | 150 |"
    library.add_bytes("d.md", f"# Statistical Bulletin of Dunmarrow, 2023\n\n{table}\n".encode())
    answer = library.ask("Which city had the highest GDP in 2023?")
    assert answer.confidence < 0.7 and "Dunmarrow" in " ".join(answer.caveats)
