"""Labels the values of an answer that has several."""

from collections.abc import Sequence

from tercet.agents.answer.model import SeriesValue
from tercet.facts.fact import PATH, Fact
from tercet.programs.arithmetic import Each, Numeric, Program


def series_of(program: Program, language: str) -> tuple[SeriesValue, ...] | None:
    """Returns None unless the program gives several numbers whose facts can be told apart."""
    if not isinstance(program, Each):
        return None
    parts = [each for each in program.operands if isinstance(each, Numeric) and each.leaves()]
    labels = _telling_labels([each.leaves()[0] for each in parts])
    if len(parts) < len(program.operands) or not all(labels) or len(set(labels)) < len(labels):
        return None
    numbers = [each.run() for each in parts]
    return tuple(
        SeriesValue(label=label, value=float(number.digits), unit=number.unit_in(language) or None)
        for label, number in zip(labels, numbers, strict=True)
    )


def _telling_labels(facts: Sequence[Fact]) -> list[str]:
    """For each fact, its labels that not all share. A sentence's figures may differ in their period alone."""
    paths = [[label.text for label in sorted(fact.labels, key=_outer_first) if label.tie in PATH] for fact in facts]
    shared = set.intersection(*map(set, paths)) if paths else set()
    labels = [" / ".join(dict.fromkeys(text for text in path if text and text not in shared)) for path in paths]
    periods = [fact.period_text or str(fact.period or "") for fact in facts]
    is_prose = any(fact.origin.modality == "text" for fact in facts)
    are_distinct = all(labels) and len(set(labels)) == len(labels)
    return periods if len(set(periods)) == len(facts) and (is_prose or not are_distinct) else labels


def _outer_first(label: tuple[str, int]) -> tuple[int, int]:
    """A row's group, the row, a column's group, the column."""
    return label[1] // 2, -label[1]
