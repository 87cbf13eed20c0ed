"""The charts of a game with one deal and a showdown: what the dice are worth, and how to bet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.results.sheets import Heat, Shares, Sheet, Subject
from oddsmith.analysis.secrets.asking.advice import decision_at
from oddsmith.analysis.secrets.balance.bluffs import AT_A_SHOWDOWN, bluffs_at
from oddsmith.analysis.secrets.charts.holdings import by_score, dice_grid, holding_columns, two_dice
from oddsmith.analysis.secrets.facts import deal_of, equity_of, results_of, strengths
from oddsmith.analysis.secrets.words import Words, history_as_typed
from oddsmith.solver.runtime.accuracy import EXACT
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.secrets.playing.paths import Paths, by_table, spread, starting
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.solution import Equilibrium
from oddsmith.solver.secrets.trees.nodes import Boards, Node

MOST_PANELS, FREQUENCY_DECIMALS = 8, 4
BARS = "A bar is split by how often to take each action."
_RESULTS = ["win", "split", "lose"]
_EQUITY = (
    "Equity is your share of the pot at a showdown: the chance to win, plus half that to split."
)
_STRENGTH_BANDS = np.array([0, 10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 95])


def heading_of(words: Words, spot: Spot, start: Spot) -> str:
    """Say who is to act, and what has been chosen and seen since some spot."""
    moves = [words.model.guide.spoken(action) for _, action in spot.history[len(start.history) :]]
    shown = [f"{name} {words.spoken([one])}" for name, one in words.named(spot.shown).items()]
    told = [*moves, *shown[len(start.shown) :]]
    lines = [", ".join(told[first : first + 2]) for first in range(0, len(told), 2)]
    who = f"Seat {spot.mover + 1}"
    if words.has_showdown:
        who = "First" if spot.mover == words.states.seat_at(spot.state) else "Second"
    return f"{who},\n" + ("after\n" + ",\n".join(lines) if told else "to act")


def averaged(shares: Floats, weights: Floats, rows: Ints, actions: Sequence[str]) -> pd.DataFrame:
    """Return the weighted mean of each action's share in each row; NaN for one of no weight."""
    sums = [np.bincount(rows.ravel(), (share * weights).ravel()) for share in shares]
    totals = np.bincount(rows.ravel(), weights.ravel())
    return pd.DataFrame(np.transpose(sums), columns=[*actions]).div(totals, axis=0)


def first_stage(start: Spot) -> Spot:
    """Return the root of the stage that a turn, or the first after `setup`, comes to."""
    while not start.stage:
        start = start.after(0)
    return start


def way_to_the_boards(start: Spot) -> list[Spot]:
    """Return the spots from one within a stage to the first at which boards fall."""
    way = [start]
    while (node := way[-1].node) and not (node.boards or node.under):
        edge = next(one for one in node.edges if any(below.boards for below in one.child.below()))
        way.append(way[-1].along(edge))
    return way


def on_a_board(start: Spot) -> Spot:
    """Return a spot with a board, which is one that tells many holdings apart unless it has one."""
    spot = way_to_the_boards(start)[-1]
    if not (spot.node and spot.node.boards):
        return spot
    counts = spot.node.boards.ranks[0].max(axis=1)
    ways = spot.node.boards.ways
    usual = np.flatnonzero(ways == ways.max())
    order = usual[np.argsort(counts[usual], kind="stable")]
    return spot.along(spot.node.edges[0], int(order[len(order) * 2 // 3]))


def sheets(
    words: Words, subject: Subject, solved: Equilibrium, start: Spot, on_board: Spot
) -> Iterator[Sheet]:
    """Yield the charts of the dice, of any choice before the board, and of all boards pooled."""
    node = way_to_the_boards(replace(start, edges=()))[-1].node
    assert start.stage and node and node.boards
    boards, seat = node.boards, start.stage.first_seat
    results = results_of(boards, start.stage, seat)
    before = np.tensordot(boards.chances, results, 1)
    if (dice := two_dice(node.holdings[seat])) is not None:
        yield _equity(words, subject, node, seat, dice, before)
    if [*map(words.spoken, node.holdings[0])] == [*map(words.spoken, node.holdings[1])]:
        yield _head_to_head(words, subject, node, boards, before)
    yield _ranking(words, subject, on_board, seat, results[on_board.board])
    root = replace(start, edges=(), history=(), board=0)
    early = [one for one in way_to_the_boards(root) if len(one.actions) == 2]
    if early and dice is not None and len({one.actions for one in early}) == 1:
        yield _before_the_board(words, subject, solved, early, dice)
    if any(one.under and one.actions for one in start.stage.nodes):
        yield _by_strength(words, subject, solved, root, boards)


def _shares(chances: Floats) -> pd.DataFrame:
    return (
        pd.DataFrame(chances, columns=_RESULTS)
        .assign(equity=equity_of(chances))
        .round(EXACT.decimals)
    )


def _equity(
    words: Words, subject: Subject, node: Node, seat: int, dice: Ints, before: Floats
) -> Heat:
    cells = holding_columns(words, node, seat).join(_shares(before))
    names = cells.get("name", pd.Series("", cells.index))
    # Names that many hands share would only crowd the page.
    telling = names.where(names.map(names.value_counts()) <= dice.max(), "")
    return Heat(
        name="equity",
        title="What two dice are worth",
        subject=subject,
        note=f"Your equity against a random hand, before the common dice are rolled. {_EQUITY}",
        cells=cells,
        accuracy=EXACT,
        panels={"": dice_grid(dice, cells["equity"], is_mirrored=True)},
        meaning="equity",
        footnotes=dice_grid(dice, telling, is_mirrored=True),
    )


def _head_to_head(
    words: Words, subject: Subject, node: Node, boards: Boards, before: Floats
) -> Heat:
    hands, order = holding_columns(words, node, 0), np.argsort(-equity_of(before), kind="stable")
    names = pd.Index([words.spoken(node.holdings[0][n]) for n in order])
    equities = equity_of(boards.head_to_head)[np.ix_(order, order)]
    return Heat(
        name="hand-against-hand",
        title="Hand against hand",
        subject=subject,
        note="The equity of the row's hand against the column's, before the common dice are "
        f"rolled. Hands are in order of their equity against a random hand. {_EQUITY}",
        cells=hands.merge(hands.add_prefix("against_"), how="cross").join(
            _shares(boards.head_to_head.reshape(-1, 3))
        ),
        accuracy=EXACT,
        panels={
            "": pd.DataFrame(equities, names.rename("Your hand"), names.rename("The other hand"))
        },
        meaning="equity",
    )


def _ranking(words: Words, subject: Subject, spot: Spot, seat: int, chances: Floats) -> Shares:
    assert spot.node
    results, (rows, labels) = _shares(chances), by_score(words, spot.node, seat, spot.board)
    shown = results.groupby(rows).first()
    labels["equity"] = shown["equity"].map("{:.1%}".format)
    cells = holding_columns(words, spot.node, seat, spot.board).join(results)
    return Shares(
        name="ranking",
        title="The hands, from best to worst",
        subject=replace(
            subject, setup=f"common dice {words.spoken(spot.shown)}" * bool(spot.shown)
        ),
        note=_EQUITY,
        cells=cells.iloc[np.argsort(rows, kind="stable")].reset_index(drop=True),
        accuracy=EXACT,
        labels=labels,
        panels={"At a showdown against a random hand": shown[_RESULTS]},
    )


def _before_the_board(
    words: Words, subject: Subject, solved: Equilibrium, spots: Sequence[Spot], dice: Ints
) -> Heat:
    (cautious, bold), tables, panels = spots[0].actions, [], {}
    for spot in spots:
        assert spot.node
        decision = decision_at(solved, spot)
        values, often = decision.values.round(solved.accuracy.decimals), decision.frequencies[1]
        columns = {
            bold: often.round(FREQUENCY_DECIMALS),
            f"value_{bold}": values[1],
            f"value_{cautious}": values[0],
        }
        tables.append(
            holding_columns(words, spot.node, spot.mover).assign(seat=spot.mover + 1, **columns)
        )
        heading = heading_of(words, spot, spots[0]).replace("\n", " ").replace(",", " player,", 1)
        panels[heading.removesuffix(", to act")] = dice_grid(dice, columns[bold])
    return Heat(
        name=bold,
        title=f"{bold.capitalize()} or {cautious}",
        subject=subject,
        note=f"This is before the common dice. A number says how often to {bold} with that hand.",
        cells=pd.concat(tables, ignore_index=True),
        accuracy=solved.accuracy,
        panels=panels,
        meaning=bold,
        ends=(cautious, bold),
    )


def _by_strength(
    words: Words, subject: Subject, solved: Equilibrium, root: Spot, boards: Boards
) -> Shares:
    deal = deal_of(root.stage)
    assert root.stage and deal
    bands = [
        np.searchsorted(
            _STRENGTH_BANDS / 100, strengths(boards, root.stage, seat)[1].round(12), "right"
        )
        for seat in range(2)
    ]
    present = np.unique(np.hstack(bands))[::-1]
    rows = [np.searchsorted(-present, -own) for own in bands]
    edges = pd.DataFrame(
        [(_STRENGTH_BANDS[n - 1], [*_STRENGTH_BANDS, 100][n]) for n in present],
        columns=["strength_from", "strength_to"],
    )
    dealt = np.bincount(rows[0].ravel(), np.outer(boards.chances, deal[1][0]).ravel(), len(present))
    panels, bluffing, tables, start = {}, {}, [], way_to_the_boards(root)[-1]
    for paths in _first_bets(words, solved, root):
        assert paths.shares is not None
        seat, actions, history = paths.node.mover, paths.node.actions, paths.histories[0]
        spot = replace(start, history=history, edges=(replace(start.edges[0], child=paths.node),))
        heading = heading_of(words, spot, replace(start, earlier=spot.shown))
        both = paths.shares, paths.shares * bluffs_at(solved, paths, paths.shares, None)
        panels[heading], bluffing[heading] = (
            averaged(
                own.swapaxes(0, 1), paths.likelihood(seat), rows[seat][paths.board], actions
            ).reindex(edges.index)
            for own in both
        )
        told: dict[str, Any] = {"history": history_as_typed(history), "seat": seat + 1}
        tables += [
            edges.assign(
                **told,
                action=one,
                frequency=panels[heading][one],
                bluff=bluffing[heading][one],
            )
            for one in actions
        ]
    labels = {
        "strength": [f"{low}–{high}%" for low, high in edges.to_numpy()],
        "dealt": [f"{share:.1%}" for share in dealt],
    }
    return Shares(
        name="by-strength",
        title="How to bet, by the strength of your hand",
        subject=subject,
        note="Strength is your share of the pot against a random hand, once the common dice are "
        f"rolled. All rolls are pooled, by how often play gets to each. {BARS} {AT_A_SHOWDOWN}",
        cells=pd.concat(tables, ignore_index=True).dropna().round(FREQUENCY_DECIMALS),
        accuracy=solved.accuracy,
        labels=pd.DataFrame(labels),
        panels=panels,
        bluffs=bluffing,
        actions=words.actions,
    )


def _first_bets(words: Words, solved: Equilibrium, root: Spot) -> list[Paths]:
    """Return the paths of each of the shortest histories that come to a decision on a board."""
    assert root.stage
    best, found = by_table(solved.strategy.tables[root.stage]), []
    for paths in spread(starting(root.stage), [best, best]):
        for number in range(len(paths.histories) * bool(paths.node.under and paths.node.actions)):
            found.append(
                replace(paths.only(is_own := paths.history == number), shares=paths.shares[is_own])  # type: ignore[index]
            )
    found.sort(
        key=lambda one: (
            len(one.histories[0]),
            [words.actions.index(action) for _, action in one.histories[0]],
        )
    )
    return found[:MOST_PANELS]
