import itertools
import json
from fractions import Fraction

import icepool
import pandas as pd
import pytest
import scipy.stats
from icepool import d, d4, d6, d8, d10, d20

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
        ("2d6r1", 2 @ d6.reroll([1], depth="inf")),
        ("2d6ro<=2", 2 @ d6.reroll([1, 2], depth=1)),
        ("10d10>=8", 10 @ (d10 >= 8)),
        ("6d10>=7f1", 6 @ d10.map(lambda face: (face >= 7) - (face == 1))),
        ("4d10dh1dl2", d10.pool(4)[0, 0, 1, 0].sum()),
        ("3d6*10", (3 @ d6) * 10),
        ("(2d6+6)*5", (2 @ d6 + 6) * 5),
        ("2d{0,0,4,4,4,4}", 2 @ icepool.Die([0, 0, 4, 4, 4, 4])),
        ("3x4d6dl1", 3 @ d6.highest(4, 3)),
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
        ("3d4!!kh2", d4.explode(depth=27).highest(3, 2)),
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
            "dice == (2, 3, 4, 5, 6) or dice[0] = dice[-1]",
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


def test_one_mark_adds_dice_and_two_compound():
    any_ten = 1 - 0.9**5
    assert oddsmith.dice("5d10!", "dice.count(10) >= 1")["answer"] == pytest.approx(any_ten)
    assert oddsmith.dice("5d10!", "len(dice)")["mean"] == pytest.approx(5 / 0.9)
    assert oddsmith.dice("5d10!!", "max(dice) > 10")["answer"] == pytest.approx(any_ten)
    assert oddsmith.dice("5d10!!", "10 in dice")["answer"] == pytest.approx(0, abs=1e-12)
    assert oddsmith.dice("10d10>=8!")["mean"] == pytest.approx(10 * 0.3 / 0.9)


def test_repeats_hold_their_totals():
    one = d6.highest(4, 3).probability("<", 17)
    assert fraction("6x4d6dl1", "any(score >= 17 for score in dice)") == 1 - one**6


@pytest.mark.parametrize(
    ("dice", "words"),
    [("4d6dl1", "lowest"), ("2d6ro<=2", "once"), ("10d10>=8", "8 or more"), ("6x3d6", "6 results")],
)
def test_an_answer_says_in_words_what_was_rolled(dice, words, cli):
    about = json.loads(cli("dice", dice, "--json")[1])["about"]
    assert words in about and about in " ".join(cli("dice", dice)[1].split())


@pytest.mark.parametrize(
    "expression",
    [
        "total and 5",
        "dice.count(6) or total",
        "not dice.count(6)",
        "len(set(dice))",
        "sorted(dice, reverse=True)[0]",
        "sum(face >= 3 for face in dice)",
        "all(a + 1 == b for a in dice[:1] for b in dice[1:2])",
        "max([face for face in dice if face % 2] or [0])",
        "set(dice) <= {1, 2, 3}",
        "total if total > 9 else -total // 4",
        "(total > 9) + (total > 12)",
    ],
)
def test_an_expression_means_what_it_does_in_python(expression):
    rolls = [tuple(sorted(roll)) for roll in itertools.product(range(1, 7), repeat=3)]
    values = [eval(expression, {"dice": roll, "total": sum(roll)}) for roll in rolls]
    answers = oddsmith.dice("3d6", expression).answers
    is_chance = all(isinstance(value, bool) for value in values)
    assert Fraction(answers["answer" if is_chance else "mean"].fraction) == Fraction(
        sum(values), 216
    )


def test_a_rare_condition_is_not_called_impossible():
    result = oddsmith.dice("d6!", given="total > 120")
    assert result["mean"] == pytest.approx(124.2, abs=1e-9)
    assert result["given"] == pytest.approx(6.0**-20, rel=1e-6)
    assert oddsmith.dice("d6!", "total > 300")["answer"] == pytest.approx(6.0**-50, rel=1e-6)


def test_a_huge_sum_holds_the_truth_in_every_row():
    result, spread = oddsmith.dice("1000d1000"), (1000 * (1000**2 - 1) / 12) ** 0.5
    assert result["mean"] == pytest.approx(500_500, abs=1e-6)
    for total in range(480_500, 520_501, 2000):
        truth = scipy.stats.norm.cdf((total + 0.5 - 500_500) / spread)
        assert result.answers[f"answer={total}"].at_most == pytest.approx(truth, abs=5e-5)


def test_too_many_ways_are_simulated_with_intervals_that_hold(monkeypatch):
    question = "5d12kh4+d4", "dice[1] + total"
    exact = oddsmith.dice(*question).answers
    monkeypatch.setattr("oddsmith.analysis.questions.plain_dice.counting.MOST_STEPS", 10)
    result = oddsmith.dice(*question)
    assert result.accuracy.kind == "simulated" and result.answers["mean"].error < 0.1
    held = [
        abs(one.value - exact[name].value) <= one.error
        for name, one in result.answers.items()
        if one.error
    ]
    assert len(held) > 40 and sum(held) >= 0.85 * len(held)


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
        (["2d6", "(lambda: 1)()"], "cannot be part of a question"),
        (["3d6", "(total,) == total"], "a tuple is not one number"),
        (["3d6", "dice == (6, 5, 4)"], "write (4, 5, 6)"),
        (["3d6", "dice == range(1, 4)"], "can only be gone through"),
        (["3d6", "1 if (face for face in dice if face > 6) else 0"], "can only be gone through"),
        (["3d6", "dice[1.0]"], "no place in a row"),
        (["d20+d4>=4"], "total >=4"),
        (["10d10>8"], ">=8"),
        (["d6r<=6"], "for ever"),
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
        line.split()[:5] for line in cli("dice", "3d6", "--verbose")[1].splitlines()
    ]
    result = json.loads(cli("dice", "2d6", "dice", "--out", tmp_path, "--json")[1])
    assert result["answers"]["answer=1,2"]["fraction"] == "1/18" and len(result["files"]) == 5
    assert len(pd.read_csv(tmp_path / "dice-answer.csv")) == 21
