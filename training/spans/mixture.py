"""Which examples the reader learns from, and how often it sees each."""

import random
from pathlib import Path

from training.spans.chinese import chinese_examples
from training.spans.composed import composed_examples
from training.spans.corpus import read_corpus, real_examples
from training.spans.distilled import distilled_examples
from training.spans.distractors import lengthened, unanswered
from training.spans.english import english_examples
from training.spans.examples import Example, kept
from training.spans.written import written_examples

REPEATS = {"distilled": 1, "english": 1, "chinese": 1, "composed": 1, "written": 3, "translated": 1, "real": 4}
UNANSWERED_SHARE, LENGTHENED_SHARE = 0.28, 0.1


def gather(data: Path, work: Path, seed: int) -> dict[str, list[Example]]:
    corpus, chooser = read_corpus(data, work), random.Random(seed)
    written, translated = written_examples()
    return {
        "distilled": kept(work / "distilled.json", lambda: distilled_examples(corpus, seed)),
        "english": english_examples(corpus, chooser),
        "chinese": chinese_examples(data, corpus, chooser),
        "composed": composed_examples(chooser),
        "written": written,
        "translated": translated,
        "real": real_examples(data, corpus),
    }


def mix(sources: dict[str, list[Example]], seed: int) -> list[Example]:
    chooser = random.Random(seed)
    mixed = []
    for name, own in sources.items():
        repeated = own * REPEATS[name]
        mixed += (
            repeated + unanswered(repeated, UNANSWERED_SHARE, chooser) + lengthened(repeated, LENGTHENED_SHARE, chooser)
        )
    return mixed
