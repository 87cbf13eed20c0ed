"""A document as Markdown, with its pictures as files beside it."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from reports.document import (
    Block,
    Command,
    Document,
    Heading,
    Items,
    Paragraph,
    Picture,
    Table,
    Text,
    spans,
)
from reports.markdown import plain


def files(document: Document, stem: str) -> Iterator[tuple[str, bytes]]:
    parts = [f"# {_text(document.title)}", _text(document.subtitle)]
    parts += [_block(block, stem) for block in document.blocks]
    yield f"{stem}.md", ("\n\n".join(parts) + "\n").encode()
    for block in document.blocks:
        if isinstance(block, Picture):
            yield f"{stem}-{block.name}.png", block.png


def _block(block: Block, stem: str) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case Paragraph(text, look):
            return "> " * (look == "notice") + _text(text)
        case Items(items, look):
            return "\n".join(
                f"{f'{n}.' if look else '-'} {_text(item)}" for n, item in enumerate(items, 1)
            )
        case Table(header, rows, numbers):
            rule = ["---:" if place in numbers else "---" for place in range(len(header))]
            head, *body = ([_text(cell) for cell in row] for row in [header, *rows])
            return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])
        case Command(text):
            return f"    {text}"
        case Picture(name, alternative):
            return f"![{_text(alternative)}]({quote(f'{stem}-{name}.png')})"


def _text(text: Text) -> str:
    parts = []
    for span in spans(text):
        if span.style == "code" and not re.search("[`|]", span.text):
            parts.append(f"`{span.text}`")
        else:
            words = plain(span.text)
            parts.append(f"**{words}**" if span.style == "strong" and words.strip() else words)
    return "".join(parts)
