"""What adding documents to a library costs the command, the scheduler and each of two Dask workers.

    python -m benchmarks.cluster [--documents 200]

The documents are the bulletins of `library_scale.py`. They are added once in one process and once on a cluster on this
machine, and the two libraries are compared. The command's share of the CPU time bounds how many workers it can feed.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import psutil
from distributed import Client, LocalCluster

import tercet
from benchmarks.interfaces import TERCET, whole_process
from benchmarks.library_scale import bulletin


def add(folder: Path, library: str, *options: object) -> None:
    started = time.perf_counter()
    cost, _ = whole_process(*TERCET, "add", folder / "reports", "--library", folder / library, *options, check=True)
    print(f"{library:24}{cost}{time.perf_counter() - started:7.1f} s in all", flush=True)


def contents(folder: Path) -> dict[str, object]:
    library = tercet.Library(folder)
    return {entry.name: (entry.place, entry.period, library.document(entry.id).blocks) for entry in library.entries()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=200)
    count = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as home:
        os.environ["TERCET_HOME"], folder = home, Path(home)
        (folder / "reports").mkdir()
        for number in range(count):
            (folder / "reports" / f"{number}.md").write_text(bulletin(number))
        add(folder, "one process", "--workers", 1)
        options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(**options, scheduler_port=0) as cluster, Client(cluster) as client:
            parts = {"scheduler": psutil.Process()}
            parts |= {f"worker {at}": psutil.Process(pid) for at, pid in enumerate(client.run(os.getpid).values(), 1)}
            before = {name: sum(process.cpu_times()[:2]) for name, process in parts.items()}
            add(folder, "command", "--scheduler", cluster.scheduler_address)
            for name, process in parts.items():
                seconds = sum(process.cpu_times()[:2]) - before[name]
                print(f"{name:24}{seconds:7.2f} CPU s{process.memory_info().rss / 2**20:7.0f} MB")
        is_same = contents(folder / "one process") == contents(folder / "command")
        print("the libraries are the same" if is_same else "the libraries DIFFER")


if __name__ == "__main__":
    main()
