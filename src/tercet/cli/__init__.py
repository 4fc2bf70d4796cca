"""The `tercet` command: parse, call the library, render."""

from tercet.cli.app import main

__all__ = ["main"]
