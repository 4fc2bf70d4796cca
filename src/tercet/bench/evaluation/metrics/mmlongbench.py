"""MMLongBench-Doc's published rules, with their quirks. The format of the reference chooses the rule."""

import math
import re
from collections.abc import Sequence
from typing import Literal

from rapidfuzz.distance import Levenshtein

from tercet.bench.evaluation import files
from tercet.bench.evaluation.metrics.verdict import Verdict, right, wrong

AnswerFormat = Literal["Int", "Float", "Str", "List", "None"]

NOT_ANSWERABLE = "not answerable"
TOLERANCE, MIN_DECIMALS, MIN_LIKENESS = 0.01, 2, 0.5

_BRACKETED = re.compile(r"\s?\([^()]*\)")
_MUST_BE_EXACT = re.compile(
    r"https?://.*|\S+@\S+\.[a-z]{2,}|.*\.(?:py|ipynb)|page.*|.*[ap]\.m\..*|\d+(?:[- ]\d+)?|\d{4}[- ]\d\d[- ]\d\d",
    re.DOTALL,
)
"""A URL, an email address, a code file, a page, a time, digits with one hyphen or space, and a date."""


def score(reference: str, answer: str, answer_format: str) -> Verdict:
    if answer_format == "Int":
        want, got = _float(reference), _float(answer)
        if want is None or got is None:
            return wrong("not both bare numbers")
        return right("the same whole number") if int(got) == want else wrong("another number")
    if answer_format == "Float":
        return _same_float(_float(_cleaned(reference)), _float(_cleaned(answer)))
    if answer_format == "List":
        wanted, given = (sorted(map(_cleaned, items_of(each))) for each in (reference, answer))
        return _same_list(wanted, given)
    return _same_text(_cleaned(reference), _cleaned(answer))


def items_of(text: str) -> list[str]:
    """Splits a list that is written as a Python literal or, as tercet writes one, with ` | ` between its items."""
    try:
        return [str(item) for item in files.python_list(text)]
    except ValueError:
        return text.split(" | ")


def f1(earned: float, answerable: int, replies: int) -> float:
    """Computes F1 from the summed scores of the answerable questions, their number, and the replies that answer."""
    return 2 * earned / (answerable + replies) if earned else 0.0


def _cleaned(text: str) -> str:
    bare = re.sub(r"""^['"]|['"]$""", "", _BRACKETED.sub("", text.lower()).strip())
    return bare.strip().lstrip("$").strip().rstrip("%").strip()


def _float(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _same_float(want: float | None, got: float | None) -> Verdict:
    if want is None or got is None:
        return wrong("not both bare numbers")
    for target, note in ((want, ""), (want / 100, " of a hundredth"), (want * 100, " of a hundred times it")):
        places = max(MIN_DECIMALS, min(len(str(each).partition(".")[2]) for each in (target, got)))
        if math.isclose(target, got, rel_tol=TOLERANCE) or round(target, places) == round(got, places):
            return right(f"within {TOLERANCE:.0%} or a rounding{note}")
    return wrong("another number")


def _same_text(want: str, got: str) -> Verdict:
    if want == got:
        return right("the same text")
    if _MUST_BE_EXACT.fullmatch(want):
        return wrong("another text, where it must be exact")
    likeness = Levenshtein.normalized_similarity(want, got)
    return Verdict(likeness, f"{likeness:.0%} alike") if likeness > MIN_LIKENESS else wrong("another text")


def _same_list(wanted: Sequence[str], given: Sequence[str]) -> Verdict:
    if len(wanted) != len(given):
        return wrong(f"{len(given)} items for {len(wanted)}")
    if wanted == given:
        return right("the same items")
    if _float(wanted[0]) is not None or _MUST_BE_EXACT.fullmatch(wanted[0]):
        return wrong("other items, where they must be exact")
    likeness = min(map(Levenshtein.normalized_similarity, wanted, given))
    return Verdict(likeness, f"each item is {likeness:.0%} alike") if likeness > MIN_LIKENESS else wrong("other items")
