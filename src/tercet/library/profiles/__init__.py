"""Describes each document for the search: its subjects, periods, terms and title vectors."""
