"""Valuing many positions at once, for games that are played from one start."""

import numpy as np

from oddsmith.solver.engine.evaluators import SolutionEvaluator, fan_of, rewards_on
from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.greedy import first_best
from oddsmith.solver.engine.exact.optimal import ValuedPolicy
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.graph.keys import ABSENT
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY, WEIGHT
from oddsmith.solver.play.graphs.origin import in_real_seats
from oddsmith.solver.play.shared.play import TiledPlay
from oddsmith.solver.runtime.arrays import Floats, Ints


class TiledEvaluator(SolutionEvaluator):
    """This values positions on shared turns, where a lookahead would list each turn again.

    They must be able to follow the start.
    """

    def __init__(self, solution: Solution, play: TiledPlay) -> None:
        super().__init__(solution)
        self._play = play

    def look_ahead(self, states: Ints) -> tuple[Graph, ValuedPolicy]:
        graph = fan_of(self.model, states)
        assert graph.rows is not None
        after = graph.rows[: -len(states)]
        sides = np.pad(self._after(after), ((0, 0), (0, len(states)), (0, 0)))
        choice = first_best(graph, Bounds(*sides))
        sides[:, graph.roots] = sides[:, graph.links.first[graph.roots] + choice[graph.roots]]
        return graph, ValuedPolicy(choice, Bounds(*sides))

    def values(self, states: Ints, rolls: int = 0) -> Floats:
        return self._sides(states).mean(axis=0)

    def _after(self, moves: Ints) -> Floats:
        return self._sides(moves) + rewards_on(self.model, moves)

    def _sides(self, states: Ints) -> Floats:
        """The upper bounds, and then the lower ones."""
        model, sides = self.model, np.zeros((2, len(states), self.model.seats))
        forms, first_seats = model.canonical(states)
        nodes = self._play.graph.locator.nodes_of(forms)
        rows = np.argsort(nodes)[np.count_nonzero(nodes == ABSENT) :]
        found = self._play.bounds_at(nodes[rows])
        sides[:, rows] = [
            in_real_seats(one, first_seats[rows]) for one in (found.upper, found.lower)
        ]
        if len(rows := np.flatnonzero(nodes == ABSENT)):
            # The graphs have no node where the game is over, or where it can go only one way.
            movers, _, after, owner, _ = model.expand(states[rows])
            sides[:, rows[movers == NOBODY]] = model.payoffs(states[rows[movers == NOBODY]])
            assert (np.bincount(owner, minlength=len(rows))[movers > CHANCE] == 1).all()
            share = after[:, WEIGHT] / np.bincount(owner, after[:, WEIGHT])[owner]
            for side, beyond in zip(sides, self._after(after), strict=True):
                np.add.at(side, rows[owner], share[:, None] * beyond)
        return sides
