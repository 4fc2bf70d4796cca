"""The `tercet` command: parse, call, render."""

from tercet.cli.app import main

__all__ = ["main"]
