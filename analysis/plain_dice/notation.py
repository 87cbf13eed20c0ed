"""Dice as people write them: `3d6+2`, `4d6kh3`, `d20-d4`, `2d10!`."""

import re
from typing import NamedTuple

from oddsmith.solver.reading.parsing import tidy, whole
from oddsmith.solver.runtime.errors import OddsmithError, quote

_MOST_DICE, _MOST_SIDES, _MOST_TERMS, _LARGEST = 1000, 1000, 20, 10**9
_WORDS = {"keep": "k", "drop": "d", "highest": "h", "high": "h", "lowest": "l", "low": "l"}
_TERM = re.compile(
    r"(?P<sign>[+-])(?:(?P<count>\d*)[dw](?P<sides>\d+|%|f)(?P<early>!?)"
    r"(?:(?P<how>k[hl]?|d[hl]?)(?P<some>\d*))?(?P<late>!?)|(?P<constant>\d+))(?=[+-]|$)"
)


class Term(NamedTuple):
    sign: int
    dice: int
    faces: range
    kept: int
    keeps_highest: bool
    explodes: bool
    """A die that shows its highest face is rolled again and added, as often as it does."""


class Pool(NamedTuple):
    text: str
    terms: list[Term]
    constant: int


def pool_of(typed: object) -> Pool:
    text = re.sub("[\u2010-\u2014]", "-", tidy(typed).strip("\"'"))
    text = re.sub("|".join(_WORDS), lambda word: _WORDS[word[0]], text)
    # A space between two numbers is kept, so that they are not run together.
    text = re.sub(r"(?<!\d)\s+|\s+(?!\d)", "", text)
    signed = text if text[:1] in ("+", "-") else f"+{text}"
    found = [*_TERM.finditer(signed)]
    terms = [_term(one) for one in found if not one["constant"]]
    if "".join(one[0] for one in found) != signed or not terms:
        raise OddsmithError(
            f"cannot read the dice {quote(typed)}: write them as in 3d6, d20+d4-1, 4d6kh3 (keep "
            "the highest 3), 2d20kl1 or 2d6! (exploding)"
        )
    if len(terms) > _MOST_TERMS:
        raise OddsmithError(
            f"there are over {_MOST_TERMS} kinds of dice: join those that are alike"
        )
    constants = (
        whole("a constant", one[0], -_LARGEST, _LARGEST) for one in found if one["constant"]
    )
    return Pool(text, terms, sum(constants))


def _term(found: re.Match[str]) -> Term:
    dice = whole("the number of dice", found["count"] or 1, 1, _MOST_DICE)
    sides = {"%": 100, "f": 3}.get(found["sides"], found["sides"])
    count = whole("the number of sides", sides, 1, _MOST_SIDES)
    faces = range(-1, 2) if found["sides"] == "f" else range(1, count + 1)
    explodes, how, kept = bool(found["early"] or found["late"]), found["how"] or "", dice
    if explodes and count == 1:
        raise OddsmithError("a die with one side would explode for ever: leave out the !")
    if how.startswith("k"):
        kept = whole("the number of dice to keep", found["some"] or 1, 1, dice)
    elif how:
        kept = dice - whole("the number of dice to drop", found["some"] or 1, 0, dice - 1)
    return Term(int(found["sign"] + "1"), dice, faces, kept, how not in ("kl", "dh"), explodes)
