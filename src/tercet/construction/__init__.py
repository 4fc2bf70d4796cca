"""Makes visuals: their specification, its renderer, and a seeded generator. Needs the `bench` extra."""
