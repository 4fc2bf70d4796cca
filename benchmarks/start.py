"""The time and memory of whole commands: a first question on a report, and a further one.

    python benchmarks/start.py REPORT "QUESTION" [--pdfplumber] [--repeats 5]

With --pdfplumber, the first question is set beside pdfplumber's text and tables of the same PDF; install it from
benchmarks/requirements.txt. CPU seconds include every thread and helper process, and the peak is that of the largest
process. It needs a system with `os.wait4`, such as Linux.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

TERCET = [sys.executable, "-m", "tercet"]
PDFPLUMBER = """
import sys, pdfplumber
with pdfplumber.open(sys.argv[1]) as pdf:
    for page in pdf.pages:
        page.extract_text(), page.extract_tables(), page.close()
"""


def measure(name: str, command: list[str], repeats: int = 1) -> float:
    """Runs a command, prints what it took, and returns its median CPU seconds."""
    wall, cpu, peak = [], [], 0
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"error: “{name}” failed; run it alone to see why")
        wall.append(time.perf_counter() - started)
        cpu.append(usage.ru_utime + usage.ru_stime)
        peak = max(peak, usage.ru_maxrss)
    seconds = statistics.median(cpu)
    print(f"{name}: {seconds:.2f} CPU s, {statistics.median(wall):.2f} s, peak {peak / 1024:.0f} MB", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("report")
    parser.add_argument("question")
    parser.add_argument("--pdfplumber", action="store_true")
    parser.add_argument("--repeats", type=int, default=5, help="of the help and of the further question")
    given = parser.parse_args()
    ask = [*TERCET, "ask", given.question, given.report]
    with tempfile.TemporaryDirectory() as home:
        os.environ["TERCET_HOME"] = home
        measure("--help", [*TERCET, "--help"], given.repeats)
        first = measure("first question", ask)
        measure("further question", ask, given.repeats)
    if given.pdfplumber:
        theirs = measure("pdfplumber's text and tables", [sys.executable, "-c", PDFPLUMBER, given.report])
        print(f"the first question takes {first / theirs:.2f} times pdfplumber's CPU")


if __name__ == "__main__":
    main()
