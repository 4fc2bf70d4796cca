"""Trains the fact scorer, the classifier and the ranker for reports, on the corpus's questions."""
