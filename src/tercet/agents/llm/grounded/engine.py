"""The roles of the `grounded` engine. The local engine allocates, and models with tools are experts and decide."""

from typing import get_args

from pydantic import BaseModel, Field

from tercet import limits
from tercet.agents.answer.citing import answer_to_empty
from tercet.agents.answer.model import Answer, Exchange, Explanation, Opinion
from tercet.agents.llm.calls import Calls
from tercet.agents.llm.grounded.agent import Agent, Report
from tercet.agents.llm.grounded.briefing import first_hits, guess_of, modality_of
from tercet.agents.llm.grounded.claims import Asked
from tercet.agents.llm.grounded.to_answer import answer_of
from tercet.agents.llm.prompting import prompt, with_memory
from tercet.agents.local import checked, reasoning
from tercet.agents.orchestration import Engine
from tercet.agents.tools.corpus import Corpus
from tercet.agents.tools.pages.excerpts import Hit
from tercet.errors import UsageError
from tercet.facts.fact import Modality
from tercet.language.lexicon import in_language
from tercet.language.options import split_options
from tercet.language.question import parse_question
from tercet.models.llm import Settings, as_data

UNSURE = 0.5
FACTS_TO_DECIDE = 12


class WholeQuestion(BaseModel):
    question: str = Field(min_length=1, max_length=limits.QUESTION.default)


class GroundedEngine:
    def __init__(self, corpus: Corpus, local: Engine, settings: Settings) -> None:
        """`local` answers from the documents of the corpus that are open already."""
        self._corpus, self._local, self._settings = corpus, local, settings

    def answer(self, question: str, previous: Exchange | None = None) -> Answer:
        question, calls = checked(question), Calls(self._settings)
        return calls.conclude("grounded", lambda: self._answer(question, previous, calls))

    def _answer(self, question: str, previous: Exchange | None, calls: Calls) -> Answer:
        documents = [own.document for own in self._corpus.opened]
        if len(documents) == len(self._corpus) and not any(document.blocks for document in documents):
            return answer_to_empty(documents)
        whole = _made_whole(question, previous, calls) if previous else question
        answer = _Team(self._corpus, calls, whole, self._local.answer(whole)).answer()
        return answer.model_copy(update={"understood_as": None if whole == question else whole})


class _Team:
    def __init__(self, corpus: Corpus, calls: Calls, question: str, local: Answer) -> None:
        self._corpus, self._calls, self._local = corpus, calls, local
        self._allocation = local.explanation.allocation if local.explanation else ()
        (stem, options), language = split_options(question), corpus.opened[0].document.language
        with reasoning, in_language(language):
            self._asked = Asked(question, parse_question(stem, language).language, options)
            self._hits, self._guess = first_hits(corpus, stem, local), guess_of(local, corpus)
        self._reports: dict[Modality, Report] = {}

    def answer(self) -> Answer:
        likeliest = [share.modality for share in self._allocation] + [modality_of(hit) for hit in self._hits]
        for modality in dict.fromkeys(likeliest or get_args(Modality)[:1]):
            if self._is_needed(modality):
                own = [hit for hit in self._hits if modality_of(hit) == modality] if self._reports else []
                expert = Agent(modality, self._corpus, self._calls, self._asked)
                self._reports[modality] = expert.work([*own, *self._hits], {"local_guess": self._guess})
        heard = [report.claim for report in self._reports.values()]
        with reasoning:
            decided = self._decided_by_code()
        answer = answer_of(decided or self._decided_by_model(), heard, self._corpus, self._asked.language)
        decision = answer.explanation.decision if answer.explanation else ()
        explanation = Explanation(allocation=self._allocation, experts=self._opinions(), decision=decision)
        return answer.model_copy(update={"explanation": explanation, "passages": self._local.passages})

    def _is_needed(self, modality: Modality) -> bool:
        """Every expert can reach the whole document. So another one is asked only if it has another model and there
        is no sure answer yet, or for a second opinion on an answer that the first expert itself doubts.
        """
        claims, model_for = [report.claim for report in self._reports.values()], self._calls.settings.model_for
        if any(claim.answer and claim.confidence >= UNSURE for claim in claims):
            return False
        is_doubted = len(claims) == 1 and claims[0].answer is not None and claims[0].stated < UNSURE
        return is_doubted or model_for(modality) not in [model_for(asked) for asked in self._reports]

    def _decided_by_code(self) -> Report | None:
        """None if the experts' answers disagree."""
        answering = [report for report in self._reports.values() if report.claim.answer]
        best = max(answering or self._reports.values(), key=lambda report: report.claim.confidence)
        return best if all(best.claim.agrees_with(report.claim) for report in answering) else None

    def _decided_by_model(self) -> Report:
        experts, hits = list[object](), list[Hit]()
        for modality, report in self._reports.items():
            claim = report.claim
            own = [Hit(self._corpus.open(fact.origin.document), fact.id) for fact in claim.facts[:FACTS_TO_DECIDE]]
            cited = [hit.document.prefix + hit.id for hit in own]
            said = {"expert": modality, "answer": claim.answer, "cited": cited, "doubts": claim.doubts[:1]}
            experts, hits = [*experts, said], [*hits, *own]
        return Agent("decision", self._corpus, self._calls, self._asked).work(
            [*hits, *self._hits], {"experts": experts}
        )

    def _opinions(self) -> tuple[Opinion, ...]:
        return tuple(
            Opinion(
                modality=modality,
                woken="because no expert was confident" if at else "by the allocator",
                answer=report.claim.answer,
                confidence=round(report.claim.confidence, 3),
                calculation=report.claim.calculation,
            )
            for at, (modality, report) in enumerate(self._reports.items())
        )


def _made_whole(question: str, previous: Exchange, calls: Calls) -> str:
    """Passages are found by the question's words, so a follow-up must first get back those that it left out."""

    def is_a_question(reply: WholeQuestion) -> None:
        try:
            checked(reply.question)
        except UsageError:
            raise ValueError("the question is empty") from None

    parts, system = [as_data(with_memory(question, previous))], prompt("grounded-follow-up", "data")
    return checked(calls.ask("allocator", system, parts, WholeQuestion, is_a_question).question)
