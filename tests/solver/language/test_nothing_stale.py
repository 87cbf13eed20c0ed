"""An edit to anything that the rules read is seen, however they come to read it."""

import importlib
import sys

import pytest

import oddsmith

FILE = """\
import os
from pathlib import Path
from typing import NamedTuple

from oddsmith import Goal, Rules, d6, shared
{top}

class Card(NamedTuple):
    pips: int

    def worth(self):
        return self.pips * 1

def bonus_in(edition):
    return edition.BONUS

def on_file():
    return int((Path(__file__).parent / "bonus.txt").read_text())

CARD = Card(1)

class Mine(Rules):
    players, goal = 1, Goal("points")
    start = shared({start})

    def turn(self, me):
        self.gain(self.roll(d6) + {bonus})

    def over(self):
        return True
"""


def write(folder, bonus, top="", start="0"):
    folder.mkdir(exist_ok=True)
    (path := folder / "game.py").write_text(FILE.format(bonus=bonus, top=top, start=start))
    return path


def bonus_of(game):
    return round(oddsmith.solve(game).values[0] - 3.5, 9)


@pytest.fixture(params=["compiled", "replayed"], autouse=True)
def either_way(request):
    if request.param == "replayed":
        request.getfixturevalue("never_compiled")


def test_a_method_of_a_constant(tmp_path):
    path = write(tmp_path, "CARD.worth()")
    assert bonus_of(path) == 1
    path.write_text(path.read_text().replace("* 1", "* 9"))
    assert bonus_of(path) == 9


@pytest.mark.parametrize(
    ("bonus", "start"), [("self.start", "lambda self: on_file()"), ("on_file()", "0")]
)
def test_a_data_file(tmp_path, bonus, start):
    path = write(tmp_path, bonus, start=start)
    for number in 1, 2:
        (tmp_path / "bonus.txt").write_text(str(number))
        assert bonus_of(path) == number


@pytest.mark.parametrize("bonus", ["int(os.environ['BONUS'])", "int(os.getenv('BONUS'))", "BONUS"])
def test_an_environment_variable(tmp_path, monkeypatch, bonus):
    path = write(tmp_path, bonus, top="BONUS = int(os.environ['BONUS'])" * (bonus == "BONUS"))
    for number in 1, 2:
        monkeypatch.setenv("BONUS", str(number))
        assert bonus_of(path) == number


def test_a_module_that_is_passed_on_and_that_the_caller_has_imported(tmp_path, monkeypatch):
    path = write(tmp_path, "bonus_in(board)", top="import board")
    (tmp_path / "board.py").write_text("BONUS = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "board", None)
    del sys.modules["board"]
    own = importlib.import_module("board")
    assert bonus_of(path) == 1
    (tmp_path / "board.py").write_text("BONUS = 2")
    assert bonus_of(path) == 2 and sys.modules["board"] is own


def test_two_games_of_one_name_keep_their_own_modules_and_solutions(tmp_path, monkeypatch):
    paths = [write(tmp_path / name, "BONUS", top="from board import BONUS") for name in "ab"]
    for number, path in enumerate(paths):
        path.with_name("board.py").write_text(f"BONUS = {number}")
    monkeypatch.syspath_prepend(paths[0].parent)
    assert [*map(bonus_of, paths)] == [0, 1]
    assert all(oddsmith.solve(path).stored for path in paths)
