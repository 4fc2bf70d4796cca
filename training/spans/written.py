"""Questions written by hand, in several languages at once, on made-up sentences.

In `written/*.txt` a blank line ends a group of translations. Each line of a group is a sentence with its answers in
numbered brackets, then its questions in the order of those numbers, all parted by bars. Any question of a group can
be put to any of its sentences.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from training.spans.examples import Example

_ANSWER = re.compile(r"\[(\d):([^\]]+)\]")


def written_examples() -> tuple[list[Example], list[Example]]:
    """Those within one language, and those across two."""
    within: list[Example] = []
    across: list[Example] = []
    for path in sorted(Path(__file__).with_name("written").glob("*.txt")):
        for number, group in enumerate(path.read_text("utf-8").strip().split("\n\n")):
            lines = [line.split("|") for line in group.splitlines()]
            for marked, *own in lines:
                for _, *questions in lines:
                    (within if questions == own else across).extend(_asked(questions, marked, f"{path.stem}{number}"))
    return within, across


def _asked(questions: list[str], marked: str, document: str) -> Iterator[Example]:
    answers = sorted(_ANSWER.finditer(marked), key=lambda found: found[1])
    for question, found in zip(questions, answers, strict=True):
        start = len(_ANSWER.sub(r"\2", marked[: found.start()]))
        yield Example(question, _ANSWER.sub(r"\2", marked), start, start + len(found[2]), document)
