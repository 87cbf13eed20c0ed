"""Sampled games as a graph, so that what reads a whole game's graph can read them too.

Each game is a path from a root of its own. The options that were not taken are leaves with the
evaluator's values.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.evaluators import Evaluator
from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.optimal import ValuedPolicy
from oddsmith.solver.engine.graph.components import in_solving_order
from oddsmith.solver.engine.graph.links import (
    A_ROLL,
    EVENT_MASK,
    FREE,
    TOTAL_AT,
    TURN_AT,
    WEIGHT_AT,
    Links,
    kinds_from,
)
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import CHANCE, END_OF_TURN, EVENTS, FIRST_FIELD, NOBODY
from oddsmith.solver.play.seeded.games import SeededGames, Step
from oddsmith.solver.play.spans.counting import GAME
from oddsmith.solver.play.spans.walk import Walk
from oddsmith.solver.play.strategies.choosers import AsAsked, DecisionBatch
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints


def trajectory_graph(
    evaluator: Evaluator, start: Ints, players: Sequence[Player], numbers: range, seed: int
) -> tuple[Graph, ValuedPolicy]:
    """Play some games, and return them as a graph. No player may leave a choice to chance."""
    model, games = evaluator.model, len(numbers)
    form, first_seat = model.canonical(start[None])
    grown = _Growth(evaluator, np.tile(form, (games, 1)))
    choose = AsAsked(model, players, lambda: evaluator)
    for step in SeededGames(Walk(model, start, GAME), choose, numbers, seed).steps():
        grown.add(step, choose.batches)
    graph, values, choice = grown.whole()
    graph, old = in_solving_order(
        replace(graph, roots=np.arange(games), root_seat=int(first_seat[0]))
    )
    values = values[old]
    return graph, ValuedPolicy(choice[old], Bounds(values, values))


def parts(graph: Graph, policy: ValuedPolicy, count: int) -> list[tuple[Graph, ValuedPolicy]]:
    """Share the games of one graph out among so many graphs."""
    cut = (
        in_solving_order(replace(graph, roots=graph.roots[n::count].copy())) for n in range(count)
    )
    return [(part, ValuedPolicy(policy.choice[old], policy.bounds[old])) for part, old in cut]


class _Growth:
    """Every edge leads to a new node, so the nodes after the roots are numbered like the edges."""

    def __init__(self, evaluator: Evaluator, roots: Ints) -> None:
        self._evaluator, self._roots = evaluator, len(roots)
        self._node = np.arange(len(roots))
        """Where each game is."""
        self._nodes, self._states = len(roots), len(roots)
        self._rows, self._keys = [roots], [np.arange(len(roots))]
        self._values = [np.tile(evaluator.values(roots[:1]), (len(roots), 1))]
        self._sources: list[Ints] = []
        self._tags: list[Ints] = []
        self._moved: list[Ints] = []

    def add(self, move: Step, batches: Sequence[tuple[Flags, DecisionBatch]]) -> None:
        model, seats = self._evaluator.model, self._evaluator.model.seats
        forms, first_seats = model.canonical(move.after)
        forms[:, :FIRST_FIELD] = 0
        found, earlier_seats = move.before.found, model.canonical(move.before.states)[1]
        deciding = (found.movers >= 0) & (found.counts > 1)
        counts, places = np.where(deciding, found.counts, 1), move.places * deciding
        starts = counts.cumsum() - counts
        taken, turns = starts + places, (first_seats - earlier_seats) % seats

        labels, values = np.ones(counts.sum(), np.int64), np.zeros((counts.sum(), seats))
        for rows, offer in batches if deciding.any() else ():
            _, owner = offer.graph.edges_of(offer.graph.roots)
            edges = (
                starts[deciding][rows][owner]
                + np.arange(len(owner))
                - np.searchsorted(owner, owner)
            )
            labels[edges], values[edges] = offer.graph.links.kind, offer.values
        values[taken] = np.take_along_axis(
            values[taken], (np.arange(seats) + turns[:, None]) % seats, 1
        )
        unvalued = ~deciding & (move.after[:, EVENTS] >> END_OF_TURN & 1 == 1)
        if unvalued.any():
            values[taken[unvalued]] = self._evaluator.values(forms[unvalued])

        tags, keys = labels << WEIGHT_AT | 1 << TOTAL_AT, np.zeros(len(labels), np.int64)
        tags[taken] |= move.after[:, EVENTS] & EVENT_MASK | found.rolls << A_ROLL | turns << TURN_AT
        keys[taken] = self._states + np.arange(len(forms))
        movers = np.where(found.movers < 0, CHANCE, (found.movers - earlier_seats) % seats)
        self._moved.append(
            np.array([self._node[move.games], movers, np.where(movers < 0, FREE, places)])
        )
        self._sources.append(np.repeat(self._node[move.games], counts))
        self._tags.append(tags)
        self._rows.append(forms)
        self._keys.append(keys)
        self._values.append(values)
        self._node[move.games] = self._nodes + taken
        self._nodes, self._states = self._nodes + len(tags), self._states + len(forms)

    def whole(self) -> tuple[Graph, Floats, Ints]:
        model = self._evaluator.model
        mover, choice = np.full(self._nodes, NOBODY, np.int8), np.full(self._nodes, FREE, np.int16)
        nodes, mover_of_each, choice_of_each = np.hstack(self._moved)
        mover[nodes], choice[nodes] = mover_of_each, choice_of_each
        # Nodes move in the order in which they were made, so the edges are already in order.
        first = np.searchsorted(np.concatenate(self._sources), np.arange(self._nodes + 1))
        tags, kind = np.unique(np.concatenate(self._tags), return_inverse=True)
        target = np.arange(self._roots, self._nodes, dtype=np.uint32)
        links = Links(mover, first.astype(np.uint32), target, kind.astype(np.uint16))
        graph = Graph.unordered(model, links, kinds_from(tags, model), np.concatenate(self._keys))
        return replace(graph, rows=np.vstack(self._rows)), np.vstack(self._values), choice
