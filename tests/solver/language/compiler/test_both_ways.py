"""Seeded games, played as plain Python and by the compiled rules."""

import pytest

from oddsmith.solver.engine.model.symmetry import check_symmetry
from tests.conftest import ROOT
from tests.support.both_ways import play_both_ways
from tests.support.helpers import model_of
from tests.support.programs import program

LEFT_OUT = "tour", "heckmeck"
"""One is no game. The other's eight dice are rolled in batches, which these games do not follow."""
FILES = [
    *(path for path in sorted((ROOT / "examples").glob("*.py")) if path.stem not in LEFT_OUT),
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
def test_a_generated_program(seed, tmp_path, monkeypatch):
    is_awkward = seed % 3 == 2
    text = program(seed, with_collections=seed % 3 > 0, is_awkward=is_awkward)
    (path := tmp_path / "generated.py").write_text(text)
    # The product's own check would hide a wrong translation, by replaying the rules instead.
    monkeypatch.setattr("oddsmith.solver.engine.model.checking.check_program", lambda *_: None)
    model = model_of(str(path))
    assert is_awkward or not model.program.replay, model.program.replay.how_to_compile()
    play(model, 8)


OPEN_FILES = [path for path in FILES if path.stem not in ("dice_duel", "liars_dice")]


@pytest.mark.parametrize("path", OPEN_FILES, ids=lambda path: path.stem)
def test_a_game_file(path):
    assert play(model_of(str(path)), 2) == 2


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
