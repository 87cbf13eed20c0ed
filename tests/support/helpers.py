import pytest

from oddsmith.solver import games
from oddsmith.solver.exact.lookahead import stored_policy
from oddsmith.solver.exact.stored import fetch
from oddsmith.solver.generator.exploration import whole_game
from oddsmith.solver.rollouts.tabular import simulate
from oddsmith.solver.steps.game import Game

OPEN_GAMES = [game.name for game in games.every() if isinstance(game, Game)]
"""Those with nothing hidden."""


def model_of(game, **settings):
    game = games.find(game) if isinstance(game, str) else game
    return game.model(game.settings.read(settings))


def solved(model):
    """The solution, the whole graph, and the frozen strategy on it."""
    solution, _ = fetch(model)
    graph = whole_game(model)
    return solution, graph, stored_policy(solution, graph)


def simulated(graph, profile, games, seed):
    return simulate(graph, graph.model.opening(), profile, range(games), seed)


def play(model, state, *steps):
    """Follow actions, by name, and rolls, by label. Returns the state and all events on the way."""
    labels = {action.name: label for label, action in enumerate(model.actions)}
    events = set()
    for step in steps:
        move = model.follow(state, labels.get(step, step))
        state = move.state
        events |= move.events
    return state, events


def forbid_solving(patch):
    for solver in "exact.stored.solve", "cfr.solution.solve", "fitted.training.fit":
        patch.setattr(f"oddsmith.solver.{solver}", lambda *_: pytest.fail("it was solved again"))
