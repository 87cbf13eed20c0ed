"""Some dice and what is done with them, and the same in words."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import icepool

from oddsmith.solver.runtime.errors import either

Test = tuple[Callable[[int, int], bool], int]
"""A comparison, and the number that a face is compared with."""
_MOST_SPELLED = 12


class Cut(NamedTuple):
    """Keeping or dropping some of the highest or the lowest dice."""

    keeps: bool
    is_highest: bool
    some: int


@dataclass(frozen=True)
class Term:
    """Some dice of one kind. Each is rerolled, then explodes; then they are cut, and counted."""

    dice: int
    faces: tuple[int, ...]
    """In rising order. One that is listed twice is twice as likely."""
    factor: int = 1
    offset: int = 0
    """What each face holds of a constant that is added to the total later."""
    rerolled: frozenset[int] = frozenset()
    rerolls_once: bool = False
    exploding: frozenset[int] = frozenset()
    compounds: bool = False
    """Whether an explosion is added to the same die. Otherwise it is one more die."""
    cuts: tuple[Cut, ...] = ()
    success: Test | None = None
    failure: Test | None = None

    @cached_property
    def die(self) -> icepool.Die[int]:
        """One of the dice after its rerolls, and before it explodes."""
        plain: icepool.Die[int] = icepool.Die(self.faces)
        return plain.reroll(self.rerolled, depth=1 if self.rerolls_once else "inf").simplify()

    @property
    def adds_dice(self) -> bool:
        return bool(self.exploding) and not self.compounds

    def kept_of(self, dice: int) -> range:
        """Return the places of the dice that count, if there are so many in rising order."""
        kept = range(dice)
        for keeps, is_highest, some in self.cuts:
            border = len(kept) - some if is_highest else some
            kept = kept[border:] if keeps == is_highest else kept[:border]
        return kept

    def worth(self, face: int) -> int:
        """Return what a die that is kept adds to the total."""
        if not self.success:
            return self.factor * face - self.offset
        fails = self.failure is not None and self.failure[0](face, self.failure[1])
        return self.factor * (self.success[0](face, self.success[1]) - fails)


@dataclass(frozen=True)
class Pool:
    """All the dice of a question. Their total is that of the terms, and the constant."""

    terms: tuple[Term, ...] = ()
    constant: int = 0
    repeats: int = 0
    """If all that is rolled so many times, and each total then counts as a die."""
    text: str = ""

    def as_repeats(self) -> Term:
        """Return the term whose dice are the totals of the repeats."""
        return Term(self.repeats, (), offset=self.constant)

    @property
    def is_plain_sum(self) -> bool:
        """Whether the total is just the sum of the dice."""
        is_plain = all(term.factor == 1 and not term.success for term in self.terms)
        return bool(self.repeats) or (is_plain and not self.constant)


def in_words(pool: Pool) -> str:
    """Say what is rolled, so that a user can see that it is what they meant."""
    parts = [(term.factor, _term_in_words(term)) for term in pool.terms]
    if pool.constant:
        parts.append((pool.constant, f"{abs(pool.constant):,}"))
    signed = (f"{'minus' if number < 0 else 'plus'} {words}" for number, words in parts)
    total = ", ".join(signed).removeprefix("plus ")
    if not pool.repeats:
        return f"The total is {total}."
    return (
        f"Each of {pool.repeats:,} results is {total}. In a question, dice holds the results, and "
        "total is their sum."
    )


def _term_in_words(term: Term) -> str:
    dice = _dice_in_words(term)
    if steps := "; ".join(_steps_in_words(term)):
        dice = f"{dice} ({steps})"
    if term.success:
        words = f"the number of successes among {dice}"
    else:
        words = f"the sum of {dice}" if term.dice > 1 or term.adds_dice else dice
    return words if abs(term.factor) == 1 else f"{abs(term.factor):,} times {words}"


def _dice_in_words(term: Term) -> str:
    dice, faces = "one die" if term.dice == 1 else f"{term.dice:,} dice", term.faces
    if faces == tuple(range(1, len(faces) + 1)):
        return f"{dice} with {len(faces):,} {'side' if len(faces) == 1 else 'sides'}"
    if len(faces) > _MOST_SPELLED:
        return f"{dice} with {len(faces):,} faces from {faces[0]:,} to {faces[-1]:,}"
    return f"{dice} with the faces {either(faces, 'and')}"


def _steps_in_words(term: Term) -> Iterator[str]:
    if term.rerolled:
        how_often = "once" if term.rerolls_once else "as often as it comes up"
        yield f"reroll any {_faces_in_words(term.rerolled)}, {how_often}"
    if term.compounds:
        yield f"roll any {_faces_in_words(term.exploding)} again, and add that to the same die"
    elif term.exploding:
        yield f"roll one more die for each {_faces_in_words(term.exploding)}"
    for keeps, is_highest, some in term.cuts:
        which = f"{'keep' if keeps else 'drop'} the {'highest' if is_highest else 'lowest'}"
        yield which if some == 1 else f"{which} {some}"
    if term.success:
        yield f"a success is {_test_in_words(term.success)}"
    if term.failure:
        yield f"each {_test_in_words(term.failure)} takes one away"


def _faces_in_words(faces: frozenset[int]) -> str:
    if len(faces) > 3 and len(faces) == max(faces) - min(faces) + 1:
        return f"{min(faces)} to {max(faces)}"
    return either(sorted(faces))


def _test_in_words(test: Test) -> str:
    compare, number = test
    if compare is operator.eq:
        return str(number)
    return f"{number} or {'more' if compare is operator.ge else 'less'}"
