"""The positions of one kind of decision, as far as a player can tell them apart."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from oddsmith.analysis.charts.cards.rules import NONE, Line, Part
from oddsmith.solver.language.guide.parts import Feature
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints

_LINES_KEPT, _COMMON = 64, 0.002


@dataclass(frozen=True)
class Situations:
    """Its arrays have a column for each."""

    name: str
    when: str
    habits: Sequence[str]
    features: Sequence[Feature]
    seen: Ints
    """By feature."""
    is_open: Flags
    """By habit."""
    losses: Floats
    """By habit: what it loses there in a game. It is 0 where the habit is not open."""
    often: Floats

    def __len__(self) -> int:
        return len(self.often)

    def only(self, some: Ints, boost: Floats | float = 1.0) -> "Situations":
        seen, is_open = self.seen.take(some, axis=1), self.is_open.take(some, axis=1)
        losses, often = self.losses.take(some, axis=1) * boost, self.often[some] * boost
        return replace(self, seen=seen, is_open=is_open, losses=losses, often=often)

    def thinned(self, most: int) -> "Situations":
        """A sample with the same sums, of those where anything can be lost."""
        return self.only(*drawn(np.sqrt(self.losses.max(axis=0, initial=0) * self.often), most))

    @functools.cached_property
    def decided_by(self) -> Callable[[Line], Ints]:
        """The habit that a line calls for in each; NONE if it has none, or none that is open."""
        seen, is_open, every = self.seen, self.is_open, np.arange(len(self))

        @functools.lru_cache(_LINES_KEPT)
        def decided(line: Line) -> Ints:
            said = line.says(seen, len(every))
            said[~(is_open[said, every] if line.table else is_open[line.habit])] = NONE
            return said

        return decided

    def followed(self, part: Part) -> Ints:
        """The habit in each."""
        habits = np.full(len(self), part.otherwise, np.int16)
        for said in map(self.decided_by, reversed(part.lines + part.panels)):
            np.copyto(habits, said, where=said != NONE)
        return habits

    def is_left_by(self, lines: Sequence[Line]) -> Flags:
        """Say for each situation whether none of some lines settles it."""
        is_left = np.ones(len(self), np.bool_)
        for line in lines:
            is_left &= self.decided_by(line) == NONE
        return is_left

    def left_by(self, lines: Sequence[Line]) -> "Situations":
        """Return those that none of some lines settles."""
        return self.only(np.flatnonzero(self.is_left_by(lines)))

    def showing(self, is_shown: Sequence[bool]) -> "Situations":
        """Return them with every other feature at 0, so that no search can make use of it."""
        return replace(self, seen=self.seen * np.array(is_shown, np.bool_)[:, None])

    def falling_back(self, habit: int, penalty: float) -> "Situations":
        """Let a habit that is not open lose what another does, and in all a `penalty` more."""
        instead = self.losses[habit] + penalty * self.often / (self.often.sum() or 1)
        return replace(self, losses=np.where(self.is_open, self.losses, instead))

    @property
    def always_open(self) -> list[int]:
        """The habits that can be followed in every one, or else the first."""
        return np.flatnonzero(self.is_open.all(axis=1)).tolist() or [0]

    def lost(self, part: Part) -> Floats:
        return self.losses.take(self.followed(part) * np.int64(len(self)) + np.arange(len(self)))

    def ends_of(self, feature: int) -> tuple[int | None, int | None]:
        """Return a feature's least and most, or None for one that may be a sample's accident."""
        values = self.seen[feature]

        def is_common(value: int) -> bool:
            return bool(self.often @ (values == value) > _COMMON * self.often.sum())

        least, most = int(values.min()), int(values.max())
        return least if least == 0 or is_common(least) else None, most if is_common(most) else None

    def usual_values(self, feature: int, most: int, rare: float) -> Ints:
        """A feature's values; if there are more than `most`, without a `rare` part at each end."""
        values, which = np.unique(self.seen[feature], return_inverse=True)
        if len(values) <= most:
            return values
        share = np.bincount(which, self.often).cumsum() / self.often.sum()
        first, last = np.searchsorted(share, [rare, 1 - rare])
        return values[first : last + 1]

    def merged(self) -> "Situations":
        """With one column for those that look alike."""
        first, which = distinct(np.vstack([self.seen, self.is_open]))
        often, *losses = (np.bincount(which, row, len(first)) for row in (self.often, *self.losses))
        return replace(self.only(first), losses=np.array(losses, float), often=often.astype(float))


def mixed(parts: Sequence[Situations], shares: Sequence[float]) -> Situations:
    """Of one kind of decision, with so much of each part."""
    whole = replace(
        parts[0],
        seen=np.hstack([one.seen for one in parts]),
        is_open=np.hstack([one.is_open for one in parts]),
        losses=np.hstack([n * one.losses for one, n in zip(parts, shares, strict=True)]),
        often=np.hstack([n * one.often for one, n in zip(parts, shares, strict=True)]),
    )
    return whole.merged()


def round_steps(values: Ints) -> Iterator[int]:
    """1, 2, 5, 10 and so on, times the unit that the values go in."""
    unit = max(1, int(np.gcd.reduce(values)))
    return (unit * n * 10**power for power in range(10) for n in (1, 2, 5))


def drawn(importance: Floats, most: float) -> tuple[Ints, Floats]:
    """About so many, in proportion to importance; and the weights that keep sums unbiased."""
    if np.count_nonzero(importance) <= most:
        return np.flatnonzero(importance), np.ones(np.count_nonzero(importance))
    step = importance.sum() / most
    for _ in range(4):
        # Those that are sure to be drawn leave room for more of the rest.
        step *= np.minimum(importance / step, 1).sum() / most
    return drawn_by(importance / step)


def drawn_by(chances: Floats, seed: int = 0) -> tuple[Ints, Floats]:
    some = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
    return some, 1 / np.minimum(chances[some], 1)


def distinct(rows: Ints) -> tuple[Ints, Ints]:
    """One of each distinct column, and which of those each column is."""
    # Two different columns share a sum with a chance of about one in 2^60.
    mix = np.random.default_rng(0).integers(2**62, size=len(rows)) * 2 + 1
    sums = np.zeros(rows.shape[1], np.int64)
    for row, factor in zip(rows, mix, strict=True):
        sums += row.astype(np.int64) * factor
    which, names = pd.factorize(sums)
    first = np.empty(len(names), np.int64)
    first[which[::-1]] = np.arange(len(which))[::-1]
    order = np.argsort(names)
    return first[order], np.argsort(order)[which]
