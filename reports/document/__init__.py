"""A document as plain blocks, which one writer each turns into HTML, PDF and Markdown.

Strings are always text, never markup: each writer escapes them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from matplotlib.figure import Figure

from oddsmith.reports.output.encodings import our_style, small_png


@dataclass(frozen=True)
class Span:
    """A span is some text in one style, which may be a link."""

    text: str
    style: Literal["", "strong", "em", "code"] = ""
    link: str = ""
    file: str = ""
    """This ends the name of a file beside the document, to which it will be a link."""
    fill: str = ""
    """This is the colour of the cell that it stands in, on a page."""


Text = str | Sequence[Span | str]


def spans(text: Text) -> list[Span]:
    """Return any text as a list of spans."""
    return [
        Span(part) if isinstance(part, str) else part
        for part in ([text] if isinstance(text, str) else text)
    ]


def words_of(text: Text) -> str:
    """Return the words of some text, without its styles."""
    return "".join(span.text for span in spans(text))


@dataclass(frozen=True)
class Heading:
    """A heading begins a section."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    """A paragraph is some text, which may be a notice or small print."""

    text: Text
    look: Literal["", "notice", "small"] = ""


@dataclass(frozen=True)
class Items:
    """These are the items of a list."""

    items: Sequence["Text | Nested"]
    look: Literal["", "numbered", "findings"] = ""
    start: int = 1


@dataclass(frozen=True)
class Nested:
    """An item that goes on in blocks of its own, such as another list."""

    text: Text
    blocks: Sequence["Block"]


def nested(item: Text | Nested) -> Nested:
    """Return an item of a list as one that may have blocks of its own."""
    return item if isinstance(item, Nested) else Nested(item, ())


@dataclass(frozen=True)
class Table:
    """A table has a header and rows of text."""

    header: Sequence[str]
    rows: Sequence[Sequence[Text]]
    numbers: Sequence[int] = ()
    """The columns to set flush right."""
    is_grid: bool = False
    """Whether it is a chart's grid of small cells, with the rows' labels in front."""


@dataclass(frozen=True)
class Fold:
    """A fold hides some blocks of a page, until its summary is tapped."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Command:
    """A command is a line to type, which is set as code."""

    text: str


@dataclass(frozen=True)
class Picture:
    """A picture is drawn when a writer first needs it."""

    name: str
    alternative: str
    draw: Callable[[], Figure]
    draw_narrow: Callable[[], Figure] | None = None
    is_page: bool = False
    """Whether it is a sheet with its own title and margins."""
    for_a_phone: Callable[[], Iterable["Block"]] = tuple
    """These blocks take the place of a sheet on a small screen."""

    @cached_property
    def figure(self) -> Figure:
        with our_style():
            return self.draw()

    @cached_property
    def png(self) -> bytes:
        return small_png(self.figure, 170 if self.is_page else 240)


Block = Heading | Paragraph | Items | Table | Command | Picture | Fold


@dataclass(frozen=True)
class Document:
    """A document has a title and blocks."""

    title: str
    subtitle: str
    blocks: Sequence[Block]
