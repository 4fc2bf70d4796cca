"""Facts, programs over them, and the search that picks a program for a question."""
