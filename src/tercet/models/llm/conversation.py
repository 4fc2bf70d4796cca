"""A conversation of several turns with one model, which may call tools."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel

from tercet.models.llm.endpoint import Endpoint
from tercet.models.llm.messages import Reply
from tercet.models.llm.tokens import tokens_in
from tercet.models.llm.tool_calls import ModelTurn, Tool, Turn, UserTurn, tools_in_words


class Conversation:
    def __init__(self, endpoint: Endpoint, system: str, tools: Sequence[Tool]) -> None:
        self._endpoint, self._system, self._tools = endpoint, system, tools
        self._turns: list[Turn] = []
        self._unkept: list[Callable[[], None]] = []
        self.tokens = tokens_in(system, tools_in_words(tools))
        """An estimate of all that has been said, which each further request sends again."""

    @property
    def sees_images(self) -> bool:
        return self._endpoint.takes_images

    def send(self, turn: UserTurn, *, final: type[BaseModel] | None = None) -> Reply[ModelTurn]:
        """Adds a turn, and returns the model's next one. If no usable reply comes, the turn is not added.

        With `final`, the model may call no tool, and is held to that schema where possible.
        """
        reply = self._endpoint.converse(self._system, [*self._turns, turn], self._tools, final, self._unkept.append)
        said = reply.value
        self._turns += [turn, said]
        self.tokens += tokens_in(*turn.contents, said.text, *(call.name + call.arguments for call in said.calls))
        return reply

    def keep(self) -> None:
        """Caches the replies. Call it once the conversation has ended well, so that a bad one is not played again."""
        while self._unkept:
            self._unkept.pop()()
