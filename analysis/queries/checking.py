"""Trying a game against all that Oddsmith relies on."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.method import models_of
from oddsmith.solver.description.model import DiceGame, Model
from oddsmith.solver.description.moves import END_OF_TURN, NOBODY
from oddsmith.solver.description.settings import Values
from oddsmith.solver.exact.tails import wider_graphs
from oddsmith.solver.generator.contract import (
    check_graph,
    check_payoffs,
    check_states,
    check_symmetry,
    random_games,
)
from oddsmith.solver.generator.exploration import whole_game
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.progress import in_parts

_LARGEST_WITHOUT_SYMMETRY, _POSITIONS = 10**6, 200
_LARGEST_TO_LIST, _GAMES = 50_000_000, 2000
_PASSED_IN_PLAY: tuple[str, ...] = (
    "the rules meet no fault in random games",
    "payoffs suit the goal",
    "positions can be typed as they are printed",
)
_PASSED = (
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
    models, states, notes, symmetry = models_of(game, settings), 0, list[str](), list[str]()
    passed = (*models[0].CONTRACT, *_PASSED)
    for model in in_parts(models):
        if game.edition and model.size > _LARGEST_TO_LIST:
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
        _check_notation(
            model, graph.states(graph.decisions[:: len(graph.decisions) // _POSITIONS + 1]).T.copy()
        )
        states += len(graph)
        notes += _remarks(graph)
        if model.has_symmetry:
            symmetry = [f"the symmetry holds {_without_symmetry(graph)}"]
    return Checked(
        game.name, dict(settings), states, (*passed, *symmetry), tuple(dict.fromkeys(notes))
    )


def _check_by_play(model: Model) -> int:
    """Returns how many states it tried."""
    tried = 0
    for states in random_games(model, _GAMES):
        check_states(model, states)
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
        if (again := model.write(model.read(text := model.write(state))[0])) != text:
            raise model.fault(state, f'this position is read back as "{again}"; mend the notation')


def _remarks(graph: Graph) -> list[str]:
    has_turns = graph.kinds.has(END_OF_TURN).any()
    remarks = {
        "Nobody ever has a choice.": len(graph.decisions) == 0,
        "No move ends a turn, so the game counts as one turn; see next_seat.": not has_turns,
        "A number has no limit, so play was followed only so far.": len(graph.cut) > 0,
        "The players could keep the game going for ever, and then nobody wins.": not graph.must_end,
    }
    return [remark for remark, holds in remarks.items() if holds]
