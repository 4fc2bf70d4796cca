"""Where tercet keeps files, and how it writes and hashes them."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder for the cache of read documents."""
    return Path(os.environ.get("TERCET_HOME") or platformdirs.user_data_dir("tercet", appauthor=False))


def models_folder() -> Path:
    return Path(os.environ.get("TERCET_MODELS") or platformdirs.user_cache_path("tercet", appauthor=False) / "models")


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the whole new one, never half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
