"""The local engine's verdict. It sets the likeliest fact that agrees with a figure against the likeliest that differs.

The engine's best answer alone would often contradict a true claim. That the claim's figure stands in a fact which fits
the question nearly as well is strong evidence for that fact.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tercet.agents.answer.citing import ANY_FORM, cited_answer
from tercet.agents.answer.model import Evidence
from tercet.document import Document
from tercet.factcheck.agreement import (
    MIN_COPIED,
    Agreement,
    agreement,
    is_comparable,
    is_of_another_period,
    number_of,
    rescaled,
)
from tercet.factcheck.figures import Figure
from tercet.factcheck.model import Cause, CheckedFigure, Verdict
from tercet.facts.fact import PATH
from tercet.language.lexicon import in_language
from tercet.language.text import fold
from tercet.programs.arithmetic import Arithmetic, CompoundGrowth, IndexGrowth, Magnitude, Numeric, Rescale, Select
from tercet.programs.results import Number
from tercet.reasoning.checks.corroboration import is_year_before
from tercet.reasoning.checks.mismatches import TELLING
from tercet.reasoning.linking.links import MATCHED, Links
from tercet.reasoning.outcomes import Outcome
from tercet.reasoning.ranking.calibration import CEILING

FACTS_WEIGHED = 400
RIVALS_WEIGHED, RIVALS_TRIED = 12, 3
"""Against an agreeing fact; and as the report's own figure, or by their meaning."""
BIAS, BY_LEAD, BY_MEANING, BY_READER = 0.78, 0.36, 6.5, 0.23
"""Of the log odds that an agreeing fact is the one meant. `docs/drafts.md` says how they were fitted."""
CLOSE = 3.0
"""In log odds: a rival no further behind is also compared by its meaning."""
MAX_LABELS = 200
"""Characters."""
SUPPORTED_FROM, CONTRADICTED_BELOW = 0.7, 0.5
"""Of that chance. Between the two, nothing is said."""
PLAUSIBLE = 0.3
"""From this chance on, an agreeing fact is shown to the user."""
LIKELY_ABSENT, SURELY_ABSENT = 0.45, 0.7
"""Chances of "not in this document", from which nothing contradicts, and from which nothing supports."""
UNMENTIONED = 0.35
"""How far a name is explained at most, if the report lacks it."""
UNCONVINCING = -1.5
"""The reader's log odds for a passage."""
UNREAD = -10.0
FAR_OFF, PER_DECADE, MAX_DECADES = 0.5, 2.0, 2.0
"""A slip seldom changes a figure's size much, so beyond half a power of ten a rival loses these log odds."""
COMPUTED_SHARE, MIN_COMPUTED, TELLING_COMPUTED = 0.6, 0.05, 0.15
"""The chance that a computed number needs: of the likeliest comparable answer's, to support, and to contradict."""


@dataclass(frozen=True)
class Finding:
    """A number of the reports, set beside the figure."""

    program: Numeric
    number: Number
    agreement: Agreement
    score: float
    """For a printed number: the log odds that the question means it. For a computed one: its chance."""
    fact: int = -1
    """A printed number's place in the index."""


class Weighing:
    def __init__(
        self, figure: Figure, links: Links, outcomes: Sequence[Outcome], documents: Sequence[Document]
    ) -> None:
        self._figure, self._links, self._outcomes, self._documents = figure, links, outcomes, documents
        self._absent = next(outcome.chance for outcome in outcomes if not outcome.candidates)
        self._match: Finding | None = None
        self._rivals: list[Finding] = []

    def verdict(self, taken: Collection[Evidence] = ()) -> CheckedFigure:
        """Gives the verdict. `taken` is the evidence that supports the claim's other figures."""
        with in_language(*self._links.index.languages, self._links.question.language):
            printed = [each for each in self._printed() if not self._is_spoken_for(each, taken)]
            matches = [each for each in printed if each.agreement.may_hold]
            self._match = self._with_scale(matches[0], matches) if matches else None
            self._rivals = [each for each in printed if not each.agreement.may_hold]
            return self._decide()

    def _decide(self) -> CheckedFigure:
        match, computed = self._match, self._computed()
        chance = self._chance_of(match) if match else 0.0
        if match and chance >= SUPPORTED_FROM:
            if match.agreement is Agreement.OPEN_SCALE:
                return self._not_found("no_scale", match)
            is_there = self._absent < SURELY_ABSENT and not self._is_about_something_else()
            return self._cited("supported", match, chance) if is_there else self._not_found("unsure", match)
        if self._absent >= LIKELY_ABSENT or self._is_about_something_else():
            return self._not_found("absent")
        if agreeing := next((each for each in computed if each.agreement is Agreement.SAME), None):
            return self._cited("supported", agreeing, SUPPORTED_FROM + (1 - SUPPORTED_FROM) * agreeing.score)
        if chance >= CONTRADICTED_BELOW:
            return self._not_found("unsure", match)
        if computed and computed[0].score >= TELLING_COMPUTED:
            rival, own = computed[0], computed[0].score
        elif rivals := [each for each in self._rivals[:RIVALS_TRIED] if self._convinces(each)]:
            rival = max(rivals, key=lambda each: each.score / 2 + math.log(self._engine_chance(each) + 0.02))
            own = self._engine_chance(rival)
        else:
            return self._not_found("unsure", match) if chance > PLAUSIBLE else self._not_found("absent")
        return self._cited("contradicted", rival, CEILING * (1 - chance / 2) * (1 - self._absent / 2) * (6 + own) / 7)

    def _printed(self) -> list[Finding]:
        """Returns the printed numbers that could be meant, likeliest first."""
        links, found = self._links, []
        for at in links.best(links.index.is_number, FACTS_WEIGHED):
            fact = links.index.facts[at]
            number = number_of(fact, self._documents)
            if is_comparable(self._figure, number, fact):
                agrees = agreement(self._figure, number, fact)
                if agrees is Agreement.SAME and self._went_the_other_way(at):
                    agrees = Agreement.REVERSED
                decades = self._decades_off(number, at) if agrees is Agreement.DIFFERENT else 0
                score = links.scores[at] - PER_DECADE * np.clip(decades - FAR_OFF, 0, MAX_DECADES)
                found.append(Finding(Select(fact), number, agrees, float(score), at))
        return sorted(found, key=lambda each: -each.score)

    def _with_scale(self, match: Finding, matches: Sequence[Finding]) -> Finding:
        """Settles an open scale by one that is named around the table, or by the same amount in full elsewhere."""
        if match.agreement is not Agreement.OPEN_SCALE:
            return match
        fact = self._links.index.facts[match.fact]
        in_full = [each for each in matches if each.agreement is Agreement.SAME and self._figure.digits >= MIN_COPIED]
        scaled = [replace(match.number, unit=each.number.unit, scale=each.number.scale) for each in in_full]
        for number in (*rescaled(fact, match.number, self._documents), *scaled):
            if agreement(self._figure, number, fact) is Agreement.SAME:
                return replace(match, number=number, agreement=Agreement.SAME)
        return match

    def _went_the_other_way(self, at: int) -> bool:
        """Tells whether a yearly value "rose to" the figure, though its series had more the year before."""
        index, fact = self._links.index, self._links.index.facts[at]
        is_yearly = fact.period and fact.period.year and not fact.period.month and fact.period_text
        if not (self._figure.course and self._figure.is_reached and is_yearly) or self._links.question.has("since"):
            return False
        series = (index.families[each] for each in index.families_of.get(at, ()))
        others = [index.facts[member] for own in series if own.kind == "period" for member in own.members]
        earlier = [each for each in others if each.quantity and is_year_before(each, fact)]
        return any(self._figure.course * (abs(fact.amount) - abs(each.amount)) < 0 < fact.amount for each in earlier)

    def _computed(self) -> list[Finding]:
        """Returns the engine's likeliest answers of the figure's kind, as far as they are computed."""
        found = []
        for outcome in self._outcomes:
            program = outcome.best.program if outcome.candidates else None
            while isinstance(program, Magnitude | Rescale):
                program = program.operand
            if isinstance(program, Numeric) and is_comparable(self._figure, number := program.run()):
                found.append(Finding(program, number, agreement(self._figure, number), outcome.chance))
        found = [each for each in found if self._is_of_the_kind(each) and not _runs_backwards(each.program)]
        least = max(MIN_COMPUTED, COMPUTED_SHARE * found[0].score) if found else 0
        likely = [each for each in found if each.score >= least]
        if likely and isinstance(likely[0].program, Select):
            likely = [each for each in likely if each.agreement is Agreement.SAME]
        return [each for each in likely if isinstance(each.program, Arithmetic | CompoundGrowth | IndexGrowth)]

    def _is_of_the_kind(self, finding: Finding) -> bool:
        """A cell without a unit is no rival to a computed percentage if it is of quite another size."""
        return (
            finding.agreement is not Agreement.DIFFERENT
            or self._decades_off(finding.number, finding.fact) < 1 + FAR_OFF
        )

    def _is_spoken_for(self, finding: Finding, taken: Collection[Evidence]) -> bool:
        """A number that bears out another figure of the claim, or a range's other end, says nothing against this."""
        fact, other_end = self._links.index.facts[finding.fact], self._figure.other_end
        is_taken = any((each.document, each.id) == (fact.origin.document, fact.id) for each in taken)
        is_other_end = other_end is not None and math.isclose(abs(finding.number.value), abs(other_end))
        return (is_taken or is_other_end) and finding.agreement is Agreement.DIFFERENT

    def _decades_off(self, number: Number, at: int) -> float:
        """A cell without a scale may lack it only in our reading."""
        figure, size = self._figure, abs(number.value) * number.scale
        if not (size and figure.size):
            return 0.0
        is_prose = at >= 0 and self._links.index.facts[at].origin.modality == "text"
        scales = (1, 1e3, 1e6, 1e9) if not is_prose and number.scale == 1 and figure.quantity.scale > 1 else (1,)
        return min(abs(math.log10(size * scale / figure.size)) for scale in scales)

    def _chance_of(self, match: Finding) -> float:
        """Returns the chance that the claim is about the fact that agrees with it."""
        facts = self._links.index.facts
        if self._is_of_another_period(match.fact):
            return 0.0
        rivals = self._rivals[:RIVALS_WEIGHED]
        beside = [self._read(each.fact) for each in rivals if facts[each.fact].origin == facts[match.fact].origin]
        close = [each for each in rivals[:RIVALS_TRIED] if each.score > match.score - CLOSE] or rivals[:1]
        lead = np.clip(match.score - rivals[0].score, -10, 6) if rivals else 6
        nearer = np.clip(self._nearness(match) - max(map(self._nearness, close)), -0.2, 0.2) if close else 0
        by_reader = np.clip(self._read(match.fact) - max(beside), -6, 4) if beside else 4
        odds = BIAS + BY_LEAD * lead + BY_MEANING * nearer + BY_READER * by_reader
        return CEILING / (1 + math.exp(-odds))

    def _nearness(self, finding: Finding) -> float:
        """Returns the cosine between the question and a fact's own clause or labels."""
        embedder, fact = self._links.embedder, self._links.index.facts[finding.fact]
        if embedder is None or fact.quantity is None:
            return 0.0
        labels = " ".join([*(label.text for label in fact.labels if label.tie in PATH), fact.period_text])
        said = (fact.context if fact.origin.modality == "text" else labels).replace(fact.quantity.text.lstrip("-"), "")
        own, asked = (embedder.embed([text])[0] for text in (said[:MAX_LABELS], self._links.question.text))
        return float(own @ asked)

    def _is_about_something_else(self) -> bool:
        """Tells whether reports in the claim's own language have none of its words, or lack one of its names."""
        links = self._links
        found = [own for word, own in zip(links.question.words, links.reachable, strict=True) if word.weight > TELLING]
        return not links.is_foreign and (max(found, default=1) < MATCHED or self._names_a_stranger())

    def _names_a_stranger(self) -> bool:
        links, text = self._links, self._links.question.text
        known = fold(" ".join(f"{each.source} {each.title}" for each in self._documents))
        names = (
            (word, reached)
            for word, reached in zip(links.question.words, links.reachable, strict=True)
            if word.weight and text[word.start].isupper() and (word.is_name or text[word.end :][:1] in ("'", "’"))
        )
        is_lacking = any(reached < UNMENTIONED and word.text not in known for word, reached in names)
        return is_lacking and links.index.is_report

    def _is_of_another_period(self, at: int) -> bool:
        named = [span.period for span in self._links.question.moments if span.period.year]
        return is_of_another_period(self._links.index.facts[at], named)

    def _read(self, at: int) -> float:
        return float(np.nan_to_num(self._links.read.total[at], nan=UNREAD)) if self._links.read else 0.0

    def _engine_chance(self, finding: Finding) -> float:
        at = finding.fact
        giving = (
            each for each in self._outcomes if any([*own.candidate.linked.facts] == [at] for own in each.candidates)
        )
        return next((each.chance for each in giving), 0.0)

    def _convinces(self, rival: Finding) -> bool:
        """Tells whether a fact is so likely meant that its number may be held against the claim."""
        read, facts = self._links.read, self._links.index.facts
        if self._is_of_another_period(rival.fact):
            return False
        is_read = read is None or read.passage[rival.fact] > UNCONVINCING
        is_beside = self._match is not None and facts[self._match.fact].origin == facts[rival.fact].origin
        is_near = self._decades_off(rival.number, rival.fact) < 1 or is_beside
        return rival.agreement is not Agreement.DIFFERENT or bool(is_read and is_near)

    def _cited(self, verdict: Verdict, finding: Finding, chance: float) -> CheckedFigure:
        language = self._links.question.language
        answer = cited_answer(finding.program, chance, ANY_FORM, language, self._documents, ())
        return CheckedFigure(
            verdict=verdict,
            found="≈ " * answer.approximate + finding.number.say(language),
            confidence=answer.confidence,
            calculation=answer.calculation,
            caveats=answer.caveats,
            evidence=answer.evidence,
        )

    def _not_found(self, cause: Cause, nearest: Finding | None = None) -> CheckedFigure:
        evidence = self._cited("not_found", nearest, 0).evidence if nearest else ()
        return CheckedFigure(verdict="not_found", confidence=round(self._absent, 3), cause=cause, evidence=evidence)


def _runs_backwards(program: Numeric) -> bool:
    """A change from the later period to the earlier would turn a rise into a fall."""
    if not isinstance(program, Arithmetic) or program.function not in ("growth", "difference"):
        return False
    first, last = (leaf.period for leaf in (program.leaves()[0], program.leaves()[-1]))
    return bool(first and last and (first.year or 0, first.month or 0) < (last.year or 0, last.month or 0))
