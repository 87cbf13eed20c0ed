"""Legal Python, natural or awkward, is worth what CPython makes of it, compiled or not."""

from pathlib import Path
from textwrap import indent

import pytest

import oddsmith
from oddsmith.solver import games
from tests.conftest import python
from tests.support.helpers import model_of
from tests.support.whole_tree import tree_value

FILE = """\
import enum
import functools
import itertools
import math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from oddsmith import *

d2, d3 = Die(2), Die(3)

class Face(enum.Enum):
    RAY, COW = "ray", "cow"

class Part(str, enum.Enum):
    BRAIN = "brain"

class Level(enum.IntEnum):
    LOW, HIGH = 1, 2

class Card(NamedTuple):
    name: str
    pips: int

    def worth(self):
        return 2 * self.pips

@dataclass(frozen=True)
class Spot:
    x: int
    y: int = 0

@dataclass
class Purse:
    coins: list = field(default_factory=list)

class Token:
    def __init__(self, worth):
        self.worth = worth

MARTIAN, TOKENS = Die([Face.RAY, Face.RAY, Face.COW]), [Token(1), Token(5)]
HOME, WORTH, START = Spot(1), {{Face.RAY: 1, Face.COW: 4}}, [1, 2]

def bump(game):
    game.pot += game.roll(d3)

def twice(function):
    @functools.wraps(function)
    def both(*args):
        return function(*args) + function(*args)
    return both

class Mine(Rules):
    players, goal = 1, Goal("points")
    size = setting(2)
    pot, turns = shared(), shared()
    {fields}

    def deal(self, hand):
        hand.append(self.roll(d3))

    def pair(self):
        found = [self.roll(d2)]
        found.append(found[0] + 1)
        return found

    @twice
    def double(self):
        return self.roll(d2)

    @property
    def lucky(self):
        return self.roll(d2)

    def rolls(self):
        while True:
            yield self.roll(d3)

    def down(self, n):
        return n and self.roll(d2) * n + self.down(n - 1)

    def over(self):
        return self.turns == {turns}

    def turn(self, me):
        self.turns += 1
        x = 0
{body}
        self.gain(x)
"""


def bodies_in(name):
    """Blank lines part the bodies of turns. A first line after `class:` belongs to the class."""
    bodies = (Path(__file__).parent / name).read_text().strip().split("\n\n")
    return [pytest.param(body, id=f"{name[:-4]} {place}") for place, body in enumerate(bodies)]


def game_with(tmp_path, body):
    fields, body = body[7:].split("\n", 1) if body.startswith("class: ") else ("", body)
    text = FILE.format(fields=fields, body=indent(body, " " * 8), turns=1 + bool(fields))
    (path := tmp_path / "mine.py").write_text(text)
    return str(path)


def solved_rightly(path):
    """Return what replays the game, if anything does."""
    found = oddsmith.solve(path)
    assert found.values[0] == pytest.approx(tree_value(games.find(path).kind), abs=1e-12)
    assert found.accuracy.kind == "exact"
    assert "positions can be typed as they are printed" in oddsmith.check(path).passed
    return model_of(path).program.replay


@pytest.mark.parametrize("body", bodies_in("idioms.txt"))
def test_an_idiom_is_compiled(tmp_path, body):
    replay = solved_rightly(game_with(tmp_path, body))
    assert not replay, replay.how_to_compile()


@pytest.mark.usefixtures("never_compiled")
@pytest.mark.parametrize("body", bodies_in("idioms.txt"))
def test_an_idiom_can_be_replayed(tmp_path, body):
    assert solved_rightly(game_with(tmp_path, body)).replayer.lessons.merges


@pytest.mark.parametrize("body", bodies_in("awkward.txt"))
def test_awkward_python_is_right_before_any_check_has_to_step_in(tmp_path, body):
    if replay := solved_rightly(game_with(tmp_path, body)):
        assert "just what Python does" not in replay.how_to_compile()
        assert replay.replayer.lessons.merges


@pytest.mark.parametrize("seed", "12")
def test_rolls_within_a_set_of_words_whatever_order_this_run_of_python_gives_it(tmp_path, seed):
    body = "x = sum(len(word) for word in {*self.roll(Die(['a', 'bb']), 2)} if self.roll(d2) == 1)"
    done = python("-m", "oddsmith", "solve", game_with(tmp_path, body), PYTHONHASHSEED=seed)
    assert "1.125000000" in done.stdout, done.stderr
