"""A benchmark's inputs without its answers, for a system that runs elsewhere, or for people."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tercet import progress, storage
from tercet.errors import UsageError
from tercet.evaluation import files, prompts, protocol, sheets
from tercet.evaluation.rows import Dataset, Row, check_documents
from tercet.readers.source import is_url, open_source

FORMAT_VERSION = 1
INPUTS, SHEET = "inputs.jsonl", "sheet.xlsx"
LINKING = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html", ".xhtml": "html"}
"""The formats whose images are files of their own, with their readers."""
NAME_LENGTH = 16


def export_inputs(dataset: Dataset, rows: Sequence[Row], folder: Path) -> None:
    """`inputs.jsonl`, which `tercet batch` takes too; the documents; and a blank answer sheet."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty, and a filled-in sheet could be lost; give -o a new folder")
    check_documents(rows)
    copied = cache(lambda document: _copy(document, folder))
    inputs, sheet = [], []
    for row in progress.track("Exporting", rows):
        task = row.task
        line: dict[str, object] = {"id": row.id, "document": copied(task.document), "question": task.question}
        line |= {"context": task.context} if task.context else {}
        inputs.append(line | ({"prompt": protocol.user_text(task)} if dataset.layout == "mstructbench" else {}))
        sheet.append((row.id, copied(task.document), "\n\n".join(task.context), task.question))
    if dataset.layout == "mstructbench":
        storage.write_atomically(folder / "system-prompt.txt", prompts.text("answer").encode())
    about = {"format_version": FORMAT_VERSION, "dataset": dataset.name, "revision": dataset.revision}
    storage.write_atomically(folder / "export.json", files.json_bytes(about | {"sha256": dataset.sha256}, indent=1))
    storage.write_atomically(folder / SHEET, sheets.blank_sheet(sheet))
    files.write_lines(folder / INPUTS, inputs)


def _copy(document: str, folder: Path) -> str:
    """Under a name that tells nothing, with the images that it links to and no other file of its folder."""
    if is_url(document):
        return document
    path, source = Path(document), open_source(document)
    if reader := LINKING.get(path.suffix.lower()):
        import_module(f"tercet.readers.{reader}").read(source)
    stem = files.digest([files.sha256(source.data), source.linked])[:NAME_LENGTH]
    name = f"documents/{stem}/page{path.suffix}" if source.linked else f"documents/{stem}{path.suffix}"
    storage.write_atomically(folder / name, source.data)
    home = path.resolve().parent
    for reference in list(source.linked):
        place = (home / unquote(urlsplit(reference.replace("\\", "/")).path)).resolve().relative_to(home)
        storage.write_atomically((folder / name).parent / place, source.fetch_linked(reference))
    return name
