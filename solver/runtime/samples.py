"""Seeded games on many threads. Each game has its own random stream, and sums are taken in one
order, so that a seed gives the same result on any number of threads."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from oddsmith.solver.runtime.accuracy import Z_95
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.runtime.threads import share_out

LONGEST_GAME = 1_000_000
"""In steps, for a game that is played out."""
_BATCH = 1000


@dataclass(frozen=True)
class Sample:
    """Sums over games, for each column."""

    games: int
    sums: Floats
    squares: Floats

    def __add__(self, other: "Sample") -> "Sample":
        return Sample(
            self.games + other.games, self.sums + other.sums, self.squares + other.squares
        )

    @property
    def means(self) -> Floats:
        return self.sums / self.games

    @property
    def errors(self) -> Floats:
        """Half the 95% interval. Where all games were alike, the rule of three gives it."""
        spread = np.maximum(self.squares - self.sums * self.means, 0) / (self.games - 1)
        return np.maximum(Z_95 * np.sqrt(spread / self.games), -math.log(0.05) / self.games)


def sample(games: range, columns: int, play: Callable[[int, Floats], bool]) -> Sample:
    """Play games on all threads.

    `play(first, rows)` fills a row for each game from that number on, and returns False if one ran
    on.
    """
    batches = games[::_BATCH]
    sums = np.zeros((len(batches), 2, columns))
    too_long: list[int] = []

    def work(worker: int, batch: int) -> None:
        rows = np.zeros((min(_BATCH, games.stop - batches[batch]), columns))
        with np.errstate(over="ignore"):
            if too_long or not play(batches[batch], rows):
                too_long.append(batch)
        sums[batch] = rows.sum(axis=0), (rows * rows).sum(axis=0)
        if worker == 0:
            report("Playing", batch, len(batches))

    share_out(range(len(batches)), work)
    if too_long:
        raise too_long_a_game(LONGEST_GAME)
    return Sample(len(games), *sums.sum(axis=0))


def too_long_a_game(moves: int) -> TooLarge:
    """Make the error for a game that was played for so many moves without an end."""
    return TooLarge(
        f"with these strategies a game practically never ends, as one ran to {moves:,} "
        "steps: choose others"
    )
