"""What to do at one spot: how often each holding takes each action, and what each is worth.

A move that the equilibrium hardly ever makes says nothing reliable about the holding behind it,
and the replies to it are only good enough to deter it. So the rest of the stage is then solved
again, as a game in which the mover picks the holdings to make that move with, and is charged what
each could have got instead (max-margin re-solving; Moravčík et al. 2016). The range that comes out
is the holdings for which the move is least of a mistake.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from oddsmith.solver.runtime.accuracy import Accuracy, stated
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.playing.paths import Paths, after, at_random, by_table, starting
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.solution import Equilibrium
from oddsmith.solver.secrets.solving.learning import Learner, factors_at, rarest_for
from oddsmith.solver.secrets.trees import walks
from oddsmith.solver.secrets.trees.nodes import Edge
from oddsmith.solver.secrets.trees.stages import Branch, Walker

SURPRISING = 0.01
"""The other seat's move is a surprise if the equilibrium makes it less often than this."""
_STEPS_BETWEEN_CHECKS, _MOST_STEPS, _MOST_WORK = 100, 2000, 10**9
"""The last is in rows, over all steps."""
_CLOSE_ENOUGH = 5e-5
"""For solving again, as a share of the gap between the best exit and the worst."""
AFTERTHOUGHT = 1e-25
"""So little weight counts only where there is no other."""
_TREMBLE = 1e-13
"""So much of a range is that of random play, for where best play says nothing."""


@dataclass(frozen=True)
class Reading:
    """This is what the moves so far tell the seat to act."""

    paths: Paths
    """The one path to the spot."""
    table: Floats
    """The strategy from here on."""
    is_held: list[Floats]
    """By seat and holding: whether best play comes here with it."""
    surprises: tuple[int, ...]
    """The open choices, counted from 0, that were one."""
    accuracy: Accuracy


@dataclass(frozen=True)
class Decision:
    """Its arrays are by action and holding."""

    reading: Reading
    frequencies: Floats
    """A holding that would never be here takes its best action."""
    values: Floats
    """For the mover, with a best response from then on. NaN if the action is not open."""


def read_moves(solved: Equilibrium, spot: Spot) -> Reading:
    """Follow the way to a spot within a stage."""
    assert spot.stage
    table, surprises, shortfall = solved.strategy.tables[spot.stage], [], 0.0
    paths, loose = (starting(spot.stage, history=spot.history_before) for _ in range(2))
    for edge in spot.edges:
        if paths.node.actions:
            paths.shares, loose.shares = by_table(table)(paths), at_random(loose)
        before, mover = paths, paths.node.mover
        paths, loose = (followed(one, edge, spot.board) for one in (paths, loose))
        whole, table = table, table[paths.address[0] :]
        paths.address[:] = 0
        # A seat's own rare moves are part of what was measured, and stay as they are.
        if edge.action is not None and _chance_of(before, edge) <= SURPRISING * (
            mover != spot.mover
        ):
            surprises.append(len(before.histories[0]))
            if again := _solve_again(solved, before, whole, edge, paths):
                table, shortfall = again[0], shortfall + again[1]
    is_held = [own[0] > 0 for own in paths.ranges]
    paths.ranges = [
        _normalised(_normalised(own) + _TREMBLE * _normalised(any_way))
        for own, any_way in zip(paths.ranges, loose.ranges, strict=True)
    ]
    accuracy = (
        stated("equilibrium", solved.accuracy.margin + shortfall) if shortfall else solved.accuracy
    )
    return Reading(paths, table, is_held, tuple(surprises), accuracy)


def followed(paths: Paths, edge: Edge, board: int) -> Paths:
    """Return one path after an edge, with the board that falls there if any."""
    found = after(paths, edge)
    return replace(found.only([board]), chance=np.ones(1)) if paths.node.boards else found


def _chance_of(paths: Paths, edge: Edge) -> float:
    assert paths.shares is not None
    likelihood = paths.likelihood(paths.node.mover)[0]
    return float(likelihood @ paths.shares[0, edge.action] / (likelihood.sum() or 1))


def _normalised(weights: Floats) -> Floats:
    return weights / (weights.sum() or 1)


def _places(paths: Paths, seat: int) -> Ints:
    under = paths.node.under
    return under.cells[seat][paths.board[0]] if under else np.arange(paths.node.count(seat))


def _branch(paths: Paths, seat: int, against: Floats) -> Branch:
    under = paths.node.under
    scale = int(under.scales[under.block[paths.board[0]]]) if under else 1
    return Branch(paths.node, scale, np.bincount(_places(paths, 1 - seat), against).astype(float))


def _responses(
    solved: Equilibrium, paths: Paths, seat: int, against: Floats, table: Floats
) -> tuple[Floats, Walker]:
    stage, walker = paths.stage, Walker(paths.stage, np.float64, threads=1)
    job = stage.job(walks.RESPOND, seat, stage.payoffs(solved.worth(stage), np.float64), table)
    return walker.walk(job, _branch(paths, seat, against))[_places(paths, seat)], walker


def consult(solved: Equilibrium, spot: Spot) -> Decision:
    """Return the decision at a spot within a stage."""
    reading = read_moves(solved, spot)
    paths, node, seat = reading.paths, reading.paths.node, spot.mover
    against = paths.ranges[1 - seat][0]
    _, walker = _responses(solved, paths, seat, against, reading.table)
    values = walker.by_action(node, _branch(paths, seat, against).scale)[:, _places(paths, seat)]
    is_open = node.even > 0
    values = np.divide(
        values, paths.against(seat), where=is_open, out=np.full(values.shape, np.nan)
    )
    best = np.arange(len(values))[:, None] == np.where(is_open, values.round(12), -np.inf).argmax(
        axis=0
    )
    frequencies = np.where(reading.is_held[seat], by_table(reading.table)(paths)[0], best)
    network = solved.network
    results = network.result(seat, (1 - 2 * seat) * values, network.totals[paths.stage.state])
    return Decision(reading, frequencies, results)


def completed(solved: Equilibrium, paths: Paths, table: Floats) -> Floats:
    """Return the table below one path, with a best response to it wherever it has no weights."""
    stage, walker = paths.stage, Walker(paths.stage, np.float64)
    found, payoffs = stage.blank(table.dtype), stage.payoffs(solved.worth(stage), np.float64)
    for seat in stage.choosers:
        job = stage.job(walks.ADOPT, seat, payoffs, table)._replace(out=found)
        is_root = paths.node is stage.root
        walker.walk(job, None if is_root else _branch(paths, seat, paths.ranges[1 - seat][0]))
    found *= AFTERTHOUGHT
    found[: len(table)] += table
    return found


def _solve_again(
    solved: Equilibrium, before: Paths, table: Floats, edge: Edge, paths: Paths
) -> tuple[Floats, float] | None:
    """Set the mover's range in `paths`. Return the new table, and the move's gain against it."""
    stage, mover = paths.stage, before.node.mover
    other, mass = paths.ranges[1 - mover][0], before.against(mover)[0]
    rows = max(1, paths.node.size * _branch(paths, mover, other).scale)
    steps = min(_MOST_STEPS, _MOST_WORK // rows)
    can = (before.node.even[edge.action] > 0) & (mass > 0)
    branches = sum(one.action == edge.action for one in before.node.edges)
    if steps < _STEPS_BETWEEN_CHECKS or edge.descents[mover] or branches > 1 or not can.any():
        return None
    scale = np.divide(1, mass, where=can, out=np.zeros(len(mass)))
    instead = _responses(solved, before, mover, before.ranges[1 - mover][0], table)[0]
    worth, places = solved.worth(stage), _places(paths, mover)
    learner = Learner(stage, np.float64, solved.accuracy.margin)
    learner.aim_at(worth, centre=0)
    regrets, picked = np.zeros(len(mass)), np.zeros(len(mass))
    picks, facing = _normalised(1.0 * can), _branch(paths, mover, other)
    for step in itertools.count(1):
        discount, weight = factors = factors_at(step)
        gains = (learner.learn(mover, factors, facing)[places] - instead) * scale
        regrets = np.maximum(discount * regrets + gains - picks @ gains, 0) * can
        picks = _normalised(regrets if regrets.any() else 1.0 * can)
        picked += weight * picks
        learner.learn(1 - mover, factors, _branch(paths, 1 - mover, picks * scale))
        if step % _STEPS_BETWEEN_CHECKS:
            continue
        report("Solving after a surprise", step)
        rarest = rarest_for(solved.accuracy.margin)
        making = _normalised(picked * (picked >= rarest * picked.max())) * scale
        both = (facing, _branch(paths, 1 - mover, making))[:: 1 - 2 * mover]
        found = stage.without_noise(learner.played, rarest, both)
        at_most = ((_responses(solved, paths, mover, other, found)[0] - instead) * scale)[can].max()
        at_least = (
            -_responses(solved, paths, 1 - mover, making, found)[0] @ other - instead @ making
        )
        if at_most - at_least <= _CLOSE_ENOUGH * np.ptp(worth) or step >= steps:
            break
    paths.ranges = [making[None] if seat == mover else paths.ranges[seat] for seat in range(2)]
    return found, max(0.0, float(at_most))
