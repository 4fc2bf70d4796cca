"""Between the order in which a right-to-left line is seen and that in which it is stored."""

import re

_NUMBER = r"(?:(?<![\w%])[-+])?\d+(?:[.,:/٫٬]\d+)*"
_LATIN = r"[A-Za-z](?:[A-Za-z\d .&/·'-]*[A-Za-z\d])?"
_LEFT_TO_RIGHT = re.compile(rf"{_LATIN}|{_NUMBER}|.", re.DOTALL)
_ARABIC_LETTER = re.compile("[\u0620-\u064a\u066e-\u06d3]")
_MIRRORED = str.maketrans("()[]«»", ")(][»«")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 3 * len(_ARABIC_LETTER.findall(text)) > sum(map(str.isalpha, text))


def logical(seen: str) -> str:
    """From left to right as seen, to reading order. Numbers and Latin words keep their direction."""
    return "".join(reversed(_LEFT_TO_RIGHT.findall(seen))).translate(_MIRRORED)


def visual(stored: str) -> str:
    """Turning a line round twice gives it back."""
    return logical(stored)
