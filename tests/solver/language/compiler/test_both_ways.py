"""Seeded games, played as plain Python and by the compiled rules."""

import pytest

from oddsmith.solver.engine.model.symmetry import check_symmetry
from oddsmith.solver.language.machine.llvm import operations
from tests.conftest import ROOT
from tests.support.both_ways import play_both_ways
from tests.support.helpers import model_of
from tests.support.programs import program

FILES = [
    *(path for path in sorted((ROOT / "examples").glob("*.py")) if path.stem != "tour"),
    *sorted((ROOT / "tests" / "support" / "games").glob("*.py")),
]
SLOW = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(30, 600)]


def play(model, games):
    """Returns how many games met no fault."""
    found = [states for seed in range(games) if (states := play_both_ways(model, seed)) is not None]
    for states in found if model.has_symmetry else ():
        check_symmetry(model, states)
    return len(found)


@pytest.mark.parametrize("seed", [*range(30), *SLOW])
def test_a_generated_program(seed, tmp_path):
    (path := tmp_path / "generated.py").write_text(program(seed))
    play(model_of(str(path)), 8)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_game_file(path):
    assert play(model_of(str(path)), 5) == 5


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("pig", {"target": 30}),
        ("pig", {"players": 1, "target": 30}),
        ("halloween", {"players": 3}),
        ("skulduggery", {"spirit": 2, "players": 4, "advanced": True, "bust": "turn"}),
        ("skulduggery", {"spirit": 5, "players": 1}),
        ("saebel", {"ring": "1,2,skull,5,saber,3,4", "players": 3}),
        ("microbin", {"players": 3, "reroll_final": True}),
    ],
)
def test_a_built_in_game(game, settings):
    assert play(model_of(game, **settings), 5) == 5


def test_a_wrong_compiler_is_caught(monkeypatch, tmp_path):
    monkeypatch.setitem(operations._PLAIN, "and_", "or")
    monkeypatch.setattr("oddsmith.solver.engine.model.programs.once", lambda game, work, *_: work())
    text = (ROOT / "examples" / "pig.py").read_text().replace("+= face", "+= face & 6")
    (path := tmp_path / "masked.py").write_text(text)
    with pytest.raises(AssertionError):
        play(model_of(str(path)), 5)
