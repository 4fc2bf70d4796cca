"""Figures in running text: brackets, periods, and sentences that nearly answer."""

import pytest

import tercet

CLINIC = """# Review of the Alder Clinic, March 2025

In 2024 we treated 8,300 inpatients (2023: 5,900) and held 62,000 outpatient appointments. We have 140 beds.

Income was 41 million euros in 2024. The average fee climbed to 540 euros from 460 euros.

Patients named cost as the main worry (58%), ahead of parking (37%) and waiting times (22%).

Surgeons performed 1,140 hip replacements. The staff turnover rate was 10.4% in 2024, down from 13.1% in 2023.
Turnover among nurses was 16.2%.
"""
WERKE = """# Stadtwerke Erlau: Geschäftsbericht 2023

Der Umsatz betrug 612 Millionen Euro (Vorjahr: 564 Millionen Euro).

Der Gewinn sank von 31 Millionen Euro auf 27 Millionen Euro.
"""


@pytest.mark.parametrize(
    ("content", "question", "value"),
    [
        (CLINIC, "How many outpatient appointments were held in 2024?", 62000),
        (CLINIC, "How many inpatients were treated in 2023?", 5900),
        (CLINIC, "What was the average fee in 2023?", 460),
        (CLINIC, "What percentage named parking?", 37),
        (CLINIC, "What percentage named waiting times?", 22),
        ("The bad loan ratio of the bank fell sharply in 2024 to 3.7%.", "What was the bad loan ratio?", 3.7),
        (WERKE, "Wie hoch war der Umsatz 2022?", 564),
        (WERKE, "Wie hoch war der Gewinn 2022?", 31),
    ],
)
def test_a_figure_has_its_own_period_and_subject(read, content, question, value):
    assert tercet.ask(question, read(content)).value == value


@pytest.mark.parametrize(
    "question",
    [
        "How many knee replacements were performed?",
        "What was the turnover rate of nurses in 2023?",
        "What was the growth of income in 2024?",
    ],
)
def test_a_near_miss_is_never_confident(read, question):
    answer = tercet.ask(question, read(CLINIC))
    assert answer.status == "unanswerable" or (answer.confidence < 0.9 and answer.caveats)
