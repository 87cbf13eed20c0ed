"""The pocket card of a betting game: a chart for before the roll, and a rule for after it."""

from collections.abc import Mapping

import numpy as np

from oddsmith.analysis.charts.card import Card, Grid
from oddsmith.analysis.results.measure import RuleOfThumb
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.results.stored import pass_item
from oddsmith.analysis.seven_skulls import rule_of_thumb
from oddsmith.analysis.seven_skulls.equity_charts import dice_grid
from oddsmith.analysis.seven_skulls.profiles import strengths
from oddsmith.solver.cfr.hands import frequencies
from oddsmith.solver.cfr.solution import BettingModel, fetch
from oddsmith.solver.description.betting import COINS, Deal

_SEATS = ("First player", "Second player, once the first has paid")
_ONE_HAND = "The card is for one hand, played for coins."


def card(asked: BettingModel) -> Card:
    game, settings = asked.game, {**asked.settings, "goal": "hand"}
    model = BettingModel(game, settings, asked.tolerance)
    before, deal = fetch(model, [])[0].strategy.before, model.deal
    paying, marks = np.zeros_like(before), {}
    for public in model.hand().public_states:
        if public.after and not public.stage.rolled:
            usual = frequencies(before[public.rows]).argmax(axis=0)
            paying[public.rows] = np.arange(len(public.after))[:, None] == usual
            marks[_SEATS[public.mover]] = np.array([move[0].upper() for move in public.after])[
                usual
            ]
    item = pass_item(game, settings, f"card to {model.tolerance}")
    rule = RuleOfThumb.kept(item, lambda: rule_of_thumb.rule_of_thumb(fetch(model)[0], paying))
    equities = {"": [f"{100 * share:.0f}" for share in strengths(deal)[0]]}
    about = "Your share of the pot at a showdown against a random hand, in %."
    grids = [_grid("Pay or drop", "", deal, marks, {"D": "drop", "P": "pay"})] if marks else []
    return Card(
        Subject(game.manual.title, "", settings, COINS, [_ONE_HAND] if asked.is_match else []),
        game.manual.credit,
        [*grids, _grid("What two dice are worth", about, deal, equities, {})],
        rule.lines,
        [rule["cost-seat-1"], rule["cost-seat-2"]],
        rule.accuracy,
        rule["best-response"],
    )


def _grid(
    title: str, note: str, deal: Deal, by_hand: Mapping[str, object], legend: dict[str, str]
) -> Grid:
    panels = {heading: dice_grid(deal, marks).fillna("") for heading, marks in by_hand.items()}
    first = next(iter(panels.values()))
    rows, columns = ((str(axis.name), [str(face) for face in axis]) for axis in first.axes)
    cells = {heading: panel.to_numpy().tolist() for heading, panel in panels.items()}
    return Grid(title, note, rows, columns, cells, len(cells), legend)
