import itertools
from collections import Counter
from fractions import Fraction

import pytest

import oddsmith
from tests.support.skulls_oracle import score


def odds(at="", question=None, **settings):
    result = oddsmith.odds("seven-skulls", question, at, **settings)
    assert result.accuracy == oddsmith.Accuracy("exact", 0)
    assert all(float(Fraction(a.fraction)) == a.value for a in result.answers.values())
    return {name: Fraction(answer.fraction) for name, answer in result.answers.items()}


@pytest.mark.parametrize(
    ("other", "common", "a_scores", "b_scores", "result"),
    [
        ("9-8", "11-10-9", "10-11-12", "9-10-11", "win"),
        ("9-8", "11-7-5", "7-11-12", "8-9-11", "lose"),
        ("11-6", "11-5-3", "6-11-12", "6-11-11", "win"),
        ("8-8", "11-8-3", "8-11-12", "9-9-9", "lose"),
        ("11-8", "11-8-7", "8-11-12", "8-11-11", "win"),
        ("11-8", "11-8-8", "8-11-12", "9-9-9", "lose"),
    ],
)
def test_the_posts_examples(other, common, a_scores, b_scores, result):
    at = f"hand=12-6 against={other} common={common}"
    assert odds(at)[result] == 1
    mine, theirs = oddsmith.odds("seven-skulls", at=at).about.split(". ")
    assert mine.endswith(f"scores {a_scores}") and theirs.endswith(f"scores {b_scores}.")


def test_independent_values():
    assert odds()["split"] == pytest.approx(0.097600991834, abs=1e-12)
    found = odds("hand=12,6")
    assert [found[name] for name in ("equity", "win", "split")] == pytest.approx(
        [0.771182966821, 0.729757426698, 0.082851080247], abs=1e-12
    )


def has_dog(hand, common):
    return max(Counter(hand + common).values()) >= 3


@pytest.mark.parametrize(
    ("at", "fits"),
    [
        ("", lambda a, b, c: True),
        ("hand=2,5", lambda a, b, c: sorted(a) == [2, 5]),
        ("hand=big-ettin against=axe", lambda a, b, c: a == (5, 5) and abs(b[0] - b[1]) == 4),
        ("hand=ettin common=3,1,3", lambda a, b, c: a[0] == a[1] and sorted(c) == [1, 3, 3]),
        ("hand=dog against=goblin", lambda a, b, c: has_dog(a, c) and 1 in b),
        ("against=Big Dog", lambda a, b, c: (b + c).count(max(c)) >= 3),
        ("hand=dragon,goblin common=4,any,any", lambda a, b, c: sorted(a) == [1, 5] and 4 in c),
    ],
)
def test_equities_against_every_throw_of_seven_small_dice(at, fits):
    results, dogs = Counter(), 0
    for dice in itertools.product(range(1, 6), repeat=7):
        if fits(*(parts := (dice[:2], dice[2:4], dice[4:]))):
            mine, theirs = score(parts[0] + parts[2]), score(parts[1] + parts[2])
            results["win" if mine > theirs else "lose" if mine < theirs else "split"] += 1
            dogs += has_dog(parts[0], parts[2])
    expected = {name: Fraction(results[name], results.total()) for name in ("win", "split", "lose")}
    assert odds(at, sides=5) == expected | {"equity": expected["win"] + expected["split"] / 2}
    assert odds(at, "dog", sides=5) == {"dog": Fraction(dogs, results.total())}


@pytest.mark.parametrize(
    ("question", "ways"),
    [("ettin", 12), ("Big Ettin", 1), ("axe", 2 * (4 + 3 + 2 + 1)), ("dragon", 144 - 64)],
)
def test_slang_counted_by_hand(question, ways):
    assert list(odds(question=question).values()) == [Fraction(ways, 144)]


def test_a_common_triple_always_splits_the_pot():
    assert odds("common=dog")["split"] == 1


def test_a_big_dog_never_loses_but_can_split():
    assert odds("hand=big-dog")["lose"] == 0
    assert odds("hand=big-dog")["split"] == Fraction(29591, 93600)
    assert odds("hand=8,1 against=8,12 common=8,8,3")["split"] == 1


def test_when_a_triple_makes_a_hand_worse():
    assert odds(question="worse-dog") == {"worse-dog": 0}
    assert odds(question="costly-dog") == {"costly-dog": Fraction(265, 41472)}
    assert odds("hand=12,2 against=12,3 common=11,2,2")["lose"] == 1
    assert odds("hand=12,2 common=11,2,2", "costly-dog") == {"costly-dog": 1}
    assert odds("hand=2,2 common=11,7,2", "costly-dog") == {"costly-dog": 0}


def test_three_twelves_score_thirteen_and_a_hand_is_named():
    about = oddsmith.odds("seven-skulls", at="hand=12,12 against=12,3 common=12,1,1").about
    assert "12-12 (Big Ettin, Big Dog), which scores 13-13-13" in about
    assert "12-3 (axe)" in about


def test_the_betting_tells_on_the_other_hand():
    settings = {"sides": 6, "coins": 4}
    dice_alone = odds("hand=5,2 common=4,3,1", **settings)
    at = "hand=5,2 common=4,3,1 history=pay"
    paid = oddsmith.odds("seven-skulls", at=at, **settings)
    assert paid.accuracy.kind == "equilibrium" and paid.answers["win"].fraction is None
    assert paid.answers["equity"].value < dice_alone["equity"] - 0.01
    # With no coins left to bet, calling is worth what the showdown is.
    at = "hand=5,2 common=4,3,1 history=pay,pay,check,bet2"
    equity = oddsmith.odds("seven-skulls", at=at, **settings).answers["equity"].value
    values = {o.action: o.value for o in oddsmith.advise("seven-skulls", at, **settings).options}
    assert values == pytest.approx({"call": 8 * equity - 4, "drop": -2})


def test_every_listed_question_has_an_answer():
    for name in (question.name for question in oddsmith.questions("seven-skulls")):
        found = oddsmith.odds("seven-skulls", name, "hand=3,3", sides=4, coins=3)
        of_play = name in ("value", "turns", "pot", "share", "points", "over")
        assert name in found.answers and (found.accuracy.kind == "exact") != of_play
