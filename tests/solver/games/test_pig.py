import pytest

import oddsmith
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.words.notation import write_position
from tests.support.helpers import model_of, play, read_typed

PIG = model_of("pig")


def after(position, *steps):
    return play(PIG, read_typed(PIG, position)[0], *steps)[0]


def test_holding_banks_the_total_and_a_1_loses_it():
    assert (
        write_position(PIG, after("", "roll", 6, "roll", 2, "hold", 5))
        == "seat=2 scores=8,0 total=5"
    )
    assert (
        write_position(PIG, after("scores=3,0", "roll", 6, "roll", 1, 4))
        == "seat=2 scores=3,0 total=4"
    )


def test_reaching_the_target_wins_at_once():
    assert PIG.moves(after("scores=90,0 total=7", "roll", 3))[0] == NOBODY


def test_a_turn_has_at_least_one_roll():
    assert [option.action for option in oddsmith.advise("pig").options] == ["roll"]


@pytest.mark.parametrize(
    ("total", "best"), [(21, "roll"), (22, "hold"), (27, "roll"), (28, "hold")]
)
def test_best_play_is_not_a_threshold(total, best):
    first = oddsmith.advise("pig", at=f"scores=41,49 total={total}")
    second = oddsmith.advise("pig", at=f"seat=2 scores=49,41 total={total}")
    assert first.options[0].action == best
    assert (second.seat, second.options) == (2, first.options)


def test_alone_fewer_turns_are_better():
    (roll,) = oddsmith.advise("pig", at="scores=98 total=0", players=1).options
    assert roll.value == pytest.approx(6 / 5, abs=1e-9)
    roll, hold = oddsmith.advise("pig", at="scores=96 total=2", players=1).options
    assert (hold.action, hold.value) == ("hold", pytest.approx(1 + 6 / 5, abs=1e-9))
    assert hold.loss == pytest.approx(hold.value - roll.value)


def test_a_score_that_play_cannot_reach_is_solved_from_there():
    unreachable = oddsmith.advise("pig", at="scores=1,1").options[0].value
    assert unreachable == pytest.approx(oddsmith.solve("pig", target=99).values[0], abs=1e-9)


def test_alone_with_a_coin_each_two_points_take_two_turns():
    """Holding and rolling tie here, which sends accelerated guesses far astray."""
    assert oddsmith.solve("pig", players=1, sides=2, target=200).values[0] == pytest.approx(
        200, abs=1e-9
    )
