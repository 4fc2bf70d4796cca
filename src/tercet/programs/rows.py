"""Programs over the cells of a table that has a row for each record."""

from dataclasses import dataclass

from tercet.facts.fact import Fact
from tercet.programs.arithmetic import Numeric, Program
from tercet.programs.results import Number, Result, Verdict, Words


@dataclass(frozen=True)
class Texts(Program):
    """Gives the texts of some cells."""

    cells: tuple[Fact, ...]

    def run(self) -> Words:
        return Words(tuple(dict.fromkeys(cell.words for cell in self.cells)))

    def explain(self) -> str:
        return " | ".join(f"“{item}”" for item in self.run().items)

    def leaves(self) -> tuple[Fact, ...]:
        return self.cells


@dataclass(frozen=True)
class Passes(Program):
    cells: tuple[Fact, ...]
    holds: bool

    def run(self) -> Verdict:
        return Verdict.of(self.holds)

    def explain(self) -> str:
        return "a row" if self.holds else "no row"

    def leaves(self) -> tuple[Fact, ...]:
        return self.cells


@dataclass(frozen=True)
class NoRow(Program):
    is_count: bool
    nearest: Fact
    """A cell that passes some of the tests."""

    def run(self) -> Result:
        return Number(0, places=0) if self.is_count else Verdict("none")

    def explain(self) -> str:
        return "no row"

    def leaves(self) -> tuple[Fact, ...]:
        return (self.nearest,)


@dataclass(frozen=True)
class Aggregate(Numeric):
    """A figure that was computed on a whole column, of which only the first cells are cited."""

    number: Number
    wording: str
    cells: tuple[Fact, ...]

    def run(self) -> Number:
        return self.number

    def explain(self) -> str:
        return f"{self.wording} (the first {len(self.cells)} are cited)"

    def leaves(self) -> tuple[Fact, ...]:
        return self.cells


@dataclass(frozen=True)
class WithinCell(Numeric):
    """Gives the distance between the two numbers of one cell, such as a score or a run of years."""

    cell: Fact
    numbers: tuple[float, float]

    def run(self) -> Number:
        return Number(max(self.numbers) - min(self.numbers))

    def explain(self) -> str:
        return f"{max(self.numbers):g} − {min(self.numbers):g} in “{self.cell.words}”"

    def leaves(self) -> tuple[Fact, ...]:
        return (self.cell,)


@dataclass(frozen=True)
class Where(Program):
    """Says how the rows of a program were chosen."""

    program: Program
    tests: tuple[str, ...]
    step: str = ""
    """How some were picked from the rows that pass the tests, such as "with the highest Price"."""
    grounds: tuple[Fact, ...] = ()
    """The cells that decided the step."""
    ignored: tuple[str, ...] = ()
    """The question's words that it gives no use."""

    def run(self) -> Result:
        return self.program.run()

    def explain(self) -> str:
        tests = f"where {' and '.join(self.tests)}" if self.tests else ""
        return ", ".join(filter(None, (self.program.explain(), self.step, tests)))

    def leaves(self) -> tuple[Fact, ...]:
        own = self.program.leaves()
        cited = {leaf.id for leaf in own}
        return *own, *(cell for cell in self.grounds if cell.id not in cited)
