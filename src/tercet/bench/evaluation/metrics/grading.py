"""Grades one row by every metric that needs no model."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from tercet.agents.orchestration import WAKE_ABOVE
from tercet.bench.evaluation.metrics import keywords, mmlongbench, published
from tercet.bench.evaluation.metrics.amounts import amount_of
from tercet.bench.evaluation.metrics.keywords import Keywords
from tercet.bench.evaluation.metrics.locale_match import Setting, locale_match
from tercet.bench.evaluation.metrics.replies import MAX_ANSWER
from tercet.bench.evaluation.metrics.verdict import Verdict, right, wrong
from tercet.bench.evaluation.predictions import Prediction
from tercet.bench.evaluation.rows import UNANSWERABLE, UNKNOWN, Row

TITLES = {
    "mmlongbench": "MMLongBench-Doc accuracy",
    "judged": "Judged",
    "deterministic": "Deterministic",
    "locale": "Locale-aware",
    "exact": "Exact",
    "km": "KM",
    "clkm": "CLKM",
    "clkm_judged": "CLKM, judged",
    "relaxed": "Relaxed",
    "locale_relaxed": "Locale-aware 5%",
    "f1": "Token F1",
    "modality": "Modality",
    "allocator": "Allocator recall",
    "page_recall": "Evidence-page recall",
    "page_recall_retrieved": "Evidence-page recall, with passages",
}
"""Each metric's key and its name in reports, in their order there."""
OF_ANSWERS = ("deterministic", "locale", "exact", "km", "clkm", "relaxed", "locale_relaxed", "f1")

Verdicts = dict[str, Verdict]


class _Key(NamedTuple):
    references: tuple[str, ...]
    keywords: Keywords
    is_choice: bool
    setting: Setting


def grade(row: Row, prediction: Prediction | None) -> Verdicts:
    settled, answer = without_comparing(row, prediction), (prediction and prediction.answer) or ""
    verdicts = dict.fromkeys(OF_ANSWERS, settled) if settled else dict(_compare(_key(row), answer))
    if row.answer_format:
        verdicts["mmlongbench"] = settled or mmlongbench.score(references_of(row)[0], answer, row.answer_format)
    if row.modality:
        verdicts |= _routing(row, prediction)
    if row.pages:
        verdicts |= _page_recall(row, prediction)
    return verdicts


def without_comparing(row: Row, prediction: Prediction | None) -> Verdict | None:
    """Returns the verdict that all metrics share if one side has no answer, and None if the two must be compared."""
    if prediction is None:
        return wrong("no prediction")
    if prediction.status == "failed":
        return wrong("the system failed")
    if prediction.status == "unanswerable":
        return right("abstained, and there is no answer") if row.may_abstain else wrong("abstained")
    if len(prediction.answer or "") > MAX_ANSWER:
        return wrong(f"longer than {MAX_ANSWER:,} characters")
    return None if references_of(row) else wrong("answered, though there is no answer")


def references_of(row: Row) -> tuple[str, ...]:
    return tuple(each for each in row.answers if each != UNANSWERABLE)


def untranslated_keywords(row: Row, answer: str) -> Keywords:
    """Returns the keywords that an answer lacks for CLKM, or nothing if it lacks a number too, which no
    judge forgives.
    """
    key = _key(row)
    sets = keywords.keyword_sets(key.references, key.keywords, key.setting.languages)
    lacking = (keywords.missing_in_any_language(each, answer, key.references, key.setting.languages) for each in sets)
    return next((each for each in lacking if not any(map(keywords.is_numeric, each))), ())


def _key(row: Row) -> _Key:
    languages = tuple(code for code in dict.fromkeys((row.question_language, row.document_language)) if code != UNKNOWN)
    return _Key(references_of(row), row.keywords, row.is_choice, Setting(languages, row.question, row.scale))


@lru_cache(maxsize=4096)
def _compare(key: _Key, answer: str) -> Verdicts:
    def best(metric: Callable[[str, str], Verdict]) -> Verdict:
        return max((metric(reference, answer) for reference in key.references), key=lambda verdict: verdict.score)

    languages = key.setting.languages
    loose = key.setting._replace(tolerance=0 if key.is_choice else published.RELAXED_TOLERANCE)
    exact, locale = best(published.exact), best(partial(locale_match, setting=key.setting))
    is_reversed = _calls_a_fall_a_rise(key.references, answer, languages)
    locale = wrong("the opposite direction") if is_reversed else locale
    sets = keywords.keyword_sets(key.references, key.keywords, languages)
    lacking = [keywords.missing(each, answer, languages) for each in sets]
    km = clkm = max(keywords.verdict_of(sets, lacking), exact, key=lambda verdict: verdict.score)
    if not km.score:
        lacking = [keywords.missing_in_any_language(each, answer, key.references, languages) for each in lacking]
        clkm = keywords.verdict_of(sets, lacking)
        clkm = right(f"{clkm.reason}, in another language") if clkm.score else clkm
    return {
        "deterministic": best(published.deterministic),
        "locale": locale,
        "exact": exact,
        "km": km,
        "clkm": clkm,
        "relaxed": best(published.relaxed),
        "locale_relaxed": locale if locale.score or is_reversed else best(partial(locale_match, setting=loose)),
        "f1": best(published.token_f1),
    }


def _calls_a_fall_a_rise(references: tuple[str, ...], answer: str, languages: tuple[str, ...]) -> bool:
    """A question on how far something fell takes 4.7% as well as −4.7%, but not "rose 4.7%"."""
    if len(references) < 2 or not (got := amount_of(answer, languages)) or got.move != "rise":
        return False
    values = {amount.values[0] for each in references if (amount := amount_of(each, languages))}
    return any(value and -value in values for value in values)


def _page_recall(row: Row, prediction: Prediction | None) -> Verdicts:
    def recall(pages: set[int]) -> Verdict:
        found = pages.intersection(row.pages)
        return Verdict(len(found) / len(row.pages), f"{len(found)} of the pages {', '.join(map(str, row.pages))}")

    cited, retrieved = (prediction.pages, prediction.retrieved_pages) if prediction else ((), ())
    return {"page_recall": recall({*cited}), "page_recall_retrieved": recall({*cited, *retrieved})}


def _routing(row: Row, prediction: Prediction | None) -> Verdicts:
    chosen, woken = (prediction.modality, prediction.woken or ()) if prediction else (None, ())
    holding = f"the answer is in: {', '.join(row.modality)}"
    return {
        "modality": Verdict(float(chosen in row.modality), f"chose {chosen or 'none'}; {holding}"),
        "allocator": Verdict(
            float(not set(woken).isdisjoint(row.modality)),
            f"above {WAKE_ABOVE}: {', '.join(woken) or 'none'}; {holding}",
        ),
    }
