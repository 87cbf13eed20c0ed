"""Each export, loaded into the tool that it is for."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pyspiel
import pytest
import stormpy
from quantecon.markov import DiscreteDP

import oddsmith

PROCESSES = [
    ("pig", {"target": 30, "strategies": "hold-at-10", "seat": 2}),
    ("pig", {"target": 30, "players": 1}),
    ("halloween", {"rounds": 1, "players": 1, "under": 9, "over": 9}),
    ("skulduggery", {"players": 3, "spirit": 4, "target": 3, "strategies": "random,last-moment"}),
]


def best_response(game, seat=1, strategies="", **settings):
    """By another way than the export's."""
    table = [*filter(None, strategies.split(","))]
    table.insert(seat - 1, "best-response")
    answers = oddsmith.odds(game, "seat-1", strategies=table, **settings).answers
    return (answers.get("average") or answers[f"seat-{seat}"]).value


@pytest.mark.parametrize(("game", "settings"), PROCESSES, ids=str)
def test_storm_gets_our_value(game, settings, tmp_path):
    path = oddsmith.export(game, "drn", out=tmp_path, **settings)
    query = path.read_text().partition(" gives ")[0].rpartition("// ")[2]
    model, finely = stormpy.build_model_from_drn(str(path)), stormpy.Environment()
    finely.solver().min_max().precision = stormpy.Rational("1/100000000000")
    result = stormpy.model_checking(model, stormpy.parse_properties(query)[0], environment=finely)
    value = result.get_value(model.initial_states[0])
    assert value == pytest.approx(best_response(game, **settings), abs=1e-8)


@pytest.mark.parametrize(("game", "settings"), PROCESSES, ids=str)
def test_quantecon_gets_our_value(game, settings):
    found = oddsmith.process(game, **settings)
    problem = DiscreteDP(found.rewards, found.transitions, 1 - 1e-12, found.states, found.actions)
    assert problem.solve("policy_iteration").v[found.start] == pytest.approx(found.value, abs=1e-8)
    assert abs(found.value) == pytest.approx(abs(best_response(game, **settings)), abs=1e-9)


@pytest.mark.parametrize("coins", [1, 2, 4])
def test_openspiel_gets_our_value(coins, tmp_path):
    settings = {"sides": 3, "coins": coins, "max_bet": 2}
    text = oddsmith.export("seven-skulls", "efg", out=tmp_path, **settings).read_text()
    assert '"2,1" 2/9' in text and sum(map(Fraction, text.splitlines()[3].split()[-13:-2:2])) == 1
    game = pyspiel.load_efg_game(text)
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(220):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    ours, theirs_error = oddsmith.solve("seven-skulls", **settings), pyspiel.nash_conv(game, policy)
    assert theirs_error < 1e-3
    assert value == pytest.approx(ours.values[0], abs=theirs_error + ours.accuracy.error + 1e-12)


def test_the_table_has_what_advise_says(tmp_path):
    table = pd.read_csv(oddsmith.export("pig", out=tmp_path / "mine.csv", target=40))
    assert (table.groupby(["score_1", "score_2", "total"])["chosen"].sum() == 1).all()
    for row in table.sample(20, random_state=0).itertuples():
        advice = oddsmith.advise(
            "pig", f"scores={row.score_1},{row.score_2} total={row.total}", target=40
        )
        values = {option.action: option.value for option in advice.options}
        assert row.value == pytest.approx(values[row.action], abs=1e-9)
        assert row.chosen == (row.action == advice.options[0].action)


def test_the_betting_table_has_what_advise_says(tmp_path):
    settings = {"sides": 3, "coins": 4}
    table = pd.read_csv(
        oddsmith.export("seven-skulls", out=tmp_path, **settings), keep_default_na=False
    )
    for row in table.sample(20, random_state=0).itertuples():
        at = f"hand={row.hand} history={row.history}" + f" common={row.common}" * bool(row.common)
        (own,) = (
            o
            for o in oddsmith.advise("seven-skulls", at, **settings).options
            if o.action == row.action
        )
        assert (row.value, row.frequency) == pytest.approx((own.value, own.frequency), abs=1e-3)


def test_the_graph_has_the_games_value():
    graph, value = oddsmith.graph("halloween", rounds=1, target=5), {}
    for node in reversed(list(nx.topological_sort(graph))):
        facts, edges = graph.nodes[node], graph.out_edges(node, data=True)
        if facts["mover"] is None:
            value[node] = facts["values"][0]
        elif facts["mover"] == "chance":
            value[node] = sum(edge["probability"] * value[to] for _, to, edge in edges)
        else:
            value[node] = (max, min)[facts["mover"] - 1](value[to] for _, to, _ in edges)
    assert np.isclose(
        value[graph.graph["start"]], oddsmith.solve("halloween", rounds=1, target=5).values[0]
    )
    with pytest.raises(oddsmith.OddsmithError, match="200,000"):
        oddsmith.graph("pig")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("pig --format efg", "drn or csv"),
        ("pig --format prism", "csv, drn or efg"),
        ("pig --seat 2", "--format drn"),
        ("pig --format drn --seat 3", "1 or 2"),
        ("skulduggery --format drn", "--set spirit"),
        ("seven-skulls --format drn", "efg or csv"),
        ("seven-skulls --format efg", "small dice"),
        ("seven-skulls --format efg --set goal=match", "export one hand"),
        ("microbin --players 4", "states"),
    ],
)
def test_what_cannot_be_exported_is_refused(cli, tmp_path, arguments, words):
    status, _, error = cli("export", *arguments.split(), "--out", tmp_path)
    assert status == 2 and words in error and not [*tmp_path.iterdir()]


def test_each_roll_of_the_tree_has_its_own_information_set(tmp_path):
    lines = oddsmith.export("seven-skulls", "efg", out=tmp_path, sides=3, coins=3).read_text()
    numbers = [line.split()[2] for line in lines.splitlines() if line.startswith("c ")]
    assert len(set(numbers)) == len(numbers) > 3


@pytest.mark.slow
def test_gambit_loads_the_tree_and_finds_its_value(tmp_path):
    import pygambit

    path = oddsmith.export("seven-skulls", "efg", out=tmp_path, sides=3, coins=3)
    game = pygambit.read_efg(str(path))
    assert game.is_perfect_recall
    (profile,) = pygambit.nash.lp_solve(game, rational=False).equilibria
    assert profile.payoff("Seat 1") == pytest.approx(-0.021795, abs=1e-6)
