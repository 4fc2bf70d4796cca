"""Keeps the indexes of the documents last asked about, so that further questions are quick."""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tercet.document import Document

if TYPE_CHECKING:
    from tercet.agents.local import LocalEngine

KEPT = 4

_recent: "deque[tuple[list[Document], LocalEngine]]" = deque(maxlen=KEPT)


def engine_for(documents: Sequence[Document]) -> "LocalEngine":
    from tercet.agents.local import LocalEngine

    for known, engine in tuple(_recent):
        if known == list(documents):
            return engine
    engine = LocalEngine(documents)
    _recent.appendleft((list(documents), engine))
    return engine
