"""Charts of what the dice alone are worth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from oddsmith.analysis.results.sheets import Heat, Shares, Subject
from oddsmith.solver.games.seven_skulls import slang
from oddsmith.solver.runtime.accuracy import EXACT
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.secrets.betting import Deal
from oddsmith.solver.secrets.equities import equity_of, hand_against_hand, showdowns

_RESULTS = ["win", "split", "lose"]
_EQUITY = (
    "Equity is your share of the pot at a showdown: the chance to win, plus half that to split."
)


def hand_columns(deal: Deal, roll: int | None = None) -> pd.DataFrame:
    """The columns that say which hand a row is about. Two numbers cannot be taken for a date."""
    columns = pd.DataFrame(deal.hands, columns=["high_die", "low_die"])
    columns["name"] = slang.nicknames(deal, roll)
    if roll is not None:
        scores = (slang.spell_score(deal, roll, hand) for hand in columns.index)
        columns["score"] = [score.replace("-", " ") for score in scores]
    return columns


def dice_grid(deal: Deal, by_hand: object, mirrored: bool = False) -> pd.DataFrame:
    grid = hand_columns(deal).assign(value=by_hand)  # type: ignore[arg-type]
    grid = grid.pivot(index="high_die", columns="low_die", values="value")
    if mirrored:
        return grid.combine_first(grid.T).rename_axis(index="One die", columns="The other die")
    return grid.rename_axis(index="Your higher die", columns="Your lower die")


def by_score(deal: Deal, roll: int) -> tuple[list[Ints], pd.DataFrame]:
    """The hands that score alike on a roll, best first, and the words for each such group."""
    scores, names = deal.scores[roll], np.array(slang.nicknames(deal, roll))
    groups: list[Ints] = [np.flatnonzero(scores == score) for score in np.unique(scores)[::-1]]
    rows = [
        (
            slang.spell_score(deal, roll, hands[0]),
            slang.spell_hands(deal, hands.tolist()),
            names[hands[0]] if len(set(names[hands])) == 1 else "",
        )
        for hands in groups
    ]
    return groups, pd.DataFrame(rows, columns=["score", "your dice", ""])


def on_roll(subject: Subject, deal: Deal, roll: int) -> Subject:
    return replace(subject, setup=f"common dice {slang.spell(deal.rolls[roll])}")


def _results(counts: Ints) -> pd.DataFrame:
    shares = pd.DataFrame(counts / counts.sum(axis=1, keepdims=True), columns=_RESULTS)
    return shares.assign(equity=equity_of(counts)).round(EXACT.decimals)


def _before_roll(deal: Deal) -> Ints:
    return np.tensordot(deal.roll_ways, showdowns(deal, deal.hand_ways), 1)


def equity_grid(subject: Subject, deal: Deal) -> Heat:
    cells = hand_columns(deal).join(_results(_before_roll(deal)))
    telling = cells["name"].where(cells["name"].str.contains("ttin|axe"), "")
    return Heat(
        name="equity",
        title="What two dice are worth",
        subject=subject,
        note=f"Your equity against a random hand, before the common dice are rolled. {_EQUITY}",
        cells=cells,
        accuracy=EXACT,
        panels={"": dice_grid(deal, cells["equity"], mirrored=True)},
        meaning="equity",
        footnotes=dice_grid(deal, telling, mirrored=True),
    )


def head_to_head(subject: Subject, deal: Deal) -> Heat:
    counts, hands = hand_against_hand(deal), hand_columns(deal)
    order = np.argsort(-equity_of(_before_roll(deal)), kind="stable")
    names = pd.Index([slang.spell(dice) for dice in deal.hands[order]])
    equities: Floats = equity_of(counts)[np.ix_(order, order)]
    cells = hands.merge(hands.add_prefix("against_"), how="cross")
    return Heat(
        name="hand-against-hand",
        title="Hand against hand",
        subject=subject,
        note="The equity of the row's hand against the column's, before the common dice are "
        f"rolled. Hands are in order of their equity against a random hand. {_EQUITY}",
        cells=cells.join(_results(counts.reshape(-1, 3))),
        accuracy=EXACT,
        panels={
            "": pd.DataFrame(equities, names.rename("Your hand"), names.rename("The other hand"))
        },
        meaning="equity",
    )


def ranking(subject: Subject, deal: Deal, roll: int) -> Shares:
    results = _results(showdowns(deal, deal.hand_ways)[roll])
    groups, labels = by_score(deal, roll)
    shown = results.iloc[[hands[0] for hands in groups]].reset_index(drop=True)
    labels["equity"] = shown["equity"].map("{:.1%}".format)
    return Shares(
        name="ranking",
        title="The hands, from best to worst",
        subject=on_roll(subject, deal, roll),
        note=f"Scores are compared by their lowest die first. {_EQUITY}",
        cells=hand_columns(deal, roll)
        .join(results)
        .iloc[np.concatenate(groups)]
        .reset_index(drop=True),
        accuracy=EXACT,
        labels=labels,
        panels={"At a showdown against a random hand": shown[_RESULTS]},
    )
