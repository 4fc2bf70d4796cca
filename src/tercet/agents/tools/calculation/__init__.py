"""Runs a model's formula over the facts and values that it cites."""
