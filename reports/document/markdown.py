"""A document as Markdown, with its pictures as files beside it."""

import re
from collections.abc import Iterator
from textwrap import indent
from urllib.parse import quote

from oddsmith.reports.document import (
    Block,
    Command,
    Document,
    Fold,
    Heading,
    Items,
    Nested,
    Paragraph,
    Picture,
    Table,
    Text,
    nested,
    spans,
)


def written(document: Document, stem: str = "") -> str:
    """Return a document as Markdown. Its pictures' files begin with `stem`."""
    parts = [f"# {_text(document.title)}", _text(document.subtitle)]
    parts += [_block(block, stem) for block in document.blocks]
    return "\n\n".join(filter(None, parts)) + "\n"


def files(document: Document, stem: str) -> Iterator[tuple[str, bytes]]:
    """Yield the names and contents of a document's Markdown file and its pictures."""
    yield f"{stem}.md", written(document, stem).encode()
    for block in document.blocks:
        if isinstance(block, Picture):
            yield f"{stem}-{block.name}.png", block.png


def _block(block: Block, stem: str) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case Paragraph(text, look):
            return ("> " if look == "notice" else "") + _text(text)
        case Items(items, look, start):
            return "\n".join(
                _item(f"{n}. " if look else "- ", nested(item), stem)
                for n, item in enumerate(items, start)
            )
        case Table(header, rows, numbers):
            rule = ["---:" if place in numbers else "---" for place in range(len(header))]
            head, *body = ([_text(cell) for cell in row] for row in [header, *rows])
            return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])
        case Command(text):
            return indent(text, "    ")
        case Fold(_, blocks):
            return "\n\n".join(_block(inner, stem) for inner in blocks)
        case Picture(name, alternative):
            return f"![{_text(alternative)}]({quote(f'{stem}-{name}.png')})"


def _item(marker: str, item: Nested, stem: str) -> str:
    inner = (indent(_block(block, stem), " " * len(marker)) for block in item.blocks)
    return "\n\n".join([marker + _text(item.text), *inner])


def _text(text: Text) -> str:
    parts = []
    for span in spans(text):
        if span.style == "code" and not re.search("[`|]", span.text):
            words = f"`{span.text}`"
        else:
            words, stars = _escaped(span.text), {"strong": "**", "em": "*"}.get(span.style, "")
            words = words.replace(core := words.strip(), core and f"{stars}{core}{stars}", 1)
        parts.append(f"[{words}](<{span.link}>)" if span.link else words)
    return "".join(parts)


def _escaped(text: str) -> str:
    """An underscore within a word means nothing, and nor does a tilde by itself."""
    marks = r"[\\`*\[\]<>#|$]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])|~(?=.*~)"
    return re.sub(marks, r"\\\g<0>", text)
