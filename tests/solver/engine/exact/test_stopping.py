"""Games that a player could keep going for ever, or whose points have no cap."""

from fractions import Fraction
from textwrap import indent

import pytest

import oddsmith

FILE = """\
from oddsmith import WIN, Die, Goal, Rules, d6, shared

COIN, D20 = Die(["heads", "tails"]), Die(20)

class Mine(Rules):
    players, goal = {players}, {goal}
    pot = shared(1)

    def over(self):
        return {over}

    def payoff(self, seat):
        return {payoff}

    def turn(self, me):
{body}
"""
PAY = """\
face = self.roll(D20)
while self.choose("take", "again") == "again":
    self.gain({})
    face = self.roll(D20)
self.gain(face)"""
SIX_LOSES = """\
total = 0
while self.choose("stop", "roll") == "roll":
    if (face := self.roll(d6)) == 6:
        return
    total += face
self.gain(total)"""
DOUBLING = 'while self.pot < {} and self.roll(COIN) == "heads":\n    self.pot *= 2'
DRIFT = "self.pot += 1 if self.roll(d6) <= 4 else -1"


@pytest.fixture
def game(tmp_path):
    def write(body, **others):
        usual = {"players": 1, "goal": 'Goal("points")', "over": "self.seat == 0", "payoff": 0}
        text = FILE.format(body=indent(body, " " * 8), **usual | others)
        (path := tmp_path / "mine.py").write_text(text)
        return path

    return write


def require(path, values, kind):
    found = oddsmith.solve(path)
    assert found.values == pytest.approx([*map(float, values)], abs=1e-9)
    assert found.accuracy.kind == kind
    assert oddsmith.check(path).passed


def paying(cost):
    """The best of the rules "take anything from this face up"."""
    takes = range(1, 21)
    return max(Fraction(low + 20, 2) - cost * Fraction(low - 1, 21 - low) for low in takes)


@pytest.mark.parametrize("cost", [0, 1, 0.5])
def test_paying_to_roll_again(game, cost):
    require(game(PAY.format(-cost)), [paying(Fraction(cost))], "bounded")


def test_two_players_who_pay_to_roll_again(game):
    found = oddsmith.solve(game(PAY.format(-1), players=2))
    assert found.values == pytest.approx([float(paying(1))] * 2, abs=1e-8)


def test_a_total_that_is_lost_on_a_six(game):
    worth = {total: Fraction(total) for total in range(15, 21)}
    for total in reversed(range(15)):
        worth[total] = sum(worth[total + face] for face in range(1, 6)) / 6
    require(game(SIX_LOSES), [worth[0]], "estimated")
    assert oddsmith.advise(game(SIX_LOSES), at="total=200").options[0].action == "stop"


def test_a_pot_that_doubles_up_to_a_far_limit(game):
    require(game(DOUBLING.format(2**30), payoff="self.pot"), [16], "exact")


def test_the_fewest_turns_where_a_player_could_dawdle(game):
    body = 'if self.choose("wait", "roll") == "roll":\n    self.pot = self.roll(d6)'
    require(game(body, goal='Goal("turns", fewest=0)', over="self.pot == 6"), [6], "bounded")


def test_a_walk_that_may_never_come_back(game):
    path = game(DRIFT, goal="WIN", over="self.pot == 0", payoff=1)
    require(path, [0.5], "estimated")
    soon = oddsmith.odds(path, "over", within="3 rolls")
    assert soon["answer"] == pytest.approx(1 / 3 + 2 / 27)


@pytest.mark.parametrize(
    ("body", "others", "words"),
    [
        (PAY.format(1), {}, "it pays to go on for ever"),
        (PAY.format(1), {"players": 2}, "for ever"),
        (DOUBLING.format("self.pot + 1"), {"payoff": "self.pot"}, "pot"),
        (
            'while self.choose("stop", "go") == "go":\n    self.pot += 1',
            {"payoff": "self.pot"},
            "pot",
        ),
    ],
)
@pytest.mark.parametrize("command", ["solve", "check"])
def test_what_is_really_endless_is_refused(cli, game, command, body, others, words):
    status, out, error = cli(command, game(body, **others))
    assert (status, out) == (2, "") and words in error.splitlines()[-1]


def test_a_die_that_explodes_by_calling_itself(game):
    body = "face = self.roll(d6)\nself.gain(face)\nif face == 6:\n    self.turn(me)"
    require(game(body), [4.2], "estimated")


@pytest.mark.parametrize("is_replayed", [False, True])
def test_a_log_that_is_never_read_is_no_part_of_a_state(game, request, is_replayed):
    if is_replayed:
        request.getfixturevalue("never_compiled")
    body = "log = []\n" + PAY.format(-1).replace("    face =", "    log.append(face)\n    face =")
    require(game(body), [paying(1)], "bounded")
