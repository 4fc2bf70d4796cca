"""A question as the library sees it: the places, the periods and the remaining words that it names."""

from dataclasses import dataclass

from tercet.document import Period
from tercet.language.lexicon import in_language
from tercet.language.question import Question, parse_question
from tercet.language.words import Word
from tercet.library.search.subjects import Place, subjects_in
from tercet.library.storage.store import Tables
from tercet.readers.identity.places import is_place

MAX_PLACES = 30


@dataclass(frozen=True)
class Query:
    question: Question
    places: tuple[Place, ...]
    """The places, companies and organisations that some entry is about."""
    periods: tuple[Period, ...]
    words: tuple[Word, ...]

    @property
    def strangers(self) -> list[Word]:
        """Names that no entry is about."""
        return [word for word in self.words if is_place(word) or (word.is_name and not word.tag)]


def parse_query(text: str, tables: Tables) -> Query:
    question = parse_question(text)
    with in_language(question.language):
        places = tuple(subjects_in(question, tables))[:MAX_PLACES]
    named = {word for place in places for word in place.words}
    return Query(
        question,
        places,
        tuple(span.period for span in question.periods if span.period != Period() and not span.year_offset),
        tuple(word for word in question.words if word.weight and word not in named),
    )
