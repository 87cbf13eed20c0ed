"""Seeded hands and matches, as a cross-check on what is worked out exactly."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import Kernel, helper
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.jit.streams import next_bits, start_stream
from oddsmith.solver.runtime.samples import LONGEST_GAME, Sample, sample
from oddsmith.solver.secrets.hands import Strategy
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON
from oddsmith.solver.secrets.solution import BettingModel

EVENTS = ("hand", "drop", "showdown", "split")
_HANDS, _DROPS, _SHOWDOWNS, _SPLITS = range(3, 7)
# The columns of a table of public states. The gains of seat 0 follow.
_MOVER, _ROLLED, _DROPPED, _ROW, _OPTIONS, _FIRST_CHILD, _GAINS = range(7)


class _Table(NamedTuple):
    """The hands for all stacks, one after another."""

    public_states: Ints
    root: Ints
    """By the first player's coins."""
    before: tuple[Floats, ...]
    after: tuple[NDArray[np.float32], ...]
    """By player, like `before`."""
    hand_ways: Ints
    roll_ways: Ints
    scores: Ints
    entry: Ints


def simulate(
    model: BettingModel, profile: Sequence[Mapping[int, Strategy]], games: int, seed: int
) -> Sample:
    """The columns are each player's result, a column of zeros, and the count of each event."""
    deal, blocks = model.deal, model.hand().blocks
    public_states: list[tuple[int, ...]] = []
    root, rows = np.zeros(model.total, np.int64), [0, 0]
    for coins in model.all_coins:
        root[coins], waiting = len(public_states), [model.hand(coins).root]
        for public in waiting:
            stage, children = public.stage, root[coins] + len(waiting)
            row = rows[stage.rolled] + public.row
            state = public.mover, stage.rolled, stage.dropped is not None, row
            public_states.append((*state, len(public.after), children, *public.gains(0)))
            waiting += public.after.values()
        rows = [rows[0] + len(profile[0][coins].before), rows[1] + len(profile[0][coins].after[0])]
    own = [[player[coins] for coins in model.all_coins] for player in profile]
    before = tuple(np.concatenate([one.before for one in player]) for player in own)
    after = tuple(
        np.array(
            [np.concatenate([one.after[n] for one in player]) for n in blocks.in_play], np.float32
        )
        for player in own
    )
    dice = deal.hand_ways, deal.roll_ways, deal.scores
    table = _Table(np.array(public_states), root, before, after, *dice, blocks.entry)
    fixed = table, model.coins, model.is_match, seed
    compiled = _play.compiled_for(*fixed, np.zeros(1, np.uint64), 0, np.zeros((1, 1)))
    return sample(
        range(games),
        3 + len(EVENTS),
        lambda first, out: compiled(*fixed, np.zeros(1, np.uint64), first, out),
    )


@Kernel
def _play(
    table: _Table,
    coins: int,
    is_match: bool,
    seed: int,
    stream: Ints,
    first_game: int,
    rows: Floats,
) -> bool:
    total = len(table.root)
    for game in range(len(rows)):
        start_stream(stream, seed, first_game + game)
        held, first = coins, 0
        while True:
            gain = _hand(table, total - held if first else held, first, stream, rows[game])
            held += -gain if first else gain
            first = 1 - first
            if not (is_match and 0 < held < total):
                break
            if rows[game, _HANDS] > LONGEST_GAME:
                return False
        rows[game, 0] = held == total if is_match else held - coins
        rows[game, 1] = is_match - rows[game, 0]
    return True


@helper
def _hand(table: _Table, coins: int, first: int, stream: Ints, counts: Floats) -> int:
    """Play one hand in which the player `first` has seat 0, and return that seat's gain."""
    hands = _draw(table.hand_ways, stream), _draw(table.hand_ways, stream)
    roll, public = _draw(table.roll_ways, stream), table.public_states[table.root[coins]]
    while public[_MOVER] != NOBODY:
        player, hand = public[_MOVER] ^ first, hands[public[_MOVER]]
        rows = slice(public[_ROW], public[_ROW] + public[_OPTIONS])
        if public[_ROLLED]:
            place = _draw(table.after[player][roll // LANES, rows, table.entry[roll, hand]], stream)
        else:
            place = _draw(table.before[player][rows, hand], stream)
        public = table.public_states[public[_FIRST_CHILD] + place]
    lead = table.scores[roll, hands[0]] - table.scores[roll, hands[1]]
    counts[_HANDS] += 1
    counts[_DROPS if public[_DROPPED] else _SHOWDOWNS if lead else _SPLITS] += 1
    return public[_GAINS + (WON if lead > 0 else LOST if lead < 0 else SPLIT)]


@helper
def _draw(weights: Ints, stream: Ints) -> int:
    """A place in proportion to its weight; without weights, any place."""
    total = 0.0
    for weight in weights:
        total += weight
    ticket = (next_bits(stream) >> 10) / 2.0**53
    if total == 0:
        return int(ticket * len(weights))
    passed = 0.0
    for place in range(len(weights) - 1):
        passed += weights[place]
        if ticket * total < passed:
            return place
    return len(weights) - 1
