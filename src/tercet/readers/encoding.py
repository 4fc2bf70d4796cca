"""Bytes to text, whatever the encoding."""

import codecs
import re
from contextlib import suppress
from functools import cache

from tercet.errors import ReadError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARED = re.compile(rb"""<(?:meta|\?xml)[^>]+(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# Pages name the narrow encoding and use the wide one.
_WIDER = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso8859-1": "cp1252",
}
_LIKELY = ["gb18030", "cp950", "cp932", "euc_jp", "cp949", "cp1252", "cp1250", "cp1251", "cp1254", "cp1256", "cp874"]
# Where each standard keeps its punctuation, its kana or syllables, and its first level of characters.
_EVERYDAY = {
    "gb18030": ((0xA1A1, 0xA3FE), (0xB0A1, 0xD7F9)),
    "cp950": ((0xA140, 0xA2FE), (0xA440, 0xC67E)),
    "cp932": ((0x8140, 0x8396), (0x8740, 0x879C), (0x889F, 0x9872)),
    "euc_jp": ((0xA1A1, 0xA5F6), (0xB0A1, 0xCFD3)),
    "cp949": ((0xA1A1, 0xA3FE), (0xB0A1, 0xC8FE)),
}
_ISO_2022 = re.compile(rb"\x1b\$[B@]")
SAMPLE = 20_000
MIN_EVERYDAY = 0.85
DECLARED_BONUS = 0.1
MIN_KOREAN = 8
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
MAX_DAMAGE = 0.02
"""Of the characters: more control or undecodable ones mean that this is not the encoding, or not text."""
MAX_WESTERN_RUN = 3
"""Accented letters in a row. Other scripts' bytes come in longer runs."""


def decode_text(data: bytes, declared: str | None = None) -> str:
    text = _decode(data, declared)
    if text is None or len(_CONTROL.findall(text[:SAMPLE])) > MAX_DAMAGE * len(text[:SAMPLE]):
        raise ReadError(
            "its format is not supported; give HTML, Markdown, text, PDF, DOCX, XLSX, PPTX, CSV or an image"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a").lstrip("\ufeff")


def _decode(data: bytes, declared: str | None) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark) and (encoding != "utf-8-sig" or _fits(data, encoding)):
            return data.decode(encoding, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), 0.05 * min(len(data), 2000)):
        return data.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    if _ISO_2022.search(data[:SAMPLE]):
        return data.decode("iso2022_jp_ext", "replace")
    # Valid UTF-8 is almost never an accident, so it goes before what the file says of itself.
    if not (even or odd) and _fits(data, "utf-8"):
        return data.decode("utf-8", "replace")
    in_markup = _DECLARED.search(data[:8192])
    named = [codec for name in (declared, in_markup and in_markup[1].decode()) if (codec := _codec(name))]
    ways = (_east_asian(data, named), "utf-8", *named)
    fitting = next((way for way in ways if way and _fits(data, way)), None)
    return data.decode(fitting, "replace") if fitting else _guess(data)


def _codec(name: str | None) -> str | None:
    try:
        codec = codecs.lookup({"x-sjis": "cp932", "windows-874": "cp874"}.get((name or "").lower(), name or "")).name
        b" ".decode(codec, "replace")
    except (LookupError, ValueError):
        return None
    return None if codec.startswith(("utf-16", "utf-32")) else _WIDER.get(codec, codec)


def _fits(data: bytes, encoding: str) -> bool:
    with suppress(UnicodeError):
        data.decode(encoding)
        return True
    text = data.decode(encoding, "replace")
    return text.count("\ufffd") <= MAX_DAMAGE * (len(text) - len(text.encode("ascii", "ignore")))


def _east_asian(data: bytes, named: list[str]) -> str | None:
    """These encodings accept each other's bytes, but only the right one turns them into everyday characters."""
    first = re.search(rb"[\x80-\xff]", data)
    shares = {codec: _everyday_share(data[first.start() :][:SAMPLE], codec) for codec in _EVERYDAY} if first else {}
    shares |= {codec: _everyday_share(data[:SAMPLE], codec) for codec in ("utf-16-le", "utf-16-be")}
    best = max(shares, key=lambda codec: shares[codec] + DECLARED_BONUS * (codec in named))
    return best if shares[best] >= MIN_EVERYDAY else None


def _everyday_share(data: bytes, codec: str) -> float:
    text = data.decode(codec, "replace")
    is_wide = codec.startswith("utf-16")
    own = re.sub(r"[\t\n\r -~]+", "", text)
    # An accented letter and its neighbour make one character too, but not two in a row.
    is_run = re.search(r"[^\x00-\x7f]{2}", text) or (codec == "gb18030" and not re.search("[^ -~][a-z]", text))
    if not (own and is_run) or (is_wide and len(own) == len(text)):
        return 0
    everyday = frozenset().union(*map(_everyday, _EVERYDAY)) if is_wide else _everyday(codec)
    share = sum(map(everyday.__contains__, own)) / len(own)
    # Every Korean syllable is an everyday Chinese character too, so only a longer text shows that it is Korean.
    lead = -0.01 if len(own) < MIN_KOREAN else 0.01 + DECLARED_BONUS * (len(own) >= 2 * MIN_KOREAN and share == 1)
    return share + lead * (codec == "cp949")


@cache
def _everyday(codec: str) -> frozenset[str]:
    pairs = (code.to_bytes(2) for first, last in _EVERYDAY[codec] for code in range(first, last + 1))
    return frozenset(pair.decode(codec, "ignore") for pair in pairs if pair[1] > 0xA0 or codec in ("cp950", "cp932"))


def _guess(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Short texts fool the statistics, and this case is the commonest.
    if not re.search(rb"[\x80-\xff]{%d}|(?:[\x80-\xff].){3}" % (MAX_WESTERN_RUN + 1), data):
        return data.decode("cp1252", "replace")
    best = from_bytes(data, cp_isolation=_LIKELY).best()
    return str(best) if best else None
