"""Takes a question apart: what is asked, where to look, and the form that the answer should have.

A role to play, thanks and the like are left out. They are no subject matter, so no document can lack them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tercet.language.detection import UNKNOWN_LANGUAGE, detect_language
from tercet.language.layout import Numbered, numbered_in
from tercet.language.lexicon import in_language, meaning, per_language, phrase_pattern, section
from tercet.language.numbers import count_pattern, parse_count
from tercet.language.periods import find_periods
from tercet.language.text import fold
from tercet.language.units import BASIS_POINTS, PERCENT, Unit, parse_unit, unit_pattern
from tercet.language.words import WEAK_WEIGHT, cues_of, words_of

MAX_DECIMALS, MAX_PAGES, MIN_SCALE = 9, 20, 1000
ISO_DATE = "yyyy-mm-dd"
ASKING = ("what", "which", "amount", "who", "why", "how", "which_year", "which_month", "which_time", "which_several")
"""Cues."""
_NAMED_DECIMALS = {"whole": 0, "tenths": 1, "hundredths": 2}
_CLAUSE_END = re.compile(r"[?!;:,](?= |$)|(?<!\b[a-z])(?<!\binc)\.(?= |$)|[。、]|(?<=[^\x00-\x7f])[?!;:,]")
_SENTENCE_END = re.compile(r"[?!。]|\.(?= |$)")
_ASIDE = re.compile(r" ?\([^()]*\)")

Span = tuple[int, int]


@dataclass(frozen=True)
class Where:
    """The places that a question says to look in."""

    pages: tuple[int, ...] = ()
    blocks: tuple[Numbered, ...] = ()
    statements: tuple[str, ...] = ()
    """Keys of the language files' `statements`."""


@dataclass(frozen=True)
class Form:
    decimals: int | None = None
    unit: Unit | None = None
    """A scale, percent or basis points."""
    unit_text: str = ""
    iso_dates: bool = False


@dataclass(frozen=True)
class Request:
    text: str
    """What is asked."""
    language: str
    without_places: str
    """The same, for a document that has the places named. In another they may be what is asked about."""
    where: Where = field(default_factory=Where)
    form: Form = field(default_factory=Form)


class _Instruction(NamedTuple):
    span: Span
    kind: str
    """A field of `Where` or of `Form`."""
    value: object


def parse_request(text: str, hint: str = UNKNOWN_LANGUAGE) -> Request:
    """`hint` is the language to assume where the text does not show one."""
    language = detect_language(text, hint)
    with in_language(language):
        folded = fold(text)
        found = [*_roundings(folded), *_places(text, folded)]
        scales = list(_scales(folded))
        dropped = list(_surroundings(text, folded, [*found, *scales]))
        found += [each for each in scales if _is_introduced(folded, each.span) or _is_within(each.span, dropped)]
        found = [each for each in found if each.kind != "statements" or _is_a_place(folded, each.span, dropped)]
        forms = [each.span for each in found if each.kind == "decimals"]
        places = [_with_preposition(folded, each.span) for each in found if each.kind not in ("decimals", "unit")]
        form = _form(text, found, " ".join(text[slice(*span)] for span in dropped))
    asked = _without(text, [*dropped, *forms]) or text
    return Request(asked, language, _without(text, [*dropped, *forms, *places]) or asked, _where(found), form)


def _where(found: list[_Instruction]) -> Where:
    def all_of(kind: str) -> tuple:  # type: ignore[type-arg]
        return tuple(dict.fromkeys(each.value for each in found if each.kind == kind))

    return Where(all_of("pages"), all_of("blocks"), all_of("statements"))


def _form(text: str, found: list[_Instruction], instructions: str) -> Form:
    decimals = next((each.value for each in found if each.kind == "decimals" and isinstance(each.value, int)), None)
    if scale := next((each for each in found if isinstance(each.value, Unit)), None):
        return Form(decimals, parse_unit(said := text[slice(*scale.span)]), said)
    unit = Unit(PERCENT) if _says_percent(fold(instructions)) else None
    return Form(decimals, unit, iso_dates=ISO_DATE in fold(text))


def _says_percent(folded: str) -> bool:
    return any(phrase_pattern(name, PERCENT).search(folded) for name in ("instructions", "units"))


def _roundings(folded: str) -> Iterator[_Instruction]:
    for found in _rounding_pattern().finditer(folded):
        if named := found["named"]:
            yield _Instruction(found.span(), "decimals", _NAMED_DECIMALS.get(meaning("instructions", named) or ""))
            continue
        count = parse_count(found["before"] or found["after"])
        # "Three places" may be towns.
        is_plain = found["lead"] or phrase_pattern("instructions", "decimals").search(found[0])
        if is_plain and count is not None and count <= MAX_DECIMALS:
            yield _Instruction(found.span(), "decimals", count)


@per_language()
def _rounding_pattern() -> re.Pattern[str]:
    decimals, named = (
        phrase_pattern("instructions", *keys).pattern for keys in (["decimals", "loosely"], _NAMED_DECIMALS)
    )
    lead = rf"(?P<lead>{phrase_pattern('instructions', 'rounding').pattern}(?: \w+){{0,4}}? )?"
    count, gap = count_pattern(), r"(?:[ -]\w{1,8})??[ -]?"
    forms = rf"(?P<named>{named})|(?P<before>{count}){gap}{decimals}|{decimals}{gap}(?P<after>{count})"
    return re.compile(rf"{lead}(?:{forms})")


def _scales(folded: str) -> Iterator[_Instruction]:
    for found in unit_pattern().finditer(folded):
        unit = parse_unit(found[0])
        is_of_a_number = re.search(rf"(?:\d|{count_pattern()}|\bper|/)[ -]?$", folded[: found.start()])
        is_finer = unit and (unit.scale >= MIN_SCALE or unit.kind == BASIS_POINTS)
        if is_finer and not is_of_a_number and not folded[found.end() :][:1].isdigit():
            yield _Instruction(found.span(), "unit", unit)


def _is_introduced(folded: str, span: Span) -> bool:
    """By "in", by "how many", or by a bracket."""
    before = folded[: span[0]].rstrip()
    asks = any(cue.key == "amount" and cue.end == len(before) for cue in cues_of(folded))
    return asks or bool(re.search(rf"(?:{phrase_pattern('layout', 'unit_intro').pattern}|[(,])$", before))


def _places(text: str, folded: str) -> Iterator[_Instruction]:
    page, to = phrase_pattern("instructions", "page").pattern, phrase_pattern("period_joints", "to").pattern
    number = r"(?<![\d.,])(\d{1,3})(?![.,]?\d)"
    yield from (
        _Instruction(each.span(), "pages", 1) for each in phrase_pattern("instructions", "cover").finditer(folded)
    )
    for found in re.finditer(rf"{page} ?{number}(?: ?{to} ?{number})?|{number} ?(?![a-z]){page}", folded):
        first = int(found[1] or found[3])
        for own in range(first, max(first, int(found[2] or 0)) + 1)[:MAX_PAGES]:
            yield _Instruction(found.span(), "pages", own)
    yield from (_Instruction(span, "blocks", block) for span, block in numbered_in(text))
    for key in section("statements"):
        yield from (
            _Instruction(found.span(), "statements", key)
            for found in phrase_pattern("statements", key).finditer(folded)
        )


def _is_a_place(folded: str, span: Span, dropped: list[Span]) -> bool:
    """The size "of the balance sheet" is subject matter."""
    return _is_within(span, dropped) or _with_preposition(folded, span) != span


def _with_preposition(folded: str, span: Span) -> Span:
    looking = phrase_pattern("instructions", "looking").pattern
    qualifier = phrase_pattern("instructions", "statement_kind").pattern
    found = re.search(rf"{looking} ?(?:the )?(?:{qualifier} ?)?$", folded[: span[0]])
    return (found.start(), span[1]) if found else span


def _surroundings(text: str, folded: str, found: list[_Instruction]) -> Iterator[Span]:
    """Yields the clauses and brackets that only instruct or address the one who answers."""
    spans = [each.span for each in found]
    asides = [aside.span() for aside in _ASIDE.finditer(folded)]
    for aside in asides:
        is_percent = _says_percent(folded[slice(*aside)])
        if (is_percent or any(_is_within(span, [aside]) for span in spans)) and not _content(text, aside, spans):
            yield aside
    ends = [end.end() for end in _CLAUSE_END.finditer(folded) if not _is_within(end.span(), asides)]
    clauses = [(start, end) for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]
    kept = _asking(text, folded, clauses, spans)
    addressing = phrase_pattern("instructions", "role", "address")
    for clause in clauses:
        kinds = {each.kind for each in found if _is_within(each.span, [clause])}
        # A clause may name a figure or a scale and go on to say what is asked about.
        is_bare = bool(kinds) and _content(text, clause, spans) <= 1
        instructs = addressing.search(folded, *clause) or kinds & {"decimals", "statements"} or is_bare
        only_form = _says_percent(folded[slice(*clause)]) and not _content(text, clause, spans)
        if clause not in kept and (instructs or only_form):
            yield clause


def _asking(text: str, folded: str, clauses: list[Span], spans: list[Span]) -> list[Span]:
    """The clauses that ask, date or define. If none asks, the one that says most is taken to."""
    content = {clause: _content(text, clause, spans) for clause in clauses}
    first_cues = {clause: {cue.key for cue in cues_of(folded[slice(*clause)].strip())[:1]} for clause in clauses}
    # "When" and "who" also join clauses.
    cued = [clause for clause in clauses if first_cues[clause] & set(ASKING) - {"which_time", "who"}]
    marked = [clause for clause in clauses if folded[clause[1] - 1] == "?"]
    if marked:
        cued = [clause for clause in cued if _SENTENCE_END.findall(folded, clause[1] - 1)[:1] == ["?"]]
    if not cued:
        cued = [
            clause
            for clause in clauses
            if first_cues[clause] & set(ASKING) and not (marked and clause[0] >= marked[-1][1])
        ]
    asking = [clause for clause in (*cued, *marked) if content[clause]]
    unroled = [clause for clause in clauses if not phrase_pattern("instructions", "role").search(folded, *clause)]
    dated = [clause for clause in clauses if find_periods(text[slice(*clause)])]
    computing = re.compile(rf"[+*/÷×=]|{phrase_pattern('formula', 'plus', 'minus', 'over', 'share_of').pattern}")
    opening = re.compile(rf" ?{phrase_pattern('instructions', 'address', 'rounding').pattern}")
    plain = (clause for clause in unroled if content[clause] > 1 and not opening.match(folded, clause[0]))
    defining = [clause for clause in plain if computing.search(folded, *clause)]
    telling = [clause for clause in dated if content[clause] > 1]
    return [*(asking or telling or sorted(unroled or clauses, key=content.__getitem__)[-1:]), *dated, *defining]


def _content(text: str, clause: Span, instructions: list[Span]) -> int:
    """Counts the words that are neither grammar nor part of an instruction."""
    folded = fold(text)
    vocabulary = (phrase_pattern("instructions"), phrase_pattern("units", PERCENT))
    skipped = [*instructions, *(found.span() for pattern in vocabulary for found in pattern.finditer(folded))]
    return sum(word.weight > WEAK_WEIGHT for word in words_of(text, skipped) if clause[0] <= word.start < clause[1])


def _is_within(span: Span, others: list[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


def _without(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    left = "".join(" " if _is_within((at, at + 1), spans) else letter for at, letter in enumerate(text))
    left = re.sub(r"\s*[,，]?\s+(?=[?？.。,，)])|[(\[]\s*[)\]]", "", left)
    return " ".join(left.split()).strip(" ,，:：.。") if any(map(str.isalnum, left)) else ""
