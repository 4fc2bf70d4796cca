"""Finds installed fonts that have a text's characters."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from PIL import ImageFont

from tercet.errors import TercetError

FALLBACK_FONTS = (
    "Noto Sans", "Noto Sans Arabic", "Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Telugu",
    "Noto Sans Thai", "DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP",
    "Arial Unicode MS", "Nirmala UI", "Leelawadee UI", "Microsoft YaHei", "Malgun Gothic",
)  # fmt: skip
"""The last row comes with macOS or Windows."""
NOTO_FONTS = (*FALLBACK_FONTS[:7], "Noto Sans CJK SC", "Noto Sans Math", "Noto Sans Symbols", "Noto Sans Symbols2")
"""Other fonts may have a script's characters and still not shape them."""
SCRIPT_FONTS = {
    "zh": "Noto Sans CJK SC", "ja": "Noto Sans CJK JP", "ko": "Noto Sans CJK KR", "hi": "Noto Sans Devanagari",
    "bn": "Noto Sans Bengali", "ta": "Noto Sans Tamil", "te": "Noto Sans Telugu", "th": "Noto Sans Thai",
    **dict.fromkeys(("ar", "fa", "ur"), "Noto Sans Arabic"),
}  # fmt: skip
"""The three CJK fonts have the same characters, in each language's own shapes."""
MIN_SIZE = 10
"""Pixels. No label shrinks further."""
INSTALL = "install the Noto fonts (Debian, Ubuntu: fonts-noto-core and fonts-noto-cjk)"
# Tried in this order by name. The first four have Chinese characters.
_TEXT_FONTS = ("NotoSansCJK-Regular.ttc", "msyh.ttc", "PingFang.ttc", "wqy-microhei.ttc", "DejaVuSans.ttf", "arial.ttf")


def text_font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Returns a font for writing a document's words on a picture. It needs no Matplotlib."""
    for name in _TEXT_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def families_for(text: str, first: Sequence[str], fallbacks: Sequence[str]) -> list[str]:
    """Returns the `first` fonts, then fallbacks for the characters that they lack. It raises if no font has one."""
    wanted = {each for each in text if not each.isascii() and unicodedata.category(each) not in ("Cf", "Zs")}
    families = list(first)
    wanted = {each for each in wanted if not any(each in characters_of(family) for family in first)}
    for family in fallbacks:
        if wanted and wanted & characters_of(family):
            families.append(family)
            wanted -= characters_of(family)
    if wanted:
        lacking = " ".join(f"{each} (U+{ord(each):04X})" for each in sorted(wanted)[:5])
        raise TercetError(f"no installed font has {lacking}; {INSTALL}, or take it out of the text")
    return families


@cache
def characters_of(family: str) -> frozenset[str]:
    """Returns the characters that a font has, or none if it is not installed."""
    from matplotlib import font_manager

    if family not in font_manager.fontManager.get_font_names():
        _add_new_fonts()
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
    except ValueError:
        return frozenset()
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))


@cache
def _add_new_fonts() -> None:
    """Matplotlib lists the system's fonts once, and misses those that are installed later."""
    from matplotlib import font_manager

    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in font_manager.fontManager.ttflist}):
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)
