"""Joins a plus or a minus that is set apart, in a column of signs, to its figure."""

from dataclasses import replace
from itertools import pairwise

from tercet.geometry.boxes import overlap_x
from tercet.geometry.phrases import Phrase
from tercet.tables.cells import Line, Rules, is_figure

MAX_SIGN_GAP = 3
"""In text heights."""
_DASHES = frozenset("-–−")
_SIGNS = _DASHES | frozenset("+△▲")


def with_signs_attached(lines: list[Line], rules: Rules, height: float) -> list[Line]:
    """A dash may as well stand for a missing value, so it is a minus only where it has no column of its own."""
    pairs = [
        (sign, figure)
        for line in lines
        for sign, figure in pairwise(line)
        if sign.text in _SIGNS and figure.box.left - sign.box.right < MAX_SIGN_GAP * height
        if figure.text[0].isdigit() and is_figure(figure.text)
        if not rules.between_columns(sign.box.right, figure.box.left, sign.box.center_y)
    ]
    signs = {figure: sign for sign, figure in pairs if sign.text not in _DASHES or _is_minus(sign, figure, lines)}
    if not signs:
        return lines
    used = set(signs.values())
    return [[_signed(phrase, signs.get(phrase)) for phrase in line if phrase not in used] for line in lines]


def _is_minus(dash: Phrase, figure: Phrase, lines: list[Line]) -> bool:
    """Whether nothing but signs stands in the dash's place, and some figures of the column have no dash."""
    has_positive = False
    for line in lines:
        before = [phrase for phrase in line if overlap_x(phrase.box, dash.box) > 0]
        column = [phrase for phrase in line if overlap_x(phrase.box, figure.box) > 0]
        if len(line) > 1 and any(phrase.text not in _SIGNS and phrase not in column for phrase in before):
            return False
        is_unsigned = not any(phrase.text in _DASHES for phrase in before)
        has_positive |= is_unsigned and any(is_figure(phrase.text) for phrase in column)
    return has_positive


def _signed(figure: Phrase, sign: Phrase | None) -> Phrase:
    return replace(figure, text=sign.text + figure.text, box=sign.box.union(figure.box)) if sign else figure
