"""The tree that a formula is parsed into, before any of its operands has been looked up."""

from dataclasses import dataclass
from typing import Literal

from tercet.document import Period
from tercet.programs.arithmetic import Function
from tercet.programs.results import Number

OverTime = Literal["at", "mean", "sum", "change", "growth", "compound"]


@dataclass(frozen=True)
class LineItem:
    words: str
    key: str = ""
    """Its key in the ratio files' `items`, if it has one."""
    qualifier: str = ""
    """What the question adds to that item's name, such as a segment."""


@dataclass(frozen=True)
class Named:
    """A ratio of the files, or a name that the question defines."""

    key: str
    qualifier: str = ""


@dataclass(frozen=True)
class Operation:
    function: Function
    left: "Term"
    right: "Term"


@dataclass(frozen=True)
class Timed:
    """A term at one period, or its mean, sum or change over several."""

    function: OverTime
    term: "Term"
    periods: tuple[Period, ...] = ()
    """In order. If there are none, it takes those of the term around it."""
    years: int | None = None
    """3 for "the three-year average"."""


Term = LineItem | Named | Operation | Timed | Number


def parts_of(term: Term) -> list[Term]:
    """Returns the term and all that it holds."""
    inner = [term.left, term.right] if isinstance(term, Operation) else [term.term] if isinstance(term, Timed) else []
    return [term, *(part for each in inner for part in parts_of(each))]
