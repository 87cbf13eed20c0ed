"""A document as a PDF. ReportLab sets the text, and pypdf lays matplotlib's own drawings in."""

import functools
import io
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
from pypdf import PdfReader, PdfWriter, Transformation
from reportlab import platypus
from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont, registerFontFamily, stringWidth
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from oddsmith.reports.document import (
    Block,
    Command,
    Document,
    Heading,
    Items,
    Paragraph,
    Picture,
    Span,
    Table,
    Text,
    nested,
    spans,
    words_of,
)
from oddsmith.reports.output import fonts
from oddsmith.reports.output.encodings import picture_of
from oddsmith.reports.pictures.page import INK, SOFT_INK, STRONG
from oddsmith.reports.pictures.page import MARGIN as SHEET_MARGIN

_PLAIN, _BOLD, _MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"
_ITALIC = "DejaVuSans-Oblique"
_TAGS = {
    "": "{}",
    "strong": "<b>{}</b>",
    "em": "<i>{}</i>",
    "code": f'<font name="{_MONO}">{{}}</font>',
}
_INCH, _MARGIN, _CELL_PADDING, _PLOT_SCALE = 72, 54, 5, 0.85
_SHORT_TABLE, _SHORT_CELL = 8, 40
_RULE, _TINT = HexColor("#d5d9dc"), HexColor("#f1f5f8")


def _style(size: float, before: float = 0, after: float = 6, **more: Any) -> ParagraphStyle:
    usual: dict[str, Any] = {
        "fontName": _PLAIN,
        "bulletFontName": _PLAIN,
        "textColor": HexColor(INK),
        "allowWidows": 0,
    }
    return ParagraphStyle(
        "",
        fontSize=size,
        bulletFontSize=size,
        leading=1.42 * size,
        spaceBefore=before,
        spaceAfter=after,
        **usual | more,
    )


_TITLE, _SUBTITLE = _style(20, fontName=_BOLD, after=2), _style(11, textColor=HexColor(SOFT_INK))
_HEADINGS = {
    2: _style(13, 18, 5, fontName=_BOLD, textColor=HexColor(STRONG), keepWithNext=1),
    3: _style(10.5, 10, 3, fontName=_BOLD, keepWithNext=1),
    4: _style(9.5, 8, 2, fontName=_BOLD, textColor=HexColor(SOFT_INK), keepWithNext=1),
}
_BOXED = {"backColor": _TINT, "borderPadding": 6, "leftIndent": 6, "rightIndent": 6}
_PARAGRAPHS = {
    "": _style(9.5),
    "notice": _style(9, 10, 12, **_BOXED),
    "small": _style(7.5, textColor=HexColor(SOFT_INK)),
}
_ITEM, _FINDING = _style(9.5, after=3, leftIndent=18), _style(10.5, after=7, leftIndent=20)
_COMMAND = _style(8.5, 8, 12, fontName=_MONO, **_BOXED)
_CELL, _NUMBER = _style(8), _style(8, alignment=2)

Placed = tuple[int, float, float, float, Picture]
"""A page's number from 0, the bottom left corner, and the scale."""


class _Room(platypus.Flowable):
    """Keeps room for a picture, and notes where that was."""

    def __init__(self, picture: Picture, most: tuple[float, float], placed: list[Placed]) -> None:
        super().__init__()
        # A sheet brings its own margins, which may lie in the page's.
        self._trim = SHEET_MARGIN * _INCH * 0.8 * picture.is_page
        width, height = picture.figure.get_size_inches() * _INCH - 2 * self._trim
        self._scale = min(1 if picture.is_page else _PLOT_SCALE, most[0] / width, most[1] / height)
        self.width, self.height = self._scale * width, self._scale * height
        self._picture, self._placed = picture, placed
        self.spaceBefore = self.spaceAfter = 12 if picture.is_page else 4

    def draw(self) -> None:
        x, y = self.canv.absolutePosition(*[-self._trim * self._scale] * 2)
        self._placed.append((self.canv.getPageNumber() - 1, x, y, self._scale, self._picture))


class _Template(platypus.SimpleDocTemplate):
    def afterFlowable(self, flowable: platypus.Flowable) -> None:
        if isinstance(flowable, platypus.Paragraph) and flowable.style is _HEADINGS[2]:
            key = f"{self.page}-{id(flowable)}"
            self.canv.bookmarkPage(key)
            self.canv.addOutlineEntry(flowable.getPlainText(), key)


def written(document: Document, paper: tuple[float, float]) -> bytes:
    """Return a document as a PDF, for paper of this size in inches."""
    _register_fonts()
    content, placed = io.BytesIO(), list[Placed]()
    # A frame pads its content by 6 points.
    edge = _MARGIN - 6
    template = _Template(
        content,
        pagesize=(paper[0] * _INCH, paper[1] * _INCH),
        title=document.title,
        author="",
        subject=document.subtitle,
        creator="Oddsmith",
        lang="en",
        invariant=True,
        initialFontName=_PLAIN,
        leftMargin=edge,
        rightMargin=edge,
        topMargin=edge,
        bottomMargin=edge,
    )
    room = template.width - 12, template.height - 90

    def footer(canvas: Any, _: object) -> None:
        canvas.setFont(_PLAIN, 7.5)
        canvas.setFillColor(HexColor(SOFT_INK))
        title = _paragraph(document.title[:90], _PARAGRAPHS["small"])
        title.wrapOn(canvas, *room)
        title.drawOn(canvas, _MARGIN, _MARGIN / 2 - 3)
        canvas.drawRightString(_MARGIN + room[0], _MARGIN / 2, str(canvas.getPageNumber()))

    story: list[platypus.Flowable] = [
        _paragraph(document.title, _TITLE),
        _paragraph(document.subtitle, _SUBTITLE),
    ]
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=True):
        story += _flowables(block, room, placed)
        if isinstance(block, Paragraph) and _stays_whole(following):
            story[-1].keepWithNext = True
    template.build(story, onFirstPage=footer, onLaterPages=footer)

    whole, result = PdfWriter(clone_from=content), io.BytesIO()
    for page, x, y, scale, picture in placed:
        drawing = PdfReader(io.BytesIO(picture_of(picture.figure, "pdf"))).pages[0]
        whole.pages[page].merge_transformed_page(
            drawing, Transformation().scale(scale).translate(x, y), over=False
        )
    for sheet in whole.pages:
        sheet.compress_content_streams()
    whole.compress_identical_objects()
    whole.write(result)
    return result.getvalue()


def _stays_whole(block: Block | None) -> bool:
    if isinstance(block, Table):
        is_brief = all(len(words_of(cell)) < _SHORT_CELL for row in block.rows for cell in row)
        return len(block.rows) < _SHORT_TABLE * (1 + is_brief)
    return isinstance(block, Picture)


@functools.cache
def _register_fonts() -> None:
    """Those that come with matplotlib, so the text matches the figures."""
    for name in _PLAIN, _BOLD, _ITALIC, _MONO:
        registerFont(TTFont(name, Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")))
    registerFontFamily(_PLAIN, _PLAIN, _BOLD, _ITALIC, _BOLD)


def _flowables(
    block: Block, room: tuple[float, float], placed: list[Placed]
) -> Iterator[platypus.Flowable]:
    match block:
        case Heading(text, level):
            yield _paragraph(text, _HEADINGS[level])
        case Paragraph(text, look):
            yield _paragraph(text, _PARAGRAPHS[look])
        case Items(items, look, start):
            style = _FINDING if look == "findings" else _ITEM
            for number, item in enumerate(map(nested, items), start):
                yield _paragraph(item.text, style, f"{number}." if look else "•")
                for inner in item.blocks:
                    yield platypus.Indenter(style.leftIndent)
                    yield from _flowables(inner, (room[0] - style.leftIndent, room[1]), placed)
                    yield platypus.Indenter(-style.leftIndent)
            yield platypus.Spacer(0, 4)
        case Table():
            yield _table(block, room[0])
        case Command(text):
            lines = (
                line.lstrip().rjust(len(line), "\N{NO-BREAK SPACE}") for line in text.split("\n")
            )
            yield platypus.Paragraph("<br/>".join(map(_escaped, lines)), _COMMAND)
        case Picture():
            yield _Room(block, room, placed)


def _paragraph(text: Text, style: ParagraphStyle, bullet: str | None = None) -> platypus.Paragraph:
    def markup(span: Span) -> str:
        words = _TAGS[span.style].format(_escaped(span.text))
        link = f'<a href="{escape(span.link)}" color="{STRONG}"><u>{words}</u></a>'
        return link if span.link else words

    return platypus.Paragraph("".join(map(markup, spans(text))), style, bullet)


def _escaped(text: str) -> str:
    def letter(one: str) -> str:
        if not fonts.is_lacking(one):
            return escape(one, quote=False)
        if name := next(filter(None, map(_embedded, fonts.files_with(one))), None):
            return f'<font name="{name}">{one}</font>'
        fonts.say_missing([one])
        return "□"

    return "".join(map(letter, fonts.visible(text)))


@functools.cache
def _embedded(file: str) -> str | None:
    """The font's name, unless it is of a kind that ReportLab cannot use."""
    try:
        registerFont(TTFont(name := f"extra-{Path(file).stem}", file))
    except TTFError:
        return None
    return name


def _table(table: Table, room: float) -> platypus.Table:
    def width(words: str, font: str) -> float:
        return 1.06 * stringWidth(words, font, _CELL.fontSize) + 2 * _CELL_PADDING

    wanted, least = [], []
    for place, name in enumerate(table.header):
        cells = [words_of(row[place]) for row in table.rows]
        words = [width(word, _BOLD) for cell in [name, *cells] for word in cell.split()]
        least.append(min(room / 3, max(words, default=width(" ", _BOLD))))
        wanted.append(max(least[-1], width(name, _BOLD), *(width(cell, _PLAIN) for cell in cells)))
    # Columns that are too wide together give up the same part of what they can spare.
    squeeze = min(1, max(0, sum(wanted) - room) / (sum(wanted) - sum(least) or 1))
    widths = [most - squeeze * (most - fewest) for most, fewest in zip(wanted, least, strict=True)]
    header: list[Text] = [[Span(name, "strong")] for name in table.header]
    rows = [
        [
            _paragraph(cell, _NUMBER if place in table.numbers else _CELL)
            for place, cell in enumerate(row)
        ]
        for row in [header, *table.rows]
    ]
    everywhere = (0, 0), (-1, -1)
    style: list[Any] = [
        ("FONTNAME", *everywhere, _PLAIN),
        ("VALIGN", *everywhere, "TOP"),
        ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
        ("LINEBELOW", *everywhere, 0.4, _RULE),
        ("LINEBELOW", (0, 0), (-1, 0), 0.8, HexColor(INK)),
        *((side, *everywhere, _CELL_PADDING) for side in ("LEFTPADDING", "RIGHTPADDING")),
        *([("NOSPLIT", *everywhere)] if _stays_whole(table) else []),
    ]
    scale = min(1, room / sum(widths))
    return platypus.Table(
        rows,
        [scale * one for one in widths],
        style=style,
        repeatRows=1,
        hAlign="LEFT",
        spaceBefore=4,
        spaceAfter=8,
    )
