"""Writes questions on an invented list, and works their answers out in plain Python."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from random import Random
from statistics import fmean, median
from typing import Any, NamedTuple

from babel.dates import format_date

from tercet.document import Period
from tercet.language.lexicon import period_words
from tercet.reasoning.records.queries import Output
from tercet.reasoning.records.selections import Step
from training.records.lists import InventedList, Name, Record, invented_name, wordings

ABSENT = 0.07
"""The share of values, names and measures that the list does not have."""
FORMS = {
    "count": 7, "names": 4, "sum": 4, "mean": 3, "top": 4, "label": 3, "figure": 2, "commonest": 2, "top_sum": 2,
    "uncovered": 2, "share": 1.5, "sum_of_kind": 4, "top_label": 3, "top_year": 2, "count_but": 0.7, "stock": 2,
    **dict.fromkeys((
        "count_all", "distinct", "next", "previous", "median", "share_of_sum", "top_value", "top_other", "second",
        "top_mean", "never", "earliest", "latest", "two_labels", "figures", "when", "number_of", "numbered", "same",
        "is_in", "count_gap", "sum_gap", "row_gap", "row_change", "more_of", "is_more", "is_less",
    ), 1),
}  # fmt: skip
CONDITIONS = {
    "is": 14, "not": 2, "either": 1.5, "above": 2, "below": 2, "during": 5, "after": 1.5, "until": 2.5,
    **dict.fromkeys((
        "at_least", "at_most", "between", "outside", "exceeds", "since", "before", "dated_between", "empty",
        "flagged", "unflagged",
    ), 0.7),
}  # fmt: skip
_COMPARISONS = {
    "above": operator.gt, "below": operator.lt, "at_least": operator.ge, "at_most": operator.le,
    "during": operator.eq, "after": operator.gt, "since": operator.ge, "before": operator.lt, "until": operator.le,
}  # fmt: skip
_CHOICE = re.compile(r"\(([^()]*)\)")


class Written(NamedTuple):
    question: str
    answer: str | None
    """None where no query gives it."""
    output: Output
    step: Step
    filters: int


class _Unfit(Exception):
    """The list does not lend itself to this question."""


Made = tuple[Any, Output, Step]


def write_questions(invented: InventedList, code: str, random: Random, count: int) -> Iterator[Written]:
    forms = [form for form in FORMS if form in wordings()[code] and (form == "stock") == invented.is_inventory]
    for form in random.choices(forms, [FORMS[form] for form in forms], k=count):
        with suppress(_Unfit):
            yield _Writer(invented, code, random).write(form)


class _Writer:
    def __init__(self, invented: InventedList, code: str, random: Random) -> None:
        self.list, self.code, self.random, self.wordings = invented, code, random, wordings()[code]
        self.rows, self.filters, self.is_absent = invented.records, 0, False
        self.group, *self.others = random.sample(list(invented.categories), len(invented.categories))
        self.measure, self.sign = random.choice(invented.measures[:-1]), random.choice((1, 1, -1))
        self.slots: dict[str, Any] = {
            "things": invented.things,
            "key": invented.key,
            "g": self.group,
            "m": self.measure,
        }

    def write(self, form: str) -> Written:
        template = self.random.choice(self.wordings[form])
        group, direction = self.group.said(self.code), "up" if self.sign > 0 else "down"
        self.slots |= {"gs": re.sub("ys$", "ies", f"{group}s"), "thing": self.list.things.said(self.code)[:-1]}
        if "{c}" in template or "{does}" in template:
            self._add_conditions(form)
        if "{m}" in template and self.random.random() < ABSENT:
            self.slots["m"], self.is_absent = self.list.measures[-1], True
        self.slots |= {key: self._say(self.wordings[f"{key}_{direction}"][0]) for key in ("most", "many")}
        if not self.rows and form != "count" and not self.is_absent:
            raise _Unfit
        self.rows = self.rows or self.list.records
        answer, output, step = getattr(self, f"_{form}")()
        items = dict.fromkeys(map(self.list.printed, answer if isinstance(answer, list) else [answer]))
        question = re.sub(r",? +(?=[?.])| (?= )", "", self._say(template))
        question = question.lower() if self.random.random() < 0.1 else question
        said = None if self.is_absent else " | ".join(filter(None, items)) or None
        return Written(question, said, output, step, self.filters)

    def _say(self, template: str, **more: Any) -> str:
        while _CHOICE.search(template):
            template = _CHOICE.sub(lambda found: self.random.choice(found[1].split("|")), template)
        return template.format(
            **{k: v.said(self.code) if isinstance(v, Name) else v for k, v in (self.slots | more).items()}
        )

    def _add_conditions(self, form: str) -> None:
        kinds = [kind for kind in CONDITIONS if kind in self.wordings]
        weights = (0, 6, 3, 0.5) if form in ("count", "names") else (0, 1, 0, 0) if "share" in form else (3, 5, 1, 0)
        weights = (6, 1, 0, 0) if form in ("distinct", "commonest", "top_sum", "top_mean") else weights
        self.filters = self.random.choices(range(4), weights)[0]
        free = [*self.others, *([self.group] if form in ("count", "names", "sum", "mean", "top") else [])]
        phrases, predicates, used = [], [], set()
        for kind in self.random.choices(kinds, [CONDITIONS[kind] for kind in kinds], k=self.filters):
            column, holds, slots = self._condition(kind, free)
            if column in used:
                raise _Unfit
            used.add(column)
            self.rows = [row for row in self.rows if holds(row[column], row)]
            phrases.append(self._say(self.random.choice(self.wordings[kind]), **slots))
            own = self.wordings.get(f"{kind}_does") or self.wordings.get("predicate", ["{c}"])
            predicates.append(self._say(self.random.choice(own), c=phrases[-1], **slots))
        joint = "" if self.code in ("zh", "ja") else " "
        does = " and ".join(predicates) if self.random.random() < 0.5 else joint.join([*predicates[:1], *phrases[1:]])
        self.slots |= {"c": joint.join(phrases), "does": does}
        self.is_empty = not self.rows

    def _condition(self, kind: str, free: list[Name]) -> tuple[Name, Callable[[Any, Record], bool], dict[str, Any]]:
        invented, random = self.list, self.random
        if kind in ("is", "not", "either", "empty"):
            column = self._some(free)
            free.remove(column)
            first, second = self._two_values(column)
            if kind == "is" and random.random() < 1.5 * ABSENT:
                first, self.is_absent = invented.categories[column][-1], True
            wanted = {"is": [first], "not": [first], "either": [first, second], "empty": [None]}[kind]
            self._some([row for row in invented.records if row[column] in wanted or self.is_absent])
            return column, lambda value, _: (value in wanted) != (kind == "not"), {"g": column, "v": first, "w": second}
        if kind.endswith("flagged"):
            return self._some([invented.flag]), lambda value, _: value == (kind == "flagged"), {"g": invented.flag}
        if kind in ("during", "after", "since", "before", "until", "dated_between"):
            return self._of_time(kind)
        column = random.choice(invented.measures[:-1])
        if kind == "exceeds":
            other = self._some([each for each in invented.measures[:-1] if each != column])
            return column, lambda value, row: value > row[other], {"m": column, "v": other}
        low, high = sorted(round(row[column], 2 - len(str(row[column]))) for row in random.sample(invented.records, 2))
        if kind in ("between", "outside"):
            return column, lambda v, _: (low <= v <= high) == (kind == "between"), {"m": column, "v": low, "w": high}
        return column, lambda value, _: _COMPARISONS[kind](value, low), {"m": column, "v": low}

    def _of_time(self, kind: str) -> tuple[Name, Callable[[Any, Record], bool], dict[str, Any]]:
        column = self._some([self.list.time])
        parts = self.random.choice((1, 1, 2, 2, 3)) if column.concept == "date" else 1

        def cut(value: date | int) -> tuple[int, ...]:
            return value.timetuple()[:parts] if isinstance(value, date) else (value,)

        def said(when: tuple[int, ...]) -> str:
            if len(when) == 3:
                return format_date(date(*when), "long", self.code)
            return period_words(Period(year=when[0], month=when[1] if when[1:] else None), self.code, with_year=True)

        first, last = sorted(cut(row[column]) for row in self.random.sample(self.list.records, 2))
        if kind == "dated_between":
            return column, lambda value, _: first <= cut(value) <= last, {"v": said(first), "w": said(last)}
        when = self.random.choice((first, last))
        if kind == "during" and self.random.random() < 3 * ABSENT:
            when, self.is_absent = (when[0] - 6, *when[1:2]), True
        return column, lambda value, _: _COMPARISONS[kind](cut(value), when), {"v": said(when)}

    def _some(self, options: list[Any]) -> Any:
        if not (options := [each for each in options if each]):
            raise _Unfit
        return self.random.choice(options)

    def _two_values(self, column: Name) -> list[Name]:
        values = list(dict.fromkeys(row[column] for row in self.list.records if row[column]))
        if len(values) < 2:
            raise _Unfit
        return self.random.sample(values, 2)

    def _row(self) -> Record:
        row, self.filters = self.random.choice(self.rows), 1
        self.slots["row"] = row[self.list.key]
        if self.random.random() < ABSENT:
            self.slots["row"], self.is_absent = invented_name(self.random, self.list.language), True
        return row

    def _sides(self, column: Name) -> list[list[Record]]:
        values, self.filters = self._two_values(column), 1
        self.slots |= dict(zip("vw", values, strict=True))
        return [[row for row in self.rows if row[column] == value] for value in values]

    def _values(self, rows: list[Record] | None = None) -> list[int]:
        return [row[self.measure] for row in rows or self.rows]

    def _several(self) -> list[int]:
        if len(self.rows) < 2 and not self.is_absent:
            raise _Unfit
        return self._values()

    def _ranked(self, place: int = 0) -> list[Record]:
        value = sorted(self._several() * (1 + self.is_absent), reverse=self.sign > 0)[place]
        return [row for row in self.rows if row[self.measure] == value]

    def _best_groups(self, score: Callable[[list[Record]], float], up: Step) -> Made:
        groups = defaultdict(list)
        for row in (row for row in self.rows if row[self.group]):
            groups[row[self.group]].append(row)
        scores = {name: self.sign * score(rows) for name, rows in groups.items()}
        best = [name for name, own in scores.items() if own == max(scores.values())]
        return best if len(best) == 1 else self._some([]), Output.TEXTS, Step(up + (self.sign < 0))

    @property
    def _end(self) -> Step:
        return Step.HIGHEST if self.sign > 0 else Step.LOWEST

    def _count_all(self) -> Made:
        return len(self.rows), Output.COUNT, Step.ALL

    def _count(self) -> Made:
        return 0 if self.is_empty else len(self.rows), Output.COUNT, Step.ALL

    def _distinct(self) -> Made:
        return len({row[self.group] for row in self.rows} - {None}), Output.DISTINCT, Step.ALL

    def _names(self) -> Made:
        return [row[self.list.key] for row in self.rows], Output.TEXTS, Step.ALL

    def _sum(self) -> Made:
        return sum(self._several()), Output.SUM, Step.ALL

    def _sum_of_kind(self) -> Made:
        self.measure = self._some([each for each in self.list.measures[:-1] if each.text in ("quantity", "units")])
        self.rows = self._sides(self.group)[0]
        self.slots["v"] = self.slots["v"].said(self.code).lower()
        return self._sum()

    def _mean(self) -> Made:
        return fmean(self._several()), Output.MEAN, Step.ALL

    def _median(self) -> Made:
        return median(self._several()), Output.MEDIAN, Step.ALL

    def _share(self) -> Made:
        return 100 * len(self.rows) / len(self.list.records), Output.SHARE, Step.ALL

    def _share_of_sum(self) -> Made:
        return 100 * sum(self._values()) / sum(self._values(self.list.records)), Output.SHARE, Step.ALL

    def _top(self) -> Made:
        return [row[self.list.key] for row in self._ranked()], Output.TEXTS, self._end

    def _top_label(self) -> Made:
        return [self._some([row[self.group]]) for row in self._ranked()], Output.TEXTS, self._end

    def _top_year(self) -> Made:
        self.rows = self._sides(self.group)[0]
        self.group = self._some([self.list.time == Name("year") and self.list.time])
        return self._top_sum()

    def _count_but(self) -> Made:
        count, self.filters = len(self._sides(self.group)[0]), 2
        return count, Output.COUNT, Step.ALL

    def _stock(self) -> Made:
        return self._figure()

    def _top_value(self) -> Made:
        return self._values(self._ranked()), Output.TEXTS, self._end

    def _top_other(self) -> Made:
        other = self.slots["m2"] = self._some([each for each in self.list.measures[:-1] if each != self.measure])
        return [row[other] for row in self._ranked()], Output.TEXTS, self._end

    def _second(self) -> Made:
        step = Step.NTH_HIGHEST if self.sign > 0 else Step.NTH_LOWEST
        return [row[self.list.key] for row in self._ranked(1)], Output.TEXTS, step

    def _commonest(self) -> Made:
        return self._best_groups(len, Step.COMMONEST)

    def _top_sum(self) -> Made:
        return self._best_groups(lambda rows: sum(self._values(rows)), Step.HIGHEST_SUM)

    def _top_mean(self) -> Made:
        return self._best_groups(lambda rows: fmean(self._values(rows)), Step.HIGHEST_MEAN)

    def _never(self) -> Made:
        having = {row[self.group] for row in self._sides(self._some(self.others))[0]}
        return [row[self.group] for row in self.rows if row[self.group] not in having], Output.TEXTS, Step.NEVER

    def _earliest(self) -> Made:
        self.measure, self.sign = self._some([self.list.time]), -1
        return self._top()

    def _latest(self) -> Made:
        self.measure, self.sign = self._some([self.list.time]), 1
        return self._top()

    def _label(self) -> Made:
        return self._row()[self.group], Output.TEXTS, Step.ALL

    def _two_labels(self) -> Made:
        row, self.slots["g2"] = self._row(), self._some(self.others)
        return [self._some([row[self.group]]), self._some([row[self.slots["g2"]]])], Output.TWO_TEXTS, Step.ALL

    def _figure(self) -> Made:
        return self._row()[self.measure], Output.TEXTS, Step.ALL

    def _figures(self) -> Made:
        return self._values(self._sides(self.group)[0]), Output.TEXTS, Step.ALL

    def _when(self) -> Made:
        return self._row()[self._some([self.list.time])], Output.TEXTS, Step.ALL

    def _number_of(self) -> Made:
        return self._row()[self._some([self.list.serial])], Output.TEXTS, Step.ALL

    def _numbered(self) -> Made:
        row = self._row()
        self.slots["v"] = row[self._some([self.list.serial])] + 500 * self.is_absent
        return row[self.list.key], Output.TEXTS, Step.ALL

    def _next(self) -> Made:
        return self._some(self.rows[self.rows.index(self._row()) + 1 :][:1])[self.list.key], Output.TEXTS, Step.NEXT

    def _previous(self) -> Made:
        return self._some(self.rows[: self.rows.index(self._row())][-1:])[self.list.key], Output.TEXTS, Step.PREVIOUS

    def _same(self) -> Made:
        row = self._row()
        others = (own for own in self.rows if own is not row and own[self.group] == self._some([row[self.group]]))
        return [own[self.list.key] for own in others], Output.TEXTS, Step.ALL

    def _is_in(self) -> Made:
        row = self._row()
        self.slots["v"], self.filters = self._some([row[self.group], self._two_values(self.group)[0]]), 2
        return row[self.group] == self.slots["v"], Output.EXISTS, Step.ALL

    def _count_gap(self) -> Made:
        first, second = map(len, self._sides(self.group))
        return self._some([max(first - second, 0)]), Output.GAP, Step.ALL

    def _sum_gap(self) -> Made:
        first, second = (sum(self._values(rows)) for rows in self._sides(self.group))
        return abs(first - second), Output.GAP, Step.ALL

    def _two_figures(self) -> list[int]:
        return [rows[0][self.measure] for rows in self._sides(self.list.key)]

    def _row_gap(self) -> Made:
        return abs(operator.sub(*self._two_figures())), Output.GAP, Step.ALL

    def _row_change(self) -> Made:
        first, second = self._two_figures()
        return second - first, Output.CHANGE if second < first else Output.GAP, Step.ALL

    def _more_of(self) -> Made:
        first, second = self._sides(self.group)
        self.rows, self.sign = first + second, 1
        return self._commonest()

    def _is_more(self) -> Made:
        return operator.gt(*self._two_figures()), Output.IS_MORE, Step.ALL

    def _is_less(self) -> Made:
        return operator.lt(*self._two_figures()), Output.IS_LESS, Step.ALL

    def _uncovered(self) -> Made:
        self.slots |= {"v": self._values()[0], "participle": self.random.choice(wordings()["words"]["participles"])}
        return None, Output.TEXTS, Step.ALL
