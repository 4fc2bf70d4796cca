"""Calls the providers through pydantic-ai, which is slow to import. Each call is exactly one request."""

import asyncio
import json
import logging
import os
import ssl
import threading
import warnings
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.embeddings import EmbeddingModel
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers import Provider
from pydantic_ai.settings import ModelSettings as RequestSettings
from pydantic_ai.tools import ToolDefinition

from tercet.errors import UsageError
from tercet.models.llm.faults import ABOUT_SCHEMAS, ABOUT_TOOLS, NO_IMAGES, fault_of
from tercet.models.llm.messages import Cause, Image, Part
from tercet.models.llm.providers import PROVIDERS
from tercet.models.llm.settings import ModelSettings
from tercet.models.llm.tool_calls import ModelTurn, Tool, ToolCall, Turn, UserTurn, tools_in_words, written_calls
from tercet.models.llm.wire import Fault, Received
from tercet.proxies import proxy_for

CONNECT_SECONDS = 10.0
NO_KEY = "none"
UNSEEN_IMAGE = "(An image stood here, which you cannot be shown.)"

Result = TypeVar("Result")

_FLAWS: dict[str | None, Cause] = {"length": "truncated", "content_filter": "refused", "error": "invalid"}

log = logging.getLogger("tercet")
# The client warns at each request, and in its own terms. `Client._note_dropped` says it once.
warnings.filterwarnings("ignore", category=exceptions.UnsupportedSettingWarning)
warnings.filterwarnings("ignore", message="Sampling parameters")


class Client:
    """Talks to one model. Where the server refuses schemas, tools or images, it does without them from then on."""

    def __init__(self, settings: ModelSettings, key: str) -> None:
        self._settings, self._key, self._address = settings, key or NO_KEY, settings.address
        self._request_settings = _request_settings(settings)
        self._enforces_schemas, self._calls_tools = True, settings.tool_calls is not False
        self.takes_images = settings.vision is not False
        # One connection to a lane: a shared pool searches all its connections several times for each request.
        self._idle = [self._lane()]

    def chat(self, system: str, parts: Sequence[Part], schema: dict[str, Any] | None) -> Received:
        messages = self._messages(system, [UserTurn(parts=parts)], with_images=True)
        enforced = schema if self._enforces_schemas else None
        try:
            response = self._request(messages, self._request_settings, lambda model: _parameters(model, enforced))
        except Fault as fault:
            fault.mended = fault.cause == "rejected" and self._do_without(str(fault), sent_schema=bool(enforced))
            raise
        return _received(response, response.text or "")

    def converse(
        self, system: str, turns: Sequence[Turn], tools: Sequence[Tool], final: dict[str, Any] | None
    ) -> Received:
        """Asks for the next turn. The text that comes back is a `ModelTurn` as JSON, or empty.

        With `final`, the model may call no tool, and is held to that schema where possible.
        """
        if len(turns) == 1 and self._calls_tools and self._settings.tool_calls is None and self._drops_tools():
            self._calls_tools = False
        is_native, with_images = self._calls_tools, self.takes_images
        messages = self._messages(system if is_native else f"{system}\n\n{tools_in_words(tools)}", turns, with_images)
        settings = self._request_settings.copy()
        if is_native and final:
            settings["tool_choice"] = "none"
        offered = [_definition(tool) for tool in tools if is_native]
        # Some hosted models refuse a schema beside tools.
        can_enforce = self._enforces_schemas and (not is_native or PROVIDERS[self._settings.provider].is_local)
        enforced = final if can_enforce else None
        try:
            response = self._request(messages, settings, lambda model: _parameters(model, enforced, offered))
        except Fault as fault:
            has_images = any(
                isinstance(p, Image) for turn in turns if isinstance(turn, UserTurn) for p in turn.contents
            )
            fault.mended = fault.cause == "rejected" and self._do_without(
                str(fault), bool(enforced), is_native, with_images and has_images
            )
            raise
        turn = _turn_of(response, tools)
        return _received(response, turn.model_dump_json() if turn.text or turn.calls else "")

    def _drops_tools(self) -> bool:
        """Asks llama.cpp whether the model's chat template lacks tools, which it would then drop without an error."""
        if self._settings.provider != "llamacpp":
            return False
        url, options = f"{self._address.removesuffix('/v1')}/props", {"params": {"model": self._settings.name}}
        with suppress(Fault):  # A gateway may pass only /v1. Any other fault shows in the request that follows.
            match self._run(lambda _, provider: provider.client.get(url, cast_to=object, options=options)):
                case {"chat_template_caps": {"supports_tools": False}}:
                    return True
        return False

    def _do_without(
        self, complaint: str, sent_schema: bool, sent_tools: bool = False, sent_images: bool = False
    ) -> bool:
        """Gives up the images, schema or tool calls that the server complains of, unless the user insists on them."""
        if sent_images and self._settings.vision is None and NO_IMAGES.search(complaint):
            _warn_once(f"{self._settings.model} takes no images, so it answers from the text alone")
            self.takes_images = False
        elif sent_schema and ABOUT_SCHEMAS.search(complaint):
            self._enforces_schemas = False
        elif sent_tools and self._settings.tool_calls is None and ABOUT_TOOLS.search(complaint):
            self._calls_tools = False
        else:
            return False
        return True

    def _messages(self, system: str, turns: Sequence[Turn], with_images: bool) -> list[ModelMessage]:
        messages: list[ModelMessage] = []
        for turn in turns:
            if isinstance(turn, ModelTurn):
                written = [ModelResponse([TextPart(turn.text)])]
                messages += ModelMessagesTypeAdapter.validate_json(turn.native) if turn.native else written
                continue
            parts: list[ModelRequestPart] = [SystemPromptPart(system)] if system and not messages else []
            said: list[Part] = []
            for call, result in turn.results:
                if call.id:
                    parts.append(ToolReturnPart(call.name, self._content(result, with_images), call.id))
                else:
                    said += [f"The result of {call.name}:", *result]
            if said := [*said, *turn.parts]:
                parts.append(UserPromptPart(self._content(said, with_images)))
            messages.append(ModelRequest(parts))
        return messages

    def _content(self, parts: Sequence[Part], with_images: bool) -> str | list[str | BinaryContent]:
        if len(parts) == 1 and isinstance(parts[0], str):
            return parts[0]
        detail = None if self._settings.provider in ("anthropic", "gemini") else {"detail": "high"}
        shown = [part if with_images or isinstance(part, str) else UNSEEN_IMAGE for part in parts]
        return [
            part
            if isinstance(part, str)
            else BinaryContent(part.data, media_type=part.media_type, vendor_metadata=detail)
            for part in shown
        ]

    def _request(
        self,
        messages: list[ModelMessage],
        settings: RequestSettings,
        parameters: Callable[[Model], ModelRequestParameters],
    ) -> ModelResponse:
        return self._run(
            lambda model, _: model_request(
                model, messages, model_settings=settings, model_request_parameters=parameters(model), instrument=False
            )
        )

    def embed(self, texts: Sequence[str]) -> Received:
        if self._settings.provider == "anthropic":
            raise UsageError("Anthropic has no embedding model; give the role “embedding” another, or none")
        result = self._run(lambda _, provider: self._embedding_model(provider).embed(texts, input_type="query"))
        return Received(json.dumps([list(vector) for vector in result.embeddings]), None, result.usage.input_tokens, 0)

    def _run(self, call: Callable[[Model, Provider[Any]], Awaitable[Result]]) -> Result:
        try:
            lane = self._idle.pop()
        except IndexError:
            lane = self._lane()

        async def in_time() -> Result:
            # The client's own time-out starts anew with each byte, so a trickle would never meet it.
            async with asyncio.timeout(self._settings.timeout):
                return await call(*lane)

        future = asyncio.run_coroutine_threadsafe(in_time(), _loop(os.getpid()))
        try:
            return future.result()
        except TimeoutError:
            raise Fault("timeout", f"no reply within {self._settings.timeout:g} s") from None
        except Exception as error:  # Three clients parse whatever a server sends, and share no narrower class.
            raise fault_of(error, self._settings.provider) from None
        finally:
            future.cancel()
            self._idle.append(lane)

    def _lane(self) -> tuple[Model, Provider[Any]]:
        name, kind = self._settings.name, self._settings.provider
        timeout = httpx2.Timeout(self._settings.timeout + CONNECT_SECONDS, connect=CONNECT_SECONDS)
        http = httpx2.AsyncClient(
            timeout=timeout, verify=_certificates(), proxy=proxy_for(self._address), trust_env=False
        )
        http.event_hooks["request"].append(self._note_dropped)
        provider: Provider[Any]
        if kind == "anthropic":
            from anthropic import AsyncAnthropic
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            sdk = AsyncAnthropic(api_key=self._key, base_url=self._address, http_client=http, max_retries=0)
            provider = AnthropicProvider(anthropic_client=sdk)
            return AnthropicModel(name, provider=provider), provider
        if kind == "gemini":
            return _gemini_lane(self._settings, self._address, self._key, http)
        return _openai_lane(self._settings, self._address, self._key, http)

    async def _note_dropped(self, request: httpx2.Request) -> None:
        """The client leaves out a temperature where it knows that the model would refuse one."""
        is_chat = request.method == "POST" and "embed" not in request.url.path.lower()
        if is_chat and self._settings.temperature is not None and b'"temperature":' not in request.content:
            _warn_once(f"{self._settings.model} takes no temperature, so that setting is left out")

    def _embedding_model(self, provider: Provider[Any]) -> EmbeddingModel:
        if self._settings.provider == "gemini":
            from pydantic_ai.embeddings.google import GoogleEmbeddingModel

            return GoogleEmbeddingModel(self._settings.name, provider=provider)
        from pydantic_ai.embeddings.openai import OpenAIEmbeddingModel

        return OpenAIEmbeddingModel(self._settings.name, provider=provider)


def _gemini_lane(
    settings: ModelSettings, address: str, key: str, http: httpx2.AsyncClient
) -> tuple[Model, Provider[Any]]:
    from google import genai
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    options = genai.types.HttpOptions(
        base_url=address,
        httpx_async_client=http,
        extra_body=settings.extra_fields or None,
        timeout=round(1000 * (settings.timeout + CONNECT_SECONDS)),
        # It also builds a synchronous client, which is never used, but would fail on a proxy of an unknown kind.
        client_args={"trust_env": False},
    )
    provider = GoogleProvider(client=genai.Client(vertexai=False, api_key=key, http_options=options))
    return GoogleModel(settings.name, provider=provider), provider


def _openai_lane(
    settings: ModelSettings, address: str, key: str, http: httpx2.AsyncClient
) -> tuple[Model, Provider[Any]]:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.alibaba import AlibabaProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
    from pydantic_ai.providers.vllm import VLLMProvider

    sdk = AsyncOpenAI(api_key=key, base_url=address, http_client=http, max_retries=0)
    completions: Any = sdk.chat.completions
    completions.create = partial(_with_messages_as_they_are, completions.create)
    if settings.provider == "ollama":
        from tercet.models.llm.ollama import OllamaChat

        completions.create = OllamaChat(sdk, settings, completions.create)
    known: dict[str, Callable[..., Provider[Any]]] = {
        "openai": OpenAIProvider,
        "ollama": OllamaProvider,
        "vllm": VLLMProvider,
        "dashscope": AlibabaProvider,
    }
    if settings.provider in known:
        provider = known[settings.provider](openai_client=sdk)
    else:
        # Every such server knows `max_tokens`; some ignore the newer name without a word.
        profile = OpenAIModelProfile(supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=False)
        provider = OpenAICompatibleProvider(settings.provider, openai_client=sdk, profile=profile)
    return OpenAIChatModel(settings.name, provider=provider), provider


def _with_messages_as_they_are(create: Callable[..., Any], *, messages: Any, extra_body: Any, **rest: Any) -> Any:
    """The client would walk the messages through every type that they might have: a quarter of a request's work."""
    return create(messages=[], extra_body={"messages": messages, **(extra_body or {})}, **rest)


def _request_settings(settings: ModelSettings) -> RequestSettings:
    chosen = RequestSettings()
    if cap := settings.output_cap:
        chosen["max_tokens"] = cap
    if (temperature := settings.temperature_sent) is not None:
        chosen["temperature"] = temperature
    if settings.extra_fields and settings.provider != "gemini":
        chosen["extra_body"] = settings.extra_fields
    return chosen


def _parameters(
    model: Model, schema: dict[str, Any] | None, tools: Sequence[ToolDefinition] = ()
) -> ModelRequestParameters:
    if schema is None:
        return ModelRequestParameters(function_tools=list(tools))
    return ModelRequestParameters(
        function_tools=list(tools),
        output_mode="native" if model.profile.get("supports_json_schema_output") else "prompted",
        output_object=OutputObjectDefinition(schema, name="reply"),
        prompted_output_template=False,
    )


def _definition(tool: Tool) -> ToolDefinition:
    return ToolDefinition(
        name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
    )


def _turn_of(response: ModelResponse, tools: Sequence[Tool]) -> ModelTurn:
    text = (response.text or "").strip()
    calls = tuple(
        ToolCall(name=call.tool_name, arguments=call.args_as_json_str(), id=call.tool_call_id)
        for call in response.tool_calls
    )
    native = ModelMessagesTypeAdapter.dump_json([response]).decode() if calls else ""
    return ModelTurn(text=text, calls=calls or written_calls(text, tools), native=native)


def _received(response: ModelResponse, text: str) -> Received:
    usage = response.usage
    return Received(text, _FLAWS.get(response.finish_reason), usage.input_tokens, usage.output_tokens)


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


_starting = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def _loop(process: int) -> asyncio.AbstractEventLoop:
    """The clients are asynchronous. They run on a thread of their own, so callers may have a loop or none."""
    if process not in _loops:
        with _starting:
            if process not in _loops:
                loop = asyncio.new_event_loop()
                threading.Thread(target=loop.run_forever, name="tercet-llm", daemon=True).start()
                _loops[process] = loop
    return _loops[process]
