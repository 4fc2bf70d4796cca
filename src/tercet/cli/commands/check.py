"""`tercet check` checks the figures of a draft against reports."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from tercet.cli.commands.library import Among, LibraryFolder, open_existing
from tercet.cli.options.model import engine_options
from tercet.cli.options.sources import read_with_warnings
from tercet.cli.output import console
from tercet.errors import UsageError

if TYPE_CHECKING:
    from tercet.models.llm import Settings

CONTRADICTED = 3
"""The exit status."""


@engine_options
def check(
    draft: Annotated[str, typer.Argument(metavar="DRAFT", help="A file or URL, or - for standard input.")],
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE...]", help="The reports: files or URLs. None: the library.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each sentence.")] = False,
    library: LibraryFolder = None,
    among: Among = None,
    *,
    settings: "Settings",
) -> None:
    """Check each figure of a draft against reports, or a library. The exit status is 3 if one is contradicted."""
    from tercet.cli.output.render import show_claim
    from tercet.factcheck.draft.claims import claims_in
    from tercet.factcheck.judges import check_claims, of_documents
    from tercet.runtime.engines import check_engine

    if sources and (library or among):
        raise UsageError(f"check against either files or a library; to put them in it, run: tercet add {sources[0]}")
    check_engine(settings)
    verdicts: Counter[str] = Counter()
    with console.showing_progress():
        opened = None if sources else open_existing(library)
        document = read_with_warnings(draft)
        claims = claims_in(document)
        if opened:
            results = opened.check_claims(document, claims, among or (), settings)
        else:
            reports = of_documents(document, [read_with_warnings(source) for source in sources or ()])
            results = check_claims(claims, reports, settings)
        for claim in results:
            verdicts[claim.verdict] += 1
            print(json.dumps(claim.to_dict(), ensure_ascii=False), flush=True) if as_json else show_claim(claim)
    counts = (f"{verdicts[each]} {each.replace('_', ' ')}" for each in ("supported", "contradicted", "not_found"))
    console.note(", ".join(counts) if verdicts else f"{draft}: no sentence has a figure, so nothing was checked")
    raise typer.Exit(CONTRADICTED if verdicts["contradicted"] else 0)
