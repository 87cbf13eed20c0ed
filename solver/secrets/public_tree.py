"""A hand's public moves as a tree, and the flat form of it that kernels walk."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.secrets.betting import Stage

Options = Callable[[Stage], Mapping[str, Stage]]
WON, SPLIT, LOST = range(3)
"""How a hand can end for a seat."""


@dataclass(eq=False)
class PublicState:
    """One history of public moves."""

    stage: Stage
    after: dict[str, PublicState] = field(default_factory=dict)
    row: int = 0
    """Where its actions' rows begin in a strategy's table. Each side of the roll has its own."""

    @property
    def mover(self) -> int:
        return self.stage.mover

    @property
    def rows(self) -> slice:
        return slice(self.row, self.row + len(self.after))

    def below(self) -> Iterator[PublicState]:
        """This public state and all that can follow it, each before what follows it."""
        yield self
        for public in self.after.values():
            yield from public.below()

    def gains(self, seat: int) -> tuple[int, int, int]:
        """The coins that a seat gains where the hand ends, by WON, SPLIT and LOST.

        After a drop there is only one result, and all three are the same.
        """
        won, lost = self.stage.paid[1 - seat], -self.stage.paid[seat]
        if self.stage.dropped is None:
            return won, 0, lost
        return (lost, lost, lost) if self.stage.dropped == seat else (won, won, won)


def grow(stage: Stage, options: Options) -> PublicState:
    """The tree below `stage`, with the rows on each side of the roll numbered from 0."""
    rows = Counter[bool]()

    def spot_at(stage: Stage) -> PublicState:
        following = {} if stage.mover == NOBODY else options(stage)
        public = PublicState(stage, row=rows[stage.rolled])
        rows[stage.rolled] += len(following)
        public.after = {action: spot_at(after) for action, after in following.items()}
        return public

    return spot_at(stage)


def levels(stage: Stage, options: Options) -> Iterator[int]:
    """How many public states lie 0, 1, 2... moves below `stage`, found without growing the tree."""
    level = Counter([stage])
    while level:
        yield level.total()
        deeper = Counter[Stage]()
        for stage, count in level.items():
            for after in () if stage.mover == NOBODY else options(stage).values():
                deeper[after] += count
        level = deeper


class Route(NamedTuple):
    """A walk down and up a tree. Spots are numbered in the order of `Spot.below`."""

    steps: Ints
    """A public state's number on the way down, and its complement (~) on the way back up."""
    past: Ints
    """For each public state, the step that follows all of its own."""
    mover: Ints
    shown: Ints
    """Whether the public state is a showdown."""
    row: Ints
    options: Ints
    slot: Ints
    """Its row in scratch space, where public states in different branches take turns."""
    first_child: Ints
    """The slot of its first child. The others follow."""
    source: Ints
    """By seat and public state: the slot that holds the chance that the seat plays to there."""


def route_of(root: PublicState) -> Route:
    steps: list[int] = []
    public_states: list[list[int]] = []
    sources: list[tuple[int, int]] = []

    def visit(public: PublicState, slot: int, free: int, source: tuple[int, int]) -> None:
        number, count = len(public_states), len(public.after)
        shown = public.mover == NOBODY and public.stage.dropped is None
        public_states.append([0, public.mover, shown, public.row - root.row, count, slot, free])
        sources.append(source)
        steps.append(number)
        for own, child in enumerate(public.after.values(), free):
            visit(child, own, free + count, (source[0], own) if public.mover else (own, source[1]))
        steps.extend([~number] if count else [])
        public_states[number][0] = len(steps)

    visit(root, 0, 1, (0, 0))
    columns = [steps, *zip(*public_states, strict=True), list(zip(*sources, strict=True))]
    return Route._make(np.array(column, np.int64) for column in columns)
