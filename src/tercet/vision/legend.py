"""The names that a legend gives to colours."""

import math
from collections.abc import Sequence

import numpy as np

from tercet.document import Box
from tercet.models.ocr import Phrase, crop, read_boxes
from tercet.vision.canvas import Canvas, Colour, Mask, components, distance, is_grey, opened, typical
from tercet.vision.geometry import gap, holds, joined_text, pair_off

SWATCH_COLOUR = 26
"""Wide, because the swatch of a shaded bar shows only part of its range."""
SWATCH_REACH = 3.0
"""In text heights, to the left of the name."""
MAX_SWATCH_GAP = 1.3
_SWATCH_GLYPHS = " ■□▪●○•·◆◇▲△-—–_|"


def read_legend(
    canvas: Canvas, phrases: Sequence[Phrase], colours: Sequence[Colour], marks: Sequence[Box]
) -> tuple[dict[int, str], list[Phrase]]:
    """A name for each colour that has one, by its index, and the phrases that make up the legend."""
    entries: list[tuple[Colour, str, Phrase]] = []
    outside_marks = ~canvas.mask_of(marks)
    for phrase in phrases:
        swatches = (
            []
            if phrase.angle or any(holds(mark, phrase.box) for mark in marks)
            else _swatches(canvas, phrase.box, colours, outside_marks)
        )
        for index, (box, colour) in enumerate(swatches):
            end = swatches[index + 1][0].left if index + 1 < len(swatches) else phrase.box.right
            text = phrase.text
            if len(swatches) > 1 or box.center_x > phrase.box.left:
                text = read_boxes(canvas.pixels, [Box(box.right, phrase.box.top, end, phrase.box.bottom)])[0].text
            name = text.strip(_SWATCH_GLYPHS)
            if len(name) > 1 or name.isalpha():
                entries.append((colour, name, phrase))
    pairs = pair_off(
        (math.dist(colour, entry[0]), index, number)
        for index, colour in enumerate(colours)
        for number, entry in enumerate(entries)
        if math.dist(colour, entry[0]) < SWATCH_COLOUR
    )
    used = [entries[number][2] for number in pairs.values()]
    names = {}
    for index, number in pairs.items():
        _, name, first = entries[number]
        wrapped = [other for other in phrases if _continues(first, other) and all(other != e[2] for e in entries)]
        names[index] = joined_text([Phrase(name, first.box), *wrapped])
        used += wrapped
    return names, used


def _continues(first: Phrase, other: Phrase) -> bool:
    height = first.box.height
    beneath = other.box.center_y > first.box.bottom and gap(first.box, other.box) < 0.15 * height
    return beneath and abs(other.box.left - first.box.left) < 0.4 * height


def _ink(canvas: Canvas, text: Box) -> Colour:
    lab = crop(canvas.lab, text)
    contrast = distance(lab, typical(lab))
    return typical(lab[contrast >= 0.6 * contrast.max()])


def _swatches(canvas: Canvas, text: Box, colours: Sequence[Colour], allowed: Mask) -> list[tuple[Box, Colour]]:
    """Patches and short lines of the series' colours, just before a phrase or within it."""
    height = text.height
    strip = Box(max(0, round(text.left - SWATCH_REACH * height)), max(0, round(text.top)), text.right, text.bottom)
    lab = crop(canvas.lab, strip)
    distances = np.array([distance(lab, colour) for colour in colours])
    background = np.min([distance(lab, colour) for colour in canvas.backgrounds], axis=0)
    coloured = crop(allowed, strip) & (distances.min(axis=0) < np.minimum(SWATCH_COLOUR, background))
    numbers, parts = components(coloured)
    ink = _ink(canvas, text._replace(left=text.center_x))
    found = []
    for number, (part, area) in enumerate(parts, 1):
        box = Box(part.left + strip.left, part.top + strip.top, part.right + strip.left, part.bottom + strip.top)
        core = max(4, round(0.25 * height))
        solid = area > 0.65 * part.width * part.height and opened(numbers == number, core, core).any()
        colour = typical(lab[numbers == number])
        # The recogniser takes a line's sample for a dash, so a coloured one may lie within the phrase.
        before = box.center_x < text.left + 0.3 * height
        run = opened(numbers == number, round(0.4 * height), 1).any() and part.width > 1.5 * part.height
        sample = run and (before or (not is_grey(colour) and math.dist(colour, ink) > SWATCH_COLOUR))
        level = abs(box.center_y - text.center_y) < 0.35 * height
        if (solid or sample) and level and box.right > text.left - MAX_SWATCH_GAP * height:
            found.append((box, colour))
    found.sort(key=lambda swatch: swatch[0].left)
    leading = [swatch for swatch in found if swatch[0].center_x < text.left + 0.8 * height]
    return leading[-1:] + [
        swatch for swatch in found if swatch not in leading and swatch[0].right < text.right - height / 2
    ]
