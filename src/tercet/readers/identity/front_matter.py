"""Gathers the parts of a report that say what it is: its title, cover, running heads, metadata and first pages."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from tercet.document import Block, CaptionedBlock, Heading, Paragraph, Table
from tercet.language.lexicon import phrase_pattern
from tercet.language.text import fold

OPENING = 8
"""Blocks from the start of a report without pages among which its title stands."""
PAGES_READ = 25
MAX_TEXT = 80_000
"""Characters."""
MAX_LINE = 160
"""Bytes. A longer text is prose, and no line of a cover."""
MAX_HEADS = 30
MIN_BLOCKS, COVER_BLOCKS = 40, 25
"""A report without pages needs so many blocks to have a cover, which is then its first so many."""
OPENING_LENGTH = 1500
"""Characters in which a report shows its language, and that it is a company's."""
MIN_HEAD_SHARE = 0.2
"""Of the pages."""
_SENTENCE_END = re.compile(r"(?:(?: \S+){6}\.|。)$")


@dataclass
class FrontMatter:
    blocks: Sequence[Block]
    furniture: Mapping[int, list[str]] = field(default_factory=dict)
    metadata: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def title(self) -> str:
        return title_of(self.blocks)

    @cached_property
    def first_page(self) -> int | None:
        """The first that has any text, or None in a format without pages."""
        return next((block.location.page for block in self.blocks if any(_texts(block))), None)

    @property
    def has_cover(self) -> bool:
        return self.first_page is not None or len(self.blocks) >= MIN_BLOCKS

    @cached_property
    def cover(self) -> list[str]:
        """The texts of the first page."""
        if self.first_page is None:
            return [block.text for block in self.blocks[:COVER_BLOCKS] if isinstance(block, Heading | Paragraph)]
        own = [text for block in self.blocks if block.location.page == self.first_page for text in _texts(block)]
        return [*own, *self.furniture.get(self.first_page, ())]

    @cached_property
    def cover_lines(self) -> list[str]:
        """The cover's short texts."""
        return [text for text in self.cover if len(text.encode()) <= MAX_LINE]

    @cached_property
    def display_lines(self) -> list[str]:
        """The cover's short texts that are neither sentences nor cells of a table."""
        tables = (block for block in self._opening_blocks if isinstance(block, Table))
        on_cover = (table for table in tables if table.location.page == self.first_page)
        cells = {text for table in on_cover for column in table.columns for text in column.texts}
        return [line for line in self.cover_lines if line not in cells and not _SENTENCE_END.search(line)]

    @cached_property
    def running_heads(self) -> dict[str, float]:
        """The commonest running heads and footers, each with the share of pages that it stands on."""
        pages = {block.location.page or 0 for block in self._opening_blocks}
        heads = Counter(text for page in sorted(pages) for text in dict.fromkeys(self.furniture.get(page, ())))
        return {text: count / len(pages) for text, count in heads.most_common(MAX_HEADS) if not text.isdecimal()}

    @cached_property
    def usual_heads(self) -> list[str]:
        """The running heads and footers that are more than those of one chapter."""
        return [head for head, share in self.running_heads.items() if share > MIN_HEAD_SHARE]

    @cached_property
    def is_analysts_note(self) -> bool:
        return bool(
            phrase_pattern("identity", "analysts_note").search(self._opening + fold("\n".join(self.cover_lines)))
        )

    @cached_property
    def is_of_company(self) -> bool:
        """Whether it is a company's own report, or a note on a company."""
        return self.is_analysts_note or bool(phrase_pattern("identity", "company_report").search(self._opening))

    @cached_property
    def texts(self) -> list[str]:
        """The headings, prose, captions and table labels of the first pages."""
        texts, length = [], 0
        for text in (text for block in self._opening_blocks for text in _texts(block)):
            texts.append(text[: MAX_TEXT - length])
            if (length := length + len(text)) >= MAX_TEXT:
                break
        return texts

    @cached_property
    def prose(self) -> str:
        return " ".join(block.text for block in self._opening_blocks if isinstance(block, Paragraph))[:MAX_TEXT]

    @cached_property
    def _opening(self) -> str:
        return fold("\n".join([*self.display_lines, *self.usual_heads, "\n".join(self.texts)[:OPENING_LENGTH], ""]))

    @cached_property
    def _opening_blocks(self) -> list[Block]:
        return [block for block in self.blocks if (block.location.page or 0) < (self.first_page or 0) + PAGES_READ]


def title_of(blocks: Sequence[Block]) -> str:
    """Returns the first level-1 heading. Where there are no pages, it must stand near the start."""
    reach = blocks if blocks and blocks[0].location.page else blocks[:OPENING]
    return next((block.text for block in reach if isinstance(block, Heading) and block.level == 1), "")


def _texts(block: Block) -> Iterator[str]:
    if isinstance(block, CaptionedBlock):
        yield from filter(None, (block.caption, *block.notes))
    else:
        yield block.text
    if isinstance(block, Table):
        yield from (cell.text for cell in islice(block.cells, 200) if cell.text and not cell.quantity)
