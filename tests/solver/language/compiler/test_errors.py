"""What a designer is told about rules that are no game, or that fail."""

import re
from textwrap import indent

import pytest

import oddsmith

FILE = """\
import random, time
from oddsmith import *

COUNT, SEEN = 0, []

class Mine(Rules):
    score = per_seat()
    bag = shared([1, 1])
    lives = shared(1, low=0)

    def over(self):
        return max(self.score) >= 10

    def turn(self, me):
"""
FIRST_LINE = FILE.count("\n") + 1
ADD = "self.score[me] += "
ROLL = ADD + "self.roll(d6)"


def refusal(cli, tmp_path, body, command="solve"):
    (path := tmp_path / "mine.py").write_text(FILE + indent(body, " " * 8))
    status, out, error = cli(command, path)
    lines = [line for line in error.splitlines() if not line.startswith("Compiling")]
    assert (status, out, len(lines)) == (2, "", 1), error
    return lines[0]


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        (ADD + "random.randint(1, 6)", 0, "write self.roll(d6)"),
        (f"{ROLL} + int(time.time()) % 2", 0, "count turns in a field"),
        (f"{ROLL}\nself.turn(me)", 0, "write it as a while loop"),
        ("self.scor[me] += 1", 0, "did you mean 'score'"),
        ("self.gain(3)", 0, 'add goal = Goal("points")'),
        (f"{ROLL}\nglobal COUNT\nCOUNT += 1", 2, "keep it in a field"),
    ],
)
def test_python_that_is_no_game(cli, tmp_path, body, line, words):
    error = refusal(cli, tmp_path, body)
    assert f"mine.py, line {FIRST_LINE + line}: " in error and words in error


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("while True:\n    pass", 0, "with no roll or choice in it"),
        (ADD + "self.choose(n for n in (1, 2) if n > self.score[me])", 0, "no option"),
        (ADD + "self.draw(self.bag)", 0, 'bag=0,0 lives=1", from the opening by (0) (1): test'),
        (ADD + "6 // (self.roll(d6) - 3)", 0, "divides by zero"),
        (ADD + "6 % (self.roll(d6) - 3)", 0, "by (3)"),
        (ADD + "self.bag[self.roll(d6)]", 0, "the index 2 is out of range"),
        (ADD + "self.bag[-self.roll(d6)]", 0, "the index -3 is out of range"),
        (f"if self.roll(d6) > 3:\n    bonus = 2\n{ADD}bonus", 2, "bonus has no value yet"),
        (f"{ROLL}\nself.lives -= 1", 1, "takes lives to -1, beyond its low=0"),
        (f"{ROLL}\nself.choose('a', 'b', by=3)", 1, "3 is no player's seat"),
        (f"{ROLL}\nreturn 5", -1, "returns 5"),
        (ADD + "self.roll(d6, 2)", 0, "their sum"),
        ("self.score += 1", 0, "self.score[me] += 1"),
    ],
)
@pytest.mark.parametrize("command", ["solve", "check"])
def test_a_fault_has_its_line_and_position(cli, tmp_path, body, line, words, command):
    error = refusal(cli, tmp_path, body, command)
    assert f"mine.py, line {FIRST_LINE + line}: " in error and 'at "seat=' in error
    assert words in error


def test_the_way_to_a_fault_plays_it_again(cli, tmp_path):
    body = f"if self.choose('safe', 'bold') == 'bold':\n    {ADD}12 // (self.roll(d4) - 2)\n{ROLL}"
    way = re.search("from the opening by (.*): test", refusal(cli, tmp_path, body))[1].split()
    script = [int(move[1:-1]) if move[0] == "(" else move for move in way]
    with pytest.raises(ZeroDivisionError):
        oddsmith.playtest(tmp_path / "mine.py", script)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("self.roll(d6)", "the game cannot end from here"),
        ("while self.roll(d6):\n    pass", f"by the roll (1) in line {FIRST_LINE} or any other"),
        ("self.score[me] -= self.roll(d6)", "while score grew"),
    ],
)
def test_a_game_that_never_ends(cli, tmp_path, body, words):
    assert words in refusal(cli, tmp_path, body)


def test_a_constant_that_the_rules_change(cli, tmp_path):
    assert "the rules change SEEN" in refusal(cli, tmp_path, f"{ROLL}\nSEEN.append(me)")
