import itertools
from fractions import Fraction

import pytest

import oddsmith

SMALL = {"sides": 4, "coins": 5}


def ask(question, at=None, **options):
    return oddsmith.odds("seven-skulls", question, at, **SMALL, **options)


def test_the_dice_are_counted_exactly():
    throws = [(d[:2], d[2:4], d[4:]) for d in itertools.product(range(1, 5), repeat=7)]
    given = [(mine, theirs, common) for mine, theirs, common in throws if theirs[0] == theirs[1]]
    wanted = sum(sum(mine) > 4 and max(theirs) in common for mine, theirs, common in given)
    found = ask("sum(hand) > 4 and against[0] in common", given="ettin[2]").answers["answer"]
    assert Fraction(found.fraction) == Fraction(wanted, len(given))
    for name in "win", "split", "dog", "big-dog":
        named = ask(name, "hand=4,dragon").answers[name].fraction
        assert ask(f"{name} == 1", "hand=4,dragon").answers["answer"].fraction == named


@pytest.mark.parametrize("strategies", ["optimal", "random,always-call", "never-bet,always-raise"])
def test_the_coins_of_all_lines_add_up_to_the_value(strategies):
    value = ask("value", strategies=strategies)["value"]
    assert ask("points[1]", strategies=strategies)["mean"] == pytest.approx(value, abs=1e-6)


def test_the_pot_and_the_actions_by_hand():
    callers = {"strategies": "always-call"}
    assert ask("pot == 4 and showdown and check == 2 and not bet", **callers)["answer"] == 1
    assert ask("pot", until="pay", **callers).distribution == {3: 1}
    assert ask("drop[2] > 0", strategies="random", until="pay[2]")["answer"] > 0.25 - 1e-12
    assert ask("raise > 0", strategies="never-raise")["answer"] == 0 < ask("raise > 0")["answer"]


def test_the_odds_after_each_move_are_the_advice():
    at = "hand=4,2 common=4,3,1 history=pay,pay,check"
    after = ask("points", at, after="all").after
    for option in oddsmith.advise("seven-skulls", at, **SMALL).options:
        assert after[option.action]["mean"].value == pytest.approx(option.value, abs=2e-3)
        assert ("pot" in option.reason) == (option.action != "check")
