"""Seeded games with secrets, as a cross-check on what is worked out exactly.

All the games at one vertex or node move together.
"""

import functools
import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.runtime.samples import Sample, too_long_a_game
from oddsmith.solver.secrets.playing.paths import frequencies
from oddsmith.solver.secrets.solving.network import Network
from oddsmith.solver.secrets.solving.profiles import Strategy
from oddsmith.solver.secrets.trees.nodes import SPLIT, Node
from oddsmith.solver.secrets.trees.stages import Stage

_AT_ONCE, _MOST_ROUNDS = 250_000, 20_000
ENDINGS = ("hand", "drop", "showdown", "split")
"""Events that are counted at the end of each stage, if they are asked for."""
GAME, ADDRESS, BOARD, HOLDING = range(4)
"""The rows of a crowd. Seat 1's holding follows the last."""


def simulate(
    network: Network,
    profile: Sequence[Strategy],
    chances: Floats,
    start: int,
    events: Sequence[str],
    games: int,
    seed: int,
) -> Sample:
    """Play from a vertex. `chances` must hold for the edges of all but the stages.

    The columns are each player's result, whether the game can never end, and each event's count.
    """
    table, total = _Table(network, profile, chances, events, seed), None
    for first in range(0, games, _AT_ONCE):
        report("Playing", first, games)
        rows = table.played(start, min(_AT_ONCE, games - first))
        own = Sample(len(rows), rows.sum(axis=0), (rows * rows).sum(axis=0))
        total = total + own if total else own
    assert total
    return total


def _groups(keys: Ints) -> Iterator[tuple[int, Ints]]:
    order = np.argsort(keys, kind="stable")
    for some in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        yield int(keys[some[0]]), some


class _Table:
    def __init__(
        self,
        network: Network,
        profile: Sequence[Strategy],
        chances: Floats,
        events: Sequence[str],
        seed: int,
    ) -> None:
        self._network, self._profile, self._chances = network, profile, chances
        self._random = np.random.default_rng(seed)
        row = functools.cache(
            lambda one: [*network.results_of(one), 0, *map(one.events.count, events)]
        )
        self._added = np.array([*map(row, network.tallies)], float)
        """By edge."""
        self._endings = np.array(
            [[name in ("hand", one) for name in events] for one in ENDINGS[1:]]
        )
        self._endings &= tuple(events[-len(ENDINGS) :]) == ENDINGS
        self._can_end = network.can_end(chances)
        self._onward = functools.cache(_onward)

    def played(self, start: int, games: int) -> Floats:
        network, players = self._network, self._network.states.players
        rows, waiting = np.zeros((games, self._added.shape[1])), {start: [np.arange(games)]}
        # Going round the vertices in order lets games that have parted meet again.
        turns = [(0, start)]
        while turns:
            rounds, vertex = heapq.heappop(turns)
            own = np.concatenate(waiting.pop(vertex))
            if rounds > _MOST_ROUNDS:
                raise too_long_a_game(_MOST_ROUNDS)
            if network.movers[vertex] == NOBODY:
                rows[own, :players] += network.states.payoffs[network.state_of[vertex]]
            elif not self._can_end[vertex]:
                rows[own, players] = 1
            else:
                if stage := network.stages.get(vertex):
                    moves, endings = self._exits(stage, len(own))
                    rows[own, players + 1 :] += self._endings[endings]
                else:
                    moves = self._drawn(self._chances[network.edges_of(vertex)], len(own))
                edges = network.first[vertex] + moves
                rows[own] += self._added[edges]
                for target, some in _groups(network.targets[edges]):
                    if target not in waiting:
                        heapq.heappush(turns, (rounds + (target <= vertex), target))
                    waiting.setdefault(target, []).append(own[some])
        return rows

    def _drawn(self, chances: Floats, games: int) -> Ints:
        return self._random.choice(len(chances), games, p=chances / chances.sum())

    def _exits(self, stage: Stage, games: int) -> Ints:
        """Return a row with each game's exit, and one with how it ended."""
        found, waiting = np.zeros((2, games), np.int64), defaultdict[Node, list[Ints]](list)
        waiting[stage.root].append(np.vstack([np.arange(games), np.zeros((4, games), np.int64)]))
        for node in (one for one in stage.nodes if one in waiting):
            crowd = np.hstack(waiting.pop(node))
            if node.mover == NOBODY:
                found[0, crowd[GAME]] = self._exit(node, crowd)
                if node.is_showdown:
                    found[1, crowd[GAME]] = 1 + (_results(node, crowd) == SPLIT)
                continue
            for place, some in _groups(self._edges(stage, node, crowd)):
                edge, own = node.edges[place], crowd[:, some]
                scale = node.under.scales[node.under.block[own[BOARD]]] if node.under else 1
                own[ADDRESS] += scale * edge.skip
                if boards := node.boards:
                    own[BOARD] = self._drawn(boards.chances, len(some))
                    own[ADDRESS] += edge.child.size * boards.starts[boards.block[own[BOARD]]]
                waiting[edge.child].append(own)
        return found

    def _exit(self, node: Node, crowd: Ints) -> Ints:
        if node.weights is not None:
            holdings, exits, chances = node.cases
            return exits[
                self._among(_pair(node, *holdings), chances, _pair(node, *crowd[HOLDING:]))
            ]
        if not node.under:
            return np.full(crowd.shape[1], node.exits[0])
        return np.array(node.exits)[_results(node, crowd)]

    def _edges(self, stage: Stage, node: Node, crowd: Ints) -> Ints:
        """Return the edge that each game takes, and change the crowd's holdings."""
        actions = (
            self._actions(stage, node, crowd) if node.actions else np.zeros(crowd.shape[1], int)
        )
        if node.weights is None and not any(node.edges[0].descents):
            return actions
        keys, chances, ways = self._onward(node)
        wanted = _pair(node, *crowd[HOLDING:]) * (len(node.actions) or 1) + actions
        edges, *crowd[HOLDING:] = ways[:, self._among(keys, chances, wanted)]
        return edges

    def _actions(self, stage: Stage, node: Node, crowd: Ints) -> Ints:
        seat, held = node.mover, crowd[HOLDING + node.mover]
        places: Any = node.places(seat)
        cells = held
        if boards := node.under:
            places, cells = (
                boards.scales[boards.block[crowd[BOARD]]],
                boards.cells[seat][crowd[BOARD], held],
            )
        cells = LANES * (crowd[ADDRESS] + np.arange(len(node.actions))[:, None] * places) + cells
        weights = self._profile[seat].tables[stage].reshape(-1)[cells]
        sums = frequencies(weights, node.even[:, held]).cumsum(axis=0)
        return (sums <= self._random.random(len(held)) * sums[-1]).sum(axis=0)

    def _among(self, keys: Ints, chances: Floats, wanted: Ints) -> Ints:
        """Draw for each wanted key one of the places that have it, by their chances."""
        order = np.argsort(keys, kind="stable")
        shares = (chances / np.bincount(keys, chances)[keys])[order]
        sums = np.append(0, shares.cumsum())
        first, end = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
        tickets = sums[first] + self._random.random(len(wanted))
        return order[np.clip(np.searchsorted(sums, tickets, "right") - 1, first, end - 1)]


def _results(node: Node, crowd: Ints) -> Ints:
    assert node.under
    first, second = (node.under.ranks[n][crowd[BOARD], crowd[HOLDING + n]] for n in range(2))
    return SPLIT - np.sign(first - second)


def _pair(node: Node, first: Ints, second: Ints) -> Ints:
    return first * node.count(1) + second


def _onward(node: Node) -> tuple[Ints, Floats, Ints]:
    """Return each way on from a node: its holdings and action, its chance, and where it leads."""
    parts = []
    for place, edge in enumerate(node.edges):
        holdings = np.nonzero(edge.child.mass)
        chances: Floats = edge.child.mass[holdings]
        parents: list[Ints] = [*holdings]
        action: int | Ints = edge.action or 0
        for seat, (descent, own) in enumerate(zip(edge.descents, holdings, strict=True)):
            if descent:
                parents[seat] = descent.parent[own]
                chances = chances if descent.chance is None else chances * descent.chance[own]
                action = action if descent.action is None else descent.action[own]
        keys = _pair(node, *parents) * (len(node.actions) or 1) + action
        parts.append((keys, chances, np.vstack([np.full(len(keys), place), *holdings])))
    keys, chances, ways = map(np.hstack, zip(*parts, strict=True))
    return keys, chances, ways
