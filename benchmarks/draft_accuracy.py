"""How often `tercet check` gives model-labelled claims the right verdict.

    python benchmarks/draft_accuracy.py CLAIMS.jsonl REPORTS [--misses]

A line of the claims is {"document", "claim", "verdict", "kind"}. REPORTS is the folder of those documents, as fetched
or as tercet's JSON. Each claim is checked alone, as a draft of its own. Without --misses only totals are printed, as
the blind claims require.
"""

import argparse
import io
import json
from collections import Counter
from itertools import groupby
from pathlib import Path

import tercet
from tercet.factcheck.model import WORST_FIRST


def report_of(folder: Path, name: str) -> tercet.Document:
    kept = [path for path in folder.glob("*.json") if path.stem == name or path.stem.endswith(f"_{name}")]
    return tercet.Document.from_json(kept[0].read_bytes()) if kept else tercet.read(folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("claims", type=Path)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the claims that get another verdict")
    given = parser.parse_args()
    rows = [json.loads(line) for line in given.claims.read_text("utf-8").splitlines() if line.strip()]
    verdicts, kinds, right, causes = Counter(), Counter(), Counter(), Counter()
    for name, own in groupby(sorted(rows, key=lambda row: row["document"]), key=lambda row: row["document"]):
        report = report_of(given.reports, Path(name).name)
        for row in own:
            checked = tercet.check(io.StringIO(row["claim"]), report)
            verdict = min((each.verdict for each in checked), key=WORST_FIRST.index, default="unchecked")
            verdicts[row["verdict"], verdict] += 1
            if (row["verdict"], verdict) == ("supported", "not_found"):
                causes.update({figure.cause for each in checked for figure in each.figures} - {None})
            kinds[row["kind"]] += 1
            right[row["kind"]] += verdict == row["verdict"]
            if given.misses and verdict != row["verdict"]:
                print(f"[{row['kind']}] {name}: {' '.join(map(str, checked)) or row['claim']}")
    print(f"{len(rows)} claims; right verdict {right.total() / len(rows):.1%}")
    for label in WORST_FIRST:
        counts = (f"{verdicts[label, verdict]} {verdict}" for verdict in (*WORST_FIRST, "unchecked"))
        print(f"labelled {label}: {', '.join(counts)}")
    print("why true claims were not found:", ", ".join(f"{cause} {count}" for cause, count in causes.most_common()))
    print("right by kind:", ", ".join(f"{kind} {right[kind]}/{count}" for kind, count in sorted(kinds.items())))


if __name__ == "__main__":
    main()
