"""Reads a draft into claims: sentences and rows, their figures, and a question for each."""
