"""What a report tells a designer to change, checked by making the change."""

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.assessment.findings import verdicts
from oddsmith.analysis.assessment.findings.faults import is_clear
from oddsmith.analysis.results.answers import Answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver import games
from oddsmith.solver.engine.model.inside import turn_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.play.strategies.players import slipping
from oddsmith.solver.runtime.accuracy import EXACT
from oddsmith.solver.runtime.progress import listening

pytestmark = pytest.mark.usefixtures("no_other_tables")
RACE = """
from oddsmith import Rules, d6, per_seat, setting


class Race(Rules):
    players = setting(2, "how many play", low=2, high=2)
    target = setting({target}, "the score that wins", low=1, high=300)
    stroll = setting({stroll}, "what a walk gains", low=0, high={most})
    colour = setting(0, "of the box", low=0, high=1)

    score = per_seat()

    def turn(self, me):
        if self.choose("run", "walk") == "walk":
            self.score[me] += self.stroll
        else:
            self.score[me] += self.roll(d6)

    def over(self):
        return max(self.score) >= self.target
"""


@pytest.fixture
def no_other_tables(monkeypatch):
    monkeypatch.setattr(
        "oddsmith.analysis.assessment.findings.table_sizes.table_sizes", lambda _: None
    )


def race(folder, target=12, stroll=0, most=6):
    (folder / "race.py").write_text(RACE.format(target=target, stroll=stroll, most=most))
    return str(folder / "race.py")


def for_fault(report, kind):
    return next(one for one in report.prescriptions if one["fault"] == kind)


def test_an_unfair_game_gets_the_least_head_start_that_mends_it(tmp_path):
    report = oddsmith.report("pig", target=40, out=tmp_path, formats="md")
    found = for_fault(report, "unfair")

    def spread(start):
        wins = oddsmith.odds("pig", "win", at=f"scores=0,{start}", target=40).answers
        return abs(wins["seat-1"].value - wins["seat-2"].value)

    start = found["head_start"][1]
    assert found["mended"] and spread(start) < 0.02 < spread(start - 1)
    assert found["after"]["spread"] == pytest.approx(spread(start), abs=1e-8)
    assert found["after"]["length"] < found["before"]["length"]
    assert f"Give seat 2 a head start of {start} points." in report.verdict
    page = report.files[0].read_text()
    assert page.count("Accuracy") == 1 and "points without rolling on" not in page
    assert {*re.findall(r"head start of (\d+)", page)} == {str(start)}
    assert page.index("What to change") < page.index("Is it fair?")


def test_a_dead_mechanic_gets_the_fewest_steps_that_bring_it_to_life(tmp_path):
    game = race(tmp_path)
    report = oddsmith.report(game)
    found = for_fault(report, "dead")
    uses = [oddsmith.balance(game, stroll=n).choices()["use-walk"] for n in range(5)]
    least = next(n for n, use in enumerate(uses) if use >= 0.05)
    assert least > 1 and found["mended"] and found["changes"] == {"stroll": least}
    assert found["after"]["use-walk"] == pytest.approx(uses[least])
    assert any(
        "“walk” is dead" in line and f"change what a walk gains from 0 to {least}" in line
        for line in report.findings
    )

    steps = report.tables["sensitivity-steps"].set_index("settings")
    assert [*steps.index] == ["target=11", "target=13", "stroll=1"][: len(steps)]
    here, there = (oddsmith.balance(game, target=n) for n in (12, 13))
    for column, (measure, figure) in {
        "spread": ("fairness", "spread"),
        "length": ("length", "turns-mean"),
        "tension": ("tension", "comebacks"),
    }.items():
        change = there.measure(measure)[figure] - here.measure(measure)[figure]
        assert steps[column]["target=13"] == pytest.approx(change, abs=1e-7)
    change = here.skill()["random-result"] - there.skill()["random-result"]
    assert steps["skill"]["target=13"] == pytest.approx(change, abs=1e-7)


def test_what_cannot_be_mended_says_what_was_tried(tmp_path):
    report = oddsmith.report(race(tmp_path, stroll=0, most=0), out=tmp_path, formats="md")
    found = for_fault(report, "dead")
    assert not found["mended"] and "target=13" in found["tried"]
    assert "No setting was found" in report.verdict
    assert "no cure was found" in report.files[0].read_text()


def test_a_long_game_is_shortened_just_enough(monkeypatch, tmp_path):
    monkeypatch.setattr(verdicts, "LENGTH", replace(verdicts.LENGTH, limits=(5,)))
    found = for_fault(oddsmith.report(game := race(tmp_path, target=14)), "long")
    target = found["changes"]["target"]
    rolls = [oddsmith.balance(game, target=n).length()["rolls-mean"] for n in (target, target + 1)]
    assert rolls[0] <= 5 < rolls[1]


def test_findings_are_marked_by_whether_they_rest_on_the_reward_chart(monkeypatch):
    monkeypatch.setattr("oddsmith.analysis.assessment.findings.trials.MOST_LEVERS", 0)
    small = {"target": 3, "cancel_max": 0, "reroll_max": 0, "force": False}
    report = oddsmith.report("microbin", **small)
    marks = r"This (holds for all 6 charts|depends on the chart)"
    assert all(re.search(marks, line) for line in report.findings)
    table = report.tables["without-the-game-s-card-alternatives"]
    steep = table.set_index("chart").loc["steep"]
    value = oddsmith.solve("microbin", chart=steep["settings"].removeprefix("chart="), **small)
    assert steep["seat-1"] == pytest.approx(value.values[0], abs=1e-8)
    is_wide = (abs(table["length"] / table["length"][0] - 1) > 0.1).any()
    assert is_wide and "depends" in next(line for line in report.findings if "lasts" in line)


def test_a_championship_follows_from_its_matches():
    small = {"tokens": 2, "ring": "none"}
    found = oddsmith.balance("saebel", championship=True, **small).championship()
    at_once = oddsmith.odds("saebel", "win", at="points=0,0 seat=1", championship=True, **small)
    assert found["title-first-starter"] == pytest.approx(at_once.answers["seat-1"].value, abs=1e-8)
    turns = found.tables["turns"]
    assert turns["chance"].sum() == pytest.approx(1, abs=1e-6)
    assert turns["turns"] @ turns["chance"] == pytest.approx(found["title-turns-mean"], abs=1e-3)


def test_decisions_are_judged_by_their_best_two_options():
    choices = oddsmith.balance("skulduggery", target=6, spirit=1).choices()
    kinds = [choices[name] for name in ("close-calls", "obvious", "traps")]
    assert sum(kinds) == pytest.approx(1) and choices["obvious"] > choices["traps"] > 0
    for row in choices.tables["mistakes"].head(3).to_dict("records"):
        advice = oddsmith.advise("skulduggery", at=row["position"], target=6, spirit=1)
        assert advice.options[0].action == row["best"] and "=" not in row["in words"]


def test_a_banish_and_a_first_seat_can_be_made_worth_more():
    usual, paid = (oddsmith.balance("skulduggery", spirit=1, banish_gain=n) for n in (0, 2))
    assert paid.choices()["use-banish"] > 5 * usual.choices()["use-banish"]
    small = {"target": 3, "cancel_max": 0}
    typed = oddsmith.odds("microbin", "win", at="rerolls=3,2", **small).answers["seat-1"].value
    assert oddsmith.solve("microbin", first_rerolls=1, **small).values[0] == pytest.approx(typed)


@pytest.mark.slow
def test_a_change_that_withers_a_mechanic_is_named_but_not_prescribed():
    report = oddsmith.report("halloween")
    assert not for_fault(report, "unfair")["helps"] and "without harm" in report.verdict
    turned_down = for_fault(report, "unfair")["turned_down"]
    assert {"over": 1} in [one["changes"] for one in turned_down]
    assert "That was turned down, as it takes the use of stopping short down" in report.findings[0]
    usual, changed = (
        oddsmith.balance("halloween", **own) for own in ({}, turned_down[0]["changes"])
    )
    stops = [one.choices()["use-stopping-short"] for one in (usual, changed)]
    assert changed.fairness()["spread"] < 0.02 and stops[1] < stops[0] / 3


def test_two_settings_are_changed_where_neither_is_enough(monkeypatch, tmp_path):
    monkeypatch.setattr(verdicts, "LENGTH", replace(verdicts.LENGTH, limits=(3.5,)))
    game = race(tmp_path, target=9, stroll=0, most=0)
    text = Path(game).read_text().replace("low=1, high=300", "low=8, high=9")
    Path(game).write_text(text.replace("self.roll(d6)", "self.roll(d6) + self.colour"))
    rolls = {
        (target, colour): oddsmith.balance(game, target=target, colour=colour).length()
        for target in (8, 9)
        for colour in (0, 1)
    }
    assert [pair for pair, one in rolls.items() if one["rolls-mean"] < 3.5] == [(8, 1)]
    assert for_fault(oddsmith.report(game), "long")["changes"] == {"target": 8, "colour": 1}


def test_a_cure_that_makes_the_game_unfair_is_turned_down(tmp_path):
    game = Path(race(tmp_path, target=10))
    fair_until_walking_pays = """
    def setup(self):
        self.score[0] = 3 if self.stroll else 0

    def over(self):
        return self.seat == 0 and max"""
    game.write_text(
        game.read_text().replace(
            "\n    def over(self):\n        return max", fair_until_walking_pays
        )
    )
    report = oddsmith.report(game, out=tmp_path, formats="md")
    (found,) = report.prescriptions
    assert found["fault"] == "dead" and not found["helps"]
    assert found["turned_down"] and all("spread" in one["harms"] for one in found["turned_down"])
    assert "turned down, as it takes the gap between the seats up" in report.files[0].read_text()


GEAR = """
from oddsmith import Die, Rules, per_seat

GEAR = {{"rusty": Die([0, 1, 2, 3]), "sword": Die([1, 2, 3, 4]), "axe": Die([0, 0, 5, 5])}}
GEAR["twin"] = GEAR["sword"]


class Gear(Rules):
    score = per_seat()

    def turn(self, me):
        self.score[me] += self.roll(GEAR[self.choose{order}])

    def over(self):
        return self.seat == 0 and max(self.score) >= 9
"""


def test_no_finding_depends_on_the_order_of_options(tmp_path):
    reports = []
    for order in ("rusty", "sword", "twin", "axe"), ("twin", "axe", "sword", "rusty"):
        (file := tmp_path / f"{order[0]}.py").write_text(GEAR.format(order=order))
        reports.append(oddsmith.report(file))
    first, last = reports
    assert first.verdict == last.verdict and first.findings == last.findings
    assert [one["figure"] for one in first.prescriptions if one["fault"] == "dead"] == ["use-rusty"]
    for name in "length", "choices", "tension", "slips":
        one, other = ({n: own.measures[name][n] for n in own.measures[name]} for own in reports)
        assert one == pytest.approx(other, abs=1e-9)
    assert first.measures["choices"]["use-twin"] == first.measures["choices"]["use-sword"] > 0.3


def test_every_draw_is_in_the_figures_before_and_after_a_change(monkeypatch, empty_store):
    monkeypatch.setattr("oddsmith.analysis.analysts.dice._HEAVY_GAME", 0)
    every = DiceGame.setups

    def two_at_most(game, settings):
        some = every(game, settings)[:2]
        return [replace(one, chance=Fraction(1, len(some))) for one in some]

    # Each ring is compiled, and two show as much as all would.
    monkeypatch.setattr(DiceGame, "setups", two_at_most)
    report = oddsmith.report("saebel", tokens=2)
    assert "those of one draw" in " ".join(report._assessment.sensitivity.notes)
    found = for_fault(report, "unfair")
    assert found["before"]["spread"] == pytest.approx(report.measures["fairness"]["spread"])
    assert found["before"]["length"] == pytest.approx(report.measures["length"]["turns-mean"])
    (cure,) = (one for one in report._assessment.prescriptions if one.fault.kind == "unfair")
    game = games.find("saebel")
    afresh = cure.applied_to(analyst_for(game, game.settings.read({"tokens": 2})))
    assert cure.with_slips == pytest.approx(np.ptp(afresh.met(*[slipping(20)] * 2)[0]))


@pytest.fixture
def as_if_large(monkeypatch, empty_store):
    monkeypatch.setattr("oddsmith.analysis.analysts.dice._HEAVY_GAME", 0)
    monkeypatch.setattr("oddsmith.solver.engine.exact.solving._large_turn", turn_of)


def test_a_large_games_steps_are_simulated_and_say_so_but_its_cure_is_exact(as_if_large, tmp_path):
    game = race(tmp_path, stroll=1)
    report = oddsmith.report(game, out=tmp_path, formats="md")
    page, steps = report.files[0].read_text(), report._assessment.sensitivity.table
    assert re.search(r"[+−]\d\.\d+ ± 0\.0", page) and "A figure with ± is simulated" in page
    assert re.search(r"The length moves most if you .*, by simulation\.", page)
    assert not re.search(r"between the seats moves most if you [^.]*, by simulation", page)
    assert (steps["length error"] > 0).any() and "spread error" not in steps
    assert not any("colour" in one for one in steps["settings"])
    found = for_fault(report, "dead")
    changed = oddsmith.balance(game, **found["changes"])
    assert found["after"]["length"] == pytest.approx(changed.length()["turns-mean"], abs=1e-9)


@pytest.mark.parametrize("use, is_enough", [(0.011, False), (0.03, True), (0.949, False)])
def test_seeded_games_do_not_settle_a_use_that_is_near_a_limit(use, is_enough):
    rough = Measure("", {"use-walk": Answer(use, None, "chance", "", 0.001)}, {}, EXACT)
    assert is_clear(rough, rough) == is_enough
    assert not is_clear(replace(rough, figures={}), rough)


def test_seven_skulls_is_judged_by_its_match():
    small = {"coins": 4, "sides": 3}
    report, match = (
        oddsmith.report("seven-skulls", **small),
        oddsmith.balance("seven-skulls", goal="match", **small),
    )
    assert f"{match.length()['hands-mean']:.1f} hands" in report.verdict
    assert "match is" in report.verdict and "turns" not in report.verdict
    assert f"{match.fairness()['seat-1']:.1%}" in report.findings[0]


def test_a_report_says_how_players_who_slip_fare():
    report = oddsmith.report("pig", target=20)
    casual, mixed = (
        [
            oddsmith.odds("pig", "win", strategies=own, target=20).answers["seat-1"].value
            for own in line_ups
        ]
        for line_ups in (["slip-20"], ["slip-5,slip-20", "slip-20,slip-5"])
    )
    slips, better = report.measures["slips"], (mixed[0] + 1 - mixed[1]) / 2
    assert slips["slip-20-spread"] == pytest.approx(2 * casual[0] - 1, abs=1e-8)
    assert slips["better-player"] == pytest.approx(better, abs=1e-8)
    turns = oddsmith.odds("pig", "turns", strategies="slip-20", target=20).answers["mean"].value
    assert slips["slip-20-length"] == pytest.approx(turns, abs=1e-6)
    assert any(f"wins {better:.1%}" in line and "holds" in line for line in report.findings)


def test_a_trial_that_outgrows_its_budget_is_stopped_and_listed(monkeypatch, tmp_path, empty_store):
    monkeypatch.setattr("oddsmith.analysis.assessment.findings.budget._SMALL", 1)
    # So that only the solve can show how large the game has become.
    monkeypatch.setattr("oddsmith.analysis.analysts.dice.DiceAnalyst.rough_size", lambda _: 1)
    game, stages = Path(race(tmp_path, most=0)), []
    game.write_text(
        game.read_text().replace(">= self.target", ">= self.target + 900 * self.colour")
    )
    with listening(lambda stage, *_: stages.append(stage)):
        report = oddsmith.report(game)
    assert any("trying colour=1" in stage for stage in stages)
    assert "would take too long: change the colour of the box from 0 to 1" in " ".join(report.notes)
    assert max(entry.states or 0 for entry in oddsmith.cache()) < 100_000
