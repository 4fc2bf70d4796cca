"""TEDS of the tables that `tercet.read` finds, against labelled structures.

    python benchmarks/tables.py FOLDER [--subset NAME] [--each]

FOLDER holds structures.jsonl. Each row names a `document`, its true `table` as HTML and a `subset`; a table that
is part of a page has a `bbox`, in points from the bottom left of `page`, or in pixels from an image's top left.
"""

import argparse
import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import PIL.Image
import pypdfium2

import tercet
from tercet.document import Box, Cell, Document
from tercet.errors import ReadError
from tercet.evaluation.teds import rows_of_cells, rows_of_html, teds
from tercet.vision.geometry import enclose, overlap_x, overlap_y


@cache
def read(path: Path) -> Document | None:
    try:
        return tercet.read(path)
    except ReadError:
        return None


def found_cells(folder: Path, label: dict[str, Any]) -> list[Cell]:
    """Of the table that best overlaps the label's box, cut to the label's page. Empty if none does."""
    path, page = folder / label["document"], label.get("page")
    document = read(path)
    tables = [list(table.cells) for table in document.tables] if document else []
    if not document or not tables or "bbox" not in label:
        return max(tables, key=len, default=[])
    if path.suffix == ".pdf":
        left, bottom, right, top = label["bbox"]
        height = pypdfium2.PdfDocument(path)[page - 1].get_height()
        true = Box(left, height - top, right, height - bottom)
        placed = [
            [(cell, at.box) for cell in table.cells if (at := cell.location or table.location).page == page]
            for table in document.tables
        ]
    else:
        with PIL.Image.open(path) as image:
            scale = next(iter(document.images.values())).width / image.width
        true = Box(*(side * scale for side in label["bbox"]))
        placed = [[(cell, cell.image_box) for cell in cells] for cells in tables]
    scored = [(shared(true, enclose(box for _, box in own)), [cell for cell, _ in own]) for own in placed if own]
    share, cells = max(scored, key=lambda pair: pair[0], default=(0, []))
    return cells if share else []


def shared(a: Box, b: Box) -> float:
    """Intersection over union."""
    both = max(0, overlap_x(a, b)) * max(0, overlap_y(a, b))
    return both / (a.width * a.height + b.width * b.height - both)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--subset", action="append", help="score only this subset; may be repeated")
    parser.add_argument("--each", action="store_true", help="also print each table's scores")
    options = parser.parse_args()
    scores = defaultdict(list)
    for label in map(json.loads, (options.folder / "structures.jsonl").read_text("utf-8").splitlines()):
        if options.subset and label["subset"] not in options.subset:
            continue
        found = rows_of_cells(found_cells(options.folder, label))
        true = rows_of_html((options.folder / label["table"]).read_text("utf-8"))
        full, structure = (100 * teds(found, true, structure_only=only) for only in (False, True))
        scores[label["subset"]].append((full, structure, bool(found)))
        if options.each:
            print(f"{label['id']:24}{full:6.1f}{structure:6.1f}")
    print(f"{'subset':14}{'tables':>7}{'found':>7}{'TEDS':>7}{'structure':>11}")
    for subset, own in sorted(scores.items()):
        fulls, structures, founds = zip(*own, strict=True)
        print(f"{subset:14}{len(own):7}{sum(founds):7}{fmean(fulls):7.1f}{fmean(structures):11.1f}")


if __name__ == "__main__":
    main()
