"""Proven lower and upper bounds on every node's value, by value iteration.

Let T be one step of the game: the average at a chance node, and at a decision the best option for
the mover and the worst for an opponent. The values are the least fixed point of T, so play that
never ends is worth the least there is. Two facts give the proof:

    iterating T from below, rounding down, never passes the true value;
    any U with T(U) <= U, rounding up, lies above it.

To find such a U, iterate from below while adding a little slack at each chance node, then check.
An average is never raised above the largest of its terms, so the slack cannot feed on itself in a
cycle that players can stay in for ever.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solver.accuracy import TOLERANCE
from solver.arrays import Floats, Ints
from solver.compiling import Kernel, helper
from solver.description.moves import CHANCE, NOBODY
from solver.engine.endings import must_end
from solver.engine.graph import FREE, Graph, Kinds, Links
from solver.errors import GameFault
from solver.progress import DONE, STOP

_ROUNDOFF = 2.0**-53
_FIRST_SLACK = TOLERANCE / 1000
_FIRST_COUNT_GUESS = 16.0
_UP, _DOWN = 1.0, -1.0


@dataclass(frozen=True)
class Bounds:
    """An interval for each row and seat."""

    upper: Floats
    floor: Floats | None = None
    """Left out if two seats share one win: then one's upper bound gives the other's lower."""

    @property
    def lower(self) -> Floats:
        return _remainder(self.upper) if self.floor is None else self.floor

    @property
    def middle(self) -> Floats:
        return (self.lower + self.upper) / 2

    @property
    def error(self) -> float:
        """The furthest that a middle can be from the truth."""
        if self.floor is None:
            return max(float((self.upper[:, 0] + self.upper[:, 1]).max()) - 1, 0) / 2 + _ROUNDOFF
        return float((self.upper - self.floor).max()) / 2

    def __getitem__(self, rows: Ints) -> "Bounds":
        return Bounds(self.upper[rows], None if self.floor is None else self.floor[rows])


def _remainder(upper: Floats) -> Floats:
    """What the other of two seats leaves at the least, rounded down."""
    other = upper[:, ::-1]
    rest = 1 - other
    return np.where(1 - rest < other, np.nextafter(rest, -np.inf), rest)


class _Task(NamedTuple):
    choice: Ints
    reply: bool
    """Whether each seat's value is that of its best reply, with `choice` binding the others."""
    fewest: bool
    gain: Floats
    """What each kind of edge adds to the value."""
    side: float
    rounding: float
    """The most that one average can be off by in floating point."""
    slack: float


def prove(graph: Graph, leaves: Bounds, choice: Ints) -> Bounds:
    """Bound the values, given those at the leaves. Where `choice` is FREE, seats are opposed."""
    model = graph.model
    counting = model.goal.fewest is not None
    shared = model.seats == 2 and bool((leaves.lower >= _remainder(leaves.upper)).all())
    ends = (counting or shared) and must_end(graph)
    if counting and not ends:
        raise GameFault(
            f"{model.game.name} is played for the fewest {model.goal.unit}, but can go on for "
            "ever: change the rules so that it always ends"
        )
    slack = _FIRST_SLACK
    for _ in range(3):
        upper = _one_side(graph, leaves.upper, choice, _UP, slack)
        floor = None if shared and ends else _one_side(graph, leaves.lower, choice, _DOWN, slack)
        bounds = Bounds(upper, floor)
        # Half the tolerance is kept for the rounding of printed digits.
        if len(graph.cycles) == 0 or (error := bounds.error) <= TOLERANCE / 2:
            break
        slack *= TOLERANCE / 8 / error
    return bounds


def best_replies(graph: Graph, leaves: Bounds, choice: Ints) -> Floats:
    """An upper bound on what each seat can get while the others keep to `choice`."""
    return _one_side(graph, leaves.upper, choice, _UP, _FIRST_SLACK, reply=True)


def _one_side(
    graph: Graph, leaves: Floats, choice: Ints, side: float, slack: float, reply: bool = False
) -> Floats:
    fewest = graph.model.goal.fewest
    counts = event_counts(graph)
    terms = int(np.diff(graph.links.first).max())
    largest = max(float(np.abs(leaves).max(initial=1)), _FIRST_COUNT_GUESS * (fewest is not None))
    values = np.empty((len(graph), graph.model.seats))
    while True:
        values.fill(leaves.min(initial=0))
        values[graph.leaves] = leaves
        rounding = (terms + 4) * _ROUNDOFF * largest
        gain = counts * (1 + side * rounding)
        task = _Task(choice, reply, fewest is not None, gain, side, rounding, max(slack, 4 * rounding))
        _iterate.run("Solving", len(graph), graph.links, graph.kinds, graph.cycles, task, values)
        # A count has no limit known in advance, and the rounding allowance depends on one.
        if fewest is None or values.max() + 1 <= largest:
            return values
        largest = float(values.max()) + 2


def event_counts(graph: Graph) -> Floats:
    """For each kind of edge, 1 if it has the event that the game is played to have fewest of."""
    fewest = graph.model.goal.fewest
    events = graph.kinds.events
    return np.zeros(len(events)) if fewest is None else (events >> fewest & 1).astype(np.float64)


@Kernel
def _iterate(
    links: Links, kinds: Kinds, cycles: Ints, task: _Task, values: Floats, pulse: Ints
) -> None:
    done = 0
    for run in range(2 * len(cycles) + 1):
        # Runs of nodes without cycles and with them take turns.
        stop = cycles[run // 2, run % 2] if run < 2 * len(cycles) else len(values)
        cyclic = run % 2 == 1
        nudge = task.slack if cyclic and task.side == _UP else task.side * task.rounding
        checking = False
        while not pulse[STOP]:
            rise = _sweep(links, kinds, task, values, done, stop, nudge, checking)
            if not cyclic or (checking and rise == 0):
                break
            if rise <= task.slack / 4:
                if task.side == _DOWN:
                    break
                checking = True
            elif 0 < rise < 1 and stop - done > 10_000:
                pulse[DONE] = done + (stop - done) * math.log(rise) / math.log(task.slack / 4)
        done = pulse[DONE] = stop


@helper
def _sweep(
    links: Links,
    kinds: Kinds,
    task: _Task,
    values: Floats,
    start: int,
    stop: int,
    nudge: float,
    checking: bool,
) -> float:
    """Apply T to a run of nodes, in place, and return the largest rise.

    While `checking`, a value is changed only where T(U) <= U fails: no rise is then the proof.
    """
    rise = 0.0
    for node in range(np.uint32(start), np.uint32(stop)):
        mover = links.mover[node]
        if mover == NOBODY:
            continue
        for seat in range(np.uint32(values.shape[1])):
            begin, end = links.first[node], links.first[node + 1]
            if mover != CHANCE and task.choice[node] != FREE and not (task.reply and seat == mover):
                begin = np.uint32(begin + task.choice[node])
                end = np.uint32(begin + 1)
            mean, least, most = 0.0, math.inf, -math.inf
            for edge in range(begin, end):
                kind = links.kind[edge]
                value = values[links.target[edge], kinds.seat[kind, seat]] + task.gain[kind]
                mean += kinds.chance[kind] * value
                least, most = min(least, value), max(most, value)
            if mover == CHANCE:
                needed = min(mean + task.rounding, most)
                new = max(min(mean + nudge, most), least)
            else:
                needed = new = most if (seat == mover) != task.fewest else least
            if not checking or needed > values[node, seat]:
                rise = max(rise, new - values[node, seat])
                values[node, seat] = new
    return rise
