"""One seeded game between a user and some strategies."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from oddsmith.analysis.coach.moment import UNSEEN, Faces, Moment, Step
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.play.strategies.players import Player


def steps_of(
    moment: Moment,
    you: int,
    players: Sequence[Player],
    seed: int,
    ask: Callable[[Moment], str | None],
) -> Iterator[Step]:
    """Play on and yield each step, until the game ends or the user is asked and gives no action."""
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
        yield (step := made(moment, move))
        moment = step.after


def made(moment: Moment, move: str | Faces) -> Step:
    """Make a move that is known to be legal."""
    after = moment.after(move) if isinstance(move, str) else moment.after_roll(move)
    assert after
    return Step(moment, move, after)


def steps_to_roll(moment: Moment, faces: Faces) -> list[Step]:
    """Return the steps to a typed roll: the one action that leads to it, or those that nobody
    announces.

    There may be none.
    """
    if moment.mover == CHANCE or (moment.is_secret and faces == UNSEEN):
        readings = dict.fromkeys([faces, as_shown(faces, moment.dice)])
        found = [Step(moment, own, after) for own in readings if (after := moment.after_roll(own))]
        # Where a sum will do, 12 could be two rolls.
        return found[-1:] * (len({step.after.board() for step in found}) == 1)
    ways = []
    for action in [moment.unspoken] if moment.unspoken else moment.options:
        dice = (step := made(moment, action)).after.dice
        is_due = len(as_shown(faces, dice)) == dice > 1 or (
            moment.unspoken and step.after.mover != NOBODY
        )
        if is_due and (rest := steps_to_roll(step.after, faces)):
            ways.append([step, *rest])
    # If the turn could also have ended, it is taken to go on.
    ways = [way for way in ways if not way[0].after.begins_turn] or ways
    return ways[0] if len(ways) == 1 else []


def as_shown(faces: Faces, dice: int) -> Faces:
    """Small dice may have been run together."""
    digits = str(faces[0]) if len(faces) == 1 else ""
    return tuple(map(int, digits)) if digits.isdecimal() and len(digits) == dice > 1 else faces


def left_out(steps: Sequence[Step], seat: int | None = None) -> int:
    """Return the place of the last secret that was not seen: one of a `seat`, if it has any."""
    places = [place for place, step in enumerate(steps) if step.move == UNSEEN]
    since = max((place for place, step in enumerate(steps) if step.before.is_open), default=0)
    own = [
        place for place in places if place >= since and steps[place].before.actor in (seat, None)
    ]
    return max(own if seat is not None and own else places)


def revealed(steps: Sequence[Step], place: int, move: str | Faces) -> list[Step]:
    """Return a game with a move in the place of an unseen one, or nothing if it does not fit."""
    moves = [move, *(step.move for step in steps[place + 1 :])]
    again = [] if move == UNSEEN else _replayed(steps[place].before, moves)
    return again and [*steps[:place], *again]


def _replayed(moment: Moment, moves: Sequence[str | Faces]) -> list[Step]:
    """Return the steps of some moves, or none if one of them cannot be made."""
    steps: list[Step] = []
    for move in moves:
        if isinstance(move, str):
            more = [made(moment, move)] if move in moment.options else []
        else:
            more = steps_to_roll(moment, move) if moment.mover == CHANCE or not move else []
        if not more:
            return []
        steps += more
        moment = more[-1].after
    return steps
