"""How much faster two workers read than one.

    python benchmarks/workers.py FOLDER [--charts 150]

A seeded sample of the folder's pictures is added to a new library, with an empty cache. One worker is held to one core.
Times are those of the whole command. It needs Linux and two idle cores.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds_of(files: list[Path], workers: int, cores: int) -> float:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "tercet", "add", *files, "--workers", str(workers)],
            env=os.environ | {"TERCET_HOME": home},
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--charts", type=int, default=150)
    given = parser.parse_args()
    files = random.Random(0).sample(sorted(given.folder.glob("*.png")), given.charts)
    two = seconds_of(files, 2, 2)
    print(f"two workers: {two:.1f} s", flush=True)
    for name, cores in (("one worker on one core", 1), ("one worker with both cores", 2)):
        one = seconds_of(files, 1, cores)
        print(f"{name}: {one:.1f} s; two are {one / two:.2f} times as fast", flush=True)


if __name__ == "__main__":
    main()
