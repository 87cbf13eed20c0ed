"""The pocket card, on paper and as a page for a phone."""

import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
import typst
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread

from oddsmith.analysis.charts.cards.printed import Blunders, Card
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.reports.charts import captions
from oddsmith.reports.charts.card_colours import colours_of
from oddsmith.reports.charts.chart import Chart
from oddsmith.reports.document import Block, Document, Heading, Items, Paragraph, Span, Table, html
from oddsmith.reports.output import fonts
from oddsmith.reports.output.destinations import CARD_FORMATS, PAPERS
from oddsmith.reports.output.numbers import difference, gap
from oddsmith.reports.pictures.page import require_axes, root_of
from oddsmith.solver.language.guide.sections import Panel, Section
from oddsmith.solver.language.rules.settings import as_told

_DOTS_PER_INCH = 200


class PocketCard(Chart):
    """A pocket card is a chart that also has a page for a phone."""

    _formats = CARD_FORMATS

    def __init__(self, card: Card, title: str | None = None, paper: str = "a4") -> None:
        self._card, self._paper = card, PAPERS[paper]
        subject = card.subject
        name = captions.subtitle(subject)
        self._subtitle = "Pocket card · " + (name if title else name.partition(" · ")[2])
        rows = (row for section in card.sections for row in _rows(section))
        table = pd.DataFrame(rows, columns=["chart", "panel", "row", "column", "mark", "action"])
        self._describe(
            "card", title or subject.game_title, subject.caveats, table, card.accuracy, card.cost
        )
        self.blunders, self.blunder_size = card.blunders.chance, card.blunders.size
        self.exploited, self.costs_in_words = card.exploited, self._costs()

    def _costs(self) -> str:
        card, unit = self._card, self._card.subject.goal.unit
        each = card.span
        cost = f"Against best play, this card costs {gap(card.cost, unit, card.accuracy)}"
        cost += " of your chance to win" if card.subject.goal.is_share else f" a {each}"
        cost += ", on average over the seats." if card.costs[1:] else "."
        if card.exploited is not None:
            cost += (
                " An opponent who knows that you follow it can gain "
                f"{gap(card.exploited, unit, card.accuracy)} a {each}."
            )
        blunders = card.blunders
        size = difference(blunders.size, unit)
        errs = f"It makes a mistake of over {size} in {_share(blunders)} of {each}s."
        return f"{card.accuracy.worded(cost)} {errs}"

    @property
    def _notes(self) -> list[str]:
        return [self.costs_in_words, *self.notes]

    @property
    def _small_print(self) -> list[str]:
        settings, accuracy = captions.small_print(self._card.subject, self._card.accuracy)
        told = as_told(settings.partition(" ")[2])
        return [f"{self._card.credit} Card by Oddsmith.".strip(), f"Settings: {told}. {accuracy}."]

    def _plain(self) -> dict[str, Any]:
        """Return what the templates for paper and for a phone print."""
        card = self._card
        return {
            "title": self.title,
            "subtitle": self._subtitle,
            "how": card.how,
            "sections": [
                asdict(one) | {"colours": colours_of(one, card.sections)} for one in card.sections
            ],
            "example": card.example,
            "notes": self._notes,
            "small_print": self._small_print,
        }

    def _typeset(self, kind: Any) -> bytes:
        """A picture has both sides of the card, one above the other."""
        words = fonts.visible(json.dumps(self._plain(), ensure_ascii=False))
        files = (
            file for one in {*words} if fonts.is_lacking(one) for file in fonts.files_with(one)
        )
        folders = {
            Path(matplotlib.get_data_path(), "fonts", "ttf"),
            *(Path(one).parent for one in files),
        }
        sheet = {"paper": self._paper, "fonts": fonts.families_for(words)}
        plain = json.loads(words) | sheet | {"is_one_picture": kind != "pdf"}
        return typst.compile(  # type: ignore[misc]
            resources.files("oddsmith.reports").joinpath("assets/card.typ").read_bytes(),
            font_paths=sorted(map(str, folders)),
            ignore_system_fonts=True,
            format=kind,
            ppi=_DOTS_PER_INCH,
            sys_inputs={"card": json.dumps(plain)},
        )

    def figure(self, ax: Axes | None = None) -> Figure:
        """A new matplotlib figure with a picture of the card; or given `ax`, it goes there."""
        require_axes(ax)
        pixels = imread(io.BytesIO(self._typeset("png")))
        inches = pixels.shape[1] / _DOTS_PER_INCH, pixels.shape[0] / _DOTS_PER_INCH
        axes = ax or Figure(inches).add_axes((0, 0, 1, 1))
        axes.imshow(pixels)
        axes.set_axis_off()
        return root_of(axes)

    def _document(self) -> Document:
        card = self._card
        blocks: list[Block] = [Paragraph(card.how)] if card.how else []
        for number, section in enumerate(card.sections):
            if section.is_overleaf > card.sections[number - 1].is_overleaf:
                blocks.append(Paragraph([Span("The back of the card", "strong")]))
            blocks += _blocks(section)
        blocks += [Heading("Example"), Paragraph(card.example)] if card.example else []
        blocks += [Paragraph(note, "notice") for note in self._notes]
        blocks += [Paragraph(line, "small") for line in self._small_print]
        return Document(self.title, self._subtitle, blocks)

    def web_page(self, links: Mapping[str, str] | None = None) -> bytes:
        """Return the card as a page for a phone."""
        return html.rendered("card.html", **self._plain(), links=links).encode()

    def pdf(self) -> bytes:
        """Return the card for printing."""
        return self._typeset("pdf")

    def _contents(self, kinds: Iterable[str]) -> Iterator[bytes]:
        for kind in kinds:
            if kind in ("csv", "md"):
                yield from super()._contents([kind])
            else:
                yield self.web_page() if kind == "html" else self._typeset(kind)


def _share(blunders: Blunders) -> str:
    percent, error = 100 * blunders.chance, 100 * blunders.accuracy.margin
    if blunders.accuracy.kind == "simulated":
        return f"{percent:.0f} ± {math.ceil(error)}%"
    return "under 0.01%" if percent < 0.01 else f"{float(f'{percent:.2g}'):g}%"


def _caption(panel: Panel) -> str:
    return ": ".join(filter(None, [panel.heading, panel.corner]))


def _rows(section: Section) -> Iterator[tuple[str, ...]]:
    """Yield a row for each cell, and one for each sentence that says what to do."""

    def of_a_sentence(words: str) -> tuple[str, ...]:
        return section.title, words, "", "", "", words.partition(": ")[2].removesuffix(".")

    yield from (of_a_sentence(f"{n}. {line}") for n, line in enumerate(section.lines, 1))
    for panel in section.panels:
        if not panel.cells:
            yield of_a_sentence(f"{panel.heading}: {panel.words}")
        (down, rows), (across, columns) = panel.rows, panel.columns
        for row, marks in zip(rows, panel.cells, strict=False):
            for column, mark in zip(columns, marks, strict=True):
                place = (
                    f"{title}: {own}" * bool(own) for title, own in ((down, row), (across, column))
                )
                action = section.legend.get(mark) or section.lead or mark
                yield section.title, _caption(panel), *place, mark, action
    yield from [of_a_sentence(section.last)] if section.last else []


def _blocks(section: Section) -> Iterator[Block]:
    yield Heading(section.title)
    yield from [Paragraph(section.note, "small")] if section.note else []
    yield from [Items(section.lines, "numbered")] if section.lines else []
    yield from [Paragraph(section.lead)] if section.lead else []
    for panel in section.panels:
        yield from [Heading(_caption(panel), 3)] if _caption(panel) else []
        (down, rows), (across, columns) = panel.rows, panel.columns
        corner = " / ".join(
            f"{title} {arrow}" for title, arrow in ((down, "↓"), (across, "→")) if title
        )
        lines = [[label, *marks] for label, marks in zip(rows, panel.cells, strict=False)]
        yield Table([corner, *columns], lines) if lines else Paragraph(capital(panel.words))
    if keys := [(mark, words) for mark, words in section.legend.items() if mark != words]:
        yield Items([[Span(mark, "code"), f" {words}"] for mark, words in keys])
    yield from [Paragraph(section.last)] if section.last else []
    yield from [Table(section.aid[0], section.aid[1:])] if section.aid else []
