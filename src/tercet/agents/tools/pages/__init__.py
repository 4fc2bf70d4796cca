"""A document as a model reads it: lines with ids, on pages that it can also look at."""
