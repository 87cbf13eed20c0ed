"""Checking that a state and its canonical form play alike."""

from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import written_fields
from oddsmith.solver.engine.model.trails import move_in_words
from oddsmith.solver.language.machine.lessons import Learned
from oddsmith.solver.language.rules.moves import CHANCE, EVENTS, FIRST_FIELD, LABEL, NOBODY, WEIGHT
from oddsmith.solver.runtime.arrays import Flags, Ints

_MIXERS = np.random.default_rng(0).integers(2**62, size=4096) * 2 + 1


def check_symmetry(model: Any, states: Ints) -> None:
    """Check that each state and its canonical form have the same mover, moves and payoffs."""
    forms, first = model.canonical(states)
    # A state that is its own form, as those of a graph are, has nothing to be compared with.
    differs = (forms != states).any(axis=1) | (first != 0)
    states, forms, first = states[differs], forms[differs], first[differs]
    movers, counts, *_ = model.expand(states, room=0)
    their_movers, their_counts, *_ = model.expand(forms, room=0)

    def refuse(wrong: Flags, cause: str) -> None:
        for row in np.flatnonzero(wrong)[:1]:
            if model.program.is_symmetry_found:
                raise model.relearn(Learned(may_turn_seats=False))
            form = (
                f'the symmetry is wrong, as this is taken for "{written_fields(model, forms[row])}"'
            )
            raise model.fault(states[row], f"{form}, where {cause}")

    refuse(
        movers != np.where(their_movers < 0, their_movers, (their_movers + first) % model.seats),
        "someone else moves",
    )
    over = movers == NOBODY
    seats = (np.arange(model.seats) - first[over, None]) % model.seats
    unlike = np.zeros(len(states), np.bool_)
    unlike[over] = ~np.isclose(
        model.payoffs(states[over]), np.take_along_axis(model.payoffs(forms[over]), seats, 1)
    ).all(axis=1)
    refuse(unlike, "the payoffs differ")
    refuse((movers >= 0) & (counts != their_counts), "there are other options")

    after, owner, ours = _outcomes(model, states, 0 * first)
    _, their_owner, theirs = _outcomes(model, forms, first)
    sums = np.zeros((2, len(states)), np.int64)
    np.add.at(sums[0], owner, ours)
    np.add.at(sums[1], their_owner, theirs)
    for row in np.flatnonzero((sums[0] != sums[1]) & ~over)[:1]:
        lost = ~np.isin(ours[owner == row], theirs[their_owner == row])
        move = move_in_words(model, states[row], after[owner == row][lost.argmax(), LABEL])
        refuse(np.arange(len(states)) == row, f"{move} has another result")


def _outcomes(model: Any, states: Ints, first: Ints) -> tuple[Ints, Ints, Ints]:
    """The moves, their states' rows, and a hash of where each leads times its chance or place."""
    movers, _, after, owner, _ = model.expand(states)
    forms, turns = model.canonical(after)
    mixed = np.einsum("ij,j->i", forms[:, FIRST_FIELD:], _MIXERS[FIRST_FIELD : model.width])
    mixed += after[:, EVENTS] * _MIXERS[0] + (turns + first[owner]) % model.seats * _MIXERS[1]
    mixed = (mixed ^ (mixed >> 31)) * _MIXERS[-1]
    chance = after[:, WEIGHT] / np.bincount(owner, after[:, WEIGHT], len(states))[owner]
    place = np.arange(len(owner)) - np.searchsorted(owner, owner)
    times = np.where(
        movers[owner] == CHANCE, np.rint(chance * 2**50).astype(np.int64), 2 * place + 1
    )
    return after, owner, mixed * times
