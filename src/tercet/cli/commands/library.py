"""The commands that keep a library and look into it."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tercet import progress, storage
from tercet.cli.options.workers import SchedulerOption, WorkersOption
from tercet.cli.output import console
from tercet.errors import UsageError

if TYPE_CHECKING:
    from tercet.document import Value
    from tercet.library.library import Library
    from tercet.library.records import Addition

LibraryFolder = Annotated[
    Path | None, typer.Option("--library", metavar="DIR", help="The library; by default, the one under TERCET_HOME.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON lines.")]
DocumentName = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its name or id, as `tercet list` shows them.")]
Among = Annotated[
    list[str] | None, typer.Option("--document", metavar="NAME", help="Only this one of the library. Repeatable.")
]


def add(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Files, folders or URLs.")],
    library: LibraryFolder = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    as_json: AsJson = False,
) -> None:
    """Add what is new or changed to a library. After an interruption, the same command goes on."""
    from tercet.library.library import Library
    from tercet.readers.fetch.source import STANDARD_INPUT, standard_input

    given = [standard_input() if source == STANDARD_INPUT else source for source in sources]
    with console.showing_progress():
        results = Library(library).add(
            *given, workers=workers, scheduler=scheduler, on_each=lambda each: _tell(each, as_json)
        )
    _sum_up(results)


def reread(
    documents: Annotated[list[str] | None, typer.Argument(metavar="[DOCUMENT...]", help="By default, all.")] = None,
    library: LibraryFolder = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    as_json: AsJson = False,
) -> None:
    """Read a library's own copies again, as after an upgrade. Corrections stay."""
    with console.showing_progress():
        results = open_existing(library).reread(
            *documents or (), workers=workers, scheduler=scheduler, on_each=lambda each: _tell(each, as_json)
        )
    _sum_up(results)


def list_documents(library: LibraryFolder = None, as_json: AsJson = False) -> None:
    """List a library's documents."""
    entries = open_existing(library).entries()
    rows = ((e.id, e.name, e.place, e.period, str(e.tables), str(e.charts), e.title) for e in entries)
    _print(entries, as_json, ("Id", "Name", "Subject", "Period", "Tables", "Charts", "Title"), rows)


def search(
    query: Annotated[str, typer.Argument(help="Words, with a place or a period if you like.")],
    library: LibraryFolder = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Documents to show.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find a library's documents, and their best passages."""
    from tercet.cli.output.render import show_hits

    with console.showing_progress(), progress.stage("Searching"):
        hits = open_existing(library).search(query, limit)
    if not hits:
        console.note("No document matches.")
    _print_json(hits) if as_json else show_hits(hits)


def remove(
    documents: Annotated[list[str], typer.Argument(metavar="DOCUMENT...", help="Names or ids.")],
    library: LibraryFolder = None,
) -> None:
    """Take documents out of a library, with their corrections. Your own files stay."""
    for entry in open_existing(library).remove(*documents):
        print(console.without_control_codes(f"removed {entry.name}"))


def outline(
    document: Annotated[str, typer.Argument(metavar="DOCUMENT", help="A file, a URL, or a document of the library.")],
    library: LibraryFolder = None,
    as_json: AsJson = False,
) -> None:
    """List a report's indicators, and the periods for which it has each."""
    from tercet.cli.options.sources import is_source, read_with_warnings
    from tercet.library.compare import indicators

    with console.showing_progress(), progress.stage("Listing the indicators"):
        is_own = library is None and is_source(document)
        found = indicators.outline(read_with_warnings(document)) if is_own else open_existing(library).outline(document)
    rows = ((each.name, each.role, each.unit, ", ".join(each.periods), each.id) for each in found)
    _print(found, as_json, ("Indicator", "Role", "Unit", "Periods", "First value"), rows)


def compare(
    indicators: Annotated[
        list[str], typer.Argument(metavar="INDICATOR...", help="Such as “GDP”; it may name a subject or years.")
    ],
    library: LibraryFolder = None,
    among: Among = None,
    output: Annotated[
        list[Path] | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .md, .csv, .xlsx or .png file. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Gather indicators by subject and period into one table of cited figures."""
    from tercet.library.compare.files import notes_of, to_csv, to_markdown, to_xlsx
    from tercet.library.compare.plot import to_png

    writers = {".md": lambda table: to_markdown(table).encode(), ".csv": to_csv, ".xlsx": to_xlsx, ".png": to_png}
    if wrong := next((path for path in output or () if path.suffix.lower() not in writers), None):
        raise UsageError(f"{wrong}: its ending names no format; use {', '.join(writers)}")
    opened = open_existing(library)
    sources = {entry.origin for entry in opened.entries()} if output else set()
    if clash := next((path for path in output or () if str(path.resolve()) in sources), None):
        raise UsageError(f"{clash}: writing it would overwrite a source; give -o another name")
    with console.showing_progress(), progress.stage("Gathering the figures"):
        table = opened.compare(*indicators, documents=among or ())
    if as_json:
        _print_json([table])
    elif table.columns and not output:
        print("\n".join(map(console.without_control_codes, to_markdown(table).splitlines())))
        return
    for note in notes_of(table):
        console.warn(note)
    for path in output or () if table.columns else ():
        storage.write_atomically(path, writers[path.suffix.lower()](table))
        console.note(f"wrote {path}")


def identify(
    document: DocumentName,
    subject: Annotated[str | None, typer.Option(metavar="NAME", help="The company, place or organisation.")] = None,
    period: Annotated[str | None, typer.Option(metavar="WHEN", help="Such as 2023, “Q2 2024” or “May 2024”.")] = None,
    library: LibraryFolder = None,
    as_json: AsJson = False,
) -> None:
    """Show or set whose report a document is, and its period. An empty value goes back to what was found."""
    opened = open_existing(library)
    is_shown = subject is None and period is None
    entry = opened.entry(document) if is_shown else opened.identify(document, subject=subject, period=period)
    row = (entry.name, entry.place, entry.period, ", ".join(entry.stated))
    _print([entry], as_json, ("Name", "Subject", "Period", "Set by you"), [row])


def correct(
    document: DocumentName,
    value_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Of a cell or mark: img2.s0c4.")] = None,
    text: Annotated[str | None, typer.Argument(metavar="[VALUE]", help="What the report really says.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Go back to what was read.")] = False,
    library: LibraryFolder = None,
    as_json: AsJson = False,
) -> None:
    """Correct a misread value. With no id, list a document's corrections."""
    opened = open_existing(library)
    if value_id is not None and text is not None and not undo:
        opened.correct(document, value_id, text)
    elif value_id is not None and text is None and undo:
        opened.undo_correction(document, value_id)
    elif value_id is not None or undo:
        raise UsageError("give an id and a value, or an id and --undo")
    kept = opened.corrections(document)
    rows = (
        (each.id, " / ".join(each.labels), each.was, each.text + " (not used)" * (not each.in_use)) for each in kept
    )
    _print(kept, as_json, ("Id", "Labels", "Read", "Corrected"), rows)


def register(app: typer.Typer) -> None:
    app.command()(add)
    app.command("list")(list_documents)
    for command in (search, outline, compare, identify, reread, remove):
        app.command()(command)
    # A negative value must not pass for an option.
    app.command(context_settings={"ignore_unknown_options": True})(correct)


def open_existing(folder: Path | None) -> "Library":
    """Opens a library that exists already, so that a mistyped folder does not become a new, empty one."""
    from tercet.library.library import Library, default_folder
    from tercet.library.storage.database import FILE

    if not ((folder or default_folder()) / FILE).is_file():
        where = f" --library {folder}" if folder else ""
        raise UsageError(f"{folder or default_folder()} holds no library; start one with: tercet add SOURCE{where}")
    return Library(folder)


def _tell(result: "Addition", as_json: bool) -> None:
    if result.status == "failed":
        console.error(f"{result.source}: {result.reason}")
    elif result.entry and result.status in ("added", "updated"):
        for warning in result.entry.warnings:
            console.warn(f"{result.source}: {warning}")
    if as_json:
        _print_json([result])
    elif result.status != "failed" and (result.status != "unchanged" or result.reason):
        print(
            console.without_control_codes(
                f"{result.status} {result.source}" + f": {result.reason}" * bool(result.reason)
            )
        )
        sys.stdout.flush()


def _sum_up(results: Sequence["Addition"]) -> None:
    counts = Counter(each.status for each in results)
    console.note(", ".join(f"{count} {status}" for status, count in sorted(counts.items())) or "the library is empty")
    raise typer.Exit(console.FAILURE if counts["failed"] else 0)


def _print_json(records: Iterable["Value"]) -> None:
    for record in records:
        print(json.dumps(record.model_dump(mode="json"), ensure_ascii=False), flush=True)


def _print(records: Sequence["Value"], as_json: bool, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from tercet.cli.output.render import show_table

    if as_json:
        _print_json(records)
    elif records:
        show_table(header, rows)
    else:
        console.note("There are none.")
