"""The inside of a turn as one graph, if plain sweeps can solve it."""

import contextlib

import numpy as np

from oddsmith.solver.engine.generator.exploration import explore
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.turn import Renaming, Turn, Unsuited
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge


def plain_inside(turn: Turn, roots: Ints) -> Graph:
    """Return the graph of a turn's inside, which must have no cycle and no tail that was
    cut off.
    """
    try:
        whole = explore(turn.inside, roots)
    except TooLarge:
        raise Unsuited from None
    if len(whole.cycles) or (whole.states(whole.leaves)[PAUSE] < turn.first_exit).any():
        raise Unsuited
    return whole


def starts_plainly(turn: Turn) -> bool:
    """Say whether plain sweeps can solve the game's first turn."""
    with contextlib.suppress(Unsuited):
        return len(plain_inside(turn, turn.inside.opening()[None])) > 0
    return False


def renamed(states: Ints, renaming: Renaming) -> Ints:
    """Turn the states of one program into those of another, as columns."""
    found = np.take_along_axis(states, renaming.source[states[PAUSE]].T, axis=0)
    found[PAUSE] = renaming.pause[states[PAUSE]]
    return found
