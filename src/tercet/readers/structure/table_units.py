"""Gives each number of a table its unit and scale: from its row, its column, or the table as a whole."""

import re
from collections.abc import Mapping

from tercet.document import Quantity, Table
from tercet.language.layout import is_missing, is_note
from tercet.language.lexicon import phrase_pattern
from tercet.language.numbers import CURRENCY_SIGNS, decimals, with_unit
from tercet.language.text import fold
from tercet.language.units import (
    CURRENCIES,
    MAX_UNIT_NAME,
    PERCENT,
    is_unit_line,
    parse_unit,
    scale_of,
    split_unit,
    stated_unit,
)

Position = tuple[int, int]
MAX_PERCENT = MAX_PRICE = 1000
MAX_SCALED = 1e8
_FLAGGED_YEAR = re.compile(r"\d{4} ?\(\w\)")
"""In "2024 (T)" the letter marks a forecast, and is no tonne."""
_ASIDE = re.compile(
    r"[(（][^()（）]+[)）]|[$€£¥]\S+$"
    r"|(?<!\w)(?!PER)(?:[kmM]?[A-Z]{1,4}[$€]?|R[ps]\.?|KShs?)(?:m|[ ]?['’]000s?| \w{1,8})?$"
    r"|(?<![\d.])[千百万萬亿億]+[美港日]?[元円]$|^[x×] .*000$"
)
_THOUSANDS_IN_DIGITS = re.compile(r"(?:(?:^|\(|\bin )1 000|\bin 1\.000|(?<=[€o])/000)(?: (?P<unit>[^\d)]{1,10}))?\)?$")
_PER = re.compile(r"[^\W\d][a-zа-я]{1,3} [^\W\d]")
"""A short word before a scale, as in "per million", makes it a rate's."""
DITTO = re.compile(r'["〃„“”»″]|do\.|ditto')
_RATIO = re.compile(r"[(（](?:x|倍|times)[)）]|^(?:[A-Z]{1,2}/[A-ZÖ]{1,6}|RO[AE]|ROIC|ROCE|PE[RG]?|PBR?)(?![\w/])")


def unit_in(path: tuple[str, ...]) -> str:
    """Returns the unit that the innermost of these headers states."""
    labels = (label for label in reversed(path) if not _FLAGGED_YEAR.fullmatch(label))
    units = (label if parse_unit(label) else split_unit(label)[1] or _aside(label) for label in labels)
    return next(filter(None, units), "")


def bears_on_unit(label: str) -> bool:
    """Tells whether a row with this label may have another unit than the rest of its column."""
    is_exempt = _RATIO.search(label) or _is_unscaled(label) or _is_per_share((label,))
    return bool(unit_in((label,)) or _says_percent(label) or is_exempt)


def table_unit(table: Table, stated: str) -> str:
    """Returns the unit of the whole table: as stated beside it, in its corner, or in a line of its own at its top."""
    corner = [cell.text for cell in table.cells if cell.row < table.header_rows and not cell.column]
    opening = range(min(table.header_rows + 2, table.height))
    rows = [[cell.text for cell in table.cells if cell.row == row and cell.column] for row in opening]
    rows += [[cell.text for cell in table.cells if cell.row == table.header_rows]]
    lines = [texts[0] for texts in rows if len(texts) == 1]
    units = (stated_unit(text) for text in (*corner, *filter(is_unit_line, lines)))
    return next(filter(_is_scaled, units), "") or stated or unit_in(tuple(corner))


def with_units(
    table: Table, quantities: Mapping[Position, Quantity], bands: set[int], page_unit: str
) -> dict[Position, Quantity]:
    """Returns the quantities with their units. `bands` are the rows that give the columns new units."""
    columns = [_column_unit(table, column, quantities) for column in range(table.width)]
    general = table.unit
    is_priced = any(quantity.unit in tuple(CURRENCY_SIGNS) for quantity in quantities.values())
    is_borrowed = not general and (is_priced or _currency(page_unit) not in ("", "$")) and _fit_scale(quantities)
    general = page_unit if is_borrowed else general
    references = {at for at in range(table.width) for label in table.column_path(at)[-1:] if is_note(f"{label}:")}
    rows: dict[int, tuple[str, bool]] = {}
    done = {}
    for cell in table.cells:
        if cell.row in bands and (unit := unit_in((cell.text,))) + columns[cell.column]:
            columns[cell.column : cell.column + cell.column_span] = [unit] * cell.column_span
        if not (quantity := quantities.get((cell.row, cell.column))):
            continue
        if cell.column in references:
            done[cell.row, cell.column] = quantity
            continue
        if cell.row not in rows:
            rows[cell.row] = _row_unit(table, cell.row, general)
        (row, is_exempt), column = rows[cell.row], columns[cell.column]
        if is_exempt and (not column or _is_scaled(column)):
            unit = row or _currency(column or general) * _is_per_share(table.row_path(cell.row))
        elif not column and (
            _is_per_share(table.column_path(cell.column)) or (is_borrowed and not row and _has_cents(quantity))
        ):
            unit = _currency(row or general)
        else:
            unit = _with_scale(column or row, general) or general
        # Under "Cases (%)", the percentage of "927 (38%)" is the aside.
        is_aside = cell.text.endswith("%)") and unit == "%"
        done[cell.row, cell.column] = quantity if is_aside else with_unit(quantity, unit)
    return done


def _has_cents(quantity: Quantity) -> bool:
    return decimals(quantity) == 2 and abs(quantity.value) < MAX_PRICE


def _fit_scale(quantities: Mapping[Position, Quantity]) -> bool:
    """Whether the amounts can be in a scale that is stated far from them. Prices and amounts in full are not."""
    amounts = [quantity for quantity in quantities.values() if quantity.unit != "%"]
    return sum(_has_cents(own) or abs(own.value) >= MAX_SCALED for own in amounts) < 0.6 * len(amounts)


def _aside(label: str) -> str:
    """The scale in a header's brackets, which may say more than that, or at its end: 2024 EUR m."""
    return next((unit for aside in _ASIDE.findall(label) if _is_scaled(unit := stated_unit(aside))), "")


def _scale_of_header(label: str) -> str:
    """The unit of a column whose header opens with a scale, "Millions of persons", or is no more than one: "₹ Cr"."""
    if digits := _THOUSANDS_IN_DIGITS.search(label):
        scale = stated_unit("(000)")
        return unit if parse_unit(unit := f"{scale} {digits['unit'] or ''}".strip()) else scale
    if not _is_scaled(unit := stated_unit(label)):
        return ""
    opening = phrase_pattern("scales").match(fold(label))
    is_short = len(label) <= MAX_UNIT_NAME and is_unit_line(label) and not _PER.match(label)
    return unit if (opening and len(opening[0]) > 2) or is_short else ""


def _is_scaled(unit: str) -> bool:
    return bool(unit) and scale_of(unit) > 1


def _with_scale(unit: str, general: str) -> str:
    """A column of dollars in a table "in thousands" is in thousands of dollars."""
    scale = parse_unit(general)
    is_bare_money = bool(unit) and _currency(unit) == unit and bool(scale and not scale.kind)
    return joined if is_bare_money and parse_unit(joined := f"{unit} {general}") else unit


def _currency(unit: str) -> str:
    """A unit without its scale, if it is money."""
    parsed, folded = parse_unit(unit), fold(unit)
    name = phrase_pattern("units").search(folded) if parsed and parsed.kind in CURRENCIES else None
    return unit[name.start() : name.end()] if name else ""


def _column_unit(table: Table, column: int, quantities: Mapping[Position, Quantity]) -> str:
    path = table.column_path(column)
    unit = unit_in(path) or next(filter(None, map(_scale_of_header, reversed(path))), "")
    if not unit_in(path[-1:]) and any(map(_says_percent, path[-2:])):
        return "%"
    if unit and not _is_scaled(unit):
        return unit
    own = [quantities[row, column] for row in range(table.header_rows, table.height) if (row, column) in quantities]
    # Statements print the sign in the first row only, and perhaps in the totals.
    signs = {quantity.unit for quantity in own}
    is_percent = bool(own) and own[0].unit == "%" and signs <= {"%", ""}
    is_percent = is_percent and all(abs(quantity.value) < MAX_PERCENT for quantity in own)
    body = range(table.header_rows, table.height)
    return "%" if is_percent and not any(unit_in(table.row_path(row)) for row in body) else unit


def _row_unit(table: Table, row: int, general: str) -> tuple[str, bool]:
    """The row's own unit, and whether the row is exempt from a scale that is stated for all."""
    column = table.unit_column
    stated = (table.grid[at][column] for at in range(row, -1, -1)) if column else ()
    own = next((cell for cell in stated if not (cell and DITTO.fullmatch(cell.text))), None)
    if own and not is_missing(own.text):
        return own.text, False
    path = table.row_path(row)
    unit = unit_in(path)
    stating = next((label for label in reversed(path) if unit_in((label,)) or _says_percent(label)), "")
    if stating and not unit_in((stating,)) and (stating == path[-1] or _is_heading_of_percentages(stating)):
        unit = "%"
    if path and table.header_columns == 1 and _RATIO.search(path[-1]) and not unit_in(path[-1:]) and unit != "%":
        return "", True
    if not unit and path and _is_scaled(general) and _is_unscaled(path[-1]):
        return "", True
    parsed = parse_unit(unit)
    if _is_per_share(path) and not unit_in(path[-1:]):
        return "", True
    return unit, bool(parsed) and (unit != general or parsed.kind == PERCENT)  # type: ignore[union-attr]


def _says_percent(label: str) -> bool:
    """Whether a header is a percentage, and does not just name one, as in "5% notes"."""
    folded = fold(label)
    word = phrase_pattern("layout", "percentage").search(folded)
    is_named = bool(word) and not phrase_pattern("layout", "except").search(folded)
    return is_named or bool(re.search(r"(?<![\d.,])(?<!\d )%(?! ?\d)", folded))


def _is_heading_of_percentages(label: str) -> bool:
    return label.startswith("(") or label.endswith(":")


def _is_unscaled(label: str) -> bool:
    """Whether a row counts things or is a ratio, so that a table's "in millions" does not hold for it."""
    folded = fold(label)
    is_count = phrase_pattern("layout", "unscaled").search(folded)
    return bool(is_count) and not phrase_pattern("layout", "share_count").search(folded)


def _is_per_share(path: tuple[str, ...]) -> bool:
    """A row that counts the shares behind a figure per share is not itself per share."""
    for label in map(fold, reversed(path)):
        each, count = (phrase_pattern("layout", key).search(label) for key in ("per_share", "share_count"))
        if each and phrase_pattern("layout", "except").search(label):
            continue
        if each or count:
            return bool(each) and not count
    return False
