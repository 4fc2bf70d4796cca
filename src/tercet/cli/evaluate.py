"""`tercet eval`."""

import typer

app = typer.Typer(help="Score a system on a benchmark.", no_args_is_help=True, rich_markup_mode=None)
