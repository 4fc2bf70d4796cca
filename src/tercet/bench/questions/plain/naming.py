"""Names the figures of a whole document, and leaves out those whose name would also fit another."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from tercet.bench.questions.plain.cell_names import Name, block_names, undated
from tercet.bench.questions.plain.doubts import doubt_about
from tercet.bench.questions.plain.printed_labels import PrintedLabels
from tercet.bench.questions.plain.prose_names import prose_names
from tercet.bench.questions.templates import Templates
from tercet.document import Chart, Document, Table
from tercet.facts.fact import OWN, Fact, Tie
from tercet.facts.headers import unit_kind
from tercet.facts.index import squeezed
from tercet.language.units import PERCENT
from tercet.programs.arithmetic import Select

_STRAY_FIGURE = re.compile(r"^[-(]?\d[\d.,]*%?\)? ?(?=[^\W\d]{3})")
"""Of the table to the left, where two stand side by side."""


def name_figures(
    facts: Sequence[Fact], document: Document, templates: Templates, language: str
) -> tuple[dict[Fact, Name], dict[str, str]]:
    """Returns the figures that can be asked about, with their names, and why each doubted block is doubted."""
    blocks = {block.id: block for block in document.blocks if isinstance(block, Table | Chart)}
    labels, names, doubts = PrintedLabels(document, templates, language), dict[Fact, Name](), {}
    for origin, group in groupby(facts, lambda fact: fact.origin):
        own = list(group)
        if origin.modality == "text":
            names |= prose_names(own, templates, language, document.decimal_mark)
        elif any(fact.quantity for fact in own):
            if doubt := doubt_about(blocks[origin.block], document):
                doubts[origin.block] = doubt
            else:
                names |= block_names(own, labels.of(blocks[origin.block]), templates, language, len(blocks) == 1)
    return _unambiguous(_told_apart(names, facts)), doubts


def _unambiguous(names: Mapping[Fact, Name]) -> dict[Fact, Name]:
    """A name that fits two different figures fits neither, as when a report revises an earlier one."""
    namesakes: dict[object, list[Fact]] = defaultdict(list)
    for fact, name in names.items():
        letters = "".join(sorted(squeezed(f"{name.whole}{name.item}{name.measure}").replace(" ", "")))
        kind = "" if name.is_quoted else unit_kind(fact.quantity)
        namesakes[letters, name.role, name.when, name.source, name.basis, fact.baseline == "month", kind].append(fact)
    return {fact: names[fact] for facts in namesakes.values() if _agree(facts) for fact in facts}


def _told_apart(names: Mapping[Fact, Name], facts: Sequence[Fact]) -> dict[Fact, Name]:
    """Cites the title for a row whose labels also fit another table, asked about or not, or else leaves it out."""
    alike: dict[object, list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.quantity and fact.origin.modality != "text" and fact.reading != "measured":
            alike[_own_labels(fact)].append(fact)
            for label in (label.text for label in fact.labels if label.tie == Tie.NAME):
                alike[_row_key(label, fact)].append(fact)

    def has_rival(fact: Fact, name: Name) -> bool:
        others = alike[_own_labels(fact)]
        if fact.origin.modality != "text" and not (name.measure or name.whole):
            others = [*others, *alike[_row_key(name.item, fact)]]
        return not _agree([fact, *(other for other in others if other.origin != fact.origin)])

    rivalled = {fact for fact, name in names.items() if not name.source and has_rival(fact, name)}
    # A whole row is cited alike or left out, as the rival of one of its periods may have been misread.
    rows = {(fact.origin, names[fact].item) for fact in rivalled}
    return {
        fact: replace(name, source=name.title) if (fact.origin, name.item) in rows else name
        for fact, name in names.items()
        if name.title or (fact.origin, name.item) not in rows
    }


def _row_key(label: str, fact: Fact) -> object:
    return squeezed(undated(_STRAY_FIGURE.sub("", label))), fact.period, unit_kind(fact.quantity) == PERCENT


def _own_labels(fact: Fact) -> object:
    labels = frozenset(squeezed(undated(label.text)) for label in fact.labels if label.tie in OWN) - {""}
    return labels, fact.period, fact.role, unit_kind(fact.quantity) == PERCENT


def _agree(facts: Sequence[Fact]) -> bool:
    first, *others = (Select(fact).run() for fact in facts)
    return all(map(first.same_as, others))
