"""Reading dice as people write them: `3d6+2`, `4d6kh3`, `2d6ro<=2`, `10d10>=8!`, `6x4d6dl1`."""

import operator
import re
from dataclasses import replace

from oddsmith.analysis.questions.plain_dice.pools import Cut, Pool, Term
from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.parsing import tidy, whole

_MOST_DICE, _MOST_SIDES, _MOST_TERMS, _LARGEST, _LONGEST = 1000, 1000, 20, 10**9, 10_000
_DEEPEST = 10
_SPELLINGS = {
    "[\u2010-\u2014]": "-",
    "×": "*",
    "≥|=>": ">=",
    "≤|=<": "<=",
    "==": "=",
    "keep": "k",
    "drop": "d",
    "high(est)?": "h",
    "low(est)?": "l",
    # A space between two numbers is kept, so that they are not run together.
    r"(?<!\d)\s+|\s+(?!\d)": "",
}
_TEST = r"(?:[<>]=?|=)-?\d+"
_DICE = r"(?P<count>\d*)[dw](?P<sides>\d+|%|f|\{[^{}]*\})"
_MODIFIERS = (
    rf"(?P<explode>!!?)(?P<faces>{_TEST}|\d+)?",
    rf"(?P<reroll>ro?)(?P<faces>{_TEST}|\d+)?",
    r"(?P<cut>[kd][hl]?)(?P<some>\d*)",
    rf"(?P<failure>f)(?P<faces>{_TEST}|\d+)",
    rf"(?P<faces>{_TEST})",
)
_COMPARISONS = {">=": operator.ge, "<=": operator.le, "=": operator.eq, "": operator.eq}


def pool_of(typed: object) -> Pool:
    """Read some dice, or refuse them with the cause."""
    text = tidy(typed).strip("\"'")
    if len(text) > _LONGEST:
        raise OddsmithError(f"the dice have over {_LONGEST:,} characters: shorten them")
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text)
    reader = _Reader(text, typed)
    repeats = reader.take(r"(\d+)x(?=.*[dw])")
    pool = reader.sum(depth=0)
    if reader.rest or not pool.terms:
        raise reader.unreadable()
    if len({bool(term.success) for term in pool.terms}) > 1:
        raise _about_the_total(re.findall(_TEST, text)[-1])
    if len(pool.terms) > _MOST_TERMS:
        raise OddsmithError(
            f"there are over {_MOST_TERMS} kinds of dice: join those that are alike"
        )
    times = whole("the number of repeats", repeats[1], 1, _MOST_DICE) if repeats else 0
    return replace(pool, text=text, repeats=times)


class _Reader:
    """It takes the text from the left. Each part is a pool: some terms and a constant."""

    def __init__(self, text: str, typed: object) -> None:
        self.rest, self._typed = text, typed

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self.rest):
            self.rest = self.rest[found.end() :]
        return found

    def unreadable(self) -> OddsmithError:
        if re.match(_TEST, self.rest):
            return _about_the_total(self.rest)
        return OddsmithError(
            f"cannot read the dice {quote(self._typed)}: write them as in 3d6, d20+d4-1, 4d6kh3 "
            "(keep the highest 3), 2d6! (exploding), 2d6r1 (reroll 1s) or 10d10>=8 (successes)"
        )

    def sum(self, depth: int) -> Pool:
        found, sign = Pool(), self.take("[+-]?")
        while sign:
            part = _scaled(self._product(depth), -1 if sign[0] == "-" else 1)
            found = Pool((*found.terms, *part.terms), found.constant + part.constant)
            sign = self.take("[+-]")
        return found

    def _product(self, depth: int) -> Pool:
        found = self._factor(depth)
        while self.take("[*x]"):
            other = self._factor(depth)
            if found.terms and other.terms:
                raise OddsmithError(
                    "dice can be multiplied only by a number: for a product of two, ask "
                    '"dice[0] * dice[1]" of both together'
                )
            dice, number = (found, other) if found.terms else (other, found)
            found = _scaled(dice, number.constant)
        return found

    def _factor(self, depth: int) -> Pool:
        if dice := self.take(_DICE):
            return Pool((self._term(dice),))
        if constant := self.take(r"\d+"):
            return Pool(constant=whole("a constant", constant[0], 0, _LARGEST))
        if depth < _DEEPEST and self.take(r"\("):
            found = self.sum(depth + 1)
            if self.take(r"\)"):
                return found
        raise self.unreadable()

    def _term(self, dice: re.Match[str]) -> Term:
        count = whole("the number of dice", dice["count"] or 1, 1, _MOST_DICE)
        term = Term(count, _faces(dice["sides"]))
        while found := next(filter(None, map(self.take, _MODIFIERS)), None):
            term = _modified(term, found.groupdict(), dice[0])
        _check(term)
        return term


def _scaled(pool: Pool, factor: int) -> Pool:
    terms = tuple(replace(term, factor=term.factor * factor) for term in pool.terms)
    if any(abs(n) > _LARGEST for n in (pool.constant * factor, *(one.factor for one in terms))):
        raise OddsmithError(f"a constant or a factor is over {_LARGEST:,}: scale it down")
    return Pool(terms, pool.constant * factor)


def _faces(sides: str) -> tuple[int, ...]:
    if sides == "f":
        return -1, 0, 1
    if not sides.startswith("{"):
        count = whole("the number of sides", sides.replace("%", "100"), 1, _MOST_SIDES)
        return tuple(range(1, count + 1))
    faces: list[int] = []
    for part in re.split("[,; ]", sides[1:-1]):
        ends, _, times = part.partition(":")
        first, *last = (whole("a face", end, -_LARGEST, _LARGEST) for end in ends.split("..", 1))
        run = range(first, [first, *last][-1] + 1)
        copies = whole("the number of such faces", times or 1, 1, _MOST_SIDES)
        if not run or len(faces) + copies * len(run) > _MOST_SIDES:
            raise OddsmithError(
                f"a die has from 1 to {_MOST_SIDES} faces: list them, as in d{{0,0,1..4}}"
            )
        faces += copies * [*run]
    return tuple(sorted(faces))


def _modified(term: Term, modifier: dict[str, str | None], dice: str) -> Term:
    test = modifier.get("faces")
    if cut := modifier.get("cut"):
        keeps, left = cut.startswith("k"), len(term.kept_of(term.dice))
        if cut == "d" and int((modifier["some"] or "0")[:9]) >= left:
            raise OddsmithError(
                f"{quote(dice + cut + str(modifier['some']))} would drop every die: drop fewer. "
                "The number of dice cannot itself be rolled"
            )
        what, limits = ("keep", (1, left)) if keeps else ("drop", (0, left - 1))
        some = whole(f"the number of dice to {what}", modifier["some"] or 1, *limits)
        return replace(term, cuts=(*term.cuts, Cut(keeps, cut in ("k", "kh", "dh"), some)))
    if how := modifier.get("explode"):
        if test and not test.isdecimal():
            raise OddsmithError(
                f"{quote(how + test)} could mean two things: list the faces that explode, as in "
                f"d10{how}9{how}10, or count successes, as in 5d10>=8{how}"
            )
        _require_one_kind(term.exploding, term.compounds, how == "!!", "! or !!")
        faces = _meeting(term, test) if test else {term.faces[-1]}
        return replace(term, exploding=term.exploding | faces, compounds=how == "!!")
    if how := modifier.get("reroll"):
        _require_one_kind(term.rerolled, term.rerolls_once, how == "ro", "r or ro")
        faces = _meeting(term, test) if test else {term.faces[0]}
        return replace(term, rerolled=term.rerolled | faces, rerolls_once=how == "ro")
    assert test
    is_failure = bool(modifier.get("failure"))
    if (term.failure if is_failure else term.success) or (is_failure and not term.success):
        raise OddsmithError("give one test for a success, and then any failure, as in 6d10>=8f1")
    sign, number = _parsed(test)
    passes = _COMPARISONS[sign], number
    return replace(term, failure=passes) if is_failure else replace(term, success=passes)


def _require_one_kind(faces: frozenset[int], earlier: bool, later: bool, kinds: str) -> None:
    if faces and earlier != later:
        raise OddsmithError(f"the same dice cannot take both: choose {kinds}")


def _parsed(test: str) -> tuple[str, int]:
    digits = test.lstrip("<>=")
    sign, number = test.removesuffix(digits), whole("a face", digits, -_LARGEST, _LARGEST)
    if sign not in _COMPARISONS:
        beyond = number + (1 if sign == ">" else -1)
        raise OddsmithError(
            f"{test} takes in {number} on Roll20, and leaves it out elsewhere: write "
            f"{sign}={number} or {sign}={beyond}"
        )
    return sign, number


def _meeting(term: Term, test: str) -> set[int]:
    sign, number = _parsed(test)
    if not (faces := {face for face in term.faces if _COMPARISONS[sign](face, number)}):
        raise OddsmithError(f"no face of these dice is {test.lstrip('=')}: name one that they have")
    return faces


def _check(term: Term) -> None:
    possible = {*term.faces} - (frozenset() if term.rerolls_once else term.rerolled)
    if not possible:
        raise OddsmithError("every face would be rerolled, for ever: reroll fewer")
    if possible <= term.exploding:
        raise OddsmithError("every face would explode, for ever: leave out the !")
    if term.exploding and not possible & term.exploding:
        raise OddsmithError("the faces that explode are always rerolled: leave out one of the two")
    if term.success and not term.compounds:
        compare, number = term.success
        if not any(compare(face, number) for face in term.faces):
            sign = next(sign for sign, own in _COMPARISONS.items() if own is compare)
            raise _about_the_total(f"{sign}{number}")


def _about_the_total(test: str) -> OddsmithError:
    return OddsmithError(
        "a test right after the dice counts each die that passes it: to test their total, give "
        f"the dice alone, and then {quote(f'total {test}')}"
    )
