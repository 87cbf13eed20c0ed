import pytest

from oddsmith.reports.output.provenance import LIST_NAME
from oddsmith.solver import games
from oddsmith.solver.description.model import DiceGame
from oddsmith.solver.exact.lookahead import stored_policy
from oddsmith.solver.exact.stored import fetch
from oddsmith.solver.generator.exploration import whole_game
from oddsmith.solver.rollouts.tabular import simulate

OPEN_GAMES = [game.name for game in games.every() if isinstance(game, DiceGame)]
"""Those with nothing hidden."""


def model_of(game, **settings):
    game = games.find(game)
    return game.model(game.settings.read(settings))


def solved(model):
    """The solution, the whole graph, and the frozen strategy on it."""
    solution, _ = fetch(model)
    graph = whole_game(model)
    return solution, graph, stored_policy(solution, graph)


def simulated(graph, profile, games, seed):
    return simulate(graph, graph.model.opening(), profile, range(games), seed)


def play(model, state, *steps):
    """Follow actions by name, and rolls by their faces. Returns the state and all events.

    "roll" may be said where there is nothing to decide.
    """
    events = set()
    for step in (*steps, None):
        state, forced = model.settled(state)
        events.update(*(move.events for move in forced))
        if step is None or (step == "roll" and model.chance_at(state)):
            continue
        is_action = isinstance(step, str)
        move = model.follow(
            state, model.actions.label_of(step) if is_action else model.label_of(state, (step,))
        )
        state, events = move.state, events | move.events
    return state, events


def forbid_solving(patch):
    for solver in "exact.stored.solve", "cfr.solution.solve", "fitted.training.fit":
        patch.setattr(f"oddsmith.solver.{solver}", lambda *_: pytest.fail("it was solved again"))


def shown_in(folder):
    """All but the hidden list of what was written there."""
    return [path for path in folder.iterdir() if path.name != LIST_NAME]
