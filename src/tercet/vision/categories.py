"""The labels along the category axis."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from tercet.document import Box
from tercet.language.numbers import parse_quantity
from tercet.language.periods import parse_period
from tercet.models.ocr import Phrase
from tercet.vision.geometry import cluster, gap, joined_text, overlap_x, part_of
from tercet.vision.plot import Slot

WRAP_GAP = 0.35
"""In text heights, between the lines of one label."""
MAX_DEPTH = 5
"""In text heights, from the plot to its labels."""


def labels_below(phrases: Sequence[Phrase], plot: Box, zero: float, height: float) -> list[Slot]:
    """The row of evenly spaced labels under a plot, or under its zero line."""
    near = [
        phrase
        for phrase in phrases
        if min(zero, plot.bottom) - 0.4 * height < phrase.box.top < plot.bottom + MAX_DEPTH * height
        and plot.left - height < _anchor(phrase) < plot.right + height
    ]
    rows = [_evenly_spaced(row) for row in cluster(near, lambda phrase: phrase.box.top, 0.35 * height)]

    def merit(row: list[Phrase]) -> float:
        named = sum(bool(parse_period(phrase.text)) or not parse_quantity(phrase.text) for phrase in row)
        outside = row[0].box.center_y > plot.bottom
        return (len(row) + named) * (1 if outside else 0.4) - abs(row[0].box.top - plot.bottom) / height

    row = max((row for row in rows if len(row) > 1), key=merit, default=[])
    slots = []
    for phrase in row:
        lines = [phrase]
        for other in sorted(phrases, key=lambda other: other.box.top):
            last = lines[-1].box
            beneath = other.box.center_y > last.bottom and gap(last, other.box) < WRAP_GAP * height
            centred = abs(other.box.center_x - last.center_x) < 0.5 * height
            if beneath and centred and not phrase.angle and sum(overlap_x(p.box, other.box) > 0 for p in row) == 1:
                lines.append(other)
        slots.append(Slot(_anchor(phrase), joined_text(lines), tuple(lines)))
    return _without_strays(slots)


def _without_strays(slots: list[Slot]) -> list[Slot]:
    """Among labels that are periods, words joined to one belong to the axis title or the legend."""
    periods = [slot.name for slot in slots if parse_period(slot.name)]
    if len(periods) < 0.7 * len(slots) or len(slots) < 3:
        return slots
    cleaned = []
    for slot in slots:
        first, length = slot.phrases[0], len(periods[-1])
        if slot.name not in periods and parse_period(first.text[:length]) and not first.angle:
            slot = Slot(part_of(first, 0, length).box.center_x, first.text[:length], (first,))
        cleaned.append(slot)
    return cleaned


def labels_beside(phrases: Sequence[Phrase], centres: Sequence[float], plot: Box, height: float) -> list[Slot]:
    """The labels to the left of horizontal bars."""
    pitch = median(b - a for a, b in pairwise(centres)) if len(centres) > 1 else plot.height
    left = [phrase for phrase in phrases if phrase.box.right < plot.left + 0.6 * height and not phrase.angle]
    column = [phrase for phrase in left if plot.top - height < phrase.box.center_y < plot.bottom + height]
    edge = max((phrase.box.right for phrase in column if not parse_quantity(phrase.text)), default=plot.left)
    positions = list(centres)
    # Bars too short to see still have their labels, and those go on at the same pitch.
    for phrase in sorted(left, key=lambda phrase: abs(phrase.box.center_y - plot.center_y)):
        away = min(abs(phrase.box.center_y - position) for position in positions)
        if abs(away - pitch) < 0.15 * pitch and abs(phrase.box.right - edge) < 0.6 * height:
            positions.append(phrase.box.center_y)
    slots = []
    for position in sorted(positions):
        own = [phrase for phrase in left if abs(phrase.box.center_y - position) < min(pitch / 2, 2.5 * height)]
        words = [phrase for phrase in own if phrase.box.right < edge + 0.6 * height] or own
        if words:
            slots.append(Slot(position, joined_text(words), tuple(words)))
    return slots


def merge_slots(labelled: Sequence[Slot], centres: Sequence[float]) -> list[Slot]:
    """A slot for each group of bars and for each label without bars. Skipped years and numbers are filled in."""
    if not centres or (len(centres) > len(labelled) > 1 and _groups_share_labels(labelled, centres)):
        return list(labelled)
    rows = (centres, [slot.position for slot in labelled])
    pitch = min((median(b - a for a, b in pairwise(row)) for row in rows if len(row) > 1), default=float("inf"))
    slots = [slot for slot in labelled if all(abs(slot.position - centre) >= 0.6 * pitch for centre in centres)]
    for centre in centres:
        nearest = min(labelled, key=lambda slot: abs(slot.position - centre), default=None)
        if nearest and abs(nearest.position - centre) < 0.5 * pitch:
            slots.append(Slot(centre, nearest.name, nearest.phrases))
        else:
            slots.append(Slot(centre, _counted_name(labelled, centre)))
    return sorted(slots, key=lambda slot: slot.position)


def _groups_share_labels(labelled: Sequence[Slot], centres: Sequence[float]) -> bool:
    """Whether the labels stand between the bars, as they do under groups whose gaps were not told apart."""
    pitch = min(b - a for a, b in pairwise(centres))
    return median(min(abs(slot.position - centre) for centre in centres) for slot in labelled) > 0.35 * pitch


def _counted_name(labelled: Sequence[Slot], position: float) -> str:
    counted = sorted((slot for slot in labelled if slot.name.isdecimal()), key=lambda s: abs(s.position - position))
    if len(counted) < 2 or counted[0].position == counted[1].position:
        return ""
    near, far = counted[:2]
    value = int(near.name) + (int(far.name) - int(near.name)) * (position - near.position) / (
        far.position - near.position
    )
    return str(round(value)) if abs(value - round(value)) < 0.3 else ""


def _anchor(phrase: Phrase) -> float:
    """A slanted label points at its category with its upper end."""
    if not phrase.angle or abs(phrase.angle) == 90:
        return phrase.box.center_x
    inset = 0.15 * min(phrase.box.width, phrase.box.height)
    return phrase.box.right - inset if phrase.angle > 0 else phrase.box.left + inset


def _evenly_spaced(row: list[Phrase]) -> list[Phrase]:
    """The row without an axis title that stands at its end."""
    row = sorted(row, key=_anchor)
    if len(row) < 4:
        return row
    periods = [phrase for phrase in row if parse_period(phrase.text)]
    pitch = median(_anchor(b) - _anchor(a) for a, b in pairwise(row))
    crowded = _anchor(row[-1]) - _anchor(row[-2]) < 0.75 * pitch
    return row[:-1] if crowded and row[-1] not in periods else row
