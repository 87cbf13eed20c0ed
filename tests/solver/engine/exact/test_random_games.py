"""The engine against exact fractions, on small random games with cycles, ties and traps."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from oddsmith.solver.engine.exact.bounds import Bounds
from oddsmith.solver.engine.exact.lookahead import look_ahead, stored_policy
from oddsmith.solver.engine.exact.proof import Problem
from oddsmith.solver.engine.exact.value_iteration import DOWN, UP
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.play.listed.occupancy import occupancy
from oddsmith.solver.play.listed.results import evaluate, results, rotations
from tests.support.oracle import Oracle
from tests.support.table_game import NODE, PAYOFF_PARTS, TURN, TableModel, solve


@st.composite
def table_games(draw, seats, paid=None, weights=(1, 1, 2, 3, 40)):
    turning = seats > 1 and draw(st.booleans())
    inner = draw(st.integers(2, (5 if seats == 2 else 4) if turning else 7))
    size = inner + draw(st.integers(1, 3))
    edge = st.tuples(
        st.integers(0, size - 1),
        st.sampled_from(weights),
        st.integers(0, seats - 1) if turning else st.just(0),
    )
    nodes, decisions = [], 0
    for _ in range(inner):
        room = decisions < (5 - seats if turning else 5)
        mover = draw(st.integers(CHANCE, seats - 1)) if room else CHANCE
        decisions += mover >= 0
        most = 2 if turning and mover >= 0 else 3
        nodes.append((mover, (), draw(st.lists(edge, min_size=1 + (mover >= 0), max_size=most))))
    for _ in range(size - inner):
        cuts = sorted(draw(st.integers(0, PAYOFF_PARTS)) for _ in range(max(1, seats - 1)))
        shares = tuple(np.diff([0, *cuts, PAYOFF_PARTS]).tolist())[:seats]
        nodes.append((NOBODY, shares if paid is None else (draw(paid),), []))
    return nodes


CHECKPOINTS = st.integers(0, 2**10 - 1) | st.just(2**10 - 1)
TIED_AT_AN_OPENING_THAT_RECURS = [
    (0, (), [(2, 1, 0), (1, 1, 1)]),
    (1, (), [(0, 1, 0), (3, 1, 0)]),
    (CHANCE, (), [(0, 1, 1)]),
    (NOBODY, (0, 2, 2), []),
]


def state_of(model, node, turn=0):
    state = model.opening()
    state[NODE], state[TURN] = node, turn
    return state


def advised(solution, oracle):
    """The profile that asking for advice in every state gives."""
    states = [state for state in oracle.states if oracle.mover(state) >= 0]
    profile = {}
    for state in states:
        graph, play = look_ahead(solution, state_of(solution.model, *state)[None])
        profile[state] = int(play.choice[graph.roots[0]])
    return profile


def assert_within(bounds, seat, truth):
    assert Fraction(bounds.lower[0, seat]) <= truth <= Fraction(bounds.upper[0, seat])
    assert bounds.upper[0, seat] - bounds.lower[0, seat] <= 1e-9


@pytest.mark.parametrize("seats", [1, 2])
@settings(max_examples=250)
@given(data=st.data(), checkpoints=CHECKPOINTS)
def test_the_bounds_hold_what_each_seat_can_guarantee(seats, data, checkpoints):
    nodes = data.draw(table_games(seats))
    solution = solve(TableModel(nodes, players=seats, checkpoints=checkpoints))
    oracle = Oracle(nodes, seats)
    assert solution.accuracy.error <= 1e-9
    for seat in range(seats):
        assert_within(solution.opening, seat, oracle.guarantee(seat))


@pytest.mark.parametrize("seats", [1, 2])
@settings(max_examples=150)
@given(data=st.data())
def test_following_the_advice_secures_the_value(seats, data):
    nodes = data.draw(table_games(seats))
    solution = solve(TableModel(nodes, players=seats))
    oracle = Oracle(nodes, seats)
    profile = advised(solution, oracle)
    for seat in range(seats):
        own = {state: pick for state, pick in profile.items() if oracle.mover(state) == seat}
        assert oracle.secured(own, seat) >= solution.opening.lower[0, seat] - 1e-9


@settings(max_examples=150)
@given(nodes=table_games(2), checkpoints=CHECKPOINTS, data=st.data())
def test_lookahead_bounds_any_position_reachable_or_not(nodes, checkpoints, data):
    model = TableModel(nodes, checkpoints=checkpoints)
    start = data.draw(st.tuples(st.integers(0, len(nodes) - 1), st.integers(0, 1)))
    graph, play = look_ahead(solve(model), state_of(model, *start)[None])
    for seat in range(2):
        assert_within(play.bounds[graph.roots], seat, Oracle(nodes, 2, start).guarantee(seat))


@settings(max_examples=150)
@given(nodes=table_games(1, paid=st.integers(-40, 40)))
def test_scores_may_be_negative(nodes):
    oracle = Oracle(nodes, 1)
    solution = solve(TableModel(nodes, players=1, goal="score"))
    # Endless play is worth the lowest payoff, or 0 if that is lower.
    reached = [nodes[node][1][0] for node, _ in oracle.states if nodes[node][0] == NOBODY]
    least = Fraction(min([0, *reached]), PAYOFF_PARTS)
    values = [oracle.value(p, 0) + least * (1 - oracle.ends(p)) for p in oracle.strategies(0)]
    assert_within(solution.opening, 0, max(values))


@settings(max_examples=150)
@given(nodes=table_games(1, paid=st.just(0)))
def test_the_fewest_rolls_are_those_of_the_best_strategy_that_ends(nodes):
    oracle, model = Oracle(nodes, 1), TableModel(nodes, players=1, goal="steps")
    ending = [profile for profile in oracle.strategies(0) if oracle.ends(profile) == 1]
    from_each = [Oracle(nodes, 1, state) for state in oracle.states]
    # Rules with a trap are refused before they come to a solve.
    assume(all(any(map(one.ends, one.strategies(0))) for one in from_each))
    solution, truth = solve(model), min(map(oracle.rolls, ending))
    assert Fraction(solution.opening.lower[0, 0]) <= truth <= Fraction(solution.opening.upper[0, 0])
    assert abs(solution.opening.middle[0, 0] - truth) <= max(solution.accuracy.error, 1e-12)


@settings(max_examples=150)
@given(nodes=table_games(3))
@example(nodes=TIED_AT_AN_OPENING_THAT_RECURS)
def test_no_seat_of_three_gains_more_than_the_stated_error(nodes):
    solution = solve(TableModel(nodes, players=3))
    oracle = Oracle(nodes, 3)
    profile = advised(solution, oracle)
    for seat in range(3):
        value = oracle.value(profile, seat)
        assert solution.opening.middle[0, seat] == pytest.approx(float(value), abs=1e-9)
        assert oracle.best_response(profile, seat) - value <= solution.accuracy.error + 1e-12


@settings(max_examples=100)
@given(nodes=table_games(2), data=st.data())
def test_a_profile_and_its_best_response(nodes, data):
    graph = whole_game(TableModel(nodes))
    picks = [[data.draw(st.integers(0, max(0, len(n[2]) - 1))) for n in nodes] for _ in range(2)]
    at = graph.keys >> 2
    choices = [np.array(own, np.int16)[at] for own in picks]
    oracle = Oracle(nodes, 2)
    profile = {s: picks[oracle.mover(s)][s[0]] for s in oracle.states if oracle.mover(s) >= 0}
    expected = [float(oracle.value(profile, seat)) for seat in range(2)]
    assert evaluate(graph, choices).values == pytest.approx(expected, abs=1e-9)
    best_response = evaluate(graph, [graph.free_choice(), choices[1]]).values[0]
    assert best_response == pytest.approx(float(oracle.best_response(profile, 0)), abs=1e-9)


@settings(max_examples=100)
@given(nodes=table_games(3), data=st.data())
def test_a_profile_moved_round_the_table(nodes, data):
    graph, oracle = whole_game(TableModel(nodes, players=3)), Oracle(nodes, 3)
    picks = [[data.draw(st.integers(0, max(0, len(n[2]) - 1))) for n in nodes] for _ in range(3)]
    choices = [np.array(own, np.int16)[graph.keys >> 2] for own in picks]
    found = [one for rotation in rotations(graph, choices) for one in results(*rotation)]
    assert len(found) == 3
    for turn, result in enumerate(found):
        movers = {state: oracle.mover(state) for state in oracle.states}
        profile = {s: picks[(seat - turn) % 3][s[0]] for s, seat in movers.items() if seat >= 0}
        expected = [float(oracle.value(profile, (player + turn) % 3)) for player in range(3)]
        assert result.values == pytest.approx(expected, abs=1e-9)


@settings(max_examples=100)
@given(nodes=table_games(2))
def test_visits_count_events_and_the_chance_of_no_end(nodes):
    model = TableModel(nodes)
    solution, graph, oracle = solve(model), whole_game(model), Oracle(nodes, 2)
    choice, profile = stored_policy(solution, graph).choice, advised(solution, oracle)
    flow = occupancy(graph, choice)
    endless, turns = flow.seen[~graph.can_end(choice)].sum(), flow.crossed @ graph.kinds.has(0)
    assert endless == pytest.approx(float(1 - oracle.ends(profile)), abs=1e-10)
    assert turns == pytest.approx(float(oracle.rolls(profile)), rel=1e-10, abs=1e-12)


@pytest.mark.parametrize("seats", [1, 2])
@settings(max_examples=150)
@given(data=st.data())
def test_slow_cycles_are_solved_and_the_advice_secures_their_value(seats, data):
    nodes = data.draw(table_games(seats, weights=[1, 1, 1_000_000]))
    solution, oracle = solve(TableModel(nodes, players=seats)), Oracle(nodes, seats)
    profile = advised(solution, oracle)
    for seat in range(seats):
        assert_within(solution.opening, seat, oracle.guarantee(seat))
        own = {state: pick for state, pick in profile.items() if oracle.mover(state) == seat}
        assert oracle.secured(own, seat) >= solution.opening.lower[0, seat] - 1e-9


@settings(max_examples=300)
@given(nodes=table_games(2))
def test_the_direct_method_alone_finds_each_guarantee(nodes):
    graph = whole_game(TableModel(nodes))
    paid, oracle = graph.payoffs(graph.leaves), Oracle(nodes, 2)
    problem = Problem(graph, Bounds(paid, paid), graph.free_choice())
    bounds = Bounds(*(problem.side(side, picks=graph.free_choice()) for side in (UP, DOWN)))
    for seat in range(2):
        assert_within(bounds[graph.roots], seat, oracle.guarantee(seat))
