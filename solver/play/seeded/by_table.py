"""Seeded play by a table of choices, as a cross-check on everything computed from the graph."""

from collections.abc import Sequence

import numpy as np

from oddsmith.solver.engine.graph.playout import GOING, OVER, TRAPPED, ChoiceTable, played_on
from oddsmith.solver.engine.graph.storage import AnyGraph, Graph
from oddsmith.solver.play.listed.induced import copies_of, induce
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints
from oddsmith.solver.runtime.jit.streams import streams_for
from oddsmith.solver.runtime.samples import LONGEST_GAME, Sample, sample


def sample_by_table(
    graph: AnyGraph, start: Ints, profile: Sequence[Ints], games: range, seed: int
) -> Sample:
    """Play from the graph's root, which is the state `start`, with one strategy per seat.

    The columns are each seat's payoff, whether the game could never end, and each event's count.
    Unless the graph lists its states, play must be known to end.
    """
    model, seats = graph.model, graph.model.seats
    table = ChoiceTable(np.array(profile), graph.locator, _traps(graph, profile))

    def play(first: int, rows: Floats) -> bool:
        starts, streams = (
            np.tile(start, (len(rows), 1)),
            streams_for(seed, first + np.arange(len(rows))),
        )
        ends = played_on(model, model.canonicalise, starts, streams, table, LONGEST_GAME)
        over = np.flatnonzero(ends.status == OVER)
        real = (np.arange(seats) + ends.first_seats[over, None]) % seats
        rows[over[:, None], real] = model.payoffs(ends.states[over])
        rows[:, seats], rows[:, seats + 1 :] = ends.status == TRAPPED, ends.events
        rows[:, :seats] += ends.gains
        if model.goal.fewest is not None:
            rows[:, :seats] += ends.events[:, [model.goal.fewest]]
        return GOING not in ends.status

    # With no games, so that the threads find it all compiled.
    play(0, np.empty((0, columns := seats + 1 + len(model.events))))
    return sample(games, columns, play)


def _traps(graph: AnyGraph, profile: Sequence[Ints]) -> Flags:
    if not isinstance(graph, Graph) or graph.must_end:
        return np.empty((0, 1), np.bool_)
    induced, trapped = induce(graph, profile), np.zeros((len(graph), copies_of(graph)), np.bool_)
    trapped[induced.origin, induced.first_seat] = ~induced.graph.can_end(
        induced.graph.free_choice()
    )
    return trapped
