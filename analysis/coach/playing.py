"""One seeded game between a user and some strategies."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from oddsmith.analysis.coach.moment import Faces, Moment, Step
from oddsmith.solver.description.moves import CHANCE, NOBODY
from oddsmith.solver.policies.players import Player


def steps_of(
    moment: Moment,
    you: int,
    players: Sequence[Player],
    seed: int,
    ask: Callable[[Moment], str | None],
) -> Iterator[Step]:
    """Until the game ends, or the user is asked and gives no action."""
    # Two streams, so that an opponent who mixes does not change the dice.
    dice, whim = Random(f"dice {seed}"), Random(f"whim {seed}")
    while moment.mover != NOBODY:
        move: str | Faces | None
        if moment.mover == CHANCE:
            move = moment.throw(dice)
        elif len(moment.options) == 1:
            move = moment.options[0]
        elif moment.mover == you:
            move = ask(moment)
        else:
            move = moment.pick(players[moment.mover], whim)
        if move is None:
            return
        after = moment.after(move) if isinstance(move, str) else moment.after_roll(move)
        assert after
        yield Step(moment, move, after)
        moment = after
