"""Tables with a row for each record, such as orders or staff, asked as a database is: filter, then take or total.

A row of such a table has several labels, and any of them may be the test or the answer. The learned searches know one
name for a row, so here the question's words are matched to headings and cells exactly.
"""
