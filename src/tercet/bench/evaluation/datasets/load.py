"""Finds which layout a benchmark has, and loads it."""

from collections import Counter
from pathlib import Path

from tercet.bench.evaluation.datasets import chartqa, financebench, gold, hub, mmlongbench, mstructbench
from tercet.bench.evaluation.rows import Dataset
from tercet.errors import ReadError


def load_dataset(name: str | Path, revision: str = "") -> Dataset:
    """Loads a file or folder of any layout, or `hf:OWNER/NAME[@REVISION]`. `revision` pins a hub name that has none."""
    dataset = hub.load(str(name), revision) if str(name).startswith(hub.PREFIX) else _load_path(Path(name))
    if not dataset.rows:
        raise ReadError(f"{name}: it holds no questions; check the path")
    repeated, count = Counter(row.id for row in dataset.rows).most_common(1)[0]
    if count > 1:
        raise ReadError(f"{name}: {count} rows have the id “{repeated}”; give each row its own")
    return dataset


def _load_path(path: Path) -> Dataset:
    if not path.exists():
        raise ReadError(f"{path}: there is no such file or folder; for a dataset on the hub, write hf:OWNER/NAME")
    for layout in (mstructbench, mmlongbench, financebench, gold, chartqa):
        if layout.fits(path):
            dataset: Dataset = layout.load(path)
            return dataset
    raise ReadError(
        f"{path}: this is no dataset; give a folder with questions.jsonl, an MStructBench release "
        "(its folder, Parquet file or archive), ChartQA's JSON, or the folder of MMLongBench-Doc or FinanceBench"
    )
