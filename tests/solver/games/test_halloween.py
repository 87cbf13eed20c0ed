import pytest

import oddsmith
from oddsmith.solver.play.words.notation import write_position
from tests.support.helpers import model_of, play

GAME = model_of("halloween")


@pytest.mark.parametrize(
    ("steps", "score"),
    [
        (["roll 3", 3 + 3 + 5, "stop"], 7),
        (["roll 2", 4 + 6, "roll 1", 3], 7),
        (["roll 2", 1 + 2, "roll 3", 3 + 5 + 6], 6),
        (["roll 1", 1, "stop"], -10),
    ],
    ids=["rulebook 1", "rulebook 2", "rulebook 3", "a turn can score below 0"],
)
def test_a_turns_score(steps, score):
    state, _ = play(GAME, GAME.opening(), *steps)
    assert write_position(GAME, state) == f"round=1 seat=2 scores={score},0 total=0"


def values(at, **settings):
    return {o.action: o.value for o in oddsmith.advise("halloween", at=at, **settings).options}


def test_a_turn_has_at_least_one_roll():
    assert set(values("")) == {"roll 1", "roll 2", "roll 3"}


def test_the_last_roll_by_hand():
    # Stopping ends on 15 + 5 - 1. One die gives 22, less 0, 2, 4, 6, 8 or 10.
    last = values("round=3 seat=2 scores=20,15 total=12 pumpkins=5")
    assert last["stop"] == 0
    assert last["roll 1"] == pytest.approx((1 + 0.5) / 6, abs=1e-14)


def test_three_who_tie_take_a_third_each():
    tied = values("seat=3 scores=4,4,0 total=12 pumpkins=5", players=3, rounds=1)
    assert tied["stop"] == pytest.approx(1 / 3)


def test_alone_the_value_counts_the_pumpkins_already_won():
    assert values("round=3 scores=17 total=12 pumpkins=9", players=1)["stop"] == 25


def test_a_head_start_beyond_any_real_game_is_solved_from_there():
    assert values("scores=400,0")["roll 1"] == pytest.approx(1, abs=1e-12)
