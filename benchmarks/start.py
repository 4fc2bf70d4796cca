"""The time and memory of whole commands: help, a first read, and a question on a report that is cached.

    python benchmarks/start.py REPORT "QUESTION"

The first read is set beside the bare OCR of the report's figures: RapidOCR's own call with the detector's settings
that tercet uses, on the same cores, after its models are loaded. It needs a system with `os.wait4`, such as Linux.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

REPEATS = 7
BARE_OCR = """
import io, sys, time, numpy, PIL.Image, tercet
from rapidocr import RapidOCR
from tercet.workers import threads
pictures = [numpy.array(PIL.Image.open(io.BytesIO(each.data)).convert("RGB")) for each in tercet.read(sys.argv[1]).images.values()]
ocr = RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, "Det.limit_side_len": 32, "EngineConfig.onnxruntime.intra_op_num_threads": threads()})
ocr(pictures[0])
started = time.perf_counter()
for picture in pictures:
    ocr(picture)
print(f"bare OCR of {len(pictures)} figures: {time.perf_counter() - started:.2f} s")
"""  # noqa: E501


def measure(name: str, arguments: list[str], repeats: int = 1) -> None:
    seconds, peak = [], 0
    for _ in range(repeats):
        started = time.perf_counter()
        command = [sys.executable, "-m", "tercet", *arguments]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"error: `tercet {' '.join(arguments)}` failed; run it alone to see why")
        seconds.append(time.perf_counter() - started)
        peak = max(peak, usage.ru_maxrss)
    print(f"{name}: {statistics.median(seconds):.2f} s, peak {peak / 1024:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("report")
    parser.add_argument("question")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["TERCET_HOME"] = home
        measure("--help", ["--help"], REPEATS)
        measure("first read", ["extract", given.report])
        subprocess.run([sys.executable, "-c", BARE_OCR, given.report], check=True)
        measure("first question, which builds the index", ["ask", given.question, given.report])
        measure("question on the cached report", ["ask", given.question, given.report], REPEATS)


if __name__ == "__main__":
    main()
