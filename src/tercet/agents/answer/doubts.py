"""Where a value rests on a guess that the document leaves open. The answer names it, and is less confident."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tercet.document import Chart, Document, Quantity, Table
from tercet.document.columns import NO_CELL
from tercet.facts.fact import Fact, Tie
from tercet.language.lexicon import in_language
from tercet.language.numbers import clear_decimal_marks, decimals, usual_decimal_mark
from tercet.language.text import fold
from tercet.programs.arithmetic import Arithmetic, Program
from tercet.programs.results import Words

OPEN, LIKELY, VERY_LIKELY = 0.7, 0.85, 0.95
"""The chance that a guess is right. These are set by rule, not fitted."""
MAX_NAMED = 3
DOUBTFUL = 0.8
"""A reading with less confidence was hard to read."""
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_READ_AS_GROUPED = re.compile(r"-?[0-9]{1,3}٬[0-9]{3}")
"""As OCR writes Arabic-Indic digits. A file's own ٬ stands between digits of its own script."""
_PARTED = re.compile(r"(?<![\d.,])(\d{1,3})[ ，](\d{3})(?![\d.,]?\d)")
_FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_WORKBOOKS = ("xlsx", "xls", "xlsb", "ods", "xml")


class Doubt(NamedTuple):
    caveat: str
    chance: float


def doubts_on(facts: Sequence[Fact], documents: Sequence[Document], program: Program | None = None) -> list[Doubt]:
    """At most one of each kind, since the values that share a guess are right or wrong together."""
    by_source = {document.source: document for document in documents}
    blocks: dict[tuple[str, str], list[Fact]] = {}
    for fact in facts:
        if fact.reading not in ("native", "corrected"):
            blocks.setdefault((fact.origin.document, fact.origin.block), []).append(fact)
    found: list[Doubt] = [Doubt(fact.quantity.doubt, OPEN) for fact in facts if fact.quantity and fact.quantity.doubt][
        :1
    ]
    for check in (_hard_to_read, _separator, _parted_number, _implied_per_cent, _failed_formulas):
        each = (doubt for (source, _), own in blocks.items() for doubt in check(own, by_source[source]))
        found += filter(None, [next(each, None)])
    if program:
        found += [*_borrowed_unit(program), *_accents(program, by_source)]
    return found


def lowered(confidence: float, doubts: Iterable[Doubt]) -> float:
    return round(confidence * math.prod(doubt.chance for doubt in doubts), 3)


def _numbers(document: Document, block_id: str) -> list[tuple[str, str]]:
    """The digits and the unit of each number that a table or a chart prints."""
    block = next((block for block in document.blocks if block.id == block_id), None)
    if isinstance(block, Chart):
        marks = (mark for series in block.series for mark in series.marks if mark.reading == "printed")
        return [(mark.quantity.text, mark.quantity.unit) for mark in marks]
    columns = block.columns if isinstance(block, Table) else ()
    return [(digits, style.unit) for column in columns for digits, _, style in column.numbers()]


def _hard_to_read(facts: Sequence[Fact], _: Document) -> Iterator[Doubt]:
    if doubtful := [fact.text for fact in facts if fact.confidence < DOUBTFUL and fact.reading != "measured"]:
        yield Doubt(f"{'; '.join(doubtful[:MAX_NAMED])} was hard to read; check it against the image.", OPEN)


def _separator(facts: Sequence[Fact], document: Document) -> Iterator[Doubt]:
    """2,840 has three decimals or a thousands separator."""
    either = [
        (fact.quantity, found[1])
        for fact in facts
        if fact.quantity and fact.reading == "printed" and (found := _EITHER_WAY.fullmatch(fold(fact.quantity.text)))
    ]
    for sign in dict.fromkeys(sign for _, sign in either):
        quantity = next(quantity for quantity, own in either if own == sign)
        is_decimal = decimals(quantity) > 0
        if not _is_settled(quantity, sign if is_decimal else ",."[sign == ","], facts[0].origin.block, document):
            other = quantity.value * 1000 if is_decimal else quantity.value / 1000
            yield Doubt(
                f"{quantity.text} was read as {quantity.value:g}, but nothing shows whether it has decimals or "
                f"thousands; it may be {other:g}.",
                OPEN if is_decimal else LIKELY,
            )


def _is_settled(quantity: Quantity, mark: str, block_id: str, document: Document) -> bool:
    """Whether the numbers around the quantity, or else the language, bear out the decimal mark that it was read by."""
    beside = [digits for digits, _ in _numbers(document, block_id)]
    if _READ_AS_GROUPED.fullmatch(quantity.text):
        # ٫ and ٬ look alike, so other decimals prove nothing. Whole numbers beside it do.
        has_thousandths = any(re.search(r"٫\d{3}", text) for text in beside)
        return not has_thousandths and any(re.fullmatch(r"-?\d{3}|.*٬.*[٬٫].*", text) for text in beside)
    is_stored = mark == "." and "," not in quantity.text and document.format in _WORKBOOKS
    if is_stored or re.search("[٫٬]", quantity.text):
        return True
    is_warned = any(each.startswith(f"{block_id} ") and "decimals or thousands" in each for each in document.warnings)
    with in_language(document.language):
        usual = usual_decimal_mark()
    if mark == usual == ".":
        return not is_warned
    commas, dots = clear_decimal_marks(beside)
    if not (commas or dots):
        commas, dots = clear_decimal_marks(_texts(document))
    if commas or dots:
        return commas > dots if mark == "," else dots > commas
    # Three decimals are rare, so only thousands that are written as the language writes them go without saying.
    return mark == usual and not decimals(quantity) and not is_warned


def _texts(document: Document) -> Iterator[str]:
    for block in document.blocks:
        if isinstance(block, Table):
            yield from (text for column in block.columns for text in column.texts)
        elif isinstance(block, Chart):
            yield from (mark.quantity.text for own in block.series for mark in own.marks if mark.reading == "printed")
        else:
            yield block.text


def _parted_number(facts: Sequence[Fact], _: Document) -> Iterator[Doubt]:
    """In a sentence, 120 450 is one number or two."""
    for fact in facts:
        for found in _PARTED.finditer(fact.text) if fact.quantity and fact.origin.modality == "text" else ():
            if fact.quantity and fact.quantity.text.lstrip("-") in found.groups():
                yield Doubt(f"“{found[0]}” was read as two numbers; it may be one, {found[1]}{found[2]}.", OPEN)


def _implied_per_cent(facts: Sequence[Fact], document: Document) -> Iterator[Doubt]:
    rate = next((fact for fact in facts if fact.role == "growth"), None)
    if rate is None or rate.quantity is None or rate.quantity.unit != "%":
        return
    units = {unit for digits, unit in _numbers(document, rate.origin.block) if digits == rate.quantity.text}
    labels = (label.text for label in rate.labels if label.tie != Tie.UNIT)
    if units == {""} and "%" not in fold(" ".join((rate.origin.title, *rate.origin.notes, rate.mark, *labels))):
        yield Doubt("The document prints no unit here; per cent is assumed, as the figure is a change.", LIKELY)


def _failed_formulas(facts: Sequence[Fact], document: Document) -> Iterator[Doubt]:
    """A sum or a ranking over a column in which a formula has no result."""
    table = next((table for table in document.tables if table.id == facts[0].origin.block), None)
    columns = {fact.place[1] for fact in facts if fact.place and fact.quantity}
    if table is None or len(facts) < 2 or len(columns) != 1:
        return
    column = table.columns[columns.pop()]
    failed = any(map(_FAILED_FORMULA.fullmatch, column.words()))
    lacking = f"formulas on {table.location.anchor} have no stored value"
    has_blanks = NO_CELL in column.codes[table.header_rows :]
    if failed or (has_blanks and any(lacking in warning for warning in document.warnings)):
        yield Doubt("A formula in this column has no result, so its row was left out.", LIKELY)


def _borrowed_unit(program: Program) -> Iterator[Doubt]:
    while not isinstance(program, Arithmetic) and (inner := getattr(program, "operand", None)):
        program = inner
    if isinstance(program, Arithmetic) and program.function not in ("ratio", "product"):
        leaves = [(leaf, leaf.quantity) for leaf in program.leaves() if leaf.quantity]
        named = {leaf.origin: quantity.unit for leaf, quantity in leaves if quantity.unit}
        # Within one table, a unit is often printed with the first number alone.
        bare = [quantity.text for leaf, quantity in leaves if not quantity.unit and leaf.origin not in named]
        if named and bare:
            unit = next(iter(named.values()))
            yield Doubt(f"No unit is printed for {', '.join(bare[:MAX_NAMED])}; “{unit}” is assumed.", OPEN)


def _accents(program: Program, by_source: dict[str, Document]) -> Iterator[Doubt]:
    """Polish is the language whose marks OCR confuses and no second recogniser checks."""
    for leaf in program.leaves()[:1]:
        image = by_source[leaf.origin.document].image_of(leaf.origin.block)
        is_pictured = image is not None and not image.source.lower().endswith("svg")
        if leaf.origin.language == "pl" and is_pictured and isinstance(program.run(), Words):
            yield Doubt(
                "These words were read from an image, so marks such as those of ł and ś may be wrong.", VERY_LIKELY
            )
