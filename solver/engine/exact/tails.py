"""Endless tails, such as a total with no limit: where to cut them off, and what that can change.

Play is followed until a number passes its limit. That state is a leaf, and is paid the middle of
what a payoff can be. Solving again with the best and the worst payoff there bounds the difference.

Where payoffs have no known range, or those bounds stay apart, such a leaf is paid nothing. The
limit is then moved out until the values have settled, which proves nothing.
"""

import heapq
import itertools
from collections.abc import Iterator

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.proof import GaveUp, Problem
from oddsmith.solver.engine.exact.value_iteration import DOWN, NO_SEAT, OWN_SEAT, UP
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import UNLIMITED, Model
from oddsmith.solver.engine.model.positions import name_of
from oddsmith.solver.engine.model.running import Faulted
from oddsmith.solver.language.replayer.guards import TooDeep
from oddsmith.solver.language.rules.moves import FIRST_FIELD
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge

_FAR, _MOST_PROBED, _AT_ONCE = 32, 60_000, 8
"""A number that gets so many times beyond its limit is taken to have no end."""
_LEAST_PROBES, _NEAR_OVERFLOW = 200, 2**20
"""A number that doubles passes any limit at once, but may still come to an end soon."""
_HOPEFUL_ROUNDS, _MOST_ROUNDS, _WIDEST = 3, 60, 2**27
_MOST_STATES = 2_000_000
"""A tail with no proof is followed no further than this."""


def wider_graphs(model: Model) -> Iterator[Graph]:
    """Yield the whole game, or else more and more of it, until that is plainly of no use."""
    is_endless = False
    for rounds in range(_MOST_ROUNDS):
        graph = whole_game(model)
        if len(graph.cut) == 0:
            yield graph
            return
        beyond = np.ascontiguousarray(graph.states(graph.cut[:: len(graph.cut) // 10_000 + 1]).T)
        if not is_endless:
            is_endless, reached = _probe(model, beyond.copy())
        if is_endless or rounds >= _HOPEFUL_ROUNDS:
            yield graph
            reached = np.abs(beyond).max(axis=0)
        is_large = len(graph) * model.slowness > _MOST_STATES
        if is_endless and (
            reached[reached > model.limits].max() > _WIDEST or (is_large and not model.tail_range)
        ):
            return
        del graph
        _widen(model, reached)


def make_way_for(model: Model, beyond: Ints) -> bool:
    """Widen the limits for some states, unless play can go on from them without end."""
    is_endless, reached = _probe(model, beyond[:: len(beyond) // 10_000 + 1].copy())
    if not is_endless:
        _widen(model, reached)
    return not is_endless


def _widen(model: Model, reached: Ints) -> None:
    model.limits = np.where(
        reached > model.limits, np.maximum(model.limits * 3 // 2, reached), model.limits
    ).clip(0, UNLIMITED)


def _probe(model: Model, states: Ints) -> tuple[bool, Ints]:
    """Say whether play seems to go on and on from some states, and how large each number gets."""
    seen, waiting, furthest = set[bytes](), list[tuple[float, bytes]](), 0.0
    reached = np.zeros(model.width, np.int64)
    most = _MOST_PROBED / model.slowness
    for probes in itertools.count():
        states[:, :FIRST_FIELD] = 0
        sizes = np.abs(states.astype(np.int64))
        reached = np.maximum(reached, sizes.max(axis=0, initial=0))
        for far, state in zip((sizes / model.limits).max(axis=1).tolist(), states, strict=True):
            if (name := state.tobytes()) not in seen:
                seen.add(name)
                heapq.heappush(waiting, (-far, name))
        if not waiting:
            return False, reached
        furthest = max(furthest, -waiting[0][0])
        if len(seen) >= most or (furthest > _FAR and probes > _LEAST_PROBES):
            break
        names = b"".join(heapq.heappop(waiting)[1] for _ in range(min(_AT_ONCE, len(waiting))))
        states = np.frombuffer(names, np.int32).reshape(-1, model.width).copy()
        try:
            with model.unexplained():
                states = model.canonical(model.expand(states).after)[0]
        except TooDeep:
            return True, reached
        except Faulted:
            # A number has overflowed, or a list has outgrown its room; or else the rules fail.
            if furthest <= _FAR or reached.max() < _NEAR_OVERFLOW:
                model.canonical(model.expand(states).after)
            break
    return furthest > _FAR, reached


def unbounded(model: Model, state: Ints) -> TooLarge:
    """Make the error for a game whose values grow with a number that has no limit."""
    index = int((np.abs(state) / model.limits).argmax())
    return TooLarge(
        f"in {model.game.name}, {name_of(model, index, state)} keeps growing (it reached "
        f"{state[index]:,}), and the result keeps changing with it: let the rules stop it"
    )


def doubt_at_leaves(graph: Graph) -> Floats:
    """Return how far the truth can be from what is paid at each leaf."""
    low, high = graph.model.tail_range or (0, 0)
    return np.where(np.isin(graph.leaves, graph.cut), float(high - low), 0.0)


def doubt(graph: Graph, leaves: Bounds, unsure: Floats, choice: Ints, shared: bool) -> Floats:
    """Return at each node the most that a value changes if the leaves' do by what is `unsure` of
    them.

    Where there is a `choice`, that covers what a seat could gain by leaving it, too.
    """
    low, high = graph.model.tail_range or (0, 0)
    wide = Bounds(
        np.minimum(leaves.upper + unsure[:, None], high),
        np.maximum(leaves.lower - unsure[:, None], low),
    )
    change = np.zeros(len(graph))
    try:
        for side, unbound in (UP, OWN_SEAT), (DOWN, NO_SEAT):
            far, near = (
                Problem(graph, own, choice, shared, unbound).side(side) for own in (wide, leaves)
            )
            change += np.abs(far - near).max(axis=1)
    except GaveUp:
        change[:] = high - low
    return change
