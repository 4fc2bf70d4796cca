"""Finds the lines of text in an image, and makes phrases of them."""

import math
import re
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from tercet.document import Box
from tercet.geometry.phrases import Phrase
from tercet.models.ocr.missed_lines import find_blots, with_blots_read
from tercet.models.ocr.phrases import MIN_LEGIBLE, Cutout, Pixels, Reading, crop
from tercet.models.ocr.recognisers import bundled
from tercet.models.ocr.recognisers.bundled import LINE_HEIGHT
from tercet.models.ocr.routing import recognize
from tercet.models.ocr.script_detection import Writing, identify, in_writing, with_digits_of

MIN_CONFIDENCE = 0.5
INK_CONTRAST = 50
_NUMBER = re.compile(r"[-−($]*\d[\d.,]*[%)]? ?-?")
SPECK = 6
"""Pixels. A tick mark is this small, and reads as a 1."""
SURE = 0.95
UPRIGHT_DEGREES = 12
"""Text tilted less than this is cropped as it stands."""
VERTICAL_ASPECT = 1.8
LYING = 1.5
"""Width by height of a digit that lies on its side."""
PHRASE_GAP = 1.15
"""In line heights, between the centres of two Latin characters or digits that belong to different labels."""


def read_text(image: Pixels) -> list[Phrase]:
    """Reads every phrase in the image, from top to bottom."""
    return read_image(image)[0]


def read_image(image: Pixels) -> tuple[list[Phrase], Writing]:
    """Reads the image's phrases, and identifies their script. Pass that to `in_writing` to read more of the image."""
    corners = bundled.detect(image)
    cutouts = [_cut_out(image, quad) for quad in corners]
    lines = [cutout for cutout, _ in cutouts]
    first = bundled.recognize_all([line.pixels for line in lines])
    writing = identify(lines, first)
    boxes = [Box(*map(float, (*quad.min(axis=0), *quad.max(axis=0)))) for quad in corners]
    blots = find_blots(image, boxes) if writing.script == "arabic" else []
    writing = with_digits_of([blot.line for blot in blots if blot.is_outside(boxes)], writing)
    with in_writing(writing):
        phrases = _phrases(image, corners, [angle for _, angle in cutouts], list(map(recognize, lines, first)))
        phrases = with_blots_read(phrases, blots, sloping=writing.language == "ur") if blots else phrases
    return sorted(phrases, key=lambda phrase: (phrase.box.top, phrase.box.left)), writing


def _phrases(
    image: Pixels, corners: Sequence[NDArray[np.float32]], angles: Sequence[float], readings: Sequence[Reading]
) -> list[Phrase]:
    phrases = []
    for quad, angle, reading in zip(corners, angles, readings, strict=True):
        box = Box(*map(float, quad.min(axis=0)), *map(float, quad.max(axis=0)))
        tall = abs(angle) == 90 or (not angle and box.height > box.width)
        if tall and (column := _column_of_numbers(image, box)):
            phrases += column
        elif tall and reading.confidence < SURE:
            phrases.append(read_upright(image, box))
        elif reading.confidence >= MIN_CONFIDENCE:
            phrases += _split(reading, box) if angle == 0 else [Phrase(reading.text, box, reading.confidence, angle)]
    phrases = [phrase for phrase in phrases if phrase.text.strip() and max(phrase.box.width, phrase.box.height) > SPECK]
    return _with_turned_joined(image, phrases)


def read_boxes(image: Pixels, boxes: Sequence[Box]) -> list[Phrase]:
    """Reads one phrase from each box. Its text is empty where nothing is legible."""
    readings = [recognize(Cutout(image, box)) for box in boxes]
    return [
        Phrase(reading.text.strip() if reading.confidence >= MIN_CONFIDENCE else "", box, reading.confidence)
        for reading, box in zip(readings, boxes, strict=True)
    ]


def read_quads(image: Pixels, quads: Sequence[NDArray[np.float32]]) -> list[Phrase]:
    """Reads slanted lines, and returns the legible ones. Each is given by its corners, clockwise from its start."""
    cutouts = [_cut_out(image, quad) for quad in quads]
    return [
        Phrase(read.text.strip(), Box(*map(float, (*quad.min(axis=0), *quad.max(axis=0)))), read.confidence, angle)
        for quad, (_, angle), read in zip(quads, cutouts, [recognize(line) for line, _ in cutouts], strict=True)
        if read.confidence >= MIN_CONFIDENCE and read.text.strip()
    ]


def read_lines(image: Pixels, quads: Sequence[NDArray[np.float32]]) -> list[Phrase]:
    """Returns one phrase for each line whose corners are known, in whatever script. It is empty if illegible."""
    lines = [_cut_out(image, quad)[0] for quad in quads]
    first = bundled.recognize_all([line.pixels for line in lines])
    with in_writing(identify(lines, first)):
        readings = list(map(recognize, lines, first))
    return [
        Phrase(r.text.strip() * (r.confidence >= MIN_CONFIDENCE), line.box, r.confidence)
        for r, line in zip(readings, lines, strict=True)
    ]


def read_upright(image: Pixels, box: Box) -> Phrase:
    """Reads a tall box in the likeliest way: running up, running down, as one character, or as stacked characters."""
    pixels = crop(image, box)
    count = round(pixels.shape[0] / pixels.shape[1] * 1.15)
    ways = [(Cutout(image, box, -1), 90), (Cutout(image, box, 1), -90), (Cutout(image, box), 0)]
    if count > 1:
        squares = np.array_split(pixels, count)
        ways.append((Cutout.whole(np.hstack([square[: len(squares[-1])] for square in squares])), -90))
    reading, angle = max(
        ((recognize(way), angle) for way, angle in ways),
        key=lambda pair: pair[0].weight,
    )
    return Phrase(reading.text.strip() if reading.confidence >= MIN_CONFIDENCE else "", box, reading.confidence, angle)


def _cut_out(image: Pixels, quad: NDArray[np.float32]) -> tuple[Cutout, float]:
    """The text laid level, and the angle at which it stood."""
    if math.dist(quad[0], quad[3]) > VERTICAL_ASPECT * math.dist(quad[0], quad[1]):
        quad = np.roll(quad, 1, axis=0)
    run = quad[1] - quad[0]
    angle = math.degrees(math.atan2(-run[1], run[0]))
    width, height = math.dist(quad[0], quad[1]), max(math.dist(quad[0], quad[3]), 1)
    box = Box(*quad.min(axis=0), *quad.max(axis=0))
    if abs(angle - 90) < UPRIGHT_DEGREES:
        return Cutout(image, box, -1), 90
    if abs(angle) < UPRIGHT_DEGREES * (1 if width > VERTICAL_ASPECT * height else 2):
        return Cutout(image, box), 0
    if angle > 90:
        quad, angle = np.roll(quad, 2, axis=0), angle - 180
    size = (max(1, round(LINE_HEIGHT * width / height)), LINE_HEIGHT)
    level = np.array([[0, 0], [size[0], 0], size, [0, size[1]]], np.float32)
    warp = cv2.getPerspectiveTransform(np.ascontiguousarray(quad), level)
    flat = cv2.warpPerspective(image, warp, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Cutout.whole(np.asarray(flat, np.uint8)), angle


def _column_of_numbers(image: Pixels, box: Box) -> list[Phrase]:
    """Tick labels that stand close are detected as one tall line. Its evenly high bands of ink are the labels."""
    grey = crop(image, box).mean(axis=2)
    inked = np.flatnonzero((np.abs(grey - np.median(grey)) > INK_CONTRAST).mean(axis=1) > 0.08)
    bands = [band for band in np.split(inked, np.flatnonzero(np.diff(inked) > 2) + 1) if len(band) > MIN_LEGIBLE]
    if len(bands) < 2 or min(after[0] - before[-1] for before, after in pairwise(bands)) < 0.2 * len(bands[0]):
        return []
    top, margin = max(0, round(box.top)), 0.25 * float(np.median([len(band) for band in bands]))
    lines = read_boxes(
        image, [Box(box.left - margin, top + int(b[0]) - margin, box.right, top + int(b[-1]) + margin) for b in bands]
    )
    numbers = [line for line in lines if line.confidence > SURE - 0.1 and _NUMBER.fullmatch(line.text)]
    return numbers if len(numbers) >= 0.7 * len(lines) else []


def _with_turned_joined(image: Pixels, phrases: list[Phrase]) -> list[Phrase]:
    """A number turned on its side may be detected digit by digit, each wider than it is high."""

    def lies(phrase: Phrase) -> bool:
        if len(phrase.text) == 2:
            return phrase.text.isascii() and phrase.box.height > 1.1 * phrase.box.width
        return len(phrase.text) == 1 and phrase.text.isdigit() and phrase.box.width > LYING * phrase.box.height

    columns: list[list[Phrase]] = []
    for phrase in sorted(filter(lies, phrases), key=lambda phrase: phrase.box.top):
        box = phrase.box
        for column in columns:
            last = column[-1].box
            if abs(last.center_x - box.center_x) < 0.2 * box.width and box.top - last.bottom < 0.2 * box.width:
                column.append(phrase)
                break
        else:
            columns.append([phrase])
    for column in (column for column in columns if len(column) > 1):
        box = reduce(Box.union, (phrase.box for phrase in column))
        whole = read_upright(image, box._replace(top=box.top - 0.15 * box.width, bottom=box.bottom + 0.15 * box.width))
        if whole.angle and whole.confidence > SURE - 0.1:
            phrases = [*(phrase for phrase in phrases if phrase not in column), whole]
    return phrases


def _split(reading: Reading, box: Box) -> list[Phrase]:
    """Part the labels that the detector ran together, where numbers stand a space or more apart."""
    text = reading.text
    inked = [index for index, character in enumerate(text) if not character.isspace()]
    starts, edges = [0], [box.left]
    for before, after in pairwise(inked if reading.positions else ()):
        gap = (reading.positions[after] - reading.positions[before]) * box.width / box.height
        wide = sum(ord(text[index]) > 0x2E80 for index in (before, after))
        if gap > PHRASE_GAP + 0.45 * wide and (text[before].isdigit() or text[after].isdigit() or after > before + 1):
            starts.append(after)
            edges += [box.left + box.width * reading.positions[before] + 0.4 * box.height]
            edges += [box.left + box.width * reading.positions[after] - 0.4 * box.height]
    edges.append(box.right)
    return [
        Phrase(text[start:end].strip(), Box(left, box.top, right, box.bottom), reading.confidence)
        for (start, end), left, right in zip(pairwise([*starts, len(text)]), edges[::2], edges[1::2], strict=True)
    ]
