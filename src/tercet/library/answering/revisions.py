"""A figure that several reports on one subject print. The latest counts, and the others are shown with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tercet.agents.answer.doubts import OPEN
from tercet.agents.answer.model import Answer, Evidence
from tercet.facts.fact import Fact
from tercet.language.lexicon import in_language
from tercet.library.answering.subjects import ask_entry
from tercet.library.compare.facts import are_comparable, differ
from tercet.library.compare.periods import period_of
from tercet.library.profiles.profile import Subject
from tercet.library.search.queries import Query
from tercet.library.search.rank_documents import COVERED, Found
from tercet.library.storage.open_entries import Opened, Shelf
from tercet.library.storage.store import Tables
from tercet.reasoning.checks.corroboration import are_namesakes
from tercet.reasoning.formulas.operands import LIKELY

REVISED, DISAGREEING = "Revised:", "Reports disagree:"
MAX_COMPARED = 3
MAX_REVISION = 0.2
"""Of a level. A figure that differs by more is no revision."""
MAX_POINTS = 3.0
"""Likewise of a rate or a share."""


@dataclass(frozen=True)
class Version:
    """A plain figure, as one report gives it."""

    opened: Opened
    answer: Answer
    fact: Fact
    subject: Subject

    def __str__(self) -> str:
        return f"{self.answer.answer} ({self.opened.entry.name}, {self.fact.id})"


def reconciled(
    query: Query, opened: Opened, answer: Answer, ranked: Sequence[Found], tables: Tables, shelf: Shelf
) -> tuple[Opened, Answer, list[Evidence]]:
    """Returns the entry and the answer that count, and the evidence of the reports that say otherwise."""
    kin = _kin(query, opened, ranked, tables)
    if not kin or (first := _version(opened, answer)) is None:
        return opened, answer, []
    versions = [first]
    for found in kin:
        own = shelf.open(tables, found.number)
        other = _version(own, ask_entry(query, found.number, own)[0])
        versions += [other] if other and _is_same_figure(first, other) else []
    latest = max((each for each in versions if _is_near(first, each)), key=lambda each: each.subject.ends)
    chosen = latest if differ(first.fact, latest.fact) else first
    others = {each.answer.answer: each for each in reversed(versions) if differ(each.fact, chosen.fact)}.values()
    superseded = [each for each in others if each.subject.ends < latest.subject.ends and _is_near(chosen, each)]
    rivals = [each for each in others if each not in superseded]
    caveats = [f"{REVISED} an earlier report gave {', '.join(map(str, superseded))}."] * bool(superseded)
    caveats += [f"{DISAGREEING} another gives {', '.join(map(str, rivals))}."] * bool(rivals)
    confidence = round(chosen.answer.confidence * (OPEN if rivals else 1), 3)
    answer = chosen.answer.model_copy(update={"caveats": (*caveats, *chosen.answer.caveats), "confidence": confidence})
    return chosen.opened, answer, [each.opened.marked(each.answer.evidence[0]) for each in others]


def _kin(query: Query, opened: Opened, ranked: Sequence[Found], tables: Tables) -> list[Found]:
    """The period's own reports have the first figure, and the latest reports the last."""
    number, subject = tables.number(opened.entry.id), opened.profile.latest
    is_dated = any(period.year for period in query.periods)
    kin = [
        each
        for each in ranked
        if each.number != number
        and subject.series
        and each.profile.latest.series == subject.series
        and (each.period >= COVERED if is_dated else each.profile.ends == subject.ends)
    ]
    return sorted(kin, key=lambda each: (each.period, each.profile.ends), reverse=True)[:MAX_COMPARED]


def _version(opened: Opened, answer: Answer) -> Version | None:
    is_sure = answer.value is not None and answer.confidence >= LIKELY
    fact = opened.facts.get(answer.evidence[0].id) if is_sure and answer.evidence else None
    if not (fact and fact.quantity) or (answer.calculation and abs(answer.value or 0) != abs(fact.quantity.value)):
        return None
    return Version(opened, answer, fact, opened.subject_of(fact))


def _is_same_figure(one: Version, other: Version) -> bool:
    ours, theirs = ((each.subject.series, period_of(each.fact, each.subject), each.fact.role) for each in (one, other))
    with in_language(one.opened.document.language, other.opened.document.language):
        is_alike = _is_near(one, other) or are_namesakes(one.fact, other.fact)
    return ours == theirs and are_comparable(one.fact, other.fact) and is_alike


def _is_near(one: Version, other: Version) -> bool:
    reach = MAX_REVISION * abs(one.fact.amount) if one.fact.role == "level" else MAX_POINTS
    return abs(one.fact.amount - other.fact.amount) <= reach
