"""The values of games with secrets, against a linear program and against OpenSpiel."""

from pathlib import Path

import pyspiel
import pytest

import oddsmith
from tests.support.secrets import oddities
from tests.support.secrets.bid_and_roll import BidAndRoll
from tests.support.secrets.kuhn import Kuhn
from tests.support.secrets.leduc import Leduc
from tests.support.secrets_oracle import value_of

LIARS_DICE = str(Path(__file__).parents[3] / "examples/liars_dice.py")


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        (oddities.SealedBids, {}),
        (oddities.HigherShown, {}),
        (oddities.TellingOptions, {}),
        (oddities.TellingPlace, {}),
        (oddities.SecretKeep, {}),
        (oddities.OpenFirst, {}),
        (oddities.Alone, {}),
        (oddities.Rounds, {}),
        (oddities.Stalling, {}),
        (oddities.Stalling, {"edge": -1}),
        (oddities.BidThenPig, {"target": 4}),
    ],
)
def test_a_value_against_a_linear_program_over_every_way_to_play(game, settings):
    found = oddsmith.solve(game, tolerance=1e-7, **settings)
    assert found.accuracy.error <= 1e-7
    assert found.values[0] == pytest.approx(value_of(game, **settings), abs=1e-7)


def test_a_showdown_is_only_a_quicker_way_to_compare_hands():
    plain, quick = (
        oddsmith.solve(game, tolerance=1e-7).values[0]
        for game in (oddities.TwoRounds, oddities.TwoRoundsShownDown)
    )
    assert quick == pytest.approx(plain, abs=2e-7)


@pytest.mark.slow
def test_two_rounds_of_poker_against_a_linear_program():
    found = oddsmith.solve(oddities.TwoRounds, tolerance=1e-7)
    assert found.values[0] == pytest.approx(value_of(oddities.TwoRounds), abs=1e-7)


@pytest.mark.parametrize(
    ("settings", "value"),
    [
        ({}, 4 / 9),
        ({"wild": True}, 160 / 327),
        ({"sides": 3}, 4 / 9),
        ({"sides": 2, "dice": 2}, 17 / 32),
    ],
)
def test_liars_dice_is_within_its_error_of_the_known_value(settings, value):
    found = oddsmith.solve(LIARS_DICE, **settings)
    assert abs(found.values[0] - value) <= found.accuracy.error + 1e-12 <= 1e-4


@pytest.mark.parametrize(
    ("game", "settings", "theirs", "steps", "as_ours"),
    [
        (Kuhn, {}, "kuhn_poker", 2000, float),
        (Leduc, {}, "leduc_poker(suit_isomorphism=True)", 400, float),
        # In theirs the highest face is wild, and not the lowest.
        ("sixes wild", {"sides": 4}, "liars_dice(dice_sides=4)", 300, lambda won: (1 + won) / 2),
    ],
)
def test_against_openspiels_own_game(game, settings, theirs, steps, as_ours, tmp_path):
    if game == "sixes wild":
        game = tmp_path / "sixes_wild.py"
        rules = Path(LIARS_DICE).read_text()
        game.write_text(rules.replace("(self.wild and one == 1)", "one == self.sides"))
    other = pyspiel.load_game(theirs)
    solver = pyspiel.CFRPlusSolver(other)
    for _ in range(steps):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value = pyspiel.expected_returns(other.new_initial_state(), policy, -1, True)[0]
    error = pyspiel.nash_conv(other, policy)
    assert error < 5e-3
    found = oddsmith.solve(game, tolerance=1e-6, **settings)
    assert found.values[0] == pytest.approx(as_ours(value), abs=error + 1e-6)


def test_a_turn_may_go_on_for_ever_once_its_secrets_are_shown():
    whole, split = (oddsmith.solve(BidAndRoll, in_one_turn=one) for one in (True, False))
    assert whole.values == pytest.approx(split.values, abs=1e-8)
