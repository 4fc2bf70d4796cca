"""Normalizes text: `tidy` gives the form that is stored, and `fold` the form that is compared."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

HAN_AND_KANA = "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
UNSPACED = HAN_AND_KANA + THAI
"""Scripts that put no spaces between words, as a character class."""
MARKS = "".join(chr(code) for code in range(0x300, 0xE00) if unicodedata.category(chr(code))[0] == "M")
"""Accents and vowel signs. They belong to their word, though `\\w` does not match them."""
SPACED_WORD = rf"(?:[^\W\d_{UNSPACED}]|[{MARKS}])+"
LONG_TEXT = 100
"""Characters. A longer text is folded by stretches, since most of it may be ASCII."""

_WIDE_PUNCTUATION = "\u3001-\u303f\uff01-\uff0f\uff1a-\uff20"
_INVISIBLE = re.compile(
    "\x1b\\[[\\d;]*m|[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\x00-\x08\x0e-\x1f]"
)
_TIGHT = f"[{HAN_AND_KANA}{_WIDE_PUNCTUATION}“”]"
_NEEDLESS_SPACE = re.compile(rf"(?<={_TIGHT}) (?![A-Za-z])|(?<![A-Za-z]) (?={_TIGHT})")
_SAME_SIGNS = {
    **dict.fromkeys("‐‑‒–—―−﹣", "-"),
    **dict(zip("’〜∶。٫٬٪،؛؟\u200c", "'~:。.,%,;? ", strict=True)),
    # Letters that writers and keyboards exchange freely.
    **dict(zip("İıёأإآٱىیئکةۀہۃ後於", "iiеاااايييكهههه后于", strict=True)),
}
_ARABIC_LETTER = re.compile("[\u0620-\u064a\u066e-\u06d3]")
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
_HAS_HAN = re.compile(f"[{HAN_AND_KANA}]")
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u064b-\u065f\u0670\u0640\u093c\u09bc]")
"""Accents, Arabic vowel marks and stretching, and the dot below an Indic letter."""
_RAISED = "¹²³⁰⁴-⁹①-⑳ᵃᵇᶜᵈᵉᵖʳ⁽⁾"
_HAS_RAISED = re.compile(f"[{_RAISED}]")
_RAISED_AFTER_FIGURE = re.compile(f"(?<=[\\d%])[{_RAISED}]+")
_NOTE_MARKS = re.compile(
    rf"(?<=[^\sa-zA-Z])(?: ?(?:[*＊†‡§#※{_RAISED}]|\[\^?(?:[\d, ]{{1,7}}|[a-z]|note ?\d+)\]|\([a-f]\))"
    r"|(?<=[\d%]) ?[(（]?[注※]\d*[)）]?|(?<=[\d%)])(?:\([1-9]\)|\^\d| [a-d]\)?)){1,4}$"
)
_PLAIN_STRETCH = re.compile("([\x00-\x7f]{20,})")
_MASKED_DIGITS = str.maketrans("123456789", "3" * 9)
_STROKED = str.maketrans({"ł": "l", "đ": "d", "ø": "o", "ß": "ss", "œ": "oe", "ँ": "ं"})


def tidy(text: str) -> str:
    """Makes one line of the text, without invisible characters or the spaces that only lay out Chinese (北　京)."""
    line = " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())
    if line.isascii():
        return line
    line = unicodedata.normalize("NFC", line).replace("\u0e4d\u0e32", "\u0e33")
    return _NEEDLESS_SPACE.sub("", line) if _HAS_HAN.search(line) else line


def as_note_mark(raised: str, before: str) -> str:
    """Puts superscript text in brackets if it is a footnote's mark, which would otherwise run into a figure."""
    is_mark = raised.isdecimal() or (
        before[-1:].isdigit() and re.fullmatch(r"[\d, ]+\)?|\(\w\)|[a-df-np-z]\)?", raised)
    )
    return f"[{raised.strip('()')}]" if is_mark else raised


def as_raised(raised: str, before: str) -> str:
    """Raised text as it is kept: the power in m², a footnote's mark in brackets, and anything else as it is."""
    if raised in ("2", "3") and before.endswith(("m", "米")):
        return "²³"[int(raised) - 2]
    mark = raised.strip()
    kept = as_note_mark(mark, before) if mark and not before.endswith("[") else mark
    return raised if kept == mark else kept


def without_note_marks(text: str) -> str:
    """Removes the marks that refer to footnotes from a number or a period."""
    return _NOTE_MARKS.sub("", text)


def masked_digits(text: str) -> str:
    """Writes 3 for each digit but 0, so that the codes or timestamps of a column come down to a few patterns."""
    return text.translate(_MASKED_DIGITS)


def fold(text: str) -> str:
    """Returns the text in lower case, with plain digits and signs and simplified Han.

    The length is kept, so offsets hold in the original.
    """
    if text.isascii():
        return text.lower()
    # After a figure, ¹ and ① refer to a footnote, and must not fold into one more digit.
    text = _RAISED_AFTER_FIGURE.sub(lambda found: "*" * len(found[0]), text) if _HAS_RAISED.search(text) else text
    if len(text) < LONG_TEXT:
        return "".join(map(_fold_character, text))
    return "".join(
        part.lower() if part.isascii() else "".join(map(_fold_character, part)) for part in _PLAIN_STRETCH.split(text)
    )


@cache
def _fold_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.digit(character))
    plain = _SAME_SIGNS.get(character) or unicodedata.normalize("NFKC", character).lower()
    if len(plain) == 1 and "\u3400" <= plain <= "\u9fff" and not plain.encode("gb2312", "ignore"):
        plain = _simplifier()(plain)
    return _SAME_SIGNS.get(plain, plain) if len(plain) == 1 else character


@cache
def _simplifier() -> Callable[[str], str]:
    """Traditional and Japanese forms both: 發 and 発 are 发."""
    from opencc import OpenCC

    japanese, traditional = OpenCC("jp2t"), OpenCC("t2s")
    return lambda character: str(traditional.convert(japanese.convert(character)))


@lru_cache(maxsize=65536)
def unaccented(folded: str) -> str:
    """Removes the accents and other marks that people leave out and OCR loses."""
    if folded.isascii():
        return folded
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", folded)).translate(_STROKED)
    return unicodedata.normalize("NFC", bare) or folded


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 3 * len(_ARABIC_LETTER.findall(text)) > sum(map(str.isalpha, text))


def is_unspaced(text: str) -> bool:
    """Tells whether the text has characters of a script that puts no spaces between words."""
    return bool(_HAS_UNSPACED.search(text))
