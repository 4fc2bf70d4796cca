"""Records a release for `test_promises.py`: `python tests/releases/record.py`. A released record never changes."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from surface import surface

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
REPORT = """# Harvest Bulletin of Linhai Bay, 2024

Linhai Bay is an invented city. In 2024, farm income was 48 million yuan, up 6.5% on the previous year.

Table 1. Crop output

| Year | Wheat output (tonnes) | Barley output (tonnes) |
|---|---|---|
| 2022 | 120 | 80 |
| 2023 | 135 | 72 |
| 2024 | 150 | 61 |

Figure 1. Shares of grain

![](grain.png)
"""


def run(*arguments):
    command = [sys.executable, "-m", "tercet", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def store():
    """One of everything that users keep, in the working folder."""
    shutil.copy(EXAMPLES / "cases/harvest.json", "case.json")
    run("build", "visuals", "case.json", "-o", "bench", "--languages", "en,de")
    shutil.copy(next(Path("bench").rglob("en.png")), "grain.png")
    Path("report.md").write_text(REPORT, "utf-8")
    run("extract", "report.md", "--format", "json", "-o", "exported")
    run("add", "report.md", "--library", "library")
    run("correct", "report.md", "table1.r2c2", "73", "--library", "library")
    run("build", "questions", "report.md", "-o", "set", "--per-page", "8")
    run("eval", "run", "set", "-o", "run")
    entries = [json.loads(line) for line in run("list", "--json", "--library", "library").splitlines()]
    Path("entries.json").write_text(json.dumps(entries), "utf-8")


if __name__ == "__main__":
    name = HERE / version("tercet")
    Path(f"{name}.txt").write_text("\n".join(surface()) + "\n", "utf-8")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        store()
        os.chdir(HERE)
        shutil.make_archive(str(name), "xztar", folder)
