"""Seeded lists of records, such as orders or staff, in several languages."""

import csv
import io
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from tercet.document import Document
from tercet.language.definitions import cldr
from tercet.language.translation import term
from tercet.readers.fetch.source import Source
from tercet.readers.formats import read_source

_SYLLABLES = "bel cor dan fen gar hal kin lor mar nor pel quin ros sal tam vel wick ton ley ford ia en".split()  # noqa: SIM905
_CHARACTERS = "华明安新海东林江山宏远泰和兴盛达光金宇"

Record = dict["Name", Any]


@dataclass(frozen=True)
class Name:
    """A word of the list: a concept of the glossary, or else a text that is the same in every language."""

    concept: str = ""
    text: str = ""

    def said(self, code: str) -> str:
        return term(self.concept, code) or self.text or self.concept


@dataclass(frozen=True)
class InventedList:
    language: str
    things: Name
    key: Name
    categories: dict[Name, list[Name]]
    """Each column's values. The last of them stands in no row."""
    measures: list[Name]
    """The last is no column."""
    time: Name | None
    flag: Name | None
    serial: Name | None
    records: list[Record]

    @property
    def is_inventory(self) -> bool:
        """Tells whether each row is a kind of thing, with how many there are."""
        return self.measures[:-1] == [Name("number")]

    def printed(self, value: object) -> str:
        if isinstance(value, bool):
            return "Yes" if value else "No"
        text = value.said(self.language) if isinstance(value, Name) else "" if value is None else str(value)
        return text[:1].upper() + text[1:]

    def document(self) -> Document:
        file = io.StringIO()
        lines = [self.records[0].keys(), *(record.values() for record in self.records)]
        csv.writer(file).writerows(map(self.printed, line) for line in lines)
        return read_source(Source("list.csv", file.getvalue().encode())).model_copy(update={"language": self.language})


@cache
def wordings() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))


@cache
def _groups() -> list[list[str]]:
    path = Path(__file__).parent.parent / "reasoner" / "multilingual.toml"
    return [group.split() for group in tomllib.loads(path.read_text("utf-8"))["groups"]]


def invented_name(random: Random, code: str) -> Name:
    if code in ("zh", "ja"):
        return Name(text="".join(random.sample(_CHARACTERS, 3)))
    return Name(text=" ".join("".join(random.sample(_SYLLABLES, 2)).title() for _ in range(random.randint(1, 2))))


def invent_list(code: str, random: Random) -> InventedList:
    words, concepts = wordings()["words"], wordings()["concepts"]
    things, key = Name(random.choice(concepts["things"])), Name("name")
    measures = [*map(Name, random.sample(concepts["measures"], random.randint(2, 4)))]
    is_english = code == "en" and random.random() < 0.8
    if is_english:
        things, key = (Name(text=text) for text in random.choice(words["things"]).lower().split())
        measures[: len(measures) // 2] = [
            Name(text=text) for text in random.sample(words["measures"], len(measures) // 2)
        ]
    if is_english and random.random() < 0.3 and Name(text="quantity") not in measures:
        measures[0] = Name(text="quantity")
    categories = dict(_category(code, random, is_english) for _ in range(random.randint(2, 3)))
    time = Name(random.choice(("date", "date", "year"))) if random.random() < 0.6 else None
    flag = Name(text=random.choice(words["flags"])) if is_english and random.random() < 0.3 else None
    serial = Name(text=random.choice((things.text[:-1], "ID"))) if is_english and random.random() < 0.4 else None
    serial = None if serial == key else serial
    count, sizes = random.choice((4, 5, 6, 8, 12, 20, 40)), [random.choice((20, 200, 900, 90000)) for _ in measures]
    start, has_gaps = date(random.randint(2015, 2024), 1, 1), random.random() < 0.25
    days = [start + timedelta(random.randrange(900)) for _ in range(count)]
    days = sorted(days) if random.random() < 0.5 else days
    records = []
    for at, day in enumerate(days):
        record: Record = {serial: 1001 + at} if serial else {}
        record[key] = invented_name(random, code)
        record |= {name: random.choice(values[:-1]) for name, values in categories.items()}
        if has_gaps and random.random() < 0.25:
            record[list(categories)[-1]] = None
        record |= {time: day if time.concept == "date" else day.year} if time else {}
        record |= {flag: random.random() < 0.5} if flag else {}
        records.append(
            record | {name: random.randint(1, size) for name, size in zip(measures[:-1], sizes, strict=False)}
        )
    return InventedList(code, things, key, categories, measures, time, flag, serial, records)


def invent_inventory(code: str, random: Random) -> InventedList:
    heading, *members = random.choice(_groups())
    key, number = Name(heading), Name("number")
    records: list[Record] = [{key: Name(each), number: random.randint(2, 300)} for each in random.sample(members, 3)]
    return InventedList(
        code, key, key, {key: [*map(Name, members)]}, [number, Name("price")], None, None, None, records
    )


def _category(code: str, random: Random, is_english: bool) -> tuple[Name, list[Name]]:
    count, chance = random.randint(3, 5), random.random()
    if chance < 0.3:
        return Name("country"), [*map(Name, random.sample(sorted(cldr.places(code)), count))]
    if chance < 0.65:
        heading = Name(text=random.choice(wordings()["words"]["categories"])) if is_english else Name("city")
        if heading.text == "grade":
            return heading, [Name(text=letter) for letter in "ABCDE"[:count]]
        return random.choice((heading, Name("city"))), [invented_name(random, code) for _ in range(count)]
    heading, *members = random.choice(_groups())
    return Name(heading), [*map(Name, random.sample(members, min(count, len(members))))]
