"""Pixels to charts and tables, in small pure steps. `visual.read_visual` runs them."""
