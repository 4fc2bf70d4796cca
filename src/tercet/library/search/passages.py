"""Full-text search: the entries that match, each with its best passages."""

from collections.abc import Sequence

from tercet.agents.answer.model import Evidence
from tercet.agents.local import reasoning
from tercet.language.lexicon import in_language
from tercet.library.records import Hit
from tercet.library.search.queries import Query, parse_query
from tercet.library.search.rank_documents import Finder, Found
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables

PASSAGES = 3
MIN_WORDS = 0.34
MIN_MEANING = 0.55
"""An entry with too few of the words is shown only if it is this near in meaning."""


def search(tables: Tables, shelf: Shelf, text: str, limit: int, among: Sequence[int] | None) -> list[Hit]:
    query = parse_query(text, tables)
    found = [each for each in Finder(tables, among).rank(query, 2 * limit) if _matches(query, each)][:limit]
    # One by one, so that no more documents are open at once than the shelf keeps.
    opened = (shelf.open(tables, each.number) for each in found)
    return [
        Hit(entry=own.entry, score=round(_share(query, each), 3), passages=_passages(query, own))
        for each, own in zip(found, opened, strict=True)
    ]


def _matches(query: Query, found: Found) -> bool:
    if query.words:
        return found.words >= MIN_WORDS or found.meaning >= MIN_MEANING
    return bool(query.places or query.periods) and all(part > 0.5 for part in _parts(query, found))


def _parts(query: Query, found: Found) -> list[float]:
    parts = ((query.words, max(found.words, found.meaning)), (query.places, found.place), (query.periods, found.period))
    return [part for named, part in parts if named]


def _share(query: Query, found: Found) -> float:
    parts = _parts(query, found)
    return sum(parts) / len(parts)


def _passages(query: Query, opened: Opened) -> tuple[Evidence, ...]:
    reasoner = opened.engine().focused_on(query.question.text).reasoner
    with reasoning, in_language(opened.document.language):
        facts = reasoner.search(query.question, PASSAGES)
    return tuple(opened.cite(fact, query.question.language) for fact in facts)
