"""Counting the ways in which dice can fall, in whole numbers."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any

import icepool

from oddsmith.analysis.questions.plain_dice.folds import TOTAL, Folds, Reading
from oddsmith.analysis.questions.plain_dice.pools import Pool, Term

Ways = dict[Reading, int]
MOST_STEPS = 3e6
_MOST_EXPLOSIONS = 2000


class TooMany(Exception):
    """The dice can fall in more ways than there is time to go through."""


class Counting:
    """One count. Explosions are followed until more of them are `rarer` than a given chance."""

    def __init__(self, sources: Sequence[Hashable], rarer: float, most_steps: float) -> None:
        self._folds, self._rarer, self._steps_left = Folds(sources), rarer, most_steps
        self.left_out = 0.0
        """The most that the chance of those further explosions is."""
        self.explosions = 0
        """The most of one die or one term that were followed."""

    def of_pool(self, pool: Pool) -> Ways:
        """Return the ways for each reading of all the dice."""
        if pool.repeats:
            return self._of_repeats(pool)
        found = {self._folds.empty: 1}
        for term in pool.terms:
            found = self._product(found, self.of_term(term))
        return found

    def of_term(self, term: Term) -> Ways:
        """Return the ways for each reading of one kind of dice."""
        if term.adds_dice:
            return self._with_more_dice(term)
        return self._of_dice(term, self.whole_die(term), term.dice)

    def whole_die(self, term: Term) -> icepool.Die[int]:
        """Return one of the dice, with all that it compounds."""
        if not term.compounds:
            return term.die
        chance = explosion_chance(term)
        depth = math.ceil(math.log(self._rarer / term.dice, chance))
        self._followed(depth, term.dice * chance ** (depth + 1))
        self._spend(depth**2 * len(term.exploding) ** 2 * len(term.die) // 4)
        return term.die.explode(term.exploding, depth=depth, end=icepool.Reroll)

    def _of_repeats(self, pool: Pool) -> Ways:
        once = Counting([TOTAL], self._rarer / pool.repeats, self._steps_left)
        totals = once.of_pool(Pool(pool.terms))
        self._followed(once.explosions, pool.repeats * once.left_out)
        die: Any = icepool.Die({total + pool.constant: ways for (total,), ways in totals.items()})
        return self._of_dice(pool.as_repeats(), die, pool.repeats)

    def _of_dice(self, term: Term, die: icepool.Die[int], dice: int) -> Ways:
        if term.cuts:
            return self._of_kept(term, {die: dice})
        found, one = {self._folds.empty: 1}, self._of_one(term, die)
        for _ in range(dice):
            found = self._product(found, one)
        return found

    def _of_one(self, term: Term, die: icepool.Die[int]) -> Ways:
        found: Ways = defaultdict(int)
        for face, ways in die.items():
            found[self._folds.of(term, face)] += ways
        return found

    def _with_more_dice(self, term: Term) -> Ways:
        """In the end there are as many plain dice as were thrown, and some that exploded."""
        plain, exploded = sides_of(term)
        most, found = self._most_explosions(term), defaultdict[Reading, int](int)
        some, one_more = {self._folds.empty: 1}, self._of_one(term, exploded)
        for count in range(most + 1):
            if term.cuts:
                some = self._of_kept(term, {plain: term.dice, exploded: count})
            elif count:
                some = self._product(some, one_more)
            orders = math.comb(count + term.dice - 1, count)
            weight = orders * term.die.denominator() ** (most - count)
            for reading, ways in some.items():
                found[reading] += weight * ways
        return found if term.cuts else self._product(found, self._of_dice(term, plain, term.dice))

    def _most_explosions(self, term: Term) -> int:
        chance = explosion_chance(term)
        log_of_next = term.dice * math.log(1 - chance)
        for count in itertools.count():
            # Each ratio of one chance to the next is smaller than the last, which bounds the rest.
            ratio = chance * (count + term.dice) / (count + 1)
            log_of_next += math.log(ratio)
            rest = math.exp(log_of_next) / (1 - ratio) if ratio < 1 else 1
            if rest < self._rarer or count > _MOST_EXPLOSIONS:
                break
        self._followed(count, rest)
        return count

    def _followed(self, explosions: int, left_out: float) -> None:
        if explosions > _MOST_EXPLOSIONS:
            raise TooMany
        self.explosions = max(self.explosions, explosions)
        self.left_out += left_out

    def _of_kept(self, term: Term, dice: dict[icepool.Die[int], int]) -> Ways:
        count = sum(dice.values())
        # icepool lays out how the dice can share each face before it takes a step.
        self._spend(count**2 * sum(map(len, dice)))
        kept = term.kept_of(count)
        pool = icepool.Pool(dice)[kept.start : kept.stop]
        found: Any = _Reader(term, self._folds, self._spend).evaluate(pool)
        return dict(found)

    def _product(self, one: Ways, other: Ways) -> Ways:
        self._spend(len(one) * len(other))
        found, joined = defaultdict[Reading, int](int), self._folds.joined
        for reading, ways in one.items():
            for more, others in other.items():
                found[joined(reading, more)] += ways * others
        return found

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooMany


class _Reader(icepool.MultisetEvaluator[int, Reading]):
    """icepool goes through a pool a face at a time, and says how many kept dice show each."""

    def __init__(self, term: Term, folds: Folds, spend: Callable[[int], None]) -> None:
        self._of, self._folds, self._spend = cache(partial(folds.of, term)), folds, spend

    def initial_state(self, order: Any, outcomes: Any, /, *sizes: Any, **others: Any) -> Reading:
        return self._folds.empty

    def next_state(self, state: Any, order: Any, face: int, /, *counts: int) -> Reading:
        self._spend(1)
        return self._folds.joined(state, self._of(face, *counts)) if any(counts) else state


def explosion_chance(term: Term) -> float:
    """Return the chance that one roll of a die explodes."""
    return float(sum(map(term.die.probability, term.exploding)))


def sides_of(term: Term) -> tuple[icepool.Die[int], icepool.Die[int]]:
    """Split a die into the faces that do not explode and those that do, each with its ways."""
    plain = {face: ways for face, ways in term.die.items() if face not in term.exploding}
    exploded = {face: ways for face, ways in term.die.items() if face in term.exploding}
    return icepool.Die(plain), icepool.Die(exploded)
