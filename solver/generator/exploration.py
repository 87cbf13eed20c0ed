"""The graph of every state that some roots can reach."""

from dataclasses import replace

import numpy as np

from oddsmith.solver.description.base import any_will_do
from oddsmith.solver.description.model import Model
from oddsmith.solver.description.moves import END_OF_TURN
from oddsmith.solver.generator.enumerator import Job, list_states
from oddsmith.solver.generator.faults import crash_at, fault_at, outgrown
from oddsmith.solver.generator.workspace import EDGE, KINDS, NODE, Workspace
from oddsmith.solver.graph.components import in_solving_order
from oddsmith.solver.graph.keys import codec_for
from oddsmith.solver.graph.links import Links, kinds_from
from oddsmith.solver.graph.memory import require_room
from oddsmith.solver.graph.storage import Graph
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.threads import thread_count

_NO_KEYS = np.empty(0, np.int64)


def explore(model: Model, roots: Ints, known: Ints = _NO_KEYS, expected: float = 0) -> Graph:
    """The graph below `roots`, one state a row, cut off at the checkpoints with `known` keys.

    A root keeps its own seat numbers and always gets a node, even if its move is forced.
    Room is made at once for the `expected` number of states.
    """
    game = model.game
    require_room(model, expected)
    counts = model.seats, len(model.actions), len(game.events)
    job = Job(model.rules, codec_for(model), *counts, roots, known)
    # Handed straight on, so that each unordered array is freed as soon as it has been copied.
    graph = in_solving_order(_unordered(model, job, expected))[0]
    if _picks_checkpoints(model, job):
        graph.checkpoint[graph.feedback] = True
        graph.checkpoint[graph.leaves] = False
    return graph


def whole_game(model: Model) -> Graph:
    return explore(model, model.opening()[None], expected=model.game.size(model.rules))


def from_position(model: Model, state: Ints, known: Ints = _NO_KEYS) -> Graph:
    """Like `explore` for one root, but with the root too in canonical form."""
    canonical = state.copy()
    seat = int(model.canonicalise(model.rules, canonical))
    graph = explore(
        model, canonical[None], known, 0 if len(known) else model.game.size(model.rules)
    )
    return replace(graph, root_seat=seat)


def _picks_checkpoints(model: Model, job: Job) -> bool:
    return model.game.is_checkpoint is any_will_do and len(job.known) == 0


def _unordered(model: Model, job: Job, expected: float) -> Graph:
    # Which fault several threads meet first is a matter of luck, so one looks again.
    space = _listed(model, job, expected, thread_count()) or _listed(model, job, expected, 1)
    assert space
    found, nodes, edges = space.found, space.most(NODE), space.most(EDGE)
    mover, first, target, kind = found.links
    links = Links(mover[:nodes], first[: nodes + 1], target[:edges], kind[:edges])
    kinds = kinds_from(found.tags.keys[: found.counts[KINDS]], model.seats)
    checkpoint = found.checkpoint[:nodes]
    if _picks_checkpoints(model, job):
        checkpoint[links.target[kinds.has(END_OF_TURN)[links.kind]]] = True
        checkpoint[: len(job.roots)] = False
    graph = Graph.unordered(model, links, kinds, space.keys())
    return replace(graph, checkpoint=checkpoint, roots=np.arange(len(job.roots)))


def _listed(model: Model, job: Job, expected: float, threads: int) -> Workspace | None:
    """None if one of several threads met a fault."""
    game = model.game
    kernel = list_states.using(
        STEP=game.step,
        CANONICALISE=game.fold,
        IS_CHECKPOINT=game.is_checkpoint,
        WIDTH=game.fields.width,
        ANY_CHECKPOINT=game.is_checkpoint is any_will_do,
    )
    # Compiled by themselves, the rules give errors that are about them and not about this kernel.
    _ = [rule.compiled for rule in (model.step, model.canonicalise) if game.edition]
    space = Workspace(model, len(job.roots), expected, threads)
    try:
        while scratches := space.busy_scratches():
            jobs = [(job, space.found, scratch) for scratch in scratches]
            if not all(kernel.run_all("Finding states", None, jobs)):
                raise fault_at(model, space.scratches[0].state)
    except (TooLarge, MemoryError) as error:
        raise outgrown(model, space.keys(), error) from None
    except Exception as error:
        if len(space.scratches) > 1:
            return None
        raise crash_at(model, space.scratches[0].state, error) from None
    return space
