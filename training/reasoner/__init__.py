"""Trains the linker, the operator classifier and the ranker."""
