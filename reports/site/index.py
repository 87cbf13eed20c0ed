"""The site's first page, which compares the games."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from oddsmith.analysis.assessment.findings import Assessment
from oddsmith.analysis.results.answers import is_share
from oddsmith.reports.balance.readings import said, seats_of
from oddsmith.reports.balance.report import Report
from oddsmith.reports.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Picture,
    Span,
    Table,
    Text,
    html,
)
from oddsmith.reports.output.numbers import number
from oddsmith.reports.pictures.plots import Bars
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.goal import WIN

NAME = "index.html"
PAGES = {
    "Report": "report.html",
    "Explorer": "explorer.html",
    "Card": "card.html",
    "Card as PDF": "card.pdf",
}
_MORE_PAGES = {"Report as PDF": "report.pdf", "Report as Markdown": "report.md"}
_COLUMNS = {
    "The first player gets": ("fairness", "seat-1"),
    "Length": ("length", "turns-mean", "hands-mean"),
    "Decisions": ("choices", "decisions"),
    "A random player gets": ("skill", "random-result"),
    "Comebacks": ("tension", "comebacks"),
}
Summary = dict[str, Any]


def folder_of(game: DiceGame) -> str:
    """Return the name of a game's folder in the site."""
    return game.name.replace(".py", "-py")


def summary(assessment: Assessment, report: Report, files: Sequence[str]) -> Summary:
    """Return what the first page says of one game, as plain data."""
    measures = {"choices": assessment.measures.get("moves"), **assessment.measures}
    measures["fairness"] = fairness = assessment.fairness
    cells = [
        said(measure, figure).removesuffix(" decisions")
        if (measure := measures.get(name))
        and (figure := next((one for one in names if one in measure), None))
        else "–"
        for name, *names in _COLUMNS.values()
    ]
    seats = len(seats_of(fairness))
    shared = seats > 1 and is_share(fairness.figures["seat-1"].unit)
    edge = fairness["seat-1"] - 1 / seats
    return {
        "cells": cells,
        "edge": shared and [edge, number(edge, WIN.unit, fairness.accuracy, signed=True)],
        "findings": [report.verdict],
        "notes": report.notes,
        "method": report.method,
        "pages": {name: page for name, page in (PAGES | _MORE_PAGES).items() if page in files},
    }


def page(
    games: Mapping[str, DiceGame],
    summaries: Mapping[str, Summary | None],
    title: str | None,
    version: str,
) -> bytes:
    """Return the site's first page.

    Games are by their folders. One without a summary is still being built.
    """
    manuals = {name: game.manual for name, game in games.items()}
    ready = {name: one for name, one in summaries.items() if one}
    rows: list[list[Text]] = [
        [[Span(manuals[name].title, link=f"{quote(name)}/{PAGES['Report']}")], *one["cells"]]
        for name, one in ready.items()
    ]
    blocks: list[Block] = [
        Heading("The games compared"),
        Table(["Game", *_COLUMNS], rows, range(1, 1 + len(_COLUMNS))),
        Paragraph(
            "A percentage is a share of the wins; for comebacks, of games in which the winner "
            "was behind. Length and decisions are averages, over all players. Random play is "
            "measured against best play, or alone. A dash means that the report has no such "
            "figure. With betting, decisions and random play are those of one hand. Each "
            "report gives its accuracy.",
            "small",
        ),
    ]
    if edges := {manuals[name].title: one["edge"] for name, one in ready.items() if one["edge"]}:
        values, texts = zip(*edges.values(), strict=True)
        plot = Bars(
            "The first player's edge over an even share, in percentage points",
            list(edges),
            values,
            texts,
        )
        blocks.append(Picture("edges", plot.in_words(), plot.figure))
    for name, one in summaries.items():
        blocks += [
            Heading(manuals[name].title),
            Paragraph(f"{manuals[name].summary} {manuals[name].credit}"),
        ]
        if one is None:
            blocks.append(
                Paragraph("These pages are still being made. Load this page again later.", "notice")
            )
            continue
        links = [
            part
            for words, address in one["pages"].items()
            for part in (" · ", Span(words, "strong", f"{quote(name)}/{address}"))
        ]
        blocks += [
            *map(Paragraph, one["findings"]),
            Paragraph(links[1:]),
            *(Paragraph(note, "small") for note in one["notes"]),
        ]
    credit = f"Made by Oddsmith {version}. The games belong to their designers and publishers."
    blocks.append(Paragraph(credit, "small"))
    return html.written(
        Document(title or "Dice games, solved", "Balance reports, charts and pocket cards", blocks)
    )
