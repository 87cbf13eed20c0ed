"""Turning a strategy, named or the user's own, into a choice at every node of a graph."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import AT_RANDOM
from oddsmith.solver.description.presentation.traits import FIRST, Imitation, Strategy
from oddsmith.solver.exact.greedy import Options
from oddsmith.solver.exact.lookahead import consult, look_ahead
from oddsmith.solver.exact.optimal import ValuedPolicy
from oddsmith.solver.exact.solution import Solution
from oddsmith.solver.exact.stored import fetch
from oddsmith.solver.graph.links import FREE
from oddsmith.solver.graph.storage import AnyGraph, Graph
from oddsmith.solver.policies.evaluation import best_response, prefer
from oddsmith.solver.policies.leanings import Board, is_leaning, leaning
from oddsmith.solver.policies.pieces import over_pieces, pieces
from oddsmith.solver.policies.players import BEST_RESPONSE, OPTIMAL, RANDOM_PLAY, Player, family_of
from oddsmith.solver.policies.user_functions import ask
from oddsmith.solver.runtime.arrays import Floats, Ints


def usual_strategies(model: Model) -> dict[str, str]:
    """The game's own strategies with their usual numbers, and what each does."""
    return {
        re.sub("N$", str(number), name): re.sub(r"\bN\b", str(number), strategy.about)
        for name, strategy in model.traits.strategies.items()
        for number in ([0] if isinstance(strategy, Imitation) else strategy.usual(model.rules))
    }


def preferred(graph: AnyGraph, nodes: Ints, labels: Sequence[Any]) -> Ints:
    """At each node, the place of the first of the labels that is open; FREE if none is."""
    places, linked = np.full(len(nodes), FREE, np.int16), graph.linked(nodes)
    for label in labels:
        prefer(graph, linked, label, places)
    return places


def choices_of(graph: AnyGraph, player: Player) -> Ints:
    """For a player who needs no solution of this game."""
    if player.choose:
        return player.choose(graph)
    if player == Player(RANDOM_PLAY):
        return np.full(len(graph), AT_RANDOM, np.int16)
    choice, model = np.zeros(len(graph), np.int16), graph.model
    family, number = family_of(player.name)
    strategy = None if player.function else model.traits.strategies[family]
    if isinstance(strategy, Strategy):

        def read(nodes: Ints, states: Ints) -> None:
            labels = strategy.prefer(model.rules, states, number)
            choice[nodes] = preferred(graph, nodes, [*labels, FIRST])

        _ = [*over_pieces(graph, read)]
        return choice
    # The user's own function need not be safe in threads, and an imitation solves a game.
    for nodes, states in pieces(graph):
        if player.function:
            choice[nodes] = ask(player.function, player.name, graph, nodes, states)
        elif strategy:
            choice[nodes] = preferred(graph, nodes, [_imitated(model, strategy, states), FIRST])
    return choice


def choices_on(board: Board, player: Player) -> Ints:
    """For any player. A best response is left FREE."""
    if player.name in (OPTIMAL, BEST_RESPONSE) and not player.function:
        return board.best if player.name == OPTIMAL else board.graph.free_choice()
    if _leans(board.model, player):
        return leaning(board, player.name)
    return choices_of(board.graph, player)


def _leans(model: Model, player: Player) -> bool:
    return not (player.function or player.choose) and is_leaning(model, player.name)


def need_solution(model: Model, players: Sequence[Player]) -> bool:
    return any(one == Player(OPTIMAL) or _leans(model, one) for one in players)


def open_profile(board: Board, players: Sequence[Player]) -> list[Ints]:
    """Each seat's choices."""
    found = {player: choices_on(board, player) for player in dict.fromkeys(players)}
    return by_team(board.graph, [found[player] for player in players])


def profile_on(board: Board, players: Sequence[Player]) -> list[Ints]:
    """With any best response made, which needs the whole game, not one cut at checkpoints."""
    profile, graph = open_profile(board, players), board.graph
    if Player(BEST_RESPONSE) in players:
        assert isinstance(graph, Graph)
        place = graph.model.sides[players.index(Player(BEST_RESPONSE))]
        profile[place] = best_response(graph, profile, place)
    return profile


class Consulted:
    """A board of a graph that stops at a solution's checkpoints."""

    def __init__(self, graph: Graph, solution: Callable[[], Solution]) -> None:
        self.graph, self.model, self._solution = graph, graph.model, solution

    @cached_property
    def _policy(self) -> ValuedPolicy:
        return consult(self._solution(), self.graph)

    @property
    def best(self) -> Ints:
        return self._policy.choice

    def losses(self, nodes: Ints) -> Floats:
        return Options(self.graph, nodes, self._policy.bounds).loss


def by_team(graph: AnyGraph, choices: Sequence[Ints]) -> list[Ints]:
    """The players' choices, with each team's as one."""
    model = graph.model
    if len(choices) <= model.seats:
        return list(choices)
    profile = [choices[list(model.sides).index(side)].copy() for side in range(model.seats)]
    for nodes, states in pieces(graph):
        deciders = model.deciders(np.ascontiguousarray(states.T))
        for player, side in enumerate(model.sides):
            profile[side][nodes[deciders == player]] = choices[player][nodes[deciders == player]]
    return profile


def _imitated(model: Model, strategy: Imitation, states: Ints) -> Ints:
    seen = strategy.states(model.rules, states)
    other = model.game.model({**model.settings, **strategy.settings})
    _, first, which = np.unique(other.codec.pack(seen), return_index=True, return_inverse=True)
    graph, policy = look_ahead(fetch(other)[0], np.ascontiguousarray(seen[:, first].T))
    chosen = graph.links.first[graph.roots] + policy.choice[graph.roots]
    return graph.kinds.label[graph.links.kind[chosen]][which]
