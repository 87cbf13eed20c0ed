"""Oddsmith's entries."""

import time
from typing import Any

import oddsmith
from benchmarks.racing import Lap
from solver import games
from solver.betting import solution as betting
from solver.description.betting import BettingGame
from solver.description.game import Game
from solver.description.model import Model
from solver.engine.explore import whole_game
from solver.engine.lineups import results
from solver.engine.seating import seat
from solver.engine.solve import solve_graph
from solver.engine.strategies import choices_of
from solver.players import Player


def _pig(target: int) -> Model:
    game = games.find("pig")
    assert isinstance(game, Game)
    return Model(game, game.settings.read({"target": target}))


def pig(target: int, small: bool) -> Lap:
    start = time.perf_counter()
    graph = whole_game(_pig(70 if small else target))
    built = time.perf_counter()
    solution = solve_graph(graph)
    value, error = float(solution.opening.middle[0, 0]), solution.accuracy.margin
    return Lap(built - start, time.perf_counter() - built, value, error, solution.states)


def best_response(small: bool) -> Lap:
    start = time.perf_counter()
    graph = whole_game(_pig(70 if small else 100))
    lineup = [graph.free_choice(), choices_of(graph, Player("hold-at-20"))]
    seated = seat(graph, lineup, brief=True)
    built = time.perf_counter()
    (result,) = results(seated)
    value, error = float(result.values[0]), result.accuracy.margin
    return Lap(built - start, time.perf_counter() - built, value, error)


def hand(settings: dict[str, int], small: bool) -> Lap:
    game, start = games.find("seven-skulls"), time.perf_counter()
    assert isinstance(game, BettingGame)
    contest = betting.Contest(game, game.settings.read(settings))
    contest.hand()
    built = time.perf_counter()
    solved = betting.solve(contest)
    error = solved.accuracy.margin
    return Lap(built - start, time.perf_counter() - built, solved.values[0], error)


def whole(game: str, settings: dict[str, Any], smaller: dict[str, Any], small: bool) -> Lap:
    """As a user waits for it, with the writing to the store."""
    oddsmith.cache(clear=True)
    start = time.perf_counter()
    solved = oddsmith.solve(game, **settings | (smaller if small else {}))
    seconds = time.perf_counter() - start
    return Lap(0, seconds, solved.values[0], solved.accuracy.margin, solved.states)
