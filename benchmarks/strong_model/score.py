"""Scores a run of `benchmarks.strong_model.run`, also while it is under way.

    python -m benchmarks.strong_model.score OUT SCORER

SCORER is a script that takes `SET --predictions FILE --json FILE`, and writes the marks of the group `all`. It is given
a temporary set with just the questions that were answered.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.strong_model.run import ESCALATE_BELOW, rows_of


def marks_of(predictions: list[dict], scorer: Path, misses: Path | None) -> dict:
    """Ids need be distinct only within a set, so each gets its set's name in front."""
    asked = {(row["set"], row["id"]) for row in predictions}
    sets = {name: rows_of(Path(name, "questions.jsonl")) for name, _ in asked}
    gold = [row | {"set": name} for name, rows in sets.items() for row in rows if (name, row["id"]) in asked]
    with tempfile.TemporaryDirectory() as scratch:
        for name, rows in (("questions.jsonl", gold), ("predictions.jsonl", predictions)):
            renamed = (row | {"id": f"{Path(row['set']).name}/{row['id']}"} for row in rows)
            Path(scratch, name).write_text("".join(f"{json.dumps(row)}\n" for row in renamed), "utf-8")
        files = ["--predictions", Path(scratch, "predictions.jsonl"), "--json", Path(scratch, "marks.json")]
        command = [sys.executable, scorer, scratch, *files, *(["--misses", misses] if misses else [])]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(scratch, "marks.json").read_text("utf-8"))["all"]


def escalated(row: dict) -> dict:
    """Returns what the question would have got with `--escalate-below`."""
    return row if row["escalated"] else row | row["local"] | {"usage": {"requests": 0, "input_tokens": 0}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("--misses", type=Path, help="write the misses of grounded here. They hold gold answers.")
    options = parser.parse_args()
    grounded, direct = (rows_of(options.out / f"{engine}.jsonl") for engine in ("grounded", "direct"))
    both = {(row["set"], row["id"]) for row in grounded} & {(row["set"], row["id"]) for row in direct}
    groups = {
        f"grounded, {Path(name).name}": [row for row in grounded if row["set"] == name]
        for name in sorted({row["set"] for row in grounded})
    }
    groups["grounded, all"] = grounded
    groups[f"grounded, --escalate-below {ESCALATE_BELOW}"] = cheaper = [escalated(row) for row in grounded]
    groups["local, all"] = [escalated(row | {"escalated": False}) for row in grounded]
    for engine, rows in (("grounded", grounded), ("direct", direct)):
        groups[f"{engine}, questions of both"] = [row for row in rows if (row["set"], row["id"]) in both]
    print(f"{'':32}{'n':>4}{'km':>7}{'strict':>7}{'failed':>7}{'requests':>9}{'median tokens':>14}{'mean':>9}")
    for name, rows in groups.items():
        if rows:
            marks = marks_of(rows, options.scorer, options.misses if rows is grounded else None)
            tokens, failed = [row["usage"]["input_tokens"] for row in rows], [r["status"] for r in rows].count("failed")
            cost = f"{_requests(rows):>9}{statistics.median(tokens):>14,.0f}{statistics.fmean(tokens):>9,.0f}"
            print(f"{name:32}{len(rows):>4}{marks['km']:>7}{marks['strict']:>7}{failed:>7}{cost}")
    if grounded:
        print(f"Escalation saves {1 - _requests(cheaper) / _requests(grounded):.1%} of the requests.")


def _requests(rows: list[dict]) -> int:
    return sum(row["usage"]["requests"] for row in rows)


if __name__ == "__main__":
    main()
