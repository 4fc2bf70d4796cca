"""The time, memory and crash safety of a full-size `tercet eval run`.

    python benchmarks/eval_run.py [--cases 128] [--keep FOLDER] [--only whole|killed]

It builds a release of MStructBench's size (8,960 rows; 3,072 images of 100 kB), and runs `direct` on it against a
scripted endpoint that takes 200 ms to reply. Then it runs the same again, killed three times with SIGKILL.
The endpoint shares this machine's cores. It needs a system with `os.wait4`, such as Linux.
"""

import argparse
import io
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path

import PIL.Image
from babel import Locale

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from evaluation import releases
from scripted import Scripted

DELAY, CONCURRENCY = 0.2, 32
SIDE = 316
"""Pixels of grey noise, which make a PNG of 100 kB."""
RIGHT_SHARE = 0.7
COUNTRIES = ("BR", "CA", "EG", "FR", "IN", "JP", "KE", "MX")
ASKED = re.compile(rb"Case (\d+) in (\w+), asked in (\w+)")


def answer_of(case: int, language: str, off: int = 0) -> str:
    """As in MStructBench, a little over half of the answers are numbers."""
    if case % 9 < 5:
        return f"{17.3 * (case + 1 + off):.1f}"
    return Locale.parse(language).territories[COUNTRIES[(case + off) % len(COUNTRIES)]]


def noise(case: int, language: str) -> bytes:
    buffer, pixels = io.BytesIO(), random.Random(f"{case}{language}").randbytes(SIDE * SIDE)
    PIL.Image.frombytes("L", (SIDE, SIDE), pixels).save(buffer, "PNG", compress_level=0)
    return buffer.getvalue()


def build(folder: Path, cases: int) -> None:
    rows, images = releases.rows_and_images([answer_of(case, "en") for case in range(cases)], draw=noise)
    for row in rows:
        row["answer"] = answer_of(int(row["case_id"], 16), row["answer_language"])
    releases.write_release(folder, rows, images)


def run(folder: Path, name: str, kills: list[int]) -> dict:
    """Killed once the endpoint has had each number of requests. Gives the scores."""
    asked: Counter[bytes] = Counter()

    def respond(request):
        found = ASKED.search(request.data)
        asked[found[0]] += 1
        is_wrong = zlib.crc32(found[0]) / 2**32 > RIGHT_SHARE
        return {"answer": answer_of(int(found[1]), found[3].decode(), is_wrong)}

    with Scripted(respond, delay=DELAY, record=False) as endpoint, tempfile.TemporaryDirectory(dir=folder) as scratch:
        command = [sys.executable, "-m", "tercet", "eval", "run", folder / "bench", "-o", Path(scratch, "run")]
        # Without the reply cache, so that only the run's own record can spare a request.
        command += ["--engine", "direct", *endpoint.flags(), "--concurrency", str(CONCURRENCY), "--no-cache"]
        started, cpu, peak = time.monotonic(), 0.0, 0
        for kill in [*kills, None]:
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"TERCET_HOME": scratch})
            while kill and endpoint.count < kill:
                time.sleep(0.05)
            if kill:
                os.kill(process.pid, 9)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            cpu, peak = cpu + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss)
        seconds, scores = time.monotonic() - started, json.loads(Path(scratch, "run/scores.json").read_bytes())
    ideal = scores["n"] * DELAY / CONCURRENCY
    print(
        f"{name}: {scores['n']} rows in {seconds:.1f} s, {seconds / ideal:.2f} times the ideal {ideal:.1f} s; "
        f"{cpu:.1f} CPU s; peak {peak / 1024:.0f} MB; {asked.total() - len(asked)} requests repeated "
        f"(at most {len(kills) * CONCURRENCY} were in flight); AVG {scores['languages']['locale']['all']['AVG']}"
    )
    return {part: scores[part] for part in ("scores", "outcomes", "cohorts", "languages")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=int, default=128)
    parser.add_argument("--keep", type=Path, help="build the release here, or use the one that is here")
    parser.add_argument("--only", choices=("whole", "killed"))
    parser.add_argument("--build", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.build:
        return build(options.keep / "bench", options.cases)
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = options.keep or Path(scratch), 70 * options.cases
        if not (folder / "bench/release.json").exists():
            # In a process of its own, since a child's peak memory counts its parent's.
            subprocess.run(
                [sys.executable, __file__, "--build", f"--keep={folder}", f"--cases={options.cases}"], check=True
            )
        plans = {"whole": [], "killed": [rows // 5, rows // 2, 4 * rows // 5]}
        scores = [run(folder, name, kills) for name, kills in plans.items() if options.only in (None, name)]
    if len(scores) == 2:
        print("The scores are", "the same." if scores[0] == scores[1] else "NOT the same.")
    return None


if __name__ == "__main__":
    main()
