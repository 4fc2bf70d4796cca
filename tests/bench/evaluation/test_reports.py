import csv
import json
import re
from statistics import fmean

import pytest
from bench.evaluation import releases
from selectolax.lexbor import LexborHTMLParser


@pytest.fixture
def scored(evaluate, lines):
    """Scores a system that is right on some of a release's rows, and abstains on the others."""

    def score(name, folder, rows, is_right, *flags):
        made = [{"id": row["id"], "answer": row["answer"] if is_right(row) else "UNANSWERABLE"} for row in rows]
        return evaluate("run", folder, "-o", name, "--predictions", lines(f"{name}.jsonl", made), *flags)

    return score


def test_avg_weighs_70_configurations_and_not_26_columns(scored, scores, tmp_path):
    rows, images = releases.rows_and_images(["1", "2"])
    folder = releases.write_release(tmp_path / "bench", rows, images)

    def is_right(row):
        return row["configuration"] == "monolingual" or (row["configuration"] == "cross_en" and row["answer"] == "2")

    shown = scored("run", folder, rows, is_right).out
    cohorts = scores()["languages"]["deterministic"]
    whole = cohorts["all"]
    assert (whole["n"], whole["covered_configurations"], whole["XQA"]) == (140, 70, {"ZH": 0, "EN": 50})
    assert list(whole["LQA"].items()) == [(code.upper(), 100) for code in releases.LANGUAGES]
    assert whole["AVG"] == pytest.approx((24 * 100 + 23 * 50) / 70, abs=1e-4)
    assert fmean([*whole["LQA"].values(), *whole["XQA"].values()]) - whole["AVG"] > 40
    assert [round(cohorts[name]["AVG"], 1) for name in ("screened", "table", "chart")] == [67.1, 67.1, 34.3]
    assert re.search(
        r"XQA-ZH +XQA-EN +EN +ZH +JA .* TE +AVG\n─+\nLocale-aware +0\.0 +50\.0( +100\.0){24} +50\.7\n", shown
    )

    scored("part", folder, rows, is_right, "--setting", "lqa,xqa-en")
    part = scores("part")["languages"]["deterministic"]["all"]
    assert (part["AVG"], part["XQA"]) == (None, {"ZH": None, "EN": 50})


@pytest.fixture
def translated(gold, lines, evaluate):
    """Runs on 40 base questions, each there once or ten times. A run is right on the first so many."""

    def run(name, right, copies, *flags):
        bases = [base for base in range(40) for _ in range(copies)]
        made = [
            {"id": f"q{n}", "answer": 135 + (base >= right), "confidence": 1 - base / 40}
            for n, base in enumerate(bases)
        ]
        folder = gold(*({"base_id": str(base)} for base in bases))
        evaluate("run", folder, "-o", name, "--predictions", lines(f"{name}.jsonl", made), *flags)

    return run


def test_translations_of_a_question_do_not_narrow_the_interval(translated, scores):
    translated("once", 20, 1)
    translated("often", 20, 10)
    score = scores("often")["scores"]["locale"]
    assert score == scores("once")["scores"]["locale"]
    # The binomial interval of 20 in 40.
    assert (score["low"], score["value"], score["high"]) == pytest.approx((35, 50, 65), abs=2.5)
    curve = {point["confidence"]: (point["coverage"], point["accuracy"]) for point in scores("once")["coverage"]}
    assert (curve[0.75], curve[0]) == ((27.5, 100), (100, 50))


def test_two_runs_are_compared_in_pairs(translated, evaluate, scored, bench):
    for name, right in (("base", 20), ("luck", 22), ("better", 28)):
        translated(name, right, 5)
    gaps = {
        name: json.loads(evaluate("compare", "base", name, "--format", "json").out)["cohorts"][0]
        for name in ("luck", "better")
    }
    assert (gaps["better"]["difference"]["value"], gaps["better"]["gained"], gaps["better"]["lost"]) == (20, 40, 0)
    # With two and with eight base questions that differ, the exact values are 2/4 and 2/256.
    assert gaps["luck"]["p_value"] == pytest.approx(0.5, abs=0.04)
    assert gaps["better"]["p_value"] == pytest.approx(2 / 256, abs=0.006)
    assert "better is ahead by more than chance" in evaluate("compare", "base", "better").out
    assert "Chance could explain" in evaluate("compare", "luck", "base", "--format", "markdown").out
    scored("other", bench.folder, bench.rows, bool)
    assert "share no row" in evaluate("compare", "base", "other", status=2).err


def test_several_runs_make_a_leaderboard_in_every_format(bench, scored, evaluate, tmp_path):
    scored("weak", bench.folder, bench.rows, lambda row: row["answer"] == "750", "--name", "=weak|model\x1b[2J")
    scored("strong", bench.folder, bench.rows, bool)
    shown = evaluate("report", "weak", "strong").out
    assert shown.index("strong") < shown.index("=weak") and "\x1b" not in shown
    for name in ("all.md", "all.csv", "all.json"):
        evaluate("report", "weak", "strong", "-o", name, "--by", "language")
    assert "| =weak\\|model" in (tmp_path / "all.md").read_text("utf-8")
    figures = list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    german = next(row for row in figures if (row["field"], row["value"], row["metric"]) == ("language", "de", "locale"))
    assert german["run"].startswith("'=weak") and (german["rows"], german["score"]) == ("6", "50.0")
    assert [run["scores"]["km"]["value"] for run in json.loads((tmp_path / "all.json").read_bytes())["runs"]] == [
        50,
        100,
    ]

    scored("few", bench.folder, bench.rows, bool, "--sample", 4)
    assert "do not compare directly" in evaluate("report", "few", "strong").err
    assert "choose from" in evaluate("report", "strong", "--metric", "judged", status=2).err
    assert "no `colour`" in evaluate("report", "strong", "--by", "colour", status=2).err
    assert "add --format" in evaluate("report", "strong", "-o", "all.pdf", status=2).err


def test_a_wide_table_is_folded_to_the_terminal(bench, scored, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    shown = scored("run", bench.folder, bench.rows, bool).out
    assert max(len(line) for line in shown.splitlines() if "─" in line) <= 50 and "AVG" in shown


def test_the_page_is_one_file_that_shows_each_miss_on_its_visual(bench, scored, evaluate, lines, tmp_path):
    markup = "</script><img src=x onerror=alert(1)>"
    bar = {"id": "img1.s0c0", "modality": "chart", "document": "x", "text": "12", "box": [10, 15, 20, 30]}
    made = [{"id": row["id"], "answer": row["answer"]} for row in bench.rows]
    made[0] |= {"answer": markup, "evidence": [bar]}
    evaluate("run", bench.folder, "-o", "run", "--predictions", lines("made.jsonl", made), "--name", markup)
    scored("silent", bench.folder, bench.rows, lambda row: False)
    evaluate("report", "run", "silent", "-o", "report.html", "--pictures", 2)

    page = LexborHTMLParser((tmp_path / "report.html").read_text("utf-8"))
    assert not page.css("[src], [onerror]") and all(
        each.attrs["href"].startswith(("#", "data:")) for each in page.css("[href]")
    )
    assert [each.text() for each in page.css("#leaderboard .name")] == [markup, "silent"]
    assert [each.text() for each in page.css(".heat tbody tr")[1].css("td[title]")] == ["50", "100", "100", "83"]
    data = json.loads(page.css_first("#data").text())
    first = data["misses"][0]
    assert (len(data["misses"]), first["answer"], first["picture"]) == (15, markup, [0, [[25, 50, 25, 50]]])
    assert len(data["pictures"]) == 2 and "4 pictures are left out" in page.css_first("#misses").text()


@pytest.mark.parametrize(("count", "has_interval"), [(19, False), (20, True)])
def test_too_few_base_questions_give_no_interval(gold, evaluate, lines, scores, count, has_interval):
    folder = gold(*({"base_id": f"b{n % count}"} for n in range(40)))
    made = lines("made.jsonl", [{"id": f"q{n}", "answer": "135" if n % 3 else "1"} for n in range(40)])
    printed = evaluate("run", folder, "-o", "run", "--predictions", made).out
    assert (scores()["scores"]["locale"]["low"] is not None) == has_interval == ("give no interval" not in printed)


def test_answers_are_grouped_by_the_categories_of_ct2c_qa(gold, evaluate, lines):
    answers = {
        "-4.7%": "numeric",
        "2021年": "numeric",
        "批发和零售业": "industry category",
        "第三产业": "economic classification",
        "value added": "statistical term",
        "下降": "data status",
        "《林海年鉴》": "literature",
        "Wheat | Barley": "production description",
        "Oslo": "other",
    }
    folder = gold(*({"answers": [answer]} for answer in answers), {"answer_category": "ours"})
    evaluate("run", folder, "-o", "run", "--predictions", lines("made.jsonl", [{"id": "q0", "answer": "1"}]))
    assert [row["answer_category"] for row in lines("run/references.jsonl")][:-1] == list(answers.values())
    cohorts = json.loads(evaluate("report", "run", "--format", "json").out)["runs"][0]["cohorts"]["answer_category"]
    assert cohorts["numeric"]["n"] == 2 and cohorts["ours"]["n"] == 1


def test_the_headline_of_a_built_set_minds_sign_and_scale(gold, evaluate, lines, scores):
    built = {"assigned_to": "model", "checked_by": "nobody", "keywords": ["4.7"], "question_language": "zh"}
    references = (["-4.7%"], ["4.7%", "-4.7%"], ["4.7亿元"], ["4.7%", "-4.7%"])
    folder = gold(*(built | {"answers": answers} for answers in references))
    said = ("增长4.7%", "增长4.7%", "4.7万元", "下降4.7%")
    made = lines("made.jsonl", [{"id": f"q{n}", "answer": text} for n, text in enumerate(said)])
    evaluate("run", folder, "-o", "run", "--predictions", made)
    assert scores()["run"]["dataset"]["is_built"] and scores()["headline"] == "locale"
    assert (scores()["scores"]["locale"]["value"], scores()["scores"]["km"]["value"]) == (25, 100)
