"""`tercet doctor`."""

from typing import TYPE_CHECKING

import typer

from tercet.cli.console import harmless
from tercet.cli.model_options import engine_options

if TYPE_CHECKING:
    from tercet.models.llm import Settings


@engine_options
def doctor(*, settings: "Settings") -> None:
    """Check the models, OCR packs, fonts and any endpoint, and say how to mend them."""
    from tercet.diagnosis import diagnose

    is_broken = False
    for finding in diagnose(settings):
        print(harmless(f"{finding.state:7} {finding.subject:10} {finding.detail}"), flush=True)
        is_broken |= finding.state == "broken"
    raise typer.Exit(int(is_broken))
