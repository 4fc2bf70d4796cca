"""What the reader learns from."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Example:
    question: str
    sentence: str
    start: int
    end: int
    """Equal to the start where the sentence does not answer."""
    document: str

    @property
    def answer(self) -> str:
        return self.sentence[self.start : self.end]


def kept(path: Path, make: Callable[[], list[Example]]) -> list[Example]:
    """The examples, made only if an earlier run has not left them."""
    if not path.exists():
        path.write_text(json.dumps([asdict(example) for example in make()], ensure_ascii=False), "utf-8")
    return [Example(**row) for row in json.loads(path.read_text("utf-8"))]
