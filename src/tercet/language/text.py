"""Text as it is stored, and as it is compared."""

import re
import unicodedata
from functools import cache
from itertools import groupby

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no spaces between words, as a character class."""

_WIDE_PUNCTUATION = "\u3001-\u303f\uff01-\uff0f\uff1a-\uff20“”"
_INVISIBLE = re.compile("\x1b\\[[\\d;]*m|[\u00ad\u200b\u2060\ufeff\x00-\x08\x0e-\x1f]")
_TIGHT = f"[{UNSPACED}{_WIDE_PUNCTUATION}]"
_NEEDLESS_SPACE = re.compile(rf"(?<={_TIGHT}) (?![A-Za-z])|(?<![A-Za-z]) (?={_TIGHT})")
_SAME_SIGNS = dict.fromkeys("‐‑‒–—―−﹣", "-") | {"’": "'", "〜": "~", "∶": ":", "。": "。"}
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")


def tidy(text: str) -> str:
    """One line without invisible characters, and without the spaces that only lay out Chinese: 北　京 is 北京."""
    return _NEEDLESS_SPACE.sub("", " ".join(_INVISIBLE.sub("", text).split()))


def fold(text: str) -> str:
    """Lower case with plain digits and signs. The length is kept, so offsets hold in the original too."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


@cache
def _fold_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.digit(character))
    plain = _SAME_SIGNS.get(character) or unicodedata.normalize("NFKC", character).lower()
    return plain if len(plain) == 1 else character


def is_unspaced(text: str) -> bool:
    return bool(_HAS_UNSPACED.search(text))


def any_of(phrases: "list[str] | tuple[str, ...]") -> str:
    """A pattern for any of the phrases in folded text: longest first, and whole words where words are spaced."""
    folded = sorted({fold(phrase) for phrase in phrases})
    spaced = [phrase for phrase in folded if _is_latin(phrase[0])]
    others = [phrase for phrase in folded if not _is_latin(phrase[0])]
    branches = [f"(?<![a-zà-ÿ]){_tree(spaced, 0)}"] * bool(spaced) + [_tree(others, 0)] * bool(others)
    return "(?:" + ("|".join(branches) or "(?!)") + ")"


def _tree(phrases: list[str], depth: int) -> str:
    """Phrases that open alike share a branch: a flat list of a thousand is tried one by one at every character."""
    longer = groupby((phrase for phrase in phrases if len(phrase) > depth), lambda phrase: phrase[depth])
    branches = [re.escape(character) + _tree(list(own), depth + 1) for character, own in longer]
    if phrases and len(phrases[0]) == depth:
        branches.append("(?![a-zà-ÿ])" if _is_latin(phrases[0][-1]) else "")
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()
