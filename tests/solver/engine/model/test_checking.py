"""A fault that is planted in the compiler is caught, and the answer is still CPython's."""

import time

import pytest

import oddsmith
from oddsmith.solver import games
from oddsmith.solver.engine.model import checking
from oddsmith.solver.engine.model.checking import check_program
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.machine.llvm import operations
from oddsmith.solver.language.replayer import guards
from oddsmith.solver.runtime.jit.compiling import Kernel
from tests.support.helpers import model_of

SMALL = """\
from oddsmith import Goal, Rules, d6

class Small(Rules):
    players, goal = 1, Goal("points")

    def turn(self, me):
        face = self.roll(d6)
        {line}

    def over(self):
        return True

    def payoff(self, seat):
        return {payoff}
"""
LARGE = """\
from oddsmith import Die, Goal, Rules, shared

D30 = Die(30)

class Large(Rules):
    players, goal = 1, Goal("points")
    played, last = shared(), shared()

    def turn(self, me):
        face = self.roll(D30)
        if self.played == 7 and face == 30 and self.last > 24:
            self.gain(face & self.last)
        self.played += 1
        self.last = face

    def over(self):
        return self.played == 9
"""


@pytest.fixture
def solved(tmp_path, monkeypatch):
    """Return a game's value, and why it is replayed. No check of an earlier run is trusted."""
    monkeypatch.setattr("oddsmith.solver.engine.model.programs.compile_folders", list)

    def solve(text):
        (path := tmp_path / "mine.py").write_text(text)
        value, replay = oddsmith.solve(path).values[0], model_of(str(path)).program.replay
        return value, replay and replay.how_to_compile()

    return solve


@pytest.mark.parametrize(
    ("table", "name", "wrong", "line", "value"),
    [
        (operations._PLAIN, "and_", "or", "self.gain(face & 6)", 3),
        (operations._COMPARISONS, "lt", "icmp sle", "self.gain(face < self.roll(d6))", 15 / 36),
        (operations._REAL, "real_truediv", "fmul", "self.gain(face / self.roll(d6))", 343 / 240),
        (operations._PLAIN, "xor", "or", "self.gain(self.choose(range(face ^ 7)))", 2.5),
        (
            operations._PLAIN,
            "or_",
            "and",
            "self.gain(len(self.roll(d6, face & 1 | face >> 2)))",
            5 / 6,
        ),
    ],
)
def test_a_wrong_operation(solved, monkeypatch, table, name, wrong, line, value):
    monkeypatch.setitem(table, name, wrong)
    found, why = solved(SMALL.format(line=line, payoff=0))
    assert found == pytest.approx(value, abs=1e-12)
    assert "do not do just what Python does" in why


def test_a_wrong_payoff(solved, monkeypatch):
    monkeypatch.setitem(operations._PLAIN, "xor", "and")
    text = SMALL.replace("    def turn", "    pot = shared()\n\n    def turn")
    text = text.replace("d6\n", "d6, shared\n", 1)
    found, why = solved(text.format(line="self.pot = face", payoff="self.pot ^ 1"))
    assert found == pytest.approx(21 / 6) and why


def test_a_wrong_line_that_a_large_game_seldom_reaches(solved, monkeypatch):
    monkeypatch.setitem(operations._PLAIN, "and_", "or")
    found, why = solved(LARGE)
    assert found == pytest.approx(sum(30 & last for last in range(25, 31)) / 900) and why


def test_a_right_compiler_is_left_alone(solved):
    assert not solved(LARGE)[1]


def test_a_wait_for_our_own_compiling_is_not_taken_for_a_loop_in_the_rules(solved, monkeypatch):
    compiled_for, waits = Kernel.compiled_for, [0.5]
    monkeypatch.setattr(checking, "GUARD", guard := guards._Guard())
    monkeypatch.setattr(guards, "LONGEST_MOVE", 0.2)

    def slowly(*arguments):
        for _ in range(50 * bool(guard._thread and waits and waits.pop())):
            time.sleep(0.01)
        return compiled_for(*arguments)

    monkeypatch.setattr(Kernel, "compiled_for", slowly)
    assert not solved(SMALL.format(line="self.gain(face)", payoff=0))[1]
    assert not waits


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("pig", {}),
        ("halloween", {"players": 3}),
        ("skulduggery", {"spirit": 2, "advanced": True}),
        ("saebel", {"ring": "1,2,skull,5,saber,3,4", "players": 3}),
        ("microbin", {"players": 3}),
    ],
)
def test_a_built_in_game_is_checked_too_and_passes(monkeypatch, game, settings):
    checked = []
    monkeypatch.setattr("oddsmith.solver.engine.model.programs.compile_folders", list)
    monkeypatch.setattr(checking, "check_program", lambda *own: checked.append(check_program(*own)))
    known = games.find(game)
    (setup,) = known.setups(known.settings.read(settings))
    assert not Model(known, setup.settings).program.replay and checked
