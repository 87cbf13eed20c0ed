"""What a game pays where it ends."""

from collections.abc import Callable

import numpy as np

from solver.arrays import Floats, Ints
from solver.compiling import Kernel
from solver.engine.graph import Graph
from solver.engine.keys import codec_for, unpack
from solver.errors import GameFault


def payoffs(graph: Graph, nodes: Ints) -> Floats:
    """What each seat gets at `nodes`, where the game is over."""
    model = graph.model
    paid = np.zeros((len(nodes), model.seats))
    state = np.zeros(model.game.fields.width, np.int32)
    keys = graph.keys[nodes]
    _pay.run("Solving", None, model.payoff, model.rules, codec_for(model), keys, state, paid)
    if not np.isfinite(paid).all():
        raise GameFault(f"{model.game.name} has a payoff that is not a finite number")
    return paid


@Kernel
def _pay(
    payoff: Callable[[Ints, Ints, int], float],
    rules: Ints,
    codec: Ints,
    keys: Ints,
    state: Ints,
    paid: Floats,
    pulse: Ints,
) -> None:
    for row in range(len(keys)):
        unpack(codec, keys[row], state)
        for seat in range(paid.shape[1]):
            paid[row, seat] = payoff(rules, state, seat)
