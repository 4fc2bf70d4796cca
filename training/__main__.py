"""Remakes the shipped weights, seeded: `python -m training DATA CORPUS WORK`."""

import argparse
import os
import sys
from pathlib import Path

SETTINGS = {
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Arrays of a few megabytes come and go with each question; handing them back to the system costs half the time.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
}
"""Read only when Python starts."""
STAGES = ("retriever", "reader", "ranker", "reports", "records", "calibration")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description="Remake the shipped weights.")
    parser.add_argument("data", type=Path, help="the folder of gold sets")
    parser.add_argument("corpus", type=Path, help="the folder of real reports")
    parser.add_argument("work", type=Path, help="a folder for what is slow to make; empty it to start afresh")
    parser.add_argument("--stage", choices=STAGES, action="append", help="run only this stage; may be repeated")
    parser.add_argument("--without", default="", metavar="SET", help="leave one gold set out of the ranker's data")
    parser.add_argument("--share", type=float, default=1.0, help="teach the ranker this share of the large sets")
    given = parser.parse_args()
    if any(os.environ.get(name) != value for name, value in SETTINGS.items()):
        os.execve(sys.executable, [sys.executable, "-m", "training", *sys.argv[1:]], os.environ | SETTINGS)

    from training import stages
    from training.reasoner.pipeline import timed

    given.work.mkdir(parents=True, exist_ok=True)
    plan = stages.Plan(given.data, given.corpus, given.work, given.share, given.without)
    for name in (name for name in STAGES if name in (given.stage or STAGES)):
        with timed(f"the {name}"):
            getattr(stages, name)(plan)


if __name__ == "__main__":
    main()
