"""What the players do in any states, for play that is followed without a graph of the game."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from oddsmith.solver.engine.evaluators import Evaluator, SolutionEvaluator, fan_of, option_values
from oddsmith.solver.engine.exact.optimal import ValuedPolicy
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.graph.keys import ABSENT, find
from oddsmith.solver.engine.graph.storage import AnyGraph, Graph
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.play.strategies.named import choices_on
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints


class DecisionBatch:
    """The options in some canonical states. They are valued only if a strategy asks."""

    def __init__(self, model: Model, evaluator: Callable[[], Evaluator], states: Ints) -> None:
        self.model, self._evaluator, self._states = model, evaluator, states

    @cached_property
    def graph(self) -> Graph:
        return fan_of(self.model, self._states)

    @cached_property
    def ahead(self) -> tuple[Graph, ValuedPolicy]:
        return self._evaluator().look_ahead(self._states)

    @property
    def best_places(self) -> Ints:
        graph, policy = self.ahead
        return policy.choice[graph.roots]

    @cached_property
    def best(self) -> Ints:
        choice = self.graph.free_choice()
        choice[self.graph.roots] = self.best_places
        return choice

    @cached_property
    def values(self) -> Floats:
        """By leaf and seat."""
        graph, policy = self.ahead
        return option_values(graph, policy, graph.edges_of(graph.roots)[0])

    def options(self, nodes: Ints) -> Options:
        graph, policy = self.ahead
        return Options(graph, graph.roots[nodes - self.graph.roots[0]], policy.bounds)


class AsAsked:
    """This gives the players' choices by looking ahead from the states themselves.

    Nobody plays a best response.
    """

    def __init__(
        self,
        model: Model,
        players: Sequence[Player],
        evaluator: Callable[[], Evaluator],
        remembers: bool = False,
    ) -> None:
        self._model, self._players, self._evaluator = model, players, evaluator
        self._remembers = remembers
        self._known: list[tuple[Ints, Ints]] = []
        self.batches: list[tuple[Flags, DecisionBatch]] = []
        """Of the last call: the states that each player decided, and their options."""

    def __call__(self, states: Ints, deciders: Ints) -> Ints:
        forms, places = self._model.canonical(states)[0], np.zeros(len(states), np.int64)
        self.batches = []
        for player in dict.fromkeys(self._players):
            is_own = np.array([one == player for one in self._players])[deciders]
            if not is_own.any():
                continue
            batch = DecisionBatch(self._model, self._evaluator, forms[is_own])
            self.batches.append((is_own, batch))
            if player != Player(OPTIMAL):
                places[is_own] = choices_on(batch, player)[batch.graph.roots]
            elif self._remembers and isinstance(evaluator := self._evaluator(), SolutionEvaluator):
                places[is_own] = self._remembered(evaluator, forms[is_own])
            else:
                places[is_own] = batch.best_places
        return places

    def _remembered(self, evaluator: SolutionEvaluator, states: Ints) -> Ints:
        """One lookahead settles a whole turn."""
        model = evaluator.solution.model
        forms = model.canonical(states)[0]
        keys, places = model.codec.pack(forms.T), np.full(len(forms), -1)
        for known, choice in reversed(self._known):
            missing = np.flatnonzero(places < 0)
            row, is_there = find(known, keys[missing])
            places[missing[is_there]] = choice[row[is_there]]
        if (is_new := places < 0).any():
            graph, policy = evaluator.look_ahead(forms[is_new])
            nodes = graph.decisions[np.argsort(graph.keys[graph.decisions])]
            self._known.append((graph.keys[nodes], policy.choice[nodes]))
            places[is_new] = policy.choice[graph.roots]
        return places


def by_table(graph: AnyGraph, profile: Sequence[Ints]) -> Callable[[Ints, Ints], Ints]:
    """Return a function that looks up choices in a table, for states that can follow the graph's
    root.
    """
    model = graph.model

    def choose(states: Ints, deciders: Ints) -> Ints:
        nodes, sides = graph.locator.nodes_of(model.canonical(states)[0]), np.array(model.sides)
        places = np.zeros(len(states), np.int64)
        for side, choice in enumerate(profile):
            # Beyond a tail that was cut off, the cautious option will do.
            is_own = (sides[deciders] == side) & (nodes != ABSENT)
            places[is_own] = choice[nodes[is_own]]
        return places

    return choose
