"""`tercet build visuals`."""

import typer

app = typer.Typer(rich_markup_mode=None)
