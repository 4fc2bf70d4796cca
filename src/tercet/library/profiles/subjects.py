"""Tells what kind of thing a report's subject is, and by which names a question may call a company."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Literal

from tercet.language.lexicon import USUAL, in_force, listed_pattern, phrase_pattern
from tercet.language.periods import without_periods
from tercet.language.text import fold, is_unspaced
from tercet.language.words import cues_of, words_of
from tercet.language.words.phonetic import romanised
from tercet.library.profiles.places import letters_of
from tercet.readers.identity.front_matter import FrontMatter
from tercet.readers.identity.names import initials_of, without_legal_form
from tercet.readers.identity.places import MIN_NAME, place_in

SubjectKind = Literal["company", "organisation", "place", ""]

COMPANY_ITEMS = ("net_income", "operating_income", "gross_profit", "eps", "equity", "total_assets", "operating_cash")
"""Keys of the language files' `equivalents`."""
MIN_COMPANY_ITEMS = 2
MAX_FILE_WORDS = 3
MAX_INITIALS = 5


def kind_of(name: str, front: FrontMatter) -> SubjectKind:
    """A name that tells nothing is a company's if its report reads like one, and otherwise a place's."""
    if has_legal_form(name):
        return "company"
    if name and place_in(name) == name:
        return "place"
    cover, text = fold("\n".join((front.title, *front.display_lines))), fold("\n".join(front.texts))
    items = sum(bool(phrase_pattern("equivalents", key).search(text)) for key in COMPANY_ITEMS)
    if items >= MIN_COMPANY_ITEMS or phrase_pattern("identity", "company_report", "analysts_note").search(cover):
        return "company"
    is_abbreviation = name.isascii() and name.isupper() and len(name) <= MAX_INITIALS
    if is_abbreviation or phrase_pattern("identity", "body", "body_before").search(fold(name)):
        return "organisation"
    return "place" if name else ""


def has_legal_form(name: str) -> bool:
    return without_legal_form(name) != name


def short_name(name: str) -> str:
    """Returns a company's name without its legal form and article: "Acme" for "The Acme Company"."""
    short = without_legal_form(name)
    article = phrase_pattern("prose", "article").match(fold(short))
    return short[article.end() :].strip() if article and short[article.end() :][:1] == " " else short


def company_names(name: str, file_name: str, prose: str) -> tuple[list[str], list[str]]:
    """Returns the forms that name the company however they are written, and those that do so only with a capital.

    The latter are its initials, the name of its file, and names that are ordinary words too, such as "Target".
    """
    short = short_name(name)
    spoken = [each for each in _openings(short) if each == short or not _is_vocabulary(each)]
    ordinary = [each for each in spoken if _is_ordinary(each, prose)]
    initials = (initials_of(fold(each)) for each in (short, name.partition(",")[0]))
    names = [form for each in spoken if each not in ordinary for form in forms_of(each)]
    aliases = [form for each in (*ordinary, *initials, *_name_of_file(file_name)) for form in forms_of(each)]
    return list(dict.fromkeys(names)), list(dict.fromkeys(aliases))


def forms_of(name: str) -> list[str]:
    """Returns a name's letters, also in Latin script and, where the language inflects, without its ending."""
    forms = [name]
    if in_force()[0].code not in USUAL:
        forms += [name[: word.start] + root for word in words_of(name)[-1:] for root in sorted(word.entry.roots)]
    forms.append(romanised(name))
    return [each for each in dict.fromkeys(map(letters_of, forms)) if len(each) >= MIN_NAME]


def _openings(name: str) -> Iterator[str]:
    """People leave out the end of a long name: "Costco" for "Costco Wholesale"."""
    ends = range(MIN_NAME, len(name)) if is_unspaced(name) else (word.end() for word in re.finditer(r"\w+", name))
    yield from (name[:end] for end in ends)
    yield name


def _is_vocabulary(text: str) -> bool:
    """Whether it is a place or a term of the glossary, or stops in the middle of a phrase, as "Bank of" does."""
    words = words_of(text)
    is_cut = not words or words[-1].end < len(text)
    return is_cut or (len(words) == 1 and bool(words[0].concepts or place_in(text))) or place_in(text) == text


def _is_ordinary(name: str, prose: str) -> bool:
    """Whether it has a capital that tells it from a word of the glossary, a cue, or a word of the report's prose."""
    lower = name.lower()
    if lower == name.upper():
        return False
    is_known = " " not in name and (cues_of(name) or any(word.concepts for word in words_of(name)))
    return bool(is_known or (lower in prose and re.search(rf"(?<![\w./@#-]){re.escape(lower)}(?![\w@-]|\.\w)", prose)))


def _name_of_file(file_name: str) -> Iterator[str]:
    """The words that open it, up to a number or a word such as "report". A renamed company is known by this."""
    stem = without_periods(re.sub(r"[\W_]+", " ", PurePath(file_name).stem))
    generic = (phrase_pattern("layout", "report"), phrase_pattern("identity", "company_report"))
    words: list[str] = []
    for word in stem.split(" ")[:MAX_FILE_WORDS]:
        folded = fold(word)
        is_plain = listed_pattern("places", "plain").fullmatch(folded) or any(each.match(folded) for each in generic)
        if not word.isalpha() or is_plain or _is_vocabulary(word):
            break
        words.append(word)
    yield " ".join(words)
