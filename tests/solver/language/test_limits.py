"""Rules that are very long or very large get an answer, or one line that says why not."""

import logging
from textwrap import indent

import pytest

import oddsmith
from oddsmith.solver.engine.generator import sizes
from tests.support.helpers import model_of

FILE = """\
from oddsmith import Die, Goal, Rules, d6, d10

class Mine(Rules):
    players, goal = 1, Goal("points")

    def over(self):
        return True

    def turn(self, me):
"""
HANDS = """\
hand = []
while sum(hand) < 14 and self.choose("stop", "take") == "take":
    hand.append(self.roll(d6))
self.gain(hand[0] + hand[-1] if hand else 0)"""


@pytest.fixture
def game(tmp_path):
    def write(body):
        (path := tmp_path / "mine.py").write_text(FILE + indent(body, " " * 8))
        return str(path)

    return write


def test_hundreds_of_elifs(game):
    cases = (f"elif face == {n}:\n    self.gain({n})\n" for n in range(2, 351))
    body = "face = self.roll(Die(350))\nif face == 1:\n    self.gain(1)\n" + "".join(cases)
    assert oddsmith.solve(game(body)).values[0] == pytest.approx(175.5)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("self.gain(self.choose(range(10**8)))", "1,024"),
        (
            "n = self.roll(d6)\nfor i in range(9000):\n    for j in range(9000):\n"
            "        n = (3 * n + i * j) % 1001\nself.gain(n)",
            "with no roll or choice in it",
        ),
    ],
)
def test_too_many_options_or_rounds(cli, game, body, words):
    status, out, error = cli("solve", game(body))
    assert (status, out) == (2, "") and words in error.splitlines()[-1]


def test_the_variable_that_multiplies_the_states_is_named(game):
    why = sizes.why_large(model_of(game(HANDS)))
    assert "multiplied by hand" in why and "a total or a count in place of a list" in why


def test_an_estimate_is_revised_once_it_is_passed(game, caplog):
    model = model_of(game(HANDS))
    model.announced = 4e6
    with caplog.at_level(logging.INFO, "oddsmith"):
        for states in 3.9e6, 4.1e6, 4.2e6, 13e6:
            sizes.revise(model, states)
    first, second = caplog.messages
    assert "over 4,100,000 so far" in first and "hand" in first
    assert second.endswith("over 13,000,000 so far.")


def test_a_solve_that_outgrows_its_estimate_says_how_many_states_fit(game, caplog, monkeypatch):
    model = model_of(game(HANDS))
    model.announced = 4e6
    monkeypatch.setattr(sizes, "spare_bytes", lambda: 8e9)
    with caplog.at_level(logging.INFO, "oddsmith"):
        sizes.revise(model, 5e6, needed=5e8)
    assert "over 5,000,000 so far, and there is room for about 80,000,000." in caplog.text


@pytest.mark.usefixtures("brief_fits")
def test_fitted_play_alone_is_said_to_get_at_least_so_much(cli, game):
    path = game(HANDS)
    fitted = oddsmith.solve(path, method="approximate")
    assert fitted.bound == "at least"
    assert fitted.values[0] <= oddsmith.solve(path).values[0] + 2 * fitted.accuracy.error
    assert "at least" in cli("solve", path, "--method", "approximate")[1]
