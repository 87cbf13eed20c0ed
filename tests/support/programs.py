"""Random programs in the rules language."""

import random
import re
from textwrap import indent

_FILE = """\
from collections import Counter
from itertools import combinations

from oddsmith import Die, Goal, Rules, d4, d6, per_seat, setting, shared

PRIMES = (2, 3, 5, 7, 11)
WORDS = ("ash", "bone", "coin")
WORTH = {{"ash": -1, "bone": 2, "coin": 5}}
PAIRS = [(0, 1), (2, -3), (4, 4)]
PICTURES, ODD = Die(["ash", "bone", "bone", "coin"]), Die([-2, 0, 0, 3])


def mixed(x, y=2, *, z=1):
    if x > y:
        return x - y * z
    for step in range(3):
        x += step * z
        if x == y:
            break
    else:
        return -x
    return x + y


class Generated(Rules):
    players = {players}
    size = setting({size})
    {kind}
    score = per_seat()
    cards = per_seat([1, 0, 2])
    bag = shared([2, 1, 3])
    pot = shared(size)
    turns = shared()

{methods}
    def over(self):
        return self.turns >= {turns} or self.pot == -7
"""
_COLLECTIONS = "hand, seen, tally, last = [1], {2}, Counter(), None\n"
_NUMBERS = ("a", "b", "c")
_FIELDS = ("self.pot", "self.score[me]", "self.score[(me + 1) % self.players]", "self.cards[me][1]")


def program(seed, with_collections=False, is_awkward=False):
    """An awkward one has lines that the compiler may decline, but must not misread."""
    return _Writer(random.Random(seed), with_collections, is_awkward).file()


def small_program(seed):
    """One that can be solved, and whose turn ends with some work on the table."""
    return _Writer(random.Random(seed)).small_file()


class _Writer:
    def __init__(self, chance, with_collections=False, is_awkward=False):
        self._chance, self._helpers = chance, []
        self._has_collections, self._awkward_lines = with_collections, 2 * is_awkward
        self._empty = _COLLECTIONS * with_collections
        self._has_gains, self._may_fail = chance.random() < 0.3, chance.random() < 0.3

    def _any(self, *ways):
        way = self._chance.choice(ways)
        return way() if callable(way) else way

    def file(self):
        players = self._any(1, 2, 2, 3, 4)
        methods = []
        for name in "first", "second":
            body = self._body(2, lambda: f"return {self._number(1)}")
            methods.append(
                f"def {name}(self, me, a, b=1):\n"
                + indent(
                    f"{self._empty}c, word, dice = 0, 'ash', ()\n{body}\nreturn a - c\n", "    "
                )
            )
            self._helpers.append(name)
        leave = lambda: self._any("return", "return me", "return (me + 2) % self.players")  # noqa: E731
        start = "self.turns += 1\na, b, c = 1, self.pot, self.size\nword = 'coin'\n"
        start += self._empty + f"dice = self.roll(d4, {self._any(1, 2, 3)})\n"
        start += "self.gain(b % 2)\n" if self._has_gains else ""
        start += self._body(3, leave)
        if self._has_collections:
            start += "\nself.pot = (sum(hand) + 3 * sum(seen) + tally[word] + (last or 0) + a) % 9"
        methods.append(f"def turn(self, me):\n{indent(start, '    ')}\n")
        if self._chance.random() < 0.3:
            methods.append("def setup(self):\n    self.pot = self.roll(ODD) + self.choose(1, 2)\n")
        return _FILE.format(
            players=players,
            turns=4,
            size=self._any(1, 2, 3),
            kind=self._kind(players),
            methods=indent("\n".join(methods), "    "),
        )

    def small_file(self):
        players, self._may_fail = self._any(1, 1, 2, 2, 3, 4), False
        lines = [
            "a, b, c, word = self.roll(Die(3)), 1, self.size, 'coin'",
            "dice = self.roll(Die(2), 2)",
            self._any(
                "b = self.choose(0, 2)", "dice = self.keep(dice)", "word = self.choose(WORDS)"
            ),
            self._any("pass", lambda: f"c = {self._any(*_FIELDS)} % 2"),
            self._any("pass", lambda: f"{self._any(*_FIELDS)} = a % 2"),
            self._any("pass", "self.gain(a - b)" if self._has_gains else "pass"),
            self._any(
                "a += self.roll(ODD) * c",
                "a += self.choose(1, 3 + c, by=(me + 1) % self.players)",
                "c = self.choose(n for n in range(3) if self.bag[n] % 2 or n > 1)\nself.bag[c] = 0",
            ),
            self._any(
                "self.turns += 1", "self.turns += 1", "self.turns += len(dice) > 2 or a != 3"
            ),
            f"self.score[me] {self._any('=', '+=')} (a + b + WORTH[word] + sum(dice)) % 3",
            "self.gain(a * c)" if self._has_gains else "pass",
        ]
        leave = lambda: self._any("return", "return me")  # noqa: E731
        while len(lines) < 13:
            statement = self._statement(1, leave, False)
            lines += [statement] * (
                not re.search(r"self\.(roll|choose|keep|draw|event)", statement)
            )
        setup = "def setup(self):\n    self.pot = self.roll(ODD) + self.choose(1, 2)\n\n"
        turn = "def turn(self, me):\n" + indent("\n".join(lines), "    ")
        return _FILE.format(
            players=players,
            turns=max(2, players),
            size=self._any(1, 2, 3),
            kind=self._kind(players),
            methods=indent(self._any("", "", setup) + turn, "    ") + "\n",
        )

    def _kind(self, players):
        if self._has_gains:
            return 'goal = Goal("points")'
        if players == 1:
            return "def payoff(self, seat): return self.score[seat] > 0"
        return "teams = ((0, 3), (1, 2))" if players == 4 else ""

    def _body(self, depth, leave, in_loop=False):
        count = self._chance.randint(1, depth + 1)
        return "\n".join(self._statement(depth, leave, in_loop) for _ in range(count))

    def _statement(self, depth, leave, in_loop):
        n, name, test = lambda: self._number(2), self._any(*_NUMBERS), lambda: self._test(2)

        def block(is_loop=in_loop):
            return indent(self._body(depth - 1, leave, is_loop), "    ")

        simple = (
            lambda: f"{name} = ({n()}) % 23 - 9",
            lambda: f"{name} {self._any('+=', '-=', '^=', '|=')} ({n()}) % 5",
            lambda: f"a, b = b, ({n()}) % 7",
            lambda: f"b, c = PAIRS[({n()}) % 3]",
            lambda: f"a, c = divmod({n()} % 99 - 40, {self._any(3, -4)})",
            lambda: f"{self._any(*_FIELDS)} {self._any('=', '+=', '-=')} ({n()}) % 9 - 2",
            lambda: f"self.cards[me][{self._index(3)}] = {name}",
            lambda: f"word = {self._word()}",
            lambda: f"dice = ({self._dice()})[:4]",
            lambda: f"if sum(self.bag):\n    {name} = self.draw(self.bag)",
            lambda: f"self.bag[{self._index(3)}] += 1",
            lambda: f"self.event({self._any('word', repr('lucky'))})",
            lambda: f"self.gain({n()} % 10)" if self._has_gains else "pass",
            lambda: f"if {test()}:\n    {self._any('break', 'continue') if in_loop else leave()}",
        )
        if self._has_collections and self._chance.random() < 0.5:
            return self._on_a_collection(name)
        laps = f"laps{depth}"
        nested = (
            lambda: f"if {test()}:\n{block()}",
            lambda: f"if {test()}:\n{block()}\nelif {test()}:\n{block()}\nelse:\n{block()}",
            lambda: f"for {name} in {self._series()}:\n{block(True)}",
            lambda: f"for a, c in enumerate({self._series()}):\n{block(True)}\nelse:\n{block()}",
            lambda: f"for b, word in zip({self._series()}, WORDS):\n{block(True)}",
            lambda: f"{laps} = 0\nwhile ({laps} := {laps} + 1) < 3 and {test()}:\n{block(True)}",
        )
        return self._any(*(nested if depth and self._chance.random() < 0.4 else simple))

    def _on_a_collection(self, name):
        small = f"({self._number(1)}) % 4"
        if self._awkward_lines and self._chance.random() < 0.3:
            self._awkward_lines -= 1
            return self._any(
                f"other = hand\nother.append({small})\n{name} = len(hand)\nother.pop()",
                f"late = (x + a for x in dice)\na = {small}\nb = sum(late) + sum(late)",
                f"{name} = any(self.roll(d4) > x for x in hand[:2])",
                f"rows = [[0]] * 2\nrows[0][0] = {small}\n{name} = rows[1][0]",
                f"{name} = next(iter({{8, {small}, 16}}))",
                f"row = self.cards[me]\nrow[0] = {small}\n{name} = self.cards[me][0]",
                f"{name} = sum(x for x in hand if (c := x) > 1) + c",
                f"other = hand\nhand += [{small}]\n{name} = len(other)\nhand.pop()",
                "for x in hand:\n    if x == a:\n        hand.remove(x)",
                f"self.bag[a % 3], a = {small}, self.bag[a % 3]",
                f"{name} = len(hand) + (hand.pop() if hand else 0) * len(hand)",
            )
        return self._any(
            f"if len(hand) < 3:\n    hand.append({small})",
            f"if hand:\n    {name} = hand.pop({self._any('', 0)})",
            "if a in hand:\n    hand.remove(a)",
            f"hand.{self._any('sort', 'reverse', 'clear')}()",
            f"hand = [x % 4 for x in dice if x != {name}][:3]",
            f"seen.{self._any('add', 'discard')}({small})",
            f"seen {self._any('|=', '&=', '-=', '^=')} set(hand)",
            f"{name} = len(seen) + (b in seen) + max(seen, default=-1) + (set(dice) <= seen)",
            f"tally[word] = (tally[word] + {small}) % 3",
            f"{name} = tally['ash'] - tally.get(word, 5) + len(tally) + sum(tally.values())",
            f"{name} = max(Counter(dice).values(), default=0)",
            f"last = None if {self._test(1)} else {small}",
            f"{name} = -1 if last is None else last",
            "b, word = self.choose((x, WORDS[x]) for x in range(3) if x != a)",
            "if len(hand) > 1:\n    a, c = self.choose(combinations(hand, 2))",
            f"self.gain({small} / 4)" if self._has_gains else "pass",
        )

    def _index(self, length):
        room = length + (self._may_fail and self._chance.random() < 0.2)
        return f"({self._number(1)}) % {2 * room} - {room}"

    def _series(self):
        return self._any(
            "dice",
            "PRIMES[:2]",
            "self.cards[me]",
            "tuple(self.score)",
            "reversed(dice)",
            "(a, b)",
            lambda: f"range(({self._number(1)}) % 3)",
            lambda: f"range(({self._number(0)}) % 4, -1, -2)",
        )

    def _dice(self):
        return self._any(
            lambda: f"self.roll({self._any('d4', 'ODD')}, ({self._number(1)}) % 3)",
            "self.keep(dice)",
            "self.keep(dice)[:2] + self.roll(d4, 1)",
            "dice[1:]",
        )

    def _word(self):
        return self._any(
            "self.roll(PICTURES)",
            "self.choose(WORDS)",
            "self.choose('bone', word, by=(me + 1) % self.players)",
            "self.roll(PICTURES, 2)[-1]",
            "max(WORDS, key=lambda one: WORTH[one] * a)",
            lambda: f"WORDS[{self._index(3)}]",
            lambda: f"'ash' if {self._test(1)} else word",
        )

    def _plain(self, *others):
        """What may stand in a comprehension."""
        one, other = (self._any(*_NUMBERS, *others, *others, "2", "-3") for _ in range(2))
        return f"{one} {self._any('+', '-', '*', '&')} {other}"

    def _number(self, depth):
        leaves = (*_NUMBERS, *_NUMBERS, *_FIELDS, "0", "1", "7", "(-5)", "self.size", "len(dice)")
        if depth == 0:
            return self._any(*leaves)

        def n():
            return self._number(depth - 1)

        def each():
            return f"{self._plain('x')} for x in {self._series()} if {self._plain('x')} > 0"

        divisor = n if self._may_fail else lambda: f"({n()} or -2)"
        found = self._any(
            n,
            lambda: f"{n()} {self._any('+', '-', '*', '&', '|', '^')} {n()}",
            lambda: f"{n()} {self._any('+', '-', '*')} {n()}",
            lambda: f"{n()} {self._any('//', '%')} {divisor()}",
            lambda: f"{n()} {self._any('<<', '>>')} {n()} % 4",
            lambda: f"{self._any('-', '~', 'abs')}({n()})",
            lambda: f"{self._any('min', 'max')}({n()}, {n()})",
            lambda: f"{n()} if {self._test(depth - 1)} else {n()}",
            lambda: f"{n()} {self._any('and', 'or')} {n()}",
            lambda: f"{self._test(depth - 1)} + 1",
            lambda: f"sum({each()})",
            lambda: f"{self._any('min', 'max')}([{each()}], default={n()})",
            lambda: f"self.choose(1 + abs({self._plain('x')}) % 9 for x in PRIMES)",
            lambda: f"self.choose({n()} % 5, 2, range(3)[-1])",
            lambda: f"self.roll({self._any('d4', 'd6', 'ODD')})",
            lambda: f"PRIMES[({n()}) % 10 - 5]",
            lambda: f"dice.count({n()})",
            lambda: f"dice[{self._any(0, -1)}]" + ("" if self._may_fail else " if dice else 0"),
            lambda: f"mixed({n()}{self._any('', ', z=-1', ', b, z=c', ', y=a')})",
            lambda: f"self.{self._any(*self._helpers)}(me, {n()} % 9)" if self._helpers else "a",
            "WORTH[word]",
            "sum(dice)",
            "len(set(dice))",
            "sorted((a, b, c))[1]",
            "sorted(dice + (2,), reverse=True)[0]",
            "max(self.score)",
            "self.roll(PICTURES, 2).count('bone')",
        )
        return f"({found})"

    def _test(self, depth):
        def n():
            return self._number(max(0, depth - 1))

        def compared():
            return self._any("<", "<=", "==", "!=", ">", ">=")

        def t():
            return self._test(depth - 1) if depth else "a"

        found = self._any(
            lambda: f"{n()} {compared()} {n()}",
            lambda: f"{n()} {compared()} {n()} {compared()} {n()}",
            lambda: f"(a, {n()}) {compared()} (b, c)",
            lambda: f"{n()} {self._any('in', 'not in')} {self._any('dice', 'PRIMES', 'self.bag')}",
            lambda: f"bool({t()} {self._any('and', 'or')} not {t()})",
            lambda: f"{self._any('any', 'all')}({self._plain('x')} > 1 for x in {self._series()})",
            lambda: f"word {self._any('==', '!=')} {self._any(repr('ash'), 'WORDS[a % 3]')}",
            "self.choose('stop', 'go') == 'go'",
            "word in ('bone', 'coin')",
        )
        return f"({found})"
