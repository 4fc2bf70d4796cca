"""Searches the likeliest tables of records, and returns the best queries of each as scored candidates."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tercet.facts.fact import Origin
from tercet.facts.record_tables import Records
from tercet.programs.arithmetic import IllTyped, Numeric
from tercet.programs.rows import Where
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.networks import load_network
from tercet.reasoning.outcomes import Scored
from tercet.reasoning.records.cells import Cells
from tercet.reasoning.records.filters import filters_of
from tercet.reasoning.records.inputs import expanded, mentions_in, parts_of, query_codes
from tercet.reasoning.records.mentions import Mentions
from tercet.reasoning.records.network import absence, likely_parts, read, score_queries
from tercet.reasoning.records.profile import profile_of
from tercet.reasoning.records.programs import Builder
from tercet.reasoning.records.queries import Output, Query, blank_lookups, queries_of, well_typed
from tercet.reasoning.records.selections import Step, selections_of
from tercet.reasoning.search.candidates import Candidate, Linked
from tercet.reasoning.search.operands import as_asked

BEHIND = 6.0
"""In log odds: how far a table's likeliest fact may be behind the likeliest of all."""
TABLES_TRIED = 3
UNLIKELY = -6.5
"""In log odds. A step, an output or a filter with less is not tried."""
QUERIES_KEPT, FAR_BEHIND = 12, 5.0
"""The most that become programs, and how far in log odds they may be behind the best, or behind "none of these"."""
RIVALS_WEIGHT, LEAD = 0.9, -0.5
"""How the scores are set against the ranker's. Tuned on tables that neither network was trained on."""
TELLING = 0.5
"""The weight from which a word that goes unused is worth naming."""

_mentions: WeakKeyDictionary[Links, dict[Records, Mentions]] = WeakKeyDictionary()


class Found(NamedTuple):
    """What the search of one table gives."""

    table: Origin
    queries: list[Scored]
    """The best, with scores in log odds against "none of these"."""
    absent: float
    """The log odds that the table lacks the row, the period or the cell that is asked for.

    They are infinite where the best query needs a cell that is empty, or a year that no record has.
    """


def search_records(links: Links, allowed: NDArray[np.bool_]) -> list[Found]:
    """Searches the tables of records that the question is likeliest to be about."""
    index = links.index
    # The greatest loss is the least profit, which only the other searches know.
    if not index.records or links.speaks_of_loss:
        return []
    facts = {table: best[0] for table in index.records if (best := links.best(allowed & index.of_origin(table), 1))}
    tables = sorted(facts, key=lambda table: -links.scores[facts[table]])[:TABLES_TRIED]
    near = (table for table in tables if links.scores[facts[table]] > links.scores.max() - BEHIND)
    return [_Search(links, table, facts[table]).found() for table in near if index.records[table].rows]


def merged(links: Links, found: Sequence[Found], ranked: Sequence[Scored], unfound: float) -> list[Scored]:
    """Returns the queries beside the ranker's candidates, all in log odds against "not in this document".

    "None of these" means that the answer is another search's, or is not found, or is absent. Where a table is likely
    to lack what is asked for, absence gains that share of the odds from the table's candidates.
    """
    rivals = float(np.logaddexp.reduce([0, unfound, *(each.score for each in ranked)]))
    queries = (each for own in found for each in own.queries)
    scored = [*(Scored(each.candidate, each.score + RIVALS_WEIGHT * rivals + LEAD) for each in queries), *ranked]
    for own in (own for own in found if own.absent > 0):
        of_table = [links.index.facts[each.candidate.linked.facts[0]].origin == own.table for each in scored]
        odds = np.logaddexp.reduce([0, *(each.score for each in compress(scored, of_table))])
        loss = float(np.logaddexp(0, own.absent + odds))
        scored = [
            each._replace(score=each.score - loss) if is_own else each
            for each, is_own in zip(scored, of_table, strict=True)
        ]
    return [each for each in scored if each.score > -np.inf]


def without_examples(scored: Sequence[Scored]) -> list[Scored]:
    """Drops what the other searches made of an excerpt's examples.

    Where a question names no row of a long list, one of those few would otherwise seem likely.
    """
    return [
        each
        for each in scored
        if isinstance(program := each.candidate.program, Where) or not any(leaf.is_example for leaf in program.leaves())
    ]


def mentions_of(links: Links, records: Records) -> Mentions:
    """Finds what the question mentions of a table, once for the search and the checks."""
    known = _mentions.setdefault(links, {})
    if records not in known:
        known[records] = mentions_in(links.question, records, profile_of(records, links.embedder), links.embedder)
    return known[records]


class _Search:
    def __init__(self, links: Links, origin: Origin, likeliest: int) -> None:
        self._links, self._origin, self._likeliest = links, origin, likeliest
        self._records = links.index.records[origin]
        self._mentions = mentions = mentions_of(links, self._records)
        self._filters = filters = filters_of(mentions)
        parts = parts_of(mentions, filters, links.given.vectors[0], links.embedder)
        self._net = load_network("records")
        self._read = read(self._net, parts)
        likely = likely_parts(self._net, self._read)
        steps, outputs, tried = (np.flatnonzero(own.ravel() > UNLIKELY).tolist() for own in likely)
        self._selections = list(selections_of(mentions, filters, {*map(Step, steps)}, {at - 1 for at in tried}))
        self._queries = queries_of(mentions, filters, self._selections, well_typed(mentions).intersection(outputs))
        self._queries += blank_lookups(mentions, self._selections)

    def found(self) -> Found:
        absent, queries = float(absence(self._net, self._read)[0]), []
        given = expanded(query_codes(self._mentions, self._filters, self._selections, self._queries))
        scores = score_queries(self._net, self._read, given)
        is_blank = np.array([query.output == Output.TEXTS and not query.value for query in self._queries], bool)
        if is_blank.any() and scores[is_blank].max() > np.logaddexp.reduce(scores[~is_blank], initial=0):
            return Found(self._origin, [], np.inf)
        for at in np.argsort(-scores, kind="stable")[:QUERIES_KEPT]:
            if scores[at] > max(scores.max(), 0) - FAR_BEHIND and not is_blank[at]:
                with suppress(IllTyped, OverflowError):
                    queries.append(Scored(self._candidate(self._queries[at], given.links[at]), float(scores[at])))
        queries = [each for each in queries if not self._takes_another_measure(each.candidate)]
        best = next((each.candidate for each in queries[:1] if each.score > 0), None)
        # With no other condition, a sum that ignores its key would be the grand total.
        is_grand_total = best and best.operator == Operator.SUM and not self._mentions.has_a_condition
        lacking = [*self._mentions.absent_years, *(self._mentions.strangers if is_grand_total else ())]
        if best and not best.linked.explains[lacking].all():
            return Found(self._origin, [], np.inf)
        return Found(self._origin, queries, absent)

    def _takes_another_measure(self, candidate: Candidate) -> bool:
        """Whether it gives quantities where the question names only the amount, and makes no use of that."""
        named, leaves = self._mentions.measures_named, candidate.program.leaves()
        used = {leaf.place[1] for leaf in leaves if leaf.place and leaf.quantity}
        others = {own.index for own in self._records.columns if own.kind == "measure" and own not in named}
        is_unasked = bool(used) and used <= others
        return bool(named) and is_unasked and not any(own.heading in candidate.program.explain() for own in named)

    def _candidate(self, query: Query, parts: NDArray[np.intp]) -> Candidate:
        links, index = self._links, self._links.index
        cells, selection = Cells(index, self._origin, self._records), self._selections[query.selection]
        operator, where = Builder(cells, self._records, self._filters, selection, query).built()
        indexed = (index.places.get((self._origin, leaf.place)) for leaf in where.program.leaves() if leaf.place)
        facts = [at for at in indexed if at is not None] or [self._likeliest]
        ignored = self._ignored(parts)
        linked = Linked(where.program, facts, np.array(~ignored, np.float32))
        if isinstance(where.program, Numeric):
            where = replace(where, program=next(as_asked(links, linked.into(where.program))).program)
        words = (word for word, is_ignored in zip(links.question.words, ignored, strict=True) if is_ignored)
        said = tuple(links.question.text[word.start : word.end] for word in words)
        return Candidate(operator, linked.into(replace(where, ignored=said)))

    def _ignored(self, parts: NDArray[np.intp]) -> NDArray[np.bool_]:
        """The words that the network would have a query account for, and that this one does not."""
        question, origin, known = self._links.question, self._origin, self._read
        used = np.max([*known.column_words[parts[3:6]], *known.filter_words[parts[6:]]], axis=0)
        needed = known.needs[0, :, :2].max(axis=1) > MATCHED
        needed[self._mentions.strangers] = True
        in_headings = self._mentions.headings[..., 0].max(axis=0) > MATCHED
        title, dated = f"{origin.title} {origin.report_title}".casefold(), question.places(*question.periods)
        is_telling = [
            (word.weight > TELLING or (at in dated and not word.entry.is_stop))
            and word.text not in title
            and at != question.type_word
            for at, word in enumerate(question.words)
        ]
        return np.asarray((used < MATCHED / 2) & needed & ~in_headings & is_telling)
