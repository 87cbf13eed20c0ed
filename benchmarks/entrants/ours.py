"""Oddsmith's entries."""

import time
from typing import Any

import oddsmith
from benchmarks.racing import Lap
from oddsmith.solver import games
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.engine.model.model import Model, model_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.play.shared.play import TiledGame
from oddsmith.solver.play.strategies.named import choices_of
from oddsmith.solver.play.strategies.players import Player


def _pig(target: int) -> Model:
    game = games.find("pig")
    assert isinstance(game, DiceGame)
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


def hand(settings: dict[str, int], small: bool) -> Lap:
    game, start = games.find("seven-skulls"), time.perf_counter()
    assert isinstance(game, BettingGame)
    model = betting.BettingModel(game, game.settings.read(settings))
    model.hand()
    built = time.perf_counter()
    solved = betting.solve(model)
    error = solved.accuracy.margin
    return Lap(built - start, time.perf_counter() - built, solved.values[0], error)


def whole(game: str, settings: dict[str, Any], smaller: dict[str, Any], small: bool) -> Lap:
    """As a user waits for it, with the writing to the store."""
    oddsmith.cache(clear=True)
    start = time.perf_counter()
    solved = oddsmith.solve(game, **settings | (smaller if small else {}))
    seconds = time.perf_counter() - start
    return Lap(0, seconds, solved.values[0], solved.accuracy.margin, solved.states)
