"""Joins spans of characters into runs of text, with their spaces and footnote marks, and without watermarks."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from tercet.document import Box
from tercet.geometry.boxes import cluster, enclose, overlap_y
from tercet.language.lexicon import in_force
from tercet.language.text import is_right_to_left, is_unspaced
from tercet.readers.pdf.content import calls
from tercet.readers.pdf.content.characters import Characters, Span
from tercet.readers.pdf.content.page import BLACK, Run
from tercet.readers.pdf.content.spacing import SpacedText
from tercet.readers.pdf.content.stamps import without_overprint, without_watermarks

RUN_GAP, NUMBER_GAP = 0.75, 0.48
"""In font sizes: the gap that ends a run, and that which ends it beside a number."""
TOUCHING = 0.42
MAX_STRETCH, SAME_GAP = 5, 0.08
"""In font sizes: between the pieces of one line, and the widest space of a justified line and its slack."""
SAME_BASELINE = 1.6
"""Points."""
_NOTE_MARK = re.compile(r"[*＊※注]?\(?(\d{1,3}(?:\)?[, ]+\(?\d{1,3}|\)\(\d{1,3})*|[a-z](?:, ?[a-z])*)[),/]?|[*†‡]+")
_POWER_BASE = re.compile(r"(?:\b[kcd]?m|\bft|[кс]?м|\b10)$")
_ORDINAL = re.compile(r"[eoa]")
_TURNED_LIGATURE = re.compile("([اآأإ])(ل)")


def runs_of(spans: Sequence[Span], characters: Characters, rules: Sequence[Box]) -> list[Run]:
    """Returns the page's runs, in the order that the file stores them."""
    upright = [rule for rule in rules if rule.height > rule.width]
    groups = _grouped(without_watermarks(without_overprint(spans, characters)), characters)
    groups = _with_justified_lines(_with_late_pieces(groups, characters), characters)
    spacing = SpacedText(characters, groups)
    runs = [_run(group, order, characters, spacing) for order, group in enumerate(_with_late_marks(groups, characters))]
    return [part for run in runs if run.text for part in _parted_by_rules(run, upright)]


def _grouped(spans: Sequence[Span], characters: Characters) -> list[list[Span]]:
    groups: list[list[Span]] = []
    for span in spans:
        if groups and _goes_on(groups[-1], span, characters):
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def _with_late_pieces(groups: list[list[Span]], characters: Characters) -> list[list[Span]]:
    """Some producers paint a line font by font, so that its digits come after all its words."""
    level = [group for group in groups if not group[0].style.angle]
    regrouped: dict[int, list[list[Span]]] = {}
    for line in cluster(level, lambda group: group[0].box.bottom, SAME_BASELINE):
        line.sort(key=lambda group: group[0].box.left)
        touching, reach = list[list[list[Span]]](), float("-inf")
        for group in line:
            if group[0].box.left > reach:
                touching.append([])
            touching[-1].append(group)
            reach = max(reach, group[-1].box.right + TOUCHING * group[-1].style.size)
        for own in (own for own in touching if len(own) > 1):
            spans = sorted((span for group in own for span in group), key=lambda span: span.box.left)
            if not is_right_to_left("".join(characters.letters[span.start : span.end] for span in spans)):
                regrouped |= {id(group): [] for group in own}
                regrouped[id(min(own, key=lambda group: group[0].start))] = _grouped(spans, characters)
    return [own for group in groups for own in regrouped.get(id(group), [group])]


def _with_justified_lines(groups: list[list[Span]], characters: Characters) -> list[list[Span]]:
    """The words of a stretched line stand far apart, but all equally far, which the cells of a row do not."""

    def gap(at: int) -> float:
        a, b = groups[at][-1], groups[at + 1][0]
        is_level = abs(a.box.bottom - b.box.bottom) < 0.1 and not a.style.angle
        return (b.box.left - a.box.right) / a.style.size if is_level else math.inf

    joined, start = [], 0
    while start < len(groups):
        end = start + 1
        while end < len(groups) and 0 < gap(end - 1) < MAX_STRETCH and abs(gap(end - 1) - gap(start)) < SAME_GAP:
            end += 1
        lower = sum(characters.letters[group[0].start].islower() for group in groups[start + 1 : end])
        end = end if end - start > 2 and 2 * lower >= end - start else start + 1
        joined.append([span for group in groups[start:end] for span in group])
        start = end
    return joined


def _goes_on(group: list[Span], span: Span, characters: Characters) -> bool:
    last = group[-1]
    a, b, size = last.box, span.box, max(last.style.size, span.style.size)
    if span.style.angle != last.style.angle:
        return False
    if span.style.angle:
        x, y = characters.origins[span.start] - characters.origins[last.end - 1]
        turn = math.radians(span.style.angle)
        along, across = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
        return bool(abs(across) < 0.3 * size and -0.1 * size < along < 1.6 * size)
    gap = b.left - a.right
    if gap < -0.5 * size:
        if not is_right_to_left("".join(characters.letters[own.start : own.end] for own in (*group[-2:], span))):
            return False
        gap = max(gap, min(own.box.left for own in group) - b.right)
    if gap > RUN_GAP * min(size, 1.6 * min(last.style.size, span.style.size)):
        return False
    is_level = abs(a.bottom - b.bottom) < 0.25 * size
    is_script = min(last.style.size, span.style.size) < 0.88 * size and gap < 0.4 * size
    if not (is_level or (is_script and overlap_y(a, b) > 0.15 * min(a.height, b.height))):
        return False
    before, after = characters.letters[last.end - 1], characters.letters[span.start]
    is_at_number = before.isdigit() or before in ")%" or after.isdigit() or after in "($€£-−–"
    is_stretched = len(group) > 1 and abs(a.left - group[-2].box.right - gap) < SAME_GAP * size
    is_stretched = is_stretched and characters.letters[group[-2].end - 1].isalpha()
    return is_stretched or not (is_at_number and gap > NUMBER_GAP * size)


def _is_raised(span: Span, base: Span) -> bool:
    size = base.style.size
    return span.style.size < 0.9 * size and 0.2 * size < base.box.bottom - span.box.bottom < 0.9 * size


def _with_late_marks(groups: list[list[Span]], characters: Characters) -> list[list[Span]]:
    """Browsers paint a raised mark after the rest of its line."""
    ends = np.array([(group[-1].box.right, group[-1].box.bottom, group[-1].style.size) for group in groups])
    largest_raised, kept = 0.9 * max((group[-1].style.size for group in groups), default=0), []
    for group in groups:
        first = group[0]
        is_short = group[-1].end - first.start < 8 and not first.style.angle
        if (
            is_short
            and first.style.size < largest_raised
            and _NOTE_MARK.fullmatch(characters.letters[first.start : group[-1].end])
        ):
            near = (np.abs(first.box.left - ends[:, 0]) < 0.4 * ends[:, 2]) & (ends[:, 2] > first.style.size)
            bases = (groups[at] for at in np.flatnonzero(near & (np.abs(ends[:, 1] - first.box.bottom) < ends[:, 2])))
            if base := next((own for own in bases if _is_raised(first, own[-1])), None):
                base += group
                continue
        kept.append(group)
    return kept


def _run(group: list[Span], order: int, characters: Characters, spacing: SpacedText) -> Run:
    main = _main_span(group)
    style = main.style
    text, lefts, rights = "", array("d"), array("d")
    for is_raised, spans in _by_level(group, main):
        letters, own_lefts, own_rights = spacing.of(spans)
        if is_raised and letters and (mark := _as_mark(letters.strip(), text)):
            letters, own_lefts, own_rights = mark, own_lefts[:1] * len(mark), own_rights[-1:] * len(mark)
        skip = int(not text and letters[:1] == " ")
        if text.endswith("]") and letters[:1].isalnum() and not is_unspaced(letters[:1]):
            letters, own_lefts, own_rights = " " + letters, own_lefts[:1] + own_lefts, own_lefts[:1] + own_rights
        text, lefts, rights = text + letters[skip:], lefts + own_lefts[skip:], rights + own_rights[skip:]
    box = enclose(span.box for span in group)
    if not text.isascii():
        text = _with_ligatures_turned(text, lefts)
        if in_force()[0].code == "pl":
            text = text.replace("Ŝ", "ż")  # A common PDF printer gives this letter the wrong code.
    count = sum(span.end - span.start for span in group)
    return Run(
        text,
        box if style.angle else Box(box.left, main.box.top, box.right, main.box.bottom),
        angle=style.angle,
        size=style.size,
        bold=sum(span.end - span.start for span in group if span.style.bold) > 0.8 * count,
        italic=style.italic,
        colour=style.colour or BLACK,
        garbled=sum(characters.garbled(span.start, span.end) for span in group),
        order=order,
        content_id=calls.object_content_id(characters.objects[main.start]),
        lefts=() if style.angle else lefts,
        rights=() if style.angle else rights,
    )


def _main_span(group: list[Span]) -> Span:
    """The longest of those in large type."""
    if len(group) == 1:
        return group[0]
    largest = max(span.style.size for span in group)
    return max((span for span in group if span.style.size > 0.8 * largest), key=lambda span: span.end - span.start)


def _by_level(group: list[Span], main: Span) -> Iterator[tuple[bool, list[Span]]]:
    start, is_raised = 0, False
    for at, span in enumerate(group):
        if (raised := not span.style.angle and _is_raised(span, main)) != is_raised:
            yield from [(is_raised, group[start:at])] * (at > start)
            start, is_raised = at, raised
    yield is_raised, group[start:]


def _as_mark(raised: str, before: str) -> str:
    """Run into the text, a footnote's raised number would become a digit of the figure before it."""
    found = _NOTE_MARK.fullmatch(raised)
    is_power = raised in ("2", "3") and _POWER_BASE.search(before)
    if (
        not found
        or not found[1]
        or is_power
        or (_ORDINAL.fullmatch(raised) and re.search(r"(?<![\d.,])\d\d?$", before))
    ):
        return ""
    return f"[{','.join(re.findall('[0-9a-z]+', found[1]))}]"


def _with_ligatures_turned(text: str, lefts: Sequence[float]) -> str:
    """PDFium gives the two letters of the Arabic ligature lam-alef in the wrong order."""

    def turned(found: re.Match[str]) -> str:
        return found[2] + found[1] if abs(lefts[found.start()] - lefts[found.end() - 1]) < 0.5 else found[0]

    return _TURNED_LIGATURE.sub(turned, text)


def _parted_by_rules(run: Run, upright: Sequence[Box]) -> list[Run]:
    left, top, right, bottom = run.box
    middle = (top + bottom) / 2
    for rule in () if run.angle or len(run.text) < 2 else upright:
        if left < rule[0] and rule[2] < right and rule[1] < middle < rule[3] and rule.height > 0.9 * run.size:
            x = rule.center_x
            at = next((at for at, side in enumerate(run.lefts) if side > x - 0.1 * run.size), 0)
            end, start = len(run.text[:at].rstrip()), len(run.text) - len(run.text[at:].lstrip())
            if end and start < len(run.text) and run.rights[end - 1] < min(x + 0.1 * run.size, run.lefts[start] - 0.3):
                return [run.part(0, end), *_parted_by_rules(run.part(start, len(run.text)), upright)]
    return [run]
