"""Where a report's figure is nearly what is asked for: it lacks a qualifier, or it is a level and not its growth."""

from collections.abc import Iterator

from tercet.facts.fact import Tie
from tercet.facts.headers import BASELINES, MOVING, label_words
from tercet.language.definitions.cldr import NAMED
from tercet.language.text import is_unspaced
from tercet.reasoning.linking.intent import Operator
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.search.candidates import Candidate

UNUSED = 0.4
"""A word that is explained less has no use in the program."""
ELSEWHERE = 0.7
"""A word that some fact explains better stands in the document."""
FULL_WEIGHT = 0.6
OF_LEVELS = (Operator.VALUE, Operator.PICK, Operator.EXTREME)


def near_misses(links: Links, best: Candidate) -> Iterator[str]:
    """Each as a sentence."""
    if not links.index.is_report or best.operator not in OF_LEVELS:
        return
    question, fact = links.question, links.index.facts[best.linked.facts[0]]
    if best.operator == Operator.VALUE and fact.origin.modality == "text" and not links.is_foreign:
        words = ", ".join(f"“{question.text[start:end]}”" for start, end in _unsaid(links, best))
        yield from [f"The sentence of this figure does not mention {words}."] if words else []
    is_computed = any(best.linked.traits.get(name) for name in ("steps", "gaps", "beside"))
    moves = [best.linked.explains[question.places(cue)] for cue in question.cues_for("rate", "fastest", "slowest")]
    if _is_level(links, best) and not is_computed and any(each.max(initial=0) < UNUSED for each in moves):
        yield "This rests on levels, not on their growth."


def is_level_beside_its_growth(links: Links, best: Candidate) -> bool:
    """Whether growth is asked for, and the level's own table or chart prints it. Their title then names both."""
    if best.operator != Operator.VALUE or not links.question.has("rate") or not _is_level(links, best):
        return False
    fact = links.index.facts[best.linked.facts[0]]
    rates = (other for other in links.index.facts if other.role == "growth" and other.origin == fact.origin)
    return fact.origin.modality != "text" and any(other.period == fact.period for other in rates)


def is_beside_the_rate_asked(links: Links, best: Candidate) -> bool:
    """Whether year-on-year is asked for, say, and it is another rate of the same sentence that says so."""
    fact = links.index.facts[best.linked.facts[0]]
    asked = {BASELINES[cue.key] for cue in links.question.cues if cue.key in BASELINES}
    if best.operator != Operator.VALUE or fact.origin.modality != "text" or fact.role != "growth" or not asked:
        return False
    others = (other for other in links.index.facts if other.origin == fact.origin and other.text == fact.text)
    return fact.baseline not in asked and any(other.role == "growth" and other.baseline in asked for other in others)


def _is_level(links: Links, best: Candidate) -> bool:
    index, number = links.index, best.linked.facts[0]
    fact, own_cues = index.facts[number], index.kinds.values[index.kinds.codes[number]][-1]
    return bool(fact.quantity and fact.quantity.unit != "%" and fact.neutral is None and own_cues.isdisjoint(MOVING))


def _unsaid(links: Links, best: Candidate) -> Iterator[tuple[int, int]]:
    """A term that the document uses elsewhere, as "youth" beside the overall rate; or the "knee" of "knee surgery"."""
    words, explains = links.question.words, best.linked.explains
    labels = [label for label in links.index.facts[best.linked.facts[0]].labels if label.tie <= Tie.LINE]
    said = {each for label in labels for word in label_words(label.text) for each in (word.stem, *word.concepts)}
    for at, word in enumerate(words):
        is_used = explains[at] >= UNUSED or word.is_excluded or said & {word.stem, *word.concepts}
        if word.weight < FULL_WEIGHT or is_used:
            continue
        is_term = word.concepts and links.reachable[at] > ELSEWHERE and not min(word.concepts).startswith(NAMED)
        qualifies = at + 1 < len(words) and words[at + 1].weight >= FULL_WEIGHT and explains[at + 1] > MATCHED
        if is_term or (qualifies and not word.is_name and not is_unspaced(word.text)):
            yield word.start, word.end
