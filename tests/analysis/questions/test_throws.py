"""A roll is what a player throws, however the rules or the compiler split it."""

import math
from fractions import Fraction

import pytest

import oddsmith
from oddsmith import Goal, Rules, d6, per_seat, setting, shared
from tests.conftest import ROOT


class ManyDice(Rules):
    players, goal = 1, Goal("points")
    n = setting(13)
    done = shared()

    def turn(self, me):
        self.done = 1
        sixes = self.roll(d6, self.n).count(6)
        self.gain(sixes)
        if sixes >= 3:
            self.event("lucky")

    def over(self):
        return self.done


class TwoCalls(Rules):
    score = per_seat()

    def turn(self, me):
        total = 0
        while True:
            first, second = self.roll(d6), self.roll(d6)
            if first == 1 or second == 1:
                self.event("bust")
                return
            total += first + second
            if self.score[me] + total >= 50 or self.choose("hold", "roll") == "hold":
                self.score[me] += total
                return

    def over(self):
        return max(self.score) >= 50


def at_least(hits, dice):
    ways = sum(math.comb(dice, k) * 5 ** (dice - k) for k in range(hits, dice + 1))
    return Fraction(ways, 6**dice)


def rolling_on(advice):
    return next(option for option in advice.options if option.action == "roll")


@pytest.mark.parametrize("dice", [8, 13])
def test_a_large_roll_is_one_roll(dice):
    def odds(question, **span):
        return oddsmith.odds(ManyDice, question, n=dice, **span)

    sixes = odds("dice.count(6) >= 3", within="1 roll")
    assert sixes["answer"] == pytest.approx(at_least(3, dice), abs=1e-12)
    assert odds("len(dice)", within="1 roll").distribution == {dice: pytest.approx(1)}
    assert odds("lucky-game")["lucky-game"] == pytest.approx(at_least(3, dice), abs=1e-12)
    assert odds("rolls").distribution == {1: pytest.approx(1)}


def test_the_flow_of_a_turn_does_not_show_the_parts_of_a_roll():
    small, large = (oddsmith.balance(ManyDice, n=dice).flow() for dice in (3, 13))
    assert {*small.graph.edges} == {*large.graph.edges}
    assert large["rolls-per-turn"] == pytest.approx(1)


def test_a_bust_chance_takes_in_every_call_before_the_next_decision():
    at = "score=10,20 total=12"
    reason = rolling_on(oddsmith.advise(TwoCalls, at)).reason
    assert "2 dice" in reason and "bust 30.6%" in reason
    assert oddsmith.odds(TwoCalls, "bust-roll", at=at, after="roll")["bust-roll"] == pytest.approx(
        11 / 36, abs=1e-12
    )


def test_a_bust_chance_takes_in_dice_that_are_drawn_and_rolled_one_by_one():
    # Three green dice are in hand, and one more shot ends the turn.
    at = "brains=1 shots=2 cup=3,3,1 hand=3,0,0 eaten=0,1,0"
    with pytest.raises(oddsmith.OddsmithError, match="cannot be"):
        oddsmith.advise(ROOT / "examples/zombie_dice.py", "brains=3 shots=0 cup=6,4,3", target=4)
    reason = rolling_on(oddsmith.advise(ROOT / "examples/zombie_dice.py", at, target=4)).reason
    assert f"{1 - (5 / 6) ** 3:.1%}" in reason


def test_every_first_move_may_be_asked_for_where_there_is_only_a_roll():
    assert oddsmith.odds(ManyDice, "average", after="all", n=8)["average"] == pytest.approx(8 / 6)
