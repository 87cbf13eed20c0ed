"""Games solved a turn at a time, against the same games as one graph."""

import contextlib

import numpy as np
import pytest

import oddsmith
from oddsmith.solver.engine.exact import solving
from oddsmith.solver.engine.exact.by_turn import solve_by_turn, stages, sweeper
from oddsmith.solver.engine.exact.lookahead import chances_at
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.generator.contract import random_games
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.engine.model.inside import turn_of
from oddsmith.solver.engine.model.survey import sharing
from oddsmith.solver.engine.model.turn import Unsuited
from oddsmith.solver.store.items import Item
from tests.conftest import ROOT
from tests.support.helpers import model_of
from tests.support.programs import small_program

SHEET = """\
from oddsmith import Goal, Rules, d4, shared

class Sheet(Rules):
    players, goal = 1, Goal("points")
    filled = shared(length=4)
    upper = shared()

    def turn(self, me):
        kept = self.keep(self.roll(d4, 3))
        dice = kept + self.roll(d4, 3 - len(kept))
        box = self.choose(box for box in range(4) if not self.filled[box])
        self.filled[box] = 1
        self.gain((box + 1) * dice.count(box + 1) - 1)
        if self.upper < 5:
            self.upper = min(5, self.upper + dice.count(box + 1))
            self.gain(7 * (self.upper == 5))

    def over(self):
        return all(self.filled)
"""
RACE = """\
from oddsmith import Rules, d4, per_seat

class Race(Rules):
    score = per_seat()

    def turn(self, me):
        {}

    def over(self):
        return max(self.score) >= 6
"""
SEEDS = [1, 4, 5, 7, 8, 9, 10, 11, 12, 14, 20, 23, 24, 26, 33]
"""With shared, opposed and mixed interests, teams, gains, gates and cycles among them."""


def written(tmp_path, text, name="game.py"):
    (path := tmp_path / name).write_text(text)
    return model_of(str(path))


def solved_both_ways(model):
    found, whole = solve_by_turn(model, turn_of(model)), solving.solve_graph(whole_game(model))
    tables = np.ascontiguousarray(model.codec.unpack(found.keys).T)
    assert np.abs(found.bounds.middle - chances_at(whole, tables)).max() < 1e-10
    assert (found.opening.lower <= whole.opening.upper + 1e-14).all()
    assert (found.opening.upper >= whole.opening.lower - 1e-14).all()
    assert (found.interests, found.accuracy) == (whole.interests, whole.accuracy)
    # No table is solved that play cannot reach.
    assert len(np.setdiff1d(found.keys, whole.keys)) <= 1
    return found


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("pig", {"target": 30}),
        ("halloween", {"players": 1}),
        ("halloween", {"rounds": 2}),
        ("halloween", {"players": 3, "rounds": 2, "target": 6, "pay": (1, 3, 5)}),
        ("microbin", {"target": 3, "reroll_max": 1, "cancel_max": 1}),
        (str(ROOT / "examples" / "farkle.py"), {"target": 400}),
    ],
)
def test_a_game_both_ways(game, settings):
    solved_both_ways(model_of(game, **settings))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_program_both_ways(seed, tmp_path):
    model = written(tmp_path, small_program(seed))
    model.limits = model.limits * 8
    solved_both_ways(model)


def test_a_score_sheet_is_no_part_of_the_graph(tmp_path):
    model = written(tmp_path, SHEET)
    assert turn_of(model).gate and turn_of(model).outer[0, -5:].tolist() == [True] * 4 + [False]
    solved_both_ways(model)


def test_threads_change_no_bit(monkeypatch):
    model, found = model_of("microbin", target=3, reroll_max=1), []
    for threads in 1, 3:
        for module in "exact.by_turn.sweeper", "generator.turns.tables":
            monkeypatch.setattr(
                f"oddsmith.solver.engine.{module}.thread_count", lambda n=threads: n
            )
        found.append(solve_by_turn(model, turn_of(model)))
    assert np.array_equal(found[0].keys, found[1].keys)
    assert np.array_equal(found[0].bounds.upper, found[1].bounds.upper)


def test_narrow_blocks_give_the_bits_of_wide_ones(monkeypatch):
    model, found = model_of("microbin", target=3, reroll_max=1), []
    for worth_wide in 0, np.inf:
        monkeypatch.setattr(sweeper, "_WORTH_WIDE", worth_wide)
        found.append(solve_by_turn(model, turn_of(model)).bounds.upper)
    assert np.array_equal(*found)


def test_a_certain_result_stays_certain():
    model = model_of("halloween", rounds=2)
    bounds = solve_by_turn(model, turn_of(model)).bounds
    assert (bounds.upper == 0).any() and (bounds.lower == 1).any()


@pytest.mark.parametrize(
    "turn",
    [
        # Whoever rolls first loses ground, so both wait.
        "if self.choose('wait', 'roll') == 'roll': self.score[1 - me] += self.roll(d4)",
        # The turn itself has a cycle.
        "while (face := self.roll(d4)) == 4: pass\n        self.score[me] += face",
        # A score has no floor.
        "self.score[me] += 2 * self.choose(1, 2) * (self.roll(d4) > 1) - 1",
    ],
)
def test_what_plain_sweeps_cannot_prove_is_left_to_the_whole_graph(turn, tmp_path, monkeypatch):
    model = written(tmp_path, RACE.format(turn))
    with pytest.raises(Unsuited):
        solve_by_turn(model, turn_of(model))
    usual = solving.solve(model)
    monkeypatch.setattr(solving, "_large_turn", lambda model: turn_of(model))
    assert solving.solve(model).opening.middle == pytest.approx(usual.opening.middle, abs=1e-9)


@pytest.mark.parametrize(
    "turn",
    [
        "face = self.roll(d4)\n        self.score[me] += 1 + face // (9 - sum(self.score))",
        "self.roll(d4)\n        self.score[me] += self.choose(1, 4 // (5 - self.score[me]))",
    ],
    ids=["in an exit", "inside"],
)
def test_a_fault_is_told_in_the_designers_terms(turn, tmp_path):
    model = written(tmp_path, RACE.format(turn))
    # Its survey would meet the fault first.
    sound = written(tmp_path, RACE.format(turn.replace("//", "+ 0 *")), "sound.py")
    model.surveyed = sound.surveyed
    turn_of(model).inside.surveyed = turn_of(sound).inside.surveyed
    model._estimate = sound._estimate
    with pytest.raises(oddsmith.OddsmithError, match=r"line 8.*(zero|by 0)"):
        solve_by_turn(model, turn_of(model))


def test_fewest_turns(tmp_path):
    turn = "gained = 3 * (self.roll(d4) > 2) if self.choose(0, 1) else self.roll(d4) // 2"
    text = RACE.format(f"{turn}\n        self.score[me] += gained").replace(
        "Rules, ", "Goal, Rules, "
    )
    alone = "    players, goal = 1, Goal('turns', fewest=0)\n    score ="
    assert solved_both_ways(written(tmp_path, text.replace("    score =", alone))).accuracy.margin


def test_only_a_turn_that_many_tables_share_is_split():
    assert not solving.shared_turn(model_of("saebel", ring="1,2,skull,5,saber,3,4", tokens=12))
    assert not solving.shared_turn(model_of("pig", target=20))
    assert solving.shared_turn(model_of("pig"))
    # A few long games hardly ever meet in a table.
    assert sharing(model_of(str(ROOT / "examples" / "farkle.py"), target=10_000)) > 10


@pytest.mark.long
def test_yatzy_has_its_published_value(empty_store):
    found = oddsmith.solve(ROOT / "examples" / "yatzy.py")
    assert found.values[0] == pytest.approx(248.4399893779, abs=1e-9)


@pytest.mark.parametrize(
    ("game", "settings", "at"),
    [
        ("microbin", {"target": 3, "reroll_max": 1}, "seat=2 scores=1,0 covered=2,5 roll=5"),
        ("saebel", {"ring": "none", "tokens": 3}, "seat=2 hands=ab,ab islands=-,a,-,-,- roll=3"),
    ],
)
def test_odds_are_the_same_from_either_solution(game, settings, at, empty_store, monkeypatch):
    """The whole graph has checkpoints within a turn, which a solve by turns does not keep."""
    found = []
    for turn in lambda model: None, lambda model: turn_of(model):
        monkeypatch.setattr(solving, "_large_turn", turn)
        oddsmith.cache(clear=True)
        odds = oddsmith.odds(game, "win", at, strategies=["random", "optimal"], **settings)
        found.append(odds.answers["win"].value)
    assert found[0] == pytest.approx(found[1], abs=1e-9)


def test_a_solve_that_was_stopped_goes_on_to_the_same_bits(empty_store, monkeypatch, tmp_path):
    monkeypatch.setattr(stages, "_SLOTS_A_STAGE", 800)
    monkeypatch.setattr(Savepoint, "is_due", True)
    for model in model_of("pig", target=30), written(tmp_path, SHEET):
        whole, offers = solve_by_turn(model, turn_of(model)), []
        item = Item(model.game.name, model.settings, "", "unfinished solve")

        class Stopping(Savepoint):
            def offer(self, arrays, offers=offers):
                super().offer(arrays)
                offers.append((len(arrays), int(arrays["ended"])))
                raise KeyboardInterrupt

        found = None
        while found is None:
            with contextlib.suppress(KeyboardInterrupt):
                found = solve_by_turn(model, turn_of(model), Stopping(item))
        # Each try did one stage, and no stage was done twice.
        assert len(offers) == len(set(offers)) > 10
        assert np.array_equal(found.bounds.upper, whole.bounds.upper)
        assert np.array_equal(found.bounds.lower, whole.bounds.lower)


@pytest.mark.parametrize(
    "settings",
    [
        {"players": 4, "rounds": 2, "target": 3, "pay": (1, 2, 4), "over": 1},
        {"players": 3, "rounds": 3, "target": 5, "pay": (3, 0, 9), "under": 4, "over": 0},
        {"players": 3, "rounds": 2},
    ],
)
def test_merging_the_scores_of_hopeless_players_changes_no_value(settings, monkeypatch):
    monkeypatch.setattr("oddsmith.solver.engine.model.model._WORTH_MERGING", 0)
    model = model_of("halloween", **settings)
    merged = type(model).to_solve.func(model)
    plain, found = (solve_by_turn(one, turn_of(model)) for one in (model, merged))
    assert len(found.keys) < 0.8 * len(plain.keys)
    states = np.vstack([*random_games(model, 40)])
    assert chances_at(found, states) == pytest.approx(chances_at(plain, states), abs=1e-12)


@pytest.mark.long
def test_halloween_for_four_is_solved_exactly_by_default(empty_store):
    found = oddsmith.solve("halloween", players=4)
    played = oddsmith.simulate("halloween", players=4, games=20_000)
    assert (found.method, found.accuracy.kind) == ("exact", "exact")
    assert played.values == pytest.approx(found.values, abs=2 * played.accuracy.margin)


def test_turns_that_meet_in_a_small_graph_are_shared_even_by_few_tables():
    assert solving.solve(model_of("microbin", target=3)).is_by_turn
