"""A document as one HTML file that needs nothing else."""

import base64
import re
from collections.abc import Mapping
from html import escape
from importlib.resources import files

from oddsmith.reports.document import (
    Block,
    Command,
    Document,
    Heading,
    Items,
    Paragraph,
    Picture,
    Table,
    Text,
    nested,
    spans,
)

_FEWEST_FOR_CONTENTS = 8


def asset(name: str) -> str:
    return (files("oddsmith.reports") / "assets" / name).read_text(encoding="utf-8")


def page(
    title: str, subtitle: str, body: str, links: Mapping[str, str] | None = None, style: str = ""
) -> bytes:
    """`body` is HTML. A link with no address is the page itself."""
    tabs = "".join(
        f'<a href="{escape(address)}">{escape(name)}</a>'
        if address
        else f'<span aria-current="page">{escape(name)}</span>'
        for name, address in (links or {}).items()
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="Oddsmith">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>
{asset("page.css")}{style}</style>
</head>
<body>
{tabs and f'<nav class="tabs" aria-label="Site">{tabs}</nav>'}
<main>
<header><h1>{escape(title)}</h1><p>{escape(subtitle)}</p></header>
{body}
</main>
</body>
</html>
""".encode()


def written(document: Document, links: Mapping[str, str] | None = None) -> bytes:
    parts = [block(one) for one in document.blocks]
    sections = {
        n: one.text
        for n, one in enumerate(document.blocks)
        if isinstance(one, Heading) and one.level == 2
    }
    if len(sections) >= _FEWEST_FOR_CONTENTS:
        _, *later = sections
        items = "".join(
            f'<li><a href="#{_anchor(sections[n])}">{escape(sections[n])}</a></li>' for n in later
        )
        parts.insert(
            later[0], f'<nav class="contents" aria-label="Contents"><ul>{items}</ul></nav>'
        )
    return page(document.title, document.subtitle, "\n".join(parts), links)


def block(one: Block) -> str:
    match one:
        case Heading(words, level):
            anchor = f' id="{_anchor(words)}"' if level == 2 else ""
            return f"<h{level}{anchor}>{escape(words)}</h{level}>"
        case Paragraph(words, look):
            return f"<p{_class(look)}>{text(words)}</p>"
        case Items(items, look, start):
            tag, first = "ol" if look else "ul", "" if start == 1 else f' start="{start}"'
            parts = (
                text(item.text) + "".join(map(block, item.blocks)) for item in map(nested, items)
            )
            listed = "".join(f"<li>{part}</li>" for part in parts)
            return f"<{tag}{_class(look)}{first}>{listed}</{tag}>"
        case Table():
            return scrolling(table(one), "Table of " + ", ".join(filter(None, one.header)))
        case Command(words):
            return f"<pre><code>{escape(words)}</code></pre>"
        case Picture():
            width, height = (round(120 * side) for side in one.figure.get_size_inches())
            source = "data:image/png;base64," + base64.b64encode(one.png).decode()
            image = (
                f'<img alt="{escape(one.alternative)}" width="{width}" height="{height}" '
                f'src="{source}">'
            )
            if one.is_page:
                return f'<figure class="sheet">{scrolling(image, "Chart")}</figure>'
            return f"<figure>{image}</figure>"


def scrolling(content: str, name: str) -> str:
    """What may be wider than a phone scrolls by itself, also from the keyboard."""
    return (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{escape(name)}">{content}</div>'
    )


def table(one: Table) -> str:
    looks = [_class("number" if place in one.numbers else "") for place in range(len(one.header))]
    head = "".join(
        f'<th scope="col"{look}>{escape(name)}</th>'
        for name, look in zip(one.header, looks, strict=True)
    )
    rows = (
        "".join(f"<td{look}>{text(cell)}</td>" for cell, look in zip(row, looks, strict=True))
        for row in one.rows
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def text(words: Text) -> str:
    parts = []
    for span in spans(words):
        part = (
            f"<{span.style}>{escape(span.text)}</{span.style}>" if span.style else escape(span.text)
        )
        parts.append(f'<a href="{escape(span.link)}">{part}</a>' if span.link else part)
    return "".join(parts)


def _class(name: str) -> str:
    return name and f' class="{name}"'


def _anchor(heading: str) -> str:
    return "-".join(re.findall(r"\w+", heading.lower()))
