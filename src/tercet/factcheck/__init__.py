"""Checks the figures of a draft against reports, by asking for each figure and comparing."""
