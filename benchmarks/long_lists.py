"""What a filtered sum over a long CSV file costs, beside pandas' own process.

    python -m benchmarks.long_lists [--rows 50000 500000]

The file has five columns of invented orders. Each size starts with an empty cache. The first is also added to a
library, and asked through Python, HTTP and MCP. Every answer is checked against pandas'.
"""

import argparse
import json
import os
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from random import Random

from benchmarks.interfaces import INTERFACES, TERCET, whole_process

REGIONS = ("North", "South", "East", "West")
PRODUCTS = ("Desk", "Chair", "Lamp", "Shelf", "Sofa")
PANDAS = (
    "import pandas, sys; orders = pandas.read_csv(sys.argv[1]);"
    "print(orders.groupby('Region').Amount.sum().round(2).to_json())"
)


def write_orders(path: Path, count: int) -> None:
    chance = Random(1)
    with path.open("w") as file:
        print("Order,Date,Region,Product,Amount", file=file)
        for at in range(count):
            day, amount = date(2021, 1, 1) + timedelta(chance.randrange(1095)), chance.randrange(100, 999_999) / 100
            print(f"A{100_000 + at},{day},{chance.choice(REGIONS)},{chance.choice(PRODUCTS)},{amount:.2f}", file=file)


def question(region: str) -> str:
    return f"What is the total amount in the {region} region?"


def verdict(answer: dict, expected: float) -> str:
    return "right" if answer["value"] is not None and abs(answer["value"] - expected) < 0.01 else "WRONG"


def measure(folder: Path, rows: int, through_library: bool) -> None:
    write_orders(path := folder / "orders.csv", rows)
    yardstick, done = whole_process(sys.executable, "-c", PANDAS, path, check=True)
    sums = json.loads(done.stdout)
    print(f"{rows:,} rows\n{'pandas':28}{yardstick}", flush=True)
    for name, region in (("first question", "North"), ("further question", "South")):
        cost, done = whole_process(*TERCET, "ask", question(region), path, "--json", check=True)
        outcome = verdict(json.loads(done.stdout), sums[region])
        print(f"{name:28}{cost}  {cost.seconds / yardstick.seconds:.1f} times pandas, {outcome}", flush=True)
    if not through_library:
        return
    cost, _ = whole_process(*TERCET, "add", path, "--library", folder / "library", check=True)
    print(f"{'add':28}{cost}", flush=True)
    for interface, start in INTERFACES.items():
        with start(folder / "library") as running:
            for name, region in (("first question", "East"), ("further question", "West")):
                cost, answer = running.call("ask", question=question(region))
                print(f"{f'{interface}, {name}':28}{cost}  {verdict(answer, sums[region])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000, 500_000])
    for at, rows in enumerate(parser.parse_args().rows):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["TERCET_HOME"] = folder
            measure(Path(folder), rows, through_library=not at)


if __name__ == "__main__":
    main()
