import functools
import json

import numba
import numpy as np
import pytest

import oddsmith
from oddsmith.solver.secrets.consulting import consult
from oddsmith.solver.secrets.playing.paths import by_table, spread, starting
from oddsmith.solver.secrets.solution import equilibrium_of, fetch
from tests.support.secret_games import dice_of, model_of, spots_of
from tests.support.skulls_oracle import SequenceForm, lines, match_chances

advise = functools.partial(oddsmith.advise, "seven-skulls")
model = functools.partial(model_of, "seven-skulls")


def moves_of(history):
    return tuple(move for _, move in history)


def test_the_betting_round_has_106_decisions():
    spots = spots_of(model(sides=2))
    assert len({spot.history for spot in spots if spot.actions and spot.node.under}) == 106


@pytest.mark.parametrize(("coins", "max_bet"), [(2, 3), (3, 3), (10, 3), (9, 1), (12, 5)])
def test_the_tree_is_what_the_rules_say(coins, max_bet):
    spots = spots_of(model(coins=(40, coins), max_bet=max_bet, sides=2))
    found = {(*moves_of(spot.history), action) for spot in spots for action in spot.actions}
    wanted = [moves for moves, _, _ in lines(coins, max_bet)]
    assert found == {moves[: last + 1] for moves in wanted for last in range(len(moves))}


@pytest.mark.parametrize(
    ("sides", "coins", "max_bet", "tolerance"),
    [
        (2, 6, 3, 1e-4),
        (3, 1, 3, 1e-4),
        (4, 2, 3, 1e-7),
        (4, 3, 3, 2e-6),
        (4, 6, 2, 1e-4),
        (5, 5, 3, 1e-3),
    ],
)
def test_a_hand_against_a_linear_program(sides, coins, max_bet, tolerance):
    result = oddsmith.solve(
        "seven-skulls", sides=sides, coins=coins, max_bet=max_bet, tolerance=tolerance
    )
    assert result.accuracy.error <= tolerance
    assert result.accuracy.kind == ("exact" if coins == 1 else "equilibrium")
    truth = SequenceForm(sides, coins, max_bet).value()
    assert result.values == pytest.approx((truth, -truth), abs=result.accuracy.error + 1e-12)


def test_following_the_advice_everywhere_cannot_be_beaten_by_more_than_the_error():
    hand, oracle = model(sides=4, coins=6, tolerance=1e-3), SequenceForm(4, 6)
    solved, often, surprises = fetch(hand), {}, 0
    for spot in (one for one in spots_of(hand) if one.actions):
        decision = consult(solved, spot)
        surprises += len(decision.reading.surprises)
        for held, own in zip(spot.holdings[spot.mover], decision.frequencies.T, strict=True):
            key = dice_of(held), dice_of(spot.shown), moves_of(spot.history)
            often[key] = dict(zip(spot.actions, own, strict=True))
    plans = [oracle.plan(seat, lambda *key: often[key]) for seat in range(2)]
    values = solved.results()
    gains = [oracle.best_response(seat, plans[1 - seat]) - values[seat] for seat in range(2)]
    assert solved.accuracy.error / 10 < max(gains) <= solved.accuracy.error
    assert surprises


def test_independent_values():
    hand = oddsmith.solve("seven-skulls", coins=3, tolerance=1e-5)
    assert -0.114623 <= hand.values[0] <= -0.114615
    match = oddsmith.solve("seven-skulls", coins=3, goal="match")
    assert match.values == pytest.approx((0.4839, 0.5161), abs=5e-4)
    assert (hand.unit, match.unit) == ("coins", "share of the win")


def test_the_ten_coin_hand():
    result = oddsmith.solve("seven-skulls")
    assert -0.144256 <= result.values[0] <= -0.144071
    assert result.accuracy.error <= 1e-4


def test_a_match_against_linear_programs():
    truth = match_chances(sides=3, total=7)
    for coins in range(1, 7):
        result = oddsmith.solve("seven-skulls", sides=3, coins=(coins, 7 - coins), goal="match")
        assert result.stored == (coins > 1)
        assert result.values[0] == pytest.approx(truth[coins], abs=result.accuracy.error)
    advice = advise("hand=1,1", sides=3, coins="3,4", goal="match")
    drop = next(option for option in advice.options if option.action == "drop")
    assert drop.value == pytest.approx(1 - truth[5], abs=advice.accuracy.error)


def test_a_matchs_error_covers_all_its_hands():
    """A best response to the frozen strategy, by plain value iteration over the oracle's hands."""
    match, total = model(sides=3, coins=3, goal="match", tolerance=0.01), 6
    solved = equilibrium_of(match.network, match.tolerance)
    often, first_player = {}, np.linspace(0, 1, total + 1)
    for vertex, stage in match.network.stages.items():
        seat = stage.first_seat
        coins = match.states.fields_at(stage.state)["stack"][seat]
        first_player[coins] = solved.results(vertex)[seat]
        for paths in spread(starting(stage), [by_table(solved.strategy.tables[stage])] * 2, ()):
            node = paths.node
            for path, shares in enumerate(paths.shares if node.actions else ()):
                roll = dice_of(node.under.sights[paths.board[path]] if node.under else ())
                moves = moves_of(paths.histories[paths.history[path]])
                for held, own in zip(node.holdings[node.mover], shares.T, strict=True):
                    key = coins, dice_of(held), roll, moves
                    often[key] = dict(zip(node.actions, own, strict=True))

    def frequencies(*key):
        return often[key]

    best = np.array([first_player, 1 - first_player[::-1]])
    for _ in range(40):
        for seat, first in np.ndindex(2, total - 1):
            first += 1
            own, sign = (total - first, -1) if seat else (first, 1)
            worth = functools.partial(
                lambda row, at, by, g: by * row[at + by * g], best[1 - seat], own, sign
            )
            oracle = SequenceForm(3, min(first, total - first), worth=worth)
            plan = oracle.plan(1 - seat, functools.partial(frequencies, first))
            best[seat, own] = oracle.best_response(seat, plan)
    gain = (best - [first_player, 1 - first_player[::-1]]).max()
    assert solved.accuracy.error / 3 < gain <= solved.accuracy.error


def test_the_result_does_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr("oddsmith.solver.secrets.trees.stages._WORTH_THREADS", 0)
    network = model(sides=8, coins=4).network

    def solved_on(threads):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        return equilibrium_of(network, 1e-3)

    alone, shared = solved_on(1), solved_on(3)
    assert alone.results() == shared.results()
    for stage, table in alone.strategy.tables.items():
        assert (table == shared.strategy.tables[stage]).all()


def test_advice_mixes_only_actions_that_are_worth_about_the_same():
    mixed = 0
    for low in range(1, 13):
        options = advise(f"hand=7,{low} common=11,7,5 history=pay,pay,bet1").options
        assert sum(option.frequency for option in options) == pytest.approx(1)
        assert [o.value for o in options] == sorted((o.value for o in options), reverse=True)
        assert all(option.loss < 0.01 for option in options if option.frequency > 0.05)
        assert next(option.value for option in options if option.action == "drop") == pytest.approx(
            -2
        )
        mixed += max(option.frequency for option in options) < 0.95
    assert mixed


def test_the_first_decisions_values_add_up_to_the_games():
    settings = {"sides": 4, "coins": 5}
    best = [
        advise(f"hand={a + 1},{b + 1}", **settings).options[0].value for a, b in np.ndindex(4, 4)
    ]
    result = oddsmith.solve("seven-skulls", **settings)
    assert -1e-12 <= np.mean(best) - result.values[0] <= result.accuracy.error


def test_advice_after_moves_that_the_equilibrium_never_makes():
    at = "common=11,7,5 history=pay,pay,bet1,raise1,raise1"
    strong, weak = (advise(f"hand={hand} {at}") for hand in ("11,11", "2,1"))
    assert "least of a mistake" in strong.notes[0]
    assert "never gets here" in advise("hand=2,1 common=11,7,5").notes[0]
    for advice in strong, weak:
        assert sum(option.frequency * option.loss for option in advice.options) < 0.01
        assert advice.accuracy.error <= 1e-4
    assert {option.action: option.frequency for option in strong.options}["drop"] == 0
    assert {option.action: option.frequency for option in weak.options}["call"] == 0


def test_advice_as_text_and_json(cli):
    command = (
        "advise",
        "seven-skulls",
        "--at",
        "HAND=big ettin common=11 10 9 history=pay, pay, bet 2",
    )
    result = json.loads(cli(*command, "--json")[1])
    assert result["position"] == "hand=12,12 common=11,10,9 history=pay,pay,bet2"
    assert (result["seat"], result["unit"]) == (2, "coins")
    assert set(result["options"][0]) == {"action", "value", "loss", "frequency", "reason", "bust"}
    assert "12-12 (Big Ettin), which scores 11-12-12" in cli(*command)[1]


def test_a_stored_solution_serves_until_a_finer_one_is_asked_for(empty_store, caplog):
    def solved(coins, tolerance):
        return oddsmith.solve("seven-skulls", sides=4, coins=coins, tolerance=tolerance)

    assert solved(5, 1e-2).accuracy.error > 1e-3
    assert not solved(5, 1e-3).stored
    assert solved("9,5", 1e-2).stored and solved("9,5", 1e-2).rules["coins"] == (9, 5)
    (entry,) = oddsmith.cache()
    content = entry.path.read_bytes()
    entry.path.write_bytes(
        content[: len(content) // 2] + bytes(50) + content[len(content) // 2 + 50 :]
    )
    assert advise("hand=4,4", sides=4, coins=5, tolerance=1e-3).options[0].action == "pay"
    assert "damaged" in caplog.text


def test_chart_tables_are_what_advise_and_odds_say():
    charts = oddsmith.chart("seven-skulls", at="common=9,4,4")
    for row in (
        charts["betting"].table.query("frequency > 0").sample(12, random_state=0).itertuples()
    ):
        at = f"hand={row.high_die},{row.low_die} common=9,4,4 history={row.history}"
        often = {option.action: option.frequency for option in advise(at).options}
        assert often[row.action] == pytest.approx(row.frequency, abs=1e-4)
    assert charts["betting"].table["bluff"].any()
    for name, extra in ("equity", ""), ("ranking", "common=9,4,4"):
        row = charts[name].table.query("high_die == 10 and low_die == 4").iloc[0]
        answers = oddsmith.odds("seven-skulls", at=f"hand=10,4 {extra}").answers
        assert [row[key] for key in answers] == pytest.approx(
            [a.value for a in answers.values()], abs=1e-9
        )
    pairs = charts["hand-against-hand"].table
    row = pairs.query(
        "high_die == 12 and low_die == 6 and against_high_die == 9 and against_low_die == 8"
    )
    equity = oddsmith.odds("seven-skulls", "equity", "hand=12,6 against=9,8").answers["equity"]
    assert row["equity"].item() == pytest.approx(equity.value, abs=1e-9)
    totals = charts["by-strength"].table.groupby(["history", "strength_from"])["frequency"].sum()
    assert totals.to_numpy() == pytest.approx(1, abs=1e-3)
