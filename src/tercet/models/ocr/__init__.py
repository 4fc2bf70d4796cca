"""OCR: one detector finds the lines, and each goes to a recogniser that knows its script."""

from tercet.models.ocr.finding import INK_CONTRAST, SURE, read_boxes, read_image, read_quads, read_text, read_upright
from tercet.models.ocr.order import is_right_to_left
from tercet.models.ocr.packs import noting_lacks
from tercet.models.ocr.phrases import Phrase, Pixels, crop
from tercet.models.ocr.writing import Writing, in_writing

__all__ = [
    "INK_CONTRAST",
    "SURE",
    "Phrase",
    "Pixels",
    "Writing",
    "crop",
    "in_writing",
    "is_right_to_left",
    "noting_lacks",
    "read_boxes",
    "read_image",
    "read_quads",
    "read_text",
    "read_upright",
]
