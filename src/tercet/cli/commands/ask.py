"""`tercet ask` answers one question, or opens a prompt."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from tercet import progress, storage
from tercet.cli.commands.library import Among, LibraryFolder, open_existing
from tercet.cli.options.model import engine_options
from tercet.cli.options.sources import read_with_warnings
from tercet.cli.output import console
from tercet.collector import collecting_rarely
from tercet.errors import ReadError, UsageError, describe

if TYPE_CHECKING:
    from tercet.agents.answer.model import Answer, Exchange
    from tercet.document import Document
    from tercet.models.llm import Settings


class Respondent(NamedTuple):
    """What answers the questions: some documents, or a library."""

    about: Sequence[str]
    answer: Callable[[str, "Exchange | None"], "Answer"]
    documents_of: Callable[["Answer"], Sequence["Document"]]
    bytes_of: Callable[[str], bytes]


@collecting_rarely()
@engine_options
def ask(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUESTION] [SOURCE...]", help="The question, then files or URLs. None: the library."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the allocation, the experts and the decision.")
    ] = False,
    highlight: Annotated[
        Path | None, typer.Option("--highlight", metavar="FILE.png", help="Save a picture with the evidence marked.")
    ] = None,
    library: LibraryFolder = None,
    among: Among = None,
    *,
    settings: "Settings",
) -> None:
    """Answer a question from documents, or from a library. Without a question, open a prompt."""
    from tercet.agents.answer.model import Answer, Exchange
    from tercet.agents.local import checked
    from tercet.cli.commands.interactive import questions_at_prompt, split_arguments
    from tercet.runtime.engines import check_engine

    question, sources = split_arguments(arguments) if arguments else (None, ())
    question = None if question is None else checked(question)
    if sources and (library or among):
        raise UsageError(f"ask either files or a library; to put them in it, run: tercet add {sources[0]}")
    check_engine(settings)
    try:
        respondent = _of_sources(sources, settings) if sources else _of_library(library, among or (), settings)
    except ReadError as error:
        _show(Answer(status="failed", reason=describe(error), engine=settings.engine), as_json, explain)
        raise typer.Exit(console.FAILURE) from error
    previous, failed = None, False
    for each in questions_at_prompt(respondent.about) if question is None else [question]:
        with console.showing_progress(), progress.stage("Answering"):
            answer = respondent.answer(each, previous)
        _show(answer, as_json, explain)
        if answer.status == "failed":
            failed = True
            continue
        previous = Exchange(question=answer.understood_as or each, answer=answer.answer or answer.guess)
        if highlight:
            _save_highlight(answer, respondent, highlight)
    raise typer.Exit(console.FAILURE if failed else 0)


def _of_sources(sources: Sequence[str], settings: "Settings") -> Respondent:
    from tercet.agents.answer.withholding import withhold_if_unsure
    from tercet.readers.fetch.source import open_source
    from tercet.runtime.engines import engine_for

    with console.showing_progress(), progress.stage("Opening the documents"):
        documents = [read_with_warnings(source) for source in sources]

    def answer(question: str, previous: "Exchange | None") -> "Answer":
        return withhold_if_unsure(engine_for(documents, settings).answer(question, previous), settings.min_confidence)

    return Respondent(
        [f"{each.title or each.source}: {len(each.tables)} tables, {len(each.charts)} charts" for each in documents],
        answer,
        lambda _: documents,
        lambda source: open_source(source).data,
    )


def _of_library(folder: Path | None, among: Sequence[str], settings: "Settings") -> Respondent:
    try:
        library = open_existing(folder)
    except UsageError as error:
        if folder or among:
            raise
        raise UsageError('no document was given; use: tercet ask "QUESTION" SOURCE, or --library DIR') from error
    return Respondent(
        [f"{library.folder}: {len(library)} documents"],
        lambda question, previous: library.ask(question, among, previous=previous, settings=settings),
        lambda answer: [library.document(each.id) for each in answer.documents],
        library.original,
    )


def _show(answer: "Answer", as_json: bool, explain: bool) -> None:
    from tercet.cli.output.render import show_answer

    if as_json:
        print(json.dumps(answer.to_dict(explain), ensure_ascii=False), flush=True)
    if answer.status == "failed":
        console.error(str(answer.reason))
    if not as_json:
        show_answer(answer, explain)


def _save_highlight(answer: "Answer", respondent: Respondent, path: Path) -> None:
    from tercet.agents.answer.highlight import highlight

    documents = respondent.documents_of(answer)
    if path.resolve() in {Path(document.source).resolve() for document in documents}:
        raise UsageError(f"{path}: writing it would overwrite a source; give --highlight another path")
    if answer.evidence:
        storage.write_atomically(path, highlight(answer.evidence, documents, respondent.bytes_of))
    else:
        console.warn(f"there is no evidence to mark, so {path} was not written")
