"""Reading, hashing and writing the JSON files of datasets and runs."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError

from tercet import cache, storage
from tercet.errors import ReadError
from tercet.readers.fetch.decode import decode_text
from tercet.readers.fetch.source import open_source

Model = TypeVar("Model", bound=BaseModel)
Text = Annotated[str, StringConstraints(pattern=r"\S")]

MAX_LITERAL = 20_000
"""Characters."""


def digest(value: Any) -> str:
    """Hashes a JSON value as MStructQA does."""
    return sha256(json.dumps(value, sort_keys=True, ensure_ascii=False).encode(errors="backslashreplace"))


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_if_there(path: Path) -> str:
    return storage.file_sha256(path) if path.is_file() else ""


def data_file(path: Path, name: str) -> Path | None:
    """Finds the file of this name, given the file itself, its folder, or the folder that holds it under `data`."""
    return next(
        (each for each in (path, path / name, path / "data" / name) if each.name == name and each.is_file()), None
    )


def python_list(text: str) -> list[Any]:
    """Parses a list that is written as a Python literal, without running it. Anything else is a `ValueError`."""
    text = text.strip()
    try:
        items = ast.literal_eval(text) if text.startswith("[") and len(text) <= MAX_LITERAL else None
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        items = None
    if not isinstance(items, list):
        raise ValueError("it is no list")
    return items


def read_text(path: Path) -> str:
    try:
        data = open_source(str(path)).data
    except ReadError as error:
        raise ReadError(f"{path}: {error}") from error
    try:
        return decode_text(data)
    except ReadError as error:
        raise ReadError(f"{path}: it is not a text file; check the path") from error


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ReadError(f"{path}: it is not valid JSON ({error}); restore or download it again") from error


def objects_in(text: str, name: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each JSON line's place, for messages, and its object."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            where = f"{name}, line {number}"
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError):
                fields = None
            if not isinstance(fields, dict):
                raise ReadError(f"{where}: it is not a JSON object; write one whole object on each line")
            yield where, fields


def parsed(model: type[Model], fields: Any, where: object) -> Model:
    """Validates fields against a model, or raises a `ReadError` that names the place and the first bad field."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0]) if first["loc"] else "the record"
        problem = "is missing" if first["type"] == "missing" else f"is wrong ({first['msg'].lower()})"
        raise ReadError(f"{where}: `{field}` {problem}; docs/evaluation.md describes the fields") from error


def check_version(found: object, known: object, where: object) -> None:
    if found != known:
        raise ReadError(f"{where}: it has format version {found}, and this tercet reads {known}; upgrade tercet")


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    plain = value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else value
    return f"{json.dumps(plain, ensure_ascii=False, indent=indent)}\n".encode(errors="backslashreplace")


def write_lines(path: Path, values: Iterable[Any]) -> None:
    storage.write_atomically(path, b"".join(map(json_bytes, values)))


def keep(data: bytes, suffix: str) -> Path:
    """Stores data in the cache and returns its path. The file is named by its hash, which tells a system nothing."""
    path = (cache.folder() / "datasets" / f"{sha256(data)}{suffix}").absolute()
    if not (path.is_file() and path.read_bytes() == data):
        storage.write_atomically(path, data, private=True)
    return path
