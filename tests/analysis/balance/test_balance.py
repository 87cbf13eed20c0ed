import functools
import json
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.solver.games import find
from oddsmith.solver.play.words.choices import kinds_of_choice
from tests.analysis.charts.card_reader import strategy_by
from tests.conftest import ROOT
from tests.support.helpers import model_of
from tests.support.playtest import Playtest, agrees

pytestmark = pytest.mark.long

CASES = [
    ("pig", {"target": 25}),
    ("halloween", {"rounds": 2}),
    pytest.param(
        ("halloween", {"players": 3, "rounds": 2, "target": 6, "pay": (1, 3, 5)}),
        marks=pytest.mark.slow,
    ),
    ("skulduggery", {"spirit": 4, "target": 8, "points": (1, 3, 6)}),
    ("skulduggery", {"spirit": 1, "players": 1, "target": 6, "points": (1, 3, 5)}),
    ("skulduggery", {"spirit": 1, "players": 3, "target": 4, "points": (1, 2, 3)}),
    ("saebel", {"ring": "skull,1,2,saber,3,4,5", "tokens": 3}),
    ("microbin", {"target": 3, "reroll_max": 1, "cancel_max": 1}),
]
near = functools.partial(pytest.approx, abs=1e-9)


@pytest.fixture(scope="module", params=CASES, ids=str)
def case(request):
    name, settings = request.param
    model = model_of(name, **settings)
    return oddsmith.balance(name, **settings), Playtest(model).games(2500, model.opening())


def test_fairness_and_length_agree_with_a_playtest(case):
    balance, games = case
    for seat in range(1, balance.rules["players"] + 1):
        assert agrees(balance.fairness()[f"seat-{seat}"], games, f"seat-{seat}")
    length = balance.length()
    for name, key in ("turns", "turn"), ("rolls", "rolls"):
        table = length.tables[name].set_index(name)
        assert agrees(length[f"{name}-mean"], games, key)
        assert table["chance"] @ table.index == pytest.approx(length[f"{name}-mean"], abs=1e-6)
        for figure, share in ("median", 0.5), ("95th", 0.95):
            limit = length[f"{name}-{figure}"]
            assert table["cumulative"][limit] >= share > table["cumulative"].get(limit - 1, 0)
            assert agrees(table["cumulative"][limit], games, lambda g, k=key, n=limit: g[k] <= n)


def test_choices_tension_and_flow_agree_with_a_playtest(case):
    balance, games = case
    choices, tension, graph = balance.choices(), balance.tension(), balance.flow().graph
    assert agrees(choices["decisions"], games, "decisions")
    assert agrees(choices["costly"] * choices["decisions"], games, "costly")
    for action, _, taken, *_ in choices.table.itertuples(index=False):
        assert action.startswith("place") or agrees(taken, games, f"took {action}")
    assert agrees(tension["lead-changes"], games, "lead-changes")
    assert agrees(tension["comebacks"], games, "comebacks")
    assert agrees(tension["decided-mean"], games, "decided")
    turns = balance.length()["turns-mean"]
    for event, chance, count, _ in tension.table.itertuples(index=False):
        assert agrees(chance, games, lambda game, event=event: game[event] > 0)
        assert agrees(count, games, event)
        assert not count or graph.in_degree(event, "per_turn") * turns == near(count)
    assert graph.in_degree("end of turn", "per_turn") == near(1)
    for phase in set(graph) - {"end of turn"}:
        assert graph.out_degree(phase, "probability") == near(1)
        assert nx.has_path(graph, phase, "end of turn")
    assert agrees(balance.flow()["rolls-per-turn"] * turns, games, "rolls")


def test_the_ladder_agrees_with_simulation(case):
    balance, _ = case
    skill, seats = balance.skill(), balance.rules["players"]
    assert len(skill.table) >= 4 and skill.table["strategy"].iloc[-1] == "optimal"
    duels = skill.tables.get(
        "head to head", skill.table.assign(**{"seat-1": lambda t: t.get("result")})
    )
    for number, duel in enumerate(duels.to_dict("records")[::3]):
        seat, profile = number % seats, [duel.get("against")] * seats
        profile[seat] = duel["strategy"]
        played = oddsmith.simulate(balance.game, strategies=profile, games=8000, **balance.rules)
        assert abs(played.values[seat] - duel[f"seat-{seat + 1}"]) < 2 * played.accuracy.error


def test_a_rule_of_thumb_is_short_and_beats_the_usual_strategies(case):
    balance, _ = case
    rule, ladder = balance.rule_of_thumb(), balance.skill().table
    results = ladder.get("against optimal", ladder.get("result"))
    assert len(rule.lines) <= 5
    assert 0 <= rule["cost"] <= results.iloc[-1] - results.iloc[-2] + 0.002
    assert any("no rule" in note for note in rule.notes) == (rule["cost"] >= 0.01)
    assert (balance.mechanics().table["loss"] >= 0).all()


def test_pig_to_2_by_hand():
    """Any face but 1 wins at once."""
    balance = oddsmith.balance("pig", target=2)
    assert balance.fairness()["seat-1"] == near(6 / 7)
    length, tension = balance.length(), balance.tension()
    assert [length[f"turns-{figure}"] for figure in ("mean", "median", "95th")] == near([1.2, 1, 2])
    assert length.tables["rolls"]["chance"][:3].tolist() == near([5 / 6, 5 / 36, 5 / 216])
    assert tension.table.iloc[0].tolist()[:3] == ["bust", near(1 / 6), near(1 / 5)]
    assert [tension[name] for name in ("lead-changes", "comebacks", "decided-mean")] == near(
        [0, 0, 1.2]
    )
    assert balance.choices()["decisions"] == 0 and balance.rule_of_thumb()["cost"] == near(0)
    assert balance.flow().graph["roll"]["bust"]["probability"] == near(1 / 6)


def test_a_lead_change_and_a_comeback_by_hand():
    balance = oddsmith.balance("halloween", rounds=1, target=1, pay=(12, 0, 0))
    # Each rolls one die and scores 14 - 2 * pips, so the lower die wins.
    assert balance.tension()["lead-changes"] == near(15 / 36)
    assert balance.tension()["comebacks"] == 0
    twice = oddsmith.balance("halloween", rounds=2, target=1, pay=(12, 0, 0))
    ways = np.sign([(b - a, b + d - a - c) for a, b, c, d in np.ndindex(6, 6, 6, 6)])
    comebacks = np.mean((ways[:, 0] != 0) * ((ways[:, 1] == -ways[:, 0]) + (ways[:, 1] == 0) / 2))
    assert twice.tension()["comebacks"] == near(comebacks)


def test_halloween_to_2_alone_by_hand():
    """One, two and three dice are worth -1.5, -5 and -8. On a total of 1, stopping costs 1 and
    rolling them costs 3, 7 and 10."""
    balance = oddsmith.balance("halloween", players=1, rounds=1, target=2)
    losses = balance.mechanics().table.set_index("mechanic")["loss"].to_dict()
    assert losses == near(
        {
            "rolling one die": 3.5,
            "stopping short": 2 / 6,
            "rolling two dice": 0,
            "rolling three dice": 0,
        }
    )
    choices = balance.choices()
    assert choices["decisions"] == near(7 / 6) and choices["costly"] == near(1)
    assert choices.table["verdict"].tolist() == [
        "always right",
        "sometimes right",
        "never right",
        "never right",
    ]
    assert choices.tables["mistakes"].empty and choices["obvious"] == near(1)
    one_die = 2 - Fraction(20, 6) - Fraction(1 + 3 + 7 + 10, 24)
    assert balance.skill()["random-result"] == near(float(one_die - 5 - 8) / 3)
    assert balance.rule_of_thumb()["cost"] == near(0)


def test_doing_without_a_mechanic_is_a_strategy_met_by_a_best_response():
    settings = {"target": 20}
    table = oddsmith.balance("pig", **settings).mechanics().table.set_index("mechanic")
    for mechanic, strategy in ("rolling on", "always-hold"), ("holding", "hold-at-99"):
        profile = ["best-response", strategy]
        got = oddsmith.odds("pig", "win", strategies=profile, **settings).answers["seat-2"].value
        assert table["seat-2"][mechanic] == near(oddsmith.solve("pig", **settings).values[1] - got)
        played = oddsmith.simulate("pig", strategies=profile, games=20_000, **settings)
        assert abs(played.values[1] - got) < 2 * played.accuracy.error


def test_the_best_head_start_is_what_odds_says():
    fairness = oddsmith.balance("pig").fairness()
    assert (fairness["head-start-1"], fairness["head-start-2"]) == (0, 4)
    spreads = [
        abs(2 * oddsmith.odds("pig", "win", f"scores=0,{n}").answers["win"].value - 1)
        for n in range(8)
    ]
    assert fairness["spread-evened"] == near(min(spreads))


def test_measures_average_over_what_is_drawn():
    settings = {"target": 6, "points": (1, 2, 4)}
    both, low, high = (
        oddsmith.balance("skulduggery", spirit=s, **settings) for s in ("random", 2, 5)
    )
    for name, figure in ("fairness", "seat-1"), ("length", "rolls-mean"), ("tension", "comebacks"):
        assert 2 * both.measure(name)[figure] == near(
            low.measure(name)[figure] + high.measure(name)[figure]
        )
    assert both.fairness().table["chance"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("target", [pytest.param(100, marks=pytest.mark.slow), 70])
def test_the_printed_rule_costs_what_it_says(target):
    rule = oddsmith.balance("pig", target=target).rule_of_thumb()
    game = find("pig")
    study = analyst_for(game, game.settings.read({"target": target})).study
    text = "## Hold or roll\n" + "".join(f"1. {line}\n" for line in rule.lines)
    lost, _ = study.cost(lambda one: strategy_by(text, one, kinds_of_choice(one.model)))
    assert [rule["cost-seat-1"], rule["cost-seat-2"]] == near(lost)
    assert 0 < rule["cost"] < 0.01


def test_a_measure_is_stored(empty_store, monkeypatch):
    first = oddsmith.balance("pig", target=9).length()
    monkeypatch.setattr("oddsmith.solver.play.listed.decisions.from_position", None)
    again = oddsmith.balance("pig", target=9).length()
    assert again.figures == first.figures and again.table.equals(first.table)
    assert "measure of length" in [entry.holds for entry in oddsmith.cache()]


@pytest.mark.parametrize(
    "arguments",
    [
        "pig --players 1 --set target=20",
        "saebel --set tokens=2 --set championship=true --set ring=none",
        "microbin --set target=1 --set reroll_max=1 --set cancel_max=0",
        "seven-skulls --set sides=3 --set coins=1",
        "seven-skulls --set sides=3 --set coins=2,3 --set goal=match",
    ],
)
def test_the_report_as_text_and_json(cli, arguments):
    asked = ["report", *arguments.split(), "--measure", "all"]
    status, text, _ = cli(*asked)
    result = json.loads(cli(*asked, "--json")[1], parse_constant=pytest.fail)
    assert status == 0 and len(result["measures"]) >= 8
    for measure in result["measures"].values():
        assert measure["question"] in text and all(name in text for name in measure["figures"])
    assert ("assumed reward chart" in text) == arguments.startswith("microbin")
    assert ("one match" in text) == arguments.startswith("saebel")


def test_measures_that_would_not_fit_the_memory_are_refused(empty_store, monkeypatch):
    monkeypatch.setattr("oddsmith.solver.runtime.memory._NOT_WORTH_CHECKING", 0)
    monkeypatch.setattr("oddsmith.solver.runtime.memory.spare_bytes", lambda: 6e7)
    monkeypatch.setattr("oddsmith.solver.engine.exact.solving._large_turn", lambda model: None)
    balance = oddsmith.balance("pig", target=70)
    assert balance.fairness()["spread"] > 0
    with pytest.raises(oddsmith.OddsmithError, match="can spare"):
        balance.length()


def test_a_head_start_goes_in_the_steps_that_the_points_do():
    tried = oddsmith.balance(ROOT / "examples" / "farkle.py", target=300).fairness()
    assert tried.tables["head starts"]["head start"].tolist()[:2] == ["0,0", "0,50"]
