"""Markdown, read as the HTML that it stands for, since it may hold HTML of its own."""

from markdown_it import MarkdownIt

from tercet.readers.drafts import Contents
from tercet.readers.encoding import decode_text
from tercet.readers.html import LINE_ATTRIBUTE, parse, read_tree
from tercet.readers.source import Source


def read(source: Source) -> Contents:
    # Indented lines are paragraphs far more often than code.
    parser = MarkdownIt("commonmark").enable("table").disable("code")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    tokens = parser.parse(decode_text(source.data, source.charset))
    for token in tokens:
        if token.map and token.nesting == 1:
            token.attrSet(LINE_ATTRIBUTE, token.map[0] + 1)
        elif token.map and token.type == "html_block":
            token.content = token.content.replace("<table", f'<table {LINE_ATTRIBUTE}="{token.map[0] + 1}"')
    return Contents(read_tree(parse(parser.renderer.render(tokens, parser.options, {})), source))
