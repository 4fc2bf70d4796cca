"""Words that show a report's structure: caption numbers, notes, "of which", totals, numbered headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tercet.language.lexicon import per_language, phrase_pattern, section
from tercet.language.periods import find_periods
from tercet.language.text import fold
from tercet.language.units import split_unit

_MISSING = re.compile(r"[-….·/x*]*|\.(?: \.)+|n\.?/?[am]\.?|n[./]d\.?|nil")


@dataclass(frozen=True)
class Caption:
    kind: Literal["table", "figure"]
    number: str
    text: str


class Numbered(NamedTuple):
    """A table or figure by its number, whatever word a report or a question calls it by."""

    kind: str
    number: str


def numbered_in(text: str) -> Iterator[tuple[tuple[int, int], Numbered]]:
    """Yields each mention such as "Figure 3" or 表2, with where it stands."""
    for kind in ("table", "figure"):
        for found in _caption_pattern(kind).finditer(fold(text)):
            number = phrase_pattern("layout", kind).sub("", found["number"], 1).strip(". ")
            yield found.span("number"), Numbered(kind, number.replace("-", "."))


def parse_caption(text: str) -> Caption | None:
    """`图1：2021年…` or `Table 2. …`, parted into its number and the rest."""
    kind: Literal["table", "figure"]
    for kind in ("table", "figure"):
        if found := _caption_pattern(kind).match(fold(text)):
            return Caption(kind, text[slice(*found.span("number"))].strip(), text[found.end() :].strip())
    return None


@per_language()
def _caption_pattern(kind: str) -> re.Pattern[str]:
    word = phrase_pattern("layout", kind).pattern
    # Spaces get lost, so 图12017年 is figure 1 of 2017.
    before_year = r"\d{1,2}(?=(?:19|20)\d\d(?!\d))"
    before_months = r"\d{1,2}?(?=1-\d{1,2}月)"
    plain = r"[a-z]?\d{1,3}(?:[-.]\d{1,2}(?!\d))*[a-z]?(?![\da-z])"
    spelled = rf"{phrase_pattern('numerals').pattern}(?=[ :、.\d])"
    lettered = r"(?:[a-h]|[ivxⅰ-ⅻ]{1,4})(?:(?:[-.]\d{1,2}(?!\d))+|(?=[.:] |$))"
    number = "|".join((before_year, before_months, plain, lettered, spelled))
    return re.compile(rf" ?[\[<〈【]?(?P<number>{word}\.? ?(?:{number}))[ :.、|\]>〉】-]*")


def is_note(text: str) -> bool:
    """Whether the text opens like a note or a source line under a table."""
    return bool(re.match(rf"{phrase_pattern('layout', 'note').pattern} ?\d? ?:", fold(text.strip())))


def is_notes_heading(text: str) -> bool:
    """Whether a line only announces the endnotes: 注释：, "Notes"."""
    return bool(phrase_pattern("layout", "notes_heading").fullmatch(fold(text).strip(" :")))


def split_list(text: str) -> tuple[str, ...]:
    """The items of "a, b and c". Only the last "and" parts two, as the others may stand within a name."""
    *items, last = re.split(r"[、;；]|, ", text)
    joint = list(phrase_pattern("cues", "both").finditer(fold(last)))[-1:]
    items += [last[: joint[0].start()], last[joint[0].end() :]] if joint else [last]
    return tuple(item.strip() for item in items if item.strip())


def split_part_marker(label: str) -> tuple[bool, str]:
    """Whether a row calls itself part of the row above (其中, #, "of which"), and its label without that."""
    found = re.match(rf" *{phrase_pattern('layout', 'part_of').pattern}[ :,]*", fold(label))
    return (True, label[found.end() :]) if found else (False, label)


def is_total(label: str) -> bool:
    """合计, "Total revenue", 收入总计."""
    folded, word = fold(label).strip(" :"), phrase_pattern("layout", "total_of").pattern
    return bool(phrase_pattern("layout", "total").fullmatch(folded) or re.search(f"^{word}|{word}$", folded))


def is_group_heading(label: str) -> bool:
    """Whether a row's label announces a breakdown: 按经营地分, "By region", "Assets:"."""
    folded = fold(label).strip()
    return folded.endswith(":") or bool(phrase_pattern("layout", "breakdown").match(folded))


def is_unit_header(label: str) -> bool:
    return bool(phrase_pattern("layout", "unit_header").fullmatch(fold(label).strip()))


def is_continuation(caption: str) -> bool:
    """Whether a caption says that its table goes on from the one before."""
    return bool(phrase_pattern("layout", "continued").search(fold(caption)))


def is_report_title(text: str) -> bool:
    """Whether a short line holds a word such as 公报 or "report"."""
    return bool(phrase_pattern("layout", "report").search(fold(text)))


def axis_side(legend: str) -> str | None:
    """`left` or `right`, where a series' name says which axis is its own."""
    return next(
        (side for side in ("left", "right") if phrase_pattern("layout", f"{side}_axis").search(fold(legend))), None
    )


def is_missing(text: str) -> bool:
    """Whether a cell is blank, or holds only a sign for "no value"."""
    return bool(_MISSING.fullmatch(fold(text).strip()))


def numbering_depth(text: str) -> int | None:
    """1 for a line that opens with 一、 and 2 for （一）: the numbering that only headings use."""
    for depth, patterns in section("heading_numbers").items():
        if any(re.match(pattern, fold(text)) for pattern in patterns):
            return int(depth)
    return None


def split_caption_subjects(caption: str) -> list[str]:
    """What a caption says is shown, without its period and unit: 2021年产量及其增长速度 shows 产量 and 增长速度."""
    text = split_unit(caption)[0]
    for span in reversed(find_periods(text)):
        text = text[: span.start] + text[span.end :]
    joint = phrase_pattern("layout", "and_its").search(fold(text))
    parts = [text[: joint.start()], text[joint.end() :]] if joint else [text]
    return [part.strip(" ,，()（）:：") for part in parts]
