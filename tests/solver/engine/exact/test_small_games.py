"""The engine on games small enough to work by hand."""

import numpy as np
import pytest

from oddsmith.solver.engine.exact.lookahead import look_ahead
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.play.listed.results import evaluate
from oddsmith.solver.play.strategies.named import choices_of
from oddsmith.solver.play.strategies.players import Player
from tests.support.helpers import simulated
from tests.support.table_game import TableModel, choose, end, roll, solve

WON, LOST, DRAWN = end(4, 0), end(0, 4), end(2, 2)


def first_choice(nodes, **settings):
    model = TableModel(nodes, **settings)
    graph, play = look_ahead(solve(model), model.opening()[None])
    return play.choice[graph.roots[0]]


def test_a_game_without_cycles_is_exact():
    solution = solve(TableModel([roll((1, 1), (2, 2)), WON, LOST]))
    assert (solution.accuracy.kind, solution.accuracy.error) == ("exact", 0)
    assert solution.opening.middle[0] == pytest.approx([1 / 3, 2 / 3], abs=1e-15)


def test_a_tiny_last_change_is_not_mistaken_for_an_answer():
    solution = solve(TableModel([roll((0, 4_000_000), (1, 1), (2, 1)), WON, LOST]))
    assert solution.opening.lower[0, 0] <= 0.5 <= solution.opening.upper[0, 0]
    assert abs(solution.opening.middle[0, 0] - 0.5) <= solution.accuracy.error < 1e-7


def test_of_equal_options_the_first_listed_wins():
    assert first_choice([choose(0, 1, 2), roll((3, 1), (4, 1)), DRAWN, WON, LOST]) == 0
    assert first_choice([choose(0, 2, 1), roll((3, 1), (4, 1)), DRAWN, WON, LOST]) == 0


@pytest.mark.parametrize("ending", [WON, DRAWN, LOST])
def test_a_tie_is_broken_toward_finishing(ending):
    assert first_choice([choose(0, 0, 1), ending]) == 1


def test_a_seat_does_not_rely_on_its_opponent_to_finish():
    assert first_choice([choose(0, 1, 2), choose(1, 2, 0), WON]) == 1


def test_a_trap_is_worth_nothing_to_anyone():
    solution = solve(TableModel([roll((1, 1), (2, 1)), roll((1, 1)), DRAWN]))
    assert solution.opening.middle[0] == pytest.approx([0.25, 0.25], abs=1e-12)


def test_a_forced_move_gets_no_node_unless_its_event_is_of_the_next_turn():
    nodes = [choose(0, 1, 3), roll((2, 1)), WON, LOST]
    assert len(whole_game(TableModel(nodes, checkpoints=0))) == 3
    nodes = [roll((1, 1), (3, 1)), choose(1, 2), WON, LOST]
    assert len(whole_game(TableModel(nodes, checkpoints=0))) == 4


def test_random_play_picks_each_option_equally_often():
    graph = whole_game(TableModel([choose(0, 1, 2, 2), WON, LOST]))
    profile = [choices_of(graph, Player("random"))] * 2
    assert evaluate(graph, profile).values == pytest.approx([1 / 3, 2 / 3], abs=1e-12)
    sample = simulated(graph, profile, 20_000, seed=1)
    assert abs(sample.means[0] - 1 / 3) < 2 * sample.errors[0] < 0.02


def test_the_seed_decides_a_simulation():
    graph = whole_game(TableModel([roll((1, 1), (2, 1)), WON, LOST]))
    profile = [graph.free_choice()] * 2
    first, again, other = (simulated(graph, profile, 5000, seed).means[0] for seed in (1, 1, 2))
    assert first == again != other


def test_a_simulated_game_that_never_ends_is_counted_as_that():
    graph = whole_game(TableModel([choose(0, 0, 1), WON]))
    assert simulated(graph, [np.zeros(len(graph), np.int16)] * 2, 3, seed=0).sums[2] == 3
