"""HTML that needs no other file, from the templates in `assets`, which escape all text."""

import base64
import re
from collections.abc import Mapping
from typing import Any

import jinja2

from oddsmith.reports.document import Document, Heading, Picture, nested, spans

_FEWEST_FOR_CONTENTS = 8
_DOTS_PER_INCH = 120


def _anchor(heading: str) -> str:
    return "-".join(re.findall(r"\w+", heading.lower()))


def _embedded(picture: Picture) -> dict[str, object]:
    width, height = (round(_DOTS_PER_INCH * side) for side in picture.figure.get_size_inches())
    source = "data:image/png;base64," + base64.b64encode(picture.png).decode()
    return {"alt": picture.alternative, "width": width, "height": height, "src": source}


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
    nested=nested,
    spans=spans,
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
