"""The whole of one solved set-up: every decision, how often it comes up, and what errors cost."""

from collections.abc import Iterator

import numpy as np

from solver.accuracy import Accuracy, weakest
from solver.arrays import Ints
from solver.description.game import Game, Setup
from solver.description.model import Model
from solver.engine.explore import whole_game
from solver.engine.keys import unpack_all
from solver.engine.lineups import evaluate_rotated
from solver.engine.lookahead import frozen_play
from solver.engine.stored import fetch
from solver.engine.visits import visits

_PIECE = 2**19


class Study:
    def __init__(self, game: Game, setup: Setup) -> None:
        self.model = Model(game, setup.settings)
        self.chance = float(setup.chance)
        self.solution, _ = fetch(self.model)
        self.graph = whole_game(self.model)
        self.play = frozen_play(self.solution, self.graph)
        self.visits = visits(self.graph, self.play.choice).nodes

    def decisions(self) -> Iterator[tuple[Ints, Ints]]:
        """The decision nodes and their states, in pieces that are small beside the graph."""
        nodes = self.graph.decisions
        for piece in np.array_split(nodes, len(nodes) // _PIECE + 1):
            yield piece, unpack_all(self.model, self.graph.keys[piece])

    def cost(self, strategy: Ints) -> tuple[np.ndarray, Accuracy]:
        """What each seat would lose by `strategy`, if the others played their best."""
        seats = self.model.seats
        results = evaluate_rotated(self.graph, [strategy, *[self.play.choice] * (seats - 1)], seats)
        got = np.array([result.values[seat] for seat, result in enumerate(results)])
        lost = self.solution.opening.middle[0] - got
        accuracy = weakest(result.accuracy for result in results)
        return lost if self.model.goal.fewest is None else -lost, accuracy
