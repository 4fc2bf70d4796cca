"""An LLM endpoint on loopback that speaks the protocols of OpenAI, Anthropic, Gemini and Ollama, as it is told.

    scripted.queue(Status(429, retry_after=0), "plain text", {"answer": "as JSON"})   # One step for each request,
    scripted.respond = lambda request: {"answer": request.text[:5]}                   # and then this, for all others.
    endpoint = connect(scripted.settings())        # Or, on a command line: *scripted.flags()
    scripted.requests[0].system, .text, .images, .tools

A step is a text, a dict (sent as JSON), `Calls`, `Stop`, `Status`, `Raw`, `STALL` or `DROP`. Outside pytest, use
`with Scripted(respond, delay=0.2, record=False) as scripted`.
"""

import base64
import itertools
import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STALL, DROP = object(), object()
"""No reply until the server closes; and a connection closed without one."""
INPUT_TOKENS, OUTPUT_TOKENS = 100, 10
"""What every reply reports."""

_STOP_REASONS = {
    "openai": {"done": "stop", "truncated": "length", "refused": "content_filter"},
    "anthropic": {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"},
    "gemini": {"done": "STOP", "truncated": "MAX_TOKENS", "refused": "SAFETY"},
    "ollama": {"done": "stop", "truncated": "length"},
}
_serial = itertools.count()


@dataclass
class Stop:
    """A reply that ends as `truncated` or `refused`."""

    reason: str
    text: str = ""


class Calls:
    """A reply that calls tools: `Calls(search={"query": "exports"})`. Arguments that are a text go as they are."""

    def __init__(self, **calls):
        self.calls = [(f"call{next(_serial)}", name, arguments) for name, arguments in calls.items()]


@dataclass
class Status:
    """An HTTP error in the provider's own form. `kind="insufficient_quota"` makes a 429 an exhausted quota."""

    code: int
    message: str = "scripted error"
    retry_after: float | None = None
    kind: str = "error"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Any body, with status 200."""

    body: bytes
    content_type: str = "application/json"


@dataclass
class Request:
    path: str
    headers: dict
    data: bytes
    time: float

    @cached_property
    def body(self):
        return json.loads(self.data)

    @property
    def protocol(self):
        if self.path.endswith("/api/chat"):
            return "ollama"
        return "anthropic" if "/messages" in self.path else "gemini" if "/models/" in self.path else "openai"

    @property
    def model(self):
        return self.body.get("model") or self.path.partition("/models/")[2].rpartition(":")[0]

    @property
    def system(self):
        own = self.body.get("system") or self.body.get("systemInstruction", {}).get("parts")
        turns = [turn["content"] for turn in self.body.get("messages", ()) if turn["role"] in ("system", "developer")]
        return "\n".join(part for content in ([own] if own else turns) for part in _parts(content))

    @property
    def parts(self):
        """All that follows the model's last turn, in order: texts and tools' results, and images as bytes."""
        turns = (self.body.get("messages") or self.body["contents"])[::-1]
        own = list(itertools.takewhile(lambda turn: turn["role"] in ("user", "tool"), turns))[::-1]
        images = [base64.b64decode(image) for turn in own for image in turn.get("images", ())]
        return images + [part for turn in own for part in _parts(turn.get("content") or turn["parts"])]

    @property
    def tools(self):
        """The names of those that are offered."""
        offered = [each for tool in self.body.get("tools", ()) for each in tool.get("functionDeclarations", [tool])]
        return [tool.get("function", tool)["name"] for tool in offered]

    @property
    def text(self):
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self):
        return [part for part in self.parts if isinstance(part, bytes)]

    @property
    def to_embed(self):
        """The texts, if this asks for embeddings. The step is then a list of vectors."""
        if "requests" in self.body:
            return [each["content"]["parts"][0]["text"] for each in self.body["requests"]]
        return self.body.get("input")


class Scripted:
    def __init__(self, respond=None, *, delay=0.0, record=True, port=0):
        self.respond = respond or (lambda request: Status(400, "the script has no step for this request"))
        self.delay, self.record = delay, record
        self.props = None
        """What llama.cpp tells of its model at /props."""
        self.requests, self.count, self.most_at_once = [], 0, 0
        self._steps, self._at_once = deque(), 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.script = self
        # Ports are reused, and the address is part of the reply cache's key.
        self._root = f"http://127.0.0.1:{self._server.server_port}/{next(_serial)}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def queue(self, *steps):
        self._steps.extend(steps)

    def url(self, provider="compatible"):
        return self._root if provider in ("anthropic", "gemini") else f"{self._root}/v1"

    def flags(self, model="compatible:scripted"):
        return ["--model", model, "--base-url", self.url(model.partition(":")[0])]

    def settings(self, model="compatible:scripted", **changes):
        from tercet.models.llm import ModelSettings

        return ModelSettings(model=model, base_url=self.url(model.partition(":")[0]), **changes)

    def step_for(self, request):
        with self._lock:
            self.count += 1
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            self.requests += [request] if self.record else []
            queued = [self._steps.popleft()] if self._steps else []
        try:
            step = queued[0] if queued else self.respond(request)
            self._closed.wait(None if step is STALL else max(0, request.time + self.delay - time.monotonic()))
            return step
        finally:
            with self._lock:
                self._at_once -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill their clients.
            super().handle()

    def do_GET(self):
        props = self.server.script.props if self.path.partition("?")[0].endswith("/props") else None
        self._reply(200 if props else 404, Raw(json.dumps(props).encode()), {})

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, self.rfile.read(length), time.monotonic())
        step = self.server.script.step_for(request) if len(request.data) == length else DROP
        if step is STALL or step is DROP:
            self.close_connection = True
            return
        status, extra = (step.code, _error_headers(step, request.protocol)) if isinstance(step, Status) else (200, {})
        raw = step if isinstance(step, Raw) else Raw(json.dumps(_body(step, request.protocol)).encode())
        self._reply(status, raw, extra)

    def _reply(self, status, raw, extra):
        fields = {"Content-Type": raw.content_type, "Content-Length": len(raw.body), **extra}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self.wfile.write(f"HTTP/1.1 {status} Scripted\r\n{head}\r\n".encode() + raw.body)

    def log_message(self, *_):
        pass


def _parts(content):
    if isinstance(content, str):
        return [content]
    return [each for part in content for each in _unwrapped(part)]


def _unwrapped(part):
    if "text" in part:
        return [part["text"]]
    if result := part.get("functionResponse"):
        return [*map(str, result["response"].values()), *_parts(result.get("parts", ()))]
    return _parts(part["content"]) if part.get("type") == "tool_result" else [_image(part)]


def _image(part):
    source = part.get("source") or part.get("inlineData") or part.get("inline_data")
    return base64.urlsafe_b64decode(source["data"] if source else part["image_url"]["url"].partition(",")[2])


def _error_headers(step, protocol):
    waits = step.retry_after is not None and protocol != "gemini"
    return ({"Retry-After": f"{step.retry_after:g}"} if waits else {}) | step.headers


def _body(step, protocol):
    if isinstance(step, Status):
        return _error(step, protocol)
    if isinstance(step, list):
        return _embeddings(step, protocol)
    if isinstance(step, Calls):
        return _with_calls(_completion("", _STOP_REASONS[protocol]["done"], protocol), step.calls, protocol)
    if not isinstance(step, Stop):
        step = Stop("done", step if isinstance(step, str) else json.dumps(step, ensure_ascii=False))
    return _completion(step.text, _STOP_REASONS[protocol][step.reason], protocol)


def _with_calls(body, calls, protocol):
    if protocol == "gemini":
        own = [{"functionCall": {"name": name, "args": given}, "thoughtSignature": "c2ln"} for _, name, given in calls]
        body["candidates"][0]["content"]["parts"] = own
    elif protocol == "anthropic":
        body["content"] = [{"type": "tool_use", "id": key, "name": name, "input": given} for key, name, given in calls]
    elif protocol == "ollama":
        body["message"]["tool_calls"] = [{"function": {"name": name, "arguments": given}} for _, name, given in calls]
    else:
        written = [(key, name, given if isinstance(given, str) else json.dumps(given)) for key, name, given in calls]
        body["choices"][0]["message"]["tool_calls"] = [
            {"id": key, "type": "function", "function": {"name": name, "arguments": given}}
            for key, name, given in written
        ]
    return body


def _error(step, protocol):
    if protocol == "ollama":
        return {"error": step.message}
    if protocol == "gemini":
        retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{step.retry_after}s"}
        details = [] if step.retry_after is None else [retry]
        return {"error": {"code": step.code, "message": step.message, "status": step.kind, "details": details}}
    return {"type": "error", "error": {"message": step.message, "type": step.kind, "code": step.kind}}


def _embeddings(vectors, protocol):
    if protocol == "gemini":
        return {"embeddings": [{"values": vector} for vector in vectors]}
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    usage = {"prompt_tokens": INPUT_TOKENS, "total_tokens": INPUT_TOKENS}
    return {"object": "list", "model": "scripted", "data": data, "usage": usage}


def _completion(text, reason, protocol):
    if protocol == "ollama":
        counts = {"prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS}
        return {"model": "scripted", "message": {"role": "assistant", "content": text}, "done_reason": reason, **counts}
    if protocol == "gemini":
        return {
            "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}],
            "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
            "modelVersion": "scripted",
        }
    if protocol == "anthropic":
        return {
            "id": "1",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [{"type": "text", "text": text}] if text else [],
            "stop_reason": reason,
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }
    total = INPUT_TOKENS + OUTPUT_TOKENS
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": total},
    }
