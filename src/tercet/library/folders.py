"""The documents in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from tercet.readers.fetch.source import PAGE_SUFFIXES

IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".tif", ".tiff", ".bmp", ".avif")
OTHERS = (
    ".mhtml", ".mht", ".xls", ".xlsb", ".doc", ".docm", ".ppt", ".pptm", ".ppsx", ".ppsm", ".rtf", ".odt",
    ".ods", ".odp",
)  # fmt: skip
DOCUMENTS = (
    ".pdf",
    ".docx",
    ".xlsx",
    ".xlsm",
    ".pptx",
    ".md",
    ".markdown",
    ".txt",
    ".csv",
    ".tsv",
    *PAGE_SUFFIXES,
    *IMAGES,
    *OTHERS,
)
HIDDEN = (".", "~$")
"""Office marks an open file with a twin named ~$…."""
SAVED_WITH_PAGE = "_files"


class FoundPath(str):
    """The path of a file that was found in a folder. It knows that folder, which the file's links may reach."""

    root: Path


def found_in(folder: Path, path: Path) -> FoundPath:
    found = FoundPath(path)
    found.root = folder.resolve()
    return found


def files_in(folder: Path, library: Path) -> Iterator[tuple[Path, str | OSError | None]]:
    """Each file, in order, with the reason to pass it over or the error that hid it."""
    errors: list[OSError] = []
    for top, folders, names in os.walk(folder, onerror=errors.append):
        here = Path(top)
        folders[:] = sorted(name for name in folders if not name.startswith(HIDDEN))
        for name in [*folders]:
            if reason := _reason_to_pass(here / name, names, library):
                folders.remove(name)
                yield here / name, reason
        for name in sorted(name for name in names if not name.startswith(HIDDEN)):
            path = here / name
            if path.suffix.lower() not in DOCUMENTS or not (path.is_file() or not path.exists()):
                if not (name.startswith("library.") and here.resolve() == library):
                    yield path, "it is not a kind of file that tercet reads; name it alone to try"
            else:
                yield path, None
    yield from ((Path(error.filename), error) for error in errors)


def _reason_to_pass(folder: Path, beside: list[str], library: Path) -> str:
    stem = folder.name.removesuffix(SAVED_WITH_PAGE)
    if folder.resolve() == library:
        return "it is the library itself"
    if stem != folder.name and any(stem + suffix in beside for suffix in PAGE_SUFFIXES):
        return "it holds the parts of a saved page"
    return "it is a link to a folder; name it alone to follow it" if folder.is_symlink() else ""
