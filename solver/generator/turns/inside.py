"""The inside of a turn as one graph, if plain sweeps can solve it."""

import contextlib

import numpy as np

from oddsmith.solver.compiler.declared import PAUSE
from oddsmith.solver.description.model import Renaming, Turn, Unsuited
from oddsmith.solver.generator.exploration import explore
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge


def plain_inside(turn: Turn, roots: Ints) -> Graph:
    """It has no cycle, and no tail that was cut off."""
    try:
        whole = explore(turn.inside, roots)
    except TooLarge:
        raise Unsuited from None
    if len(whole.cycles) or (whole.states(whole.leaves)[PAUSE] < turn.first_exit).any():
        raise Unsuited
    return whole


def starts_plainly(turn: Turn) -> bool:
    with contextlib.suppress(Unsuited):
        return len(plain_inside(turn, turn.inside.opening()[None])) > 0
    return False


def renamed(states: Ints, renaming: Renaming) -> Ints:
    """As columns."""
    found = np.take_along_axis(states, renaming.source[states[PAUSE]].T, axis=0)
    found[PAUSE] = renaming.pause[states[PAUSE]]
    return found
