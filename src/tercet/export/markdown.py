"""Writes Markdown in which `table1` and `img1` stand for tables and images, which are stored beside it."""

import html
import json
import re
from collections.abc import Callable

from tercet.document import Cell, Chart, Document, Heading, Paragraph, Picture, Table
from tercet.export.grids import to_csv
from tercet.export.tuples import to_tuples

_MARKUP = re.compile(r"([\\`*_<\[&]|^[#>+=~|-]|^(?=(?:table|img)\d+$))")
_INLINE_MARKUP = re.compile(r"([\\`*_<>\[\]|&~#!])")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")
SUFFIXES = {"image/png": "png", "image/jpeg": "jpg"}


def to_markdown(
    document: Document, in_place: Callable[[Table | Chart | Picture], list[str]] = lambda block: [block.id]
) -> str:
    """Writes the document. `in_place` gives the paragraphs that stand for a table or image; by default, its id."""
    parts = []
    for block in document.blocks:
        if isinstance(block, Heading):
            parts.append(f"{'#' * min(block.level, 6)} {_escaped(block.text)}")
        elif isinstance(block, Paragraph):
            parts.append(_escaped(block.text))
        else:
            parts += [_escaped(block.title), *in_place(block), *map(_escaped, block.notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def placeholder_files(document: Document, stem: str) -> dict[str, bytes]:
    """Returns the files behind the placeholders by name, with a manifest that maps each placeholder to them."""
    files: dict[str, bytes] = {}
    manifest = {}
    for block in document.blocks:
        own: dict[str, tuple[str, bytes]] = {}
        if image := document.image_of(block.id):
            own["image"] = (SUFFIXES.get(image.media_type, "png"), image.data)
        if isinstance(block, Table):
            own |= {"html": ("html", to_html(block).encode()), "tuples": ("tuples.txt", to_tuples(block).encode())}
        elif isinstance(block, Chart):
            own["data"] = ("csv", to_csv(block))
        if own:
            manifest[block.id] = {role: f"{stem}.{block.id}.{suffix}" for role, (suffix, _) in own.items()}
            manifest[block.id] |= {"source": image.source} if image else {}
            files |= {f"{stem}.{block.id}.{suffix}": data for suffix, data in own.values()}
    index = {"format_version": 1, "placeholders": manifest}
    return files | {f"{stem}.placeholders.json": json.dumps(index, ensure_ascii=False, indent=1).encode()}


def to_html(table: Table) -> str:
    rows = []
    for row, cells in enumerate(table.grid):
        own = [cell for column, cell in enumerate(cells) if cell is None or (cell.row, cell.column) == (row, column)]
        rows.append(f"<tr>{''.join(_html_cell(cell, row < table.header_rows) for cell in own)}</tr>")
    caption = f"<caption>{html.escape(table.title)}</caption>\n" if table.title else ""
    return '<meta charset="utf-8">\n<table>\n' + caption + "\n".join(rows) + "\n</table>\n"


def inline(text: str) -> str:
    """Escapes text as Markdown on one line, as a table's cell needs."""
    return _INLINE_MARKUP.sub(r"\\\1", " ".join(text.split()))


def _html_cell(cell: Cell | None, is_header: bool) -> str:
    tag = "th" if is_header else "td"
    spans = {"rowspan": cell.row_span, "colspan": cell.column_span} if cell else {}
    attributes = "".join(f' {name}="{size}"' for name, size in spans.items() if size > 1)
    return f"<{tag}{attributes}>{html.escape(cell.text) if cell else ''}</{tag}>"


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\1", text))
