"""ChartQA as its authors publish it: SPLIT_human.json and SPLIT_augmented.json beside png/ (Masry et al. 2022)."""

from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from tercet import storage
from tercet.bench.evaluation import files
from tercet.bench.evaluation.rows import Dataset, Row
from tercet.errors import ReadError

SUBSETS = ("human", "augmented")


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    imgname: str
    query: str
    label: str


def fits(path: Path) -> bool:
    """Tells whether the path has ChartQA's layout."""
    return bool(_files(path))


def load(path: Path) -> Dataset:
    hash_of = cache(files.sha256_if_there)
    rows = []
    for file in _files(path):
        entries = files.read_json(file)
        if not isinstance(entries, list):
            raise ReadError(f'{file}: ChartQA\'s JSON is a list of {{"imgname", "query", "label"}}; check the path')
        for index, fields in enumerate(entries):
            entry = files.parsed(_Entry, fields, f"{file}, entry {index + 1}")
            image = file.resolve().parent / "png" / Path(entry.imgname).name
            rows.append(
                Row(
                    id=f"{file.stem}-{index}",
                    question=entry.query,
                    document=str(image),
                    document_sha256=hash_of(image),
                    answers=(entry.label,),
                    modality=("chart",),
                    question_language="en",
                    document_language="en",
                    labels={"source": file.stem.rpartition("_")[2]},
                )
            )
    return Dataset(
        "ChartQA", "chartqa", files.digest([storage.file_sha256(file) for file in _files(path)]), tuple(rows)
    )


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return [file for subset in SUBSETS for file in sorted(path.glob(f"*_{subset}.json"))]
    return [path] if path.suffix.lower() == ".json" else []
