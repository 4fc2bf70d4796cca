"""The fields that all blocks share, and the blocks that hold only words: headings and paragraphs."""

import operator
import unicodedata
from typing import Literal

from pydantic import Field

from tercet.document.values import Box, Location, Value

_NARROW, _WIDE = frozenset(" .,:;!|'’()[]-/fijlrtI"), frozenset("mwMW%—")


class BaseBlock(Value):
    id: str = ""
    """The block's kind and its place among its kind: `h2`, `p14`, `table1`, `img3`."""
    location: Location = Location()
    report: int = 0
    """Its index in `Document.reports`."""


class Heading(BaseBlock):
    type: Literal["heading"] = "heading"
    text: str
    level: int = 1
    """1 is a report's title."""


class LineStart(Value):
    """Where a printed line begins in a paragraph's text, so that a sentence can be found on its page."""

    offset: int
    location: Location


class Paragraph(BaseBlock):
    type: Literal["paragraph"] = "paragraph"
    text: str
    lines: tuple[LineStart, ...] = ()

    def locate(self, start: int, end: int) -> Location:
        """Returns where `text[start:end]` stands, on the page and in the column where it begins."""
        lines = self.lines or (LineStart(offset=0, location=self.location),)
        stops = [*(line.offset for line in lines[1:]), len(self.text)]
        own = [
            (line, stop) for line, stop in zip(lines, stops, strict=True) if line.offset < max(end, 1) and start < stop
        ]
        if not own:
            return self.location
        first, box = own[0][0].location, None
        for line, stop in own:
            whole = line.location.box
            if not whole or line.location.page != first.page or (box and whole.top < box.top):
                break
            part = _part_of_line(whole, self.text[line.offset : stop].rstrip(), start - line.offset, end - line.offset)
            box = box.union(part) if box else part
        return first.model_copy(update={"box": box}) if box else first


class CaptionedBlock(BaseBlock):
    """A table, chart or picture, with the number, caption and notes that are printed around it."""

    number: str = ""
    """As printed: `图1`, `Table 2`. Each report in a file counts its own."""
    caption: str = ""
    """Without the number."""
    notes: tuple[str, ...] = ()
    corrected_labels: tuple[tuple[str, str], ...] = Field(default=(), exclude_if=operator.not_)
    """Each label that the user corrected: its name (`title`, `x-axis`, `category2` or `series0`), and what was read."""

    @property
    def title(self) -> str:
        return f"{self.number} {self.caption}".strip()

    @property
    def labels(self) -> dict[str, str]:
        """Returns its labels that are no cells, by the names that `corrected_labels` uses."""
        return {"title": self.caption}


def _part_of_line(box: Box, text: str, start: int, end: int) -> Box:
    """Estimated from the usual widths of the letters, with a margin for the error of that."""
    if box.height > box.width or any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        return box
    widths = [
        1 if unicodedata.east_asian_width(each) in "WF" else 0.3 if each in _NARROW else 0.85 if each in _WIDE
        else 0.68 if each.isupper() else 0.53
        for each in text
    ]  # fmt: skip
    step, margin = box.width / (sum(widths) or 1), 0.4 * box.height
    left, right = (box.left + step * sum(widths[: max(0, at)]) for at in (start, end))
    return box._replace(left=round(max(box.left, left - margin), 1), right=round(min(box.right, right + margin), 1))
