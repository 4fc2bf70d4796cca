"""Bounds the documents that a process keeps open for further questions."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from tercet.document import Document
from tercet.limits import MEGABYTE

OPEN_BYTES = 10 * MEGABYTE
"""Of their packed form. That is about six filings, which take some 30 times as much with their indexes."""


def count_kept(latest_first: Iterable[Sequence[Document]]) -> int:
    """Returns how many of these groups of documents fit. The latest always does."""
    sizes = accumulate(sum(document.content.size for document in group) for group in latest_first)
    return max(1, sum(size <= OPEN_BYTES for size in sizes))
