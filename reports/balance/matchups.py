"""The page that sets each character, deck or faction against each."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment.findings import verdicts
from oddsmith.analysis.assessment.sweeps.matchups import LOPSIDED, Between
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.results.answers import is_share
from oddsmith.analysis.results.measure import Measure
from oddsmith.reports.balance.publication import Enclosures, Order, Publication
from oddsmith.reports.balance.readings import Finding, gap_of
from oddsmith.reports.balance.words import listing
from oddsmith.reports.document import Block, Heading, Items, Paragraph, Span, Table, Text
from oddsmith.reports.output.encodings import our_style, picture_of
from oddsmith.reports.output.numbers import number, with_unit
from oddsmith.reports.pictures.plots import Bars, Grid
from oddsmith.solver.language.changes import change_in_words
from oddsmith.solver.language.game_files import in_a_command
from oddsmith.solver.language.rules.settings import as_options

_WORDS = ("even", "slightly uneven", "uneven", "very uneven")


class Matchups(Publication):
    """The result of `matchups`."""

    def __init__(
        self, analyst: Analyst, between: Between, found: Measure, order: Order, notes: Sequence[str]
    ) -> None:
        self._order, self._found, self._unit = order, found, found.units["share"]
        self.game, self.between, self.method = analyst.game.name, between.names, analyst.method
        self.rules = {
            name: one for name, one in analyst.settings.items() if name not in self.between
        }
        self._changed = analyst.game.settings.changed(analyst.settings)
        self._ranking = found.tables["ranking"].set_index("pick")
        self.ranking = self._ranking["average"].to_dict()
        """This has each pick's average against the others, the best first."""
        self.never_worth_picking = tuple(self._ranking.index[self._ranking["better picks"] != ""])
        self.table = self._by_pair("share")
        """Each row has what a pick gets against that of each column, averaged over who starts."""
        self.shares = {
            str(pick): {other: None if math.isnan(one) else one for other, one in row.items()}
            for pick, row in self.table.to_dict("index").items()
        }
        self.figures = {name: found[name] for name in found}
        self.accuracy, self.notes, self._caveats = found.accuracy, tuple(notes), notes
        told = [*self._findings()]
        self.verdict, self.findings = told[0][0], tuple(" ".join(one).strip() for one in told)
        self.title = order.title or analyst.game.manual.title
        usual = analyst.game.settings.read({})
        changes = change_in_words(analyst.game, usual, {**usual, **self.rules})
        self._subtitle = "Match-ups" + (f", if you {changes}" if changes else "")
        enclosures = Enclosures()
        self._blocks, self.tables = [*self._sections(told, enclosures)], enclosures.tables

    def __repr__(self) -> str:
        return f"<Matchups of {self.game}: {self.findings[0]}>"

    def figure(self, ax: Axes | None = None) -> Figure:
        """Draw the table as a new matplotlib figure, or on `ax`."""
        with our_style():
            return self._grid().figure(ax)

    def in_rows(self) -> tuple[list[str], list[list[str]]]:
        """Return the table as text: its header, and a row for each pick with its average."""
        rows = [
            [str(pick), *map(self._number, [*row, self.ranking[pick]])]
            for pick, row in self.table.iterrows()
        ]
        return ["pick", *self.table.columns, "average"], rows

    def _by_pair(self, column: str) -> pd.DataFrame:
        wide, order = self._found.table.pivot(index="pick", columns="against"), self._ranking.index
        return pd.DataFrame(wide[column]).loc[order, order]

    def _number(self, value: float) -> str:
        return number(value, self._unit, self._found.accuracy) or "–"

    def _said(self, value: float) -> str:
        return with_unit(value, self._unit, self._found.accuracy)

    def _findings(self) -> Iterator[Finding]:
        lead = (self.table - self.table.T).stack().round(9)
        winner, loser = lead.idxmax()  # type: ignore[misc]
        scale = verdicts.in_unit(verdicts.FAIRNESS, self._unit, self.table.mean().mean())
        widest = f"The most lopsided is {winner} against {loser}, where {winner} gets "
        yield (
            f"The match-ups are {_WORDS[scale.rank(self._found[LOPSIDED])]}.",
            f"{widest}{self._said(self.table[loser][winner])}: a gap of "
            f"{gap_of(self._found, LOPSIDED)}."
            if lead.max() > 2 * self.accuracy.margin
            else "Each pick does as well as any other.",
        )
        (best, most), *_, (worst, least) = self.ranking.items()
        if self._said(most) != self._said(least):
            yield (
                f"The strongest pick is {best}, and the weakest is {worst}.",
                f"Against the others they average {self._said(most)} and {self._said(least)}.",
            )
        if never := self.never_worth_picking:
            worse = self._ranking.loc[[*never]].groupby("better picks", sort=False).groups
            better = (f"{one} does better than {listing(own)}" for one, own in worse.items())
            yield (
                f"{capital(listing(never))} {'are' if never[1:] else 'is'} never worth picking.",
                f"Whatever the opponent picks, {'; '.join(better)}.",
            )
        else:
            yield "Every pick is worth making.", "Each is the best reply to something."

    def _grid(self) -> Grid:
        even = (self.table + self.table.T) / 2
        title = f"{capital(self._unit)} for each pick against each, averaged over who starts"
        return Grid(title, self.table - even, self.table.map(self._number), "Pick", "Against")

    def _as_table(self, table: pd.DataFrame) -> Table:
        rows: list[list[Text]] = [
            [[Span(str(pick), "strong")], *map(self._number, row)] for pick, row in table.iterrows()
        ]
        header = ["Pick", *(f"against {other}" for other in table.columns)]
        return Table(header, rows, range(1, len(header)))

    def _sections(self, told: list[Finding], enclosures: Enclosures) -> Iterator[Block]:
        yield Heading("Findings")
        yield Items([[Span(verdict, "strong"), f" {why}"] for verdict, why in told], "findings")
        yield from (Paragraph(note, "notice") for note in self.notes)
        yield Heading("Each against each")
        yield enclosures.picture(self._grid(), "shares")
        yield self._as_table(self.table)
        yield Heading("Ranking")
        averages = self._ranking["average"]
        even = averages.mean()
        bars = Bars(
            "Each pick's average against the others",
            [*averages.index],
            [*averages],
            [*map(self._number, averages)],
            even,
            "even" if is_share(self._unit) else "mean",
        )
        yield enclosures.picture(bars, "ranking")
        yield Heading("Who starts")
        yield Paragraph("This is what each pick gets when it has the first turn.")
        yield self._as_table(self._by_pair("going first"))
        yield Paragraph(
            "Each pair was played both ways round. The setting “{}” was taken to pick for the "
            "first "
            "seat, and “{}” for the second. ".format(*self.between)
            + f"{self.accuracy.worded('Both sides use best play.')} "
            f"Accuracy: {self.accuracy}.",
            "small",
        )
        for name, table in self._found.tables.items():
            name = name.replace("matchups", "shares")
            enclosures.enclose(table.round(self.accuracy.decimals), name, name)
        yield from enclosures.links()

    def _command(self) -> list[str]:
        between = ["--between", ",".join(self.between)]
        return ["matchups", in_a_command(self.game), *between, *as_options(self._changed)]

    def _other_files(self, stem: str) -> Iterator[tuple[str, bytes]]:
        yield f"{stem}.png", picture_of(self.figure(), "png")
