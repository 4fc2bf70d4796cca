"""The period, role and baseline that a figure gets from its headers or its clause."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

from tercet.facts.from_document import facts_of
from tercet.facts.from_prose import sentence_spans
from tercet.facts.headers import read_header
from tercet.language.dates import days_in
from tercet.language.lexicon import in_language


@pytest.mark.parametrize(
    ("language", "header", "period"),
    [
        ("en", "Quarter 1 2025", "2025-M01..M03"),
        ("en", "Sep. 30, 2024", "2024-M09"),
        ("en", "31-Mar-2024", "2024-M03"),
        ("en", "H1FY25", "2025-M01..M06"),
        ("en", "2024:Q1", "2024-M01..M03"),
        ("en", "31 December 2021 £000's", "2021-M12"),
        ("en", "March 31, 2014 RMB", "2014-M03"),
        ("en", "20 Mar - 26 Mar", "M03"),
        ("de", "1. Quartal 2024", "2024-M01..M03"),
        ("es", "III trimestre 2023", "2023-M07..M09"),
        ("pt", "4T16", "2016-M10..M12"),
        ("tr", "01.07.2024 - 30.09.2024", "2024-M07..M09"),
        ("ru", "9 месяцев 2024", "2024-M01..M09"),
        ("ja", "2024年1-3月期", "2024-M01..M03"),
        ("ja", "2024年度末(2025年3月31日)", "2025-M03"),
        ("zh", "25Q1", "2025-M01..M03"),
    ],
)
def test_a_header_is_dated(language, header, period):
    with in_language(language):
        assert str(read_header(header).period) == period


@pytest.mark.parametrize(
    ("language", "text", "days"),
    [
        ("en", "July 4, 2020", {(7, 4)}),
        ("en", "15-03-2020", {(3, 15)}),
        ("en", "05.07.2020", {(5, 7), (7, 5)}),
        ("es", "el 3 de marzo", {(3, 3)}),
        ("zh", "4月1日", {(4, 1)}),
        ("en", "Jan-22", set()),
        ("en", "in May 12% of them", set()),
    ],
)
def test_a_day_is_read(language, text, days):
    with in_language(language):
        assert {day for span in days_in(text) for day in span.days} == days


@QUICK
@given(st.text("0123456789./- MarJuly月日,", max_size=30))
def test_any_day_lies_within_its_text_and_its_month(text):
    for span in days_in(text):
        assert 0 <= span.start < span.end <= len(text)
        assert all(1 <= month <= 12 and 1 <= day <= 31 for month, day in span.days)


@pytest.mark.parametrize(
    ("sentence", "figures"),
    [
        ("Tolls were $7.1 million and $6.4 million in 2024 and 2023, respectively.", "7.1 2024 | 6.4 2023"),
        ("The fleet went from 66 in 2019 to 71 in 2024.", "66 2019 | 71 2024"),
        ("预计2025-2027年营业收入为70.5亿元、78.3亿元、87.8亿元。", "70.5 2025 | 78.3 2026 | 87.8 2027"),
        ("Fares were RMB36.9 billion for the six months ended June 30, 2025.", "36.9 2025-M01..M06"),
        ("The final dividend for 2023 was 9.5p.", "9.5 2023"),
    ],
)
def test_each_figure_of_a_sentence_has_its_own_period(read, sentence, figures):
    facts = [fact for fact in facts_of(read(sentence, "note.txt")) if fact.quantity]
    assert " | ".join(f"{fact.quantity.text} {fact.period}" for fact in facts) == figures


@pytest.mark.parametrize(
    ("sentence", "rates"),
    [
        ("Output grew 0.7% on the quarter and is 1.3% lower than a year ago.", [(0.7, "month"), (-1.3, "year")]),
        ("本季度净利润增长明显（YoY-16.9%，QoQ+74.8%）。", [(-16.9, "year"), (74.8, "month")]),
        ("Fares rose 4% year on year. Tolls rose 2%.", [(4, "year"), (2, None)]),
    ],
)
def test_a_rate_has_its_sign_and_baseline(read, sentence, rates):
    facts = facts_of(read(sentence, "note.txt"))
    assert [(fact.quantity.value, fact.baseline) for fact in facts if fact.role == "growth"] == rates


def test_a_statement_of_three_and_nine_months_dates_each_column(read):
    table = (
        "<table><tr><th></th><th colspan=2>Three months ended September 30,</th>"
        "<th>Nine months ended September 30,</th>"
        "<tr><th></th><th>2024</th><th>2023</th><th>2024</th><tr><td>Fares</td><td>12</td><td>11</td><td>35</td></table>"
    )
    periods = [str(fact.period) for fact in facts_of(read(table, "fares.html")) if fact.quantity and not fact.is_header]
    assert periods == ["2024-M07..M09", "2023-M07..M09", "2024-M01..M09"]


def test_a_change_after_two_years_is_of_the_later(read):
    document = read("Line,2024,2023,Growth (%)\nFares,120,100,20\nTolls,90,100,-10\n", "lines.csv")
    assert {fact.period.year for fact in facts_of(document) if fact.role == "growth" and fact.quantity} == {2024}


def test_an_abbreviation_ends_no_sentence():
    text = "Mr. Ode left on Oct. 3 after Marlow Inc. (the parent) closed. Nobody followed."
    assert [text[start:end] for start, end in sentence_spans(text)][1:] == ["Nobody followed."]
