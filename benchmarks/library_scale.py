"""How adding and asking fare as a library grows.

    python benchmarks/library_scale.py [--documents 10000] [--questions 200] [--copies 1] [--keep FOLDER]

The documents are invented bulletins: ten years for each of many towns, with prose and a table. They are added a
thousand at a time in one process. The questions each name a town and a year, and are asked in a new process.
With `--copies 20`, a twentieth of them are read, and each is stored 20 times. That fills the index in a minute.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from random import Random

import numpy as np

import tercet
from tercet.library import add
from tercet.library.storage.database import Store

STEP = 1000
YEARS = range(2014, 2024)
SYLLABLES = ("bar", "cal", "dun", "el", "fen", "gar", "hol", "kir", "lan", "mor", "nor", "pen")
ENDINGS = ("wick", "by", "ton", "dale", "ford", "mere", "stow", "holm", "ness")
TOWNS = ["".join(parts).capitalize() for parts in product(SYLLABLES, SYLLABLES, ENDINGS)]
INDICATORS = {
    "GDP": "billion euros", "retail sales": "million euros", "grain output": "tonnes", "tax revenue": "million euros",
    "electricity consumption": "GWh", "fixed investment": "million euros",
}  # fmt: skip
PARTNERS = ("Brazil", "Canada", "Egypt", "France", "India", "Japan", "Kenya", "Mexico")


def subject(number: int) -> tuple[str, int]:
    return TOWNS[number // len(YEARS)], YEARS[number % len(YEARS)]


def figures(number: int) -> dict[str, float]:
    chance = Random(number)
    return {name: round(chance.uniform(10, 9000), 1) for name in (*INDICATORS, *PARTNERS)}


def bulletin(number: int) -> str:
    (town, year), own, chance = subject(number), figures(number), Random(-number)
    prose = (
        f"In {year}, {name} came to {own[name]} {unit}, up {chance.uniform(0.1, 9):.1f}% on the previous year."
        for name, unit in INDICATORS.items()
    )
    rows = "".join(f"| {name} | {own[name]} | {chance.uniform(10, 9000):.1f} |\n" for name in PARTNERS)
    table = f"| Partner | Exports (million euros) | Imports (million euros) |\n|---|---|---|\n{rows}"
    return "\n\n".join(
        (f"# Statistical Bulletin of {town}, {year}", *prose, f"Table 1. Trade by partner, {year}", table)
    )


def question(chance: Random, documents: int) -> tuple[str, float]:
    number, name = chance.randrange(documents), chance.choice([*INDICATORS, *PARTNERS])
    town, year = subject(number)
    asked = f"How much did {town} export to {name}" if name in PARTNERS else f"How much was the {name} of {town}"
    return f"{asked} in {year}?", figures(number)[name]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def fill(folder: Path, documents: int) -> None:
    library = tercet.Library(folder / "library")
    library.add_bytes("warm-up.txt", b"Exports rose.")
    library.remove("warm-up.txt")
    for start in range(len(library), documents, STEP):
        numbers, files = range(start, min(start + STEP, documents)), folder / f"from-{start}"
        files.mkdir(exist_ok=True)
        for number in numbers:
            (files / f"{number}.md").write_text(bulletin(number))
        started, cpu = time.perf_counter(), time.process_time()
        library.add(files, workers=1)
        wall, cpu = (time.perf_counter() - started) / len(numbers), (time.process_time() - cpu) / len(numbers)
        print(f"up to {len(library)}: {1000 * wall:.1f} ms a document, {1000 * cpu:.1f} ms of CPU", flush=True)
    print(f"adding: peak {peak_megabytes():.0f} MB")


def fill_with_copies(folder: Path, documents: int, copies: int) -> None:
    """It writes past `Library.add`, which would refuse a copy."""
    store = Store(folder / "library")
    for number in range(len(tercet.Library(folder / "library")) // copies, documents // copies):
        reading = add.read(add.Source(f"{number}.md", bulletin(number).encode()))
        with store.writing() as tables:
            for name in (f"{number}-{copy}.md" for copy in range(copies)):
                add._put(tables, reading.entry.model_copy(update={"id": name, "name": name}), reading)


def search(folder: Path, count: int, copies: int) -> None:
    library, chance = tercet.Library(folder / "library"), Random(2)
    documents = len(library) // copies
    library.search(question(chance, documents)[0])
    for limit in (1, 10):
        times, found = [], 0
        for text, value in (question(chance, documents) for _ in range(count)):
            started = time.process_time()
            hits = library.search(text, limit)
            times.append(1000 * (time.process_time() - started))
            found += any(str(value) in each.text + each.context for hit in hits[:1] for each in hit.passages)
        median, tail = np.percentile(times, [50, 99])
        print(f"searching for {limit}: median {median:.0f} ms of CPU, 99th percentile {tail:.0f} ms, ", end="")
        print(f"the first document's passages hold the figure for {found} of {count}")


def ask(folder: Path, count: int, copies: int) -> None:
    library, chance, times, right = tercet.Library(folder / "library"), Random(1), [], 0
    documents = len(library) // copies
    library.ask(question(chance, documents)[0])
    for text, value in (question(chance, documents) for _ in range(count)):
        started = time.process_time()
        right += library.ask(text, min_confidence=0).value == value
        times.append(1000 * (time.process_time() - started))
    median, tail = np.percentile(times, [50, 99])
    print(f"asking {len(library)} documents: median {median:.0f} ms of CPU, 99th percentile {tail:.0f} ms, ", end="")
    print(f"{right} of {count} right, peak {peak_megabytes():.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--copies", type=int, default=1, help="how often each document is stored")
    parser.add_argument("--keep", type=Path, help="build the library here, or go on with the one that is here")
    parser.add_argument("--step", choices=("fill", "ask"), help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.step == "fill" and given.copies > 1:
        return fill_with_copies(given.keep, given.documents, given.copies)
    if given.step == "fill":
        return fill(given.keep, given.documents)
    if given.step == "ask":
        search(given.keep, given.questions, given.copies)
        return ask(given.keep, given.questions, given.copies)
    with tempfile.TemporaryDirectory() as scratch:
        for step in ("fill", "ask"):
            command = [sys.executable, *sys.argv, "--step", step, "--keep", given.keep or scratch]
            subprocess.run(command, check=True, env=os.environ | {"TERCET_HOME": scratch})
    return None


if __name__ == "__main__":
    main()
