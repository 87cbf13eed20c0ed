"""What each move loses against the equilibrium, where a way to bet leads."""

from typing import NamedTuple

import numpy as np

from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.secrets.equities import showdowns
from oddsmith.solver.secrets.hands import Strategy, frequencies
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.solution import Equilibrium


class Meeting(NamedTuple):
    """This is a public state at which a seat decides. Arrays are by any roll, and by hand."""

    lost: Floats
    """This is what each option loses, times `others`."""
    others: Floats
    """The chance of the roll, and of the other's moves."""
    mine: Floats
    """The chance of the hand, and of the seat's own moves."""


def _shares(solved: Equilibrium, strategy: Strategy, public: PublicState) -> Floats:
    if public.stage.rolled:
        return frequencies(solved.model.hand().blocks.by_roll(strategy.after, public.rows))
    return frequencies(strategy.before[public.rows])


def meetings(solved: Equilibrium, own: Strategy, seat: int) -> dict[PublicState, Meeting]:
    """Return the decisions of a seat that plays its `own` way against the equilibrium."""
    deal, hand, found = solved.model.deal, solved.model.hand(), {}
    rolled = deal.roll_ways[:, None] / deal.roll_ways.sum()

    def value(public: PublicState, mine: Floats, theirs: Floats) -> Floats:
        """Return values by roll and hand, times the chance of the roll and the other's moves."""
        others = rolled * theirs.sum(axis=-1, keepdims=True)
        if not theirs.any() or public.stage.dropped is not None:
            return np.broadcast_to(others * public.gains(seat)[0], deal.scores.shape)
        if not public.after:
            return rolled * (showdowns(deal, theirs) @ public.gains(seat))
        children = public.after.values()
        if public.mover != seat:
            pairs = zip(children, _shares(solved, solved.strategy, public), strict=True)
            return np.sum([value(child, mine, theirs * share) for child, share in pairs], axis=0)
        pairs = zip(children, _shares(solved, own, public), strict=True)
        values = np.array([value(child, mine * share, theirs) for child, share in pairs])
        if public.stage.rolled:
            found[public] = Meeting(values.max(axis=0) - values, others, mine)
            return values.max(axis=0)
        known = values.sum(axis=1)
        found[public] = Meeting(known.max(axis=0) - known, others.sum(), mine)
        return np.choose(known.argmax(axis=0), values)

    value(hand.root, hand.blocks.hand_chance, hand.blocks.hand_chance)
    return found


def chance_of_a_mistake(solved: Equilibrium, own: Strategy, size: float) -> float:
    """Return the chance that a hand has a mistake of over some size, on average over the seats."""

    def erring(public: PublicState, met: dict[PublicState, Meeting], flawless: Floats) -> float:
        """`flawless` is the chance of the hand, and of the seat's moves with no such mistake."""
        if public not in met:
            return sum(erring(child, met, flawless) for child in public.after.values())
        lost, others, _ = met[public]
        taken, errs = flawless * _shares(solved, own, public), lost > size * others
        onward = zip(public.after.values(), taken * ~errs, strict=True)
        return float((taken * errs * others).sum()) + sum(erring(to, met, by) for to, by in onward)

    hand = solved.model.hand()
    by_seat = (meetings(solved, own, seat) for seat in range(2))
    return sum(erring(hand.root, met, hand.blocks.hand_chance) for met in by_seat) / 2
