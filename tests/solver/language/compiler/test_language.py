"""The Python that people write, played both ways."""

from textwrap import indent

import pytest

from tests.support.both_ways import play_both_ways
from tests.support.helpers import model_of

FILE = '''\
import enum
from typing import NamedTuple
from oddsmith import *

FRUIT = Die(["fig", "lime", "lime", "plum"])
OPTIONS, LETTERS = ("low", "high"), "abcdef"
WORTH = {"fig": 3, "lime": 1, "plum": 0}
COMBOS = {(1, 1): 5, (1, 2): 2, (6, 6): 9}
CARDS = {"ace": {"cost": 1, "gain": (1, 2)}, "king": {"cost": 2, "gain": (3, 0)}}
GRID = [[1, 2, 3], [4, 5, 6]]
RAGGED = ((1,), (2, 3), (4, 5, 6))
DICE = {"small": d4, "large": d8}


class Colour(enum.IntEnum):
    RED, BLUE = 0, 1


class Card(NamedTuple):
    name: str
    pips: int


DECK = [Card("two", 2), Card("five", 5)]


def both(dice, bonus=0, *, twice=False):
    """The lowest and the highest."""
    return min(dice) + bonus, max(dice) * (2 if twice else 1)


def first_pair(dice):
    for face in dice:
        if dice.count(face) > 1:
            return face
    return None


class Mine(Rules):
    BONUS = (0, 1, 3)
    players = setting(3, "at the table", low=2, high=4)
    mode = setting("easy", "how hard", words=("easy", "hard"))
    wild = setting(True, "whether ones are wild")
    beyond = setting(2, "lost for each pip", name="over")
    score = per_seat()
    hands = per_seat([2, 1, 1])
    row = shared(length=3)
    pot = shared(beyond)
    turns = shared(low=0, high=5)

    @property
    def leader(self):
        return max(range(self.players), key=lambda seat: self.score[seat])

    @staticmethod
    def double(number: int) -> int:
        return 2 * number

    def best_of(self, times=2, die=d6):
        return max(self.roll(die) for _ in range(times))

    def pay(self, row, place):
        row[place] += self.score[self.seat] + 1

    def over(self):
        return self.turns == 5

    def turn(self, me):
        self.turns += 1
        x = self.roll(d6)
        dice = self.roll(d6, 3)
'''
LINES = [
    "x = self.choose(range(1, x + 1)) + self.choose(dice) + self.choose(sorted(set(dice)))",
    "x += self.choose(*OPTIONS) == 'low'",
    "pick = self.choose('stop', *range(1, x))\nx = 0 if pick == 'stop' else pick",
    "x += self.choose(True, False) + self.choose([f for f in dice if f > 3] or [0])",
    "x = WORTH[self.choose(WORTH)] + self.choose(-1, 1000000)",
    "x = self.choose(s for s in range(self.players) if s != me)\nself.score[x] -= 1",
    "a, b = self.roll(d6, 2)\nx = COMBOS.get((a, b), a - b)",
    "x = COMBOS.get(self.roll(d6, 2), 0) + (dice[:2] in COMBOS)",
    "x = COMBOS[dice[:2]] if dice[:2] in COMBOS else -1",
    "low, *rest = dice\n*some, high = rest\nx = low * len(rest) + some[-1] - high",
    "x = (dice == (1, 2, 3)) + (dice in ((4, 5, 6), (2, 3, 4))) + dice[::-1][0] + sum(dice[-2:])",
    "x = sum(b - a == 1 for a, b in zip(dice, dice[1:]))",
    "x = sum(WORTH[face] for face in self.roll(FRUIT, x % 3))",
    "x = sum(worth for face, worth in WORTH.items() if face in self.roll(FRUIT, 2))",
    "x += sum(WORTH.values()) + len(self.roll(FRUIT)) + self.roll(FRUIT).startswith('l')",
    "card = CARDS[self.choose(CARDS)]\nx = card['gain'][x % 2] - card['cost']",
    "x = GRID[x % 2][dice[0] % 3] + sum(GRID[me % 2]) + sum(RAGGED[x % 3]) + RAGGED[x % 3][-1]",
    "for pips in RAGGED[x % 3]:\n    x += pips * self.choose(0, 1)",
    "x = self.roll(DICE[self.choose(DICE)]) + self.roll(Die(x)) + self.roll(Die([0, 5]))",
    "x = self.roll((d4, d6, d8)[x % 3]) + self.best_of(die=d4) + self.best_of(1)",
    "low, high = both(dice, x, twice=me == 1)\nx = high - low",
    "pair = first_pair(dice)\nself.roll(d4)\nx = 0 if pair is None else pair",
    "self.row[Colour.BLUE] += 1\nx = self.row[self.choose(Colour.RED, Colour.BLUE)]",
    "card = DECK[x % 2]\nx = card.pips + (card.name == 'two')",
    "x = self.double(self.leader) + self.BONUS[x % 3] + Mine.BONUS[-1] + self.beyond",
    "x += (self.mode == 'hard') + (self.wild and 1 in dice) + (LETTERS[x - 1] in 'ace')",
    "x = self.draw(self.hands[me]) + self.draw(self.hands[-1])\nself.hands[-1][x % 3] += 2",
    "hand = self.hands[me]\nhand[x % 3] += self.roll(d4)\nx = sum(hand)",
    "self.pay(self.row, x % 3)\nself.pay(self.hands[me], 0)",
    "self.row = [n + x for n in self.row]\nself.hands[me] = dice",
    "self.row[:] = [0] * 3 if x > 3 else list(dice)",
    "self.score[0], self.score[me] = self.score[me], self.score[0]",
    "self.pot, x = x, self.pot\nself.pot = self.row[0] = self.pot + 1",
    "self.row[x % 3] = 1\nx = self.row.count(0) + self.row.index(1) + all(self.row)",
    "for place, count in enumerate(self.hands[me], 1):\n    x += place * count",
    "x = sum(sum(hand) for hand in self.hands) + max(hand[0] for hand in self.hands)",
    "dice = tuple(f for f in dice if f > 2)\ndice += self.roll(d6, 3 - len(dice))\nx = dice[1]",
    "own = ()\nwhile len(own) < 3:\n    own += self.keep(self.roll(d6, 3 - len(own)))\nx = own[0]",
    "x = len(self.keep(f for f in dice if f != 1)) + len(self.keep(self.roll(FRUIT, 2), by=0))",
    "counts = [dice.count(face) for face in range(1, 7)]\nx = counts.index(max(counts))",
    "x = (sorted(dice.count(f) for f in set(dice)) == [1, 2]) + ({1, 2} <= set(dice))",
    "x = x**2 + x.bit_count() + x.bit_length() + bin(x).count('1') + int(x > 3)",
    "x = -x // 4 + -x % 4 + x % -4 + (-x >> 1) + (1 << x & 0b1010) + int(x * 1.5)",
    "total: int = 0\nwhile (total := total + self.roll(d4)) < x:\n    pass\nelse:\n    x = total",
    "self.event(f'rolled {x}')\nself.event('high' if x > 3 else 'low')",
    "for _ in dice:\n    self.event('die')",
    "if not 2 <= x <= 5 or not dice:\n    return me if self.turns % 2 else (me - 1) % self.players",
    "x = max((dice.count(face), face) for face in dice)[1] + min(dice, default=0)",
    "x = sum(a * b for a in dice for b in range(a) if b % 2) + any(n > 5 for n in [*dice, x])",
    "points = {1: 100, 5: 50}\nx = sum(points.get(face, 0) for face in dice) + [3, 4][x > 3]",
    "x = next((face for face in dice if face > 3), 0) + next(n for n in range(9) if n > x)",
]


def test_a_pair_from_a_set_is_compiled_as_two_arguments(tmp_path):
    lines = "for pair in sorted({(x, n) for n in dice}):\n    self.score[me] += divmod(*pair)[1]"
    (path := tmp_path / "mine.py").write_text(FILE + indent(lines, " " * 8))
    model = model_of(str(path))
    assert not model.program.replay and play_both_ways(model, 0) is not None


@pytest.mark.parametrize("lines", LINES)
def test_both_ways_agree(lines, tmp_path):
    (path := tmp_path / "mine.py").write_text(
        FILE + indent(f"{lines}\nself.score[me] += x\n", " " * 8)
    )
    model = model_of(str(path))
    assert sum(play_both_ways(model, seed) is not None for seed in range(6)) > 0
