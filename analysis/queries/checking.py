"""Trying a game against all that Oddsmith relies on."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oddsmith.analysis.evaluation.method import models_of
from oddsmith.solver.description.base import no_symmetry
from oddsmith.solver.description.model import DiceGame, Model
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.description.settings import Values
from oddsmith.solver.generator.contract import check_graph, check_symmetry
from oddsmith.solver.generator.exploration import whole_game
from oddsmith.solver.generator.faults import fault
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.progress import in_parts

_LARGEST_WITHOUT_SYMMETRY, _POSITIONS = 10**6, 200
_PASSED = (
    "every field stays in its range",
    "weights are whole numbers from 1 up, and each move has its own label",
    "there is a legal move until the game is over",
    "payoffs suit the goal",
    "the game can end from every position",
    "every cycle passes a checkpoint",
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
    for model in in_parts(models):
        graph = whole_game(model)
        check_graph(graph, math.inf)
        _check_notation(graph)
        states += len(graph)
        notes += _remarks(graph)
        if game.fold is not no_symmetry:
            symmetry = [f"the symmetry holds {_without_symmetry(graph)}"]
    return Checked(
        game.name, dict(settings), states, (*_PASSED, *symmetry), tuple(dict.fromkeys(notes))
    )


def _without_symmetry(graph: Graph) -> str:
    model = graph.model
    if len(graph) <= _LARGEST_WITHOUT_SYMMETRY:
        try:
            real = whole_game(Model(replace(model.game, fold=no_symmetry), model.settings))
        except TooLarge:
            pass
        else:
            for nodes in np.array_split(np.arange(len(real)), len(real) // 20_000 + 1):
                check_symmetry(model, np.ascontiguousarray(real.states(nodes).T))
            return "in every real position"
    return "in random games; there are too many real positions to try them all"


def _check_notation(graph: Graph) -> None:
    model, nodes = graph.model, graph.decisions
    for state in graph.states(nodes[:: len(nodes) // _POSITIONS + 1]).T.copy():
        if (again := model.write(model.read(text := model.write(state))[0])) != text:
            raise fault(model, state, f'this position is read back as "{again}"; mend the notation')


def _remarks(graph: Graph) -> list[str]:
    has_turns = graph.kinds.has(END_OF_TURN).any()
    remarks = {
        "Nobody ever has a choice.": len(graph.decisions) == 0,
        "No move ends a turn, so the game counts as one turn; see next_seat.": not has_turns,
        "The players could keep the game going for ever, and then nobody wins.": not graph.must_end,
    }
    return [remark for remark, holds in remarks.items() if holds]
