"""Seeded throws, for dice that can fall in too many ways to count."""

import functools
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import icepool
import numpy as np

from oddsmith.analysis.questions.plain_dice.counting import explosion_chance, sides_of
from oddsmith.analysis.questions.plain_dice.folds import TOTAL, Folds, Reading
from oddsmith.analysis.questions.plain_dice.pools import Pool, Term
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge

_MOST_THROWS, _FEWEST_THROWS, _DICE_TO_THROW = 100_000, 1000, 3_000_000


def thrown(pool: Pool, sources: Sequence[Hashable]) -> Counter[Reading]:
    """Return how many throws gave each reading."""
    rolls = sum(term.dice / (1 - explosion_chance(term)) for term in pool.terms)
    throws = min(_MOST_THROWS, int(_DICE_TO_THROW / rolls / (pool.repeats or 1)))
    if throws < _FEWEST_THROWS:
        raise TooLarge("these are too many dice for that question: roll fewer, or ask for total")
    draw = np.random.default_rng(0)
    if not pool.repeats:
        return Counter(_readings(pool, Folds(sources), throws, draw))
    once = _readings(replace(pool, repeats=0), Folds([TOTAL]), throws * pool.repeats, draw)
    totals = np.reshape([total + pool.constant for (total,) in once], (throws, pool.repeats))
    read = functools.partial(Folds(sources).of_all, pool.as_repeats())
    return Counter(map(read, totals.tolist()))


def _readings(
    pool: Pool, folds: Folds, throws: int, draw: np.random.Generator
) -> Iterator[Reading]:
    by_term = [
        map(functools.partial(folds.of_all, term), _kept(term, throws, draw)) for term in pool.terms
    ]
    return (functools.reduce(folds.joined, parts) for parts in zip(*by_term, strict=True))


def _kept(term: Term, throws: int, draw: np.random.Generator) -> Iterator[list[int]]:
    """Yield the faces that count in each throw. A die ends on a plain face after any explosions."""
    plain, exploded = sides_of(term)
    shown = _faces(plain, throws * term.dice, draw)
    explosions = draw.geometric(1 - explosion_chance(term), len(shown)) - 1
    owner = np.repeat(np.arange(len(shown)), explosions)
    more = _faces(exploded, len(owner), draw) if len(owner) else owner
    if term.compounds:
        np.add.at(shown, owner, more)
        owner = more = owner[:0]
    extra = np.split(more, np.searchsorted(owner, term.dice * np.arange(1, throws)))
    for own, others in zip(shown.reshape(throws, -1).tolist(), extra, strict=True):
        faces = sorted(own + others.tolist())
        kept = term.kept_of(len(faces))
        yield faces[kept.start : kept.stop]


def _faces(die: icepool.Die[int], count: int, draw: np.random.Generator) -> Ints:
    return draw.choice(list(die), count, p=[float(chance) for chance in die.probabilities()])
