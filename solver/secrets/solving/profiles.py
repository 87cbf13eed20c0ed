"""How the seats play a whole game with secrets, and the best response to that."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.threads import share_out
from oddsmith.solver.secrets.solving.network import Network, Part
from oddsmith.solver.secrets.trees.stages import Stage

Item = TypeVar("Item")
Found = TypeVar("Found")
SETTLED = 1e-12
"""Values that move by less than this part of their size have stopped."""
_WORTH_THREADS = 20_000
"""In rows of all the stages together."""


class Strategy(NamedTuple):
    """This is a way to play, for one seat or for both."""

    tables: dict[Stage, Any]
    chances: Floats
    """By edge. Only those of open decisions count."""


def each_once(
    work: Callable[[Stage], Found], stages: Sequence[Stage], key: Callable[[Stage], Hashable]
) -> list[Found]:
    """Work on some stages, on all threads, but only once for those with the same key."""
    keys, found = [*map(key, stages)], dict[Hashable, Found]()
    distinct = [*dict(zip(reversed(keys), reversed(stages), strict=True)).items()]
    distinct.sort(key=lambda job: -job[1].root.size)

    def do(_: int, job: tuple[Hashable, Stage]) -> None:
        found[job[0]] = work(job[1])

    is_much = sum(stage.root.size for _, stage in distinct) > _WORTH_THREADS
    share_out(distinct, do, 0 if is_much else 1)
    return [found[one] for one in keys]


def flow(network: Network, part: Part, profile: Sequence[Strategy], chances: Floats) -> None:
    """Set the `chances` of a part's edges, where each seat plays by its own strategy."""
    first, second = profile[0].tables, profile[-1].tables

    def tables_of(stage: Stage) -> Any:
        return (id(first[stage]), id(second[stage]))[:: 1 - 2 * stage.first_seat], stage.flat.digest

    flows = each_once(lambda stage: stage.flow(first[stage], second[stage]), part.stages, tables_of)
    for stage, own in zip(part.stages, flows, strict=True):
        chances[network.edges_after(stage)] = own
    for seat, strategy in enumerate(profile):
        own = part.edges[network.movers[network.owners[part.edges]] == seat]
        chances[own] = strategy.chances[own]


class Responder:
    """This finds one seat's best response to a strategy, a part at a time, by policy iteration."""

    def __init__(self, network: Network, seat: int, keeps_tables: bool = False) -> None:
        self._network, self._seat, self._keeps_tables = network, seat, keeps_tables
        self.values = np.zeros(len(network))
        self.tables: dict[Stage, Floats] = {}
        self.chances = network.even.copy()

    def respond(self, part: Part, other: Strategy, guess: Floats, enough: float = np.inf) -> float:
        """Return the most that it gains over a `guess` at any vertex of a part.

        It may stop short, once that is over `enough`.
        """
        network, values, sign = self._network, self.values, 1 - 2 * self._seat
        own = part.edges[network.movers[network.owners[part.edges]] == 1 - self._seat]
        values[part.vertices], self.chances[own] = guess[part.vertices], other.chances[own]
        if part.stages and not (part.is_cyclic or self._keeps_tables):
            values[part.vertices] = [self._value(stage, other) for stage in part.stages]
            return float((sign * (values - guess)[part.vertices]).max())
        is_first = True
        while True:
            before = values[part.vertices]
            flows = each_once(lambda stage: self._flow(stage, other), part.stages, id)
            for stage, found in zip(part.stages, flows, strict=True):
                self.chances[network.edges_after(stage)] = found
            network.choose_best(part, [self._seat], values, self.chances)
            network.evaluate(part, self.chances, values)
            moved = sign * (values[part.vertices] - before)
            gain = float((sign * (values - guess)[part.vertices]).max())
            # The guess need not be what any strategy gets, so the first round may also fall.
            step = np.abs(moved).max() if is_first else moved.max()
            if (
                not part.is_cyclic
                or gain > enough
                or step <= SETTLED * max(1, np.abs(before).max())
            ):
                return gain
            is_first = False

    def _worth(self, stage: Stage) -> Floats:
        return self._network.worth(self.values, self._network.edges_after(stage))

    def _value(self, stage: Stage, other: Strategy) -> float:
        return stage.best_response(self._seat, other.tables[stage], self._worth(stage))

    def _flow(self, stage: Stage, other: Strategy) -> Floats:
        theirs = other.tables[stage]
        mine = stage.blank(theirs.dtype)
        stage.best_response(self._seat, theirs, self._worth(stage), mine)
        if self._keeps_tables:
            self.tables[stage] = mine
        return stage.flow(*(mine, theirs)[:: 1 - 2 * self._seat])


def best_response(network: Network, seat: int, other: Strategy) -> Strategy:
    """Return a seat's best response to a strategy, over the whole game."""
    responder = Responder(network, seat, keeps_tables=True)
    for part in network.parts:
        responder.respond(part, other, np.zeros(len(network)))
    return Strategy(responder.tables, responder.chances)


def chances_of(network: Network, profile: Sequence[Strategy]) -> Floats:
    """Return the chance of each edge, where each seat plays by its own strategy."""
    flow(network, network.whole, profile, chances := network.even.copy())
    return chances


def values_of(network: Network, chances: Floats) -> Floats:
    """Return the value of each vertex, given the chance of each edge."""
    network.evaluate(network.whole, chances, values := np.zeros(len(network)))
    return values
