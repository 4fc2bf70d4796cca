"""Loads the questions on the corpus, and finds each one's evidence among a document's passages."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tercet.language.text import fold
from tercet.reasoning.retrieval.passages import Passage
from tercet.reasoning.retrieval.terms import terms_of

FOLDER = Path(__file__).parent
HINT_REACH = 70
"""Characters, on each side of a number, in which the words that tell it from others are looked for."""
TELLING_DIGITS = 3
MEASURED = 0.03
"""How far off a value may be that was read against a chart's axis."""
_NUMBER = re.compile(r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*")


class Evidence(NamedTuple):
    page: int
    printed: str
    hint: str


@dataclass(frozen=True)
class Asked:
    document: str
    language: str
    operation: str
    modality: str
    question: str
    answers: tuple[str, ...]
    """Empty where the report holds none. The evidence is then the figure that a careless reader would give."""
    evidence: tuple[Evidence, ...]


class Place(NamedTuple):
    """Some characters of a passage."""

    passage: Passage
    start: int
    end: int


def reports() -> list[dict[str, str]]:
    return _records("reports.jsonl")


def span_sets() -> list[dict[str, str]]:
    return _records("span_sets.jsonl")


def _records(name: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in (FOLDER / name).read_text("utf-8").splitlines()]


def questions_in(path: Path) -> list[Asked]:
    """Reads a file that is named after its report. Each line has six fields, parted by `;;`."""
    asked = []
    for line in filter(str.strip, path.read_text("utf-8").splitlines()):
        language, operation, modality, question, answer, evidence = (field.strip() for field in line.split(";;"))
        pieces = (re.fullmatch(r"(\d+): *(.+?)(?: *@ *(.*))?", piece.strip()) for piece in evidence.split("&&"))
        found = tuple(Evidence(int(piece[1]), piece[2], piece[3] or "") for piece in pieces if piece)
        answers = tuple(filter(None, map(str.strip, answer.split("~~"))))
        asked.append(Asked(path.stem, language, operation, modality, question, answers, found))
    return asked


def places_of(printed: str, passages: Sequence[Passage], *, roughly: bool = False) -> Iterator[Place]:
    """Yields each place where the number or the words stand."""
    number = _NUMBER.search(fold(printed))
    if number and sum(map(str.isalpha, printed)) <= 2 and len(_NUMBER.findall(printed)) == 1:
        digits = re.sub(r"\D", "", number[0])
        for passage in passages:
            for found in _NUMBER.finditer(fold(passage.text)):
                is_value = not passage.slots or any(slot.start <= found.start() < slot.end for slot in passage.slots)
                is_near = roughly and passage.modality == "chart" and _is_near(found[0], number[0])
                if is_value and (re.sub(r"\D", "", found[0]) == digits or is_near):
                    yield Place(passage, *found.span())
        return
    letters = [re.escape(letter) for letter in fold(printed) if letter.isalnum()]
    pattern = re.compile(r"[\W_]{0,3}".join(letters) or "(?!)")
    yield from (Place(passage, *found.span()) for passage in passages for found in pattern.finditer(fold(passage.text)))


def repeats_of(place: Place, passages: Sequence[Passage]) -> list[Place]:
    """Returns where other passages print the same, if it is long enough for that to be no coincidence."""
    printed = place.passage.text[place.start : place.end]
    if len(re.sub(r"\W", "", printed).strip("0")) < TELLING_DIGITS or re.fullmatch(r"(?:19|20)\d\d", printed):
        return []
    holding = [passage for passage in passages if printed in passage.text and passage is not place.passage]
    return list(places_of(printed, holding))


def located(evidence: Evidence, pages: dict[int | None, list[Passage]], modality: str) -> Place | None:
    """Returns the place on the evidence's page that its hint fits best."""
    own = pages.get(None) or [*pages.get(evidence.page, ()), *(p for p in pages.get(evidence.page - 1, ())[-2:])]
    hint = set(terms_of(evidence.hint))

    def fit(place: Place) -> float:
        passage = place.passage
        before = max((slot.end for slot in passage.slots if slot.end <= place.start), default=0)
        near = passage.text[
            before if passage.slots else max(0, place.start - HINT_REACH) : place.end + HINT_REACH * (not passage.slots)
        ]
        shares = (len(hint.intersection(terms_of(text))) for text in (near, f"{passage.context} {passage.text}"))
        return sum(shares) / max(len(hint), 1) + 0.3 * (passage.modality == modality)

    best = max(places_of(evidence.printed, own, roughly=modality == "chart"), key=fit, default=None)
    return best if best and (not hint or fit(best) > 0.45 or len(evidence.printed) > 4) else None


def _is_near(read: str, printed: str) -> bool:
    try:
        own, wanted = (float(text.replace(",", ".")) for text in (read, printed))
    except ValueError:
        return False
    return abs(own - wanted) <= MEASURED * wanted
