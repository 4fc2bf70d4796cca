"""What goes to a model, and what comes back."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError

from tercet.document import Value
from tercet.errors import TercetError

LONG_EDGE = 1568
"""Pixels. Several providers shrink a larger image themselves."""
MAX_PROBLEMS, MAX_OBJECTS = 3, 200

Content = TypeVar("Content")
Schema = TypeVar("Schema", bound=BaseModel)
Cause = Literal[
    "truncated", "empty", "refused", "invalid", "unfinished",  # The model replied, but not usably.
    "timeout", "connection", "server", "rate_limit",  # Still so after every retry.
    "too_long", "rejected",  # This request will never be taken.
    "unauthorized", "quota", "not_found", "unreachable",  # Nor will any other.
]  # fmt: skip
UNUSABLE: frozenset[Cause] = frozenset({"truncated", "empty", "refused", "invalid", "unfinished"})
FATAL: frozenset[Cause] = frozenset({"unauthorized", "quota", "not_found", "unreachable"})

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?(?:\w*_\w*|s|bos|eos|image|think)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")


@dataclass(frozen=True, repr=False)
class Image:
    """An image that is sent to a model byte for byte."""

    data: bytes
    media_type: str = "image/png"

    @classmethod
    def fitted(cls, data: bytes, long_edge: int = LONG_EDGE) -> Self:
        """Converts an image of any format to a PNG of a size that every provider takes."""
        import PIL.Image

        with PIL.Image.open(io.BytesIO(data)) as opened:
            if opened.format == "PNG" and max(opened.size) <= long_edge:
                return cls(data)
            picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", opened.size, "white"), opened.convert("RGBA"))
        picture.thumbnail((long_edge, long_edge), PIL.Image.Resampling.LANCZOS)
        buffer = io.BytesIO()
        picture.convert("RGB").save(buffer, "PNG")
        return cls(buffer.getvalue())


Part = str | Image


class Usage(Value):
    """What some calls cost. Add them with `+`."""

    requests: int = 0
    """Sent to the endpoint, retries included."""
    retries: int = 0
    cached: int = 0
    """Replies taken from the cache, which cost no request and no token."""
    input_tokens: int = 0
    output_tokens: int = 0
    unreported: int = 0
    """Replies whose tokens the endpoint did not count, so that the totals lack them."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


@dataclass(frozen=True)
class Reply(Generic[Content]):
    value: Content
    text: str
    """As the model wrote it."""
    usage: Usage


class LLMError(TercetError):
    """A call gave no usable reply. The message names the cause and the remedy, and never holds a key."""

    def __init__(
        self, message: str, cause: Cause = "invalid", usage: Usage | None = None, text: str = "", detail: str = ""
    ) -> None:
        super().__init__(message)
        self.cause, self.usage = cause, usage or Usage()
        self.text = text
        """What the model wrote, if anything."""
        self.detail = detail
        """The server's own words, or the flaw in an invalid reply."""

    @property
    def fatal(self) -> bool:
        """Tells whether every further request would fail too, so that a run should stop."""
        return self.cause in FATAL


def as_data(content: Any) -> str:
    """Writes content as JSON for a prompt, so that text from documents and users cannot pose as our instructions."""
    return defused(json.dumps(content, ensure_ascii=False, separators=(",", ":")))


def defused(text: str) -> str:
    """Escapes tokens such as `<|im_start|>`, which a local server would take for a new turn."""
    return _CONTROL_TOKEN.sub(lambda start: f"\\u{ord(start[0]):04x}", text)


def parse_reply(schema: type[Schema], text: str) -> Schema:
    """Parses a reply that is one JSON object, bare or in a code fence. Raises `ValueError` with the flaw."""
    fenced = None if text.lstrip().startswith("{") else _FENCED.search(text)
    try:
        return schema.model_validate_json(fenced[1] if fenced else text)
    except ValidationError as error:
        raise ValueError(problems_of(error)) from None


def json_objects_in(text: str) -> Iterator[dict[str, Any]]:
    """Yields the outermost JSON objects that stand anywhere in a text."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for opening in islice(re.finditer(r'\{\s*"', text), MAX_OBJECTS):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                found, end = decoder.raw_decode(text, opening.start())
                yield found


def problems_of(error: ValidationError) -> str:
    """Describes a validation error in one line, without the rejected values, which may be long or secret."""
    problems = (
        ": ".join(filter(None, (".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, "))))
        for each in error.errors()[:MAX_PROBLEMS]
    )
    return "; ".join(problems)
