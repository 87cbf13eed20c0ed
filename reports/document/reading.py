"""The blocks of a game's rules, which are written in Markdown."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from reports.document import Block, Items, Paragraph, Span, Table


def blocks_of(markdown: str) -> Iterator[Block]:
    for node in SyntaxTreeNode(MarkdownIt().enable("table").parse(markdown)).children:
        if node.type.endswith("_list"):
            look = "numbered" if node.type == "ordered_list" else ""
            yield Items([_spans(item) for item in node.children], look)  # type: ignore[arg-type]
        elif node.type == "table":
            header, *rows = (
                [_spans(cell) for cell in row.children] for row in node.walk() if row.type == "tr"
            )
            yield Table(["".join(span.text for span in cell) for cell in header], rows)
        else:
            yield Paragraph(_spans(node))


def _spans(node: SyntaxTreeNode, strong: bool = False) -> list[Span]:
    if node.children:
        return [
            span
            for child in node.children
            for span in _spans(child, strong or node.type == "strong")
        ]
    if node.type == "code_inline":
        return [Span(node.content, "code")]
    return [Span(" " if node.type.endswith("break") else node.content, "strong" if strong else "")]
