"""Fetches the corpus from its record: `python -m training.corpus.fetching FOLDER`."""

import hashlib
import sys
from pathlib import Path
from urllib.parse import quote

import httpx

from training.corpus.questions import reports, span_sets

RAW_FILES = "https://raw.githubusercontent.com"


def fetch(folder: Path, host: str = RAW_FILES) -> list[str]:
    """Puts each report and reading set that the folder lacks into it. Returns what went wrong, a line for each."""
    folder.mkdir(parents=True, exist_ok=True)
    problems = []
    for report in (report for report in reports() + span_sets() if not (folder / report["name"]).exists()):
        address = f"{host}/{report['repository']}/{report['commit']}/{quote(report['path'])}"
        try:
            data = httpx.get(address, follow_redirects=True, timeout=60).raise_for_status().content
        except httpx.HTTPError as error:
            problems.append(f"{report['name']}: {str(error).splitlines()[0]}")
            continue
        if hashlib.sha256(data).hexdigest() == report["sha256"]:
            (folder / report["name"]).write_bytes(data)
        else:
            problems.append(f"{report['name']}: the file is not the one recorded")
    return problems


if __name__ == "__main__":
    sys.exit("\n".join(fetch(Path(sys.argv[1]))) or 0)
