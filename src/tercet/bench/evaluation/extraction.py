"""Scores how well charts and tables are read: by RMS-F1 against true CSV files, and by TEDS against true HTML."""

import csv
import io
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict

from tercet import progress
from tercet.bench.evaluation import files
from tercet.bench.evaluation.datasets.selection import is_image
from tercet.bench.evaluation.metrics import rms
from tercet.bench.evaluation.scores.resampling import Estimate, Resampler
from tercet.bench.evaluation.teds import Rows, rows_of_cells, rows_of_html, teds
from tercet.document import Box, Cell, Chart, Document, Table
from tercet.errors import ReadError, UsageError, describe
from tercet.export.grids import to_csv
from tercet.pdfium_lock import PDFIUM_LOCK
from tercet.runtime.read_cache import pack_document, read_document
from tercet.workers import Workers

FORMAT_VERSION = 1
STRUCTURES = "structures.jsonl"
IMAGE_FOLDERS = ("docs", "png")
TITLES = {
    "rms_f1": "RMS-F1",
    "rms_f1_bare": "RMS-F1, bare keys",
    "exact_f1": "Exact F1",
    "teds": "TEDS",
    "teds_structure": "TEDS, structure",
}

log = logging.getLogger("tercet")


class Label(BaseModel):
    """One true table, and where it stands."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    document: str
    table: str
    subset: str = "tables"
    page: int | None = None
    bbox: tuple[float, float, float, float] | None = None
    """On a PDF page, in points from the bottom left; in an image, in pixels from the top left."""


@dataclass(frozen=True)
class Scored:
    id: str
    subset: str
    document: str
    scores: dict[str, float]
    reason: str = ""
    """Why nothing was there to compare."""


@dataclass(frozen=True)
class Subset:
    name: str
    count: int
    found: int
    scores: dict[str, Estimate]


def score_extraction(folder: Path, predictions: Path | None, match: str, workers: Workers) -> list[Scored]:
    """Scores tercet's readers, or another system's files: `ID.csv` for a chart, and `ID.html` for a table."""
    if predictions and not predictions.is_dir():
        raise UsageError(f"{predictions} is no folder; give --predictions the folder of the CSV and HTML files")
    labels = list(_labels(folder))
    if not labels:
        raise ReadError(
            f"{folder}: it has no true tables; give a folder with {STRUCTURES}, or with tables/NAME.csv beside docs/"
        )
    if not (labels := [label for label in labels if Path(label.id).match(match)]):
        raise UsageError(f"no table's name is like “{match}”; try a pattern such as '*_en'")
    if predictions:
        return [_score(folder, label, predictions) for label in progress.track("Scoring", labels)]
    by_document: dict[str, list[int]] = defaultdict(list)
    for at, label in enumerate(labels):
        by_document[str(folder / label.document)].append(at)
    names, scored = list(by_document), dict[int, Scored]()
    with closing(workers.map(read_document, names, pack_document)) as documents:
        for index, document in documents:
            scored |= {at: _score(folder, labels[at], document) for at in by_document[names[index]]}
            progress.report("Reading", len(scored), len(labels))
    return [scored[at] for at in range(len(labels))]


def _score(folder: Path, label: Label, made: Path | Document | Exception) -> Scored:
    """What cannot be read scores 0, and stays in the count."""
    true, is_grid = files.read_text(folder / label.table), label.table.endswith(".csv")
    zeros = dict.fromkeys(rms.Similarity._fields if is_grid else ("teds", "teds_structure"), 0.0)
    nothing = Scored(label.id, label.subset, label.document, zeros, "no table or chart was found")
    try:
        if isinstance(made, Exception):
            raise made
        if is_grid:
            grid = _predicted_grid(made, label) if isinstance(made, Path) else _read_grid(made)
            scores = rms.similarity(grid, _grid(true))._asdict() if grid else None
        else:
            rows = _predicted_rows(made, label) if isinstance(made, Path) else rows_of_cells(_read_cells(made, label))
            both = (teds(rows, rows_of_html(true), structure_only=only) for only in (False, True))
            scores = dict(zip(zeros, both, strict=True)) if rows else None
    except Exception as error:  # One bad file must not cost the others.
        log.warning("%s", describe(error))
        return replace(nothing, reason=describe(error))
    return replace(nothing, scores=scores, reason="") if scores else nothing


def subsets_of(scored: Sequence[Scored]) -> list[Subset]:
    """Averages the scores of each subset. For the intervals, the tables of one document are resampled together."""
    members: dict[str, list[int]] = defaultdict(list)
    for at, each in enumerate(scored):
        members[each.subset].append(at)
    scores = np.array([[each.scores.get(metric, np.nan) for metric in TITLES] for each in scored])
    means = Resampler([each.document for each in scored]).means(scores, [np.array(own) for own in members.values()])
    return [
        Subset(
            name,
            len(own),
            sum(not scored[index].reason for index in own),
            means.estimates(at, TITLES),
        )
        for at, (name, own) in enumerate(members.items())
    ]


def _labels(folder: Path) -> Iterator[Label]:
    if (folder / STRUCTURES).is_file():
        for where, fields in files.objects_in(files.read_text(folder / STRUCTURES), folder / STRUCTURES):
            yield files.parsed(Label, fields, where)
    images = {
        path.stem: path for name in IMAGE_FOLDERS for path in sorted((folder / name).rglob("*")) if is_image(path.name)
    }
    tables = sorted((folder / "tables").glob("*.csv"))
    if unpaired := [table.name for table in tables if table.stem not in images]:
        log.warning(
            "%d true tables have no image of their name, and are left out; one is %s", len(unpaired), unpaired[0]
        )
    for table in tables:
        if image := images.get(table.stem):
            places = (path.relative_to(folder).as_posix() for path in (image, table))
            yield Label(id=table.stem, document=next(places), table=next(places), subset="data")


def _grid(text: str) -> rms.Grid:
    return list(csv.reader(io.StringIO(text)))


def _predicted(folder: Path, label: Label, suffix: str) -> str:
    """`ID.csv`, or `ID.img1.csv` as `tercet extract` names it."""
    names = (f"{label.id}{middle}.{suffix}" for middle in ("", ".img1", ".table1"))
    path = next((folder / name for name in names if (folder / name).is_file()), None)
    return files.read_text(path) if path else ""


def _predicted_grid(folder: Path, label: Label) -> rms.Grid:
    return _grid(_predicted(folder, label, "csv"))


def _predicted_rows(folder: Path, label: Label) -> Rows:
    return rows_of_html(_predicted(folder, label, "html"))


def _read_grid(document: Document) -> rms.Grid:
    block = next((each for each in document.blocks if isinstance(each, Chart | Table)), None)
    return _grid(to_csv(block).decode("utf-8-sig")) if block else []


def _read_cells(document: Document, label: Label) -> list[Cell]:
    """Of the table that best overlaps the label's box, cut to the label's page; without a box, of the largest."""
    if not (label.bbox and document.tables):
        return max((list(table.cells) for table in document.tables), key=len, default=[])
    true = _true_box(Path(document.source), document, Box(*label.bbox), label.page or 1)
    placed = [
        [(cell, box) for cell in table.cells if (box := _box(cell, table, document, label))]
        for table in document.tables
    ]
    overlaps = [(_overlap(true, [box for _, box in own]), [cell for cell, _ in own]) for own in placed if own]
    share, cells = max(overlaps, key=lambda pair: pair[0], default=(0, []))
    return cells if share else []


def _box(cell: Cell, table: Table, document: Document, label: Label) -> Box | None:
    if document.format != "pdf":
        return cell.image_box
    place = cell.location or table.location
    return place.box if place and place.page == (label.page or 1) else None


def _true_box(path: Path, document: Document, box: Box, page: int) -> Box:
    """In the coordinates of what was read."""
    if document.format == "pdf":
        import pypdfium2

        with PDFIUM_LOCK, pypdfium2.PdfDocument(path) as pdf:
            height = pdf[page - 1].get_height()
        return Box(box.left, height - box.bottom, box.right, height - box.top)
    import PIL.Image

    with PIL.Image.open(path) as image:
        scale = next(iter(document.images.values())).width / image.width
    return Box(*(side * scale for side in box))


def _overlap(true: Box, boxes: Sequence[Box]) -> float:
    """Intersection over union."""
    from tercet.geometry.boxes import enclose, overlap_x, overlap_y

    found = enclose(boxes)
    both = max(0, overlap_x(true, found)) * max(0, overlap_y(true, found))
    return both / (true.width * true.height + found.width * found.height - both) if both else 0
