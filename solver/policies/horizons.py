"""The near future of one position: every way that a roll, a turn or a short game can go.

It runs the game's step on real states, without the canonical form, so scores and seats stay true
and whole-number weights give exact fractions.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import (
    AT_RANDOM,
    END_OF_TURN,
    EVENTS,
    FIRST_FIELD,
    NOBODY,
    WEIGHT,
)
from oddsmith.solver.graph.keys import find
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import report

Span = Literal["roll", "turn", "game"]
OUTSIDE = -1
SMALL = 20_000
"""The most moves for which fractions are worked out."""
_REACH = 4
"""How much further than a solve an endless turn is followed."""
_SETTLED, _MOST_SWEEPS = 1e-16, 100_000


class Choices:
    """What each seat does in any state, looked up in graphs that are made as they are needed."""

    def __init__(
        self, model: Model, profile_at: Callable[[Ints], tuple[Graph, Sequence[Ints]]]
    ) -> None:
        """`profile_at` gives a graph that holds some canonical states, and the profile on it."""
        self._model, self._profile_at = model, profile_at
        self._known: list[tuple[Ints, Ints]] = []

    def places(self, states: Ints, movers: Ints) -> Ints:
        forms, _ = self._model.canonical(states)
        keys = self._model.codec.pack(forms.T)
        places, missing = np.zeros(len(keys), np.int64), np.ones(len(keys), np.bool_)
        for number in range(len(self._known) + 1):
            if not missing.any():
                break
            if number == len(self._known):
                graph, profile = self._profile_at(forms[missing])
                nodes = graph.decisions[np.argsort(graph.keys[graph.decisions])]
                self._known.append((graph.keys[nodes], np.array([own[nodes] for own in profile])))
            row, there = find(self._known[number][0], keys)
            there &= missing
            places[there] = self._known[number][1][movers[there], row[there]]
            missing &= ~there
        return places


@dataclass(frozen=True)
class Horizon:
    """Moves from numbered states, of which 0 is the position. Arrays have one entry a move."""

    states: int
    source: Ints
    target: Ints
    """OUTSIDE for a move that ends the span."""
    weight: Ints
    total: Ints
    after: Ints
    """The state that the move leads to, with its events."""
    counts: Flags
    """Whether its events are within the span, and not on the way to it."""
    is_cut: Flags
    """Whether the span is ended here only because it has no end."""

    def has(self, event: int) -> Flags:
        return (self.after[:, EVENTS] >> event & 1 == 1) & self.counts

    @cached_property
    def _order(self) -> list[int] | None:
        """The moves in an order that goes only forward, if they are few and have no cycle."""
        if len(self.source) > SMALL or self.is_cut.any():
            return None
        targets = self.target.tolist()
        first = np.searchsorted(self.source, range(self.states + 1)).tolist()
        waiting = np.bincount(self.target[self.target != OUTSIDE], minlength=self.states).tolist()
        moves, ready = [], [0] if waiting[0] == 0 else []
        for state in ready:
            for move in range(first[state], first[state + 1]):
                moves.append(move)
                if targets[move] != OUTSIDE:
                    waiting[targets[move]] -= 1
                    if waiting[targets[move]] == 0:
                        ready.append(targets[move])
        return moves if len(ready) == self.states else None

    @property
    def is_finite(self) -> bool:
        return self._order is not None

    def chance_of(self, moves: Flags) -> float | Fraction:
        """That any of these moves is made."""
        return self._shared(self._crossings(moves)[moves].sum())

    def expected(self, gains: Any) -> float | Fraction:
        """The sum of the `gains` of the moves that are made."""
        some = np.flatnonzero(gains)
        amounts = gains[some].astype(object if self.is_finite else float)
        return self._shared((self._all_crossings[some] * amounts).sum())

    def _shared(self, amount: Any) -> float | Fraction:
        return Fraction(amount) / self._tickets if self.is_finite else float(amount)

    @cached_property
    def _tickets(self) -> int:
        """A common denominator of the chances of all moves, which keeps the work in integers."""
        denominators, found = [1] * self.states, 1
        sources, targets, totals = self.source.tolist(), self.target.tolist(), self.total.tolist()
        for move in self._order or ():
            own = denominators[sources[move]] * totals[move]
            if targets[move] == OUTSIDE:
                found = math.lcm(found, own)
            else:
                denominators[targets[move]] = math.lcm(denominators[targets[move]], own)
        return found

    @cached_property
    def _all_crossings(self) -> Any:
        return self._crossings(np.zeros(len(self.source), np.bool_))

    def _crossings(self, stops: Flags) -> Any:
        """How often each move is made, if play ends after any that `stops` it."""
        onward = np.where(stops | (self.target == OUTSIDE), self.states, self.target)
        if self._order is not None:
            held, crossed = [self._tickets] + [0] * self.states, [0] * len(onward)
            moves = np.array([self.source, onward, self.weight, self.total]).T.tolist()
            for move in self._order:
                source, target, weight, total = moves[move]
                crossed[move] = held[source] // total * weight
                held[target] += crossed[move]
            return np.array(crossed, object)
        moving, chance = np.eye(1, self.states)[0], self.weight / self.total
        made = np.zeros(len(onward))
        for _ in range(_MOST_SWEEPS):
            shares = moving[self.source] * chance
            made += shares
            moving = np.bincount(onward, shares, self.states + 1)[:-1]
            if moving.sum() < _SETTLED:
                return made
        raise OddsmithError("with these strategies the turn may never end: choose others")


def horizon(
    model: Model,
    start: Ints,
    choose: Callable[[Ints, Ints], Ints],
    span: Span,
    most_moves: float = np.inf,
) -> Horizon | None:
    """`choose(states, movers)` gives each option's place. None if there are over `most_moves`.

    A roll's span runs from this turn's next roll until the dice are picked up again.
    """
    states, rolled = start[None].copy(), np.zeros(1, np.bool_)
    numbers = dict.fromkeys(_names(states, rolled), 0)
    layers: list[tuple[Any, ...]] = []
    done, limits = 0, model.limits
    if len(limits):
        limits = _REACH * np.maximum(limits, np.abs(start))
    while len(states):
        report("Looking ahead", done)
        movers, options, after, owner, rolls = model.expand(states)
        if movers[0] == NOBODY:
            # The game is over at the start: one sure move, in which nothing happens.
            after, owner, options = states.copy(), np.zeros(1, np.int64), np.ones(1, np.int64)
            after[:, WEIGHT] = 1
        deciding = (movers >= 0) & (options > 1)
        places = np.full(len(states), AT_RANDOM)
        places[deciding] = choose(states[deciding], movers[deciding])
        place = np.arange(len(owner)) - (np.cumsum(options) - options)[owner]
        made = (places[owner] == AT_RANDOM) | (place == places[owner])
        owner, after = owner[made], after[made]
        if done + len(owner) > most_moves:
            return None
        rolled = (rolled | rolls)[owner] & (span == "roll")
        following = model.expand(after, room=0)
        ends = following.movers == NOBODY
        if span != "game":
            ends |= after[:, EVENTS] >> END_OF_TURN & 1 == 1
            ends |= rolled & following.rolls
        is_cut = ~ends & (np.abs(after) > limits).any(axis=1) if len(limits) else ends & False
        ends |= is_cut

        first_new, target = len(numbers), np.full(len(owner), OUTSIDE)
        names = _names(after[~ends], rolled[~ends])
        target[~ends] = [numbers.setdefault(name, len(numbers)) for name in names]
        total = np.bincount(owner, after[:, WEIGHT]).astype(np.int64)[owner]
        source = owner + first_new - len(states)
        layers.append(
            (source, target, after[:, WEIGHT], total, after, rolled | (span != "roll"), is_cut)
        )
        found, example = np.unique(target, return_index=True)
        fresh = example[found >= first_new]
        states, rolled = after[fresh], rolled[fresh]
        states[:, :FIRST_FIELD] = 0
        done += len(owner)
    return Horizon(len(numbers), *(np.concatenate(column) for column in zip(*layers, strict=True)))


def _names(states: Ints, rolled: Flags) -> list[bytes]:
    """Not keys, which a large table's states do not fit."""
    rows = np.column_stack([states[:, FIRST_FIELD:], rolled])
    return rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist()
