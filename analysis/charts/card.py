"""The pocket card: a few small charts, a rule of thumb for the rest, and what playing so costs."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from oddsmith.analysis.balance import rule_of_thumb
from oddsmith.analysis.charts.default_layouts import default_card
from oddsmith.analysis.charts.tally import NO_ACTION, Tally, tallied
from oddsmith.analysis.evaluation.base import Evaluation
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.results.stored import kept
from oddsmith.solver.description.presentation.layouts import Axis, Layout
from oddsmith.solver.policies.leanings import Board
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints


@dataclass(frozen=True)
class Grid:
    """One chart of a card, as the words that are printed."""

    title: str
    note: str
    rows: tuple[str, Sequence[str]]
    """What they stand for, and each one's label."""
    columns: tuple[str, Sequence[str]]
    panels: dict[str, list[list[str]]]
    """By heading, the mark in each row and column."""
    across: int
    legend: dict[str, str]
    """What the marks mean, the cautious one first. Any other mark is a number."""


@dataclass(frozen=True)
class Card:
    subject: Subject
    credit: str
    grids: Sequence[Grid]
    rule: Sequence[str]
    """For any choice that the grids leave out."""
    costs: Sequence[float]
    """What each seat loses against best play by following exactly what is printed."""
    accuracy: Accuracy
    exploited: float | None = None
    """With hidden dice: what a best response wins against it."""

    @property
    def cost(self) -> float:
        return sum(self.costs) / len(self.costs)


def card(evaluation: Evaluation, typical: Callable[[], Evaluation]) -> Card:
    """The rule is the one found on the `typical` set-ups. The rest covers them all."""
    game, settings = evaluation.game, evaluation.settings

    def layouts_of(mdp: SolvedMdp) -> Sequence[Layout]:
        return game.card(evaluation.as_played(mdp)) if game.card else default_card(evaluation, mdp)

    def compute() -> tuple[dict[str, Any], Accuracy]:
        rule, lines, _, _ = rule_of_thumb.best_rule(typical())
        tallies = tallied(evaluation, layouts_of)
        charted = [(tally, *_filled(tally)) for tally in tallies if tally.seen.any()]

        def cost_with(charts: Sequence[tuple[Tally, Ints, Grid]]) -> tuple[Floats, Accuracy]:
            def by_the_card(board: Board) -> Ints:
                strategy = board.graph.free_choice()
                for tally, by_cell, _ in charts:
                    tally.follow(board, by_cell, strategy)
                rule_of_thumb.follow(rule, board.graph, strategy)
                return strategy

            return evaluation.costs(by_the_card)

        by_seat, accuracy = cost_with(charted)
        # A default chart may do worse than the rule that it overrides.
        for chart in () if game.card else charted:
            others = [one for one in charted if one is not chart]
            if (without := cost_with(others))[0].mean() < by_seat.mean() - accuracy.margin:
                charted, (by_seat, accuracy) = others, without
        grids = [asdict(grid) for *_, grid in charted]
        return {"grids": grids, "rule": lines, "costs": by_seat.tolist()}, accuracy

    plain, accuracy = kept(evaluation.item("card"), compute)
    about = evaluation.setups[0].about if len(evaluation.setups) == 1 else ""
    subject = Subject(game.manual.title, about, settings, evaluation.model.goal, evaluation.notes)
    grids = [Grid(**grid) for grid in plain["grids"]]
    return Card(subject, game.manual.credit, grids, plain["rule"], plain["costs"], accuracy)


def _filled(tally: Tally) -> tuple[Ints, Grid]:
    """The action in each of the layout's cells, and the chart that says so."""
    layout, (used, best, _, _) = tally.layout, tally.best()
    by_cell = np.full(len(tally.seen), NO_ACTION)
    if layout.along:
        by_cell, marks, legend = _thresholds(tally, layout.along)
    else:
        by_cell[used] = best
        marks = np.array([*(action.mark for action in tally.actions), ""])[by_cell.clip(-1)]
        legend = {tally.actions[n].mark: tally.actions[n].name for n in np.unique(best)}
    rows = layout.rows.values if layout.rows else [0]
    marks = marks.reshape(-1, len(rows), len(layout.columns.values))
    kept_rows, kept_columns = ((marks != "").any(axis=others) for others in ((0, 2), (0, 1)))
    headings = [""]
    for axis in layout.panels:
        headings = [f"{h}, {axis.word(v)}".strip(", ") for h in headings for v in axis.values]

    def labelled(axis: Axis | None, shown: Any) -> tuple[str, list[str]]:
        if axis is None:
            return "", [""]
        return axis.label, [
            axis.word(v) for v, keep in zip(axis.values, shown, strict=True) if keep
        ]

    panels = {
        heading[:1].upper() + heading[1:]: panel[kept_rows][:, kept_columns].tolist()
        for heading, panel in zip(headings, marks, strict=True)
        if (panel != "").any()
    }
    rows_and_columns = labelled(layout.rows, kept_rows), labelled(layout.columns, kept_columns)
    across = min(layout.across, len(panels))
    return by_cell, Grid(layout.title, layout.note, *rows_and_columns, panels, across, legend)


def _thresholds(tally: Tally, along: Axis) -> tuple[Ints, Any, dict[str, str]]:
    """For each cell, the one number that loses least, with no exceptions above it."""
    cautious, bold = np.flatnonzero(tally.seen.any(axis=0))[[0, -1]]
    steps = len(along.values)
    lost = tally.lost.reshape(-1, steps, len(tally.actions))
    seen = tally.seen.reshape(lost.shape).sum(axis=2) > 0
    # Summed from both ends, since a difference of sums would drown the cells that are hardly met.
    below = np.pad(lost[:, :, bold].cumsum(axis=1), ((0, 0), (1, 0)))
    above = np.pad(lost[:, ::-1, cautious].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))
    can_come = np.pad(seen, ((0, 0), (0, 1)), constant_values=True)
    first = np.where(can_come, below + above, np.inf).argmin(axis=1)
    always = tally.actions[bold]
    marks = np.where(seen.any(axis=1), np.array([*map(str, along.values), always.mark])[first], "")
    by_cell = np.where(np.arange(steps) >= first[:, None], cautious, bold).ravel()
    return by_cell, marks, {always.mark: f"always {always.name}"}
