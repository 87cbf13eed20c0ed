"""Trying a game against all that Oddsmith relies on."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.solver.engine.exact.bounds import rewards_of
from oddsmith.solver.engine.exact.tails import wider_graphs
from oddsmith.solver.engine.generator.contract import (
    check_endings,
    check_graph,
    check_payoffs,
    random_games,
    warn_of_one_decider,
)
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.model import Model, models_of
from oddsmith.solver.engine.model.symmetry import check_symmetry
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.play.words.notation import read_position, write_position
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.progress import in_parts
from oddsmith.solver.store.solutions import fetch

_LARGEST_WITHOUT_SYMMETRY, _POSITIONS = 10**6, 200
_LARGEST_TO_LIST, _GAMES = 50_000_000, 2000
_PASSED_IN_PLAY: tuple[str, ...] = (
    "the rules meet no fault in random games",
    "payoffs suit the goal",
    "positions can be typed as they are printed",
)
_PASSED: tuple[str, ...] = (
    "no line of the rules fails in any position",
    "payoffs suit the goal",
    "the game can end from every position",
    "positions can be typed as they are printed",
)


@dataclass(frozen=True)
class Checked:
    """The result of `check`."""

    game: str
    rules: dict[str, Any]
    states: int
    passed: tuple[str, ...]
    notes: tuple[str, ...]
    method: str = "exact"


def check(game: DiceGame, settings: Values) -> Checked:
    """Go through a game's rules, and raise the first fault that is found."""
    models, states, notes, symmetry = models_of(game, settings), 0, list[str](), list[str]()
    passed = _PASSED
    for model in in_parts(models):
        if model.size > _LARGEST_TO_LIST:
            states += _check_by_play(model)
            notes.append(
                f"With at least {model.size:.0e} states it is too large to go through, so it was "
                "tried "
                f"in {_GAMES:,} random games."
            )
            passed = _PASSED_IN_PLAY
            continue
        graph = next(wider_graphs(model))
        check_graph(graph, math.inf)
        check_endings(graph)
        warn_of_one_decider(graph)
        if len(graph.cut) or not graph.must_end:
            # Only a solve can tell whether best play then has a value.
            fetch(model)
        _check_notation(
            model, graph.states(graph.decisions[:: len(graph.decisions) // _POSITIONS + 1]).T.copy()
        )
        states += len(graph)
        notes += _remarks(graph)
        if replay := model.program.replay:
            notes.append(f"It is run as plain Python, which is slow. {replay.how_to_compile()}.")
        if model.has_symmetry:
            symmetry = [f"the symmetry holds {_without_symmetry(graph)}"]
    return Checked(
        game.name, dict(settings), states, (*passed, *symmetry), tuple(dict.fromkeys(notes))
    )


def _check_by_play(model: Model) -> int:
    """Returns how many states it tried."""
    tried = 0
    for states in random_games(model, _GAMES):
        if model.has_symmetry:
            check_symmetry(model, states)
        found = model.expand(states, room=0)
        check_payoffs(model, states[found.movers == NOBODY])
        _check_notation(model, states[(found.movers >= 0) & (found.counts > 1)][:2])
        tried += len(states)
    return tried


def _without_symmetry(graph: Graph) -> str:
    model = graph.model
    if len(graph) <= _LARGEST_WITHOUT_SYMMETRY:
        try:
            real = whole_game(model.without_symmetry())
        except TooLarge:
            pass
        else:
            for nodes in np.array_split(np.arange(len(real)), len(real) // 20_000 + 1):
                check_symmetry(model, np.ascontiguousarray(real.states(nodes).T))
            return "in every real position"
    return "in random games; there are too many real positions to try them all"


def _check_notation(model: Model, states: Ints) -> None:
    for state in states:
        if (
            again := write_position(
                model, read_position(model, text := write_position(model, state))
            )
        ) != text:
            raise model.fault(state, f'this position is read back as "{again}"; mend the notation')


def _remarks(graph: Graph) -> list[str]:
    then = ", but that does not pay" if rewards_of(graph).any() else ", and then nobody wins"
    remarks = {
        "Nobody ever has a choice.": len(graph.decisions) == 0,
        "A number has no limit, so play was followed only so far.": len(graph.cut) > 0,
        f"The players could keep the game going for ever{then}.": not graph.must_end,
    }
    return [remark for remark, holds in remarks.items() if holds]
