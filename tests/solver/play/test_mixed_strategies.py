"""Players who slip, and functions that return chances, against a plain solver of Pig."""

import itertools
from fractions import Fraction

import numba
import numpy as np
import pytest

import oddsmith
from oddsmith.solver.engine.exact import solving
from oddsmith.solver.engine.model.inside import turn_of

TARGET = 12
SKULLS = {"sides": 3, "coins": 4}


def plain_pig(holds):
    """Return seat 1's chance, the mean turns, and where best play holds.

    Each of `holds` gives a seat's chance of holding, or is None for best play.
    """
    win, turns, is_best = {}, {}, {}
    scores = [*itertools.product(range(2), range(TARGET), range(TARGET))]
    for _ in range(150):
        for seat, mine, theirs in reversed(scores):
            for total in reversed(range(TARGET - mine)):
                bust, banked = (1 - seat, theirs, mine, 0), (1 - seat, theirs, mine + total, 0)
                onward = [(seat, mine, theirs, total + face) for face in range(2, 7)]
                rolled = np.array([1.0 - win.get(bust, 0), 1 + turns.get(bust, 0)])
                for after in onward:
                    rolled += (1, 1) if mine + after[3] >= TARGET else (win[after], turns[after])
                held = np.array([1 - win.get(banked, 0), 1 + turns.get(banked, 0)])
                is_best[mine, theirs, total] = held[0] > rolled[0] / 6
                share = holds[seat] or (lambda *position: is_best[position])
                chance = share(mine, theirs, total) if total else 0
                here = seat, mine, theirs, total
                win[here], turns[here] = chance * held + (1 - chance) * rolled / 6
    return win[0, 0, 0, 0], turns[0, 0, 0, 0], is_best


@pytest.fixture(scope="module")
def slip():
    *_, is_best = plain_pig([None, None])
    return lambda n: lambda *position: n / 200 + (1 - n / 100) * is_best[position]


@pytest.fixture(params=["listed", "shared turns"])
def either_graph(request, monkeypatch, empty_store):
    if request.param == "shared turns":
        monkeypatch.setattr(solving, "_large_turn", turn_of)


def asked(question, strategies, **settings):
    found = oddsmith.odds("pig", question, strategies=strategies, **{"target": TARGET, **settings})
    assert found.accuracy.is_proven
    return found


@pytest.mark.usefixtures("either_graph")
def test_players_who_slip_are_evaluated_exactly(slip):
    win, turns, _ = plain_pig([slip(5), slip(30)])
    assert asked("win", "slip-5,slip-30").answers["seat-1"].value == pytest.approx(win, abs=1e-9)
    assert asked("turns", "slip-5,slip-30").answers["mean"].value == pytest.approx(turns, abs=1e-7)


def test_the_ends_of_the_scale_are_best_and_random_play():
    for slips, plain in (
        ("slip-0,slip-100", "optimal,random"),
        ("slip 100, slip_0", "random,optimal"),
    ):
        assert asked("win", slips).answers["seat-1"].value == pytest.approx(
            asked("win", plain).answers["seat-1"].value, abs=1e-10
        )


def test_a_best_response_does_better_against_slips_than_best_play_does():
    best, response = (
        asked("win", [name, "slip-60"], target=30).answers["seat-1"].value
        for name in ("optimal", "best-response")
    )
    assert response > best + 1e-6


def wary(mine, theirs, total):
    return total / (total + 3 + np.sqrt(theirs + mine / 7))


def vectorised(position):
    chance = wary(*position.score, position.total)
    return {"hold": chance, "roll": 1 - chance}


def one_at_a_time(position):
    if position.total < 0:
        return "roll"
    return vectorised(position)


@numba.njit
def jitted(position):
    mine, theirs, total = position.score[0], position.score[1], position.total
    chance = total / (total + 3 + np.sqrt(theirs + mine / 7))
    return {"hold": chance, "roll": 1 - chance}


@pytest.mark.usefixtures("either_graph")
def test_a_function_may_return_chances(slip):
    win, turns, _ = plain_pig([wary, slip(0)])
    for function in vectorised, one_at_a_time, jitted:
        found = asked("win", [function, "optimal"]).answers["seat-1"].value
        assert found == pytest.approx(win, abs=1e-9)
    found = asked("turns", [vectorised, "optimal"]).answers["mean"].value
    assert found == pytest.approx(turns, abs=1e-7)


@pytest.mark.long
@pytest.mark.usefixtures("either_graph")
def test_more_chances_than_sixteen_bits_can_tell_apart():
    line_up = [vectorised, "slip-10"]
    win = asked("win", line_up, target=70).answers["seat-1"].value
    played = oddsmith.simulate("pig", strategies=line_up, games=200_000, seed=1, target=70)
    assert played.values[0] == pytest.approx(win, abs=1.5 * played.accuracy.margin)


def test_a_short_question_comes_in_fractions():
    def coin(position):
        return {"hold": 1 / 3, "roll": 2 / 3}

    found = asked("bust", coin, at="scores=0,0 total=10")
    assert Fraction(found.answers["bust-turn"].fraction) == Fraction(2, 3) * Fraction(1, 6)


def test_simulated_slips_agree(slip):
    win, _, _ = plain_pig([slip(50), slip(0)])
    played = oddsmith.simulate("pig", strategies="slip-50,optimal", games=100_000, target=TARGET)
    assert played.values[0] == pytest.approx(win, abs=1.5 * played.accuracy.margin)


def test_slips_and_chances_with_hidden_dice():
    def value(*strategies):
        found = oddsmith.odds("seven-skulls", "value", strategies=[*strategies], **SKULLS)
        return found.answers["seat-1"].value

    def evenly(position):
        names = [name for name in vars(position) if name.startswith("can_")]
        options = sum(getattr(position, name) for name in names)
        return {name[4:]: getattr(position, name) / options for name in names}

    blind, best = value("random", "optimal"), value("optimal", "optimal")
    assert value("slip-100", "optimal") == pytest.approx(blind, abs=1e-6)
    assert value(evenly, "optimal") == pytest.approx(blind, abs=1e-12)
    assert blind < value("slip-20", "optimal") < value("slip-5", "optimal") < best


@pytest.mark.parametrize(
    ("strategy", "words"),
    [
        ("slip-101", "slip-10"),
        ("slip-2.5", "whole number"),
        ("slip", "slip-10"),
        ("slip-N", "slip-10"),
        (lambda position: {"hold": 0.5, "roll": 0.6}, "add up to 1.1"),
        (lambda position: {"hold": -1, "roll": 2}, "chance of -1"),
        (lambda position: {"hold": float("nan"), "roll": 1}, "chance of nan"),
        (lambda position: {"stay": 1}, "'stay'"),
        (lambda position: {"hold": "often"}, "names to chances"),
        (lambda position: {}, "names to chances|add up to 0"),
    ],
)
def test_bad_strategies(strategy, words):
    with pytest.raises(oddsmith.OddsmithError, match=words):
        asked("win", [strategy, "optimal"])
