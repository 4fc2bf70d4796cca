"""Formulas that a question states or names. Each operand is looked up as a question of its own."""
