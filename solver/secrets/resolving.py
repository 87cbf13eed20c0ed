"""What to do at one public state: how often each hand takes each action, and what each is worth.

A move that the equilibrium hardly ever makes says nothing reliable about the hand behind it, and
the replies to it are only good enough to deter it. So the rest of the round is then solved again,
as a game in which the mover picks the hands to make that move with, and is charged what each could
have got instead (max-margin re-solving; Moravčík et al. 2016). The range that comes out is the
hands for which the move is least of a mistake, and the replies deter it as well as can be done.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.runtime.accuracy import Accuracy, stated
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.jit.lanes import LANES
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.hands import frequencies
from oddsmith.solver.secrets.learning import factors_at, regretted
from oddsmith.solver.secrets.pruning import rarest_for, tidy_round
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.rounds import Round
from oddsmith.solver.secrets.solution import Equilibrium

SURPRISING = 0.01
"""The other seat's move is a surprise if the equilibrium makes it less often than this."""

_STEPS_BETWEEN_CHECKS, _MOST_STEPS = 100, 2000
_CLOSE_ENOUGH = 1e-4
"""For solving again, as a share of what the whole stack is worth."""


@dataclass(frozen=True)
class Reading:
    """What the moves so far tell the seat to act."""

    public: PublicState
    ranges: Floats
    """For each seat, the chance of each of its hands."""
    surprises: tuple[int, ...]
    """The moves, counted from 0, after which the round was solved again."""
    accuracy: Accuracy
    table: Floats | None = None
    """The strategy from here on, for the block of the common roll."""


@dataclass(frozen=True)
class Decision:
    reading: Reading
    frequencies: Floats
    """`frequencies[action, hand]`. A hand that would never be here takes its best action."""
    values: Floats
    """`values[action, hand]`, with a best response from then on."""


def read_moves(solved: Equilibrium, history: Sequence[str], roll: int | None) -> Reading:
    """Follow a legal `history`, which needs the `roll` if it goes on past it."""
    hand, strategy = solved.model.hand(), solved.strategy
    line = list(
        itertools.accumulate(history, lambda public, move: public.after[move], initial=hand.root)
    )
    early = sum(not public.stage.rolled for public in line[:-1])
    ranges = _normalised(hand.ranges(strategy.before)[line[early]])
    if roll is None:
        return Reading(line[-1], ranges, (), solved.accuracy)

    block, blocks = roll // LANES, hand.blocks.only(roll)
    table = strategy.after[block].copy()
    surprises, shortfall = [], 0.0
    for number in range(early, len(history)):
        public, mover = line[number], line[number].mover
        place, other = list(public.after).index(history[number]), ranges[1 - mover]
        making = ranges[mover] * frequencies(table[public.rows, blocks.entry[roll]])[place]
        # A seat's own rare moves are part of what was measured, and stay as they are.
        if making.sum() <= (0 if mover == line[-1].mover else SURPRISING):
            instead = _reply(solved, Round(public, blocks), other, table)[0]
            after = Round(line[number + 1], blocks)
            making, margin = _solve_again(solved, after, mover, other, instead, table)
            surprises.append(number)
            shortfall += max(0, -margin)
        ranges[mover] = _normalised(making)
    accuracy = solved.accuracy
    if shortfall:
        accuracy = stated("equilibrium", accuracy.margin + shortfall)
    return Reading(line[-1], ranges, tuple(surprises), accuracy, table)


def consult(solved: Equilibrium, history: Sequence[str], roll: int | None) -> Decision:
    """The decision after `history`. The `roll` is given if the dice are on the table."""
    reading = read_moves(solved, history, roll)
    public, blocks = reading.public, solved.model.hand().blocks
    if roll is None or reading.table is None:
        weights, values = solved.strategy.before[public.rows], _before_roll(solved, public)
    else:
        weights = reading.table[public.rows, blocks.entry[roll]]
        other = reading.ranges[1 - public.mover]
        values = _reply(solved, Round(public, blocks.only(roll)), other, reading.table)[1:]
    best = np.arange(len(values))[:, None] == values.round(12).argmax(axis=0)
    held = reading.ranges[public.mover] > 0
    return Decision(reading, np.where(held, frequencies(weights), best), values)


def _reply(solved: Equilibrium, betting: Round, other: Floats, table: Floats) -> Floats:
    mover, (block,) = betting.root.mover, betting.blocks.in_play
    return betting.best_response(mover, other, solved.worth(mover), {block: table[betting.rows]})


def _before_roll(solved: Equilibrium, public: PublicState) -> Floats:
    hand, strategy, seat = solved.model.hand(), solved.strategy, public.mover
    ranges, worth, found = hand.ranges(strategy.before), solved.worth(seat), {}

    def decide(at: PublicState, values: Floats) -> Floats:
        found[at] = values
        return values.max(axis=0)

    def after_roll(against: Floats) -> Floats:
        return hand.round.best_response(seat, against, worth, strategy.after)[0]

    hand.values(seat, ranges, worth, decide, after_roll)
    return found[public] / ranges[public][1 - seat].sum()


def _normalised(ranges: Floats) -> Floats:
    return ranges / ranges.sum(axis=-1, keepdims=True)


def _solve_again(
    solved: Equilibrium, betting: Round, mover: int, other: Floats, instead: Floats, table: Floats
) -> tuple[Floats, float]:
    """Replace the round's rows of `table`. Returns the mover's range, and its least mistake."""
    (block,), worths = betting.blocks.in_play, (solved.worth(0), solved.worth(1))
    regrets, played = (betting.blank_tables(table.dtype.type) for _ in range(2))
    strategy = {block: played[0]}
    picks, picked = np.zeros_like(other), np.zeros_like(other)
    enough = _CLOSE_ENOUGH * np.ptp(worths[0]) / 2
    for step in itertools.count(1):
        factors = factors_at(step)
        gains = betting.learn(mover, other, worths[mover], regrets, played, factors) - instead
        regretted(picks, gains, factors[0])
        making = frequencies(picks)
        picked += factors[1] * making
        betting.learn(1 - mover, making, worths[1 - mover], regrets, played, factors)
        if step % _STEPS_BETWEEN_CHECKS:
            continue
        report("Solving after a surprise", step)
        rarest = rarest_for(solved.model.tolerance)
        making = frequencies(picked * (picked >= rarest * picked.max()))
        tidy_round(
            betting, np.array([other, making] if mover else [making, other]) > 0, strategy, rarest
        )
        at_most = (betting.best_response(mover, other, worths[mover], strategy)[0] - instead).max()
        answer = betting.best_response(1 - mover, making, worths[1 - mover], strategy)[0] @ other
        at_least = worths[0][0] + worths[1][-1] - answer - instead @ making
        if at_most - at_least <= enough or step >= _MOST_STEPS:
            break
    table[betting.rows] = strategy[block]
    return making, -float(at_most)
