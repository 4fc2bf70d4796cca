"""Which examples the reader learns from, and how often it sees each."""

import random
from pathlib import Path

from training.spans.chinese import chinese_examples
from training.spans.corpus import read_corpus, real_examples
from training.spans.distilled import distilled_examples
from training.spans.english import english_examples
from training.spans.examples import Example, kept
from training.spans.lessons import unanswered
from training.spans.written import written_examples

REPEATS = {"distilled": 1, "english": 1, "chinese": 1, "written": 3, "translated": 1, "real": 3}
UNANSWERED_SHARE = 0.18


def gather(data: Path, work: Path, seed: int) -> dict[str, list[Example]]:
    corpus, chooser = read_corpus(data, work), random.Random(seed)
    written, translated = written_examples()
    return {
        "distilled": kept(work / "distilled.json", lambda: distilled_examples(corpus, seed)),
        "english": english_examples(corpus, chooser),
        "chinese": chinese_examples(data, corpus, chooser),
        "written": written,
        "translated": translated,
        "real": real_examples(data, corpus),
    }


def mix(sources: dict[str, list[Example]], seed: int) -> list[Example]:
    chooser = random.Random(seed)
    mixed = []
    for name, own in sources.items():
        repeated = own * REPEATS[name]
        mixed += repeated + unanswered(repeated, UNANSWERED_SHARE, chooser)
    return mixed
