"""HTML that needs no other file, from the templates in `assets`, which escape all text."""

import base64
import re
from collections.abc import Mapping
from typing import Any

import jinja2

from oddsmith.reports.document import Document, Heading, Picture, Table, nested, spans, words_of

_FEWEST_FOR_CONTENTS = 8
_DOTS_PER_INCH, _NARROWEST_TEXT = 120, 14
_ROOM = {"widest": 92, "wider": 72, "wide": 46}
"""So many letters fit across the page, a tablet and a phone."""


def _anchor(heading: str) -> str:
    return "-".join(re.findall(r"\w+", heading.lower()))


def _embedded(picture: Picture) -> dict[str, object]:
    width, height = (round(_DOTS_PER_INCH * side) for side in picture.figure.get_size_inches())
    source = "data:image/png;base64," + base64.b64encode(picture.png).decode()
    return {"alt": picture.alternative, "width": width, "height": height, "src": source}


def _narrow(picture: Picture) -> dict[str, object]:
    assert picture.draw_narrow
    found = _embedded(Picture(picture.name, "", picture.draw_narrow))
    return {"width": found["width"], "height": found["height"], "srcset": found["src"]}


def _squeeze(table: Table) -> str:
    """Return the class that says on which screens a table has no room, and is set row by row."""
    letters = 0
    for place, name in enumerate(table.header):
        cells = [words_of(row[place]) for row in table.rows]
        unbroken = cells if place in table.numbers else " ".join(cells).split()
        # A sentence in a column that is one word wide cannot be read either.
        least = min(max(map(len, cells), default=0), _NARROWEST_TEXT)
        letters += 2 + max(least, *map(len, [*name.split(), *unbroken, ""]))
    return next((kind for kind, most in _ROOM.items() if letters > most), "")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("oddsmith.reports", "assets"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    anchor=_anchor,
    embedded=_embedded,
    narrow=_narrow,
    squeeze=_squeeze,
    nested=nested,
    spans=spans,
    words_of=words_of,
    kind=lambda block: type(block).__name__,
)


def rendered(template: str, **values: Any) -> str:
    """Fill in one of the templates."""
    return _TEMPLATES.get_template(template).render(values)


def written(document: Document, links: Mapping[str, str] | None = None) -> bytes:
    """Return a document as a page. A link with no address stands for the page itself."""
    sections = [one for one in document.blocks if isinstance(one, Heading) and one.level == 2]
    contents = sections[1:] if len(sections) >= _FEWEST_FOR_CONTENTS else []
    return rendered("document.html", **vars(document), links=links, contents=contents).encode()
