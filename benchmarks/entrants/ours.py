"""Oddsmith's entries."""

import time
from typing import Any

import oddsmith
from benchmarks.racing import Lap
from oddsmith.solver import games
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.engine.model.model import Model, model_of
from oddsmith.solver.play.shared.play import TiledGame
from oddsmith.solver.play.strategies.named import choices_of
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.secrets.rules.exploring import states_of
from oddsmith.solver.secrets.solving import equilibrium
from oddsmith.solver.secrets.solving.network import Network


def _pig(target: int) -> Model:
    game = games.find("pig")
    return model_of(game, game.settings.read({"target": target}))


def pig(target: int, small: bool) -> Lap:
    start = time.perf_counter()
    solution = solve(_pig(70 if small else target))
    value, error = float(solution.opening.middle[0, 0]), solution.accuracy.margin
    return Lap(0, time.perf_counter() - start, value, error, solution.states)


def best_response(small: bool) -> Lap:
    start = time.perf_counter()
    model = _pig(70 if small else 100)
    game = TiledGame(model, model.opening())
    profile = [game.graph.free_choice(), choices_of(game.graph, Player("hold-at-20"))]
    built = time.perf_counter()
    result = game.rotated(profile)[0]
    value, error = float(result.values[0]), result.accuracy.margin
    return Lap(built - start, time.perf_counter() - built, value, error)


def secrets(name: str, settings: dict[str, int], small: bool) -> Lap:
    """Reading the rules and growing the trees are the building. Nothing is kept between runs."""
    game, start = games.find(name), time.perf_counter()
    network = Network(states_of(game, game.settings.read(settings)))
    built = time.perf_counter()
    found = equilibrium.solve(network, 1e-4)
    value = network.results_at(0, found.values)[0]
    return Lap(built - start, time.perf_counter() - built, value, found.error)


def whole(game: str, settings: dict[str, Any], smaller: dict[str, Any], small: bool) -> Lap:
    """As a user waits for it, with the writing to the store."""
    oddsmith.cache(clear=True)
    start = time.perf_counter()
    solved = oddsmith.solve(game, **settings | (smaller if small else {}))
    seconds = time.perf_counter() - start
    return Lap(0, seconds, solved.values[0], solved.accuracy.margin, solved.states)
