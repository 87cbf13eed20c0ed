"""The graph of every state that some roots can reach."""

from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.generator.enumerator import Job, list_states
from oddsmith.solver.engine.generator.sizes import why_large
from oddsmith.solver.engine.generator.workspace import EDGE, NODE, Scratch, Workspace
from oddsmith.solver.engine.graph.components import in_solving_order
from oddsmith.solver.engine.graph.links import Links, kinds_from
from oddsmith.solver.engine.graph.memory import require_room
from oddsmith.solver.engine.graph.storage import Graph
from oddsmith.solver.engine.model.codec import INDEX
from oddsmith.solver.engine.model.model import UNLIMITED, Model
from oddsmith.solver.engine.model.positions import name_of
from oddsmith.solver.language.machine.lessons import Learned
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.runtime.arrays import Flags, Ints
from oddsmith.solver.runtime.errors import Explained, TooLarge
from oddsmith.solver.runtime.jit.compiling import Kernel
from oddsmith.solver.runtime.threads import thread_count

_NO_KEYS = np.empty(0, np.int64)


_STATES_TO_TRY = 5000


def explore(
    model: Model, roots: Ints, known: Ints = _NO_KEYS, expected: float = 0, reach: int = 1
) -> Graph:
    """Return the graph below `roots`, one state a row, cut off at the checkpoints with `known`
    keys.

    A root keeps its own seat numbers and always gets a node, even if its move is forced.
    Room is made at once for the `expected` number of states. An endless tail is followed `reach`
    times as far as usual.
    """
    require_room(model, expected)
    roots = np.ascontiguousarray(roots)
    model.codec.fit(np.vstack([roots, model.canonical(roots)[0]]).T)
    limits = model.limits
    if len(limits):
        limits = np.minimum(
            reach * np.maximum(limits, np.abs(roots.astype(np.int64)).max(axis=0, initial=0)),
            UNLIMITED,
        )
    job = Job(
        model.rules,
        model.codec.packing,
        model.seats,
        len(model.actions),
        len(model.events),
        roots,
        known,
        model.picks_checkpoints,
        limits,
        passes_starts=bool(model.passes_starts and not len(known)),
    )
    # Handed straight on, so that each unordered array is freed as soon as it has been copied.
    graph = in_solving_order(_unordered(model, job, expected))[0]
    if _picks_checkpoints(model, job):
        graph.checkpoint[graph.feedback] = True
        graph.checkpoint[graph.leaves] = False
    return graph


def whole_game(model: Model) -> Graph:
    """Return the graph of every state that the opening can reach."""
    return explore(model, model.opening()[None], expected=model.size)


def from_position(model: Model, state: Ints, known: Ints = _NO_KEYS) -> Graph:
    """Do what `explore` does for one root, but with the root too in canonical form."""
    canonical, (seat,) = model.canonical(state[None])
    graph = explore(model, canonical, known, 0 if len(known) else model.size)
    return replace(graph, root_seat=int(seat))


def _picks_checkpoints(model: Model, job: Job) -> bool:
    return model.picks_checkpoints and len(job.known) == 0


def _unordered(model: Model, job: Job, expected: float) -> Graph:
    # Which fault several threads meet first is a matter of luck, so one looks again.
    threads = 1 if model.program.replay else thread_count()
    space = _listed(model, job, expected, threads) or _listed(model, job, expected, 1)
    assert space
    found, nodes, edges = space.found, space.most(NODE), space.most(EDGE)
    mover, first, target, kind = found.links
    links = Links(mover[:nodes], first[: nodes + 1], target[:edges], kind[:edges])
    kinds = kinds_from(found.tags.known.keys[: found.tags.taken[0]], model)
    checkpoint = found.checkpoint[:nodes]
    if _picks_checkpoints(model, job):
        _mark_targets.call(links, kinds.has(END_OF_TURN), checkpoint)
        checkpoint[: len(job.roots)] = False
    graph = Graph.unordered(model, links, kinds, space.keys())
    return replace(graph, checkpoint=checkpoint, roots=np.arange(len(job.roots)))


@Kernel
def _mark_targets(links: Links, is_wanted: Flags, marked: Flags) -> None:
    for edge, kind in enumerate(links.kind):
        if is_wanted[kind]:
            marked[links.target[edge]] = True


def _listed(model: Model, job: Job, expected: float, threads: int) -> Workspace | None:
    """None if one of several threads met a fault."""
    rules, space = (
        (model.step, model.canonicalise, model.is_checkpoint),
        Workspace(model, len(job.roots), expected, threads),
    )
    _ = [rule.compiled for rule in rules]
    try:
        while scratches := space.busy_scratches():
            job = job._replace(codec=model.codec.packing)
            with model.explaining():
                went_on = list_states.run_all(
                    "Finding states", None, [(*rules, job, space.found, one) for one in scratches]
                )
            stuck = [one for one, is_fine in zip(scratches, went_on, strict=True) if not is_fine]
            if stuck and not _made_room(model, job, stuck):
                raise model.fault(
                    stuck[0].state.copy(),
                    "a roll or a choice is beyond the engine's limits; split it in two",
                )
    except (TooLarge, MemoryError) as error:
        raise _outgrown(model, space.keys(), error) from None
    except (Explained, Learned):
        raise
    except Exception:
        if len(space.scratches) > 1:
            return None
        raise
    return space


def _made_room(model: Model, job: Job, stuck: list[Scratch]) -> bool:
    after = model.expand(np.array([scratch.state for scratch in stuck])).after
    model.codec.fit(model.canonical(after)[0].T)
    return model.codec.packing is not job.codec


def _outgrown(model: Model, keys: Ints, error: Exception) -> Exception:
    """Names the field that keeps growing, for a game that gave no size."""
    if len(keys) == 0 or "plain Python" in str(error):
        return error
    if model.size:
        return TooLarge(f"{error}. {why_large(model)}".strip(". ")) if str(error) else error
    sample = np.random.default_rng(0).choice(keys, min(len(keys), _STATES_TO_TRY))
    states = np.ascontiguousarray(model.codec.unpack(sample).T)
    _, _, after, owner, _ = model.expand(states)

    def growth(index: int) -> int:
        """From how many values it goes further still. A score that takes over a total does not."""
        old, new = np.abs(states[owner, index]), np.abs(after[:, index])
        return len(np.unique(old[new > old]))

    index = max(model.codec.rows[:, INDEX].tolist(), key=growth)
    furthest = states[np.abs(states[:, index]).argmax()]
    return TooLarge(
        f"{model.game.name} ran out of memory at {len(keys):,} states, with "
        f"{name_of(model, index, furthest)} up to {abs(furthest[index]):,}: if that field grows "
        f"without end, let the rules stop it. {why_large(model)}".strip(". ")
    )
