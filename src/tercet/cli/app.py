"""Registers the commands. Each imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tercet import storage
from tercet.cli.commands import build, evaluate, library, serve
from tercet.cli.commands.ask import ask
from tercet.cli.commands.check import check
from tercet.cli.commands.doctor import doctor
from tercet.cli.options.model import engine_options
from tercet.cli.options.sources import read_with_pdf, read_with_warnings
from tercet.cli.options.workers import SchedulerOption, WorkersOption
from tercet.cli.output import console
from tercet.cli.output.console import FAILURE, WRONG_USAGE
from tercet.errors import ReadError, UsageError, describe
from tercet.export.files import Format, files_of, stems_of

if TYPE_CHECKING:
    from tercet.models.llm import Settings

app = typer.Typer(
    help="Ask a report a question. Get the answer, and the sentence, cell or bar it came from.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(evaluate.app, name="eval")
app.add_typer(build.app, name="build")


def main() -> None:
    console.prepare()
    # Python's last collections walk all that was loaded, which took a fifth of a question's time.
    atexit.register(gc.freeze)
    try:
        app(prog_name="tercet")
    except Exception as error:
        console.error(describe(error))
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILURE)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tercet {version('tercet')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


app.command()(ask)
app.command()(check)


@app.command()
@engine_options
def batch(
    questions: Annotated[Path, typer.Argument(help='JSON lines of {"id", "document", "question"}, or a CSV of those.')],
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to write the answers, as JSON lines.")],
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    *,
    settings: "Settings",
) -> None:
    """Answer a file of questions. A row that fails does not stop the others."""
    from tercet.cli.output.render import cost_of
    from tercet.runtime.batch import run_batch
    from tercet.workers import Workers

    with console.showing_progress():
        totals = run_batch(questions, output, settings, Workers(workers, scheduler), console.error)
    statuses = totals.statuses
    if settings.engine != "local":
        console.note(cost_of(totals.usage))
    console.note(
        ", ".join(f"{statuses[status]} {status}" for status in ("answered", "unanswerable", "failed")) + f": {output}"
    )
    raise typer.Exit(FAILURE if statuses["failed"] else 0)


@app.command()
def extract(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Files or URLs.")],
    export_format: Annotated[Format, typer.Option("--format", help="What to write.")] = Format.JSON,
    folder: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder to write to; by default, print.")
    ] = None,
    overlay: Annotated[bool, typer.Option("--overlay", help="Also draw what was read on each page and image.")] = False,
) -> None:
    """Write what was read: the document, or its tables and its charts' data."""
    from tercet import progress

    if folder is None and (overlay or export_format is Format.XLSX):
        raise UsageError(f"{'an overlay' if overlay else 'a workbook'} cannot be printed; add -o DIR")
    failed = False
    with console.showing_progress():
        for source, stem in progress.track("Extracting", list(zip(sources, stems_of(sources), strict=True))):
            try:
                document, pdf = read_with_pdf(source) if overlay else (read_with_warnings(source), None)
                files = files_of(document, export_format, stem, overlay, pdf)
                if not files:
                    console.warn(f"{source}: it holds no table or chart, so nothing was written")
                if folder is None:
                    _print_files(files, export_format)
                else:
                    _write_files(files, folder, sources)
            except Exception as error:  # One bad source must not cost the others.
                console.error(describe(error))
                failed = True
    raise typer.Exit(FAILURE if failed else 0)


library.register(app)
app.command()(serve.serve)
app.command()(serve.mcp)
app.command()(doctor)


def _print_files(files: dict[str, bytes], export_format: Format) -> None:
    shown = list(files.values())[: None if export_format is Format.CSV else 1]
    print("\n".join(data.decode("utf-8-sig").replace("\r\n", "\n") for data in shown), end="", flush=True)


def _write_files(files: dict[str, bytes], folder: Path, sources: list[str]) -> None:
    inputs = {Path(source).resolve() for source in sources}
    if clash := next((name for name in files if (folder / name).resolve() in inputs), None):
        raise ReadError(f"{folder / clash}: writing it would overwrite a source; give -o another folder")
    for name, data in files.items():
        storage.write_atomically(folder / name, data)
        print(folder / name)
