"""Tells from a client's error why a request failed, in terms that are the same for every provider."""

import re

import httpx2
import socksio
from pydantic_ai import exceptions

from tercet.models.llm.messages import Cause
from tercet.models.llm.wire import Fault

DASHSCOPE_PAUSE = 20.0
"""Seconds. It counts tokens by the minute, and names no wait."""

ABOUT_SCHEMAS = re.compile(r"response_format|schema|output_config|grammar", re.IGNORECASE)
ABOUT_TOOLS = re.compile(r"tools\b|tool[ _-](?:choice|call|use)|function[ _]call", re.IGNORECASE)
NO_IMAGES = re.compile(
    r"(?:image|vision|multi-?modal).{0,40}(?:not |only |un)supported|mmproj"
    r"|(?:not support|unsupported|not a|missing data|unknown variant).{0,40}(?:image|vision|multi-?modal)",
    re.IGNORECASE,
)
_NO_TOOLS = re.compile(r"requires --jinja|not support tool|unsupported param: tool", re.IGNORECASE)
_TOO_LONG = re.compile(r"exceed_context_size|(?:exceeds|longer than) the (?:available )?context|range of input length")
_BY_CLASS: tuple[tuple[type[Exception], Cause], ...] = (
    (exceptions.ModelQuotaExceededError, "quota"),
    (exceptions.ModelAuthenticationError, "unauthorized"),
    (exceptions.ModelContextWindowExceededError, "too_long"),
    (exceptions.ContentFilterError, "refused"),
    (exceptions.ModelEmptyResponseError, "empty"),
    (exceptions.OutputTokenLimitExceeded, "truncated"),
    (exceptions.ModelTimeoutError, "timeout"),
    (exceptions.ModelConnectionError, "connection"),
)
_BY_STATUS: dict[int, Cause] = {
    401: "unauthorized",
    402: "quota",
    403: "unauthorized",
    404: "not_found",
    405: "not_found",
    408: "timeout",
    409: "server",
    413: "too_long",
    429: "rate_limit",
}
_UNREACHABLE = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, socksio.SOCKSError)


def fault_of(error: Exception, provider: str) -> Fault:
    if isinstance(error, Fault):
        return error
    if any(isinstance(each, _UNREACHABLE) for each in _chain(error)):
        return Fault("unreachable", str(_chain(error)[-1]))
    status, wait, body = (getattr(error, name, None) for name in ("status_code", "retry_after", "body"))
    detail = f"HTTP {status}: {_message(body)}".rstrip(": ") if status else str(error)
    cause = next((cause for kind, cause in _BY_CLASS if isinstance(error, kind)), None)
    if provider == "dashscope" and status == 429:
        # What it calls `insufficient_quota` is a limit by the minute.
        cause, wait = "rate_limit", DASHSCOPE_PAUSE if wait is None else wait
    elif _TOO_LONG.search(str(body).lower()):
        cause = "too_long"
    elif cause is None and status:
        # llama.cpp reports a model without eyes or tools as its own failure, which no retry mends.
        passing = status >= 500 and not (NO_IMAGES.search(detail) or _NO_TOOLS.search(detail))
        cause = _BY_STATUS.get(status, "server" if passing else "rejected")
    elif cause is None:
        cause = "rejected" if isinstance(error, exceptions.ModelRequestRejectedError) else "invalid"
    return Fault(cause, detail, None if wait is None else max(wait, 0))


def _message(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("message") or body.get("error") or body.get("detail")):
        body = inner
    return str(body or "")


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (inner := chain[-1].__cause__ or chain[-1].__context__) and inner not in chain:
        chain.append(inner)
    return chain
