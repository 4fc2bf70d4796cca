"""How much tercet takes on. Each limit lies above what real reports need, and an environment variable moves it."""

import os
from dataclasses import dataclass, replace

from tercet.errors import ReadError, TercetError, UsageError

MEGABYTE = 2**20


class LimitError(ReadError):
    """A document is larger than a limit allows."""


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    excess: str
    """What is wrong past it, with `{}` for the limit."""
    remedy: str
    unit: int = 1
    """How many of what is counted make one of what the user sets."""
    error: type[TercetError] = LimitError

    @property
    def most(self) -> int:
        given = os.environ.get(self.variable, "").strip()
        if given and not (given.isdecimal() and len(given) < 16 and int(given)):
            raise UsageError(f"{self.variable} is “{given}”; set it to a whole number above 0, such as {self.default}")
        return int(given or self.default) * self.unit

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise self.refusal()

    def refusal(self) -> TercetError:
        excess = self.excess.format(f"{self.most // self.unit:,}")
        return self.error(f"{excess}; {self.remedy}, or raise {self.variable}")


FILE = Limit("TERCET_MAX_FILE_MB", 250, "it is larger than {} MB", "split it", MEGABYTE)
TEXT = Limit("TERCET_MAX_TEXT_MB", 50, "it has more than {} MB of text and markup", "split it", MEGABYTE)
UNPACKED = Limit("TERCET_MAX_UNPACKED_MB", 500, "it unpacks to more than {} MB", "split it", MEGABYTE)
PAGES = Limit("TERCET_MAX_PAGES", 3000, "it has more than {} pages", "split it")
PIXELS = Limit("TERCET_MAX_MEGAPIXELS", 150, "the image has more than {} megapixels", "scale it down", 10**6)
CELLS = Limit("TERCET_MAX_CELLS", 2_000_000, "it has more than {} table cells", "keep only the rows that you need")
LIST_CELLS = replace(CELLS, default=5_000_000)
"""Of a plain list in a CSV file, whose cells cost far less."""
SPAN = Limit("TERCET_MAX_SPAN", 100_000, "one merged cell covers more than {} cells", "unmerge it")
NESTING = Limit("TERCET_MAX_NESTING", 512, "its markup is nested more than {} deep", "save it as PDF")
REDIRECTS = Limit("TERCET_MAX_REDIRECTS", 20, "the server redirected more than {} times", "save the page in a browser")
CONVERSION = Limit("TERCET_MAX_CONVERSION_SECONDS", 180, "LibreOffice took more than {} seconds", "convert it yourself")
FIGURES = Limit("TERCET_MAX_FIGURES", 2000, "the draft has more than {} figures", "split it", error=UsageError)
QUESTION = Limit(
    "TERCET_MAX_QUESTION", 1000, "the question has more than {} characters", "shorten it", error=UsageError
)
