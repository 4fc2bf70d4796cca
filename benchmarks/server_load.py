"""Many clients at once against `tercet serve`, while one more keeps uploading charts.

    python -m benchmarks.server_load [--clients 16] [--seconds 60]

The library has 100 of the bulletins of `library_scale.py`, whose answers are known.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from random import Random

import httpx
import numpy as np

import tercet
from benchmarks.library_scale import bulletin, question

DOCUMENTS = 100
CHART = Path(__file__).parent.parent / "examples" / "images" / "gdp-en.png"


def asking(api: str, seed: int, deadline: float) -> list[tuple[str, float]]:
    chance, results = Random(seed), []
    with httpx.Client(base_url=api, timeout=120, trust_env=False) as client:
        while (started := time.monotonic()) < deadline:
            text, value = question(chance, DOCUMENTS)
            reply = client.post("ask", json={"question": text})
            is_right = reply.is_success and reply.json()["value"] == value
            outcome = "right" if is_right else "WRONG" if reply.is_success else f"status {reply.status_code}"
            results.append((outcome, time.monotonic() - started))
    return results


def uploading(api: str, deadline: float) -> Counter[str]:
    outcomes = Counter[str]()
    with httpx.Client(base_url=api, timeout=120, trust_env=False) as client:
        for number in count():
            if time.monotonic() > deadline:
                break
            # Bytes after a PNG's end make it a new file with the same picture.
            file = (f"chart-{number}.png", CHART.read_bytes() + str(number).encode())
            reply = client.post("readings", params={"wait": True}, files={"file": file})
            outcomes[reply.json()["status"] if reply.is_success else f"status {reply.status_code}"] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["TERCET_HOME"] = home
        library = tercet.Library()
        for number in range(DOCUMENTS):
            library.add_bytes(f"{number}.md", bulletin(number).encode())
        command = [sys.executable, "-m", "tercet", "serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                api, deadline = f"{server.stdout.readline().strip()}api/v1", time.monotonic() + given.seconds
                with ThreadPoolExecutor(given.clients + 1) as pool:
                    uploads = pool.submit(uploading, api, deadline)
                    clients = pool.map(lambda seed: asking(api, seed, deadline), range(given.clients))
                    outcomes, seconds = zip(*(each for own in clients for each in own), strict=True)
            finally:
                server.send_signal(signal.SIGINT)
    median, tail = np.percentile(seconds, [50, 99])
    print(f"questions: {dict(Counter(outcomes))}, median {median:.2f} s, 99th percentile {tail:.2f} s")
    print(f"uploads: {dict(uploads.result())}")


if __name__ == "__main__":
    main()
