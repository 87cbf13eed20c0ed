"""What a profile can expect from every checkpoint, so that any position is a short lookahead."""

from dataclasses import dataclass, replace

import numpy as np

from oddsmith.solver.description.moves import NOBODY
from oddsmith.solver.exact.bounds import Bounds, event_counts
from oddsmith.solver.exact.optimal import proven
from oddsmith.solver.exact.proof import expect, nothing_counted
from oddsmith.solver.exact.tails import doubt_at_leaves
from oddsmith.solver.graph.keys import find
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.policies.evaluation import chance_of_cut, paid_at
from oddsmith.solver.policies.induced import InducedGraph, without_traps
from oddsmith.solver.runtime.accuracy import ESTIMATED, Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats, Ints

ENDLESS = 0
"""The first column is the chance that play never ends. The rest are the seats' payoffs, or else
an event's chance and its count."""


@dataclass(frozen=True)
class Expectations:
    keys: Ints
    """The checkpoints, in ascending order."""
    bounds: Bounds
    """`[checkpoint, first_seat, column]`."""
    accuracy: Accuracy


def expected(
    induced: InducedGraph, event: int | None, known: Expectations | None
) -> tuple[Bounds, Accuracy]:
    """The columns at each root. Leaves that are checkpoints take theirs from what is `known`."""
    chain, leaves = induced.graph, induced.graph.leaves
    columns = 1 + (chain.model.seats if event is None else 2)
    upper, lower = np.zeros((len(leaves), columns)), np.zeros((len(leaves), columns))
    stored, accuracies = np.zeros(len(leaves), np.bool_), []
    if known:
        row, stored = find(known.keys, chain.keys[leaves])
        stored &= chain.checkpoint[leaves]
        place = row[stored], induced.first_seat[leaves[stored]] % known.bounds.upper.shape[1]
        upper[stored], lower[stored] = known.bounds.upper[place], known.bounds.lower[place]
        accuracies.append(known.accuracy)

    nothing, doubt = (
        nothing_counted(chain),
        chance_of_cut(chain) * max(1, doubt_at_leaves(chain).max(initial=0)),
    )

    def part(graph: Graph, wanted: slice, if_trapped: float, counted: Floats | None) -> Bounds:
        ending, trapped = without_traps(graph)
        sides = []
        for given in upper[:, wanted], lower[:, wanted]:
            side = np.full((len(trapped), given.shape[1]), if_trapped)
            # Any leaf beyond those given stands for the event having happened.
            side[~trapped] = np.pad(
                given, ((0, (~trapped).sum() - len(given)), (0, 0)), constant_values=1
            )
            sides.append(side)
        bounds = expect(ending, Bounds(*sides), counted)
        # Nothing bounds a count in play that goes on beyond a cut.
        is_open = bool(doubt and counted is not None and counted.any())
        accuracies.append(ESTIMATED if is_open else proven(graph, bounds, doubt))
        return bounds[chain.roots]

    zeros = np.zeros((len(chain.roots), 1))
    may_stall = not chain.must_end or upper[:, ENDLESS].any()
    parts = [part(chain, slice(0, 1), 1.0, nothing) if may_stall else Bounds(zeros, zeros)]
    if event is None:
        upper[~stored, 1:] = lower[~stored, 1:] = paid_at(induced, leaves[~stored])
        parts.append(part(chain, slice(1, None), 0.0, None))
    else:
        parts += [
            part(_ending_at(chain, event), slice(1, 2), 0.0, nothing),
            part(chain, slice(2, 3), 0.0, event_counts(chain, event)),
        ]
    sides: list[Floats] = [np.hstack([p.upper for p in parts]), np.hstack([p.lower for p in parts])]
    return Bounds(*sides), weakest(accuracies)


def _ending_at(chain: Graph, event: int) -> Graph:
    """The chain with one more leaf, to which every move with the event leads."""
    mover, first, target, kind = chain.links
    links = chain.links._replace(
        mover=np.pad(mover, (0, 1), constant_values=NOBODY),
        first=np.pad(first, (0, 1), mode="edge"),
        target=np.where(chain.kinds.has(event)[kind], np.uint32(len(chain)), target),
    )
    return replace(
        chain,
        links=links,
        keys=np.pad(chain.keys, (0, 1)),
        checkpoint=np.pad(chain.checkpoint, (0, 1)),
    )
