"""An endpoint on loopback that speaks OpenAI's chat protocol, and hands each request to a player through files."""

import base64
import hashlib
import io
import json
import textwrap
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import PIL.Image

from benchmarks.strong_model.play import write_whole

PIXELS_A_TOKEN = 750
"""Anthropic's rule. OpenAI counts about half as many tokens for a page."""
MAX_PRINTED, MAX_FILE, MAX_LINE = 26_000, 60_000, 1500
"""Characters. A player's terminal cuts long output short, so the rest goes into files."""


class Player:
    """One player's folder. It holds each request as it was shown and each reply, which make the transcript."""

    def __init__(self, folder: Path, count_tokens: Callable[[str], int]) -> None:
        self.folder, self._count_tokens = folder, count_tokens
        folder.mkdir(parents=True, exist_ok=True)
        for stale in (folder / "done", *folder.glob("*.request")):
            if not stale.with_suffix(".reply").exists():
                stale.unlink(missing_ok=True)
        self._shown: set[str] = set()
        self._messages_shown = 0

    def complete(self, request: dict) -> dict:
        """Waits for the player's reply, and returns it as a chat completion."""
        path = self.folder / f"{len(list(self.folder.glob('*.request'))) + 1:04}.request"
        write_whole(path, "\n".join(self._news(request)))
        while not path.with_suffix(".reply").exists():
            time.sleep(0.2)
        text = path.with_suffix(".reply").read_text("utf-8")
        calls = _calls_in(text, path.stem)
        message = {"role": "assistant", "content": None if calls else text, "tool_calls": calls or None}
        read, written = self._size(request), self._count_tokens(text)
        return {
            "id": path.stem,
            "object": "chat.completion",
            "created": int(time.time()),
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
        }

    def _size(self, request: dict) -> int:
        """Counts the whole request, with all earlier turns and the tools, as an endpoint without a cache bills it."""
        parts = [part for message in request["messages"] for part in _parts(message)]
        calls = [call["function"] for message in request["messages"] for call in message.get("tool_calls") or ()]
        fixed = json.dumps([calls, request.get("tools", [])], ensure_ascii=False)
        sizes = (PIL.Image.open(io.BytesIO(part)).size for part in parts if isinstance(part, bytes))
        text = "\n".join((fixed, *(part for part in parts if isinstance(part, str))))
        return self._count_tokens(text) + sum(width * height // PIXELS_A_TOKEN for width, height in sizes)

    def _news(self, request: dict) -> Iterator[str]:
        messages, room = request["messages"], MAX_PRINTED
        if is_new := not any(message["role"] == "assistant" for message in messages):
            self._messages_shown = 0
        yield "===== NEW CONVERSATION =====" if is_new else "===== THE CONVERSATION GOES ON ====="
        if is_new and request.get("tools"):
            yield "[tools]\n" + self._once("\n".join(json.dumps(tool["function"]) for tool in request["tools"]))
        for message in (each for each in messages[self._messages_shown :] if each["role"] != "assistant"):
            yield f"[{message['role']}]"
            for part in _parts(message):
                if isinstance(part, bytes):
                    yield "IMAGE: " + self._saved(part, ".png" if part[1:4] == b"PNG" else ".jpg")
                elif message["role"] == "system":
                    yield (
                        "\n\n".join(filter(None, (self._once(each, "") for each in part.split("\n\n"))))
                        or "(as before)"
                    )
                elif (room := room - len(part)) >= 0:
                    yield part
                else:
                    yield from self._in_files(part)
        if request.get("tool_choice") == "none":
            yield "(Tool calls are switched off for this reply.)"
        self._messages_shown = len(messages)

    def _once(self, text: str, otherwise: str = "(as before)") -> str:
        is_new = text not in self._shown
        self._shown.add(text)
        return text if is_new else otherwise

    def _in_files(self, text: str) -> Iterator[str]:
        """The question of `direct` stays out of the files, so that they are the same for a document's next one."""
        rest = {}
        with suppress(ValueError, KeyError):
            rest = json.loads(text)
            text = "\n".join(rest.pop("source_context"))
        chunks = [""]
        for line in (piece for whole in text.splitlines() for piece in textwrap.wrap(whole, MAX_LINE)):
            chunks += [""] * (len(chunks[-1]) + len(line) > MAX_FILE)
            chunks[-1] += f"{line}\n"
        yield from (f"TEXT: {self._saved(chunk.encode(), '.txt')}" for chunk in chunks)
        yield from [json.dumps(rest, ensure_ascii=False)] if rest else []

    def _saved(self, data: bytes, suffix: str) -> str:
        path = self.folder / f"{hashlib.sha256(data).hexdigest()[:10]}{suffix}"
        path.write_bytes(data)
        return self._once(str(path), f"{path} (you were given this file before)")


def _parts(message: dict) -> list[str | bytes]:
    content = message.get("content") or ""
    if isinstance(content, str):
        return [content]
    return [part.get("text") or base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in content]


def _calls_in(text: str, stem: str) -> list[dict]:
    try:
        calls = [{"name": call["name"], "arguments": json.dumps(call["arguments"])} for call in json.loads(text)]
    except (ValueError, KeyError, TypeError):
        return []
    return [{"id": f"call_{stem}_{at}", "type": "function", "function": call} for at, call in enumerate(calls)]


@contextmanager
def relaying(players: dict[str, Player]) -> Iterator[str]:
    """Gives the relay's address. The player called NAME is at ADDRESS/NAME/v1."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(players[self.path.split("/")[1]].complete(request)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
