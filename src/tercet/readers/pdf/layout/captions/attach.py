"""Gives each table and figure the title, subtitle, unit line and notes that stand round it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tercet.language.layout import is_note
from tercet.language.text import tidy
from tercet.language.units import is_unit_line, scale_of, stated_unit
from tercet.readers.drafts import FigureDraft, TableDraft
from tercet.readers.pdf.layout.captions.neighbours import Stack, beside, names_below, stack_of
from tercet.readers.pdf.layout.captions.titles import (
    MAX_TITLE,
    is_stray_label,
    numbered_caption,
    numbered_title,
    slide_title,
    stands_out,
    unnumbered_title,
    up_to_number,
)
from tercet.readers.pdf.layout.elements import Element, TextBlock, Typeface, Visual

NOTE_GAP = 2.5
"""In font sizes."""
MAX_NOTE, MAX_UNMARKED_NOTE = 220, 110
"""Bytes. A longer note that names no source stays a paragraph, as it is likely to state facts of its own."""
_NOTE_MARK = re.compile(r"[*†‡※¹²³⁰-⁹]|\[\w{1,2}\]|[(（]\w{1,2}[)）]|\d{1,2}[)/]")


class _Placed(NamedTuple):
    visual: Visual
    page: Sequence[Element]
    above: Stack
    below: list[TextBlock]


def attach_captions(pages: Sequence[list[Element]], body: Typeface) -> None:
    """Fills in the visuals' drafts, and marks the blocks that were used. Notes and unit lines leave the pages."""
    names = {visual: name for page in pages for visual, name in names_below(page).items()}
    for page in pages:
        page[:] = [element for element in page if element not in names.values()]
    found = [
        _Placed(visual, page, stack_of(visual, page, upwards=True), stack_of(visual, page, upwards=False).near)
        for page in pages
        for visual in page
        if isinstance(visual, Visual)
    ]
    habits = _numbered_below(found)
    claimed = {block for own in found if habits[_kind(own.visual)] for block in up_to_number(own.below[:3])[-1:]}
    spent: set[Element] = set()
    titles = {own.visual: _take_title(own.visual, own.above, claimed, body, spent) for own in found}
    used = {block for blocks in titles.values() for block in blocks}
    for own in found:
        _take_notes(own.visual, own.below, body, used, spent)
    for page, following in pairwise(pages):
        _carry_over(page, following, spent)
    for own in (own for own in found if not own.visual.draft.number):
        _take_margin_caption(own.visual, own.page, spent)
        if not own.visual.draft.number and not any(stands_out(block, body) for block in titles[own.visual]):
            _borrow_title(own, titles[own.visual], body)
    for visual, name in names.items():
        visual.draft.caption = " – ".join(filter(None, (visual.draft.caption, name.text)))
    for page in pages:
        page[:] = [element for element in page if element not in spent]


def _kind(visual: Visual) -> str:
    return "table" if isinstance(visual.draft, TableDraft) else "figure"


def _ends_in_own_kind(blocks: Sequence[TextBlock], visual: Visual) -> bool:
    caption = numbered_caption(blocks[-1]) if blocks else None
    return bool(caption and caption.kind == _kind(visual))


def _numbered_below(found: Sequence[_Placed]) -> dict[str, bool]:
    """Between two visuals a caption could serve either. The document's clear cases show its habit."""
    votes: Counter[str] = Counter()
    for visual, _, above, below in found:
        is_above, is_below = (_ends_in_own_kind(up_to_number(own), visual) for own in (above.near, below[:3]))
        votes[_kind(visual)] += is_below - is_above
    return {kind: votes[kind] > 0 for kind in ("table", "figure")}


def _take_title(
    visual: Visual, above: Stack, claimed: set[TextBlock], body: Typeface, spent: set[Element]
) -> list[TextBlock]:
    """`claimed` are the captions that belong to a visual above them."""
    draft, blocks = visual.draft, numbered_title(above.far, body)
    is_far = len(blocks) > len(above.near)
    if blocks and blocks[-1] not in claimed and (not is_far or _ends_in_own_kind(blocks, visual)):
        blocks = [block for block in blocks if not is_stray_label(block)]
        texts = _numbered_texts(visual, blocks)
        spent.update(block for block in blocks if block is blocks[-1] or not _states_facts(block))
    else:
        blocks = unnumbered_title(above.near, body, of_figure=_kind(visual) == "figure")
        texts = [block.text for block in blocks[::-1]]
        minor = (block for block in blocks if is_unit_line(block.text) or not stands_out(block, body))
        spent.update(block for block in minor if not _states_facts(block))
    for block in blocks:
        block.is_caption = not _states_facts(block)
    lead_in = [aside for block in _beyond(blocks, above)[:1] for aside in _asides(block.text)]
    draft.unit = draft.unit or next(filter(None, map(stated_unit, [*texts[::-1], *lead_in])), "")
    worded = [text for text in dict.fromkeys(texts) if not is_unit_line(text)]
    draft.caption = tidy(" ".join(worded)) or draft.caption
    draft.notes += [text for text in texts if text not in worded and len(text) > len(draft.unit) + 12]
    return blocks


def _beyond(title: Sequence[TextBlock], above: Stack) -> list[TextBlock]:
    return [block for block in above.near if block not in title]


def _states_facts(block: TextBlock) -> bool:
    """A subtitle that is a full sentence is also kept as a paragraph, so that it can be cited."""
    return block.text.endswith((".", "。")) and len(block.text.encode()) > 60 and not is_unit_line(block.text)


def _numbered_texts(visual: Visual, blocks: Sequence[TextBlock]) -> list[str]:
    """Gives the visual the number of the last block, and returns the rest of the blocks' texts from the top down."""
    caption = numbered_caption(blocks[-1])
    assert caption
    visual.draft.number = caption.number
    return [caption.text, *(block.text for block in blocks[-2::-1])]


def _take_numbered(visual: Visual, blocks: Sequence[TextBlock], spent: set[Element]) -> None:
    """Puts a numbered caption before any title that the visual has."""
    text = " ".join(_numbered_texts(visual, blocks))
    visual.draft.caption = tidy(f"{text} {visual.draft.caption}")
    visual.draft.unit = visual.draft.unit or stated_unit(text)
    spent.update(blocks)


def _last_sentence(text: str) -> str:
    return re.split(r"(?<=[a-z\d)]{2})\. (?=[A-Z])|。", text)[-1]


def _asides(lead_in: str) -> list[str]:
    """The parts of the text before a table that may state its scale: its last brackets, and its last clause."""
    last = _last_sentence(lead_in) if lead_in.endswith((":", "：")) else ""
    asides = [*re.findall(r"[(（][^()（）\d]+[)）]", lead_in[-250:])[::-1], last]
    return [aside for aside in asides if scale_of(stated_unit(aside)) > 1]


def _borrow_title(placed: _Placed, own: Sequence[TextBlock], body: Typeface) -> None:
    """A visual without a title is named by its slide's, or by the sentence that announces it. Both stay in the text."""
    draft, before = placed.visual.draft, _beyond(own, placed.above)[:1]
    if (head := slide_title(placed.page, body)) and head not in own:
        if isinstance(draft, FigureDraft) and not (draft.panels or draft.caption):
            draft.description = head.text  # A title within the picture comes first.
        else:
            draft.caption = tidy(f"{head.text} {draft.caption}")
    elif before and not draft.caption and before[0].text.endswith((":", "：")):
        sentence = _last_sentence(before[0].text).rstrip(":： ")
        draft.caption = sentence if len(sentence) <= MAX_TITLE and not is_note(before[0].text) else ""


def _take_margin_caption(visual: Visual, page: Sequence[Element], spent: set[Element]) -> None:
    free = (block for block in beside(visual, page) if block not in spent and _ends_in_own_kind([block], visual))
    if caption := next(free, None):
        _take_numbered(visual, [caption], spent)


def _take_notes(
    visual: Visual, below: list[TextBlock], body: Typeface, titles: set[TextBlock], spent: set[Element]
) -> None:
    draft, edge = visual.draft, visual.box.bottom
    for block in below:
        if block in titles or (block in spent and not is_note(block.text)):
            return
        caption = numbered_caption(block)
        is_near = block.box.top - edge < NOTE_GAP * max(block.face.size, 8)
        is_small = block.face.size < 0.92 * body.size and not stands_out(block, body)
        edge = block.box.bottom
        if caption and not draft.number:
            _take_numbered(visual, [block], spent)
        elif is_unit_line(block.text) and is_near:
            draft.unit = draft.unit or stated_unit(block.text)
            spent.add(block)
        elif is_note(block.text) or (is_near and not caption and (is_small or _NOTE_MARK.match(block.text))):
            limit = MAX_NOTE if _NOTE_MARK.match(block.text) else MAX_UNMARKED_NOTE
            if len(block.text.encode()) <= limit or is_note(block.text):
                draft.notes.append(block.text)
                spent.add(block)
        elif not (isinstance(draft, FigureDraft) and is_stray_label(block)):
            return


def _carry_over(page: Sequence[Element], following: Sequence[Element], spent: set[Element]) -> None:
    """A caption at the foot of a page belongs to a visual that opens the next."""
    visual = following[0] if following else None
    if not isinstance(visual, Visual) or visual.draft.number:
        return
    last = [element for element in page[:-4:-1] if isinstance(element, TextBlock) and element not in spent]
    if last and last[0] is page[-1] and (blocks := up_to_number(last)):
        _take_numbered(visual, blocks, spent)
