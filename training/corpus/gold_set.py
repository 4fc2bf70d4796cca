"""Writes one part of the corpus as a set that `tercet eval run` scores.

python -m training.corpus.gold_set blind CORPUS OUT
"""

import argparse
import json
import re
from pathlib import Path

from tercet.language.lexicon import word_for
from training.corpus.questions import FOLDER, Asked, questions_in, reports

_AMOUNT = re.compile(r"[^\d-]{0,5}?(-?)[^\d-]{0,5}?(\d[\d,]*(?:\.\d+)?)\D*")
_VERDICTS = ("yes", "no", "rose", "fell")
_WORDED = ("span", "extreme", "compare", "list", "trend", "yesno", "jump")


def write_set(part: str, corpus: Path, out: Path) -> None:
    (out / "docs").mkdir(parents=True, exist_ok=True)
    rows = []
    for report in (report for report in reports() if report["part"] == part):
        path = FOLDER / ("blind" if part == "blind" else "questions") / f"{report['name']}.txt"
        if path.exists():
            (out / "docs" / report["name"]).write_bytes((corpus / report["name"]).read_bytes())
            rows += [_row(f"{report['name']}-{at}", each, report) for at, each in enumerate(questions_in(path), 1)]
    (out / "questions.jsonl").write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def _row(name: str, asked: Asked, report: dict[str, str]) -> dict[str, object]:
    """An amount counts with or without its unit, which the labels and the reports spell in many ways."""
    first = asked.answers[0] if asked.answers else ""
    amount = _AMOUNT.fullmatch(first) if asked.operation not in _WORDED else None
    bare = [amount[1] + amount[2].replace(",", "")] if amount else []
    # The labels are in English, and tercet gives a verdict in the language of the question.
    bare += [word_for(first, asked.language)] if first in _VERDICTS else []
    return {
        "id": name,
        "document": f"docs/{asked.document}",
        "question": asked.question,
        "answers": [*asked.answers, *bare],
        "keywords": bare or list(filter(None, first.split(" | "))),
        "modality": [asked.modality] if asked.answers else [],
        "kind": asked.operation if asked.answers else "unanswerable",
        "pages": sorted({piece.page for piece in asked.evidence}) if asked.answers else [],
        "question_language": asked.language,
        "document_language": report["language"],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("train", "calibration", "blind"))
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    write_set(*vars(parser.parse_args()).values())
