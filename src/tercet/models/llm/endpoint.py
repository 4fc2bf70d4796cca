"""Asks one model, with a cache, a bound on concurrency, retries, and a check of each reply."""

import contextvars
import json
import os
import random
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from time import sleep
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from tercet.errors import UsageError
from tercet.extras import require
from tercet.models.llm import replies
from tercet.models.llm.messages import Cause, Content, LLMError, Part, Reply, Schema, Usage, as_data, parse_reply
from tercet.models.llm.providers import PROVIDERS
from tercet.models.llm.settings import ModelSettings
from tercet.models.llm.tool_calls import ModelTurn, Tool, Turn
from tercet.models.llm.wire import Fault, Received

if TYPE_CHECKING:
    from tercet.models.llm.clients import Client

FIRST_WAIT, LONGEST_BACKOFF = 0.5, 30.0
LONGEST_WAIT = 300.0
"""Seconds. An endpoint that asks for more has no quota left for this run."""
MIN_SECRET = 8
"""Characters. A shorter key is a placeholder such as `none`, and blanking it would garble replies."""
MAX_DETAIL = 300

_PASSING: frozenset[Cause] = frozenset({"timeout", "connection", "unreachable", "server", "rate_limit"})
_PROBLEMS: dict[Cause, tuple[str, str]] = {
    "truncated": ("its reply was cut off", "raise --max-output-tokens, or the server's context size"),
    "empty": ("its reply was empty", "ask again, or raise --max-output-tokens if the model reasons"),
    "refused": ("it refused to reply", "try another model"),
    "invalid": ("its reply was invalid", "ask again, or try a stronger model"),
    "timeout": ("it timed out", "raise --timeout, or lower --concurrency"),
    "connection": ("the connection was dropped", "check the server's log and the network"),
    "server": ("the server failed", "try later, or check the server's log"),
    "rate_limit": ("the rate limit was reached", "lower --concurrency, or try later"),
    "too_long": ("the prompt is too long", "raise the server's context size, or lower --context-tokens (grounded)"),
    "rejected": ("the request was rejected", "check the model's settings, such as --no-vision and --extra-body"),
    "unauthorized": ("access was denied", "set {key} to a valid key"),
    "quota": ("the quota is used up", "add credit or wait, then run the same command again"),
    "not_found": ("{address} has no such model or path", "check --model and --base-url, which often ends in /v1"),
    "unreachable": ("{address} cannot be reached", "start the server, or check --base-url and the network"),
}


class Endpoint:
    """A model that is ready to be asked. Get one from `connect`."""

    def __init__(self, settings: ModelSettings, key: str, slots: threading.Semaphore) -> None:
        require("llm", "a model", "pydantic_ai", "openai", "anthropic", "google")
        self._loaded: Client | None = None
        self.settings, self._key, self._slots = settings, key, slots
        self._identity = [settings.model, settings.address, settings.temperature, settings.max_output_tokens]
        self._identity += [settings.extra_body] if settings.extra_body else []

    @property
    def takes_images(self) -> bool:
        """Is false once the settings or the server have said that the model takes none."""
        return self._loaded.takes_images if self._loaded else self.settings.vision is not False

    def ask(
        self, parts: Sequence[Part], *, system: str = "", check: Callable[[str], object] | None = None
    ) -> Reply[str]:
        """Returns the model's reply as text.

        The system prompt and the parts of the one user turn are sent exactly as given.

        If `check` raises `ValueError`, the reply is `invalid`, and so is not cached.
        """
        return self._exchange(lambda client: client.chat(system, parts, None), [system], parts, str.strip, check)

    def ask_for(
        self,
        schema: type[Schema],
        parts: Sequence[Part],
        *,
        system: str = "",
        check: Callable[[Schema], object] | None = None,
    ) -> Reply[Schema]:
        """Returns the reply as an instance of the schema, which is added to the system prompt and enforced where
        possible.

        Some providers enforce only fixed fields, so use a list of objects in place of a `dict`.
        """
        system = f"{system}\n\n{schema_instruction(schema)}".strip()
        shape, parse = _json_schema(schema), partial(parse_reply, schema)
        return self._exchange(lambda client: client.chat(system, parts, shape), [system], parts, parse, check)

    def converse(
        self,
        system: str,
        turns: Sequence[Turn],
        tools: Sequence[Tool],
        final: type[BaseModel] | None,
        defer: Callable[[Callable[[], None]], None],
    ) -> Reply[ModelTurn]:
        """Returns the model's next turn. It is not cached yet: `defer` is given the function that does so."""
        shape = _json_schema(final) if final else None
        request = [system, [tool.model_dump() for tool in tools], shape, self.takes_images]
        parts = [
            part
            for turn in turns
            for part in ([turn.model_dump_json()] if isinstance(turn, ModelTurn) else turn.contents)
        ]

        def keep_later(entry: str, text: str) -> None:
            # The context names the documents under which the entry is filed. A reply that saw no image is not kept
            # for a request that had some.
            if self.takes_images == request[-1]:
                defer(partial(contextvars.copy_context().run, replies.keep, entry, text))

        def send(client: "Client") -> Received:
            return client.converse(system, turns, tools, shape)

        return self._exchange(send, request, parts, ModelTurn.model_validate_json, None, keep_later)

    def embed(self, texts: Sequence[str]) -> Reply[list[list[float]]]:
        def one_each(vectors: list[list[float]]) -> None:
            if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) != 1:
                raise ValueError(f"{len(texts)} vectors of one length were expected")

        return self._exchange(lambda client: client.embed(texts), ["embedding", None], texts, json.loads, one_each)

    def _exchange(
        self,
        send: Callable[["Client"], Received],
        request: list[Any],
        parts: Sequence[Part],
        parse: Callable[[str], Content],
        check: Callable[[Content], object] | None,
        keep: Callable[[str, str], None] = replies.keep,
    ) -> Reply[Content]:
        def accepted(text: str, usage: Usage) -> Reply[Content]:
            value = parse(text)
            if check:
                check(value)
            return Reply(value, text, usage)

        entry = replies.entry_for([self._identity, request], parts) if self.settings.cache else None
        if entry and (kept := replies.load(entry)) is not None:
            try:
                return accepted(kept, Usage(cached=1))
            except ValueError:
                pass  # The check has become stricter since; ask anew.
        received, usage = self._send(send)
        text = self._without_key(received.text)
        if flaw := received.flaw or (None if text.strip() else "empty"):
            raise self._error(flaw, "", usage, text)
        try:
            reply = accepted(text, usage)
        except ValueError as error:
            raise self._error("invalid", str(error), usage, text) from None
        if entry:
            keep(entry, text)
        return reply

    def _send(self, send: Callable[["Client"], Received]) -> tuple[Received, Usage]:
        client, retries = self._client(), 0
        # The slot is held through the waits, so an endpoint that asks for a pause gets no new request in its place.
        with self._slots:
            while True:
                try:
                    received = send(client)
                    break
                except Fault as fault:
                    cause: Cause = "quota" if (fault.wait or 0) > LONGEST_WAIT else fault.cause
                    if not fault.mended and (cause not in _PASSING or retries >= self.settings.retries):
                        raise self._error(cause, str(fault), Usage(requests=retries + 1, retries=retries)) from None
                    sleep(0 if fault.mended else _backoff(retries) if fault.wait is None else fault.wait)
                    retries += 1
        return received, Usage(
            requests=retries + 1,
            retries=retries,
            input_tokens=received.input_tokens,
            output_tokens=received.output_tokens,
            unreported=not (received.input_tokens or received.output_tokens),
        )

    def _client(self) -> "Client":
        """It takes seconds to import, which a cached reply or a local answer need not wait for."""
        with _lock:
            if self._loaded is None:
                from tercet.models.llm.clients import Client

                self._loaded = Client(self.settings, self._key)
            return self._loaded

    def _error(self, cause: Cause, detail: str, usage: Usage, text: str = "") -> LLMError:
        problem, remedy = (
            words.format(address=self.settings.address, key=_key_variables(self.settings)[0])
            for words in _PROBLEMS[cause]
        )
        tries = f" in {usage.requests} tries" if usage.retries and cause in _PASSING else ""
        detail = " ".join(self._without_key(detail).split())[:MAX_DETAIL]
        message = f"{self.settings.model}: {problem}{tries}{f' ({detail})' if detail else ''}; {remedy}"
        return LLMError(message, cause, usage, text, detail)

    def _without_key(self, text: str) -> str:
        """Servers quote the key that they reject."""
        return text.replace(self._key, "[key]") if len(self._key) >= MIN_SECRET else text


_lock = threading.Lock()
_endpoints: dict[tuple[ModelSettings, str, str], Endpoint] = {}
_slots: dict[tuple[str, int], threading.Semaphore] = {}


def connect(settings: ModelSettings) -> Endpoint:
    """Returns the process's one endpoint for these settings.

    It sends nothing, and is cheap after the first call.

    Raises `UsageError` if the key or address is lacking, and `TercetError` without the `llm` extra.
    """
    address, key = settings.address, _key_of(settings)
    with _lock:
        if (settings, address, key) not in _endpoints:
            # Models on one server share its bound.
            slots = _slots.setdefault((address, settings.concurrency), threading.Semaphore(settings.concurrency))
            _endpoints[settings, address, key] = Endpoint(settings, key, slots)
        return _endpoints[settings, address, key]


@lru_cache
def schema_instruction(schema: type[BaseModel]) -> str:
    return f"Reply with one JSON object and nothing else. Its schema:\n{as_data(untitled(_json_schema(schema)))}"


@lru_cache
def _json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.model_json_schema()


def untitled(node: Any) -> Any:
    """Returns a JSON schema without its titles, which only repeat the fields' names at a cost in tokens."""
    if isinstance(node, dict):
        return {name: untitled(each) for name, each in node.items() if not (name == "title" and isinstance(each, str))}
    return [untitled(each) for each in node] if isinstance(node, list) else node


def _backoff(retries: int) -> float:
    return min(FIRST_WAIT * 2.0 ** min(retries, 16), LONGEST_BACKOFF) * random.uniform(0.5, 1)


def _key_variables(settings: ModelSettings) -> tuple[str, ...]:
    return (settings.api_key_env,) if settings.api_key_env else PROVIDERS[settings.provider].key_variables


def _key_of(settings: ModelSettings) -> str:
    provider, variables = PROVIDERS[settings.provider], _key_variables(settings)
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise UsageError(f"{variable} holds characters that no key has; set it again")
            return key
    if settings.api_key_env or (provider.hosted and settings.address == provider.address):
        raise UsageError(f"{settings.model} needs a key; set {variables[0]}")
    return ""


def _forget() -> None:
    """A forked worker has none of its parent's threads or connections."""
    global _lock
    _lock = threading.Lock()
    _endpoints.clear()
    _slots.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
