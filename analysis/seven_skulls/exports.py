"""A hand of betting: as a game tree, and its equilibrium as tables."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd

from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge
from oddsmith.solver.runtime.parsing import typed
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON, PublicState
from oddsmith.solver.secrets.resolving import SURPRISING, Decision, consult
from oddsmith.solver.secrets.solution import BettingModel, Equilibrium, fetch

MOST_NODES = 5_000_000


def _histories(
    public: PublicState, moves: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], PublicState]]:
    if public.after:
        yield moves, public
    for move, after in public.after.items():
        yield from _histories(after, (*moves, move))


def strategy_of(model: BettingModel) -> Iterator[pd.DataFrame]:
    """In pieces: a row for each action of each hand, at each public state that comes up."""
    solved, deal = fetch(model)[0], model.deal
    hands = np.array([typed(dice) for dice in deal.hands.tolist()])
    for roll in [None, *range(len(deal.rolls))]:
        report("Writing", roll or 0, len(deal.rolls))
        for history, decision in decisions(solved, roll):
            actions = list(decision.reading.public.after)
            yield pd.DataFrame(
                {
                    "common": "" if roll is None else typed(deal.rolls[roll].tolist()),
                    "history": typed(history),
                    "hand": hands.repeat(len(actions)),
                    "decider": decision.reading.public.mover + 1,
                    "action": actions * len(hands),
                    "value": decision.values.T.ravel().round(solved.accuracy.decimals) + 0.0,
                    "frequency": decision.frequencies.T.ravel().round(4),
                }
            )


def decisions(solved: Equilibrium, roll: int | None) -> Iterator[tuple[tuple[str, ...], Decision]]:
    """On one side of the roll, as long as nobody has made a move that best play hardly makes."""
    every = [
        (moves, public)
        for moves, public in _histories(solved.model.hand().root)
        if public.stage.rolled == (roll is not None)
    ]
    usual = {moves for moves, _ in every[:1]}
    for moves, public in every:
        if moves in usual:
            decision = consult(solved, moves, roll)
            chances = decision.frequencies @ decision.reading.ranges[public.mover]
            usual |= {
                (*moves, move)
                for move, chance in zip(public.after, chances, strict=True)
                if chance > SURPRISING
            }
            yield moves, decision


class Node(NamedTuple):
    """Of a game tree, in the order in which a walk from the root meets them."""

    mover: int
    knows: str
    """All that a seat knows here; or what chance is about to do."""
    moves: Sequence[tuple[str, Fraction | None]]
    coins: int = 0
    """What the first seat wins, at an end."""


def tree_of(model: BettingModel) -> Iterator[Node]:
    if model.is_match:
        raise OddsmithError("a match has no end, and so no tree: leave out goal=match")
    model.require_room()
    deal, root = model.deal, model.hand().root
    size = len(deal.hands) ** 2 * sum(
        len(deal.rolls) if public.stage.rolled else 1 for public in root.below()
    )
    if size > MOST_NODES:
        raise TooLarge(
            f"this hand's tree has {size:,} nodes, and the limit is {MOST_NODES:,}: use small "
            "dice, as in --set sides=3 --set coins=4"
        )
    return _Walk(model).whole()


class _Walk:
    def __init__(self, model: BettingModel) -> None:
        self.deal, self.root = model.deal, model.hand().root
        self.hands = self._throws(self.deal.hands, self.deal.hand_ways)
        self.rolls = self._throws(self.deal.rolls, self.deal.roll_ways)

    @staticmethod
    def _throws(dice: Ints, ways: Ints) -> list[tuple[str, Fraction | None]]:
        return [
            (typed(one), Fraction(n, int(ways.sum())))
            for one, n in zip(dice.tolist(), ways.tolist(), strict=True)
        ]

    def whole(self) -> Iterator[Node]:
        yield Node(CHANCE, "seat 1's hand", self.hands)
        for first in range(len(self.hands)):
            report("Writing", first, len(self.hands))
            yield Node(CHANCE, "seat 2's hand", self.hands)
            for second in range(len(self.hands)):
                yield from self._below(self.root, (first, second), None, ())

    def _below(
        self,
        public: PublicState,
        dealt: tuple[int, int],
        roll: int | None,
        history: tuple[str, ...],
    ) -> Iterator[Node]:
        if public.stage.rolled and roll is None:
            yield Node(CHANCE, "the common dice", self.rolls)
            for rolled in range(len(self.rolls)):
                yield from self._below(public, dealt, rolled, history)
        elif public.after:
            common = "" if roll is None else f" common={self.rolls[roll][0]}"
            knows = f"hand={self.hands[dealt[public.mover]][0]}{common} history={typed(history)}"
            yield Node(public.mover, knows, [(move, None) for move in public.after])
            for move, after in public.after.items():
                yield from self._below(after, dealt, roll, (*history, move))
        else:
            lead = (
                0
                if roll is None
                else self.deal.scores[roll, dealt[0]] - self.deal.scores[roll, dealt[1]]
            )
            yield Node(
                NOBODY, "", [], public.gains(0)[WON if lead > 0 else LOST if lead < 0 else SPLIT]
            )
