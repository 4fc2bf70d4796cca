"""Writes questions from programs over a document's facts, so that each comes with its answer and its evidence."""

from tercet.construction.questions.writer import QuestionWriter, Written

__all__ = ["QuestionWriter", "Written"]
