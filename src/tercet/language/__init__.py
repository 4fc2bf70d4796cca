"""One engine for numbers, units, periods, words and cues. Each language is a file in `data/`."""
