"""Searches a table that has a row for each record as a database is searched: filter, choose rows, then take or total.

Any column may be the filter or the answer. The queries are run on whole columns and ranked by a network of their own,
and only the best become programs over facts.
"""
