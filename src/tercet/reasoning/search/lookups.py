"""Programs that read something off: one value, several, a label, or a span of a sentence."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, takewhile

import numpy as np

from tercet.facts.fact import PATH, Tie
from tercet.facts.headers import unit_kind
from tercet.language.layout import split_list
from tercet.language.lexicon import phrase_pattern
from tercet.language.numbers import parse_quantity
from tercet.language.question import Question
from tercet.language.text import fold
from tercet.language.units import PERCENT, parse_unit
from tercet.programs.arithmetic import Each, IndexGrowth, Program, Quote, Select, value_of
from tercet.programs.members import Member, Selection, ValueAt
from tercet.reasoning.linking.compatibility import asks_movement
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import Links
from tercet.reasoning.search.candidates import Linked, Other, Traits
from tercet.reasoning.search.groups import MOVES, TELLS_APART, is_dated_by, whole_group
from tercet.reasoning.search.operands import GROUPS_NESTED, as_asked, plain, positions
from tercet.reasoning.search.scope import Found, Scope

NAMED_FACTS = 6
PAIRED_FACTS = 6
MAX_LISTED = 20
PERIODS_SEEN = 40
"""Facts."""
MIN_LEAD = 0.3
"""The weight of the words by which a level must fit better than a rate, to be of something else."""
LIKELY_SUM = 0.25
COLOURS = frozenset(("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "grey", "black"))
"""Keys of the glossary."""
POSITIONS = ("first", "leftmost", "last", "middle")
SENTENCES_TRIED = 3
FACTS_READ = 4


def values(scope: Scope) -> Found:
    links = scope.links
    read = links.likeliest_read(scope.allowed & ~links.index.is_passage, FACTS_READ)
    for number in dict.fromkeys((*scope.facts, *read)):
        fact = links.index.facts[number]
        if fact.quantity is None:
            kinship = float(links.kinship[links.index.label_numbers.get(fact.words, 0)])
            yield Operator.VALUE, Linked(value_of(fact), [number], links.explains[number], {"kinship": kinship})
            continue
        if number not in read and any(
            test(links, number) for test in (_is_outdone, _is_one_part_of_a_total, _is_no_count, _is_of_another_time)
        ):
            continue
        operands = [plain(links, number)]
        if fact.neutral and asks_movement(scope.question):
            operands.append(operands[0].into(IndexGrowth(operands[0].program), index_growth=1))
        yield from ((Operator.VALUE, each) for operand in operands for each in as_asked(links, operand))
    for group in (
        scope.numeric_groups[:GROUPS_NESTED] if scope.question.has(*POSITIONS) or scope.question.numerals else ()
    ):
        for chosen in positions(links, group) if group.is_open else ():
            yield Operator.VALUE, chosen.into(ValueAt(chosen.program))
            yield Operator.NAME, chosen


def _is_outdone(links: Links, number: int) -> bool:
    """A level is no answer to "how much did it grow?" beside its printed rate, nor one month to a total over many."""
    question, index, fact = links.question, links.index, links.index.facts[number]
    runs = [span.period for span in question.periods if span.period.last_month or span.period.last_year]
    if question.has("sum", "altogether") and fact.period_text and len(runs) == len(question.periods) == 1:
        is_single = not (fact.period and (fact.period.last_month or fact.period.last_year))
        if is_single and any(index.families[each].kind == "period" for each in index.families_of[number]):
            return True
    own_cues = index.kinds.values[index.kinds.codes[number]][4]
    if fact.neutral is not None or not question.direction or question.has("reached") or own_cues.intersection(MOVES):
        return False
    rates = (n for n in links.best(index.is_number, NAMED_FACTS) if index.facts[n].neutral is not None)
    return any(
        index.facts[n].period == fact.period and links.weights @ (links.explains[number] - links.explains[n]) < MIN_LEAD
        for n in rates
    )


def _is_no_count(links: Links, number: int) -> bool:
    """A percentage is no answer to "how many?" beside the count that it was made from."""
    question, index, fact = links.question, links.index, links.index.facts[number]
    if (
        not question.has("count")
        or question.unit
        or question.has("share", *MOVES)
        or unit_kind(fact.quantity) != PERCENT
    ):
        return False
    before = index.places.get((fact.origin, (fact.place[0], fact.place[1] - 1))) if fact.place else None
    other = None if before is None or fact.origin.modality != "table" else index.facts[before].quantity
    return other is not None and not other.unit and other.text.replace(",", "").isdecimal()


def _is_of_another_time(links: Links, number: int) -> bool:
    """A table with a column for the month or quarter asked about answers from that alone, even if its cell is empty."""
    index, question, fact = links.index, links.question, links.index.facts[number]
    if len(question.periods) != 1 or question.has("before", "since", "than") or fact.origin.modality != "table":
        return False
    asked, own = question.periods[0].period, fact.period
    months = (asked.month, asked.last_month)
    if not (own and fact.period_text and asked.month and asked.year) or months == (1, 12) or asked.last_year:
        return False
    if (own.month, own.last_month) == months and own.year in (None, asked.year):
        return False
    others = (index.facts[each] for each in links.best(index.is_number, PERIODS_SEEN))
    return any(o.origin == fact.origin and o.period and (o.period.month, o.period.last_month) == months for o in others)


def _is_one_part_of_a_total(links: Links, number: int) -> bool:
    """Whether a total is asked for, and nothing in the question sets this part apart from the others."""
    index = links.index
    wants_total = links.question.has("sum", "altogether") and links.intent.chance_of(Operator.SUM) > LIKELY_SUM
    if not wants_total or index.label_is_total[index.slots[number]].any():
        return False
    lists = (each for each in index.families_of[number] if index.families[each].kind == "siblings")
    return any(not whole_group(links, each).named for each in lists)


def several(scope: Scope) -> Found:
    if not scope.allows(Operator.SEVERAL):
        return
    links = scope.links
    sets: dict[frozenset[int], Traits] = {frozenset(two): {} for two in combinations(scope.facts[:PAIRED_FACTS], 2)}
    sets |= {frozenset(scope.facts[:count]): {} for count in range(3, len(scope.facts) + 1)}
    sets |= {frozenset(g.numbers.tolist()): g.traits for g in scope.groups if len(g.numbers) <= MAX_LISTED}
    read = links.likeliest_read(scope.allowed & links.index.is_number, PAIRED_FACTS)
    sets |= {own: {} for count in range(2, len(read) + 1) if (own := frozenset(read[:count])) not in sets}
    sets |= {rectangle: {} for rectangle in _rectangles(scope) if rectangle not in sets}
    for numbers, traits in sets.items():
        if len({(links.index.facts[n].origin, links.index.facts[n].id) for n in numbers}) < len(numbers):
            continue
        ordered = in_order_asked(links, sorted(numbers))
        parts = tuple(_as_listed(links, number) for number in ordered)
        yield Operator.SEVERAL, together(links, ordered, Each(parts)).noting(**traits)
    for pair in scope.pairs if scope.nested else ():
        if pair.traits.get("both_nested") and pair.traits["in_order"] > 0:
            yield Operator.SEVERAL, pair.linked(Each(pair.values))


def _rectangles(scope: Scope) -> Iterator[frozenset[int]]:
    """The cells where the rows and the columns of the likeliest few cross."""
    facts = scope.links.index.facts
    for count in (2, 3, 4):
        corners = [facts[number] for number in scope.facts[:count]]
        rows, columns = ({fact.place[side] for fact in corners if fact.place} for side in (0, 1))
        if len(rows) > 1 < len(columns) and len({fact.origin for fact in corners}) == 1:
            places = scope.links.index.places
            cells = (places.get((corners[0].origin, (row, column))) for row in rows for column in columns)
            yield frozenset(number for number in cells if number is not None)


def asks_colour(question: Question) -> bool:
    """Rather than naming one, as "what does the red colour show?" does."""
    return question.has("colour") and not any(word.concepts & COLOURS for word in question.words)


def _as_listed(links: Links, number: int) -> Program:
    if not links.index.is_number[number]:
        return value_of(links.index.facts[number])
    *_, last = forms = [each.program for each in as_asked(links, plain(links, number))]
    return last if links.question.direction < 0 else forms[0]


def in_order_asked(links: Links, numbers: Sequence[int]) -> list[int]:
    own = links.explains[list(numbers)]
    lead = own - own.min(axis=0)
    telling = (lead > TELLS_APART / 2) * lead**3 * (links.weights + 0.1)
    places = (telling @ np.arange(own.shape[1]) + 1e-6 * own.shape[1]) / (telling.sum(axis=1) + 1e-6)
    periods = [links.index.facts[number].period for number in numbers]
    if len(links.question.periods) < len(numbers) == len(set(periods) - {None}):
        # A series runs from its earliest period, though a statement prints the latest first.
        places = np.array([12 * (period.year or 0) + (period.month or 0) for period in periods if period])
    return [numbers[at] for at in np.argsort(places.round(1), kind="stable")]


def together(links: Links, numbers: Sequence[int], program: Other) -> Linked[Other]:
    """A program over facts that the question names one by one."""
    own = links.explains[list(numbers)]
    facts = [links.index.facts[number] for number in numbers]
    rows, columns = ({(fact.origin, (fact.place or (0, 0))[side]) for fact in facts} for side in (0, 1))
    traits = {
        "group_size": min(np.log2(len(numbers)), 5) / 2,
        "two_members": len(numbers) == 2,
        "same_block": len({fact.origin for fact in facts}) == 1,
        "same_row": len(rows) == 1,
        "same_column": len(columns) == 1,
        "rectangle": len(rows) * len(columns) == len(numbers),
        "same_role": len({(fact.role, fact.is_header, fact.quantity is None) for fact in facts}) == 1,
        "first_telling": min(float(((own - own.min(axis=0)) @ (links.weights + 0.1)).min()), 1.5),
        "repeats": len({(fact.quantity, fact.words) for fact in facts}) < len(facts),
        "with_total": float(links.index.label_is_total[links.index.slots[list(numbers), 0]].mean()),
    }
    return Linked(program, list(numbers), own.max(axis=0), traits)


def names(scope: Scope) -> Found:
    """The reverse of a lookup: which label the fact has."""
    if not scope.allows(Operator.NAME):
        return
    links = scope.links
    for number in scope.facts[:NAMED_FACTS]:
        fact = links.index.facts[number]
        explains = np.maximum(links.explains[number], links.given.valued[number])
        for text, tie in _own_names(links, number):
            label = links.index.label_numbers.get(text, 0)
            period = fact.period if is_dated_by(fact, text) else None
            program = (
                Selection((Member(text, Select(fact), period),)) if period and fact.quantity else Quote(fact, (text,))
            )
            traits = {f"names_{tie.name.lower()}": 1, "name_asked": links.asked[label], "kinship": links.kinship[label]}
            yield Operator.NAME, Linked(program, [number], explains, traits)


def _own_names(links: Links, number: int) -> Iterator[tuple[str, Tie]]:
    fact = links.index.facts[number]
    first = {label.tie: label.text for label in reversed(fact.labels) if label.tie in PATH and label.text}
    yield from ((text, tie) for tie, text in first.items() if fact.origin.modality != "text" or tie == Tie.NAME)
    if fact.period_text and fact.period_text not in first.values():
        yield fact.period_text, Tie.SERIES_GROUP
    if fact.colour and asks_colour(links.question):
        yield fact.colour, Tie.LOOK


def _is_a_figure(links: Links, passage: int, text: str) -> bool:
    """Whether the words are only the sentence's numbers, which answer better as numbers."""
    following = takewhile(lambda fact: fact.quantity, islice(links.index.facts, passage + 1, None))
    own = {abs(fact.quantity.value) for fact in following if fact.quantity}
    listed = [parse_quantity(item) for item in ([text] if parse_quantity(text) else split_list(text))]
    return all(quantity and abs(quantity.value) in own for quantity in listed)


def _is_a_names_number(sentence: str, words: str) -> bool:
    """The 3 of "see Figure 3" is no amount."""
    named = (found.end() for found in phrase_pattern("layout", "table", "figure").finditer(fold(sentence)))
    return words.isdecimal() and any(sentence[end:].lstrip(" .").startswith(words) for end in named)


def spans(scope: Scope) -> Found:
    """Words of the sentences that the reader finds likeliest."""
    links = scope.links
    if not links.read or not scope.allows(Operator.SPAN, Operator.NAME, Operator.NAMES, Operator.VALUE):
        return
    for number in links.likeliest_read(scope.allowed & links.index.is_passage, SENTENCES_TRIED):
        fact = links.index.facts[number]
        for rank, (words, chance) in enumerate(links.read.reads[number].spans()):
            is_unit = scope.question.has("amount") and parse_unit(words)
            if is_unit or _is_a_figure(links, number, words) or _is_a_names_number(fact.words, words):
                continue
            traits = {"span_chance": chance, "span_odds": np.log(chance + 1e-4) / 3, "span_first": not rank}
            yield Operator.SPAN, Linked(Quote(fact, (words,)), [number], links.explains[number], traits)
            if len(items := split_list(words)) > 1 and scope.allows(Operator.NAMES):
                yield Operator.NAMES, Linked(Quote(fact, items), [number], links.explains[number], traits)
        listed = links.read.reads[number].listed() if scope.allows(Operator.NAMES, Operator.FILTER) else []
        if len(listed) > 1:
            chance = min(1.0, sum(each.chance for each in listed))
            traits = {"span_chance": chance, "span_odds": np.log(chance) / 3, "listed_spans": 1}
            quote = Quote(fact, tuple(each.text for each in listed))
            yield Operator.NAMES, Linked(quote, [number], links.explains[number], traits)
