"""Asks one entry about a subject. Its own name is no part of the lookup, and it does not answer for another."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tercet.agents.answer.doubts import LIKELY as USUALLY
from tercet.agents.answer.model import Answer
from tercet.agents.local import reasoning
from tercet.document import Document
from tercet.facts.fact import Tie
from tercet.language.lexicon import in_language, listed_pattern, meanings
from tercet.language.question import Question
from tercet.language.request import parse_request
from tercet.language.text import fold, is_unspaced
from tercet.language.words import Word, words_of
from tercet.language.words.phonetic import romanised
from tercet.library.profiles.places import letters_of
from tercet.library.search.queries import Query
from tercet.library.search.subjects import POSSESSIVE, Place, has_capital, without_names
from tercet.library.storage.open_entries import Opened
from tercet.readers.identity.places import MIN_NAME, is_place
from tercet.reasoning.formulas.formula import names_in
from tercet.reasoning.formulas.operands import LIKELY
from tercet.reasoning.ratios import load_ratios

Name = tuple[Word, ...]


def ask_entry(query: Query, number: int, opened: Opened) -> tuple[Answer, bool]:
    """Returns the entry's answer, and whether that is a refusal because the question is about another subject."""
    own = [place for place in query.places if number in place.homes]
    with in_language(query.question.language):
        answer = _without_own_name(query, own, opened)
        stranger = next(_strangers(query, bool(own), opened, answer), None)
    if stranger is None:
        return answer, False
    name, subject = opened.entry.name, opened.entry.place
    nearest = f"the nearest is {name}, about {subject}" if subject else f"the nearest document is {name}"
    reason = f"no document is about “{stranger}”; {nearest}"
    if any(place.text == stranger for place in query.places):
        reason = f"{name} is not about “{stranger}”, and no report that is gives an answer"
    return Answer(status="unanswerable", confidence=USUALLY, reason=reason, passages=answer.passages), True


def chance_of(answer: Answer) -> float:
    return answer.confidence if answer.status == "answered" else 0


def _without_own_name(query: Query, own: Sequence[Place], opened: Opened) -> Answer:
    """The name stays where it tells one row from the others, or where the question needs it to make sense."""
    engine, text = opened.engine(), query.question.text
    plain = [place for place in own if place.text not in meanings("home") and not _heads_a_name(place, text, opened)]
    shorter = without_names(text, plain)
    if not plain or not query.words or len(own) < len(query.places) or len(_subjects_of(opened)) > 1:
        return engine.answer(text)
    if any(_is_a_label(place, opened.document) for place in plain if not place.is_company):
        as_worded = engine.answer(text)
        if chance_of(as_worded) >= LIKELY:
            return as_worded
        return max(as_worded, engine.answer(shorter), key=chance_of)
    answer = engine.answer(shorter)
    # A year's figure that is not there is no likelier to be found by a name that stands on every page.
    is_absent = answer.status != "answered" and bool(query.periods)
    return answer if is_absent or chance_of(answer) >= LIKELY else max(answer, engine.answer(text), key=chance_of)


def _subjects_of(opened: Opened) -> set[str]:
    return {subject.series for subject in opened.profile.subjects}


def _heads_a_name(place: Place, text: str, opened: Opened) -> bool:
    """As "Acme" does in "Acme International", if the report has a part of that name."""
    following = re.match(r" ([^\W\d][\w.]*)", text[place.end :])
    return bool(following and following[1][0].isupper() and _prints(opened, place.text + following[0]))


def _is_a_label(place: Place, document: Document) -> bool:
    cells = (text for table in document.tables for column in table.columns for text in column.words())
    marks = (name for chart in document.charts for name in (*chart.categories, *(own.name for own in chart.series)))
    concepts = {concept for word in place.words for concept in word.concepts}
    short = {label for label in (*cells, *marks) if len(label) <= 2 * len(place.text) + MIN_NAME}
    if any(letters_of(place.text) in (letters_of(label), letters_of(romanised(label))) for label in short):
        return True
    with in_language(document.language):
        return bool(concepts) and any(is_place(w) and w.concepts & concepts for label in short for w in words_of(label))


def _strangers(query: Query, is_own: bool, opened: Opened, answer: Answer) -> Iterator[str]:
    """Yields the names that the question is about and the entry is not, unless the answer's evidence has them."""
    question, subject = query.question, opened.entry.place
    named = [] if is_own else [place for place in query.places if subject or place.is_company]
    if named and not any(_is_in_evidence(place.words, opened, answer) for place in named):
        # A file without a subject may be that company's all the same.
        yield from (place.text for place in named if subject or not _prints(opened, place.text))
    for name in _names(query) if subject else ():
        text = question.text[name[0].start : name[-1].end]
        is_owner = bool(POSSESSIVE.match(question.text, name[-1].end))
        if (is_owner or not query.places) and _is_a_stranger(name, question, is_owner, opened, answer):
            yield text


def _is_a_stranger(name: Name, question: Question, is_owner: bool, opened: Opened, answer: Answer) -> bool:
    text = question.text[name[0].start : name[-1].end]
    if _is_in_evidence(name, opened, answer) or letters_of(text) in letters_of(
        f"{opened.entry.place} {opened.entry.name}"
    ):
        return False
    is_printed, is_same_language = _prints(opened, text), question.language == opened.document.language
    if answer.value is None:
        # Words may answer a question about a person or a product in many ways.
        return (is_owner or any(map(is_place, name))) and is_same_language and not is_printed
    if is_owner or any(map(is_place, name)):
        return True
    # Capitals alone may be an abbreviation, a segmenter is often wrong about names, and a term may be capitalised.
    is_doubtful = text.isupper() or is_unspaced(text) or not all(word.is_name for word in name)
    return is_same_language and not (is_doubtful and is_printed and not _follows_a_preposition(name, question))


def _follows_a_preposition(name: Name, question: Question) -> bool:
    return bool(listed_pattern("places", "before").search(fold(question.text[: name[0].start])))


def _names(query: Query) -> Iterator[Name]:
    """Yields the runs of words that may name a place or a company, in the part of the question that asks."""
    question = query.question
    asked = parse_request(question.text).without_places
    terms = " ".join(names_in(question.text, load_ratios()))

    def is_naming(word: Word) -> bool:
        is_owner = not word.start and question.text[0].isupper() and POSSESSIVE.match(question.text, word.end)
        is_marked = is_owner or has_capital(question, word) or is_place(word) or (word.is_name and word.tag)
        is_term = word.entry.is_unit or re.search(rf"(?<!\w){re.escape(word.text)}(?!\w)", terms)
        is_abbreviation = word.concepts and question.text[word.start : word.end].isupper() and not is_place(word)
        return bool(is_marked and word in query.words and word.text in fold(asked) and not (is_term or is_abbreviation))

    # In a title every word has a capital.
    if not question.text.istitle():
        yield from (tuple(run) for is_name, run in groupby(question.words, is_naming) if is_name)


def _is_in_evidence(name: Name, opened: Opened, answer: Answer) -> bool:
    """A clause that names the report's own subject is about that, whatever else its sentence names."""
    short = opened.entry.place[:MIN_NAME] if is_unspaced(opened.entry.place) else opened.entry.place
    texts = [each.title for each in answer.evidence]
    for each in answer.evidence:
        is_own = each.modality == "text" and short and short in each.context
        texts += [each.context] if is_own else [each.text, each.context]
        fact = opened.facts.get(each.id)
        labels = fact.labels if fact and not is_own else ()
        # The sentence before a table may be about anything.
        texts += [own.text for own in labels if own.tie <= Tie.SECTION and not own.text.endswith((".", "。"))]
    said = " ".join(texts)
    with in_language(opened.document.language):
        words = words_of(said)
    senses = {each for word in words for each in (word.text, word.stem, *word.entry.roots, *word.concepts)}
    initials = "".join(word[0] for word in re.findall(r"\w+", fold(said)))

    def is_said(word: Word) -> bool:
        if is_unspaced(word.text) and word.text[:MIN_NAME] in fold(said):
            return True
        is_spelt_otherwise = not said.isascii() and letters_of(romanised(word.text)) in letters_of(romanised(said))
        is_abbreviation = len(word.text) > MIN_NAME and word.text in initials
        return is_spelt_otherwise or is_abbreviation or not senses.isdisjoint({word.text, word.stem, *word.concepts})

    return any(is_said(word) for word in name if word.weight)


def _prints(opened: Opened, phrase: str) -> bool:
    with reasoning:
        return opened.engine().focused_on(phrase).reasoner.retriever.prints(fold(phrase))
