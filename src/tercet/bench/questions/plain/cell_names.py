"""A name that says which figure is meant, and the names of cells and marks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tercet.bench.questions.plain.dating import has_year, is_calendar, report_year
from tercet.bench.questions.plain.doubts import is_garbled
from tercet.bench.questions.plain.printed_labels import Printed
from tercet.bench.questions.templates import PLAIN_LANGUAGES, Templates
from tercet.document import Period
from tercet.facts.clauses import is_base
from tercet.facts.fact import Fact, Tie
from tercet.facts.headers import naming_words, read_header
from tercet.facts.index import squeezed
from tercet.facts.roles import Role
from tercet.language.layout import is_group_heading, is_total
from tercet.language.lexicon import period_words, phrase_pattern
from tercet.language.periods import find_periods
from tercet.language.text import fold, is_unspaced

MIN_CONFIDENCE = 0.9
MAX_UNSPACED, MAX_WORDS = 30, 12
"""The longest label: in characters, and in words."""
MIN_TITLE = 3
"""Words. A shorter title of an undated chart leans on its page for whose figures they are."""
MIN_MESSAGE = 5
"""Words from which a title says enough of a chart of percentages, though it names no measure."""
MAX_QUALIFIER = 6
"""Words of a heading that is quoted beside a row's label."""
_UNQUOTABLE = re.compile(r"[:：|•*]|^[-–+=(（]|\w % \w")
_LOOSE_ENDS = " ,，、:：;；-–—/"


@dataclass(frozen=True)
class Name:
    item: str
    """What tells it from its neighbours. Alone, it says what is measured too: "tax revenue"."""
    measure: str = ""
    """The "output" of the item "cement"."""
    whole: str = ""
    """The "tax revenue" of the item "stamp duty"."""
    role: Role | Literal["index"] = "level"
    is_quoted: bool = False
    """The labels make no phrase, so they are cited: `whole` is the heading above the item, and `measure` the column."""
    source: str = ""
    """The caption, where a question must cite it."""
    title: str = ""
    """The caption, where it can be cited should another table have the same labels."""
    when: str = ""
    basis: str = ""
    """What a sentence says of how the figure was reckoned: "at constant prices"."""
    peers: object = None
    """Shared by the figures of a table or chart that may be set against each other."""

    @property
    def setting(self) -> "Name":
        """What figures must share to be compared."""
        return replace(self, item="")


def is_sure(fact: Fact) -> bool:
    return fact.quantity is not None and fact.reading != "measured" and fact.confidence >= MIN_CONFIDENCE


def is_legible(label: str) -> bool:
    is_short = len(label) <= MAX_UNSPACED if is_unspaced(label) else len(label.split()) <= MAX_WORDS
    return is_short and not is_garbled(label)


def is_subject(label: str, templates: Templates) -> bool:
    """Whether it says what is measured, and of what: "steel output", but neither "steel" nor "total output"."""
    return is_measure(label, templates) and not templates.pattern("vague").fullmatch(label)


def is_measure(label: str, templates: Templates) -> bool:
    return bool(templates.pattern("measure").search(label)) and not templates.pattern("unfit").search(label)


def undated(label: str) -> str:
    """Removes the periods from a label, but for one that it is compared with."""
    for span in reversed(find_periods(label)):
        label = label if span.year_offset or is_base(label, span) else label[: span.start] + label[span.end :]
    return re.sub(r"[(（] *[)）]", "", " ".join(label.split())).strip(_LOOSE_ENDS)


def block_names(
    facts: Sequence[Fact], labels: Mapping[str, Printed], templates: Templates, language: str, is_alone: bool
) -> Iterator[tuple[Fact, Name]]:
    """Names those figures of one table or chart that were surely read and whose labels say all that they need to.

    `is_alone` is for a document's only table or chart, which needs no caption unless it has one.
    """
    paths = defaultdict(set)
    for fact in facts:
        paths[_labels(fact, Tie.NAME)].add(_labels(fact, Tie.GROUP))
    is_series = len({each.when for each in labels.values()}) > 1
    is_undated = not any(each.is_dated for each in labels.values())
    for fact in facts:
        printed = labels.get(fact.id)
        # A label such as "change in stocks" makes a bare amount pass for a percentage.
        if not (printed and is_sure(fact) and fact.quantity and fact.quantity.unit == printed.quantity.unit):
            continue
        if not (printed.is_dated or is_undated or has_year(printed.caption)):
            continue
        year = _year_of(fact, printed.caption) if is_undated else None
        when = period_words(year, language, with_year=True) if year else printed.when
        name = None
        if language in PLAIN_LANGUAGES and (when or not printed.is_dated):
            is_repeated = len(paths[_labels(fact, Tie.NAME)]) > 1
            name = _as_phrase(fact, printed, is_repeated, is_series, templates)
        if name is None:
            if not _can_be_quoted(printed, is_undated, templates):
                continue
            name = Name(printed.item, printed.column, printed.parent, is_quoted=True, source=printed.caption)
            when = printed.when
            name = replace(name, source="") if squeezed(name.source) == squeezed(name.item) else name
        is_told = is_alone and (printed.caption or not fact.origin.title)
        if printed.is_line_item and when and not templates.pattern("narrowing").search(fact.origin.title):
            name = replace(name, source="")
        elif not (is_told or _says_what(name, printed, when, fact, templates)):
            continue
        if all(map(is_legible, (name.item, name.measure, name.whole))):
            is_said = is_undated and has_year(name.source)
            title = "" if squeezed(printed.caption) == squeezed(name.item) else printed.caption
            yield fact, replace(name, when="" if is_said else when, title=title, peers=printed.peers)


def _can_be_quoted(printed: Printed, is_undated: bool, templates: Templates) -> bool:
    """Whether the labels are one clean name and at most one qualifier, with a period if their neighbours have one."""
    labels = (printed.item, printed.column, printed.parent)
    if printed.is_pasted or all(labels) or len(printed.parent.split()) > MAX_QUALIFIER:
        return False
    # Nobody asks for the value of "Total", as if it were one more item.
    if phrase_pattern("layout", "total").fullmatch(fold(printed.item)):
        return False
    if any(pattern.search(label) for pattern in (_UNQUOTABLE, templates.pattern("unquotable")) for label in labels):
        return False
    # "Change" does not say since when, nor "% total" of what.
    header = read_header(printed.column)
    if printed.column.startswith("%") or (header.moves and not header.names_something and not printed.when):
        return False
    return printed.is_dated or is_undated


def _says_what(name: Name, printed: Printed, when: str, fact: Fact, templates: Templates) -> bool:
    """Whether a reader can tell from the name, and the caption that it cites, what is measured."""
    labels = f"{printed.parent} {printed.item} {printed.column}"
    if printed.caption:
        if fact.origin.modality != "chart" or "pattern_charted" not in templates.entries:
            return True
        if not when and len(printed.caption.split()) < MIN_TITLE:
            return False
        if printed.quantity.unit == "%" and len(printed.caption.split()) >= MIN_MESSAGE:
            return True
        return any(templates.pattern(each).search(f"{printed.caption} {labels}") for each in ("measure", "charted"))
    # A caption that cannot be cited may narrow what the labels say.
    is_whole = _is_said(fact.origin.title, squeezed(labels), templates)
    return bool(when) and is_whole and (not name.is_quoted or is_measure(f"{printed.parent}{printed.item}", templates))


def _year_of(fact: Fact, caption: str) -> Period | None:
    """The period of a block whose labels have none: its caption's, or the year that its report is titled by."""
    spans = find_periods(caption)
    if (
        len(spans) == 1
        and spans[0].period.year
        and is_calendar(caption[spans[0].start : spans[0].end], spans[0].period)
    ):
        return spans[0].period
    return None if find_periods(fact.origin.title) else report_year(fact.origin)


def _as_phrase(fact: Fact, printed: Printed, is_repeated: bool, is_series: bool, templates: Templates) -> Name | None:
    """Makes a phrase of the labels, where they say what is measured. The caption is cited if it says more."""
    name = _name(fact, undated(printed.caption), is_repeated, templates)
    if name is None or (name.role != "level" and not templates.pattern("role").search(printed.column or printed.item)):
        return None
    if name.whole and (is_series or "part" not in templates.entries):
        return None
    said = squeezed(f"{name.item} {name.measure} {name.whole}")
    own = (printed.item, printed.parent, printed.column)
    if not all(_is_said(label, said, templates) for label in own):
        return None
    return name if _is_said(printed.caption, said, templates) else replace(name, source=printed.caption)


def _is_said(label: str, said: str, templates: Templates) -> bool:
    rest = _without_role(templates.pattern("needless").sub("", undated(label)), templates)
    words = () if templates.pattern("generic").fullmatch(rest) else naming_words(rest)
    return all(squeezed(word.text) in said for word in words)


def _name(fact: Fact, caption: str, is_repeated: bool, templates: Templates) -> Name | None:
    def bare(label: str) -> str:
        label = templates.pattern("needless").sub("", label)
        label = label if fact.role == "level" else _without_role(label, templates)
        return "" if templates.pattern("generic").fullmatch(label.strip(_LOOSE_ENDS)) else label.strip(_LOOSE_ENDS)

    row = next(iter(_labels(fact, Tie.NAME)), "")
    headers = _labels(fact, Tie.SERIES, Tie.SERIES_GROUP)
    columns = [*dict.fromkeys(filter(None, map(bare, headers)))]
    parents = [label for label in _labels(fact, Tie.GROUP) if not (is_total(label) or is_group_heading(label))]
    topic = _without_role(templates.pattern("needless").sub("", caption), templates)
    if row and fact.origin.modality == "chart":
        # A series without a legend is named after the caption.
        columns = [column for column in columns if _without_role(column, templates) != topic]
    if len(columns) > 1:
        return None
    column, role = "".join(columns), "index" if fact.neutral == 100 else fact.role
    # A number without a unit may be an index of what its label names.
    is_plain = bool(fact.quantity and fact.quantity.unit) or role != "level"
    if not row or is_total(row):
        subject = column or topic
        is_named = is_plain and is_subject(subject, templates) and not (parents and is_repeated)
        return Name(subject, role=role) if is_named else None
    wholes = [whole for whole in (*map(bare, parents), topic) if is_subject(whole, templates)]
    name = _of_item(bare(row) or row, column, next(iter(wholes), ""), is_repeated, templates) if is_plain else None
    return name and replace(name, role=role)


def _of_item(item: str, column: str, whole: str, is_repeated: bool, templates: Templates) -> Name | None:
    if templates.pattern("unfit").search(item):
        return None
    if is_subject(item, templates) and not is_repeated and (not column or templates.pattern("vague").fullmatch(column)):
        return Name(item)
    if is_measure(column, templates) and not (is_repeated or is_measure(item, templates)):
        return Name(item, whole=column) if templates.pattern("divided").search(column) else Name(item, column)
    if not whole or column:
        return None
    owned = templates.pattern("owned").search(whole)
    return (
        Name(item, owned[0])
        if owned and not is_repeated and not is_measure(item, templates)
        else Name(item, whole=whole)
    )


def _without_role(label: str, templates: Templates) -> str:
    return templates.pattern("role").sub("", label).strip(_LOOSE_ENDS)


def _labels(fact: Fact, *ties: Tie) -> tuple[str, ...]:
    """Innermost first, and without periods."""
    return tuple(text for label in fact.labels if label.tie in ties and (text := undated(label.text)))
