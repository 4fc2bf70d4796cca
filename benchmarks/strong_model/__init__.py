"""Measures the model engines with a strong model that has no endpoint, such as an agent at a terminal.

`relay` is an OpenAI-style endpoint on loopback that leaves each request in a folder. Whoever plays the model answers
with `play`. `run` draws the sample and asks its questions, and `score` grades them.
"""
