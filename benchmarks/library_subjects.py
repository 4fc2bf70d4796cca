"""Whether a library of several subjects' reports finds the right report, and compares them rightly.

    python benchmarks/library_subjects.py FOLDER [--figures FILE] [--library DIR] [--only ask|compare]

FOLDER has the reports in `docs/`, and `questions.jsonl`, whose questions name their subject and year. Each is put to
its own file and to the library. An answer is right if its number is within 1% of the gold, in any scale; a withheld one
is wrong.

FILE, by default FOLDER's `figures.jsonl`, has the gold for `compare`: a row for each figure that a report prints, such
as {"document": "docs/acme-2023.pdf", "indicator": "revenue", "period": "2022", "amounts": [1250000000]}. A cell is
right if it is within 0.1% of an amount that any report of its subject has for the period.
"""

import argparse
import json
import math
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import tercet
from tercet.language.units import parse_unit


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def is_right(answer: tercet.Answer, gold: list[str]) -> bool:
    numbers = [abs(float(each.strip("%"))) * scale for each in gold for scale in (1e-3, 1, 1e3)]
    return answer.value is not None and any(math.isclose(abs(answer.value), each, rel_tol=0.01) for each in numbers)


def measure_asking(library: tercet.Library, rows: list[dict]) -> None:
    alone = together = 0
    for row in sorted(rows, key=lambda row: row["document"]):
        own = tercet.ask(row["question"], library.document(Path(row["document"]).name))
        found = library.ask(row["question"])
        alone += is_right(own, row["answers"])
        together += is_right(found, row["answers"])
        if not is_right(found, row["answers"]):
            used = [each.name for each in found.documents]
            print(f"  {row['question'][:150]} {row['answers']}: alone {str(own)[:40]}; library {found} {used}")
    print(f"{len(rows)} questions: own file {alone / len(rows):.1%}, library {together / len(rows):.1%}")


def measure_comparing(library: tercet.Library, rows: list[dict]) -> None:
    gold: defaultdict[tuple[str, str, str], list[float]] = defaultdict(list)
    own_periods = set()
    for row in rows:
        entry = library.entry(Path(row["document"]).name)
        gold[key := (row["indicator"], entry.place, row["period"])] += row["amounts"]
        own_periods |= {key} if row["period"] == entry.period else set()
    table = library.compare(*dict.fromkeys(row["indicator"] for row in rows))
    cells = {
        (column.indicator.removesuffix(", yearly"), column.place, period): figure
        for column in table.columns
        for period, figure in zip(table.periods, column.figures, strict=True)
        if figure
    }
    verdicts = dict.fromkeys(gold, "empty")
    for key, figure in cells.items():
        amount = figure.value * (unit.scale if (unit := parse_unit(figure.unit)) else 1)
        is_near = any(math.isclose(amount, each, rel_tol=0.001) for each in gold.get(key, ()))
        verdicts[key] = "right" if is_near else "wrong" if key in gold else "without gold"
    for key, verdict in verdicts.items():
        if verdict != "right":
            cited = cells.get(key)
            print(f"  {verdict}: {', '.join(key)}" + (f": {cited.evidence.text} [{cited.unit}]" if cited else ""))
    for name, keys in (("each report's own period", own_periods), ("all periods", verdicts)):
        counts = Counter(verdicts[key] for key in keys)
        filled = counts["right"] + counts["wrong"]
        print(
            f"{name}: {filled} of {filled + counts['empty']} cells filled, {counts['right']} of them right; "
            f"{counts['without gold']} more have no gold"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--figures", type=Path)
    parser.add_argument("--library", type=Path, help="keep the library here, so that the reports are read only once")
    parser.add_argument("--only", choices=("ask", "compare"))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library = tercet.Library(given.library or scratch)
        if not len(library):
            library.add(*sorted((given.folder / "docs").iterdir()), workers=1)
        started = time.process_time()
        if given.only != "compare":
            measure_asking(library, rows_of(given.folder / "questions.jsonl"))
        if given.only != "ask":
            measure_comparing(library, rows_of(given.figures or given.folder / "figures.jsonl"))
        print(f"{len(library)} documents, {time.process_time() - started:.0f} CPU seconds")


if __name__ == "__main__":
    main()
