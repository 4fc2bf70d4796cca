"""Whether a fact has the period, role, unit and baseline that a question asks for."""

from tercet.document import Period
from tercet.facts.headers import BASELINES
from tercet.facts.roles import Baseline, Role
from tercet.language.periods import PeriodSpan
from tercet.language.question import Question
from tercet.language.relative_periods import QUARTER, YEAR, length_of
from tercet.language.units import PERCENT, POINTS
from tercet.programs.results import COUNTED

SPEED = ("fastest", "slowest", "faster", "slower")

Dating = tuple[Period | None, Period | None, bool, Period | None]
"""A fact's period and base period, whether it states the period itself, and its report's period."""
Kind = tuple[Role, str, Baseline | None, float | None, frozenset[str]]
"""A fact's role, kind of unit, baseline, neutral value, and the cues within its name."""


def period_clash(asked: PeriodSpan | None, dating: Dating) -> float:
    """0 where the fact is of the period asked about, 1 where it is plainly of another."""
    period, _, stated, report = dating
    if period is None:
        return 0.0 if asked is None else 0.25
    if asked is None or (asked.period == Period() and not asked.year_offset and not report):
        return _distance_from_default(period, report)
    wanted = asked.resolve(report)
    if wanted.year and period.year and (wanted.year, wanted.last_year) != (period.year, period.last_year):
        return 0.5 if not stated and _covers(period, wanted) else 0.3 if period.year == wanted.last_year else 1.0
    if (wanted.month, wanted.last_month) == (period.month, period.last_month):
        return 0.0
    if not wanted.month:
        return _for_a_year(period, report)
    if not period.month:
        # A statement's "2024" is the year that ends on the day of the accounts.
        is_year_end = stated and not wanted.last_month and report and _last_month(report) == wanted.month
        is_annual = stated and not wanted.last_month and report and not report.month and not wanted.month % QUARTER
        return 0.3 if length_of(wanted) == YEAR or is_year_end else 0.55 if is_annual else 0.9
    return _for_months(wanted, period, stated, report)


def _last_month(period: Period) -> int:
    return period.last_month or period.month or YEAR


def _for_a_year(period: Period, report: Period | None) -> float:
    """A year is asked about, and the fact is of some of its months."""
    if length_of(period) == YEAR:
        return 0.0
    ends_the_report = report and not period.last_month and period.month == _last_month(report)
    return 0.1 if ends_the_report or (report and report.month == period.month) else 0.4


def _for_months(wanted: Period, period: Period, stated: bool, report: Period | None) -> float:
    """Some months are asked about, and the fact is of others."""
    is_fiscal = period.last_month and period.last_month % QUARTER and length_of(period) == length_of(wanted)
    if is_fiscal and report and (_last_month(period) - _last_month(report) + 1) % YEAR <= 2:
        # A fiscal year's third quarter may end in November.
        return 0.2
    if _last_month(wanted) != _last_month(period) or (wanted.last_month and period.last_month):
        return 1.0
    if wanted.last_month:
        # A balance at the quarter's end.
        return 0.35 if stated else 1.0
    if length_of(period) == QUARTER < _last_month(period):
        # "The June quarter", or a count at its end.
        return 0.35
    return 0.8 if stated else 0.2 if period == report else 1.0


def is_of_another_year(question: Question, dating: Dating) -> bool:
    years = {span.period.year for span in question.moments} - {None}
    return bool(years and dating[0] and dating[0].year and dating[0].year not in years)


def within(period: Period | None, question: Question, report: Period | None) -> bool:
    """Whether a member of a series lies in the stretch that the question names."""
    spans = [span.resolve(report if span.year_offset is not None else None) for span in question.periods]
    spans = [span for span in spans if span != Period()]
    if period is None or not spans:
        return True
    starts = [(span.year or period.year or 0, span.month or 1) for span in spans]
    ends = [(s.last_year or s.year or period.year or 0, s.last_month or s.month or 12) for s in spans]
    start = (period.year or starts[0][0], period.month or 1)
    end = (period.last_year or start[0], period.last_month or period.month or 12)
    if question.has("before") and len(spans) == 1:
        return end < min(starts)
    open_ended = question.has("since") and len(spans) == 1
    return min(starts) <= start and (end <= max(ends) or open_ended)


def strictly_within(period: Period | None, question: Question, report: Period | None) -> bool:
    """As `within`, but "after 2020" leaves 2020 out. The linker must still see that 2020 is named."""
    if period and is_after(question):
        named = question.periods[0].period
        end = (named.last_year or named.year or period.year or 0, named.last_month or named.month or 12)
        return (period.year or end[0], period.month or 1) > end
    return within(period, question, report)


def is_after(question: Question) -> bool:
    """Beside its one period, unlike that of "poverty after housing costs in 2020"."""
    spans = [span for span in question.periods if span.year_offset is None]
    if len(spans) != 1 or len(question.periods) != 1 or not question.says("prose", "after"):
        return False
    return any(max(spans[0].start - cue.end, cue.start - spans[0].end) <= 1 for cue in question.cues_for("since"))


def asks_movement(question: Question) -> bool:
    return (
        question.has("rise", "fall", "rate", *SPEED)
        or (question.has(*BASELINES) and question.says("prose", "rate_of_change"))
        or (question.has("change") and question.has("what", "amount", "percent"))
        or (question.has(*BASELINES) and question.has("more", "less", "trend", "change"))
    )


def role_clash(question: Question, kind: Kind) -> float:
    """For a fact that is to be the answer, or to be ranked for it."""
    role, unit, _, neutral, named = kind
    moving = {cue.key for cue in question.cues} & {"rise", "fall", "rate"}
    if role == "level" and moving and moving <= named and unit not in ("", PERCENT):
        return 0.0
    if asks_movement(question):
        if role in ("growth", "change"):
            return 0.0 if role == "growth" or not question.has("rate", *SPEED) else 0.7
        return 0.1 if neutral else 1.0
    if question.has("share"):
        return 0.0 if role == "share" else 0.15 if role == "level" and unit in (PERCENT, "") else 1.0
    if role in ("growth", "change"):
        return 0.3 if question.has(*BASELINES, "change", "more", "less") else 1.0
    return 0.4 if role == "share" and not (question.unit and question.unit.kind == PERCENT) else 0.0


def unit_clash(question: Question, unit: str) -> float:
    asked = question.unit.kind if question.unit else ""
    if not asked or unit.partition("/")[0] == asked:
        return 0.0
    if not unit or (asked in COUNTED and unit in COUNTED) or {asked, unit} == {PERCENT, POINTS}:
        return 0.3
    return 1.0


def baseline_clash(question: Question, kind: Kind) -> float:
    _, _, baseline, neutral, _ = kind
    asked = {BASELINES[cue.key] for cue in question.cues if cue.key in BASELINES}
    if not asked:
        return 0.3 if baseline == "month" else 0.0
    if baseline:
        return float(baseline not in asked)
    return 0.7 if "month" in asked or neutral else 0.1


def base_clash(question: Question, dating: Dating) -> float:
    """Where the question names the period to compare with, such as 比2019年 or 以2015年为基期."""
    period, base, _, _ = dating
    years = [span.period.year for span in question.base_periods if span.period.year]
    if not years:
        return 0.0
    own = base.year if base else period.year - 1 if period and period.year else None
    return float(own not in years)


def _covers(outer: Period, inner: Period) -> bool:
    return bool(outer.year and outer.last_year and inner.year and outer.year <= inner.year <= outer.last_year)


def _distance_from_default(period: Period, report: Period | None) -> float:
    """A question without a period means the report's own; without that, a single month before a run of them."""
    if report is None:
        return 0.05 * bool(period.last_month)
    if period.year and (period.last_year or period.year) != (report.last_year or report.year):
        return 0.5
    if (period.month, period.last_month) == (report.month, report.last_month):
        return 0.0
    return 0.1 if _last_month(period) == _last_month(report) else 0.25
