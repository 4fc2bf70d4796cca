"""One cell of a table."""

from tercet.document.values import Box, Location, Quantity, Value


class Cell(Value):
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    implied_span: bool = False
    """Whether the cell is not merged, but was spread over the blanks beside or below it."""
    text: str = ""
    quantity: Quantity | None = None
    """For a data cell that is one number; its unit comes from the cell, its row, its column or the table."""
    location: Location | None = None
    image_box: Box | None = None
    """In a pictured table: the cell's pixels."""
    confidence: float = 1.0
    corrected_from: str | None = None
    """Where the user corrected the cell: what was read. It is empty for a cell that the user added."""
