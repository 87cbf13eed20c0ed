"""Every way that the betting can go on from a position, and how likely each hand is to play it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from oddsmith.analysis.seven_skulls import profiles
from oddsmith.analysis.seven_skulls.names import Line
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.secrets.hands import Strategy, frequencies
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.resolving import Reading
from oddsmith.solver.secrets.solution import BettingModel, fetch

_AFTERTHOUGHT = 1e-30
"""So little weight that it counts only where there is no other."""


def strategies_in_play(
    model: BettingModel, players: Sequence[Player], reading: Reading | None, roll: int | None
) -> list[Strategy]:
    """By seat. A hand that best play never brings somewhere makes the best of it there."""
    found = [own[model.coins] for own in profiles.profile_for(model, players)]
    if set(players) != {Player(OPTIMAL)}:
        return found
    usual, solved = found[0].copy(), fetch(model)[0]
    if reading and reading.table is not None and roll is not None:
        usual.after[roll // LANES][:] = reading.table
    for seat in range(2):
        found[seat] = reply = usual.copy()
        model.hand().best_response(seat, reply, solved.worth(seat), adopt=True)
        pairs = [
            (reply.before, usual.before),
            *((reply.after[n], usual.after[n]) for n in usual.after),
        ]
        for own, weights in pairs:
            own *= _AFTERTHOUGHT
            own += weights
    return found


def lines_from(
    model: BettingModel,
    public: PublicState,
    strategies: Sequence[Strategy],
    reach: Sequence[Floats],
    rolls: Ints,
    first: str | None,
    ends: Callable[[int, str], bool],
) -> Iterator[tuple[Line, Sequence[Floats]]]:
    """A `reach` is by seat, then by one of the `rolls`, then by hand."""
    blocks, waiting = model.hand().blocks, [(Line(public, ()), reach)]
    while waiting:
        line, reach = waiting.pop()
        at = line.end
        if not at.after or (line.moves and ends(*line.moves[-1])):
            yield line, reach
            continue
        own = strategies[at.mover]
        if first and not line.moves:
            weights = np.array([[[action == first]] for action in at.after], np.float64)
        elif at.stage.rolled:
            weights = blocks.by_roll(own.after, at.rows)[:, rolls]
        else:
            weights = own.before[at.rows]
        for (action, after), share in zip(at.after.items(), frequencies(weights), strict=True):
            following = [*reach]
            following[at.mover] = reach[at.mover] * np.where(share > 1e-15, share, 0)
            if following[at.mover].any():
                waiting.append((Line(after, (*line.moves, (at.mover, action))), following))
