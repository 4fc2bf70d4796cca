"""A query is run on columns, and its program on the cells that it cites. The two must agree."""

from contextlib import suppress
from random import Random

import pytest

from tercet.facts.from_document import facts_of
from tercet.facts.index import FactIndex
from tercet.language.question import parse_question
from tercet.programs.arithmetic import IllTyped
from tercet.programs.results import Verdict
from tercet.reasoning.records.cells import Cells
from tercet.reasoning.records.filters import filters_of
from tercet.reasoning.records.inputs import mentions_in
from tercet.reasoning.records.profile import profile_of
from tercet.reasoning.records.programs import Builder
from tercet.reasoning.records.queries import Output, queries_of
from tercet.reasoning.records.selections import Step, selections_of

MATCHES = """Date,Opponent,Venue,Score,Crowd,Seats,Time
2023-03-04,Alder,Home,2–1,1200,1500,1:31:10
2023-04-11,Birch,Away,0–3,,900,1:33:00
2024-01-20,Cedar,Home,1–1,800 (est.),1500,
2024-02-02,Alder,,4–2,950,1000,1:30:45
2024-05-30,Elm,Away,2–1,950,950,1:35:20
"""


@pytest.mark.parametrize(
    "question",
    [
        "Was the crowd more or less against Cedar or Elm, and what share of seats?",
        "What venue and score had the second highest crowd between 900 and 1000 at Home or Away?",
        "Which two had the same venue as Birch after March 2023, with no crowd?",
    ],
)
def test_a_program_gives_its_query_s_value_and_cites_a_cell(read, question):
    index = FactIndex(facts_of(read(MATCHES, "matches.csv")))
    ((origin, records),) = index.records.items()
    mentions = mentions_in(parse_question(question), records, profile_of(records, None), None)
    filters = filters_of(mentions)
    selections = list(selections_of(mentions, filters, set(Step), range(len(filters))))
    queries = queries_of(mentions, filters, selections, set(Output))
    shuffled = Random(0).sample(queries, len(queries))
    kinds = {(each.output, selections[each.selection].step, each.column): each for each in shuffled}
    assert len(kinds) > 50
    for query in kinds.values():
        with suppress(IllTyped):
            _, program = Builder(
                Cells(index, origin, records), records, filters, selections[query.selection], query
            ).built()
            assert program.leaves() and program.explain()
            if isinstance(query.value, bool):
                assert program.run() == Verdict.of(query.value), program.explain()
            elif isinstance(query.value, int | float):
                assert program.run().value == pytest.approx(query.value), program.explain()
