import numpy as np
import pytest

from oddsmith.reports.output.provenance import LIST_NAME
from oddsmith.solver import games
from oddsmith.solver.engine.exact.lookahead import stored_policy
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.engine.model import model as models
from oddsmith.solver.engine.model.positions import Positions, roll_label
from oddsmith.solver.play.seeded.by_table import sample_by_table
from oddsmith.solver.play.words.notation import state_at, typed_position
from oddsmith.solver.store.solutions import fetch

OPEN_GAMES = [game.name for game in games.every() if game.name != "seven-skulls"]
"""Those with nothing hidden."""


def model_of(game, **settings):
    game = games.find(game)
    return models.model_of(game, game.settings.read(settings))


def solved(model):
    """The solution, the whole graph, and the frozen strategy on it."""
    solution, _ = fetch(model)
    graph = whole_game(model)
    return solution, graph, stored_policy(solution, graph)


def simulated(graph, profile, games, seed):
    return sample_by_table(graph, graph.model.opening(), profile, range(games), seed)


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
            state,
            model.actions.label_of(step)
            if is_action
            else roll_label(model, state, np.atleast_1d(step).tolist()),
        )
        state, events = move.state, events | move.events
    return state, events


def forbid_solving(patch):
    for solver in "store.solutions.solve", "secrets.solution.solve", "engine.fitted.training.fit":
        patch.setattr(f"oddsmith.solver.{solver}", lambda *_: pytest.fail("it was solved again"))


def shown_in(folder):
    """All but the hidden list of what was written there."""
    return [path for path in folder.iterdir() if path.name != LIST_NAME]


def read_typed(model, text):
    """The state of a typed position, and the position as it was understood."""
    typed = typed_position(model, text)
    return state_at(model, typed), typed.understood()


def fields_in(model, state):
    """What a strategy function sees of one state."""
    return model.guide.fields(Positions(model, state[:, None]))
