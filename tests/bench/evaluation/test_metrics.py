import itertools
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st
from support import QUICK

from tercet.bench.evaluation.metrics import rms
from tercet.bench.evaluation.metrics.grading import OF_ANSWERS, grade
from tercet.bench.evaluation.predictions import Prediction, of_text
from tercet.bench.evaluation.rows import Row

MATCHES = [line.split("\t") for line in Path(__file__).with_name("matches.tsv").read_text("utf-8").splitlines()[1:]]
# Reference, prediction, whether they match deterministically, and whether MStructQA's rubric calls them equivalent.
MSTRUCTQA = [
    ("750", "750.0", True, True),
    ("1234.5", "1,234.50", True, True),
    ("-4.7", "−4.7", True, True),
    ("0.5", "+.5", True, True),
    ("7", "007", True, True),
    ("1,234", "1234", True, True),
    ("Oslo", " Oslo ", True, True),
    ("47.2%", "47.2%", True, True),
    ("47.2%", "47.20%", False, True),
    ("3,5", "3.5", False, True),
    ("5", "5.", False, True),
    ("1000", "1e3", False, True),
    ("12", "１２", False, True),
    ("Oslo", "oslo", False, True),
    ("$40", "40", False, True),
    ("0.25348", "25.35%", False, True),
    ("A, B", "B, A", False, True),
    ("China", "中国", False, True),
    ("200", "198", False, False),
    ("200", "UNANSWERABLE", False, False),
]


def verdicts(reference, answer, language="en", **fields):
    usual = {"question": "Which?", "question_language": language, "document_language": language}
    row = Row(id="q", document="", answers=(reference,) if reference else (), **usual | fields)
    return grade(row, answer if isinstance(answer, Prediction) else of_text("q", answer))


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize(("reference", "answer", "matches", "equivalent"), MSTRUCTQA)
def test_the_matching_examples_of_mstructqa(reference, answer, matches, equivalent, language):
    found = verdicts(reference, answer, language)
    assert (found["deterministic"].score, found["locale"].score) == (matches, equivalent)


@pytest.mark.parametrize(("language", "reference", "answer", "expected"), MATCHES)
def test_the_locale_aware_match(language, reference, answer, expected):
    verdict = verdicts(reference, answer, language)["locale"]
    assert verdict.score == (expected == "yes"), verdict.reason


def test_what_the_row_says_of_its_answer_counts():
    assert verdicts("5.2", "$5,200 thousand", scale="million")["locale"].score == 1
    assert verdicts("5.2", "$5.2", scale="million")["locale"].score == 1
    assert verdicts("5.2", "5.2 billion", scale="million")["locale"] == (0, "another scale")
    assert verdicts("1 | 2", "2 | 1", question="What were A and B, respectively?")["locale"].score == 0
    assert verdicts("100", "103")["locale_relaxed"] == (1, "within 5%")
    assert verdicts("100", "103", is_choice=True)["locale_relaxed"].score == 0


@pytest.mark.parametrize(
    ("reference", "keywords", "answer", "km", "clkm"),
    [
        ("38,336.9亿元，增长8.6%", ("38,336.9", "8.6%"), "共38336.9亿元，比上年增长8.6％。", 1, 1),
        ("38,336.9亿元，增长8.6%", (), "共38336.9亿元，比上年增长8.6％。", 1, 1),
        ("38,336.9亿元，增长8.6%", (), "38336.9亿元", 0, 0),
        ("8.6%", (), "增长了18.65%", 0, 0),
        ("8.6%", (), "8.65%", 0, 0),
        ("8", (), "8.6", 0, 0),
        ("336", (), "38,336", 0, 0),
        ("79", (), "It was 79.0 in all.", 1, 1),
        ("Iran", (), "Tirana", 0, 0),
        ("the retail trade", (), "RETAIL-trade grew most", 1, 1),
        ("A", (), "It is a chart", 0, 0),
        ("A", (), "A. Oats", 1, 1),
        ("第三产业", (), "占比最高的是第三产业", 1, 1),
        ("第三产业", (), "It was the tertiary industry.", 0, 1),
        ("第三产业", (), "It was the secondary industry.", 0, 0),
        ("下降3.1%", ("下降", "3.1"), "It fell by 3.1%.", 0, 1),
        ("下降3.1%", ("下降", "3.1"), "It rose by 3.1%.", 0, 0),
        ("3月", ("3月",), "in March", 0, 1),
        ("3月", ("3月",), "13月", 0, 0),
        ("85.51亿元", (), "about 8.551 billion yuan", 0, 1),
        ("德国", (), "Das ist die Zahl für Deutschland", 0, 1),
    ],
)
def test_keyword_match(reference, keywords, answer, km, clkm):
    found = verdicts(reference, answer, "zh", keywords=keywords)
    assert (found["km"].score, found["clkm"].score) == (km, clkm), found["clkm"].reason


@pytest.mark.parametrize(
    ("metric", "reference", "answer", "score"),
    [
        ("exact", "Oslo", " OSLO.", 1),
        ("exact", "8.6", "86", 0),
        ("relaxed", "100", "105", 1),
        ("relaxed", "100", "105.1", 0),
        ("relaxed", "0.62", "62%", 1),
        ("relaxed", "62", "62%", 0),
        ("relaxed", "2010", "2008", 1),
        ("relaxed", "0", "0.0", 0),
        ("locale_relaxed", "2010", "2008", 0),
        ("f1", "the red panda", "a panda bear", 0.5),
        ("f1", "第三产业", "第二产业", 0.75),
        ("f1", "1,200 tons", "1200", 2 / 3),
    ],
)
def test_published_metrics_keep_their_definitions(metric, reference, answer, score):
    assert verdicts(reference, answer)[metric].score == pytest.approx(score)


def test_abstaining_is_right_only_where_there_is_no_answer():
    for reference, answer, score in (("", "unanswerable", 1), ("", "5", 0), ("5", "UNANSWERABLE", 0), ("", "", 0)):
        assert {verdicts(reference, answer)[metric].score for metric in OF_ANSWERS} == {score}


def test_modality_and_allocation_are_scored_apart_from_the_answer():
    said = Prediction(id="q", status="answered", answer="5", modality="text", woken=("chart", "text"))
    found = verdicts("5", said, modality=("table", "chart"))
    assert (found["locale"].score, found["modality"].score, found["allocator"].score) == (1, 0, 1)


@settings(QUICK, max_examples=80)
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["en", "de", "fr", "hi", "ar"]))
def test_a_number_matches_itself_as_each_locale_writes_it_and_no_other(value, language):
    written = format_decimal(value, locale=language, numbering_system="default")
    assert verdicts(f"{value:f}", written, language)["locale"].score == 1
    assert verdicts(f"{value + Decimal('1.5'):f}", written, language)["locale"].score == 0


TEXTS = st.lists(st.sampled_from([*"0159.,-+%$e()|; aQ万²٣", "million", "fell ", " | ", "\n"]), min_size=1, max_size=8)


@QUICK
@given(TEXTS.map("".join).filter(str.strip), TEXTS.map("".join))
def test_any_text_gets_a_verdict_with_a_reason_and_matches_itself(reference, answer):
    found = verdicts(reference, answer)
    assert all(0 <= verdict.score <= 1 and verdict.reason for verdict in found.values())
    assert found["km"].score <= found["clkm"].score and found["locale"].score <= found["locale_relaxed"].score
    assert {verdict.score for verdict in verdicts(reference, reference).values()} == {1}


def test_rms_f1():
    true = [["Year", "Wheat", "Rye"], ["2020", "100", "50"], ["2021", "200", "60"]]
    assert rms.similarity([["", "2021", "2020"], ["Rye", "60", "50"], ["Wheat", "200", "100"]], true) == (1, 1, 1)
    # Of four true entries, one is exact, one 5% off, one 20% off and one absent. As published, a blank is an entry.
    read = [["Year", "Wheat", "Rye"], ["2020", "100", "60"], ["2021", "210", ""]]
    assert rms.similarity(read, true) == pytest.approx((2 * 1.95 / 8, 2 * 1.95 / 7, 2 / 7))
    lone = rms.similarity([["category", "value (t)"], ["2020", "5"]], [["Year", "Harvest in tonnes"], ["2020", "5"]])
    assert lone == (0, 1, 1)


@pytest.mark.parametrize(
    ("true", "read", "published", "bare"),
    [
        ("45%", "45", 0, 1),
        ("45%", "0.45", 1, 0),
        ("1,200", "1200", 0.8, 1),
        ("$45", "45", 2 / 3, 1),
        ("0", "0.0", 0, 1),
    ],
)
def test_rms_f1_reads_values_as_its_authors_do(true, read, published, bare):
    found = rms.similarity([["Crop", "Share"], ["Rye", read]], [["Crop", "Share"], ["Rye", true]])
    assert (found.rms_f1, found.rms_f1_bare) == pytest.approx((published, bare))


@pytest.mark.parametrize("shape", [(4, 4), (3, 5), (5, 2)])
def test_the_assignment_is_the_cheapest(shape):
    for costs in np.random.default_rng(0).integers(0, 6, (20, *shape)).astype(float):
        wide = costs if shape[0] <= shape[1] else costs.T
        least = min(wide[range(len(wide)), own].sum() for own in itertools.permutations(range(max(shape)), min(shape)))
        rows, columns = zip(*rms.best_pairs(costs), strict=True)
        assert costs[rows, columns].sum() == least and len(set(rows)) == len(set(columns)) == min(shape)
