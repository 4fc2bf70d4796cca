"""Chooses which rows of a dataset are run, by filters, the single-chart setting and a seeded sample."""

import logging
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tercet import storage
from tercet.bench.evaluation import files
from tercet.bench.evaluation.rows import Row
from tercet.document import Value
from tercet.errors import UsageError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
OWN_FIELDS = ("language", "question_language", "setting", "modality", "source", "answer_category")
SYNONYMS = {"monolingual": "lqa", "cross_zh": "xqa-zh", "cross_en": "xqa-en"}
"""MStructBench's own names for the settings."""
VALUES_NAMED = 30

log = logging.getLogger("tercet")


class Selection(Value):
    filters: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """A row is kept if it has one of the values of every field."""
    single_chart: bool = False
    sample: int | None = None
    seed: int = 0


def select(rows: Sequence[Row], selection: Selection) -> tuple[Row, ...]:
    for field, values in selection.filters.items():
        _check_filter(rows, field, values)
    kept = [row for row in rows if all(_has(row, *condition) for condition in selection.filters.items())]
    if not kept:
        raise UsageError("no row passes all of the filters; leave one out")
    if selection.single_chart:
        kept = _with_their_charts(kept)
    if selection.sample is not None:
        # By a hash of the id, so a sample is the same on every machine, and holds every smaller one.
        drawn = set(
            sorted((row.id for row in kept), key=lambda id: files.digest([selection.seed, id]))[: selection.sample]
        )
        kept = [row for row in kept if row.id in drawn]
    return tuple(kept)


def is_image(document: str) -> bool:
    return document.lower().endswith(IMAGE_SUFFIXES)


def _has(row: Row, field: str, values: Sequence[str]) -> bool:
    own = row.values_of(field) + (row.values_of("visual_kind") if field == "kind" else ())
    return not {each.casefold() for each in own}.isdisjoint(SYNONYMS.get(each, each).casefold() for each in values)


def _check_filter(rows: Sequence[Row], field: str, values: Sequence[str]) -> None:
    """A misspelt value must not quietly shrink the run."""
    for value in values:
        if not any(_has(row, field, [value]) for row in rows):
            if known := sorted({each for row in rows for each in row.values_of(field)}):
                raise UsageError(f"no row has the {field} “{value}”; choose from {', '.join(known[:VALUES_NAMED])}")
            fields = [each for each in OWN_FIELDS if any(row.values_of(each) for row in rows)]
            fields += sorted({key for row in rows for key in row.labels}.difference(fields))
            raise UsageError(f"the rows have no `{field}` to filter by; they have {', '.join(fields) or 'no labels'}")


def _with_their_charts(rows: Sequence[Row]) -> list[Row]:
    """The chart questions, each with its chart in place of its page."""
    hash_of = cache(storage.file_sha256)
    about_charts = [row for row in rows if "chart" in row.modality or row.chart]
    kept = []
    for row in about_charts:
        if is_image(row.document):
            kept.append(row)
        elif re.fullmatch(r"img\d+", row.chart):
            kept.append(row.model_copy(update={"chart_alone": True}))
        elif row.chart and Path(row.chart).is_file():
            kept.append(row.model_copy(update={"document": row.chart, "document_sha256": hash_of(Path(row.chart))}))
    if not kept:
        raise UsageError('no row says which chart holds its answer; add "chart": "img2", or an image\'s path, to each')
    if unknown := len(about_charts) - len(kept):
        log.warning('%d chart questions are left out, since their "chart" is not given or not there', unknown)
    return kept
