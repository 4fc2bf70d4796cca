"""Cuts the text of a formula into tokens: names, periods, numbers, operators, brackets and other words."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from tercet.language.lexicon import phrase_pattern
from tercet.language.numbers import count_pattern, decimals, find_quantities, parse_count
from tercet.language.periods import find_periods
from tercet.language.text import HAN_AND_KANA, fold, is_unspaced
from tercet.language.units import unit_pattern
from tercet.language.words import WEAK_WEIGHT, cues_of, words_of
from tercet.programs.results import Number
from tercet.reasoning.formulas.terms import LineItem, Named

Kind = Literal["name", "period", "years", "number", "operator", "mark", "cue", "word", "group"]
MAX_DEPTH = 12
"""Of brackets."""
OPERATORS = {"plus": "sum", "minus": "difference", "times": "product", "over": "ratio", "share_of": "share"}
"""From the keys of the language files' `formula` to the programs' functions."""
MARKS = ("ratio_of", "sum_of", "gap_between", "defines", "margin", "per_head", "joint")
_SIGNS = {"+": "sum", "-": "difference", "*": "product", "×": "product", "/": "ratio", "÷": "ratio"}
_SIGN = re.compile(
    rf"[*×÷]|(?<!\d)\+|\+(?= ?[\w(])|(?<=[ )])-(?=[ (])|(?<=[{HAN_AND_KANA}])-|(?<=[ ){HAN_AND_KANA}])/|/(?=[ (])"
)
_PUNCTUATION = {
    "open": r"[(\[]", "close": r"[)\]]", "defines": r"[=:]", "comma": r"[,、]", "asks": r"\?",
    "stop": r"[;!。]|\.(?= |$)",
}  # fmt: skip


@dataclass(frozen=True)
class Token:
    kind: Kind
    start: int
    end: int
    value: Any
    """A name's term, a period, a number, an operator's function, a mark's or cue's key, a word, or a group's tokens."""
    is_sign: bool = False

    def is_mark(self, *keys: str) -> bool:
        return self.kind == "mark" and self.value in keys


def tokens_of(text: str, names: Mapping[str, LineItem | Named], subject: Collection[str] = ()) -> list[Token]:
    """`names` is by folded text. Grammar is left out, and so is `subject`: the words for whose report it is."""
    free, tokens = [True] * len(text), []

    def claim(found: Iterator[Token]) -> None:
        for token in found:
            if all(free[token.start : token.end]):
                free[token.start : token.end] = [False] * (token.end - token.start)
                tokens.append(token)

    folded = fold(text).replace("_", " ")
    claim(_names(folded, names))
    claim(_between_names(folded, list(tokens)))
    ends = {edge for token in tokens for edge in (token.start - 1, token.end)}
    claim(
        Token("cue", cue.start, cue.end, "earlier") for cue in cues_of(text) if cue.key in ("over_year", "over_month")
    )
    claim(_asking(text))
    # "2021 days payable" is no count of days.
    unnamed = "".join(letter if is_free else "·" for letter, is_free in zip(text, free, strict=True))
    claim(_periods(unnamed))
    claim(Token("mark", *found.span(), "") for found in re.finditer(r"\w+", folded) if found[0] in subject)
    claim(_phrases(folded))
    claim(_numbers(text))
    claim(Token("operator", *found.span(), _SIGNS[found[0]], True) for found in _SIGN.finditer(folded))
    # Beside a name even a bare stroke computes: "capex/revenue".
    tight = (found for found in re.finditer("/", folded) if found.start() in ends)
    claim(Token("operator", *found.span(), _SIGNS[found[0]], True) for found in tight)
    claim(
        Token("mark", *found.span(), key, True)
        for key, sign in _PUNCTUATION.items()
        for found in re.finditer(sign, folded)
    )
    claim(Token("cue", cue.start, cue.end, cue.key) for cue in cues_of(text))
    idle = (phrase_pattern("formula", "filler"), unit_pattern(), phrase_pattern("glossary", "quarter", "month", "year"))
    claim(Token("mark", *found.span(), "") for pattern in idle for found in pattern.finditer(folded))
    words = words_of(text, [(token.start, token.end) for token in tokens])
    content = (word for word in words if word.weight > WEAK_WEIGHT and not parse_count(word.text))
    claim(Token("word", word.start, word.end, word) for word in content)
    return _grouped(iter(sorted((each for each in tokens if each.value != ""), key=lambda each: each.start)))


def _names(folded: str, names: Mapping[str, LineItem | Named]) -> Iterator[Token]:
    """From left to right, and the longest at each place."""
    present = sorted((name for name in names if name in folded), key=len, reverse=True)
    pattern = "|".join(
        re.escape(name) if _runs_on(name) else rf"(?<![^\W\d]){re.escape(name)}s?(?![^\W\d])" for name in present
    )
    found = re.finditer(pattern or "(?!)", folded)
    return (Token("name", *each.span(), names.get(each[0]) or names[each[0][:-1]]) for each in found)


def _between_names(folded: str, names: Sequence[Token]) -> Iterator[Token]:
    """The "to" of "debt to assets" divides, and the "ratio" of "inventory turnover ratio" says nothing more."""
    is_opened = phrase_pattern("formula", "ratio_of", "sum_of", "gap_between").search(
        folded, 0, names[0].start if names else 0
    )
    joint = re.compile(
        rf"[ -]({phrase_pattern('formula', 'to').pattern})[ -](?:{phrase_pattern('cues', 'mean').pattern} )?"
    )
    divided = set()
    for left, right in () if is_opened else pairwise(names):
        if found := joint.fullmatch(folded, left.end, right.start):
            divided.add(right)
            yield Token("operator", *found.span(1), "ratio")
    for name in (name for name in names if isinstance(name.value, Named) or name in divided):
        if word := phrase_pattern("formula", "ratio").match(folded, name.end + folded.startswith(" ", name.end)):
            yield Token("mark", *word.span(), "")


def _runs_on(name: str) -> bool:
    return is_unspaced(name) or "가" <= name[0] <= "힣"


def _asking(text: str) -> Iterator[Token]:
    """The "is" of "what is" defines nothing, and the "times" of "how many times" multiplies nothing."""
    for cue in cues_of(text):
        is_operator = phrase_pattern("formula").fullmatch(fold(text[cue.start : cue.end]))
        if cue.key in ("what", "amount"):
            yield Token("cue", cue.start, cue.end, "asking")
        elif cue.key in ("ratio", "every") and not is_operator:
            yield Token("cue", cue.start, cue.end, cue.key)


def _periods(text: str) -> Iterator[Token]:
    spans = find_periods(text)
    for span in spans:
        # The "year-end" of "year-end 2022" is no period of its own.
        is_idle = span.year_offset == 0 and any(other.period.year for other in spans)
        yield Token("mark", span.start, span.end, "") if is_idle else Token("period", span.start, span.end, span)


def _phrases(folded: str) -> Iterator[Token]:
    """The longest first, so that "as a percent of" goes before "as"."""
    found = [
        Token("operator", *each.span(), OPERATORS[key]) if key in OPERATORS else Token("mark", *each.span(), key)
        for key in (*OPERATORS, *MARKS)
        for each in phrase_pattern("formula", key).finditer(folded)
    ]
    for each in re.finditer(rf"({count_pattern()})[ -]?{phrase_pattern('formula', 'years').pattern}(?! ends)", folded):
        found.append(Token("years", *each.span(), parse_count(each[1])))
    # One character of Chinese is an operator only where it is no part of a word, as 加 is of 增加.
    words = [word for word in words_of(folded) if len(word.text) > 1]
    for token in sorted(found, key=lambda token: token.start - token.end):
        if token.end - token.start > 1 or not any(word.start <= token.start < word.end for word in words):
            yield token


def _numbers(text: str) -> Iterator[Token]:
    for span in find_quantities(text):
        quantity, start = span.quantity, span.start
        # The bracket of "(1 - tax rate)" and the sign of "revenue -500" are the formula's.
        start += len(text[start : span.end]) - len(text[start : span.end].lstrip("(+-− "))
        number = Number(abs(quantity.value), quantity.unit, quantity.scale, decimals(quantity))
        yield Token("number", start, span.end - text[start : span.end].endswith(")"), number)


def _grouped(tokens: Iterator[Token], depth: int = 0) -> list[Token]:
    own: list[Token] = []
    for token in tokens:
        if token.is_mark("close") and depth:
            return [*own, token]
        if token.is_mark("open") and depth < MAX_DEPTH:
            inner = _grouped(tokens, depth + 1)
            own.append(Token("group", token.start, max([token.end, *(each.end for each in inner)]), inner))
        else:
            own.append(token)
    return own
