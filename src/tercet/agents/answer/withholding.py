"""Withholds an answer whose confidence is too low to show it as one."""

from tercet.agents.answer.model import Answer
from tercet.models.llm.settings import WITHHOLDING_ENGINES


def withhold_if_unsure(answer: Answer, min_confidence: float) -> Answer:
    """Turns an answer below the minimum confidence into an `unanswerable` reply that holds it as a guess.

    The evidence, calculation and caveats stay, so that the guess can be checked. Call this last, on what the user
    gets: escalation and the library compare answers by their own confidence.
    """
    if answer.status != "answered" or answer.engine not in WITHHOLDING_ENGINES or answer.confidence >= min_confidence:
        return answer
    reason = f"the likeliest answer is below the minimum confidence of {100 * min_confidence:g}%, so tercet is not sure"
    return answer.model_copy(
        update={
            "status": "unanswerable",
            "answer": None,
            "value": None,
            "unit": None,
            "series": None,
            "guess": answer.answer,
            "guess_confidence": answer.confidence,
            "confidence": _chance_of_no_answer(answer),
            "reason": reason,
        }
    )


def _chance_of_no_answer(answer: Answer) -> float:
    """Returns the chance of "not in this document", which is 0 if the decision did not list that outcome."""
    decision = answer.explanation.decision if answer.explanation else ()
    chance = next((each.probability for each in decision if each.answer is None), 0.0)
    return round(min(chance, 1 - answer.confidence), 3)
