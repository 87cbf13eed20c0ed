"""Games whose turn is listed for each table, against the same games as one graph."""

import numpy as np
import pytest

import oddsmith
from oddsmith.solver.engine.exact import forecast, solving
from oddsmith.solver.engine.exact.by_turn import solve_by_own_turns
from oddsmith.solver.engine.exact.lookahead import chances_at
from oddsmith.solver.engine.exact.tails import make_way_for, wider_graphs
from oddsmith.solver.engine.generator.turns import own_turns
from oddsmith.solver.engine.model.codec import WIDE
from oddsmith.solver.engine.model.turn import Unsuited
from tests.conftest import ROOT
from tests.solver.engine.exact.test_by_turn import RACE, SEEDS, SHEET, written
from tests.support.helpers import model_of
from tests.support.programs import small_program

ROWS = """\
from oddsmith import Goal, Rules, d4, shared

class Rows(Rules):
    players, goal = 1, Goal("points")
    passed, misses = shared([0, 0]), shared()

    def may_cross(self, boxes):
        options = [row for row in (0, 1) if self.passed[row] < boxes[row]]
        row = self.choose([-1, *options])
        if row >= 0:
            self.passed[row] = boxes[row]
            self.gain(1 + row)
        return row >= 0

    def turn(self, me):
        a, b, c = self.roll(d4), self.roll(d4), self.roll(d4)
        first = self.may_cross((a, 5 - a))
        second = self.may_cross((b, c))
        self.misses += not (first or second)

    def over(self):
        return self.misses == 3
"""


def solved_both_ways(model):
    found, whole = solve_by_own_turns(model), solving.solve_graph(next(wider_graphs(model)))
    tables = np.ascontiguousarray(model.codec.unpack(found.keys).T)
    assert np.abs(found.bounds.middle - chances_at(whole, tables)).max() < 1e-10
    assert np.abs(found.opening.middle - whole.opening.middle).max() < 1e-10
    assert (found.interests, found.accuracy) == (whole.interests, whole.accuracy)
    return found


@pytest.fixture
def every_turn_is_listed_by_itself(empty_store, monkeypatch):
    monkeypatch.setattr(solving, "_large_turn", lambda model: None)
    monkeypatch.setattr(solving, "_LONG_TURN", 0)
    monkeypatch.setattr(solving, "_WORTH_UNROLLING", 0)


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("pig", {"target": 30}),
        ("halloween", {"players": 3, "rounds": 2, "target": 6, "pay": (1, 3, 5)}),
        ("microbin", {"target": 3, "reroll_max": 1, "cancel_max": 1}),
        (str(ROOT / "examples" / "ur.py"), {"pieces": 2}),
        (str(ROOT / "examples" / "shut_the_box.py"), {}),
        (str(ROOT / "benchmarks" / "games" / "climbing.py"), {"height": 1, "need": 3}),
    ],
)
def test_a_game_both_ways(game, settings, monkeypatch):
    monkeypatch.setattr(own_turns, "_ENOUGH_TO_JUDGE", np.inf)
    solved_both_ways(model_of(game, **settings))


@pytest.mark.parametrize("text", [ROWS, SHEET, *map(small_program, SEEDS)], ids=lambda _: "")
def test_a_program_both_ways(text, tmp_path):
    model = written(tmp_path, text)
    model.limits = model.limits * 8
    solved_both_ways(model)


def test_tables_too_wide_for_a_key(tmp_path):
    text = ROWS.replace("    def may_cross", "    marks = shared([0] * 4)\n\n    def may_cross")
    marking = "self.marks[row] = self.marks[row + 2] = boxes[row] * 100_003 + 1"
    model = written(tmp_path, text.replace("self.gain(1 + row)", f"self.gain(1 + row); {marking}"))
    assert solved_both_ways(model).keys.max() >= WIDE


def test_tables_whose_turns_go_alike_share_a_graph(tmp_path):
    tables = own_turns.tables_with_own_turns(written(tmp_path, ROWS), make_way_for)
    assert 3 * len(tables.turns.slots) <= len(tables.copies.graph)


def test_neither_threads_nor_room_change_a_bit(monkeypatch):
    model, found = model_of("microbin", target=3, reroll_max=1, cancel_max=1), []
    monkeypatch.setattr(own_turns, "_STATES_A_PIECE", 2)
    for threads, room in (1, 2**12), (3, 2**6):
        monkeypatch.setattr("oddsmith.solver.runtime.progress.thread_count", lambda n=threads: n)
        monkeypatch.setattr(own_turns, "_FIRST_ROOM", room)
        found.append(solve_by_own_turns(model))
    assert np.array_equal(found[0].keys, found[1].keys)
    assert np.array_equal(found[0].bounds.upper, found[1].bounds.upper)


@pytest.mark.parametrize(
    "turn",
    [
        "n = 1\nwhile self.roll(d4) > 2:\n    n = 3 - n\nself.score[me] += n",
        "n = 1\nwhile self.roll(d4) > 3:\n    n += 1\nself.score[me] += n",
        "self.score[me] += self.choose(0, 1) * (self.roll(d4) - 2) * (self.score[me] > 0)",
    ],
    ids=["a cycle in a turn", "an endless tail", "no end"],
)
def test_what_cannot_be_proven_so_is_left_to_the_whole_graph(turn, tmp_path):
    text = RACE.format(turn.replace("\n", "\n        ")).replace("per_seat()", "per_seat(1)")
    with pytest.raises(Unsuited):
        solve_by_own_turns(written(tmp_path, text))


def test_turns_that_share_no_graph_are_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(own_turns, "_ENOUGH_TO_JUDGE", 10)
    with pytest.raises(Unsuited):
        solve_by_own_turns(written(tmp_path, ROWS))


def test_a_fault_is_told_in_the_designers_terms(tmp_path, every_turn_is_listed_by_itself):
    model = written(tmp_path, ROWS.replace("1 + row", "6 // (sum(self.passed) + self.misses - 9)"))
    vars(model)["surveyed"] = written(tmp_path, ROWS, "sound.py").surveyed
    model._estimate = written(tmp_path, ROWS, "sound.py")._estimate
    with pytest.raises(oddsmith.OddsmithError, match="divides by zero"):
        solving.solve(model)


def test_every_question_is_answered_from_such_a_solution(tmp_path, request):
    (game := tmp_path / "rows.py").write_text(ROWS)

    def answers():
        oddsmith.cache(clear=True)
        solved = oddsmith.solve(game)
        advice = oddsmith.advise(game, "passed=1,2 misses=1 a=2 b=3 c=4")
        length = oddsmith.balance(game).length()["turns-mean"]
        return solved.states, [solved.values[0], length, *(one.value for one in advice.options)]

    request.getfixturevalue("empty_store")
    states, listed = answers()
    request.getfixturevalue("every_turn_is_listed_by_itself")
    other_states, own = answers()
    assert own == pytest.approx(listed, abs=1e-10) and states != other_states


def test_the_forecast_goes_by_tables(tmp_path, monkeypatch, every_turn_is_listed_by_itself):
    monkeypatch.setattr("oddsmith.solver.engine.model.survey.WORTH_KNOWING", 0)
    model = written(tmp_path, ROWS)
    assert 0 < forecast.forecast([model]).bytes < forecast.as_one_graph([model]).bytes / 4


@pytest.mark.long
def test_a_sheet_of_two_rows_has_the_value_of_its_whole_graph(monkeypatch):
    model = model_of(str(ROOT / "benchmarks" / "games" / "two_rows.py"))
    whole = solving.solve_graph(next(wider_graphs(model)))
    monkeypatch.setattr(solving, "_as_one_graph", None)
    assert solving.solve(model).opening.middle == pytest.approx(whole.opening.middle, abs=1e-11)
    assert f"{whole.opening.middle[0, 0]:.9f}" == "25.845849199"
