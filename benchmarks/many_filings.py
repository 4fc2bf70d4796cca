"""What searching several long reports costs, and whether memory stays level over many.

    python -m benchmarks.many_filings search FILE... --library DIR
    python -m benchmarks.many_filings batch FILE... [--questions 200]
    python -m benchmarks.many_filings server FILE... --library DIR [--questions 200]

The files are annual reports, or their JSON. Those that the library lacks are added first. Questions go to the files in
turn, and are only timed. The cache under TERCET_HOME is used and kept.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

import tercet
from benchmarks.interfaces import INTERFACES, TERCET, over_http, whole_process

QUERIES = ("capital expenditures", "number of employees", "income tax rate")
QUESTIONS = (
    "What was the net income?", "How many employees does the company have?", "How much cash came from operations?",
    "What was the effective tax rate?", "By how much did revenue change?", "Where is the head office?",
    "How much was paid in dividends?",
)  # fmt: skip
PARTS = 4
SEARCH_OF_FILES = """
import sys, tercet
from tercet.agents.local import LocalEngine
from tercet.agents.tools.corpus import GivenDocuments
documents = [*map(tercet.read, sys.argv[2:])]
assert GivenDocuments(documents, LocalEngine(documents)).search(sys.argv[1], None)
"""


def names_in(folder: Path, files: list[Path]) -> list[str]:
    library = tercet.Library(folder)
    known = {entry.name for entry in library.entries()}
    library.add(*(file for file in files if file.name not in known))
    return [file.name for file in files]


def search(files: list[Path], folder: Path) -> None:
    names_in(folder, files)
    for name, query in zip(("first search", "further search"), QUERIES, strict=False):
        cost, _ = whole_process(sys.executable, "-c", SEARCH_OF_FILES, query, *files, check=True)
        print(f"{f'files, {name}':28}{cost}", flush=True)
    for query in QUERIES:
        print(f"{'tercet search':28}{whole_process(*TERCET, 'search', query, '--library', folder, check=True)[0]}")
    for interface, start in INTERFACES.items():
        with start(folder) as running:
            for name, query in zip(("first search", "further search"), QUERIES, strict=False):
                print(f"{f'{interface}, {name}':28}{running.call('search', query=query)[0]}", flush=True)


def batch(files: list[Path], count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        questions, answers = Path(folder, "questions.jsonl"), Path(folder, "answers.jsonl")
        asked = sorted(islice(zip(cycle(files), cycle(QUESTIONS)), count))
        rows = ({"id": at, "document": str(file.resolve()), "question": text} for at, (file, text) in enumerate(asked))
        questions.write_text("\n".join(map(json.dumps, rows)))
        answers.touch()
        sizes = [0.0] * (count + 1)
        with psutil.Popen(
            [*TERCET, "batch", questions, "-o", answers, "--workers", "1"], stderr=subprocess.DEVNULL
        ) as own:
            while own.poll() is None:
                done = answers.read_text().count("\n")
                sizes[done] = max(sizes[done], own.memory_info().rss / 2**20)
                time.sleep(0.1)
        print_level(sizes[:count])


def server(files: list[Path], folder: Path, count: int) -> None:
    asked = islice(zip(cycle(names_in(folder, files)), cycle(QUESTIONS)), count)
    with over_http(folder) as running:
        costs = [running.call("ask", question=text, documents=[name])[0] for name, text in asked]
    print_level([cost.megabytes for cost in costs])
    print(f"{sum(cost.seconds for cost in costs) / count:.2f} CPU s a question")


def print_level(sizes: list[float]) -> None:
    for part in range(PARTS):
        start, end = (len(sizes) * at // PARTS for at in (part, part + 1))
        print(f"questions {start + 1} to {end}: at most {max(sizes[start:end]):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("search", "batch", "server"))
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--library", type=Path, default=Path("filings-library"))
    parser.add_argument("--questions", type=int, default=200)
    given = parser.parse_args()
    if given.part == "search":
        search(given.files, given.library)
    elif given.part == "batch":
        batch(given.files, given.questions)
    else:
        server(given.files, given.library, given.questions)


if __name__ == "__main__":
    main()
