"""Sorts reference answers into CT2C-QA's categories: numeric, and seven kinds of words."""

import re
import tomllib
from functools import cache
from importlib import resources

from tercet.bench.evaluation.metrics import word_senses
from tercet.bench.evaluation.metrics.amounts import amount_of
from tercet.bench.evaluation.metrics.word_senses import Languages

_PUBLICATION = re.compile(r"《.+》|年鉴|公报|\b(?:yearbook|bulletin|communiqué|journal|annual report)\b", re.IGNORECASE)
_INDUSTRY = re.compile(r"[^企就失毕作]业$")


@word_senses.remembered
def category_of(answer: str, languages: Languages) -> str:
    """Returns an answer's category. That of a list is its first item's, and a year or a date is numeric."""
    item = answer.split(" | ")[0]
    if any(map(str.isdigit, item)) and (amount_of(item, languages) or word_senses.periods_of(item, languages, True)):
        return "numeric"
    if _PUBLICATION.search(item):
        return "literature"
    senses: set[str] = set()
    for code in word_senses.written_in(item, languages):
        senses |= word_senses.senses_of(item, code).union(*word_senses.terms_in(item, code)[0])
    fitting = (name for name, concepts in _concepts().items() if concepts & senses)
    return next(fitting, "industry category" if _INDUSTRY.search(item) else "other")


@cache
def _concepts() -> dict[str, frozenset[str]]:
    file = resources.files(__package__).joinpath("answer_categories.toml")
    return {name: frozenset(concepts.split()) for name, concepts in tomllib.loads(file.read_text("utf-8")).items()}
