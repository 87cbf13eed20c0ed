"""A graph's nodes as runs: components with cycles, and the stretches between them.

A *wave* is a set of runs that lead only to earlier waves, so threads can work on them side by side.
"""

import numpy as np

from oddsmith.solver.engine.graph.links import Links
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.jit.compiling import Kernel

START, END, IS_CYCLIC, NEEDS, BEFORE = range(5)
"""The columns of a table of runs. The last two are how many runs must be finished first, and how
many nodes the rows above have."""
_LARGE, _BETWEEN = 20_000, 2**13
"""A component with so many nodes waits for a wave whose number is a multiple of `_BETWEEN`.
Otherwise the small components between the large ones would put each in a wave of its own."""


def in_order(cycles: Ints, nodes: int) -> Ints:
    """Return a graph's runs in the order in which one thread takes them."""
    borders = np.concatenate([[0], cycles.ravel(), [nodes]])
    runs = np.zeros((len(borders) - 1, 5), np.int64)
    runs[:, START], runs[:, END], runs[:, BEFORE] = borders[:-1], borders[1:], borders[:-1]
    runs[1::2, IS_CYCLIC] = 1
    return runs[borders[:-1] < borders[1:]]


def in_waves(links: Links, runs: Ints) -> Ints:
    """Put side by side the runs that do not lead to each other, the largest first."""
    wave = np.zeros(len(links.mover), np.uint32)
    _number_waves.run("Ordering states", None, links, runs, wave)
    waves = wave[runs[:, START]]
    order = np.lexsort((runs[:, START] - runs[:, END], waves))
    runs, waves = runs[order], waves[order]
    sizes = runs[:, END] - runs[:, START]
    runs[:, NEEDS], runs[:, BEFORE] = np.searchsorted(waves, waves), sizes.cumsum() - sizes
    return runs


@Kernel
def _number_waves(links: Links, runs: Ints, wave: Ints, pulse: Ints) -> None:
    for run in runs:
        latest = 0
        for edge in range(links.first[run[START]], links.first[run[END]]):
            latest = max(latest, wave[links.target[edge]])
        if run[IS_CYCLIC] and run[END] - run[START] > _LARGE:
            latest |= _BETWEEN - 1
        for node in range(run[START], run[END]):
            wave[node] = latest + 1
