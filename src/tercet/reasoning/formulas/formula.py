"""Finds the formula that a question asks for, with the definitions that it gives on the way."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tercet.document import Period
from tercet.language.definitions.files import ENGLISH
from tercet.language.lexicon import in_language, section
from tercet.language.text import fold
from tercet.reasoning.formulas.parser import NoFormula, Parser, computes, has_content, with_operators
from tercet.reasoning.formulas.terms import LineItem, Named, Operation, Term, Timed, parts_of
from tercet.reasoning.formulas.tokens import Token, tokens_of
from tercet.reasoning.ratios import Ratios

ASKING_FOR_WORDS = frozenset(("who", "why", "which_year", "which_month", "which_time", "which_several", "which_place"))
OTHER_ASKING = frozenset((
    "greatest", "least", "fastest", "slowest", "more", "less", "faster", "slower", "either", "every", "trend",
    "respectively", "at_least", "at_most", "colour", "median", "not", "double",
))  # fmt: skip
"""Cues of a question that ranks, tests or lists."""
BEYOND_A_NAME = frozenset(("share", "than", "ratio", "rise", "fall", "reached", "count", "since", "before"))
"""Cues that ask for more than the item or ratio that stands beside them."""
ASKED = "asked"
"""The key of a definition that has no name."""


class Definition(NamedTuple):
    term: Term
    text: str


@dataclass(frozen=True)
class Formula:
    term: Term
    definitions: Mapping[str, Definition]
    """Those of the question, which go before the files'."""
    is_stated: bool
    """Whether the question says how to compute, so that a printed figure of that name may be another one."""

    set_aside: tuple[LineItem, ...]
    """Those that it names beside a ratio, as in "the quick ratio, using cash and receivables"."""

    @property
    def is_lookup(self) -> bool:
        """Whether it is one line item at one period."""
        parts = parts_of(self.term)
        return all(isinstance(part, LineItem) or (isinstance(part, Timed) and part.function == "at") for part in parts)


class _Sentence(NamedTuple):
    name: list[Token]
    """What stands before a definition; or all, if it has none."""
    formula: list[Token]
    asks: bool


def names_in(text: str, ratios: Ratios) -> dict[str, LineItem | Named]:
    """Returns the term of each folded name that the text holds. Of two, the ratio and the later entry count."""
    known, folded = section("equivalents"), fold(text).replace("_", " ")
    items = [
        (name, LineItem(name, key)) for key, own in ratios.items.items() for name in (*known.get(key, ()), *own.names)
    ]
    named = [(name, Named(key)) for key, ratio in ratios.ratios.items() for name in ratio.names]
    # Folding a Japanese name loads a converter, which no other question should wait for.
    letters = {*text.lower(), *folded}
    terms: list[tuple[str, LineItem | Named]] = [*items, *named]
    return {fold(name): term for name, term in terms if letters.issuperset(name.lower()) and fold(name) in folded}


def parse_definition(text: str, ratios: Ratios) -> Term:
    """Parses a formula of a ratio file, whose operators and line items are English."""
    with in_language(ENGLISH):
        return Parser(text, ratios).term(tokens_of(text, names_in(text, ratios)))


def formula_of(text: str, ratios: Ratios, subject: Collection[str], latest: Period | None) -> Formula | None:
    """Returns None for a question that neither computes nor names a known ratio or line item."""
    names = names_in(text, ratios)
    for sentence in _sentences(tokens_of(text, names, subject)):
        words = [token for token in sentence.name if token.kind in ("word", "name") or token.is_mark("margin")]
        is_known = words and isinstance(words[-1].value, Named)
        if sentence.formula and words and not is_known:
            said = fold(text[words[0].start : words[-1].end])
            names[said] = Named(said)
    try:
        return _formula(text, list(_sentences(tokens_of(text, names, subject))), Parser(text, ratios, latest))
    except NoFormula:
        return None


def _formula(text: str, sentences: list[_Sentence], parser: Parser) -> Formula | None:
    definitions = {
        _key(own): Definition(parser.term(own.formula), text[own.formula[0].start : own.formula[-1].end])
        for own in sentences
        if own.formula
    }
    naming = [own for own in sentences if own.formula or any(token.kind == "name" for token in own.name)]
    asking = next((own for group in (naming, sentences) for own in group if own.asks), next(iter(naming), None))
    if asking is None:
        return None
    cues = {token.value for token in (*asking.name, *asking.formula) if token.kind == "cue"}
    signs = [
        token
        for own in sentences
        for token in _flat([*own.name, *own.formula])
        if token.is_sign and token.kind == "operator"
    ]
    # One sign may be part of a label: "Asia / Pacific".
    is_stated = len(signs) > 1 or bool(definitions.keys() - {ASKED}) or (bool(definitions) and not asking.formula)
    if (cues & ASKING_FOR_WORDS and not (is_stated and "asking" in cues)) or (cues & OTHER_ASKING and not is_stated):
        return None
    term = _asked(asking, definitions, parser)
    if not definitions and (not _is_known(term) or (cues & BEYOND_A_NAME and not _moves(term))):
        return None
    if "earlier" in cues and not (isinstance(term, Timed) and (term.function != "at" or term.periods)):
        return None
    elsewhere = parser.periods([token for own in sentences for token in own.name])
    if not any(isinstance(part, Timed) and part.periods for part in parts_of(term)) and elsewhere:
        term = replace(term, periods=elsewhere) if isinstance(term, Timed) else Timed("at", term, elsewhere)
    if any(isinstance(part, Timed) and part.function == "at" and len(part.periods) > 1 for part in parts_of(term)):
        return None
    return Formula(term, definitions, is_stated, tuple(parser.set_aside))


def _asked(asking: _Sentence, definitions: dict[str, Definition], parser: Parser) -> Term:
    if asking.formula and _key(asking) == ASKED:
        return definitions[ASKED].term
    used = {part.key for own in definitions.values() for part in parts_of(own.term) if isinstance(part, Named)}
    unused = [key for key in definitions if key not in used]
    term = parser.phrase(asking.name, Named(unused[-1]) if unused else None)
    for part in parts_of(term):
        if isinstance(part, Named) and part.key not in definitions and ASKED in definitions:
            # "What is the quick ratio? Use (cash + receivables) / current liabilities."
            definitions[part.key] = definitions[ASKED]
    return term


def _is_known(term: Term) -> bool:
    return any(
        isinstance(part, Named | Operation) or (isinstance(part, LineItem) and part.key) for part in parts_of(term)
    )


def _moves(term: Term) -> bool:
    return isinstance(term, Timed) and term.function != "at" and len(term.periods) > 1


def _key(sentence: _Sentence) -> str:
    named = (
        token.value.key for token in reversed(sentence.name) if token.kind == "name" and isinstance(token.value, Named)
    )
    return next(named, ASKED)


def _flat(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in with_operators(tokens):
        yield from _flat(token.value) if token.kind == "group" else (token,)


def _opens_another(tokens: Sequence[Token]) -> bool:
    """Whether the first token ends a formula, since the question or another definition follows it."""
    if len(tokens) > 2 and isinstance(tokens[1].value, Named) and tokens[2].is_mark("defines") and tokens[2].is_sign:
        return tokens[0].kind in ("mark", "cue")
    if len(tokens) < 3 or not tokens[0].is_mark("comma"):
        return False
    kinds = [
        each.value if each.is_mark("defines", "comma", "stop") else each.kind
        for each in tokens[1:]
        if not each.is_mark("joint")
    ]
    return tokens[1].value == "asking" or (
        kinds[:2] in (["name", "defines"], ["word", "defines"]) and "operator" in kinds
    )


def _defines(tokens: Sequence[Token], at: int) -> bool:
    """After a ratio's name, a comma is enough."""
    is_named = any(isinstance(token.value, Named) for token in tokens[:at])
    return tokens[at].is_mark("defines") or (tokens[at].is_mark("comma") and is_named)


def _sentences(tokens: Sequence[Token]) -> Iterator[_Sentence]:
    ends = [at + 1 for at, token in enumerate(tokens) if token.is_mark("stop", "asks") or _opens_another(tokens[at:])]
    for start, end in zip([0, *ends], [*ends, len(tokens)], strict=True):
        own = with_operators(tokens[start:end])
        asks = any(token.is_mark("asks") or token.value == "asking" for token in own)
        first = next((at for at, token in enumerate(own) if token.kind == "operator"), None)
        defining = [at for at, token in enumerate(own[:first]) if _defines(own, at) and has_content(own[at:first])]
        is_bracketed = defining and any(
            each.kind == "group" and computes(each.value) for each in own[defining[-1] + 1 :][:1]
        )
        if first is None and not is_bracketed:
            yield _Sentence(own, [], asks)
        else:
            cut = defining[-1] + 1 if defining else 0
            yield _Sentence(own[:cut], own[cut:], asks)
