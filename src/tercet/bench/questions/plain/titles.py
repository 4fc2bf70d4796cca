"""Finds the titles that a question may cite: those that are short, whole, and of one table or chart only."""

import re
from collections.abc import Iterable
from itertools import pairwise

from tercet.bench.questions.plain.dating import has_year
from tercet.bench.questions.plain.doubts import LAID_OUT, breaks_off, is_garbled
from tercet.bench.questions.plain.label_faults import has_notation
from tercet.bench.questions.plain.peers import filled_rows
from tercet.bench.questions.templates import Templates
from tercet.document import Chart, Document, Heading, Table
from tercet.facts.headers import FOOTNOTE_MARK, naming_words, read_header
from tercet.facts.index import squeezed
from tercet.language.layout import is_continuation, is_note, is_total, parse_caption, split_part_marker
from tercet.language.periods import without_periods
from tercet.language.text import is_unspaced
from tercet.language.units import parse_unit

MAX_WORDS, MAX_UNSPACED = 12, 15
"""Of a line that was taken for a title because of where it stands: in words, and in characters."""
DECLARED = 2
"""How many times as long a numbered caption or a survey's question may be, as its ends are known."""

MAX_CAPITALS = 7
"""Words of a title in capitals, in which no change of case shows where a second line began."""
MIN_STACKED = 3
"""Words of a title that may have run into another."""

_ASIDES = re.compile(
    r"\s*(?:\(\s*n ?= ?[\d,. ]*\)|\bn ?= ?[\d,.]+|\((?:\d|[*⁰-⁹¹²³ ]*|notes? [\d, ]+)\))|[*†¹²³⁴]+$|^# ", re.IGNORECASE
)
"""A sample's size, the marks of notes, and the sign of a count."""
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)+\.?|[A-Z]\.|[IVX]+\.|\([a-z]\):?)\s+")
_QUESTION = re.compile(r"(?:^|(?<=[.:–] ))[^.:?–]+\?")
_SENTENCE_END = re.compile(r"[?。]|[a-z]{4}\. ")
_DEBRIS = re.compile(r"[·|•*]|\d ?%|\d[.,]\d|\.\.\.|…")
_LOOSE_ENDS = " ,，、:：;；–—/•·"


def clean_label(label: str) -> str:
    """Removes a label's numbering, a known unit, and the marks of notes."""
    label = _ASIDES.sub("", FOOTNOTE_MARK.sub("", split_part_marker(label)[1]))
    header = read_header(label)
    name = label if header.is_index or not header.name else header.name
    return "" if parse_unit(name.strip("()（）[] ")) else " ".join(name.split()).strip(_LOOSE_ENDS)


def citable_titles(document: Document, templates: Templates, common_words: set[str]) -> dict[str, str]:
    """Returns each title that can be cited, by the id of its table or chart."""
    blocks = [block for block in document.blocks if isinstance(block, Table | Chart)]
    titles = {block.id: _own_title(block, document, templates) for block in blocks}
    keys = {block: squeezed(title) for block, title in titles.items()}

    def is_unique(block: Table | Chart) -> bool:
        namesakes = (other for other in blocks if other is not block and keys[other.id].startswith(keys[block.id]))
        return all(keys[other.id] == keys[block.id] and _are_breakdowns(block, other) for other in namesakes)

    return {
        block.id: title
        for block in blocks
        if _is_title(title := titles[block.id], block, templates)
        and not _is_fused(title, common_words)
        and not (document.format in LAID_OUT and _is_stacked(title, block, titles.values()))
        and is_unique(block)
    }


def _are_breakdowns(first: Table | Chart, second: Table | Chart) -> bool:
    """Whether two tables give the same undated columns for different rows, as by region and by age."""
    if not (isinstance(first, Table) and isinstance(second, Table)):
        return False
    columns = [[each.column_path(at) for at in range(each.header_columns, each.width)] for each in (first, second)]
    rows = [{each.row_path(row)[-1] for row in filled_rows(each)} for each in (first, second)]
    is_dated = any(has_year(" ".join(path)) for path in columns[0])
    return columns[0] == columns[1] and not is_dated and all(map(is_total, rows[0] & rows[1]))


def _own_title(block: Table | Chart, document: Document, templates: Templates) -> str:
    """The caption without its number, its unit, its publisher and the headline of its page."""
    printed = found.text if (found := parse_caption(block.caption)) else block.caption
    if len(questions := _QUESTION.findall(printed)) == 1 and questions[0].lstrip()[0].isupper():
        # What a survey asked says best what its figures are.
        return clean_label(_from_its_own_line(questions[0].strip(), block, document))
    printed = templates.pattern("untitled").sub("", _NUMBERING.sub("", printed))
    return _without_headline(clean_label(printed).rstrip("."), block, document, templates)


def _from_its_own_line(question: str, block: Table | Chart, document: Document) -> str:
    """Cuts off the headings that stood above a survey's question and have run into it."""
    for heading in document.blocks:
        if isinstance(heading, Heading) and heading.location.page == block.location.page and " " in heading.text:
            opening, mark, _ = heading.text.partition("?")
            if mark and opening[:1].isupper() and question.endswith(opening + mark):
                return opening + mark
    return question


def _without_headline(caption: str, block: Table | Chart, document: Document, templates: Templates) -> str:
    first, *others = caption.split(" – ")
    if first.endswith(("...", "…")):
        return caption  # The labels complete this sentence, and mean nothing without it.
    if others and templates.pattern("headline").search(first):
        first, *others = others
    # A last part that opens with a figure only counts the respondents, and one in brackets gives a unit.
    others = [each for each in others if not each.startswith(("(", "（"))]
    caption = " – ".join([first, *(each for each in others if has_year(each) or not each[:1].isdigit())])
    for heading in document.blocks:
        if isinstance(heading, Heading) and heading.location.page == block.location.page and " " in heading.text:
            rest = caption.removeprefix(heading.text).strip(_LOOSE_ENDS)
            if rest != caption and rest[:1].isupper():
                is_running = sum(table.caption.startswith(heading.text) for table in document.tables) > 1
                is_headline = (is_running or isinstance(block, Chart)) and len(rest.split()) > 2
                return rest if is_headline else f"{heading.text.strip(_LOOSE_ENDS)}: {rest}"
    return caption


def _is_title(title: str, block: Table | Chart, templates: Templates) -> bool:
    is_question, rest = title.endswith("?"), without_periods(title).strip()
    size = len(rest) / MAX_UNSPACED if is_unspaced(title) else len(rest.split()) / MAX_WORDS
    if size > (DECLARED if is_question or block.number or parse_caption(block.caption) else 1):
        return False
    if not naming_words(title) or title[0].isdigit() > has_year(title[:9]) or title[0].islower() or is_note(title):
        return False
    if isinstance(block, Chart) and " " not in title and not is_unspaced(title):
        # A lone word above a chart is more often the title of its axis.
        return bool(templates.pattern("measure").search(title))
    is_cut = is_garbled(title) or is_continuation(title) or breaks_off(title) or templates.pattern("cut").search(title)
    # A survey's chart often has no title but its message.
    is_message = isinstance(block, Chart) and all(series.unit == "%" for series in block.series)
    is_sentence = not (is_question or is_message) and templates.pattern("headline").search(title)
    has_debris = _DEBRIS.search(rest) or len(re.findall(r"\d+", rest)) > 3 or len(_SENTENCE_END.findall(title)) > 1
    return not (is_cut or is_sentence or has_debris or has_notation(title))


def _is_fused(title: str, common_words: set[str]) -> bool:
    """Whether two lines have run together, as a change of case in the middle shows."""
    words = title.split()
    if len(words) > 3 and all(word.isupper() for word in words[:3]) and words[-1].islower():
        return True
    # A headline with capitals throughout, and then a subtitle without them.
    capitals = [at for at, word in enumerate(words[1:], 1) if word.istitle() and word.lower() in common_words]
    if len(capitals) > 2 and sum(word.islower() and bool(naming_words(word)) for word in words[capitals[2] :]) > 1:
        return True
    return any(
        earlier.isalpha() and earlier.islower() and naming_words(earlier) and later.istitle() and len(earlier) > 3
        for earlier, later in pairwise(words)
        if later.lower() in common_words
    )


def _is_stacked(title: str, block: Table | Chart, titles: Iterable[str]) -> bool:
    """Whether an unnumbered title may be a section's heading and a table's own, read as one line.

    It then repeats a word, opens with the whole of another title, or is long and all in capitals.
    """
    if block.number or parse_caption(block.caption) or title.endswith("?") or is_unspaced(title):
        return False
    words = [word.text for word in naming_words(title) if word.text.isalpha()]
    goes_on = any(len(other.split()) >= MIN_STACKED and title.startswith(f"{other} ") for other in titles)
    return len(set(words)) < len(words) or goes_on or (title.isupper() and len(title.split()) > MAX_CAPITALS)
