"""One agent's work on a question: it calls tools until it gives a reply that passes the check, or its budget ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tercet.agents.llm.calls import Calls
from tercet.agents.llm.grounded.absence import likely_figures, unseen_figures
from tercet.agents.llm.grounded.briefing import Briefing, briefing_for, modality_of
from tercet.agents.llm.grounded.claims import Asked, Claim, claim_of
from tercet.agents.llm.grounded.replies import CompleteReply, final_reply
from tercet.agents.llm.prompting import fenced, prompt
from tercet.agents.local import reasoning
from tercet.agents.tools.corpus import Corpus
from tercet.agents.tools.dispatch import described, run_call
from tercet.agents.tools.pages.excerpts import Hit
from tercet.agents.tools.toolbox import READING_ROOM, Toolbox
from tercet.cache import derived_from
from tercet.errors import UsageError
from tercet.language.lexicon import in_language
from tercet.models.llm import LLMError, Part, Role, as_data, connect
from tercet.models.llm.conversation import Conversation
from tercet.models.llm.messages import UNUSABLE
from tercet.models.llm.tokens import IMAGE_TOKENS, tokens_in
from tercet.models.llm.tool_calls import ModelTurn, ToolCall, UserTurn

MAX_CALLS = 8
"""In one turn."""
RESERVE, MIN_RESULT = 400, 200
"""Tokens that are kept free for the last words, and the least room in which a tool is worth running."""
NOT_ESTABLISHED = 0.4
"""The most confidence in "not in this document" without a search, or with a likely figure unseen."""


@dataclass(frozen=True)
class Report:
    claim: Claim
    unseen: Sequence[Hit] = ()
    """Where there is no answer: the unread figures that were not looked at."""
    has_searched: bool = True


class Agent:
    def __init__(self, role: Role, corpus: Corpus, calls: Calls, asked: Asked) -> None:
        self._corpus, self._calls, self._asked = corpus, calls, asked
        self._model, self._toolbox = calls.settings.model_for(role), Toolbox(corpus, asked.text, asked.language)
        endpoint = connect(self._model)
        self._tools = [tool for tool in self._toolbox.tools if tool.__name__ != "view" or endpoint.takes_images]
        duty = ["grounded-decision"] if role == "decision" else [f"grounded-{role}", "grounded-expert"]
        system = prompt(*duty, "grounded-programs", "grounded-reply", "data")
        self._conversation = Conversation(endpoint, system, [described(tool, len(corpus) > 1) for tool in self._tools])
        self._objections: set[str] = set()
        self._due: list[Hit] = []
        """The figures that the model was asked to look at."""
        self._called: set[tuple[str, str]] = set()
        self._sent_back: Claim | None = None
        """The answer that the model was asked to mend. It stands, with its flaws, if no usable reply follows."""
        self._must_end = False
        """Whether the next step is the last. A model that rambles may still answer once it is held to a schema."""

    def work(self, hits: Sequence[Hit], task: dict[str, object]) -> Report:
        """`task` is what the agent is told beside the question. Raises `LLMError` if no usable reply comes."""
        asking = as_data(task | {"question": self._asked.text})
        with reasoning:
            briefing = briefing_for(self._corpus, hits, self._room() - tokens_in(asking))
        parts: list[Part] = [fenced(briefing.text), asking]
        if self._model.sees_images and hits and _is_pictured(hits[0]):
            parts = [*self._images_of(hits[:1], self._room() - tokens_in(*parts)), *parts]
        try:
            return self._converse(UserTurn(parts=parts), briefing)
        except LLMError as error:
            if self._sent_back and error.cause in UNUSABLE:
                return Report(self._sent_back)
            raise

    def _converse(self, turn: UserTurn, briefing: Briefing) -> Report:
        for steps_left in reversed(range(self._calls.settings.max_steps)):
            is_last = self._must_end or not steps_left or self._is_spent(turn)
            try:
                said = self._send(turn, is_last)
            except LLMError as error:
                if is_last or self._sent_back or error.cause != "truncated":
                    raise
                self._must_end = True
                continue
            outcome = self._results(said.calls) if said.calls else self._judged(said.text, briefing, is_last)
            if isinstance(outcome, Report):
                if not outcome.claim.doubts:
                    self._conversation.keep()
                return outcome
            if is_last:
                break
            turn = outcome
        remedy = "raise --max-steps, --context-tokens or --question-tokens, or try a stronger model"
        raise LLMError(f"{self._model.model}: it was still calling tools when its budget ended; {remedy}", "unfinished")

    def _room(self) -> int:
        return self._model.context_budget - self._conversation.tokens - RESERVE

    def _is_spent(self, turn: UserTurn) -> bool:
        """Whether the budget allows this request, but none after it."""
        size = self._conversation.tokens + tokens_in(*turn.contents)
        is_full = self._room() - tokens_in(*turn.contents) < MIN_RESULT
        return is_full or self._calls.tokens_sent + 2 * size > self._calls.settings.question_tokens

    def _send(self, turn: UserTurn, is_last: bool) -> ModelTurn:
        turn = replace(turn, parts=[*turn.parts, prompt("grounded-last-step")]) if is_last else turn
        self._calls.tokens_sent += self._conversation.tokens + tokens_in(*turn.contents)
        with derived_from(self._corpus.digests):
            said = self._calls.counted(lambda: self._conversation.send(turn, final=CompleteReply if is_last else None))
        if not self._conversation.sees_images:
            self._toolbox.citations.viewed.clear()
        return said

    def _results(self, calls: Sequence[ToolCall]) -> UserTurn:
        results, room = [], self._room()
        for at, call in enumerate(calls):
            try:
                result = self._result(call, room if at < MAX_CALLS else 0)
            except UsageError as error:
                result = [f"Error: {as_data(str(error))}"]
            room -= tokens_in(*result)
            results.append((call, result))
        return UserTurn(tuple(results))

    def _result(self, call: ToolCall, room: int) -> list[Part]:
        if (call.name, call.arguments) in self._called:
            raise UsageError("you made this very call before; its result stands above")
        if room < (IMAGE_TOKENS if call.name == "view" else MIN_RESULT):
            raise UsageError("there is no room for this result")
        self._toolbox.room = min(room, READING_ROOM)
        result = run_call(call, self._tools)
        self._called.add((call.name, call.arguments))
        return [fenced(result)] if isinstance(result, str) else list(result)

    def _judged(self, text: str, briefing: Briefing, is_last: bool) -> Report | UserTurn:
        """A reply that fails the check is sent back once. Doubts that remain then stay with the claim.

        If neither reply can be read, a last one is asked for.
        """
        languages = (own.document.language for own in self._corpus.opened)
        try:
            with reasoning, in_language(*languages, self._asked.language):
                claim = claim_of(final_reply(text), self._toolbox, self._asked)
        except UsageError as error:
            if is_last or self._sent_back:
                raise LLMError(f"{self._model.model}: its reply was invalid ({error}); try a stronger model") from None
            self._must_end = not self._objects("flaws")
            return _repair_request([str(error)])
        if claim.answer is None:
            self._sent_back = None
            return self._absence(claim, briefing, is_last)
        if (flaws := [*claim.doubts, *filter(None, [claim.slip])]) and not is_last and self._objects("flaws"):
            self._sent_back = claim
            return _repair_request(flaws)
        return Report(claim)

    def _absence(self, claim: Claim, briefing: Briefing, is_last: bool) -> Report | UserTurn:
        has_searched = briefing.is_whole or bool(self._toolbox.searches)
        if not (has_searched or is_last) and self._objects("search"):
            return UserTurn(parts=[prompt("grounded-search-first")])
        with reasoning:
            unseen = unseen_figures(self._toolbox)
            likely = likely_figures(unseen, self._asked, briefing.hits, self._toolbox)
        can_look = self._conversation.sees_images and not is_last
        if likely and can_look and self._objects("figures"):
            self._due = likely
            if images := self._images_of(likely, self._room()):
                return UserTurn(parts=[*images, prompt("grounded-look-first")])
        if not has_searched or set(self._due or likely) & set(unseen):
            claim = replace(claim, stated=min(claim.stated, NOT_ESTABLISHED))
        return Report(claim, unseen, has_searched)

    def _objects(self, matter: str) -> bool:
        """Tells whether an objection is new. Each is made once."""
        is_new = matter not in self._objections
        self._objections.add(matter)
        return is_new

    def _images_of(self, hits: Sequence[Hit], room: int) -> list[Part]:
        blocks = [(hit.document, line.block) for hit in hits for line in hit.lines[:1]]
        shown = [own.prefix + block.id for own, block in blocks if own.pictures.shows(block)]
        return [part for name in shown[: max(0, room // IMAGE_TOKENS)] for part in self._toolbox.view(figure=name)]


def _is_pictured(hit: Hit) -> bool:
    """Whether it was read from a drawing or from pixels, where a reading is most often wrong."""
    return modality_of(hit) == "chart" or hit.document.document.image_of(hit.id.partition(".")[0]) is not None


def _repair_request(flaws: Sequence[str]) -> UserTurn:
    return UserTurn(parts=[f"{prompt('grounded-repair')}\n{as_data([flaw[:200] for flaw in flaws[:3]])}"])
