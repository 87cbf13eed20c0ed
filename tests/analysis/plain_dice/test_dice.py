import json
from fractions import Fraction

import icepool
import pandas as pd
import pytest
from icepool import d, d4, d6, d8, d20

import oddsmith


def fraction(*arguments, **options):
    return Fraction(oddsmith.dice(*arguments, **options).answers["answer"].fraction)


@pytest.mark.parametrize(
    ("dice", "theirs"),
    [
        ("3d6", 3 @ d6),
        (" D20 + 2 d4 − 1 ", d20 + 2 @ d4 - 1),
        ("d8-d6", d8 - d6),
        ("4d6kh3", d6.highest(4, 3)),
        ("4d6 drop lowest", d6.highest(4, 3)),
        ("2d20kl1+5", d20.lowest(2) + 5),
        ("5d8dh2-2d4k", d8.lowest(5, 3) - d4.highest(2)),
        ("4dF", 4 @ icepool.Die([-1, 0, 1])),
        ("d%", d(100)),
    ],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_a_sum_has_icepools_fractions(dice, theirs):
    answers = oddsmith.dice(dice).answers
    ours = {int(k[7:]): one for k, one in answers.items() if k.startswith("answer=")}
    assert {n: Fraction(one.fraction) for n, one in ours.items()} == {
        n: theirs.probability(n) for n in theirs.outcomes()
    }
    assert Fraction(answers["mean"].fraction) == theirs.mean()
    for n, one in ours.items():
        assert one.at_least == pytest.approx(theirs.probability(">=", n), abs=1e-15)
        assert one.at_most == pytest.approx(theirs.probability("<=", n), abs=1e-15)


@pytest.mark.parametrize(
    ("dice", "theirs"),
    [
        ("2d6!+1", 2 @ d6.explode(depth=22) + 1),
        ("3d4!kh2", d4.explode(depth=27).highest(3, 2)),
        ("60d20", 60 @ d20),
    ],
    ids=["exploding", "exploding and kept", "many"],
)
def test_a_long_sum_is_icepools_within_its_bound(dice, theirs):
    result = oddsmith.dice(dice)
    assert result.accuracy.kind == "bounded" and result.accuracy.error <= 1e-9
    for n in theirs.outcomes():
        assert result.distribution.get(n, 0) == pytest.approx(theirs.probability(n), abs=1e-12)


@pytest.mark.parametrize(
    ("expression", "test"),
    [
        ("dice.count(1) >= 3", lambda f: f.count(1) >= 3),
        ("max(dice) - min(dice) == 4 and 3 in dice", lambda f: max(f) - min(f) == 4 and 3 in f),
        (
            "dice == (6, 5, 4, 3, 2) or dice[0] = dice[-1]",
            lambda f: f == (2, 3, 4, 5, 6) or f[0] == f[4],
        ),
        ("sum(dice) % 4 not in (0, 1)", lambda f: sum(f) % 4 > 1),
        ("12 < total ≤ 15.5", lambda f: 12 < sum(f) <= 15),
        ("abs(sum(dice) / len(dice) - 3.5) < 0.5", lambda f: 15 < sum(f) < 20),
    ],
)
def test_an_expression_has_icepools_chance(expression, test):
    rolls = d6.pool(5).expand()
    assert fraction("5d6", expression) == rolls.map(test, star=False).probability(True)
    given = rolls.reroll(lambda f: 6 not in f, star=False, depth="inf")
    ours = fraction("5d6", expression, given="6 in dice")
    assert ours == given.map(test, star=False).probability(True)


def test_too_many_ways_are_simulated(monkeypatch):
    exact = oddsmith.dice("4d6!kh3+d4", "dice[1] + total")["mean"]
    monkeypatch.setattr("oddsmith.analysis.plain_dice.pools._MOST_STEPS", 10)
    result = oddsmith.dice("4d6!kh3+d4", "dice[1] + total")
    assert result.accuracy.kind == "simulated"
    assert abs(result["mean"] - exact) < 2 * result.answers["mean"].error < 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["3x6"], "cannot read the dice"),
        (["3 4d6"], "cannot read the dice"),
        (["7"], "cannot read the dice"),
        (["3d6kh4"], "dice to keep must be from 1 to 3"),
        (["0d6"], "number of dice must be"),
        (["d1!"], "for ever"),
        (["2d6", "dice > 3"], "several numbers"),
        (["2d6", "totl"], "did you mean 'total'"),
        (["2d6", "total", "--given", "total > 12"], "cannot happen"),
        (["2d6", "1 / (total - 7)"], "divides by 0, which happens 16.7%"),
        (["2d6", "dice[2]"], "no place 2, counting from 0, which happens 100%"),
        (["2d6", "total >"], "cannot read"),
        (["2d6", "2 ** total"], "cannot be part of a question"),
        (["2d6", "dice.__class__"], "cannot be part of a question"),
        (["2d6", "open('made', 'w')"], "cannot be part of a question"),
        (["2d6", "[n for n in dice]"], "cannot be part of a question"),
        (["2d6", "-" * 200 + "1"], "levels deep"),
        (["2d6", "total > 7", "--out", "made.png"], "only a distribution"),
    ],
)
def test_bad_input_gets_one_line_and_runs_nothing(arguments, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    escaped = [*arguments[:1], "--", *arguments[1:]] if arguments[-1][:2] == "--" else arguments
    status, out, error = cli("dice", *escaped)
    assert (status, out, error.count("\n")) == (2, "", 1) and message in error
    assert not [*tmp_path.iterdir()]


def test_dice_as_text_json_and_a_plot(cli, tmp_path):
    assert ["10", "12.5000000%", "62.500%", "50.000%", "1/8"] in [
        line.split()[:5] for line in cli("dice", "3d6")[1].splitlines()
    ]
    result = json.loads(cli("dice", "2d6", "dice", "--out", tmp_path, "--json")[1])
    assert result["answers"]["answer=1,2"]["fraction"] == "1/18" and len(result["files"]) == 5
    assert len(pd.read_csv(tmp_path / "dice-answer.csv")) == 21
