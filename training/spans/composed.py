"""Sentences put together from clauses and fillers, in English and Chinese at once, and asked about in either."""

import random
import re
import tomllib
from pathlib import Path

from training.spans.examples import Example

SENTENCES = 650
CLAUSE_COUNTS = (1, 2, 2, 3)
CHINESE_SHARE, ACROSS_SHARE = 0.65, 0.3
ENGLISH, CHINESE = 0, 1
JOINTS = ((", and ", "; ", ", while "), ("，", "，", "；"))
_SLOT = re.compile(r"\{([a-z]+)(\d?)\}")
Filler = tuple[str, str]


def composed_examples(chooser: random.Random) -> list[Example]:
    source = tomllib.loads(Path(__file__).with_name("clauses.toml").read_text("utf-8"))
    fillers = {
        kind: [tuple(pair.split("=")) for pair in re.split(r"[|\n]", text.strip())]
        for kind, text in source["fillers"].items()
    }
    examples = []
    for number in range(SENTENCES):
        language = CHINESE if chooser.random() < CHINESE_SHARE else ENGLISH
        sentence, asked = "", []
        for clause in chooser.sample(source["clauses"], chooser.choice(CLAUSE_COUNTS)):
            sentence += chooser.choice(JOINTS[language]) if sentence else ""
            wording = _wording(clause["says"], language, chooser)
            slots = sorted({found[0] for found in _SLOT.finditer(str(clause))})
            chosen = {slot: _filler(slot.strip("{}12"), fillers, chooser) for slot in slots}
            for found in _SLOT.finditer(wording):
                if questions := clause.get(found[1] + found[2]):
                    start = len(sentence + _filled(wording[: found.start()], chosen, language))
                    own = 1 - language if chooser.random() < ACROSS_SHARE else language
                    question = _filled(_wording(questions, own, chooser), chosen, own) + "?？"[own]
                    asked.append((_capitalised(question), start, start + len(chosen[found[0]][language])))
            sentence += _filled(wording, chosen, language)
        sentence = _capitalised(sentence) + ".。"[language]
        examples += [Example(question, sentence, *span, f"composed{number % 20}") for question, *span in asked]
    return examples


def _wording(both: list[str], language: int, chooser: random.Random) -> str:
    return chooser.choice(both[language].split("|"))


def _filler(kind: str, fillers: dict[str, list[Filler]], chooser: random.Random) -> Filler:
    year, amount = chooser.randint(1985, 2025), round(chooser.uniform(1, 60), 1)
    figures = {"year": (f"{year}", f"{year}年"), "percent": (f"{amount}%", f"{amount}%")}
    if kind == "list":
        *others, last = chooser.sample(fillers[chooser.choice(["sector", "goods"])], chooser.randint(2, 4))
        english, chinese = (joint.join(item[side] for item in others) for side, joint in enumerate([", ", "、"]))
        return f"{english} and {last[ENGLISH]}", chinese + chooser.choice("和、及") + last[CHINESE]
    return figures.get(kind) or chooser.choice(fillers[kind])


def _filled(wording: str, chosen: dict[str, Filler], language: int) -> str:
    return _SLOT.sub(lambda found: chosen[found[0]][language], wording)


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
