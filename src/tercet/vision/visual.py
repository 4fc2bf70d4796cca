"""Tells what an image shows, and reads it."""

from collections.abc import Sequence

from tercet.document import Chart, Picture
from tercet.models.ocr import Phrase, Pixels, read_text
from tercet.vision.canvas import Canvas
from tercet.vision.cartesian import read_cartesian
from tercet.vision.geometry import joined_text
from tercet.vision.labels import part_runs
from tercet.vision.pictured_table import PicturedTable, read_pictured_table
from tercet.vision.pie import read_pie

MIN_PHRASES = 2


def read_visual(pixels: Pixels, phrases: Sequence[Phrase] = ()) -> Chart | PicturedTable | Picture:
    """`phrases` is the image's text, where the file has it; otherwise it is found by OCR."""
    phrases = phrases or read_text(pixels)
    if len(phrases) < MIN_PHRASES:
        return Picture(text=joined_text(phrases), reason="it shows no labels")
    canvas, labels = Canvas.of(pixels), part_runs(phrases)
    return (
        read_pie(canvas, labels)
        or read_cartesian(canvas, labels)
        or read_pictured_table(pixels, labels)
        or Picture(text=joined_text(phrases), reason="no bars, lines, slices or table were found in it")
    )
