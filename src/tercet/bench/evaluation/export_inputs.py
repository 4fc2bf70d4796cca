"""Exports a benchmark's inputs without its answers, for a system that runs elsewhere, or for people."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tercet import progress, storage
from tercet.agents.llm.direct import user_text
from tercet.agents.llm.prompting import prompt
from tercet.bench.evaluation import answer_sheets, files
from tercet.bench.evaluation.rows import Dataset, Row, check_documents
from tercet.errors import ReadError, UsageError
from tercet.readers.fetch.source import is_url, open_source
from tercet.readers.formats import packed
from tercet.runtime.read_cache import read_document

FORMAT_VERSION = 1
INPUTS, SHEET = "inputs.jsonl", "sheet.xlsx"
NAME_LENGTH = 16


def export_inputs(dataset: Dataset, rows: Sequence[Row], folder: Path) -> None:
    """Writes the documents, a blank answer sheet, and `inputs.jsonl`, which `tercet batch` takes too."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty, and a filled-in sheet could be lost; give -o a new folder")
    check_documents(rows)
    copied = cache(lambda document, chart: _copy(chart_image(document, chart) if chart else document, folder))
    inputs, sheet = [], []
    for row in progress.track("Exporting", rows):
        task = row.task
        document = copied(task.document, task.chart)
        line: dict[str, object] = {"id": row.id, "document": document, "question": task.question}
        line |= {"context": task.context} if task.context else {}
        line |= {"prompt": user_text(task.question, task.context)} if dataset.layout == "mstructbench" else {}
        inputs.append(line)
        sheet.append((row.id, document, "\n\n".join(task.context), task.question))
    if dataset.layout == "mstructbench":
        storage.write_atomically(folder / "system-prompt.txt", prompt("direct", "direct-json").encode())
    about = {"format_version": FORMAT_VERSION, "dataset": dataset.name, "revision": dataset.revision}
    storage.write_atomically(folder / "export.json", files.json_bytes(about | {"sha256": dataset.sha256}, indent=1))
    storage.write_atomically(folder / SHEET, answer_sheets.blank_sheet(sheet))
    files.write_lines(folder / INPUTS, inputs)


def chart_image(document: str, chart: str) -> str:
    """Saves the picture of one of a document's charts, and returns its path."""
    if not (image := read_document(document).image_of(chart)):
        raise ReadError(
            f'{document} has no picture “{chart}”; correct the row\'s "chart", or run without --single-chart'
        )
    return str(files.keep(image.data, f".{image.media_type.partition('/')[2]}"))


def _copy(document: str, folder: Path) -> str:
    """Under a name that tells nothing, with the images that it links to and no other file of its folder."""
    if is_url(document):
        return document
    path, source = Path(document), packed(open_source(document))
    linked = {reference: data for reference, data in source.carried.items() if isinstance(data, bytes)}
    stem = files.digest([files.sha256(data) for data in (source.data, *linked.values())])[:NAME_LENGTH]
    name = f"documents/{stem}/page{path.suffix}" if linked else f"documents/{stem}{path.suffix}"
    storage.write_atomically(folder / name, source.data)
    home = path.resolve().parent
    for reference, data in linked.items():
        place = (home / unquote(urlsplit(reference.replace("\\", "/")).path)).resolve().relative_to(home)
        storage.write_atomically((folder / name).parent / place, data)
    return name
