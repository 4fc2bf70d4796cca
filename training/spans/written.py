"""Model-written questions on made-up sentences, in several languages at once.

In `written/` a blank line ends a group of translations. Each line of a group is a sentence with its answers in
numbered brackets, then its questions in the order of those numbers, all parted by bars. Any question of a group can
be put to any of its sentences. In `written/articles/` the groups between two `===` are one text, English first and
Chinese second.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from training.spans.examples import Example

FOLDER = Path(__file__).with_name("written")
_ANSWER = re.compile(r"\[(\d):([^\]]+)\]")


def written_examples() -> tuple[list[Example], list[Example]]:
    """Those within one language, and those across two."""
    within: list[Example] = []
    across: list[Example] = []
    for path in sorted(FOLDER.glob("*.txt")):
        for number, lines in enumerate(_groups(path.read_text("utf-8"))):
            for marked, *own in lines:
                for _, *questions in lines:
                    (within if questions == own else across).extend(_asked(questions, marked, f"{path.stem}{number}"))
    return within, across


@cache
def articles() -> list[list[list[Example]]]:
    """Each article, in each of its languages."""
    found = []
    for path in sorted((FOLDER / "articles").glob("*.txt")):
        for number, text in enumerate(filter(str.strip, path.read_text("utf-8").split("==="))):
            by_language = zip(*_groups(text), strict=True)
            name = f"{path.stem}{number}"
            found.append(
                [[each for marked, *own in lines for each in _asked(own, marked, name)] for lines in by_language]
            )
    return found


def _groups(text: str) -> list[list[list[str]]]:
    return [[line.split("|") for line in group.splitlines()] for group in text.strip().split("\n\n")]


def _asked(questions: list[str], marked: str, document: str) -> Iterator[Example]:
    answers = sorted(_ANSWER.finditer(marked), key=lambda found: found[1])
    for question, found in zip(questions, answers, strict=True):
        start = len(_ANSWER.sub(r"\2", marked[: found.start()]))
        yield Example(question, _ANSWER.sub(r"\2", marked), start, start + len(found[2]), document)
