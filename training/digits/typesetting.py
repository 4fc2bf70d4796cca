"""Sets pieces of text side by side, and wears the line down as screens and scans do."""

import random
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import Image, ImageFont

from tercet.models.ocr.networks import FRAME, KINDS, Grey, standard

SIZES = (13, 16, 20, 30, 30)
"""Pixels. The small sizes show the fonts' hinting; the large one is shrunk by any amount."""
SHRUNK = (11, 26)
UNLABELLED = -100


class Piece(NamedTuple):
    text: str
    font: Path
    kind: str = ""
    language: str = "en"
    gap: float = 0
    """Before it, in type sizes."""


class Fonts:
    def __init__(self, folders: Sequence[Path]) -> None:
        files = sorted((file for folder in folders for file in folder.rglob("*.[ot]t[fc]")), key=lambda file: file.name)
        patterns = tomllib.loads(Path(__file__).with_name("fonts.toml").read_text())
        found = {pattern: [f for f in files if f.match(pattern)] for own in patterns.values() for pattern in own}
        if missing := [pattern for pattern, own in found.items() if not own]:
            raise SystemExit(f"no font is named {', '.join(missing)}; install the packages that docs/ocr.md lists")
        self._families = {script: [found[pattern] for pattern in own] for script, own in patterns.items()}

    def pick(self, script: str, text: str, chance: random.Random) -> Path | None:
        """A font of the script that has all of the text's characters."""
        tries = (chance.choice(chance.choice(self._families[script])) for _ in range(12))
        return next((font for font in tries if covers(font, text)), None)


def covers(font: Path, text: str) -> bool:
    return _characters(font).issuperset(text)


@cache
def _characters(font: Path) -> frozenset[str]:
    return frozenset(map(chr, TTFont(font, fontNumber=0, lazy=True).getBestCmap())) | {"\u200c"}


@cache
def _face(font: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.RAQM)


@cache
def _drawn(text: str, font: Path, size: int, language: str) -> tuple[Grey, int]:
    """The ink with its side bearings, and its top from the baseline."""
    mask, (_, top) = _face(font, size).getmask2(text, "L", anchor="ls", language=language)
    return np.asarray(Image.Image()._new(mask)), top


def set_line(pieces: Sequence[Piece], height: int, chance: random.Random) -> tuple[NDArray[np.float32], list[int]]:
    """The line as a network sees it, and the kind of each of its frames."""
    # Nastaliq is slow to shape, so each of its words is drawn at one size and kept.
    size = max(SIZES) if any("Nastaliq" in piece.font.name for piece in pieces) else chance.choice(SIZES)
    drawn = [_drawn(piece.text, piece.font, size, piece.language) for piece in pieces]
    canvas = np.zeros((5 * size, sum(ink.shape[1] for ink, _ in drawn) + (len(pieces) + 3) * size), np.uint8)
    kinds = np.full(canvas.shape[1], UNLABELLED)
    at = size
    for piece, (ink, top) in zip(pieces, drawn, strict=True):
        at, top = max(0, at + round(piece.gap * size)), max(0, 3 * size + top)
        place = canvas[top : top + len(ink), at : at + ink.shape[1]]
        np.maximum(place, ink[: len(place), : place.shape[1]], out=place)
        kinds[at : at + ink.shape[1]] = KINDS.index(piece.kind) if piece.kind else UNLABELLED
        at += ink.shape[1]
    shrink = chance.uniform(*SHRUNK) / size if size == max(SIZES) else 1
    worn = _worn(canvas, shrink, chance)
    line, left, step = standard(worn, height, chance.uniform(0.45, 0.65) * size * shrink)
    centres = (left + (np.arange(line.shape[1] // FRAME) + 0.5) * FRAME * step) * canvas.shape[1] / worn.shape[1]
    return line, kinds[centres.astype(int).clip(0, len(kinds) - 1)].tolist()


def _worn(ink: Grey, shrink: float, chance: random.Random) -> Grey:
    if chance.random() < 0.3:
        slant, tilt = chance.uniform(-0.12, 0.12), chance.uniform(-0.02, 0.02)
        warp = np.array([[1, slant, -slant * len(ink) / 2], [tilt, 1, -tilt * ink.shape[1] / 2]])
        ink = cv2.warpAffine(ink, warp, ink.shape[::-1])
    if shrink < 1 and chance.random() < 0.15:
        ink = cv2.dilate(ink, np.ones((chance.randint(1, 2), 2), np.uint8))
    if shrink < 1:
        ink = cv2.resize(ink, None, fx=shrink * chance.uniform(0.82, 1.2), fy=shrink, interpolation=cv2.INTER_AREA)
    if chance.random() < 0.25:
        ink = cv2.GaussianBlur(ink, (3, 3), chance.uniform(0.35, 0.7))
    if chance.random() < 0.2:
        ink = cv2.imdecode(cv2.imencode(".jpg", ink, [cv2.IMWRITE_JPEG_QUALITY, chance.randint(45, 90)])[1], 0)
    levels = np.minimum(np.arange(256) / max(1, int(ink.max())), 1) ** chance.uniform(0.7, 1.4)
    return cv2.LUT(ink, (255 * levels).astype(np.uint8))
