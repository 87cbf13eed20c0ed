"""Teams, bags, gains, choices by another seat and endless tails, against other solvers."""

import functools
import json
import runpy

import pandas as pd
import pytest

import oddsmith
from oddsmith import Die, Goal, Rules, d4, d6, per_seat, shared
from tests.conftest import ROOT
from tests.support.helpers import model_of
from tests.support.plain_solver import plain_value

GAMES, EXAMPLES = ROOT / "tests" / "support" / "games", ROOT / "examples"
TEAMS, DARE, BOXES, BOOM = (GAMES / f"{name}.py" for name in ("team_pig", "dare", "boxes", "boom"))
ORCHARD = EXAMPLES / "first_orchard.py"


def class_in(path):
    found = runpy.run_path(str(path)).values()
    return next(one for one in found if isinstance(one, type) and Rules in one.__bases__)


@pytest.mark.parametrize(
    ("path", "settings"),
    [
        (TEAMS, {"target": 4}),
        (DARE, {"target": 2}),
        (ORCHARD, {"fruits": 2, "steps": 3, "players": 3}),
        (EXAMPLES / "farkle.py", {"target": 100}),
    ],
    ids=lambda one: getattr(one, "stem", ""),
)
def test_the_value_is_that_of_the_plain_python(path, settings):
    expected = plain_value(class_in(path), **settings)
    assert oddsmith.solve(path, **settings).values[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "settings", "value"),
    [("heckmeck", {"turns": 1}, 1.6447296740), ("ur", {"pieces": 2}, 0.5185729075)],
)
def test_an_example_in_natural_python_is_compiled(name, settings, value):
    path = str(EXAMPLES / f"{name}.py")
    assert not model_of(path, **settings).program.replay
    assert oddsmith.solve(path, **settings).values[0] == pytest.approx(value, abs=1e-9)


class Neighbours(Rules):
    """Partners sit side by side, and the next seat picks what the roller rolls."""

    players = 4
    teams = ((2, 3), (0, 1))
    score = per_seat()

    def turn(self, me):
        if self.choose("small", "large", by=(me + 1) % 4) == "small":
            self.score[me] += self.roll(Die([0, 1, 1]))
        else:
            self.score[me] += self.roll(Die([0, 0, 2]))

    def over(self):
        return max(self.score) >= 2


def test_partners_share_a_chance_that_is_proven():
    result = oddsmith.solve(Neighbours)
    first = plain_value(Neighbours)
    assert result.values == pytest.approx([first, first, 1 - first, 1 - first], abs=1e-9)
    assert result.accuracy.kind == "bounded"
    assert oddsmith.advise(Neighbours, "seat=2 score=1,1,0,0").seat == 3


def test_one_partner_may_play_otherwise_than_the_other():
    strategies = ["always-first", "optimal", "optimal", "optimal"]
    odds = oddsmith.odds(TEAMS, "win", strategies=strategies).answers["win"].value
    played = oddsmith.simulate(TEAMS, strategies=strategies, games=20_000, seed=1)
    assert odds < oddsmith.solve(TEAMS).values[0] - 0.05
    assert played.values[2] == pytest.approx(odds, abs=2 * played.accuracy.margin)


def test_a_report_goes_by_team():
    values, fairness = oddsmith.solve(Neighbours).values, oddsmith.balance(Neighbours).fairness()
    assert [fairness[f"seat-{n}"] for n in (1, 2, 3, 4)] == pytest.approx(values)
    assert fairness["spread"] == pytest.approx(abs(fairness["team-1"] - fairness["team-2"]))
    assert "team 1 is seats 1 and 2" in fairness.notes[0]
    assert "team 1 takes" in oddsmith.report(TEAMS).findings[0]


def test_a_co_operative_game_is_judged_by_its_chance_of_winning():
    settings = {"fruits": 2, "steps": 3}
    chance, report = (
        oddsmith.solve(ORCHARD, **settings).values[0],
        oddsmith.report(ORCHARD, **settings),
    )
    assert f"the players together win {chance:.1%}" in report.findings[0]
    assert "spread" not in oddsmith.balance(ORCHARD, **settings).fairness().figures


class Gains(Rules):
    players, goal = 1, Goal("points")
    deck = shared([2, 1, 1])

    def turn(self, me):
        card = self.draw(self.deck)
        dice = self.roll(d4, 2)
        kept = self.keep(dice)
        self.gain(sum(kept + self.roll(d4, 2 - len(kept))) * (card - 1))

    def over(self):
        return sum(self.deck) == 1

    def payoff(self, seat):
        return 10 * self.deck[2]


def test_gains_add_to_the_payoff_and_are_not_remembered():
    result = oddsmith.solve(Gains)
    assert result.values[0] == pytest.approx(plain_value(Gains), abs=1e-12)
    assert result.states < 500
    played = oddsmith.simulate(Gains, games=20_000, seed=3)
    assert played.values[0] == pytest.approx(result.values[0], abs=2 * played.accuracy.margin)


def test_a_roll_of_many_dice():
    class Many(Rules):
        players, goal = 1, Goal("points")

        def turn(self, me):
            self.gain(max(self.roll(d6, 14)))

        def over(self):
            return True

    expected = 6 - sum((face / 6) ** 14 for face in range(6))
    assert oddsmith.solve(Many).values[0] == pytest.approx(expected, abs=1e-12)


def test_a_total_with_no_limit_needs_no_cap():
    @functools.cache
    def first_wins(first, total, may_stop):
        """`first` is None in the first turn. A total of 400 has a chance below 1e-30."""
        stop = (
            first_wins(total, 0, False) if first is None else (first > total) + (first == total) / 2
        )
        if total > 400 or (may_stop and first is not None and total > first):
            return stop
        bust = first_wins(0, 0, False) if first is None else 1 - (first == 0) / 2
        go = (bust + sum(first_wins(first, total + n, n < 6) for n in range(2, 7))) / 6
        return (max if first is None else min)(stop, go) if may_stop else go

    for score in range(406, -1, -1):
        for total in range(400, -1, -20):
            first_wins(score, total, False)
    for total in range(400, -1, -20):
        first_wins(None, total, False)
    result = oddsmith.solve(BOOM)
    assert result.values[0] == pytest.approx(first_wins(None, 0, False), abs=result.accuracy.margin)
    assert result.accuracy.margin <= 1e-9 and "no limit" in result.notes[0]
    # Far beyond where the solve was cut off.
    advice = oddsmith.advise(BOOM, "seat=2 score=300,0 turns=1 total=296")
    assert advice.options[0].value == pytest.approx(1 - first_wins(300, 296, True), abs=1e-9)


def test_an_export_says_which_values_are_near_the_cut(tmp_path):
    table = pd.read_csv(oddsmith.export(BOOM, out=tmp_path))
    assert table["error"].max() > 0.1
    ahead = table.query("turns == 1 and total > score_2 and chosen and error < 0.01")
    assert {*ahead["action"]} == {"stop"}
    assert table.query("turns == 0 and total < 10")["error"].max() < 1e-8


class Exploding(Rules):
    players, goal = 1, Goal("points")
    score = per_seat()

    def turn(self, me):
        while (face := self.roll(d6)) == 6:
            self.add(me, face)
        self.add(me, face)

    def add(self, me, points):
        self.score[me] += points

    def over(self):
        return True

    def payoff(self, seat):
        return self.score[seat]


def test_a_result_with_no_limit_is_proven_only_if_it_is_gained():
    class Gained(Exploding):
        def add(self, me, points):
            self.gain(points)

    for rules, kind in (Exploding, "estimated"), (Gained, "bounded"):
        found = oddsmith.solve(rules)
        assert found.values[0] == pytest.approx(4.2, abs=1e-9) and found.accuracy.kind == kind


@pytest.mark.parametrize("path", [TEAMS, DARE, BOXES, BOOM], ids=lambda path: path.stem)
def test_every_command_works_with_nothing_declared(path, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = iter(["hint", "roll", "go", "wild", "none", "bank", "3"] * 3 + ["quit"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    for command, *options in [
        ("check",),
        ("rules",),
        ("odds",),
        ("simulate", "--games", 200),
        ("export",),
        ("export", "--format", "drn"),
        ("chart", "--format", "csv"),
        ("chart", "--card", "--format", "md"),
        ("play", "--seed", 2, "--out", "game.txt"),
    ]:
        status, _, error = cli(command, path, *options)
        assert status == 0, (command, error)
    review = json.loads(cli("review", "game.txt", "--game", path, "--json")[1])
    assert sum(seat["decisions"] for seat in review["seats"]) > 0
    assert cli("report", path, "--format", "md")[0] == 0


def test_pictures_are_named_in_play_and_in_positions(cli, monkeypatch):
    answers = iter(["skull", "quit"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    assert "You roll skull, skull." in cli("play", DARE, "--seed", 1)[1]
    advice = oddsmith.advise(DARE, "bag=1,1 n=2 die=wild dice=Skull,gem")
    assert advice.position.endswith("die=WILD dice=gem,skull")
    assert advice.options[0].action == "keep gem"


def test_a_game_too_large_to_solve_is_checked_and_played(cli, tmp_path, monkeypatch):
    text = BOXES.read_text().replace("d4", "d6").replace(", 3", ", 5").replace("=4", "=20")
    (path := tmp_path / "large.py").write_text(text.replace("range(4)", "range(20)"))
    monkeypatch.setattr("oddsmith.solver.engine.graph.memory.MOST_EDGES", 10**7)
    assert "too large to go through" in oddsmith.check(path).notes[0]
    answers = (said for box in range(20) for said in ("none", "all", str(box)))
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    status, out, _ = cli("play", path, "--seed", 1)
    assert status == 0 and "no hints" in out and "The game is over." in out
