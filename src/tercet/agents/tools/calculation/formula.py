"""Parses the text of a model's program into a tree. Nothing that a model writes is executed."""

import re
from collections import deque
from typing import NamedTuple

from tercet.errors import UsageError

MAX_DEPTH, MAX_LENGTH, MAX_FACTORS = 12, 8000, 12

# A hyphen belongs to an id only in a panel's, as in img3-2, and in a chart's part, as in img3.x-axis.
_WORD = r"""(?:img\d+-\d+|[xy]-axis|chart-type|[^\s(),"'+*/×÷−-])+"""
_TOKEN = re.compile(rf"""\s*("[^"]*"|'[^']*'|{_WORD}|\S)""")
_SIGNS = {"×": "*", "÷": "/", "−": "-"}
_NO_OPERAND = frozenset(")," + "\"'+*/")


class Call(NamedTuple):
    function: str
    arguments: "tuple[Call | str, ...]"


Node = Call | str


def parse_formula(text: str) -> Node:
    """Parses a formula, or raises `UsageError` that names its flaw. A leaf is an id, a range, a number or a text."""
    if len(text) > MAX_LENGTH:
        raise UsageError("the program is too long; use ranges")
    tokens = deque(_SIGNS.get(token, token) for token in _TOKEN.findall(re.sub(r"[\[\]]", " ", text).strip()))
    tree = _sum(tokens, MAX_DEPTH)
    if tokens:
        raise UsageError(f"the program goes on after its end, at “{tokens[0]}”")
    return tree


def _sum(tokens: deque[str], depth: int) -> Node:
    """Reads a - b + c - d as (a + c) - (b + d), so that a long sum is not a deep tree."""
    terms: dict[str, list[Node]] = {"+": [_product(tokens, depth)], "-": []}
    while tokens and tokens[0] in terms:
        terms[tokens.popleft()].append(_product(tokens, depth))
    added, taken = (own[0] if len(own) == 1 else Call("sum", tuple(own)) for own in terms.values())
    return Call("difference", (added, taken)) if terms["-"] else added


def _product(tokens: deque[str], depth: int) -> Node:
    tree = _operand(tokens, depth)
    for _ in range(MAX_FACTORS):
        if tokens and tokens[0] in ("*", "/"):
            tree = Call("product" if tokens.popleft() == "*" else "ratio", (tree, _operand(tokens, depth)))
    return tree


def _operand(tokens: deque[str], depth: int) -> Node:
    if not depth:
        raise UsageError("the program is nested too deeply")
    if not tokens or tokens[0] in _NO_OPERAND:
        raise UsageError("the program lacks an id or a function" + (f" before “{tokens[0]}”" if tokens else ""))
    if tokens[0] == "-":
        tokens.popleft()
        return Call("negative", (_operand(tokens, depth - 1),))
    word = "" if tokens[0] == "(" else tokens.popleft()
    if not tokens or tokens[0] != "(":
        return word.strip("\"'")
    arguments: list[Node] = []
    while tokens and tokens[0] == ("," if arguments else "(") and (word or not arguments):
        tokens.popleft()
        arguments.append(_sum(tokens, depth - 1))
    if not tokens or tokens.popleft() != ")":
        raise UsageError(f"{word}( is not closed; part arguments with commas, and put a value with a unit in quotes")
    return Call(word.lower(), tuple(arguments)) if word else arguments[0]
