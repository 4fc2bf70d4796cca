"""Finds, in a question, the names of the places, companies and organisations that the library has reports on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tercet.language.lexicon import in_force, in_language, listed_pattern, meanings, phrase_pattern
from tercet.language.question import Question
from tercet.language.text import fold, is_unspaced
from tercet.language.words import Word
from tercet.library.profiles.places import letters_of, sought_terms
from tercet.library.profiles.subjects import forms_of
from tercet.library.profiles.terms import Kind, term
from tercet.library.storage.store import Numbers, Tables

MAX_NAME_WORDS = 7
POSSESSIVE = re.compile(r"['’]s\b|(?<=s)['’](?!\w)", re.IGNORECASE)
_JOINTS = ("", " ", "-", "'", "’", ".", ". ", "&", " & ")


@dataclass(frozen=True, eq=False)
class Place:
    """A subject, where the question names it. A company's legal form is part of the name."""

    start: int
    end: int
    text: str
    words: tuple[Word, ...]
    homes: Numbers
    """The entries that are about it."""
    is_company: bool = False


def subjects_in(question: Question, tables: Tables) -> list[Place]:
    """Beside a company, a place is a part of its business and no subject: "Acme's sales in China"."""
    found = list(_longest_names(question, tables))
    plain = [each for each in found if not each.is_company or _is_plainly_a_name(question, each)]
    found = plain if any(not each.text.islower() for each in plain) else found
    return [each for each in found if each.is_company] or found


def _longest_names(question: Question, tables: Tables) -> Iterator[Place]:
    """Left to right, the longest name at each word."""
    words, at = question.words, 0
    while at < len(words):
        found = None
        for last in range(at, min(at + MAX_NAME_WORDS, len(words))):
            if last > at and question.text[words[last - 1].end : words[last].start] not in _JOINTS:
                break
            own = words[at : last + 1]
            found = _company(question, own, tables) or _place(question, own, tables) or found
        yield from [found] if found else []
        at += len(found.words) if found else 1


def _span(question: Question, words: Sequence[Word]) -> tuple[int, int]:
    start, end = words[0].start, words[-1].end
    ending = POSSESSIVE.search(question.text, max(start + 1, end - 2), end)
    return start, ending.start() if ending and ending.end() == end else end


def _place(question: Question, words: tuple[Word, ...], tables: Tables) -> Place | None:
    start, end = _span(question, words)
    text, dates = question.text[start:end], (*question.periods, *question.base_periods)
    is_dated = any(span.start < end and start < span.end for span in dates)
    if is_dated or not (any(word.weight for word in words) or text in meanings("home")):
        return None
    homes = tables.having(*sought_terms(text))
    return Place(start, end, text, words, homes) if len(homes) else None


def _company(question: Question, words: tuple[Word, ...], tables: Tables) -> Place | None:
    start, end = _span(question, words)
    text = question.text[start:end]
    if words[0].entry.is_stop and text.islower():
        return None
    # Many words in Han characters sound alike.
    forms = [letters_of(text)] if is_unspaced(text) else forms_of(text)
    end = _after_legal_form(question.text, end)
    is_marked = not text.islower() or POSSESSIVE.match(question.text, end)
    kinds = (Kind.COMPANY, Kind.ALIAS) if is_marked else (Kind.COMPANY,)
    if not len(homes := tables.having(*(term(kind, form) for kind in kinds for form in forms))):
        return None
    covered = tuple(word for word in question.words if start <= word.start < end)
    # "Johnson Controls" is not Johnson & Johnson. "Siemens" is Siemens Energy AG only if there is no Siemens AG.
    if _is_part_of_a_name(question, start, end) or len(tables.having(term(Kind.REGISTERED, letters_of(text)))):
        homes = np.intersect1d(homes, tables.having(term(Kind.WHOLE_NAME, letters_of(text))))
    return Place(start, end, question.text[start:end], covered, homes, is_company=True) if len(homes) else None


def _after_legal_form(text: str, end: int) -> int:
    legal_form = phrase_pattern("identity", "company_after").pattern
    found = re.compile(rf"(?:[ ,&]*{legal_form}(?:\.(?!$))?)*").match(fold(text), end)
    return found.end() if found else end


def _is_part_of_a_name(question: Question, start: int, end: int) -> bool:
    beside = (word for word in question.words if start - 1 == word.end or word.start == end + 1)
    spaced = (word for word in beside if question.text[min(word.end, end)] == " ")
    return any(has_capital(question, word) and question.text[word.start : word.end].istitle() for word in spaced)


def has_capital(question: Question, word: Word) -> bool:
    """Whether a content word has a capital that only a name would have there."""
    opens_sentence = question.text[: word.start].rstrip()[-1:] in ("", ".", "?", "!", ":")
    with in_language(question.language):
        marks_names = not in_force()[0].head.get("capital_nouns")
    return bool(word.weight) and question.text[word.start].isupper() and marks_names and not opens_sentence


def _is_plainly_a_name(question: Question, company: Place) -> bool:
    """A word such as "square" or "target" may name a company, but not in "Square footage of Acme's stores?"."""
    if POSSESSIVE.match(question.text, company.end):
        return True
    heads_a_phrase = not company.start and any(word.weight and word.start == company.end + 1 for word in question.words)
    return not (company.text.islower() or heads_a_phrase)


def without_names(text: str, subjects: Sequence[Place]) -> str:
    """Takes the subjects out of the question that they were found in, each with its "of" or its possessive."""
    for subject in sorted(subjects, key=lambda each: -each.start):
        before, after = text[: subject.start], text[subject.end :]
        ending = POSSESSIVE.match(text, subject.end)
        opened = before.rfind("(")
        if opened > before.rfind(")") and ")" in after and any(each.end <= opened for each in subjects):
            # "Acme (formerly Ajax)"
            before, after = before[:opened], after.partition(")")[2]
        elif ending:
            after = text[ending.end() :]
        elif preposition := listed_pattern("places", "before").search(fold(before)):
            before = before[: preposition.start()]
        text = before + after.removeprefix("的").removeprefix("の").removeprefix("의")
    return re.sub(r" +(?=[ ?,.])", "", text).strip(" ,:，：")
