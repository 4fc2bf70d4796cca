"""Bytes to text, whatever the encoding."""

import codecs
import re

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
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
MAX_DAMAGE = 0.02
"""Of the characters: more control or undecodable ones mean that this is not the encoding, or not text."""
MAX_WESTERN_RUN = 3
"""Accented letters in a row. Other scripts' bytes come in longer runs."""


def decode_text(data: bytes, declared: str | None = None) -> str:
    text = _decode(data, declared)
    if text is None or len(_CONTROL.findall(text[:20_000])) > MAX_DAMAGE * len(text[:20_000]):
        raise ReadError(
            "its format is not supported; give HTML, Markdown, text, PDF, DOCX, XLSX, PPTX, CSV or an image"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes, declared: str | None) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), 0.05 * min(len(data), 2000)):
        return data.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    in_markup = _DECLARED.search(data[:8192])
    # Valid UTF-8 is almost never an accident, so it goes before what the file says of itself.
    for name in filter(None, ("utf-8", declared, in_markup and in_markup[1].decode())):
        try:
            codec = codecs.lookup(name).name
            text = data.decode(_WIDER.get(codec, codec), "replace")
        except (LookupError, UnicodeError):
            continue
        if not codec.startswith("utf-16") and text.count("\ufffd") <= MAX_DAMAGE * sum(c > "\x7f" for c in text):
            return text
    return _guess(data)


def _guess(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    longest_run = max(map(len, re.findall(rb"[\x80-\xff]+", data)))
    # Short texts fool the statistics, and these two cases are the commonest.
    if longest_run > MAX_WESTERN_RUN:
        try:
            data.decode("gb2312")
            return data.decode("gb18030")
        except UnicodeDecodeError:
            pass
    elif not re.search(rb"(?:[\x80-\xff].){3}", data):
        return data.decode("cp1252", "replace")
    best = from_bytes(data, cp_isolation=_LIKELY).best()
    return str(best) if best else None
