"""Huge, rare and unlimited numbers get a right answer, and claim no more than is known."""

import math

import icepool
import pytest

import oddsmith
from oddsmith import Die, Goal, Rules, d6, setting, shared

COIN = Die(2)


class BigGains(Rules):
    players, goal = 1, Goal("points")
    unit = setting(10_000_000, low=-20_000_000, high=20_000_000)
    n = setting(30, low=1, high=100)

    def turn(self, me):
        for _ in range(self.n):
            self.gain(self.unit * self.roll(d6))

    def over(self):
        return True


class GrowingPot(Rules):
    players = 1
    times = setting(3, low=2, high=10)
    pot = shared(1)

    def turn(self, me):
        while self.roll(d6) == 6:
            self.event("six")
            self.pot *= self.times

    def over(self):
        return True

    def payoff(self, seat):
        return self.pot > 5


class Gambler(Rules):
    players = 1
    cash = shared(50)

    def turn(self, me):
        self.cash += 1 if self.roll(COIN) == 1 else -1

    def over(self):
        return self.cash in (0, 100)

    def payoff(self, seat):
        return self.cash == 100


@pytest.mark.parametrize(("unit", "rolls"), [(10**7, 30), (2 * 10**7, 60), (-2 * 10**7, 60)])
def test_points_have_no_cap(unit, rolls):
    result = oddsmith.odds(BigGains, "points", unit=unit, n=rolls)
    assert result["mean"] == pytest.approx(3.5 * unit * rolls, rel=1e-12)


def test_a_chance_of_points_beyond_a_billion():
    truth = (30 @ icepool.d6).probability(">", 110)
    assert oddsmith.odds(BigGains, "points > 1100000000")["answer"] == pytest.approx(truth)


@pytest.mark.parametrize(
    ("question", "times", "truth"),
    [("pot", 3, 5 / 3), ("pot", 2, 1.25), ("pot * pot", 2, 2.5), ("pot * pot * pot", 2, math.inf)],
)
def test_a_mean_with_a_heavy_tail_is_not_called_proven(question, times, truth):
    result = oddsmith.odds(GrowingPot, question, times=times)
    assert result.accuracy.kind == "estimated" or "mean" not in result.answers
    if math.isinf(truth):
        assert "mean" not in result.answers and "infinite" in " ".join(result.notes)
    else:
        assert result["mean"] == pytest.approx(truth, abs=5e-4)


def test_a_bounded_mean_holds_its_bound():
    result = oddsmith.odds(GrowingPot, "pot % 4")
    assert result.accuracy.kind in ("exact", "bounded")
    truth = 6 / 7 + 3 * 1 / 7
    assert result["mean"] == pytest.approx(truth, abs=result.accuracy.error + 1e-14)


def test_a_long_game_has_its_length_by_either_name():
    by_name, by_expression = (oddsmith.odds(Gambler, one) for one in ("turns-left", "turns"))
    assert by_expression["mean"] == pytest.approx(2500, abs=by_expression.accuracy.error + 1e-9)
    assert by_expression["median"] == by_name["turns-left-median"]
    assert by_expression.accuracy.kind != "simulated"


def test_a_rare_condition_in_a_game_gets_its_answer():
    result = oddsmith.odds("pig", "bust", given="bust >= 60", target=5)
    assert 0 < result["given"] < 1e-30
    assert 60 < result["mean"] < 61
