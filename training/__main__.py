"""Remakes the shipped weights, seeded: `python -m training DATA WORK`."""

import argparse
import logging
import os
import sys
from multiprocessing import get_context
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
SHIPPED = Path(__file__).parent.parent / "src" / "tercet" / "reasoning" / "weights"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description="Remake the reasoner's weights.")
    parser.add_argument("data", type=Path, help="the folder of gold sets")
    parser.add_argument("work", type=Path, help="a folder for what is slow to make; empty it to start afresh")
    parser.add_argument("--keep-spans", action="store_true", help="leave the span reader's weights as they are")
    parser.add_argument("--without", default="", metavar="SET", help="leave one gold set out, to measure on it")
    parser.add_argument("--share", type=float, default=1.0, help="learn from this share of the large sets")
    given = parser.parse_args()
    if any(os.environ.get(name) != value for name, value in SETTINGS.items()):
        os.execve(sys.executable, [sys.executable, "-m", "training", *sys.argv[1:]], os.environ | SETTINGS)

    from training import spans
    from training.reasoner import pipeline
    from training.reasoner.corpus import gather

    logging.basicConfig(format="%(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    given.work.mkdir(parents=True, exist_ok=True)
    with pipeline.timed("all of it"):
        with pipeline.timed("reading the documents"):
            corpus = gather(given.data, given.work, given.share, given.without)
        span_reader = get_context("spawn").Process(target=spans.train, args=(given.data, given.work))
        if not given.keep_spans:
            span_reader.start()
        pipeline.train_links(corpus, given.work, SHIPPED)
        if not given.keep_spans:
            span_reader.join()
        if span_reader.exitcode:
            raise SystemExit("the span reader could not be trained")
        pipeline.train_ranks(corpus, given.work, SHIPPED)


if __name__ == "__main__":
    main()
