"""A figure that the user corrected in one block, and that another block of the document still gives otherwise."""

from collections.abc import Iterable, Iterator

from tercet.agents.answer.model import Evidence
from tercet.facts.fact import Fact
from tercet.facts.header_roles import spaced_unit
from tercet.facts.headers import unit_kind
from tercet.language.lexicon import in_language
from tercet.library.compare.facts import differ
from tercet.library.compare.periods import period_of
from tercet.library.corrections.overlay import quantity_of
from tercet.library.storage.open_entries import Opened
from tercet.reasoning.checks.corroboration import are_namesakes, have_same_qualifiers


def correction_of(fact: Fact, opened: Opened) -> Fact | None:
    """Returns the corrected cell or mark of another block that states the same figure with another value."""
    if fact.quantity is None or fact.id in opened.corrected_from:
        return None
    corrected = filter(None, map(opened.facts.get, opened.corrected_from))
    with in_language(opened.document.language):
        return next((each for each in corrected if _is_same_figure(fact, each, opened) and differ(fact, each)), None)


def caveats_about(evidence: Iterable[Evidence], opened: Opened) -> Iterator[str]:
    """Yields a sentence for each cited figure that disagrees with a correction."""
    cited = (opened.facts.get(each.id) for each in evidence if opened.corrected_from)
    for fact in filter(None, cited):
        if right := correction_of(fact, opened):
            yield f"{describe_correction(right)}; {fact.id} still gives {_printed(fact)}."


def describe_correction(fact: Fact) -> str:
    return f"The user corrected this figure to {_printed(fact)} in {fact.id}"


def _is_same_figure(fact: Fact, corrected: Fact, opened: Opened) -> bool:
    ours, theirs = (
        (each.origin.report_title, period_of(each, opened.subject_of(each)), each.role, unit_kind(each.quantity))
        for each in (fact, corrected)
    )
    if corrected.quantity is None or ours != theirs or fact.origin.block == corrected.origin.block:
        return False
    if fact.baseline and corrected.baseline and fact.baseline != corrected.baseline:
        return False
    was = quantity_of(opened.corrected_from[corrected.id], corrected.quantity.unit, opened.document)
    agreed_before = was is not None and abs(was.value * was.scale - fact.amount) <= 1e-9 * abs(fact.amount)
    return are_namesakes(fact, corrected) and (agreed_before or have_same_qualifiers(fact, corrected))


def _printed(fact: Fact) -> str:
    assert fact.quantity
    return fact.quantity.text + spaced_unit(fact.quantity.unit)
