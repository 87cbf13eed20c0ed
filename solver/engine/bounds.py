"""Proven lower and upper bounds on every node's value.

Let T be one step of the game: the average at a chance node, and at a decision the best option for
the mover and the worst for an opponent. The values are the least fixed point of T, so play that
never ends is worth the least there is. With rounding directed outward, three facts give the proof:

    any U with T(U) <= U lies above the values;
    if play must end, any L with T(L) >= L lies below them;
    otherwise, iterating T from below never passes them.
"""

import contextlib
import functools
from dataclasses import dataclass

import numpy as np

from solver.accuracy import TOLERANCE
from solver.arrays import Floats, Ints
from solver.engine.graph import Graph
from solver.engine.iteration import DOWN, UP, Task, iterate
from solver.engine.rota import Cursor
from solver.errors import GameFault, TooLarge

_ROUNDOFF = 2.0**-53
_SUMS_ROUNDOFF = 64 * _ROUNDOFF
FIRST_SLACK = TOLERANCE / 1000
_FIRST_COUNT_GUESS, _LARGEST_COUNT, _WILDEST_COUNT = 16.0, 1e6, 1e12
_USELESS = 1e-3
"""An error this large comes from games so long that rounding swamps their chances."""
_HOPEFUL_SWEEPS, _PATIENT_SWEEPS = 200, 20_000


@dataclass(frozen=True)
class Bounds:
    """An interval for each row and seat."""

    upper: Floats
    floor: Floats | None = None
    """Left out if the seats share one win and best play is sure to end the game: then the others'
    upper bounds give each one's lower."""

    @property
    def lower(self) -> Floats:
        return _remainder(self.upper) if self.floor is None else self.floor

    @property
    def middle(self) -> Floats:
        return (self.lower + self.upper) / 2

    @functools.cached_property
    def error(self) -> float:
        """The furthest that a middle can be from the truth."""
        if self.floor is None:
            return excess(self.upper) / 2
        return float((self.upper - self.floor).max(initial=0)) / 2

    def __getitem__(self, rows: Ints | slice) -> "Bounds":
        return Bounds(self.upper[rows], None if self.floor is None else self.floor[rows])


def excess(upper: Floats) -> float:
    """The most by which a row of upper bounds adds up to more than the one win."""
    # By columns: a matrix product would leave the threads of BLAS spinning.
    pieces = np.array_split(upper, len(upper) // 2**15 + 1)
    most = max(functools.reduce(np.add, piece.T).max(initial=1) for piece in pieces)
    return float(most) - 1 + _SUMS_ROUNDOFF


def _remainder(upper: Floats) -> Floats:
    """What the other seats leave at the least, rounded down."""
    if upper.shape[1] > 2:
        return upper + (1 - _SUMS_ROUNDOFF - upper.sum(axis=1, keepdims=True))
    other = upper[:, ::-1]
    rest = 1 - other
    return np.where(1 - rest < other, np.nextafter(rest, -np.inf), rest)


def prove(graph: Graph, leaves: Bounds, choice: Ints, guess: Floats | None = None) -> Bounds:
    """Bound the values, given those at the leaves. Only one or two seats may have FREE choices."""
    model = graph.model
    if model.goal.fewest is not None and not graph.must_end:
        raise GameFault(
            f"{model.game.name} is played for the fewest {model.goal.unit}, but can go on for "
            "ever: change the rules so that it always ends"
        )
    if (
        model.seats == 2
        and one_win(leaves)
        and not graph.must_end
        and (quick := _if_best_play_ends(graph, leaves, choice))
    ):
        return quick
    return _both_sides(graph, leaves, choice, model.goal.fewest, 0, guess)


def expect(chain: Graph, leaves: Bounds, counted: int | None = None) -> Bounds:
    """Bound what play gets at its end, plus 1 for each `counted` event on the way.

    A chain is a graph with no choices left in it, from all of which play can end.
    """
    with contextlib.suppress(_GaveUp):
        bounds = _both_sides(chain, leaves, chain.free_choice(), counted, _PATIENT_SWEEPS)
        if bounds.error < _USELESS:
            return bounds
    raise TooLarge(
        "with these strategies a game practically never ends, so it cannot be worked out: "
        "choose others"
    )


def one_win(leaves: Bounds) -> bool:
    return leaves.upper.shape[1] > 1 and bool((leaves.lower >= _remainder(leaves.upper)).all())


def _both_sides(
    graph: Graph,
    leaves: Bounds,
    choice: Ints,
    counted: int | None,
    most_idle: int,
    guess: Floats | None = None,
) -> Bounds:
    def one_side(ends: Floats, side: float, slack: float) -> Floats:
        values = guess.copy() if guess is not None and graph.must_end else None
        return _one_side(
            graph, ends, choice, side, slack, counted=counted, most_idle=most_idle, values=values
        )

    slack = FIRST_SLACK
    for _ in range(3):
        bounds = Bounds(one_side(leaves.upper, side=UP, slack=slack))
        if not (one_win(leaves) and graph.must_end):
            bounds = Bounds(bounds.upper, one_side(leaves.lower, side=DOWN, slack=slack))
        # Half the tolerance is kept for the rounding of printed digits.
        if len(graph.cycles) == 0 or (error := bounds.error) <= TOLERANCE / 2:
            break
        slack *= TOLERANCE / 8 / error
    return bounds


def best_replies(graph: Graph, leaves: Bounds, choice: Ints) -> Floats:
    """An upper bound on what each seat can get while the others keep to `choice`."""
    return _one_side(
        graph, leaves.upper, choice, UP, FIRST_SLACK, counted=graph.model.goal.fewest, reply=True
    )


def raise_to_bound(
    graph: Graph, values: Floats, choice: Ints, slack: float, reply: bool, cursor: Cursor
) -> None:
    """For a game that must end: turn a guess into upper bounds, in place."""
    leaves = values[graph.leaves]
    _one_side(graph, leaves, choice, UP, slack, reply=reply, values=values, cursor=cursor)


def _if_best_play_ends(graph: Graph, leaves: Bounds, choice: Ints) -> Bounds | None:
    """Two players may be able to stall for ever, though neither wants to. Try that first.

    A seat that holds the other to its upper bound, and ends the game in doing so, gets the rest.
    """
    try:
        bounds = Bounds(
            _one_side(graph, leaves.upper, choice, UP, FIRST_SLACK, most_idle=_HOPEFUL_SWEEPS)
        )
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
    counted: int | None = None,
    most_idle: int = 0,
    values: Floats | None = None,
    cursor: Cursor | None = None,
) -> Floats:
    """With a limit on idle sweeps, short cuts are tried even where play may not end."""
    counting = counted is not None
    terms = graph.most_moves
    largest = max(float(np.abs(leaves).max(initial=1)), _FIRST_COUNT_GUESS * counting)
    guessed, steered = values is not None, most_idle > 0 or graph.must_end
    values = np.empty((len(graph), leaves.shape[1])) if values is None else values
    while True:
        if not guessed:
            even = steered and not counting and len(leaves) > 0
            values.fill(leaves.mean() if even else leaves.min(initial=0))
        values[graph.leaves] = leaves
        rounding = (terms + 4) * _ROUNDOFF * largest
        task = Task(
            choice=choice,
            reply=reply,
            fewest=counting,
            steered=steered,
            most_idle=most_idle,
            gain=event_counts(graph, counted) * (1 + side * rounding),
            side=side,
            rounding=rounding,
            slack=max(slack, 8 * rounding),
            plausible=(
                float(leaves.min(initial=0)) - 1,
                _WILDEST_COUNT if counting else largest + 1,
            ),
        )
        if not iterate(graph, task, values, cursor):
            raise _GaveUp
        # A count has no limit known in advance, and the rounding allowance depends on one.
        if not counting or values.max() + 1 <= largest:
            return values
        largest = float(values.max()) + 2
        if most_idle and largest > _LARGEST_COUNT:
            raise _GaveUp


def event_counts(graph: Graph, counted: int | None) -> Floats:
    """For each kind of edge, 1 if it has the event."""
    return (
        np.zeros(len(graph.kinds.events))
        if counted is None
        else graph.kinds.has(counted).astype(float)
    )
