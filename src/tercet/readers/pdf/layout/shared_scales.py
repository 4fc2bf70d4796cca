"""Statements and their notes often give their scale once: in the running head, atop a page, or for a whole section."""

import re
from collections.abc import Mapping, Sequence

from tercet.language.lexicon import phrase_pattern
from tercet.language.text import fold
from tercet.language.units import MAX_UNIT_LINE, is_unit_line, scale_of, split_unit, stated_unit
from tercet.readers.drafts import TableDraft
from tercet.readers.pdf.layout.elements import Element, TextBlock

MAX_SECTION = 80
"""Pages."""
MAX_BOX_CELLS = 8
_NUMBERED = re.compile(r"([^\W\d]+) (?:\d{1,2}[A-Z]?|[IVX]{1,4}) ?[.:–—-]")
_CLOSING_ASIDE = re.compile(r"[(（][^()（）]+[)）](?: ?\(\w+\))?$")


def share_scales(elements: Sequence[Element], furniture: Mapping[int, list[str]]) -> None:
    """Sets the `page_unit` of the tables."""
    sections = _section_scales(elements)
    page, unit = None, ""
    for element in elements:
        if element.page is not page:
            page = element.page
            unit = next(filter(None, map(_scale_in_head, furniture.get(page.number, ()))), "")
        if isinstance(element, TextBlock):
            unit = _scale_in(element.text) or unit
        elif isinstance(element.draft, TableDraft):
            unit = _scale_in_box(element.draft) or unit
            element.draft.page_unit = unit or sections.get(element, "")


def _scale_in_box(box: TableDraft) -> str:
    """A small form may state the currency of the statement below it: "Presented in | 1.000.000 TL"."""
    entries = [cell.text for cell in box.cells if cell.column] if len(box.cells) <= MAX_BOX_CELLS else []
    units = [stated_unit(text) for text in entries if is_unit_line(text) or any(map(str.isdigit, text))]
    return units[0] if len(units) == 1 and scale_of(units[0]) > 1 else ""


def _section_scales(elements: Sequence[Element]) -> dict[Element, str]:
    """A scale that opens a section's text holds until the next section of that series, as from Item 7 to Item 8."""
    scales: dict[Element, str] = {}
    unit, series, latest_series, last_page = "", "", "", 0
    for element, following in zip(elements, [*elements[1:], None], strict=False):
        if not isinstance(element, TextBlock):
            scales[element] = unit if element.page.number <= last_page else ""
            continue
        is_short = len(element.lines) < 3
        if numbered := is_short and _NUMBERED.match(element.text):
            latest_series = numbered[1].lower()
            unit = "" if latest_series == series else unit
        own = _scale_in(element.text, 2 * MAX_UNIT_LINE) if is_short and isinstance(following, TextBlock) else ""
        if own and (numbered or phrase_pattern("layout", "except").search(fold(element.text))):
            unit, series, last_page = own, latest_series, element.page.number + MAX_SECTION
    return scales


def _scale_in(line: str, longest: int = MAX_UNIT_LINE) -> str:
    """The scale in a short line's closing brackets, or in a line such as "All amounts in millions unless stated"."""
    if len(line) >= longest:
        return ""
    aside = _CLOSING_ASIDE.search(line)
    is_general = not aside and not any(map(str.isdigit, line)) and phrase_pattern("layout", "except").search(fold(line))
    unit = stated_unit(aside[0] if aside else line) if aside or is_general else ""
    return unit if scale_of(unit) > 1 else ""


def _scale_in_head(line: str) -> str:
    """A running head may also state it without brackets: "Amounts in EUR million"."""
    return _scale_in(line) or (unit if scale_of(unit := split_unit(line)[1]) > 1 else "")
