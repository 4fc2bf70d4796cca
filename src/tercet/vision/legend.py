"""The legend: swatches, and the names beside them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tercet.document import Box
from tercet.language.layout import is_note
from tercet.language.numbers import parse_quantity
from tercet.language.periods import parse_period
from tercet.language.text import is_unspaced
from tercet.models.ocr import Phrase, crop, read_boxes
from tercet.vision.canvas import Canvas, Colour, Lab, Mask, components, distance, grown, is_grey, opened, typical
from tercet.vision.geometry import gap, joined_text, pair_off

SWATCH_COLOUR = 26
"""Wide, because the swatch of a shaded bar shows only part of its range."""
SWATCH_CONTRAST = 9
SWATCH_REACH = 4.5
"""In text heights, to the left of the name."""
MAX_SWATCH_GAP = 1.3
THICK_LINE = 5.5
"""Width by height. A solid swatch that is flatter than this stands for a line."""
_PATCH_GLYPHS = "■□▪●○◆◇▲△"
_SWATCH_GLYPHS = f" {_PATCH_GLYPHS}•·-—–_|="
_LOOKALIKES = "一口"
"""Characters that OCR makes of a line's sample and of a patch."""


@dataclass(frozen=True)
class Entry:
    name: str
    colour: Colour
    swatch: Box
    is_line: bool
    phrases: tuple[Phrase, ...]


def find_legend(canvas: Canvas, phrases: Sequence[Phrase]) -> list[Entry]:
    entries = []
    for phrase in phrases:
        is_value = parse_quantity(phrase.text) and not parse_period(phrase.text)
        if not (phrase.angle or is_value or is_note(phrase.text)):
            entries += _entries(canvas, phrase)
    # A swatch belongs to the name that follows it most closely.
    entries = [
        e
        for e in entries
        if e is min((o for o in entries if gap(o.swatch, e.swatch) == 0), key=lambda o: o.phrases[0].box.left)
    ]
    firsts = {entry.phrases[0] for entry in entries}
    return [_with_wrapped_lines(entry, [phrase for phrase in phrases if phrase not in firsts]) for entry in entries]


def match_legend(entries: Sequence[Entry], colours: Sequence[Colour]) -> dict[int, Entry]:
    """The entry of each colour that has one, by the colour's index."""
    costs = [
        (_apart(colour, entry), index, number)
        for index, colour in enumerate(colours)
        for number, entry in enumerate(entries)
    ]
    return {index: entries[number] for index, number in pair_off(c for c in costs if c[0] < SWATCH_COLOUR).items()}


def in_one_block(entry: Entry, others: Sequence[Entry]) -> bool:
    """Whether it stands in a row or column with another entry, as a stray patch beside some words does not."""
    slack = entry.phrases[0].box.height / 2
    boxes = [other.swatch for other in others if other is not entry]
    return any(
        min(abs(box.center_y - entry.swatch.center_y), abs(box.left - entry.swatch.left)) < slack for box in boxes
    )


def ink_of(canvas: Canvas, text: Box) -> Colour:
    lab = crop(canvas.lab, text)
    contrast = distance(lab, typical(lab))
    return typical(lab[contrast >= 0.7 * contrast.max()])


def _apart(colour: Colour, entry: Entry) -> float:
    """A thin sample is paler than its line, so there the hue counts most."""
    if not entry.is_line or is_grey(colour) or is_grey(entry.colour):
        return math.dist(colour, entry.colour)
    turn = abs(np.angle(complex(*colour[1:]) / complex(*entry.colour[1:])))
    return min(math.dist(colour, entry.colour), 60 * float(turn) + 0.4 * math.dist(colour, entry.colour))


def _entries(canvas: Canvas, phrase: Phrase) -> list[Entry]:
    swatches = _swatches(canvas, phrase)
    entries = []
    for index, (box, colour, is_line) in enumerate(swatches):
        end = swatches[index + 1][0].left if index + 1 < len(swatches) else phrase.box.right
        text = phrase.text
        if len(swatches) > 1 or box.center_x > phrase.box.left or (is_line and text[0] in _LOOKALIKES):
            text = read_boxes(canvas.pixels, [Box(box.right, phrase.box.top, end, phrase.box.bottom)])[0].text
        name = text.strip(_SWATCH_GLYPHS)
        if name[:1].islower() and phrase.text[1:] == name and phrase.text[0].isupper():
            # The swatch touches the capital, which was cut off with it.
            name = phrase.text
        if (len(name) > 1 or is_unspaced(name)) and sum(map(str.isalnum, name)) > len(name) / 3:
            entries.append(Entry(name, colour, box, is_line, (phrase,)))
    return entries


def _with_wrapped_lines(entry: Entry, others: Sequence[Phrase]) -> Entry:
    first = entry.phrases[0].box
    beneath = [p for p in others if p.box.center_y > first.bottom and gap(first, p.box) < 0.15 * first.height]
    wrapped = [phrase for phrase in beneath if abs(phrase.box.left - first.left) < 0.4 * first.height]
    end = first
    for other in sorted(others, key=lambda phrase: phrase.box.left):
        if (
            abs(other.box.center_y - first.center_y) < 0.3 * first.height
            and other.box.center_x - end.right > 0
            and gap(end, other.box) < 0.4 * first.height
        ):
            wrapped.append(other)
            end = other.box
    name = joined_text([Phrase(entry.name, first), *wrapped])
    return Entry(name, entry.colour, entry.swatch, entry.is_line, (*entry.phrases, *wrapped))


def _swatches(canvas: Canvas, phrase: Phrase) -> list[tuple[Box, Colour, bool]]:
    """Patches and short lines just before a phrase or within it, since the detector often takes them in."""
    text, height = phrase.box, phrase.box.height
    holds_swatch = any(glyph in phrase.text[1:] for glyph in _PATCH_GLYPHS)
    # A dense Chinese character is as solid as a small grey patch.
    letters_from = text.left + (0 if is_unspaced(phrase.text[0]) and phrase.text[0] not in _LOOKALIKES else height / 2)
    strip = Box(
        max(0, round(text.left - SWATCH_REACH * height)),
        max(0, round(text.top - 0.3 * height)),
        text.right,
        text.bottom + 0.3 * height,
    )
    lab = crop(canvas.lab, strip)
    contrast = distance(lab, typical(crop(canvas.lab, text)[[0, -1]]))
    ink = ink_of(canvas, text._replace(left=text.center_x))
    numbers, parts = components(contrast > SWATCH_CONTRAST)
    found = []
    for number, (part, _) in enumerate(parts, 1):
        box = Box(part.left + strip.left, part.top + strip.top, part.right + strip.left, part.bottom + strip.top)
        whole = (
            (part.left > 0 or strip.left == 0 or part.height < 0.7 * height)
            and part.top > 0
            and part.bottom < lab.shape[0]
        )
        level = abs(box.center_y - text.center_y) < 0.35 * height
        if not (whole and level and part.width >= 0.25 * height and box.right > text.left - MAX_SWATCH_GAP * height):
            continue
        # Within a phrase, a swatch opens a new entry, so a wide space comes before it.
        before = crop(numbers, Box(part.left - 0.3 * height, 0, part.left, lab.shape[0]))
        if box.left > text.left + 0.5 * height and before.any() and not holds_swatch:
            continue
        if part.left == 0 and strip.left > 0:
            # It may be the end of a line in the plot, which must stay there.
            box = box._replace(left=box.right - 1)
        region, own = crop(numbers, part) == number, crop(contrast, part)
        if (core := _patch(region, own, height)) is not None:
            colour = typical(crop(lab, part)[core])
            lettered = box.left > letters_from and (is_grey(colour) or math.dist(colour, ink) < SWATCH_COLOUR)
            if (
                not lettered
                or (region.mean() > 0.72 and core.sum() > 0.35 * region.sum())
                or _is_sample(region, height)
                or (holds_swatch and region.mean() > 0.9)
            ):
                marked = part.width > 1.3 * part.height and region.mean() < 0.7
                found.append((box, colour, marked or part.width > THICK_LINE * part.height))
        elif _is_sample(region, height):
            colour = typical(crop(lab, part)[region & (own >= 0.7 * own[region].max())])
            leads = box.center_x < text.left + 0.3 * height or (
                box.left < text.left + 0.4 * height and part.width > height
            )
            marked = part.width > 0.8 * height and part.height > 0.3 * height and region.all(axis=1).any()
            if leads or marked or (not is_grey(colour) and math.dist(colour, ink) > SWATCH_COLOUR):
                found.append((box, colour, True))
    found.sort(key=lambda swatch: swatch[0].left)
    leading = [swatch for swatch in found if swatch[0].center_x < text.left + 0.8 * height]
    return leading[-1:] + [
        swatch for swatch in found if swatch not in leading and swatch[0].right < text.right - height / 2
    ]


def _patch(region: Mask, contrast: Lab, height: float) -> Mask | None:
    """The inside of a solid patch. Small bold letters are solid too, but not of one even tone."""
    size = max(4, round(0.24 * height))
    solid = opened(np.pad(region, 1), size, size)[1:-1, 1:-1]
    inside = ~grown(~np.pad(solid, 1), 1)[1:-1, 1:-1]
    if not inside.any() or solid.sum() < 0.6 * region.sum():
        return None
    tones = contrast[inside]
    return inside if (np.abs(tones - np.median(tones)) < 0.2 * np.median(tones) + 3).mean() > 0.45 else None


def _is_sample(region: Mask, height: float) -> bool:
    """A short stretch of line, perhaps with a marker on it."""
    rows, columns = region.shape
    thin = (rows - region[::-1].argmax(axis=0) - region.argmax(axis=0) <= max(4, 0.22 * height)).mean() > 0.35
    return columns > max(0.4 * height, 1.3 * rows) and bool(thin and (region.sum(axis=1) > 0.55 * columns).any())
