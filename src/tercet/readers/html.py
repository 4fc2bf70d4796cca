"""HTML pages. `html_page` tells the article from what surrounds it."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from urllib.parse import unquote, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tercet.document import Location
from tercet.errors import ReadError
from tercet.language.layout import is_note
from tercet.language.text import tidy
from tercet.readers import html_page
from tercet.readers.drafts import (
    NOWHERE,
    CellDraft,
    Contents,
    Draft,
    FigureDraft,
    TableDraft,
    TextDraft,
    VisualDraft,
    leading_space,
)
from tercet.readers.encoding import decode_text
from tercet.readers.source import Source

LINE_ATTRIBUTE = "data-tercet-line"
MAX_SPAN = 1000
MAX_ICON = 80
"""Pixels, as the markup declares them."""
MIN_DRAWING_LABELS = 3
_BLOCKS = {
    "address", "article", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt", "fieldset",
    "figcaption", "figure", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p", "pre",
    "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_NOT_TEXT = ["script", "style", "template", "select", "button", "textarea", "iframe", "rt"]
_RAISED = str.maketrans("23", "²³")
_INDENT = re.compile(r"(?:padding-left|margin-left|text-indent)\s*:\s*(\d+(?:\.\d+)?)(r?em|px|pt)")
_PROMINENT = re.compile(r"text-align\s*:\s*center|font-weight\s*:\s*(?:bold|[6-9]00)")


def read(source: Source) -> Contents:
    tree = parse(decode_text(source.data, source.charset))
    title = html_page.page_title(tree)
    if source.url and (base := tree.css_first("base[href]")):
        for image in tree.css("img[src]"):
            image.attrs["src"] = urljoin(base.attributes["href"] or "", image.attributes["src"])
    html_page.remove_furniture(tree)
    return Contents(html_page.article(read_tree(tree, source), title))


def parse(markup: str) -> LexborHTMLParser:
    tree = LexborHTMLParser(markup)
    tree.strip_tags(_NOT_TEXT)
    return tree


def read_tree(tree: LexborHTMLParser, source: Source) -> list[Draft]:
    walker = _Walker(source)
    if tree.body:
        walker.visit(tree.body, prominent=False)
    return walker.drafts


@dataclass
class _Walker:
    source: Source
    drafts: list[Draft] = field(default_factory=list)
    runs: list[tuple[str, bool]] = field(default_factory=list)
    """The open paragraph's pieces, and whether each is prominent."""
    location: Location = NOWHERE

    def visit(self, node: LexborNode, prominent: bool) -> None:
        tag = node.tag or ""
        if node.is_text_node or _is_raised(node):
            self.runs.append((_text_of(node), prominent))
        elif tag == "br":
            self.close()
        elif tag == "img":
            self.add_image(node)
        elif tag == "svg":
            self.add_drawing(node)
        elif node.is_element_node:
            self.visit_element(node, tag, prominent)

    def visit_element(self, node: LexborNode, tag: str, prominent: bool) -> None:
        if tag in _BLOCKS:
            self.close()
            self.location = _line_of(node) or self.location
        if tag == "table" and html_page.is_data_table(node):
            self.drafts.append(_table(node, self.location))
            for image in node.css("img"):
                self.add_image(image)
            return
        start = len(self.drafts)
        for child in node.iter(include_text=True):
            self.visit(child, prominent or _is_prominent(node))
        if tag in _BLOCKS:
            self.close(int(tag[1]) if re.fullmatch(r"h\d", tag) else None)
        if tag == "figure":
            self.take_caption(node, start)

    def close(self, level: int | None = None) -> None:
        if text := tidy("".join(piece for piece, _ in self.runs)):
            prominent = all(stands_out for piece, stands_out in self.runs if piece.strip())
            self.drafts.append(TextDraft(text, self.location, level, prominent))
        self.runs = []

    def add_image(self, node: LexborNode) -> None:
        given = node.attributes
        reference = next(
            (link for name in ("data-src", "data-original", "src") if (link := given.get(name))), ""
        ).strip()
        sides = [int(side) for name in ("width", "height") if (side := given.get(name) or "").isdecimal()]
        if not reference or min(sides, default=MAX_ICON) < MAX_ICON:
            return
        self.close()
        name = "inline image" if reference.startswith("data:") else unquote(reference)
        figure = FigureDraft(name, description=tidy(given.get("alt") or ""), location=self.location)
        try:
            figure.data = self.source.fetch_linked(reference)
        except ReadError as error:
            figure.problem = str(error)
        self.drafts.append(figure)

    def add_drawing(self, node: LexborNode) -> None:
        """An inline SVG without several labels is an icon."""
        if len(node.css("text")) >= MIN_DRAWING_LABELS:
            self.close()
            node.attrs["xmlns"] = "http://www.w3.org/2000/svg"
            node.attrs["xmlns:xlink"] = "http://www.w3.org/1999/xlink"
            markup = (node.html or "").replace("&nbsp;", " ")
            self.drafts.append(FigureDraft("inline SVG", markup.encode(), location=self.location))

    def take_caption(self, figure: LexborNode, start: int) -> None:
        node = figure.css_first("figcaption")
        text = tidy(_text_of(node)) if node else ""
        inside = self.drafts[start:]
        visuals = [draft for draft in inside if isinstance(draft, VisualDraft)]
        if text and visuals and not is_note(text):
            for visual in visuals:
                visual.caption = visual.caption or text
            self.drafts[start:] = [
                draft for draft in inside if not (isinstance(draft, TextDraft) and draft.text in text)
            ]


def _line_of(node: LexborNode) -> Location | None:
    line = node.attributes.get(LINE_ATTRIBUTE)
    return Location(anchor=f"line {line}") if line else None


def _is_prominent(node: LexborNode) -> bool:
    given = node.attributes
    return (
        node.tag in ("b", "strong", "center")
        or given.get("align") == "center"
        or bool(_PROMINENT.search(given.get("style") or ""))
    )


def _is_raised(node: LexborNode) -> bool:
    return node.tag == "sup" or (
        node.tag == "span" and bool(re.search(r"vertical-align:\s*super", node.attributes.get("style") or ""))
    )


def _text_of(node: LexborNode) -> str:
    """Inline pieces join without a space, because a change of font may fall inside a word or a number."""
    if node.is_text_node:
        return re.sub(r"[ \t\r\n]+", " ", node.text_content or "")
    if _is_raised(node):
        raised = node.text(strip=True)
        before = node.prev.text(strip=True) if node.prev else "m"
        if raised in ("2", "3") and before.endswith(("m", "米")):
            return raised.translate(_RAISED)
        # Run into the text, a footnote's number would become a digit of the figure before it.
        return f"[{raised}]" if raised.isdecimal() else raised
    inner = "" if node.tag == "svg" else "".join(map(_text_of, node.iter(include_text=True)))
    return f" {inner} " if node.tag in _BLOCKS or node.tag == "br" else inner


def _table(node: LexborNode, location: Location) -> TableDraft:
    rows = node.css("tr")
    cells = []
    busy_until: dict[int, int] = {}
    header_rows = 0
    for row, element in enumerate(rows):
        column, place = 0, _line_of(element)
        own = [child for child in element.iter() if child.tag in ("td", "th")]
        for cell in own:
            while busy_until.get(column, 0) > row:
                column += 1
            height, width = min(_span(cell, "rowspan"), len(rows) - row), _span(cell, "colspan")
            text = _text_of(cell).lstrip(" ")
            cells.append(
                CellDraft(row, column, text, height, width, _indent(cell, text) if column < 2 else 0, location=place)
            )
            busy_until.update(dict.fromkeys(range(column, column + width), row + height))
            column += width
        in_head = element.parent is not None and element.parent.tag == "thead"
        header_rows += header_rows == row and (in_head or all(cell.tag == "th" for cell in own))
    caption = node.css_first("caption")
    return TableDraft(
        _with_signs_joined(cells),
        header_rows or None,
        location=location,
        caption=tidy(_text_of(caption)) if caption else "",
    )


def _with_signs_joined(cells: list[CellDraft]) -> list[CellDraft]:
    """Financial filings set `$`, `)` and `%` in cells of their own, to line the digits up."""
    for left, right in pairwise(cells):
        before, after = left.text.strip(), right.text.strip()
        if left.row == right.row and before in ("$", "€", "£") and after[:1] in "(0123456789" and after:
            left.text, right.text = "", before + after
        elif left.row == right.row and after in (")", "%", ")%", "%)") and before[-1:].isdigit() and left.column > 0:
            left.text, right.text = before + after, ""
    return cells


def _span(cell: LexborNode, name: str) -> int:
    digits = re.match(r"\s*(\d{1,9})", cell.attributes.get(name) or "")
    return min(max(int(digits[1]), 1), MAX_SPAN) if digits else 1


def _indent(cell: LexborNode, text: str) -> float:
    styles = [node.attributes.get("style") or "" for node in (cell, cell.css_first("p, div")) if node]
    per_space = {"px": 8, "pt": 6, "em": 0.5, "rem": 0.5}
    return leading_space(text) + sum(
        round(float(size) / per_space[unit]) for size, unit in _INDENT.findall(" ".join(styles))
    )
