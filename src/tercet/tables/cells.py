"""What a table's grid is made of: cells, ruling lines, and the kinds of text that tell data from headers."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from tercet.document import Box
from tercet.geometry.boxes import cluster, enclose, overlap_x, transpose
from tercet.geometry.phrases import Phrase, joined_text
from tercet.language.layout import is_missing
from tercet.language.lexicon import in_force, per_language
from tercet.language.numbers import parse_quantity
from tercet.language.periods import find_periods, parse_period
from tercet.language.units import CURRENCIES, parse_unit

SAME_RULE = 0.35
"""In text heights: rules this close are one."""
FULL_RULE = 0.85
"""Of the table's width."""
MAX_DATE = 45
"""Characters."""
_SAMPLE_SIZE = re.compile(r"\W*n ?[=-]", re.IGNORECASE)
_THOUSANDS = re.compile(r"[^\d]{0,6}(?:['’]000s?|\(000['’]?s?\)|000['’]?s)\W?")
IN_THOUSANDS = re.compile(r"1 000(?: (?P<unit>\D{1,10}))?")
"""Alone on a line of the header, it is a scale and no figure."""
_DATE = re.compile(
    r"[0-3]?\d([/.-])[0-3]?\d\1(?:19|20)\d\d|[0-3]\d([/.])[0-3]\d\2\d\d|[1-4][A-ZÇ]['’]?(?:20)?\d\d[A-Z]?"
    r"|(?:19|20)\d\d(?:[a-zA-Z]| ?\([a-zA-Z]\)| \(?[A-Z]{0,3}[$€£¥] ?['’]?(?:000['’]?s?|[mM]|bn|million)\)?)"
    r"|(?:0[1-9]|1[0-2])/\d\d[AEF]|20[0-4]\d (?:[%pc¢$€£¥]|[A-Z]{3}|No\.)"
)
"""Dates, and periods as tables shorten them in any language: 1T24, 2024r, 12/24E, 2024 £'000."""
_IN_DIGITS = re.compile(r"\d+([/.-])\d+\1\d+")
_DRESSED = re.compile(
    r"[*†‡]* ?(?P<before>[^\W\d]+\.? |[A-Z]{1,3}[$€£¥] ?|Rs\.?|Rp|RMB|RM|TL|[₹₩₺₽] ?)?"
    r"(?P<number>[(+−–-]?[$€£¥]?\d(?:[\d.,]*\d)?(?: \d{3})*%?\)?)"
    r"(?P<after>[x×倍¢]|(?<=\))[pc]"
    r"|(?<=[.,]\d)[a-zBMK]{1,3}|(?<=[.,]\d\d)[a-zBMK]{1,3}|(?<=[.,]\d{3})[^\W\d]| [AEFPR])?"
    r"\**(?P<aside> ?\( ?[<>±+−–-]?(?:[\d.,]+ ?%?|\[\w\])\)\**"
    r"| ?[(\[][−–-]?[\d.,]+%?(?: ?[–;-] ?|, | to )[−–-]?[\d.,]+%?[)\]]| ?± ?[\d.,]+%?)?"
)
_RISE, _FALL = re.compile(r"^[▲↑] ?\+?(?=\d)"), re.compile(r"^[▼▽↓] ?[-−–]?(?=\d)")
_SUFFIX_IN_BRACKETS = re.compile(r"^\(([\d.,]+)([xpc])\)$")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d]{2})- (?=[a-zß-öø-ÿа-яё]{2})(?!(?:and|or|und|oder|en|of|to|и) )")
_AMOUNT = r"[1-9]\d{0,2}(?:,\d{3})*(?:\.\d)?"
_PLAIN_AMOUNT = re.compile(rf"\$?(?:{_AMOUNT}|\({_AMOUNT}\))|-?{_AMOUNT}%?")

Line = list[Phrase]


@dataclass
class GridCell:
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    phrases: list[Phrase] = field(default_factory=list)
    indent: float = 0
    """In narrow spaces."""
    value: float | None = None
    """Set where only the image as a whole tells how the cell's number is written."""

    @property
    def text(self) -> str:
        text = joined_text(self.phrases)
        return _with_words_mended(text) if len(self.phrases) > 1 and "- " in text else text

    @property
    def box(self) -> Box:
        return enclose(phrase.box for phrase in self.phrases)

    @property
    def columns(self) -> range:
        return range(self.column, self.column + self.column_span)

    def shares_column(self, other: "GridCell") -> bool:
        return self.column < other.column + other.column_span and other.column < self.column + self.column_span

    def cover(self, columns: range) -> None:
        self.column, self.column_span = columns.start, len(columns)


@dataclass(frozen=True)
class Rules:
    across: Sequence[Box]
    down: Sequence[Box]

    @classmethod
    def of(cls, boxes: Sequence[Box]) -> "Rules":
        return cls([box for box in boxes if box.width > box.height], [box for box in boxes if box.width <= box.height])

    def joined(self, slack: float) -> "Rules":
        """With the pieces of each rule made one."""
        down = _joined([transpose(rule) for rule in self.down], slack)
        return Rules(_joined(self.across, slack), [transpose(rule) for rule in down])

    def between(self, upper: float, lower: float) -> list[Box]:
        rules, levels = self._from_the_top
        return rules[bisect(levels, upper) : bisect(levels, lower)]

    @cached_property
    def _from_the_top(self) -> tuple[list[Box], list[float]]:
        """A table over many pages has thousands."""
        rules = sorted(self.across, key=lambda rule: rule.center_y)
        return rules, [rule.center_y for rule in rules]

    def between_rows(self, upper: float, lower: float, x: float) -> bool:
        return any(rule.left <= x <= rule.right for rule in self.between(upper, lower))

    def between_columns(self, left: float, right: float, y: float) -> bool:
        return any(left <= rule.center_x <= right and rule.top <= y <= rule.bottom for rule in self.down)

    def part_fully(self, upper: float, lower: float, table: Box) -> bool:
        """Whether the rules between two heights run across the whole table."""
        level = [rule._replace(top=0, bottom=0) for rule in self.between(upper, lower)]
        return sum(max(0, overlap_x(rule, table)) for rule in _joined(level, 0)) >= FULL_RULE * table.width


@dataclass(frozen=True)
class Frame:
    """A table's extent, rules and columns."""

    box: Box
    rules: Rules
    height: float
    """Of its text."""
    edges: list[float]
    """Between the columns."""
    ruled_share: list[float]
    """For each edge: on how many of the lines it is drawn."""

    @property
    def width(self) -> int:
        return len(self.edges) + 1

    @property
    def boxed(self) -> bool:
        """Whether most columns are parted by rules, so that a missing rule means a merged cell."""
        return 2 * sum(share > 0 for share in self.ruled_share) > len(self.edges)

    def column_at(self, x: float) -> int:
        return bisect(self.edges, x)

    def sides(self, columns: range) -> tuple[float, float]:
        bounds = [self.box.left, *self.edges, self.box.right]
        return bounds[columns.start], bounds[columns.stop]


def _with_words_mended(text: str) -> str:
    """A hyphen that ends a line is mostly the word's own in English, and mostly only a break in other languages."""
    return _BROKEN_WORD.sub("-" if in_force()[0].code == "en" else "", text)


def level_of(line: Sequence[Phrase]) -> float:
    return sum(phrase.box.center_y for phrase in line) / len(line)


@per_language(4096)
def is_figure(text: str) -> bool:
    """One number that is not a year or a month."""
    if _PLAIN_AMOUNT.fullmatch(text):  # Most cells are, and the search for periods is slow.
        return True
    if _DATE.fullmatch(text):
        return False
    return bool(parse_quantity(text) or parse_quantity(text, ",")) and not parse_period(text)


@per_language(4096)
def split_figure(text: str) -> tuple[str, str] | None:
    """Returns the number and the unit of a figure that is printed with more: 5.8x, Rs. 1,540, 0.68 A, 927 (38%)."""
    text = _SUFFIX_IN_BRACKETS.sub(r"(\1)\2", _FALL.sub("-", _RISE.sub("", text)))
    found = _DRESSED.fullmatch(text)
    if not found or not is_figure(number := found["number"]):
        return None
    before, after = (found["before"] or "").strip(), found["after"] or ""
    if found["before"] and found["before"][-1] == " " and before[-1] not in "$€£¥₹₩₺₽":
        # "Level 1" and "Days 30" are headers.
        unit = parse_unit(before)
        if not unit or not (unit.kind in CURRENCIES or re.search(r"\d[.,]\d", number)):
            return None
    return number, before or ("" if after.startswith(" ") else after)


@per_language(4096)
def is_numeric(text: str) -> bool:
    """A figure, or figures with signs between them: 60 (7), <0.001, 50-60, 4.2 ± 0.3."""
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    if not digits or _THOUSANDS.fullmatch(text) or (_DATE.fullmatch(text) and not _IN_DIGITS.fullmatch(text)):
        return False
    if is_figure(text) or split_figure(text):
        return True
    return digits > 2 * letters and not _SAMPLE_SIZE.match(text) and not parse_period(text)


@per_language(4096)
def is_dated(text: str) -> bool:
    """Whether the text is a period or a date, perhaps with a word or a note mark: 2021, 31.12.2021, Q1 2022E."""
    if _DATE.fullmatch(text):
        return True
    if len(text) > MAX_DATE or is_figure(text) or not (spans := find_periods(text)):
        return False
    rest = text[: spans[0].start] + text[spans[-1].end :]
    return sum(map(str.isdigit, rest)) <= 2 and "%" not in rest


def is_numbered_header(label: str, texts: Sequence[str], below: Sequence[str], *, are_named: bool) -> bool:
    """Whether a row of numbers names its columns: as periods, by counting them, or as classes such as 10%, 25%, 50%.

    `below` are the entries of the next rows, and `are_named` says that each column has a header already.
    """
    if not are_named and sum(map(is_dated, texts)) > max(1, sum(map(is_figure, texts))):
        return True
    values = [own.value for text in texts if (own := parse_quantity(text.rstrip("+")))]
    if len(values) < max(3, len(texts) - 1) or not below:
        return False
    steps = {after - before for before, after in pairwise(values)}
    is_unlike = not {*map(_shape, texts)} & {*map(_shape, below)}
    counts_columns = steps == {1} and texts[0].isdecimal() and sum(map(str.isalpha, label)) < 2
    return is_unlike and (counts_columns or (min(steps) > 0 and not are_named))


def _shape(number: str) -> str:
    return re.sub(r"\d+", "0", number.strip("$€£¥()+-−– "))


def is_entry(text: str) -> bool:
    """What a column of numbers holds: numbers, or a sign that there is none."""
    return is_numeric(text) or is_missing(text.lstrip("$€£¥"))


def is_data_line(line: Sequence[Phrase]) -> bool:
    return any(is_numeric(phrase.text) and not IN_THOUSANDS.fullmatch(phrase.text) for phrase in line[1:])


def _joined(across: Sequence[Box], slack: float) -> list[Box]:
    rules = []
    for level in cluster(across, lambda rule: rule.center_y, slack / 2):
        own: list[Box] = []
        for piece in sorted(level):
            if own and piece.left <= own[-1].right + slack:
                own[-1] = own[-1].union(piece)
            else:
                own.append(piece)
        rules += own
    return rules
