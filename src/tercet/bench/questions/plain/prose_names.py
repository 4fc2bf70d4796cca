"""Names for the numbers of a paragraph. Only a clause that is a subject, a verb and one number gets a name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tercet.bench.questions.plain.cell_names import Name, is_legible, is_subject, undated
from tercet.bench.questions.plain.dating import report_year, say_when
from tercet.bench.questions.templates import Templates
from tercet.facts.clauses import find_mentions, is_base
from tercet.facts.fact import Fact, Tie
from tercet.facts.from_prose import FORECAST_NOTE
from tercet.facts.headers import FOOTNOTE_MARK, unit_kind
from tercet.language.lexicon import period_words
from tercet.language.periods import find_periods
from tercet.language.text import is_unspaced
from tercet.language.units import PERCENT

_NOT_NOUNS = ("v", "a", "d", "r", "p", "c")
_CLAUSE_ENDS = " ,，;；:："


def prose_names(
    facts: Sequence[Fact], templates: Templates, language: str, decimal_mark: str
) -> Iterator[tuple[Fact, Name]]:
    """Names those figures of one paragraph that have a clear name. The facts are in reading order."""
    if any(fact.is_note for fact in facts):
        return
    level: tuple[Fact, Name] | None = None
    for fact in facts:
        name = _name(fact, level, templates, decimal_mark) if fact.quantity else None
        level = (fact, name) if name and name.role == "level" else None
        if name and (when := _when(fact, templates, language)):
            yield fact, replace(name, when=when, basis=_basis(fact, name, templates))


def _when(fact: Fact, templates: Templates, language: str) -> str:
    """The one period that the sentence prints, or else the year that the report is titled by."""
    spans = [span for span in find_periods(fact.text) if span.period.year and not is_base(fact.text, span)]
    if not spans:
        is_annual = fact.period and fact.period == report_year(fact.origin)
        return period_words(fact.period, language, with_year=True) if is_annual and fact.period else ""
    own = [span for span in spans if span.period == fact.period]
    return say_when(fact.text[own[0].start : own[0].end], templates, language) if len(own) == len(spans) else ""


def _basis(fact: Fact, name: Name, templates: Templates) -> str:
    """Words before the figure, such as "at constant prices", that its name does not hold."""
    before = fact.text.partition(fact.context)[0] + fact.context
    found = templates.pattern("basis").search(before)
    return found[0] if found and found[0] not in name.item else ""


def _name(fact: Fact, level: tuple[Fact, Name] | None, templates: Templates, decimal_mark: str) -> Name | None:
    clause, mentions = fact.context, find_mentions(fact.context, decimal_mark)
    # A period carried over from an earlier sentence may have been only a base to compare with.
    is_dated = fact.period == fact.origin.report_period or (fact.period_text and fact.period_text in fact.text)
    if len(mentions) != 1 or fact.role == "share" or FORECAST_NOTE in fact.notes or not is_dated:
        return None
    if not (
        fact.quantity and fact.quantity.unit and templates.pattern("ending").fullmatch(clause[mentions[0].span.end :])
    ):
        return None
    before = FOOTNOTE_MARK.sub("", mentions[0].before).strip()
    verb = templates.pattern("stands" if fact.role == "level" else "moves").search(before)
    if verb is None:
        return None
    subject = _without_opening(before[: verb.start()], templates)
    if not subject:
        follows = level and not templates.pattern("basis").sub("", _between(level[0], fact)) and fact.role != "level"
        # Of a rate, "rose 2%" may mean points.
        is_clear = level and (unit_kind(level[0].quantity) == PERCENT) <= (fact.role == "change")
        return replace(level[1], role=fact.role) if level and follows and is_clear else None
    is_named = (is_subject(subject, templates) and _has_owner(subject, templates)) or (
        fact.role == "growth" and templates.pattern("moving").fullmatch(subject)
    )
    is_clean = is_legible(subject) and not templates.pattern("unfit").search(subject) and subject == undated(subject)
    return Name(subject, role=fact.role) if is_named and is_clean and _is_unqualified(fact, templates) else None


def _has_owner(subject: str, templates: Templates) -> bool:
    """参加人数, "the number who took part", leans on an earlier clause for what they took part in."""
    if not is_unspaced(subject):
        return True
    import rjieba  # Our own words count every term of the glossary as a noun.

    return any(not tag.startswith(_NOT_NOUNS) for _, tag in rjieba.tag(templates.pattern("measure").sub("", subject)))


def _without_opening(text: str, templates: Templates) -> str:
    """Without "in 2024, the". The fact holds the period."""
    while text := text.strip(_CLAUSE_ENDS):
        word, periods = templates.pattern("opening").match(text), find_periods(text)
        end = word.end() if word else periods[0].end if periods and periods[0].start == 0 else 0
        if not end:
            break
        text = text[end:]
    return text


def _between(earlier: Fact, later: Fact) -> str:
    return later.text.partition(earlier.context)[2].partition(later.context)[0].strip(_CLAUSE_ENDS)


def _is_unqualified(fact: Fact, templates: Templates) -> bool:
    """Whether no earlier clause narrows it, as "among large firms" and "over the last five years" do."""
    before = fact.text.partition(fact.context)[0]
    scopes = (label.text for label in fact.labels if label.tie == Tie.TITLE and label.text)
    clauses = [scope for scope in scopes if any(f"{scope}{end}" in before for end in _CLAUSE_ENDS.strip())]
    # A basis narrows it too, and the question names that.
    unsaid = (templates.pattern("basis").sub("", FOOTNOTE_MARK.sub("", clause)) for clause in clauses)
    rests = (_without_opening(clause, templates) for clause in unsaid)
    return all(not rest or templates.pattern("aside").fullmatch(rest) for rest in rests)
