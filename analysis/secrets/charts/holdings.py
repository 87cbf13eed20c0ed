"""The holdings of a seat as the rows of a chart, or as a grid of two dice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.secrets.words import Words, score_in_words
from oddsmith.solver.language.rules.dice import Roll
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.secrets.rules.moves import Sights
from oddsmith.solver.secrets.trees.nodes import Node


def two_dice(holdings: Sequence[Sights]) -> Ints | None:
    """Return each holding's higher and lower die, if each is one roll of two numbers."""
    rolls = [
        one[0].value for one in holdings if len(one) == 1 and isinstance(one[0].identity, Roll)
    ]
    fit = [roll[::-1] for roll in rolls if [*map(type, roll)] == [int, int]]
    return np.array(fit) if len(fit) == len(holdings) else None


def holding_columns(words: Words, node: Node, seat: int, board: int | None = None) -> pd.DataFrame:
    """Return the columns that say which holding a row is about. Dice cannot be taken for a date."""
    holdings, boards = node.holdings[seat], node.under or node.boards
    if (dice := two_dice(holdings)) is None:
        columns = pd.DataFrame(
            {"holding": [words.spoken(one).replace("-", " ") for one in holdings]}
        )
    else:
        columns = pd.DataFrame(dice, columns=["high_die", "low_die"])
    shown = boards.sights[board] if boards and board is not None else ()
    if words.model.guide.secrets.nickname:
        columns["name"] = [words.nickname(one, shown) for one in holdings]
    if boards and board is not None:
        columns["score"] = [
            score_in_words(one).replace("-", " ") for one in boards.scores[seat][board]
        ]
    return columns


def dice_grid(dice: Ints, by_holding: Any, is_mirrored: bool = False) -> pd.DataFrame:
    """Lay a value for each pair of dice out by the higher and the lower."""
    grid = pd.DataFrame(dice, columns=["high", "low"]).assign(value=np.asarray(by_holding))
    grid = grid.pivot(index="high", columns="low", values="value")
    if is_mirrored:
        return grid.combine_first(grid.T).rename_axis(index="One die", columns="The other die")
    return grid.rename_axis(index="Your higher die", columns="Your lower die")


def by_score(words: Words, node: Node, seat: int, board: int) -> tuple[Ints, pd.DataFrame]:
    """Return each holding's row among the scores on a board, from the best, and the rows' words."""
    boards = node.under or node.boards
    assert boards
    _, firsts, rows = np.unique(-boards.ranks[seat][board], return_index=True, return_inverse=True)
    names, labels = [words.nickname(one, boards.sights[board]) for one in node.holdings[seat]], []
    for row, first in enumerate(firsts.tolist()):
        some = np.flatnonzero(rows == row).tolist()
        name = names[first] if len({names[n] for n in some}) == 1 else ""
        score = score_in_words(boards.scores[seat][board][first])
        labels.append((score, _together(words, node.holdings[seat], some), name))
    return rows, pd.DataFrame(labels, columns=["score", "your dice", ""])


def _together(words: Words, holdings: Sequence[Sights], some: Sequence[int]) -> str:
    """Holdings that score alike mostly share a die, unless their dice play no part."""
    every = two_dice(holdings)
    if not some[1:] or (every is None and not some[3:]):
        return ", ".join(words.spoken(holdings[n]) for n in some)
    dice = np.zeros((1, 0)) if every is None else every[[*some]]
    if not (shared := [face for face in dice[0] if (dice == face).any(axis=1).all()]):
        return "any" if len(some) == len(holdings) else "any other"
    others = np.sort(dice.sum(axis=1) - shared[0])
    runs = np.split(others, np.flatnonzero(np.diff(others) > 1) + 1)
    spans = (f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{shared[0]} with {', '.join(spans)}"
