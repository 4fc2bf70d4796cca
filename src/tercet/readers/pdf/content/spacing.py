"""Puts the spaces between a page's characters, where the file has them and where only a gap shows one."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tercet.readers.pdf.content.characters import GUESSED_SPACE, NO_SPACE, OVERPRINT, SPACE, Characters, Span
from tercet.readers.pdf.content.page import floats

WORD_GAP, NARROW_WORD_GAP = 0.16, 0.09
"""In font sizes: between words, and between words where PDFium sees a space."""
F_WITH_SPACE = 0.43
"""In font sizes: more than an f advances, and less than it does with a space."""
MIN_TRACKED = 4
"""Characters."""


class SpacedText:
    """The page's text with its spaces, and the sides of each character of it."""

    def __init__(self, characters: Characters, groups: Sequence[list[Span]]) -> None:
        """Each group holds the spans of one run, in order."""
        count = len(characters.letters)
        sizes, previous, before = np.ones(count), np.arange(count) - 1, characters.spaces.copy()
        for group in groups:
            for last, span in zip([group[0], *group], group, strict=False):
                sizes[span.start : span.end] = span.style.size
                if span is not last and span.start != last.end:
                    previous[span.start], before[span.start] = last.end - 1, NO_SPACE
        codes, objects = characters.codes, characters.object_array
        left, _, right, _ = characters.boxes.T
        gaps = np.maximum(left - right[previous], left[previous] - right) / sizes
        steps = np.hypot(*(characters.origins - characters.origins[previous]).T) / sizes
        # A character's box takes in its ink, and that of an f reaches over the space after it.
        overhangs, after_ligature = codes[previous] == ord("f"), steps[previous] < OVERPRINT
        is_roomy = (gaps > NARROW_WORD_GAP) | (overhangs & (gaps > -0.1) & (steps > F_WITH_SPACE))
        is_spaced = (gaps > WORD_GAP) | ((before == GUESSED_SPACE) & is_roomy)
        # A ligature is often followed by a space that takes no room.
        is_spaced |= (before == SPACE) & (gaps > np.where(after_ligature & ~overhangs, NARROW_WORD_GAP, -0.2))
        wide = np.cumsum(gaps > NARROW_WORD_GAP)
        for group in groups:
            own = slice(group[0].start + 1, max(group[0].start + 1, group[-1].end))
            length = own.stop - own.start
            if group[0].style.angle:
                is_spaced[own] = (before[own] == SPACE) | ((before[own] == GUESSED_SPACE) & (steps[own] > 0.75))
            elif length >= MIN_TRACKED and wide[own.stop - 1] - wide[own.start - 1] > length / 2:
                is_spaced[own] &= (before[own] == SPACE) | (gaps[own] > _tracking(gaps[own]) + WORD_GAP)
        # The two letters of a ligature share a place too, but also their object.
        is_doubled = (steps < OVERPRINT) & (codes == codes[previous]) & (objects != objects[previous])
        widths = np.where(is_doubled, 0, 1 + is_spaced)
        ends = np.cumsum(widths)
        self._starts = np.append(0, ends)
        letters, lefts, rights = (np.repeat(values, widths) for values in (codes, left, right))
        blanks = ends[widths == 2] - 2
        letters[blanks], rights[blanks] = ord(" "), lefts[blanks]
        self._text, self._lefts, self._rights = letters.tobytes().decode("utf-32-le"), floats(lefts), floats(rights)

    def of(self, spans: Sequence[Span]) -> tuple[str, "array[float]", "array[float]"]:
        """Returns the text of the spans, with any space before them, and its characters' left and right sides."""
        text, lefts, rights = "", array("d"), array("d")
        for span in spans:
            own = slice(self._starts[span.start], self._starts[span.end])
            text, lefts, rights = text + self._text[own], lefts + self._lefts[own], rights + self._rights[own]
        return text, lefts, rights


def _tracking(gaps: NDArray[np.float64]) -> float:
    """The extra room between the letters of spaced-out text."""
    return float(np.median(gaps))
