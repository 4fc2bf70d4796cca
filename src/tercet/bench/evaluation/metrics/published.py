"""The metrics that others defined, with their quirks, so that a score compares with theirs."""

import math
import re
import unicodedata
from collections import Counter
from decimal import Decimal

from tercet.bench.evaluation.metrics.normalization import tokens
from tercet.bench.evaluation.metrics.verdict import Verdict, right, wrong

RELAXED_TOLERANCE = 0.05

_PLAIN_NUMBER = re.compile(r"[-+−]?(?:(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]+)?|\.[0-9]+)")


def exact(reference: str, answer: str) -> Verdict:
    """Accepts the same text, apart from case, character width, runs of spaces and a closing full stop."""
    want, got = (" ".join(unicodedata.normalize("NFKC", each).casefold().split()) for each in (reference, answer))
    return right("the same text") if want.rstrip(".。") == got.rstrip(".。") else wrong("another text")


def deterministic(reference: str, answer: str) -> Verdict:
    """Applies MStructQA's match: plain numbers by their exact value, and anything else character for character."""
    want, got = (unicodedata.normalize("NFC", each).strip() for each in (reference, answer))
    if _PLAIN_NUMBER.fullmatch(want) and _PLAIN_NUMBER.fullmatch(got):
        first, second = (Decimal(each.replace(",", "").replace("−", "-")) for each in (want, got))
        return right("the same number") if first == second else wrong("another number")
    return right("identical text") if want == got else wrong("not identical, and not both plain numbers")


def relaxed(reference: str, answer: str) -> Verdict:
    """Applies ChartQA's relaxed accuracy as Pix2Struct does: a number within 5%, where 62% is 0.62, or
    the same text.
    """
    want, got = as_float(reference), as_float(answer)
    if want and got is not None:
        error = abs(got - want) / abs(want)
        return Verdict(float(error <= RELAXED_TOLERANCE), f"off by {error:.1%}" if error else "the same number")
    same = reference.strip().lower() == answer.strip().lower()
    return right("the same text") if same else wrong("another text, and not both bare numbers")


def token_f1(reference: str, answer: str) -> Verdict:
    """Computes SQuAD's token F1. A number is one token, and so is each character of a script without spaces."""
    want, got = Counter(tokens(reference)), Counter(tokens(answer))
    if not want or not got:
        return exact(reference, answer)
    shared = (want & got).total()
    reason = f"{shared} tokens shared, of {want.total()} in the reference and {got.total()} in the answer"
    return Verdict(2 * shared / (want.total() + got.total()), reason)


def as_float(text: str) -> float | None:
    """Reads a number as Pix2Struct and DePlot do: by Python's `float`, with 62% as 0.62."""
    text = text.strip()
    try:
        value = float(text.rstrip("%")) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
