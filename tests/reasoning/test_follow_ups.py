"""Questions that take the rest from the one before."""

import pytest

import tercet

TRADE = """# Trade review 2024

Trade grew again. Ports were busy. Prices were stable. The outlook is fair.

Exports (billion euros)

| Partner | 2024 | 2023 | 2022 |
|---|--:|--:|--:|
| ASEAN | 41 | 38 | 33 |
| United States | 97 | 91 | 88 |
| Japan | 22 | 24 | 25 |

Imports (billion euros)

| Partner | 2024 | 2023 | 2022 |
|---|--:|--:|--:|
| ASEAN | 56 | 52 | 47 |
| United States | 73 | 70 | 69 |
| Japan | 31 | 30 | 28 |
"""
BULLETIN = """# 2024年统计公报

|地区|2024年|2023年|
|--|--|--|
|东城区出口额（亿元）|120|110|
|西城区出口额（亿元）|98|95|
"""
FIRST = "What were exports to the United States in 2024?"


@pytest.mark.parametrize(
    ("question", "whole", "value"),
    [
        ("and in 2023?", "What were exports to the United States in 2023?", 91),
        ("2022?", "What were exports to the United States in 2022?", 88),
        ("And the year before?", "What were exports to the United States in 2023?", 91),
        ("what about ASEAN?", "What were exports to the ASEAN in 2024?", 41),
        ("How about Japan in 2022?", "What were exports to the Japan in 2022?", 25),
        ("and imports?", "What were imports to the United States in 2024?", 73),
        ("What were imports from Japan in 2023?", None, 30),
        ("And what were imports from Japan in 2023?", None, 30),
    ],
)
def test_a_follow_up_keeps_the_rest_of_the_question_before(read, question, whole, value):
    answer = tercet.ask(question, read(TRADE, "trade.md"), previous=FIRST)
    assert (answer.understood_as, answer.value) == (whole, value)


@pytest.mark.parametrize(("question", "value"), [("那2023年呢？", 110), ("西城区呢？", 98)])
def test_follow_ups_in_chinese(read, question, value):
    assert tercet.ask(question, read(BULLETIN, "bulletin.md"), previous="2024年东城区出口额是多少？").value == value


def test_a_library_completes_a_follow_up_before_it_chooses_the_document(tmp_path):
    library = tercet.Library(tmp_path)
    for year, amount in ((2022, 410), (2023, 455)):
        library.add_bytes(f"{year}.md", f"# Orley review {year}\n\nThe port handled {amount} ships in {year}.".encode())
    answer = library.ask("and in 2022?", previous="How many ships did the port handle in 2023?")
    assert (answer.understood_as, answer.value) == ("How many ships did the port handle in 2022?", 410)


def test_follow_ups_build_on_each_other_at_the_prompt(read, cli):
    shown = cli("ask", read(TRADE, "trade.md").source, typed=f"{FIRST}\nwhat about ASEAN?\nand in 2022?\n").out
    assert "Taken as: What were exports to the ASEAN in 2022?\n33" in shown
