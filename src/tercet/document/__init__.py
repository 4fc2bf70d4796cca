"""The data that readers make and everything else consumes."""

from tercet.document.blocks import CaptionedBlock, Heading, LineStart, Paragraph
from tercet.document.cell import Cell
from tercet.document.chart import Chart, Mark, Picture, Reading, Series, Shape, ValueAxis
from tercet.document.document import Block, Document, Report
from tercet.document.table import Table
from tercet.document.values import Box, Image, Location, Period, Quantity, Value

__all__ = [
    "Block",
    "Box",
    "CaptionedBlock",
    "Cell",
    "Chart",
    "Document",
    "Heading",
    "Image",
    "LineStart",
    "Location",
    "Mark",
    "Paragraph",
    "Period",
    "Picture",
    "Quantity",
    "Reading",
    "Report",
    "Series",
    "Shape",
    "Table",
    "Value",
    "ValueAxis",
]
