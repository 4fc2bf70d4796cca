"""Turns a formula that was computed, or could not be, into an `Answer`."""

from collections.abc import Sequence

from tercet.agents.answer.caveats import caveats_on
from tercet.agents.answer.citing import cited_answer, unread_caveats
from tercet.agents.answer.model import Answer
from tercet.document import Document
from tercet.language.request import Request
from tercet.reasoning.formulas.evaluation import Computed


def answer_by_formula(computed: Computed, request: Request, documents: Sequence[Document]) -> Answer:
    """The calculation shows each definition that was used, and then the figures."""
    caveats = [caveat for fact, lookup in computed.lookups.items() for caveat in caveats_on(lookup.links.index, [fact])]
    caveats += [f"The definition that was used does not take in “{name}”." for name in computed.unused]
    answer = cited_answer(computed.program, computed.chance, request.form, request.language, documents, caveats)
    if not computed.definitions:
        return answer
    return answer.model_copy(
        update={"calculation": "; ".join([*reversed(computed.definitions), answer.calculation or ""])}
    )


def not_computable(reason: str, documents: Sequence[Document]) -> Answer:
    return Answer(status="unanswerable", reason=reason, caveats=unread_caveats(documents))
