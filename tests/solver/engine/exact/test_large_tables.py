"""Three players and more: the rules, the choice of method, and solves that are taken up again."""

import json
import logging
import re

import numpy as np
import pytest

import oddsmith
from oddsmith.solver import games
from oddsmith.solver.engine.exact import forecast as method
from oddsmith.solver.games.saebel import rings
from oddsmith.solver.language.compiler.declared import SEAT
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.words.notation import write_position
from oddsmith.solver.store import solutions as stored
from tests.support.helpers import fields_in, model_of, play, read_typed

RING = "1,2,skull,5,saber,3,4"
SMALL = {"players": 3, "spirit": 1, "target": 5, "points": "1,2,4"}


def chosen(game, asked=None, **settings):
    game = games.find(game)
    return Plan(game, game.settings.read(settings), asked).method


@pytest.mark.parametrize(
    ("game", "exact", "approximate"),
    [
        ("halloween", [1, 2, 3, 4], range(5, 9)),
        ("skulduggery", [1, 2, 3], [4]),
        ("saebel", [2], [3, 4, 5]),
        ("microbin", [2], [3, 4]),
    ],
)
def test_every_count_has_a_method(empty_store, game, exact, approximate):
    assert {chosen(game, players=count) for count in exact} == {"exact"}
    assert {chosen(game, players=count) for count in approximate} == {"approximate"}


def test_a_small_ring_is_solved_exactly(empty_store):
    assert chosen("saebel", players=3, ring="1,skull,saber,2,3,4,5") == "exact"
    assert chosen("saebel", players=3, ring=RING) == "approximate"


def test_a_stored_solution_is_preferred(empty_store, monkeypatch):
    monkeypatch.setattr(method, "_SECONDS_IN_AN_EQUILIBRIUM", 1)
    assert chosen("skulduggery", **SMALL) == "approximate"
    assert oddsmith.solve("skulduggery", method="exact", **SMALL).method == "exact"
    assert chosen("skulduggery", **SMALL) == "exact"
    assert chosen("skulduggery", "approximate", **SMALL) == "approximate"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (
            "solve saebel --players 5 --method exact",
            "states, which take .* GB.*--method approximate",
        ),
        ("solve saebel --players 3 --set championship=true --method exact", "--method approximate"),
        ("solve pig --method approximate", "no approximate method"),
        ("solve seven-skulls --method approximate", "no approximate method"),
        ("solve pig --method quick", "exact or approximate"),
        ("solve halloween --players 9", "from 1 to 8"),
        (
            "odds microbin --players 4 win --strategy best-response,random,random,random",
            "too large",
        ),
    ],
)
def test_refusals_come_at_once(cli, empty_store, arguments, words):
    status, _, error = cli(*arguments.split())
    assert status == 2 and not empty_store.exists()
    assert re.search(words, error), error


def test_solve_says_what_it_expects_before_it_starts(cli, empty_store, caplog):
    with caplog.at_level(logging.INFO, "oddsmith"):
        for _ in range(2):
            assert (
                json.loads(cli("solve", "pig", "--set", "target=30", "--json")[1])["method"]
                == "exact"
            )
    assert caplog.messages == [
        "Solving pig exactly: about 27,000 states, 0.2 GB of memory and 1 s."
    ]


@pytest.mark.parametrize("stage", range(3))
def test_a_stopped_solve_is_taken_up_with_the_same_result(empty_store, monkeypatch, caplog, stage):
    monkeypatch.setattr("oddsmith.solver.engine.graph.scheduling._BURST", 1000)
    monkeypatch.setattr("oddsmith.solver.engine.exact.savepoint._LEAST_SECONDS", 0)
    monkeypatch.setattr("oddsmith.solver.engine.exact.savepoint._WORK_PER_SAVE", 0)
    model, offer = model_of("skulduggery", **SMALL), stored.Savepoint.offer
    whole, stages = stored.solve(model), []

    def stopping(savepoint, work):
        offer(savepoint, work)
        stages.append(int(work["stage"]))
        if stages.count(stage) == [20, 3, 1][stage] and stages[-1] == stage:
            raise KeyboardInterrupt

    monkeypatch.setattr(stored.Savepoint, "offer", stopping)
    with pytest.raises(KeyboardInterrupt):
        stored.fetch(model)
    assert [entry.holds for entry in oddsmith.cache()] == ["unfinished solve"]
    before = len(stages)
    with caplog.at_level(logging.INFO, "oddsmith"):
        resumed, _ = stored.fetch(model)
    assert "Taking up" in caplog.text and min(stages[before:], default=stage) >= stage
    assert np.array_equal(resumed.bounds.upper, whole.bounds.upper)
    assert np.array_equal(resumed.gains, whole.gains)
    assert [entry.holds for entry in oddsmith.cache()] == ["solution"]


def test_advice_has_the_gain_from_its_own_position():
    solved = oddsmith.solve("skulduggery", players=3, spirit=1)
    assert solved.values == pytest.approx([0.337633, 0.336190, 0.326177], abs=1e-5)
    assert solved.accuracy.error <= 1e-6 < solved.worst_position.error
    advice = oddsmith.advise("skulduggery", "roll=1,1,5", players=3, spirit=1)
    assert advice.accuracy.kind == "equilibrium" and advice.accuracy.error <= 1e-6


def test_force_goes_clockwise_past_those_who_cannot_pay():
    model = model_of("microbin", players=4)
    state, _ = read_typed(model, "seat=3 rerolls=1,2,0,0 cancels=1,2,0,1 covered=6,5")
    state, _ = play(model, state, "stop")
    assert model.moves(state)[0] == 0
    state, _ = play(model, state, "allow")
    assert model.moves(state)[0] == 1 and "decider=2" in write_position(model, state)
    assert read_typed(model, write_position(model, state))[0].tolist() == state.tolist()
    forced, _ = play(model, state, "force reroll+cancel", 1, "accept", "stop")
    assert model.moves(forced)[0] == 0 and "rerolls=1,1,0,0" in write_position(model, forced)
    assert "reward=yes" in write_position(model, play(model, state, "allow")[0])


@pytest.mark.parametrize(
    ("position", "winner"),
    [
        ("scores=15,15,0 rerolls=3,2,3", 0),
        ("scores=15,15,0 rerolls=2,2,3", 1),
        ("scores=15,3,13", 2),
    ],
)
def test_microbin_ends_after_the_last_seat(position, winner):
    model = model_of("microbin", players=3)
    state, _ = play(
        model, read_typed(model, f"seat=3 {position} covered=6,5,1 reward=yes")[0], "take 12"
    )
    assert model.moves(state)[0] == NOBODY
    assert [model.payoff(model.rules, state, seat) for seat in range(3)] == [
        n == winner for n in range(3)
    ]


@pytest.mark.parametrize(
    ("points", "after", "is_over"),
    [
        ("0,0,0,0,0", [3, 2, 2, 1, 0], False),
        ("3,3,0,0,0", [6, 5, 2, 1, 0], True),
        ("3,4,0,0,0", [6, 6, 2, 1, 0], False),
        ("0,0,0,5,5", [3, 2, 2, 6, 5], True),
    ],
)
def test_a_championship_awards_points_by_the_sizes_of_hands(points, after, is_over):
    model = model_of("saebel", players=5, championship=True, ring=RING)
    state, _ = read_typed(model, f"hands=a,bb,cc,ddd,eeee points={points} roll=6")
    state, _ = play(model, state, "place a")
    assert fields_in(model, state)["points"][:, 0].tolist() == after
    mover, draws = model.moves(state)
    if is_over:
        assert mover == NOBODY and model.payoff(model.rules, state, int(np.argmax(after))) == 1
        return
    total = sum(draw.weight for draw in draws)
    assert [720 * draw.weight / total for draw in draws] == list(map(len, rings.classes().values()))
    starters = model.moves(draws[-1].state)[1]
    assert [move.state[SEAT] for move in starters] == list(range(5))
    placing, _ = play(model, starters[2].state, 4)
    assert "hands=aaaaaa,bbbbbb" in write_position(model, placing)
    assert read_typed(model, write_position(model, placing))[0].tolist() == placing.tolist()


def test_kingmaking_is_counted_where_a_loser_picks_the_winner():
    found = oddsmith.balance("skulduggery", **SMALL).kingmaking()
    assert 0 < found["kingmaking-game"] <= found["kingmaking-count"] and 0 < found["kingmaking"] < 1
    # Halloween's last player cannot change the others' scores, and here earns nothing at all.
    idle = oddsmith.balance(
        "halloween", players=3, rounds=1, target=2, pay="0,0,0", under=0, over=0
    )
    assert idle.kingmaking()["kingmaking"] == 0
    assert "kingmaking" not in oddsmith.balance("pig").names
