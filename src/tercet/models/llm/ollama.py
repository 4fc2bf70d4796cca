"""Sends OpenAI-style chat requests through Ollama's own API.

Its OpenAI-compatible one cannot set the context, which may be 4,096 tokens, and drops the excess without a word.
"""

import json
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

from openai import AsyncOpenAI, NotFoundError
from openai.types.chat import ChatCompletion

from tercet.models.llm.settings import ModelSettings
from tercet.models.llm.tokens import IMAGE_TOKENS, tokens_in
from tercet.models.llm.wire import Fault

CONTEXT_STEP = 8192
"""Tokens. Ollama loads the model again whenever the context changes, so it is raised in large steps."""
SMALLEST_CONTEXT = 4096

Json = dict[str, Any]


class OllamaChat:
    """Stands in for the OpenAI client's `create`."""

    def __init__(self, sdk: AsyncOpenAI, settings: ModelSettings, compatible: Callable[..., Awaitable[Any]]) -> None:
        self._sdk, self._settings, self._compatible = sdk, settings, compatible
        self._url = f"{settings.address.removesuffix('/v1')}/api/chat"

    async def __call__(self, **request: Any) -> Any:
        body = _native_request(request)
        size = _size_of(body)
        needed = max(size, self._settings.context_budget) + request["max_tokens"]
        options = {"num_ctx": -(-needed // CONTEXT_STEP) * CONTEXT_STEP, "num_predict": request["max_tokens"]}
        options |= {"temperature": request["temperature"]} if isinstance(request["temperature"], float) else {}
        extra = request["extra_body"] or {}
        body |= extra | {"options": options | extra.get("options", {})}
        try:
            return _completion(await self._sdk.post(self._url, body=body, cast_to=object))
        except NotFoundError as error:
            if "model" in str(error.body):
                raise
        # A gateway may pass only /v1. The context is then the server's own, and known only if the user states it.
        if size > (context := self._settings.context_tokens or SMALLEST_CONTEXT):
            raise Fault(
                "too_long",
                f"{self._url} is not there, and /v1 may drop what is over {context} of its {size} tokens; "
                "state the server's context with --context-tokens",
            )
        return await self._compatible(**request)


def _native_request(request: Json) -> Json:
    names = {call["id"]: call["function"]["name"] for each in request["messages"] for call in _calls_of(each)}
    messages = [_native_message(message, names) for message in request["messages"]]
    body = {"model": request["model"], "messages": messages, "stream": False, "truncate": False, "shift": False}
    if request["tools"] and request["tool_choice"] != "none":
        body["tools"] = request["tools"]
    if wanted := request["response_format"]:
        body["format"] = wanted.get("json_schema", {}).get("schema", "json")
    return body


def _native_message(message: Json, tool_names: dict[str, str]) -> Json:
    content = message.get("content") or ""
    parts: list[Json] = [{"text": content}] if isinstance(content, str) else content
    calls = [
        {"id": call["id"], "function": call["function"] | {"arguments": json.loads(call["function"]["arguments"])}}
        for call in _calls_of(message)
    ]
    optional = {
        "images": [part["image_url"]["url"].partition(",")[2] for part in parts if "image_url" in part],
        "thinking": message.get("reasoning"),
        "tool_calls": calls,
        "tool_call_id": message.get("tool_call_id"),
        "tool_name": tool_names.get(message.get("tool_call_id", "")),
    }
    text = "\n\n".join(part["text"] for part in parts if "text" in part)
    return {"role": message["role"], "content": text} | {name: value for name, value in optional.items() if value}


def _calls_of(message: Json) -> list[Json]:
    return message.get("tool_calls") or []


def _size_of(body: Json) -> int:
    messages = body["messages"]
    texts = [each["content"] + each.get("thinking", "") + str(_calls_of(each)) for each in messages]
    images = sum(len(each.get("images", ())) for each in messages)
    return tokens_in(*texts, json.dumps(body.get("tools", ""))) + IMAGE_TOKENS * images


def _completion(reply: Any) -> ChatCompletion:
    said, read, written = reply["message"], reply.get("prompt_eval_count", 0), reply.get("eval_count", 0)
    calls = [
        {
            "id": call.get("id") or f"call_{uuid.uuid4().hex[:8]}",
            "type": "function",
            "function": {"name": call["function"]["name"], "arguments": json.dumps(call["function"]["arguments"])},
        }
        for call in _calls_of(said)
    ]
    message = {"role": "assistant", "content": said["content"], "reasoning": said.get("thinking"), "tool_calls": calls}
    reason = "length" if reply.get("done_reason") == "length" else "stop"
    return ChatCompletion.model_validate(
        {
            "id": "ollama",
            "object": "chat.completion",
            "created": 0,
            "model": reply["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
        }
    )
