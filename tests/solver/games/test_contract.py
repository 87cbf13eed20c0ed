"""What every registered game must do. A new game is tested here under its default settings."""

import numpy as np
import pytest

from oddsmith.solver import games
from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.lookahead import look_ahead
from oddsmith.solver.engine.exact.optimal import Interests, secures
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.engine.graph.components import cut_at_checkpoints
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.language.rules.moves import CHANCE, FIRST_FIELD, NOBODY
from oddsmith.solver.play.listed.occupancy import occupancy
from oddsmith.solver.play.words.notation import write_position
from tests.support.helpers import OPEN_GAMES, model_of, read_typed, simulated, solved

pytestmark = pytest.mark.long

OTHER_SETTINGS = [
    ("pig", {"players": 1}),
    ("pig", {"target": 25, "sides": 4}),
    ("halloween", {"players": 1}),
    ("halloween", {"rounds": 2, "target": 9, "pay": "1,4,6", "under": 2, "over": 1}),
    pytest.param(("halloween", {"players": 3, "rounds": 1}), marks=pytest.mark.slow),
    ("skulduggery", {"spirit": 4, "advanced": True, "bust": "turn"}),
    ("skulduggery", {"spirit": 1, "players": 1}),
    ("skulduggery", {"spirit": 4, "players": 1, "spectre_banish": "any", "advanced": True}),
    ("skulduggery", {"spirit": 1, "players": 1, "bust": "turn", "target": 8, "points": "2,3,5"}),
    ("skulduggery", {"spirit": 1, "players": 3, "target": 5, "points": "1,2,4"}),
    ("skulduggery", {"spirit": 4, "players": 4, "target": 3, "points": "1,2,3"}),
    ("saebel", {"ring": "none", "tokens": 4}),
    ("saebel", {"ring": "1,2,skull,5,saber,3,4", "tokens": 3}),
    ("saebel", {"ring": "1,skull,saber,2,3,4,5", "tokens": 2, "players": 3}),
    pytest.param(
        ("saebel", {"ring": "1,skull,saber,2,3,4,5", "tokens": 2, "players": 4}),
        marks=pytest.mark.slow,
    ),
    ("halloween", {"players": 4, "rounds": 1, "target": 2, "over": 0, "pay": "1,2,3"}),
    (
        "microbin",
        {"players": 3, "target": 2, "reroll_max": 0, "cancel_max": 0, "chart": "9:1:0,21:0:0"},
    ),
    ("microbin", {"target": 3, "reroll_max": 1, "cancel_max": 1}),
    ("microbin", {"target": 2, "reroll_max": 2, "cancel_max": 0, "reroll_final": True}),
    ("microbin", {"target": 4, "reroll_max": 0, "force": False, "chart": "0:0:2,8:1:1,21:0:1"}),
]
SLOW_BY_DEFAULT = dict.fromkeys(["microbin", "halloween"], pytest.mark.slow)
CASES = [
    *(pytest.param((name, {}), marks=SLOW_BY_DEFAULT.get(name, ())) for name in OPEN_GAMES),
    *OTHER_SETTINGS,
]
LARGEST_TO_UNFOLD = 500_000


@pytest.fixture(scope="module", params=CASES, ids=str)
def case(request):
    name, settings = request.param
    game = games.find(name)
    setup = game.setups(game.settings.read(settings))[0]
    return solved(model_of(game, **setup.settings))


def sample(graph, nodes, size=400):
    nodes = np.random.default_rng(0).choice(nodes, min(size, len(nodes)), replace=False)
    return nodes, np.ascontiguousarray(graph.model.codec.unpack(graph.keys[nodes]).T)


def canonical(model, state):
    form = state.copy()
    return model.canonicalise(model.rules, form), form[FIRST_FIELD:].tolist()


def test_weights_are_positive_and_states_come_back_from_their_keys(case):
    _, graph, _ = case
    model = graph.model
    for state in sample(graph, np.arange(len(graph)))[1]:
        mover, moves = model.moves(state)
        assert (mover == NOBODY) == (not moves)
        assert mover == CHANCE or len({move.label for move in moves}) == len(moves)
        for move in moves:
            assert move.weight > 0
            form = model.canonical(move.state[None])[0].T
            assert (model.codec.unpack(model.codec.pack(form)) == form).all()


def test_positions_round_trip_through_their_notation(case):
    _, graph, _ = case
    model = graph.model
    for state in sample(graph, np.flatnonzero(graph.links.mover >= 0))[1]:
        # A step further on, the seats are no longer those of the canonical form.
        following = [move.state for move in model.moves(state)[1]]
        for position in (state, *(s for s in following if model.moves(s)[0] >= 0)):
            text = write_position(model, position)
            typed, understood = read_typed(model, text)
            read = model.settled(typed)[0]
            assert canonical(model, read) == canonical(model, position), text
            assert write_position(model, read) == text
            assert read_typed(model, understood)[0].tolist() == typed.tolist(), understood


def test_the_canonical_form_keeps_the_options_and_their_order(case):
    _, graph, _ = case
    model = graph.model
    for state in sample(graph, np.arange(len(graph)), 150)[1]:
        for raw in (move.state for move in model.moves(state)[1][:6]):
            form = raw.copy()
            model.canonicalise(model.rules, form)
            if model.moves(raw)[0] >= 0:
                ours, theirs = (model.moves(one)[1] for one in (raw, form))
                assert [canonical(model, move.state)[1] for move in ours] == [
                    canonical(model, move.state)[1] for move in theirs
                ]


def test_shares_of_the_win_sum_to_one(case):
    solution, graph, _ = case
    model = graph.model
    paid = graph.payoffs(graph.leaves)
    if model.goal == WIN and model.seats > 1:
        assert paid.sum(axis=1) == pytest.approx(1, abs=1e-15)
        assert np.abs(solution.bounds.middle.sum(axis=1) - 1).max() < 1e-9
    assert model.goal != WIN or ((paid >= 0) & (paid <= 1)).all()


def test_best_play_ends_and_every_cycle_passes_a_checkpoint(case):
    _, graph, play = case
    assert graph.can_end(play.choice).all()
    assert len(cut_at_checkpoints(graph)[0].cycles) == 0


def test_simulation_agrees_with_the_solved_values_and_visits(case):
    solution, graph, play = case
    seats = graph.model.seats
    result = simulated(graph, [play.choice] * seats, games=30_000, seed=1)
    crossed, events = occupancy(graph, play.choice).crossed, range(len(graph.model.events))
    expected = [*solution.opening.middle[0], 0, *(crossed @ graph.kinds.has(n) for n in events)]
    # Twice the 95% interval is four standard errors.
    assert (np.abs(result.means - expected) < 2 * result.errors).all()


def test_lookahead_gives_the_frozen_strategy(case):
    solution, graph, play = case
    nodes, states = sample(graph, graph.decisions)
    ahead, advised = look_ahead(solution, states)
    assert advised.choice[ahead.roots].tolist() == play.choice[nodes].tolist()
    assert advised.bounds[ahead.roots].middle == pytest.approx(play.bounds[nodes].middle, abs=1e-12)


def test_the_canonical_form_changes_no_value(case):
    solution, graph, _ = case
    if len(graph) > LARGEST_TO_UNFOLD:
        pytest.skip("the game's smaller cases cover this")
    unfolded = solve(graph.model.without_symmetry())
    # Where there are several equilibria, another order of sweeps may end on another.
    room = 1e-4 if solution.accuracy.kind == "equilibrium" else 1e-9
    assert unfolded.opening.middle == pytest.approx(solution.opening.middle, abs=room)


@pytest.mark.parametrize("game", [*map(games.find, OPEN_GAMES)], ids=OPEN_GAMES)
def test_a_game_declares_what_the_tools_need(game):
    model = model_of(game, **game.setups(game.settings.read({}))[0].settings)
    assert model.events[0] == "turn"
    assert game.guide.charts(model.configured)
    assert game.name in games.NAMES, "a built-in game needs its name=, as the registry has it"
    assert read_typed(model, "")[0].tolist() == model.opening().tolist()
    assert games.find(game.manual.title.upper()) is game


def test_the_size_estimate_is_near_enough_to_plan_by(case):
    _, graph, _ = case
    assert 1 / 3 < graph.model.size / len(graph) < 3


def test_the_frozen_strategy_secures_the_value(case):
    solution, graph, policy = case
    if solution.interests != Interests.MIXED:
        paid = graph.payoffs(graph.leaves)
        shared = solution.interests == Interests.SHARED
        assert secures(graph, Bounds(paid, paid), policy.bounds, shared, policy.choice)
