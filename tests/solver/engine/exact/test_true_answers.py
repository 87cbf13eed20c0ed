"""Games that are easy to get wrong: allies, stalling, slow cycles, and nothing to play."""

import functools
import json
from fractions import Fraction

import pytest

import oddsmith

# One file each, with the cases as settings, so that they share a compilation.
DIVE = """
from oddsmith import Rules, d6, per_seat, setting, shared

class Dive(Rules):
    players = setting(2, low=2, high=3)
    pay = setting("together", words=("together", "no draws", "nothing", "again"))
    score = per_seat()
    done = shared()

    def turn(self, me):
        total = 0
        while total <= 10 and self.choose("stop", "roll") == "roll":
            face = self.roll(d6)
            total += 0 if self.pay == "again" and face == 1 else face
        self.score[me] = total if total <= 10 else 0
        self.done += 1

    def over(self):
        return self.done == self.players or self.pay == "nothing"

    def payoff(self, seat):
        if self.pay == "no draws":
            return self.score[seat] > self.score[1 - seat]
        if self.pay == "nothing":
            return 0.5
        return (sum(self.score) >= 8 * self.players) / self.players
"""

LUCKY_RUN = """
from oddsmith import WIN, Die, Goal, Rules, d6, per_seat, setting, shared

class LuckyRun(Rules):
    players = setting(1, low=1, high=3)
    run = setting(3, low=0, high=40)
    wait = setting(False)
    second = setting(2, low=1, high=2)
    score = per_seat()
    done = shared()

    def goal(self):
        return WIN

    def turn(self, me):
        action = self.choose(["wait", "poor", "good"] if self.wait else ["poor", "good"])
        if action == "wait":
            return
        winning = 1 if action == "poor" else self.second
        for _ in range(self.run):
            if self.roll(d6) != 6:
                return
        self.done = True
        if self.roll(Die(3)) <= winning:
            self.score[me] = 1
        elif self.players > 1:
            self.score[(me + 1) % self.players] = 1

    def over(self):
        return self.done

    def payoff(self, seat):
        return self.score[seat]
"""


@pytest.fixture(scope="module")
def dive(tmp_path_factory):
    (path := tmp_path_factory.mktemp("games") / "dive.py").write_text(DIVE)
    return path


@pytest.fixture(scope="module")
def lucky_run(tmp_path_factory):
    (path := tmp_path_factory.mktemp("games") / "lucky_run.py").write_text(LUCKY_RUN)
    return path


def turn(worth, faces=range(1, 7), own=0):
    """What the best turn gets, for all seats, if the one at place `own` decides."""

    @functools.cache
    def at(total):
        after = [at(total + face) if total + face <= 10 else worth(0) for face in faces]
        rolled = tuple(Fraction(sum(column), len(faces)) for column in zip(*after, strict=True))
        return max(worth(total), rolled, key=lambda values: values[own])

    return at(0)


@pytest.mark.parametrize(("pay", "faces"), [("together", range(1, 7)), ("again", range(2, 7))])
@pytest.mark.parametrize("players", [2, 3])
def test_allies_play_together(dive, pay, faces, players):
    @functools.cache
    def chance(seats, needed):
        return (
            turn(lambda score: chance(seats - 1, needed - score), faces)
            if seats
            else (needed <= 0,)
        )

    each = float(chance(players, 8 * players)[0] / players)
    solved = oddsmith.solve(dive, pay=pay, players=players)
    assert solved.values == pytest.approx([each] * players, abs=1e-9)
    assert solved.accuracy.kind == ("exact" if pay == "together" else "bounded")
    assert oddsmith.odds(dive, "win", pay=pay, players=players)["seat-2"] == pytest.approx(each)
    assert oddsmith.advise(dive, pay=pay, players=players).options[0].value == pytest.approx(each)


def test_the_published_chance_of_two_allies(dive):
    assert oddsmith.solve(dive).values == pytest.approx([0.2994565745] * 2, abs=1e-9)


def test_nobody_plays_for_a_draw_that_pays_nothing(dive):
    values = turn(lambda first: turn(lambda second: (first > second, second > first), own=1))
    assert oddsmith.solve(dive, pay="no draws").values == pytest.approx(values, abs=1e-12)


def test_several_seats_can_play_for_the_fewest_turns(lucky_run, tmp_path):
    text = LUCKY_RUN.replace("return WIN", "return Goal('turns', fewest=0)")
    text = text.replace("range(self.run)", "range(self.run - winning)")
    (path := tmp_path / "quick.py").write_text(text.partition("    def payoff")[0])
    assert oddsmith.solve(path, players=2, run=4).values == pytest.approx([36, 36], abs=1e-8)


def test_a_game_in_which_nothing_matters(dive, cli, tmp_path):
    odds = functools.partial(oddsmith.odds, dive, pay="nothing")
    assert (odds("win")["seat-1"], odds("win")["seat-2"]) == (0.5, 0.5)
    for question, value in {"margin": 0, "turn-score": 0, "turns-left": 1}.items():
        assert odds(question).distribution == {value: 1}
    assert oddsmith.simulate(dive, pay="nothing", games=100).values == (0.5, 0.5)
    assert oddsmith.balance(dive, pay="nothing").fairness()["spread"] == 0
    for command in "advise", "chart", "chart --card", "report", "export", "check", "play":
        name, *rest = command.split()
        out = ["--out", tmp_path] if name in ("chart", "report", "export") else []
        assert cli(name, dive, "--set", "pay=nothing", *rest, *out)[0] in (0, 2)


def test_guarantees_are_not_shown_as_chances(lucky_run, tmp_path):
    stalling = {"players": 2, "run": 0, "wait": True, "second": 1}
    solved = oddsmith.solve(lucky_run, **stalling)
    assert solved.values == pytest.approx([1 / 3, 1 / 3]) and "make sure" in solved.notes[0]
    assert "make sure" in oddsmith.advise(lucky_run, **stalling).notes[0]
    odds = oddsmith.odds(lucky_run, "win", **stalling)
    fairness = oddsmith.balance(lucky_run, **stalling).fairness()
    for result in odds, fairness:
        assert [result["seat-1"], result["seat-2"]] == pytest.approx([1 / 3, 2 / 3], abs=1e-9)
    assert fairness["spread"] == pytest.approx(1 / 3, abs=1e-9)
    assert oddsmith.simulate(lucky_run, **stalling).values[1] == pytest.approx(2 / 3, abs=0.01)
    record = tmp_path / "game.txt"
    record.write_text("game = lucky_run.py\nplayers=2\nrun=0\nwait=true\nsecond=1\n1: poor (1)")
    seats = oddsmith.review(record, game=lucky_run).seats
    assert [seat.expected for seat in seats] == pytest.approx([1 / 3, 2 / 3], abs=1e-9)


@pytest.mark.parametrize("run", [3, 6, 7, 9, 12, 19, 25, 40])
@pytest.mark.parametrize("wait", [False, True])
def test_the_advice_is_worth_the_value_however_slow_the_game(lucky_run, run, wait):
    solved = oddsmith.solve(lucky_run, run=run, wait=wait)
    assert solved.values[0] == pytest.approx(2 / 3, abs=1e-9) and solved.accuracy.error == 1e-9
    assert oddsmith.advise(lucky_run, run=run, wait=wait).options[0].action == "good"
    timid = oddsmith.odds(lucky_run, "win", strategies="always-first", run=run)
    assert timid["win"] == pytest.approx(1 / 3, abs=1e-9)


@pytest.mark.parametrize("run", [5, 9, 25])
@pytest.mark.parametrize("players", [2, 3])
def test_a_slow_game_of_several_seats(lucky_run, run, players):
    miss = 1 - Fraction(1, 6**run)
    ends = [miss**seat / sum(miss**n for n in range(players)) for seat in range(players)]
    values = [(2 * ends[seat] + ends[seat - 1]) / 3 for seat in range(players)]
    solved = oddsmith.solve(lucky_run, run=run, players=players)
    assert solved.values == pytest.approx(values, abs=1e-9) and solved.accuracy.error < 1e-8
    assert oddsmith.advise(lucky_run, run=run, players=players).options[0].action == "good"


@pytest.mark.parametrize("command", ["odds turns-left", "report --measure length", "simulate"])
@pytest.mark.parametrize("run", [9, 25])
def test_what_cannot_follow_so_slow_a_game_is_refused(cli, lucky_run, command, run):
    name, *rest = command.split()
    status, _, error = cli(name, lucky_run, *rest, "--set", f"run={run}")
    assert (status, error.count("\n")) == (2, 1) and "never ends" in error


def test_a_slow_cycle_that_is_too_large_is_refused(lucky_run, monkeypatch, cli, empty_store):
    monkeypatch.setattr("oddsmith.solver.engine.exact.direct._MOST_UNKNOWNS", 10)
    status, out, error = cli("solve", lucky_run, "--set", "run=25", "--json")
    assert (status, out) == (2, "") and "cannot be worked out" in error
    assert json.loads(cli("cache", "--json")[1])["solutions"] == []
