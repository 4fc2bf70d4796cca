"""Bounds the size of a request, and how many of each kind are under way, so that no kind can crowd out another."""

from collections import Counter
from typing import Literal

import anyio
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tercet.server.middleware.errors import RETRY, problem
from tercet.server.middleware.security import is_api
from tercet.server.options import MEGABYTE

Lane = Literal["upload", "question", "other"]

AT_ONCE: dict[Lane, int] = {"upload": 16, "question": 32, "other": 64}
MAX_JSON = 64 * 1024
"""Bytes. An upload gets as many again for its form's own headers."""
STALLED_SECONDS = 60
_QUESTIONS = ("/ask", "/check", "/search", "/suggestions", "/comparison", "/outline")


class Limits:
    def __init__(self, app: ASGIApp, max_upload: int) -> None:
        self._app, self._max_upload = app, max_upload
        self._under_way: Counter[Lane] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not is_api(scope):
            await self._app(scope, receive, send)
            return
        lane = _lane(scope)
        limit, too_large = MAX_JSON, f"the request is larger than {MAX_JSON // 1024} kB; shorten it"
        if lane == "upload":
            limit += self._max_upload
            too_large = (
                f"the upload is larger than {self._max_upload // MEGABYTE} MB; use `tercet add`, or raise --max-upload"
            )
        if int(Headers(scope=scope).get("Content-Length", 0)) > limit:
            await problem(413, too_large)(scope, receive, send)
        elif self._under_way[lane] >= AT_ONCE[lane]:
            await problem(503, "the server is busy; try again in a moment", RETRY)(scope, receive, send)
        else:
            self._under_way[lane] += 1
            try:
                await self._app(scope, _bounded(receive, limit, too_large), send)
            finally:
                self._under_way[lane] -= 1


def _lane(scope: Scope) -> Lane:
    if scope["method"] == "POST" and scope["path"].endswith(("/readings", "/drafts")):
        return "upload"
    return "question" if scope["path"].endswith(_QUESTIONS) else "other"


def _bounded(receive: Receive, limit: int, too_large: str) -> Receive:
    """A chunked body declares no length, so it is counted as it comes."""
    received = 0

    async def receive_some() -> Message:
        nonlocal received
        try:
            with anyio.fail_after(STALLED_SECONDS):
                message = await receive()
        except TimeoutError as error:
            raise HTTPException(408, "the request stalled; send it again") from error
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, too_large)
        return message

    return receive_some
