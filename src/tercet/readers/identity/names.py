"""Finds the names of companies and public bodies in a text, by their capitals and by words such as "Ltd"."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from string import digits
from typing import NamedTuple

from tercet.language.lexicon import in_force, per_language, phrase_pattern, section
from tercet.language.text import MARKS, UNSPACED, fold, is_unspaced
from tercet.language.words import is_stop_word

MAX_WORDS = 8
MAX_UNSPACED = 16
"""Characters."""
MAX_ARTICLE = 3
"""Letters."""
STEADY = 0.6
"""A name without capitals takes in one more word or character while it keeps this share of its mentions."""
_TOKEN = re.compile(rf"[^\W{UNSPACED}]+(?:[.&'’/-][^\W{UNSPACED}]+)*|\S")
_PIECE = re.compile(rf"[ァ-ヺー]+|[{UNSPACED}]|(?:[^\W\d{UNSPACED}]|[{MARKS}])+")
_CASELESS = re.compile("[\u0600-\u0e7f\u3040-\u9fff\uac00-\ud7a3]")
_LISTED = re.compile(
    r"\.? ?[(（](?:[A-Z]{3,6}(?:, | ?/ ?| & | and )){0,3}"
    r"(?:(?:Nasdaq|Euronext|NYSE|TSX)[A-Za-z -]{0,20}|B3|[A-Z]{3,6}) ?[:：] ?[A-Z]"
    r"|\.? ?[(（](?:\d{5,6}[)）]|\d{3,6}[. ][A-Z]{1,2}\b)"
    r"| ?\([A-Z]{2,8}(?: (?!AG|SA|SE|NV)[A-Z]{2}|\.[A-Z]{1,2})\)| ?(?<!\d)\d{4,6}\.[A-Z]{2}\b| (?:NYSE|NASDAQ) ?:"
)
"""A stock's ticker, after the company's name."""
_VALUE = re.compile(r"[ :：】]+([^\n]+)")
_LONE_TICKER = re.compile(r"\(?(?:NAS|NASDAQ|Nasdaq|NYSE?|LSE|TSX|ASX|NSE|BSE) ?: ?([A-Z]{2,10})\)?")


class Kind(Enum):
    LISTED_COMPANY = auto()
    COMPANY = auto()
    BODY = auto()
    PLACE = auto()
    COUNTRY = auto()
    OTHER = auto()


COMPANIES = (Kind.COMPANY, Kind.LISTED_COMPANY)


class Name(NamedTuple):
    text: str
    kind: Kind


def names_in(text: str, context: str) -> Iterator[Name]:
    """Yields the names in a text. The context, the report's text, shows where a name without capitals begins."""
    for start, end in _capitalised_runs(text):
        name = _classified(text[start:end].strip(), is_listed=bool(_LISTED.match(text, end)))
        if name.kind in COMPANIES and in_force()[0].head.get("capital_nouns"):
            # Where all nouns have capitals, "Umsatz der Acme AG" is one run.
            name = name._replace(text=re.split(r" [a-zü]{3} ", name.text)[-1])
        yield name
    if _CASELESS.search(text):
        yield from _caseless_names(text, context)


def labelled_names(cover: str) -> Iterator[Name]:
    """Yields the companies that a cover names after a label such as "Company name", or by a ticker on its own line."""
    for label in phrase_pattern("identity", "name_label").finditer(fold(cover)):
        value = _VALUE.match(cover, label.end())
        line = value[1].strip() if value else ""
        name = line.partition(" ")[0] if is_unspaced(line[:1]) else line
        if name and len(name.split()) <= MAX_WORDS and len(name) <= 4 * MAX_UNSPACED:
            yield Name(name, Kind.LISTED_COMPANY)
    tickers = filter(None, map(_LONE_TICKER.fullmatch, cover.splitlines()))
    yield from (Name(ticker[1], Kind.LISTED_COMPANY) for ticker in tickers)


def without_legal_form(name: str) -> str:
    """Returns what a company is called for short: "Acme" for "Acme Holdings, Inc."."""
    folded = fold(name)
    before = phrase_pattern("identity", "company_before").match(folded)
    start = before.end() if before else 0
    after = phrase_pattern("identity", "company_after").search(folded, start + 2)
    return name[start : after.start() if after else None].strip(' ,.&«»"') or name


def initials_of(folded_name: str) -> str:
    joint = phrase_pattern("identity", "name_joints")
    return "".join(word[0] for word in re.findall(r"\w+", folded_name) if not joint.fullmatch(word))


def count_mentions(folded_name: str, folded: str) -> int:
    """Counts whole words in scripts with capitals. In the others, endings and particles join a name."""
    if folded_name not in folded or is_unspaced(folded_name) or folded_name.upper() == folded_name:
        return folded.count(folded_name)
    return len(re.findall(rf"{re.escape(folded_name)}(?<!\w{re.escape(folded_name)})(?!\w)", folded))


def _capitalised_runs(text: str) -> Iterator[tuple[int, int]]:
    joint, legal_form = phrase_pattern("identity", "name_joints"), phrase_pattern("identity", "company_after")
    as_listed = section("identity").get("company_after", ())
    run: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        word = fold(token[0])
        precedes_legal_form = run and legal_form.match(fold(text[token.end() : token.end() + 20]).lstrip(" ,"))
        is_legal_form = bool(run and legal_form.fullmatch(word) and (token[0][0].isupper() or token[0] in as_listed))
        if token[0].lstrip(digits)[:1].isupper() or is_legal_form:
            is_part = bool(run) or not (joint.fullmatch(word) or _is_article(token[0]))
            run += [token] * is_part
            if not is_legal_form or precedes_legal_form:
                continue
        elif run and (joint.fullmatch(word) or word in '«"' or (word == "," and precedes_legal_form)):
            continue
        if 0 < len(run) <= MAX_WORDS:
            yield run[0].start(), run[-1].end() + (word == "»")
        run = []
    if 0 < len(run) <= MAX_WORDS:
        yield run[0].start(), run[-1].end()


def _is_article(word: str) -> bool:
    """Whether a word, as in "El INEGI", has its capital only because it opens a sentence."""
    return len(word) <= MAX_ARTICLE and word.istitle() and is_stop_word(fold(word))


def _classified(name: str, is_listed: bool) -> Name:
    name = re.sub(r"['’][sS]\b.*", "", name)
    folded = fold(name)
    if is_listed:
        return Name(name, Kind.LISTED_COMPANY)
    short = without_legal_form(name)
    # "Report of the Group" names no company.
    if short != name and not phrase_pattern("identity", "name_joints").fullmatch(fold(short).rpartition(" ")[2]):
        return Name(name, Kind.COMPANY)
    is_body = " " in name and phrase_pattern("identity", "body").search(folded)
    return Name(name, Kind.BODY if is_body else Kind.OTHER)


def _caseless_names(text: str, context: str) -> Iterator[Name]:
    for ticker in _LISTED.finditer(text):
        if name := _grown(text, ticker.start(), ticker.start(), context, is_leftwards=True):
            yield Name(name, Kind.LISTED_COMPANY)
    for pattern, kind, is_leftwards in _markers():
        for found in pattern.finditer(fold(text)):
            if _CASELESS.search(found[0]) and (name := _grown(text, *found.span(), context, is_leftwards)):
                yield Name(name, kind)


@per_language()
def _markers() -> list[tuple[re.Pattern[str], Kind, bool]]:
    """The words that mark a name, each with the kind of name and whether the rest of it comes first."""
    keys = {"company_after": Kind.COMPANY, "company_before": Kind.COMPANY, "body": Kind.BODY, "body_before": Kind.BODY}
    return [(phrase_pattern("identity", key), kind, not key.endswith("before")) for key, kind in keys.items()]


def _grown(text: str, start: int, end: int, context: str, is_leftwards: bool) -> str:
    """Extends a marker by the letters beside it, for as long as the context mostly repeats them with it."""
    side = (max(0, start - 4 * MAX_UNSPACED), start) if is_leftwards else (end, end + 4 * MAX_UNSPACED)
    pieces = [*_PIECE.finditer(text, *side)][:: -1 if is_leftwards else 1]
    name, mentions, letters = "", 0, 0
    for piece in pieces[: MAX_UNSPACED if is_unspaced(text) else MAX_WORDS // 2]:
        gap = text[piece.end() : start] if is_leftwards else text[end : piece.start()]
        if gap.strip() or (gap and name and is_unspaced(name)):
            break
        start, end, letters = min(start, piece.start()), max(end, piece.end()), letters + len(piece[0])
        count = context.count(text[start:end])
        if name and count < STEADY * mentions:
            break
        if letters > 1:
            name, mentions = text[start:end].strip(), mentions or count
    return name
