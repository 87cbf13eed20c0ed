"""Proven lower and upper bounds on every node's value.

Let T be one step of the game: the average at a chance node, and at a decision the best option for
the mover and the worst for an opponent. The values are the least fixed point of T, so play that
never ends is worth the least there is. With rounding directed outward, three facts give the proof:

    any U with T(U) <= U lies above the values;
    if play must end, any L with T(L) >= L lies below them;
    otherwise, iterating T from below never passes them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.accuracy import TOLERANCE
from solver.arrays import Floats, Ints
from solver.engine.graph import Graph
from solver.engine.iteration import DOWN, UP, Task, iterate
from solver.errors import GameFault

_ROUNDOFF = 2.0**-53
_FIRST_SLACK = TOLERANCE / 1000
_FIRST_COUNT_GUESS = 16.0
_HOPEFUL_SWEEPS = 200


@dataclass(frozen=True)
class Bounds:
    """An interval for each row and seat."""

    upper: Floats
    floor: Floats | None = None
    """Left out if two seats share one win and best play is sure to end the game: then one's upper
    bound gives the other's lower."""

    @property
    def lower(self) -> Floats:
        return _remainder(self.upper) if self.floor is None else self.floor

    @property
    def middle(self) -> Floats:
        return (self.lower + self.upper) / 2

    @cached_property
    def error(self) -> float:
        """The furthest that a middle can be from the truth."""
        if self.floor is None:
            return (
                max(float((self.upper[:, 0] + self.upper[:, 1]).max(initial=1)) - 1, 0) / 2
                + _ROUNDOFF
            )
        return float((self.upper - self.floor).max(initial=0)) / 2

    def __getitem__(self, rows: Ints) -> "Bounds":
        return Bounds(self.upper[rows], None if self.floor is None else self.floor[rows])


def _remainder(upper: Floats) -> Floats:
    """What the other of two seats leaves at the least, rounded down."""
    other = upper[:, ::-1]
    rest = 1 - other
    return np.where(1 - rest < other, np.nextafter(rest, -np.inf), rest)


def prove(graph: Graph, leaves: Bounds, choice: Ints) -> Bounds:
    """Bound the values, given those at the leaves. Where `choice` is FREE, seats are opposed."""
    model = graph.model
    if model.goal.fewest is not None and not graph.must_end:
        raise GameFault(
            f"{model.game.name} is played for the fewest {model.goal.unit}, but can go on for "
            "ever: change the rules so that it always ends"
        )
    one_win = model.seats == 2 and (leaves.lower >= _remainder(leaves.upper)).all()
    if one_win and not graph.must_end and (quick := _if_best_play_ends(graph, leaves, choice)):
        return quick
    slack = _FIRST_SLACK
    for _ in range(3):
        bounds = Bounds(_one_side(graph, leaves.upper, choice, UP, slack))
        if not (one_win and graph.must_end):
            bounds = Bounds(bounds.upper, _one_side(graph, leaves.lower, choice, DOWN, slack))
        # Half the tolerance is kept for the rounding of printed digits.
        if len(graph.cycles) == 0 or (error := bounds.error) <= TOLERANCE / 2:
            break
        slack *= TOLERANCE / 8 / error
    return bounds


def best_replies(graph: Graph, leaves: Bounds, choice: Ints) -> Floats:
    """An upper bound on what each seat can get while the others keep to `choice`."""
    return _one_side(graph, leaves.upper, choice, UP, _FIRST_SLACK, reply=True)


def _if_best_play_ends(graph: Graph, leaves: Bounds, choice: Ints) -> Bounds | None:
    """Two players may be able to stall for ever, though neither wants to. Try that first.

    A seat that holds the other to its upper bound, and ends the game in doing so, gets the rest.
    """
    try:
        bounds = Bounds(_one_side(graph, leaves.upper, choice, UP, _FIRST_SLACK, hopeful=True))
    except _GaveUp:
        return None
    # The leeway covers every option that a lookahead could take for a tie.
    if bounds.error <= TOLERANCE / 2 and graph.best_play_ends(choice, bounds.upper, 2 * TOLERANCE):
        return bounds
    return None


class _GaveUp(Exception):
    pass


def _one_side(
    graph: Graph,
    leaves: Floats,
    choice: Ints,
    side: float,
    slack: float,
    *,
    reply: bool = False,
    hopeful: bool = False,
) -> Floats:
    counting = graph.model.goal.fewest is not None
    terms = int(np.diff(graph.links.first).max())
    largest = max(float(np.abs(leaves).max(initial=1)), _FIRST_COUNT_GUESS * counting)
    values = np.empty((len(graph), graph.model.seats))
    while True:
        values.fill(leaves.min(initial=0))
        values[graph.leaves] = leaves
        rounding = (terms + 4) * _ROUNDOFF * largest
        task = Task(
            choice=choice,
            reply=reply,
            fewest=counting,
            steered=hopeful or graph.must_end,
            most_idle=_HOPEFUL_SWEEPS * hopeful,
            gain=event_counts(graph) * (1 + side * rounding),
            side=side,
            rounding=rounding,
            slack=max(slack, 8 * rounding),
        )
        if not iterate(graph, task, values):
            raise _GaveUp
        # A count has no limit known in advance, and the rounding allowance depends on one.
        if not counting or values.max() + 1 <= largest:
            return values
        largest = float(values.max()) + 2


def event_counts(graph: Graph) -> Floats:
    """For each kind of edge, 1 if it has the event that the game is played to have fewest of."""
    fewest = graph.model.goal.fewest
    events = graph.kinds.events
    return np.zeros(len(events)) if fewest is None else (events >> fewest & 1).astype(np.float64)
