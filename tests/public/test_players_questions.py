"""What players ask at the terminal, and the words in which they are answered."""

from fractions import Fraction

import pytest

import oddsmith
from oddsmith import Goal, Rules, d6, shared
from tests.conftest import ROOT

YATZY, FARKLE = (str(ROOT / "examples" / name) for name in ("yatzy.py", "farkle.py"))
SHORT = {"target": 30}


class Sheet(Rules):
    """Roll two dice, keep any, roll the rest, and put the sum in a box. Two boxes count double."""

    players = 1
    goal = Goal("points")
    filled = shared(names=("low", "two pairs", "last", "least"))

    def turn(self, me):
        kept = self.keep(self.roll(d6, 2))
        dice = kept + self.roll(d6, 2 - len(kept))
        boxes = ("low", "two pairs", "last", "least")
        box = boxes.index(self.choose(one for n, one in enumerate(boxes) if not self.filled[n]))
        self.filled[box] = 1
        self.gain(sum(dice) * (1 + box // 2))

    def over(self):
        return all(self.filled)


def test_an_answer_comes_first_with_one_decimal_and_only_the_changed_settings(cli):
    arguments = "advise", "pig", "--set", "target=30", "--at", "scores=5,20 total=8"
    best, worse = oddsmith.advise("pig", "scores=5,20 total=8", **SHORT).options
    first, second, *_ = cli(*arguments)[1].splitlines()
    assert first == f"Seat 1. Roll: you win {best.value:.1%}, against {worse.value:.1%}."
    assert second.startswith("pig: target=30, at")
    verbose = cli(*arguments, "--verbose")[1]
    assert f"{best.value:.7%}" in verbose and "players=2 target=30 sides=6" in verbose


def test_going_for_a_yatzy(cli):
    found = oddsmith.odds(YATZY, "turn_score == 50", strategies="go-for-it")
    assert Fraction(found.answers["answer"].fraction) == Fraction(2_783_176, 6**10)
    assert cli("odds", YATZY, "turn_score == 50", "--strategy", "go-for-it")[1].startswith("4.60%")


def test_going_for_a_mean_is_holding_at_20():
    bold, usual = (
        oddsmith.odds("pig", "turn_score", strategies=s) for s in ("go-for-it", "hold-at-20")
    )
    assert bold["turn-score-mean"] == pytest.approx(usual["turn-score-mean"], abs=1e-12)


def test_going_for_the_win_is_a_best_response():
    bold, best = (
        oddsmith.odds("pig", question, strategies=[own, "hold-at-10"], **SHORT)
        for question, own in (("win[1] and over", "go-for-it"), ("win", "best-response"))
    )
    assert bold["answer"] == pytest.approx(best["win"], abs=1e-8)


def test_a_goal_that_best_play_gives_up_has_that_figure_beside_it():
    found = oddsmith.odds("pig", "turn_score >= 26", "total=24")
    # One more roll that is no 1 will do.
    assert found["answer"] == 0 and found.after["going for it"]["answer"].fraction == "5/6"


@pytest.mark.parametrize(
    "line", ["hold if total >= 10 else roll", "Roll if not total>9 else 'hold'"]
)
def test_a_strategy_in_one_line(line):
    own, named = (
        oddsmith.odds("pig", "win", strategies=[one, "optimal"], **SHORT)
        for one in (line, "hold-at-10")
    )
    assert own["win"] == pytest.approx(named["win"], abs=1e-9)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hold if totl > 3 else roll", "total"),
        ("hodl if total > 3 else roll", "hold"),
        ("hold if total > 3", "needs an else"),
        ("hold if print(1) else roll", "cannot work out"),
        ("go-for-it", "ask a question"),
    ],
)
def test_a_bad_strategy_gets_one_line(cli, line, words):
    status, _, error = cli("odds", "pig", "--set", "target=30", "--strategy", line)
    assert status == 2 and words in error and len(error.splitlines()) == 1


def test_the_roll_as_it_lies():
    rolled = oddsmith.advise(FARKLE, "roll=1,1,5,2,3,4", target=500)
    assert [*sorted(one.action for one in rolled.options)] == [f"set aside {n}" for n in (1, 2, 3)]
    lost = oddsmith.advise(FARKLE, "total=300 roll=2,3,4", target=500)
    assert "Farkle" in lost.about
    assert lost.options[0].value == pytest.approx(oddsmith.solve(FARKLE, target=500).values[1])


def test_a_suggested_value_is_one_that_play_comes_to(cli):
    # No roll scores an odd total, so one would need a solve of its own, 50 times as large.
    status, _, error = cli("advise", FARKLE, "--at", "dice=3")
    total = int(error.split("as in total=")[1])
    assert status == 2 and total % 50 == 0


@pytest.mark.parametrize("at", ["open=Two-Pairs, least", "filled=last,low"])
def test_a_rows_places_have_names(at):
    assert oddsmith.odds(Sheet, "average", at).position == "seat=1 filled=1,0,1,0"


def at_a_real_table(monkeypatch, capsys, tmp_path, game, *lines, **settings):
    left = iter([*lines, "quit"])
    monkeypatch.setattr("builtins.input", lambda *_: next(left))
    oddsmith.play(game, real=True, out=(path := tmp_path / "game.txt"), **settings)
    return path.read_text().split("\n\n")[1], capsys.readouterr().out


def test_a_number_never_picks_a_box_and_all_the_dice_may_be_typed(monkeypatch, capsys, tmp_path):
    lines = "2 6", "6", "6 3", "2", "help", "last", "6 6", "all", "hint"
    record, out = at_a_real_table(monkeypatch, capsys, tmp_path, Sheet, *lines)
    assert record.startswith("1: (2 6) keep 6 (3) last\n") and "takes back" in out
    best = oddsmith.advise(Sheet, "filled=last dice=6,6 decision=2").options[0]
    assert f"you can expect {18 + best.value:.1f} points" in out


def test_who_shatters_must_be_said(monkeypatch, capsys, tmp_path):
    lines = "2 2 5", "shatter", "2: shatter"
    record, out = at_a_real_table(
        monkeypatch, capsys, tmp_path, "skulduggery", *lines, spirit=2, target=6
    )
    assert "1: shatter or 2: shatter" in out and record.startswith("1: (2 2 5) pass\n2: shatter\n")
