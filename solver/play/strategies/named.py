"""Turning a strategy, named or the user's own, into a choice at every node of a graph."""

import re
from collections.abc import Sequence

import numpy as np

from oddsmith.solver.engine.exact.lookahead import look_ahead
from oddsmith.solver.engine.graph.mixtures import MIXTURES, of_one_type, with_room_for
from oddsmith.solver.engine.graph.storage import AnyGraph
from oddsmith.solver.engine.model.model import Model, model_of
from oddsmith.solver.engine.model.positions import Positions, states_of
from oddsmith.solver.language.guide.parts import Imitation, Strategy
from oddsmith.solver.language.rules.moves import AT_RANDOM
from oddsmith.solver.play.strategies import one_line
from oddsmith.solver.play.strategies.leanings import Board, is_leaning, leaning
from oddsmith.solver.play.strategies.pieces import decisions_in, over_pieces, pieces
from oddsmith.solver.play.strategies.players import (
    BEST_RESPONSE,
    OPTIMAL,
    RANDOM_PLAY,
    Player,
    family_of,
    rests_on_best_play,
    slips_of,
)
from oddsmith.solver.play.strategies.user_functions import ask
from oddsmith.solver.play.words.choices import named_strategies
from oddsmith.solver.play.words.preferences import FIRST, NO_LABEL, labels_of, preferred
from oddsmith.solver.play.words.readables import columns_by_name
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.store.solutions import fetch


def usual_strategies(model: Model) -> dict[str, str]:
    """Return the game's own strategies with their usual numbers, and what each does."""
    return {
        re.sub("N$", str(number), name): re.sub(r"\bN\b", str(number), strategy.about)
        for name, strategy in named_strategies(model).items()
        for number in ([0] if isinstance(strategy, Imitation) else strategy.usual(model.configured))
    }


def choices_of(graph: AnyGraph, player: Player) -> Ints:
    """For a player who needs no solution of this game."""
    if player == Player(RANDOM_PLAY):
        return np.full(len(graph), AT_RANDOM, np.int16)
    choice: Ints = np.zeros(len(graph), np.int16)
    model = graph.model
    family, number = family_of(player.name)
    if not player.function and one_line.is_one(player.name):
        return _by_one_line(graph, one_line.read(player.name))
    strategy = None if player.function else named_strategies(model)[family]
    if isinstance(strategy, Strategy):

        def read(nodes: Ints, states: Ints) -> None:
            labels = labels_of(model, lambda p: strategy.prefer(p, number), states)
            choice[nodes] = preferred(graph, nodes, [*labels, FIRST])

        _ = [*over_pieces(graph, read)]
        return choice
    # The user's own function need not be safe in threads, and an imitation solves a game.
    for nodes, states in pieces(graph):
        if player.function:
            picked = ask(player.function, player.name, graph, nodes, states)
            choice = with_room_for(choice, picked)
            choice[nodes] = picked
        elif strategy:
            choice[nodes] = preferred(graph, nodes, [_imitated(model, strategy, states), FIRST])
    return choice


def _by_one_line(graph: AnyGraph, strategy: one_line.OneLine) -> Ints:
    """Take the first of its actions that is wanted and open, or else the first option."""
    model, choice = graph.model, np.zeros(len(graph), np.int16)
    fields = [name for name, field in model.declared.fields.items() if field.is_per_seat]
    # A guide's columns often have a field's name in the plural.
    by_seat = [*fields, *(f"{name}s" for name in fields)]
    for nodes, states in pieces(graph):
        deciders = model.deciders(np.ascontiguousarray(states.T))
        columns = {"decider": deciders, **columns_by_name(model, states)}
        actions = [one.name for one in model.actions]
        wanted = strategy.preference(columns, by_seat, actions)
        labels = [np.where(holds, actions.index(one), NO_LABEL) for one, holds in wanted]
        choice[nodes] = preferred(graph, nodes, [*labels, FIRST])
    return choice


def choices_on(board: Board, player: Player) -> Ints:
    """Return any player's choices on a board. A best response is left FREE."""
    if player.choose:
        return player.choose(board)
    if player.name in (OPTIMAL, BEST_RESPONSE) and not player.function:
        return board.best if player.name == OPTIMAL else board.graph.free_choice()
    if (times := slips_of(player)) is not None:
        return _with_slips(board, times)
    if _leans(board.model, player):
        return leaning(board, player.name)
    return choices_of(board.graph, player)


def _with_slips(board: Board, times: int) -> Ints:
    graph, counts = board.graph, np.diff(board.graph.links.first)
    sizes = np.unique(counts[graph.links.mover >= 0]).tolist()
    mixed = np.zeros((max(sizes, default=0) + 1,) * 2, np.int64)
    for options in sizes:
        weights = times + (100 - times) * options * np.eye(options, dtype=np.int64)
        mixed[options, :options] = MIXTURES.choices(weights)
    choice = with_room_for(board.best.copy(), mixed)
    for nodes in decisions_in(graph):
        choice[nodes] = mixed[counts[graph.linked(nodes)], choice[nodes]]
    return choice


def _leans(model: Model, player: Player) -> bool:
    return not (player.function or player.choose) and is_leaning(model, player.name)


def need_solution(model: Model, players: Sequence[Player]) -> bool:
    """Say whether any of some players needs the game's solution."""
    return any(rests_on_best_play(one) or _leans(model, one) for one in players)


def open_profile(board: Board, players: Sequence[Player]) -> list[Ints]:
    """Return each seat's choices."""
    found = {player: choices_on(board, player) for player in dict.fromkeys(players)}
    return by_team(board.graph, of_one_type([found[player] for player in players]))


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
    other = model_of(model.game, {**model.settings, **strategy.settings})
    openings = np.repeat(other.opening()[:, None], states.shape[1], axis=1)
    seen = states_of(strategy.states(Positions(model, states), Positions(other, openings)))
    _, first, which = np.unique(other.codec.pack(seen), return_index=True, return_inverse=True)
    graph, policy = look_ahead(fetch(other)[0], np.ascontiguousarray(seen[:, first].T))
    chosen = graph.links.first[graph.roots] + policy.choice[graph.roots]
    return graph.kinds.label[graph.links.kind[chosen]][which]
