"""Finds what an answer from a list of records leaves out of the question."""

from collections import defaultdict
from collections.abc import Iterator

from tercet.programs.results import Words
from tercet.programs.rows import Where
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.records.filters import STRONG
from tercet.reasoning.records.mentions import NAMED, Mentions
from tercet.reasoning.records.search import mentions_of
from tercet.reasoning.search.candidates import Candidate

OVER_A_GROUP = (Operator.SUM, Operator.MEAN, Operator.MEDIAN, Operator.PICK, Operator.EXTREME)
OVER_ROWS = (*OVER_A_GROUP, Operator.COUNT, Operator.FILTER)


def left_out(links: Links, best: Candidate) -> Iterator[str]:
    """Yields each finding as a sentence."""
    if isinstance(best.program, Where):
        words = ", ".join(f"“{word}”" for word in best.program.ignored)
        yield from [f"This takes no account of {words}."] if words else []
        return
    # The other searches know only one name for a row.
    leaves, question = best.program.leaves(), links.question
    records = links.index.records.get(leaves[0].origin) if leaves else None
    if records is None or not records.has_several_labels or not records.rows or (place := leaves[0].place) is None:
        return
    mentions = mentions_of(links, records)
    rows = {leaf.place[0] for leaf in leaves if leaf.origin == leaves[0].origin and leaf.place}
    yield from _of_columns(mentions, best, place[1])
    yield from _of_rows(mentions, best.operator, rows)
    in_cells = {at for each in mentions.texts if each.is_whole for at in each.words}
    unmatched = (places for span in question.quantities if not in_cells & {*(places := question.places(span))})
    if any(best.linked.explains[places].min(initial=1) < MATCHED for places in unmatched):
        yield "A number in the question was not used as a test."
    if question.has("amount") and isinstance(best.result, Words) and not any(map(str.isdigit, best.result.say("en"))):
        yield "This is no number."


def _of_columns(mentions: Mentions, best: Candidate, answering: int) -> Iterator[str]:
    columns, question = mentions.records.columns, mentions.question
    # By their words alone, since the embedder takes "discount" for "price".
    named = [own for own, alike in zip(columns, mentions.headings, strict=True) if alike[:, -1].max() > NAMED / 2]
    own = next((column for column in columns if column.index == answering), None)
    if best.operator == Operator.VALUE and own and own.heading and own not in named:
        yield f"This is from the column “{own.heading}”, which the question does not name."
    tested = {columns[each.column] for each in mentions.texts if each.strength > STRONG}
    free = [column for column in named if column.kind == "words" and column not in tested]
    if best.operator in OVER_ROWS and free:
        said = {*best.result.items} if isinstance(best.result, Words) else {""}
        if not question.has("count") and not any(said.issubset(column.texts) for column in free):
            yield f"This is not from the column “{free[0].heading}”."
        if grouping := next((column for column in free if column.repeats), None):
            yield f"The rows were not grouped by “{grouping.heading}”."


def _of_rows(mentions: Mentions, operator: Operator, used: set[int]) -> Iterator[str]:
    records, question = mentions.records, mentions.question
    if question.has("not") or mentions.phrases("outside") or any(word.is_excluded for word in question.words):
        return
    texts = [each for each in mentions.texts if each.is_whole and each.strength > STRONG]
    codes: defaultdict[int, list[int]] = defaultdict(list)
    for each in (each for each in texts if records.columns[each.column].repeats):
        codes[each.column] += each.codes
    if not codes:
        return
    headings = ", ".join(f"“{records.columns[at].heading}”" for at in codes)
    passing = set.intersection(*({*records.columns[at].rows_with(own).tolist()} for at, own in codes.items()))
    named, rows = {records.rows[at] for at in passing}, used.intersection(records.rows)
    is_narrowed = question.periods or question.quantities or any(each.column not in codes for each in texts)
    if rows - named and not question.has("than", "share", "percent", "equal"):
        yield f"This takes in rows whatever their {headings}."
    elif rows < named and not is_narrowed and operator in (Operator.VALUE, *OVER_A_GROUP):
        yield f"This is from {len(rows)} of the {len(named)} rows with that {headings}."
