"""A set built with no key, from files."""

import json
import math
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image


def test_a_set_is_built_described_and_scored(tercet, build, rows, charted):
    assert "warning: the plots" not in build("harvest.md", charted, plots=True)
    questions = rows()
    assert "\ntable1\n" in Path("set/pages/harvest.md").read_text()
    assert "(C, " in Path("set/pages/harvest.table1.tuples.txt").read_text()
    assert {row["modality"][0] for row in questions if row["answers"]} == {"text", "table", "chart"}
    assert {"lookup", "unanswerable"} < {row["kind"] for row in questions}
    for row in questions:
        assert bool(row["answers"]) == bool(row["keywords"]) == bool(row["evidence"]) == bool(row["modality"])
        assert all(keyword in row["answers"][0] for keyword in row["keywords"])
        assert (row["checked_by"], row["status"], row["written_by"]) == ("nobody", "unchecked", "programs")
    assert all(
        set(row["modality"]) == {"table", "chart"} for row in questions if row["answers"] and "tea" in row["document"]
    )

    statistics = json.loads(Path("set/statistics.json").read_text("utf-8"))
    assert (statistics["pages"], statistics["charts"], statistics["questions"]) == (2, 1, len(questions))
    assert statistics["kinds"] == Counter(row["kind"] for row in questions)
    assert statistics["modalities"]["table and chart"] == sum("chart" in row["modality"] for row in questions)
    assert sum(statistics["lengths"].values()) == len(questions) and next(iter(statistics["domains"])) == "Agriculture"
    card, plots = Path("set/README.md").read_text("utf-8"), list(Path("set/plots").iterdir())
    assert "favour tercet's own engines" in card and f"By nobody yet: {len(questions)}" in card
    assert len(plots) == 7 and all(f"(plots/{plot.name})" in card and Image.open(plot).width for plot in plots)

    tercet("eval", "run", "set", "-o", "run")
    scores = json.loads(Path("run/scores.json").read_text("utf-8"))
    assert scores["run"]["dataset"]["layout"] == "ct2c" and scores["scores"][scores["headline"]]["value"] > 60


def test_all_chart_pairs_and_a_seeded_quarter_of_the_rest_go_to_a_person(build, rows, charted):
    build("harvest.md", charted)
    charts, others = ([row for row in rows() if ("chart" in row["modality"]) == wanted] for wanted in (True, False))
    assert charts and all(row["assigned_to"] == "person" for row in charts)
    assert sum(row["assigned_to"] == "person" for row in others) == math.ceil(len(others) / 4)
    assert sum(row["pilot"] for row in rows()) == math.ceil(len(charts) / 20) + math.ceil(len(others) / 20)


def test_a_build_resumes_repeats_and_follows_its_files(build, rows):
    build("harvest.md", "--seed", 3)
    first = rows()
    assert build().count("1 saved earlier") == 3 and rows() == first
    assert "saved earlier" not in build("--again") and rows() == first
    build("--seed", 4)
    assert rows() != first
    Path("harvest.md").write_text(Path("harvest.md").read_text().replace("48 million", "49 million"))
    build()
    assert "49 million yuan" in str(rows()) and "48 million" not in str(rows())


def test_two_processes_build_the_same_set(build, rows, charted):
    build("harvest.md", charted)
    alone = rows()
    build("--again", "--workers", 2, "--stage", "write", "--stage", "export")
    assert rows() == alone


def test_each_stage_runs_alone_even_once_the_file_is_gone(build, rows):
    assert "the stage 'convert' has not been run" in build("harvest.md", "--stage", "write", status=2)
    build("--stage", "collect")
    Path("harvest.md").unlink()
    for stage in ("convert", "write", "check", "export"):
        assert [line for line in build("--stage", stage).splitlines() if line.startswith(f"{stage}: ")]
    assert len(rows()) > 5


def test_a_bad_or_repeated_source_is_reported_and_stops_nothing(build, rows):
    Path("broken.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    Path("copy.md").write_text(Path("harvest.md").read_text())
    Path("poem.md").write_text("The fields are gold, and the evening is long.")
    said = build("harvest.md", "broken.pdf", "missing.md", "copy.md", "poem.md", status=1)
    assert all(f"error: {Path(name).absolute()}: " in said for name in ("broken.pdf", "missing.md"))
    assert "copy.md: it is the same as" in said and "poem: no question was written" in said
    assert {row["document"] for row in rows()} == {"pages/harvest.md"}
    assert str(Path.cwd()) not in Path("set/README.md").read_text("utf-8") + str(rows())


def test_a_question_that_two_pages_share_is_kept_once(build, rows):
    for name in ("a", "b"):
        Path(f"{name}.md").write_text(f"# 2024年统计公报{name}\n\n城镇化率为64.2%。", "utf-8")
    said = "".join(
        build("a.md", "b.md", "--seed", seed, "--stage", "collect", "--stage", "convert", "--stage", "write")
        for seed in range(6)
    )
    assert "1 questions, without 1 duplicates" in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "holds no build yet"),
        (["harvest.md", "--stage", "polish"], "the stages are collect"),
        (["harvest.md", "--writer", "poet"], "choose programs or model"),
        (["harvest.md", "--writer", "model"], "--model"),
        (["--urls", "harvest.md"], "line 3"),
        (["harvest.md", "-o", "."], "neither empty nor a question set"),
    ],
)
def test_wrong_usage_names_the_remedy(build, arguments, message):
    assert message in build(*arguments, status=2)


def test_a_newer_build_is_refused(build):
    build("harvest.md", "--stage", "collect")
    Path("set/work/plan.json").write_text('{"format_version": 2}')
    assert "upgrade tercet" in build(status=1)


def test_a_doubted_table_is_reported_and_accounts_keep_their_currency(build, rows):
    accounts = "Table 1: Income (in millions)\n\n|Item|2024|\n|-|-|\n|Freight|$410|\n|Dock fees|31|\n"
    Path("firm.md").write_text(f"{accounts}\nTable 2: Dial in\n\n|Line|+44 5550 101|\n|-|-|\n|Code|7731|\n|Room|12|\n")
    assert "1 of the tables and charts were not asked about" in build("firm.md")
    assert {row["answers"][0] for row in rows()} == {"$410 million", "$31 million"}
