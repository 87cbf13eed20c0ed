"""The blocks of a game's rules, which are written in Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from oddsmith.reports.document import (
    Block,
    Command,
    Heading,
    Items,
    Nested,
    Paragraph,
    Span,
    Table,
    words_of,
)


def blocks_of(markdown: str) -> Iterator[Block]:
    """Read Markdown as blocks. Its headings go below that of a section. HTML in it is text."""
    reader = MarkdownIt(options_update={"html": False}).enable("table")
    tree = SyntaxTreeNode(reader.parse(markdown))
    top = min((node.tag for node in tree.walk() if node.type == "heading"), default="")
    return _blocks(tree.children, top)


def _blocks(nodes: Sequence[SyntaxTreeNode], top: str) -> Iterator[Block]:
    for node in nodes:
        match node.type:
            case "bullet_list" | "ordered_list":
                items = [_item(item, top) for item in node.children]
                start = int(node.attrs.get("start", 1))
                yield Items(items, "numbered" if node.type == "ordered_list" else "", start)
            case "table":
                header, *rows = (
                    [_spans(cell) for cell in row.children]
                    for row in node.walk()
                    if row.type == "tr"
                )
                yield Table([words_of(cell) for cell in header], rows)
            case "heading":
                yield Heading(words_of(_spans(node)), 3 if node.tag == top else 4)
            case "fence" | "code_block":
                yield Command(node.content.rstrip("\n"))
            case "blockquote":
                for block in _blocks(node.children, top):
                    yield replace(block, look="notice") if isinstance(block, Paragraph) else block
            case "paragraph":
                yield Paragraph(_spans(node))


def _item(node: SyntaxTreeNode, top: str) -> Nested:
    blocks = list(_blocks(node.children, top))
    if blocks and isinstance(first := blocks[0], Paragraph):
        return Nested(first.text, blocks[1:])
    return Nested("", blocks)


def _spans(node: SyntaxTreeNode, around: Span | None = None) -> list[Span]:
    around = around or Span("")
    if node.type in ("strong", "em") and around.style != "strong":
        around = replace(around, style=node.type)  # type: ignore[arg-type]
    # A path would lead nowhere from the report, and a script must not run.
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    if re.match("https?://|mailto:", address, re.IGNORECASE):
        around = replace(around, link=address)
    if node.children:
        return [span for child in node.children for span in _spans(child, around)]
    if node.type == "code_inline":
        return [replace(around, text=node.content, style="code")]
    text = " " if node.type.endswith("break") else node.content
    return [replace(around, text=text)] if text else []
