"""Trains the network that ranks queries of records."""
