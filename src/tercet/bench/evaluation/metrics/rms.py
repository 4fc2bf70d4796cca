"""RMS-F1 (Liu et al. 2023, DePlot): how like the true table a read one is, whatever the order of rows and columns."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from tercet.bench.evaluation.metrics.normalization import NUMBER, plain, readings, tokens
from tercet.bench.evaluation.metrics.published import as_float

TEXT_LIMIT, NUMBER_LIMIT = 0.5, 0.1
"""The paper's τ and θ. At these distances a key or a value earns nothing."""

Grid = Sequence[Sequence[str]]
Entry = tuple[str, str]
Matrix = NDArray[np.float64]

_VALUE = re.compile(rf"(?P<sign>[-+]?)[$€£¥]?(?P<number>{NUMBER}) ?%?")
_UNIT = re.compile(r"\([^()]*\)|(?<=\d)年$")


class Similarity(NamedTuple):
    """From 0 to 1."""

    rms_f1: float
    """As published: an entry's key is its row and column header in full, and 45% is not 45."""
    rms_f1_bare: float
    """For a reader that does not name a lone series as the label file does. Keys lose their bracketed units, one series
    is keyed by its categories alone, and keys whose digits differ never pair. Values lose their signs of unit."""
    exact_f1: float
    """On those bare keys, with equal values only."""


def similarity(read: Grid, true: Grid) -> Similarity:
    """Scores a table that was read against the true one. Either may be the other's transpose."""
    published = max(_published_f1(_datapoints(read, flipped), _datapoints(true, False)) for flipped in (False, True))
    read, true = _rectangular(read), _rectangular(true)
    layouts = (read, list(zip(*read, strict=True)))
    upright = list(zip(*true, strict=True)) if len(true) == 2 and len(true[0]) > 2 else true
    key = _bare_key if upright and len(upright[0]) > 2 else lambda row, _: _bare_key(row, "")
    return Similarity(published, *max(_bare_f1(_entries(each, key), _entries(upright, key)) for each in layouts))


def _datapoints(grid: Grid, transposed: bool) -> list[Entry]:
    """As in DePlot's code: only case is folded, an empty cell counts, and a repeated key keeps its last value."""
    rows: Grid = [[cell.strip().lower() for cell in row] for row in grid if row]
    points = {}
    if rows and rows[0][0] == "title" and len(rows[0]) > 1:
        points["title"], rows = " | ".join(filter(None, rows[0][1:])), rows[1:]
    rows = list(zip_longest(*rows, fillvalue="")) if transposed else rows
    for row in rows[1:]:
        points |= {f"{row[0]} {column}": value for column, value in zip(rows[0][1:], row[1:], strict=False)}
    return list(points.items())


def _published_f1(read: Sequence[Entry], true: Sequence[Entry]) -> float:
    if not read or not true:
        return float(not read and not true)
    keys = _key_likeness(true, read)
    earned = sum(keys[i, j] * _published_closeness(read[j][1], true[i][1]) for i, j in best_pairs(1 - keys))
    return 2 * float(earned) / (len(read) + len(true))


def _published_closeness(read: str, true: str) -> float:
    """45% is 0.45. What Python cannot read as a number, such as 1,200, is compared as text, and so is a true 0."""
    got, want = as_float(read), as_float(true)
    return _number_likeness(got, want) if want and got is not None else _text_likeness(read, true)


def _key_likeness(first: Sequence[Entry], second: Sequence[Entry]) -> Matrix:
    ours, theirs = ([key for key, _ in entries] for entries in (first, second))
    distance = cdist(ours, theirs, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    return np.where(distance < TEXT_LIMIT, 1 - distance, 0)


def _text_likeness(read: str, true: str) -> float:
    distance = Levenshtein.normalized_distance(read, true)
    return 1 - distance if distance < TEXT_LIMIT else 0


def _number_likeness(got: float, want: float) -> float:
    error = abs(got - want) / abs(want) if want else float(got != 0)
    return 1 - error if error < NUMBER_LIMIT else 0


def _rectangular(grid: Grid) -> Grid:
    rows = [row for row in grid if any(map(str.strip, row))]
    width = max(map(len, rows), default=0)
    return [[*row, *[""] * (width - len(row))] for row in rows]


def _bare_key(row: str, column: str) -> str:
    return " ".join("".join(tokens(_UNIT.sub("", plain(label)) or label)) for label in (row, column)).strip()


def _entries(grid: Grid, key: Callable[[str, str], str]) -> list[Entry]:
    return [
        (key(row[0], column), plain(value))
        for row in grid[1:]
        for column, value in zip(grid[0][1:], row[1:], strict=True)
        if plain(value) not in ("", "-", "nan")
    ]


def _bare_f1(read: Sequence[Entry], true: Sequence[Entry]) -> tuple[float, float]:
    """With near values counted in part, and with equal values only."""
    if not read or not true:
        return (float(not read and not true),) * 2
    first, second = (np.array(["".join(sorted(filter(str.isdigit, key))) for key, _ in own]) for own in (read, true))
    keys = _key_likeness(read, true) * (first[:, None] == second[None, :])
    pairs = [(keys[i, j], _closeness(read[i][1], true[j][1])) for i, j in best_pairs(1 - keys) if keys[i, j]]
    earned = sum(key * value for key, value in pairs), sum(value == 1 for _, value in pairs)
    return 2 * float(earned[0]) / (len(read) + len(true)), 2 * earned[1] / (len(read) + len(true))


def _closeness(read: str, true: str) -> float:
    got, want = _number(read), _number(true)
    if got is None or want is None:
        return _text_likeness(read, true) if got is want else 0
    return _number_likeness(got, want)


def _number(text: str) -> float | None:
    found = _VALUE.fullmatch(text)
    return float(readings(found["number"])[0]) * (-1 if found["sign"] == "-" else 1) if found else None


def best_pairs(costs: Matrix) -> list[tuple[int, int]]:
    """Finds the cheapest one-to-one assignment by the Hungarian method. SciPy has it, but takes 143 MB."""
    if costs.shape[0] > costs.shape[1]:
        return [(row, column) for column, row in best_pairs(costs.T)]
    height, width = costs.shape
    row_price, column_price = np.zeros(height), np.zeros(width + 1)
    # The extra last column is where each row's search starts.
    owner = np.full(width + 1, -1)
    for row in range(height):
        owner[width], column = row, width
        slack, came_from, seen = np.full(width, np.inf), np.full(width, width), np.zeros(width + 1, bool)
        while owner[column] >= 0:
            seen[column] = True
            reduced = costs[owner[column]] - row_price[owner[column]] - column_price[:width]
            closer = ~seen[:width] & (reduced < slack)
            slack[closer], came_from[closer] = reduced[closer], column
            column = int(np.where(seen[:width], np.inf, slack).argmin())
            step = slack[column]
            row_price[owner[seen]] += step
            column_price[seen] -= step
            slack[~seen[:width]] -= step
        while column != width:
            owner[column], column = owner[came_from[column]], int(came_from[column])
    return [(int(row), column) for column, row in enumerate(owner[:width]) if row >= 0]
