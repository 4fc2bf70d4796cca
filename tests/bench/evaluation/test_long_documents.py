"""MMLongBench-Doc and FinanceBench, on invented rows in their layouts."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK

from tercet.bench.evaluation.metrics import mmlongbench

SAMPLE = {
    "doc_id": "orchard.pdf",
    "doc_type": "Brochure",
    "question": "How many trees are there?",
    "answer": "63",
    "evidence_pages": "[3]",
    "evidence_sources": "['Table']",
    "answer_format": "Int",
}
FILING = {
    "financebench_id": "f0",
    "company": "Quince",
    "doc_name": "QUINCE_2020_10K",
    "question_type": "metrics-generated",
    "question_reasoning": None,
    "question": "What were Quince's FY2020 sales (in USD millions)?",
    "answer": "$1730.00",
    "evidence": [{"evidence_text": "Sales", "doc_name": "QUINCE_2020_10K", "evidence_page_num": 0}],
}


@pytest.fixture
def samples(tmp_path):
    def write(*rows):
        (tmp_path / "long/data/documents").mkdir(parents=True, exist_ok=True)
        (tmp_path / "long/data/documents/orchard.pdf").write_bytes(b"%PDF-1.4")
        (tmp_path / "long/data/samples.json").write_text(json.dumps([SAMPLE | row for row in rows]))
        return "long"

    return write


@pytest.mark.parametrize(
    ("answer_format", "reference", "answer", "score"),
    [
        ("Int", "63", "63.9", 1),
        ("Int", "63", "63 trees", 0),
        ("Int", "63", "inf", 0),
        ("Float", "12.5%", "0.125", 1),
        ("Float", "12.5%", "$1250 (about)", 1),
        ("Float", "200", "201.9", 1),
        ("Float", "200", "203", 0),
        ("Float", "0.124", "0.12", 1),
        ("Float", "0.14", "0.1", 0),
        ("Str", "Pear Tree", '"pear tree (Pyrus)"', 1),
        ("Str", "pear", "peat", 0.75),
        ("Str", "pear", "pelt", 0),
        ("Str", "https://example.org/a", "https://example.org/b", 0),
        ("Str", "ann@example.org", "anne@example.org", 0),
        ("Str", "prune.py", "prunes.py", 0),
        ("Str", "555-0101", "555-0102", 0),
        ("Str", "9 a.m.", "8 a.m.", 0),
        ("Str", "2020-03-01", "2020-03-02", 0),
        ("Str", "Page 12", "page 13", 0),
        ("List", "pear | plum", "['Plum', 'peat']", 0.75),
        ("List", "pear | plum", "pear", 0),
        ("List", "1.5 | 20", "[20, 1.5]", 1),
        ("List", "1.5 | 2000", "1.5 | 2001", 0),
    ],
)
def test_the_published_rules(answer_format, reference, answer, score):
    assert mmlongbench.score(reference, answer, answer_format).score == pytest.approx(score)


@QUICK
@given(st.text("[]'(),1e.%$ |a", max_size=12), st.text("[]'(),1e.%$ |a", max_size=12))
def test_any_reply_gets_a_score_in_every_format(reference, answer):
    assert all(0 <= mmlongbench.score(reference, answer, each).score <= 1 for each in ("Int", "Float", "Str", "List"))


def test_mmlongbench_gives_accuracy_f1_cohorts_and_page_recall(samples, evaluate, lines, scores):
    two = {"evidence_pages": "[3, 5]", "evidence_sources": "['Chart', 'Figure']", "doc_type": "Guidebook"}
    none = {"answer": "Not answerable", "answer_format": "None", "evidence_pages": "[]", "evidence_sources": "[]"}
    folder = samples({}, two | {"answer": "['pear', 'plum']", "answer_format": "List"}, {}, none, none)
    said = [
        {"answer": "The answer is 63.", "pages": [3]},
        {"answer": ["plum", "pear"], "evidence": [{"page": 5}], "passages": [{"page": 3}]},
        {"answer": "Not answerable"},
        {"answer": "I don't know."},
        {"answer": "7"},
    ]
    made = lines("made.jsonl", [{"id": f"samples-{n}"} | row for n, row in enumerate(said)])
    done = evaluate("run", folder, "-o", "run", "--predictions", made)
    own = scores()
    assert (own["headline"], own["scores"]["mmlongbench"]["value"]) == ("mmlongbench", 60)
    assert own["mmlongbench_f1"] == pytest.approx(200 / 3) and "F1 is 66.7" in done.out and "skip that" in done.err
    counts = {field: {value: each["n"] for value, each in cohort.items()} for field, cohort in own["cohorts"].items()}
    assert counts["evidence"] == {"single-page": 2, "cross-page": 1, "unanswerable": 2}
    assert counts["source"] == {"Table": 2, "Chart": 1, "Figure": 1} and counts["document_type"]["Guidebook"] == 1
    recalls = [own["scores"][metric]["value"] for metric in ("page_recall", "page_recall_retrieved")]
    assert recalls == pytest.approx([50, 200 / 3])
    evaluate("run", "long/data/samples.json", "-o", "figures", "--predictions", made, "--source", "Figure")
    assert scores("figures")["n"] == 1
    assert "skip that" in evaluate("report", "run", "figures", "--format", "html").out


@pytest.mark.parametrize(
    "fault", [{"evidence_pages": "[3"}, {"evidence_pages": "[len('a')]"}, {"answer_format": "Date"}, {"answer": ""}]
)
def test_a_faulty_sample_is_named(samples, evaluate, fault):
    assert f"entry 2: `{next(iter(fault))}` is wrong" in evaluate("export", samples({}, fault), "-o", "x", status=1).err


def test_financebench_counts_pages_from_zero_and_takes_the_scale_from_the_question(evaluate, lines, scores, tmp_path):
    prose = {"question_type": "domain-relevant", "answer": "Yes, its margin widened.", "evidence": []}
    rows = [FILING | {"financebench_id": f"f{n}"} | row for n, row in enumerate([{}, {}, {}, prose])]
    lines("filings/data/financebench_open_source.jsonl", rows)
    assert "pdfs/QUINCE_2020_10K.pdf is not there" in evaluate("run", "filings", "-o", "x", status=1).err
    said = ["$1.73 billion", "1,730 billion", "I cannot find this in the filing.", "It did."]
    made = lines("made.jsonl", [{"id": f"f{n}", "answer": text, "pages": [n + 1]} for n, text in enumerate(said)])
    done = evaluate("run", "filings", "-o", "run", "--predictions", made)
    assert "1 right, 2 wrong, 1 abstained" in done.out and "1 rows whose reference is a sentence" in done.err
    assert scores()["scores"]["page_recall"]["value"] == pytest.approx(100 / 3, abs=0.001)
    assert scores()["cohorts"]["kind"]["metrics-generated"]["n"] == 3
