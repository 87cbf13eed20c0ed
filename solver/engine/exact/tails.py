"""Endless tails, such as a total with no limit: where to cut them off, and what that can change.

Play is followed until a number passes its limit. That state is a leaf, and is paid the middle of
what a payoff can be. Solving again with the best and the worst payoff there bounds the difference.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.proof import GaveUp, Problem
from oddsmith.solver.engine.exact.value_iteration import DOWN, NO_SEAT, OWN_SEAT, UP
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import UNLIMITED, Model
from oddsmith.solver.engine.model.positions import name_of
from oddsmith.solver.language.rules.moves import FIRST_FIELD
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import TooLarge

_FAR, _MOST_PROBED, _AT_ONCE = 32, 60_000, 8
"""A number that gets so many times beyond its limit is taken to have no end."""
_HOPEFUL_ROUNDS, _MOST_ROUNDS = 3, 14


def wider_graphs(model: Model) -> Iterator[Graph]:
    """Yield the whole game, or else more and more of it, until that is plainly of no use."""
    for rounds in range(_MOST_ROUNDS):
        graph = whole_game(model)
        if len(graph.cut) == 0:
            yield graph
            return
        beyond = np.ascontiguousarray(graph.states(graph.cut[:: len(graph.cut) // 10_000 + 1]).T)
        furthest, reached = _probe(model, beyond)
        is_endless = (np.abs(furthest) > _FAR * model.limits).any()
        if model.program.payoffs and (is_endless or rounds >= _HOPEFUL_ROUNDS):
            yield graph
            reached = np.abs(beyond).max(axis=0)
        elif is_endless:
            raise unbounded(model, furthest)
        del graph
        _widen(model, reached)
    raise unbounded(model, furthest)


def make_way_for(model: Model, beyond: Ints) -> bool:
    """Widen the limits for some states, unless play can go on from them without end."""
    furthest, reached = _probe(model, beyond[:: len(beyond) // 10_000 + 1].copy())
    if has_an_end := not (np.abs(furthest) > _FAR * model.limits).any():
        _widen(model, reached)
    return has_an_end


def _widen(model: Model, reached: Ints) -> None:
    model.limits = np.where(
        reached > model.limits, np.maximum(model.limits * 3 // 2, reached), model.limits
    ).clip(0, UNLIMITED)


def _probe(model: Model, states: Ints) -> tuple[Ints, Ints]:
    """The state furthest beyond the limits, and the largest of each number on the way."""
    seen, waiting, reached = (
        set[bytes](),
        list[tuple[float, bytes]](),
        np.zeros(model.width, np.int64),
    )
    record = (0.0, b"")
    while len(seen) < _MOST_PROBED and record[0] >= -_FAR:
        states[:, :FIRST_FIELD] = 0
        sizes = np.abs(states.astype(np.int64))
        reached = np.maximum(reached, sizes.max(axis=0, initial=0))
        for far, state in zip((sizes / model.limits).max(axis=1).tolist(), states, strict=True):
            if (name := state.tobytes()) not in seen:
                seen.add(name)
                heapq.heappush(waiting, (-far, name))
        if not waiting:
            break
        record = min(record, waiting[0])
        names = b"".join(heapq.heappop(waiting)[1] for _ in range(min(_AT_ONCE, len(waiting))))
        states = model.canonical(
            model.expand(np.frombuffer(names, np.int32).reshape(-1, model.width).copy()).after
        )[0]
    return np.frombuffer(record[1], np.int32).copy(), reached


def unbounded(model: Model, state: Ints) -> TooLarge:
    index = int((np.abs(state) / model.limits).argmax())
    name = name_of(model, index, state)
    cause = "which matters too much to leave out: let the rules stop it"
    if not model.program.payoffs:
        cause = "and the result has no known limit: let the rules stop it"
        if model.has_gains:
            cause += ", or gain each roll's points as they come"
        elif model.goal.fewest is None:
            cause += ", add its points with self.gain, or give the payoff's fields low= and high="
    return TooLarge(
        f"in {model.game.name}, {name} keeps growing (it reached {state[index]:,}), {cause}"
    )


def doubt_at_leaves(graph: Graph) -> Floats:
    """Return how far the truth can be from what is paid at each leaf."""
    if len(graph.cut) and not graph.model.program.payoffs:
        raise unbounded(graph.model, graph.states(graph.cut[:1])[:, 0])
    low, high = graph.model.program.payoffs or (0, 0)
    return np.where(np.isin(graph.leaves, graph.cut), float(high - low), 0.0)


def doubt(graph: Graph, leaves: Bounds, unsure: Floats, choice: Ints, shared: bool) -> Floats:
    """Return at each node the most that a value changes if the leaves' do by what is `unsure` of
    them.

    Where there is a `choice`, that covers what a seat could gain by leaving it, too.
    """
    low, high = graph.model.program.payoffs or (0, 0)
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
