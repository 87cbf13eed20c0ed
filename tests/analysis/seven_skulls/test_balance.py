import numba
import numpy as np
import pytest

import oddsmith
from tests.support.skulls_oracle import SequenceForm, lines, score

SETTINGS = {"sides": 4, "coins": 5}


@pytest.fixture(scope="module")
def balance():
    return oddsmith.balance("seven-skulls", **SETTINGS)


def simulate(**options):
    return oddsmith.simulate("seven-skulls", games=200_000, **SETTINGS | options)


def value(strategies, **options):
    return oddsmith.odds(
        "seven-skulls", "value", strategies=strategies, **SETTINGS | options
    ).answers


def test_endings_and_length_agree_with_simulation(balance):
    played, match = simulate(), simulate(goal="match", tolerance=1e-3)
    assert abs(played.values[0] - balance.fairness()["seat-1"]) < 2 * played.accuracy.error
    for name in ("drop", "showdown", "split"):
        assert (
            abs(played.events[name].value - balance.endings()[name]) < 2 * played.events[name].error
        )
    fairness = oddsmith.balance("seven-skulls", goal="match", **SETTINGS).fairness()
    assert abs(match.values[0] - fairness["seat-1"]) < 2 * match.accuracy.error
    hands = match.events["hand"]
    assert abs(hands.value - balance.length()["hands-mean"]) < 2 * hands.error
    table = balance.length().table
    assert table["hands"] @ table["chance"] == pytest.approx(
        balance.length()["hands-mean"], abs=1e-6
    )


def test_pots_and_bluffs_against_every_deal_played_by_the_advice():
    settings = {"sides": 3, "coins": 3}
    pots, bets, bluffs = {}, 0.0, 0.0
    throws = [(a + 1, b + 1) for a, b in np.ndindex(3, 3)]
    often = {}

    def chance(seat, hand, roll, moves):
        total = 1 / 9
        for place in range(seat, len(moves), 2):
            common = f"common={','.join(map(str, sorted(roll)))}" * (place > 1)
            at = f"hand={min(hand)},{max(hand)} {common} history={','.join(moves[:place])}"
            if total and at not in often:
                often[at] = {
                    o.action: o.frequency
                    for o in oddsmith.advise("seven-skulls", at, **settings).options
                }
            total = total and total * often[at][moves[place]]
        return total

    for roll in (tuple(face + 1 for face in dice) for dice in np.ndindex(3, 3, 3)):
        for moves, stake, dropper in lines(3, 3):
            both = [sum(chance(seat, hand, roll, moves) for hand in throws) for seat in range(2)]
            pot = 2 * stake + (dropper is not None and len(moves) > 1)
            pots[pot] = pots.get(pot, 0) + both[0] * both[1] / 27
        for seat, moves in enumerate([("pay", "pay", "bet1"), ("pay", "pay", "check", "bet1")]):
            theirs = np.array([chance(1 - seat, hand, roll, moves) for hand in throws])
            for hand in throws:
                signs = [
                    (score(hand + roll) > score(o + roll)) - (score(hand + roll) < score(o + roll))
                    for o in throws
                ]
                made = chance(seat, hand, roll, moves) * theirs.sum() / 27
                bets, bluffs = bets + made, bluffs + made * (theirs @ signs < -1e-9)
    balance = oddsmith.balance("seven-skulls", **settings)
    assert balance.pots().table.set_index("pot")["chance"].to_dict() == pytest.approx(pots)
    assert balance.bluffs()["bluffs"] == pytest.approx(bluffs / bets) and bluffs > 0


def test_the_ladder_agrees_with_simulation(balance):
    for duel in balance.skill().tables["head to head"].to_dict("records"):
        played = simulate(strategies=[duel["against"], duel["strategy"]])
        assert abs(played.values[1] - duel["seat-2"]) < 2 * played.accuracy.error


def test_random_play_against_always_call_by_hand():
    # Half the time it drops its ante at once. Then each bet is called, which is a fair gamble.
    assert value("random,always-call")["value"].value == pytest.approx(-0.5)
    assert oddsmith.balance("seven-skulls", sides=3, coins=1).endings()["drop"] == 0


def test_a_mechanics_worth_against_a_linear_program(balance, monkeypatch):
    def without_raises_by_seat_2(limit, max_bet):
        return [
            line for line in lines(limit, max_bet) if not any("raise" in m for m in line[0][1::2])
        ]

    full = SequenceForm(4, 5).value()
    monkeypatch.setattr("tests.support.skulls_oracle.lines", without_raises_by_seat_2)
    mechanics = balance.mechanics()
    lost = mechanics.table.set_index("mechanic")["seat-2"]["raising"]
    assert lost == pytest.approx(SequenceForm(4, 5).value() - full, abs=mechanics.accuracy.error)


def test_a_best_response_against_the_oracles():
    oracle = SequenceForm(4, 5)

    def calls(hand, roll, moves):
        actions = oracle.decisions[1][hand, roll, moves][1]
        return {action: action in ("pay", "check", "call") for action in actions}

    best = oracle.best_response(0, oracle.plan(1, calls))
    assert value("best-response,always-call")["value"].value == pytest.approx(best, abs=1e-12)


def passive(position):
    return "pay" if position.can_pay else "call" if position.to_call else "check"


@pytest.mark.parametrize("function", [passive, numba.njit(passive)], ids=["plain", "jitted"])
def test_a_users_function_in_a_match(function):
    own, named = (
        value([one, "optimal"], goal="match", coins=2) for one in (function, "always-call")
    )
    assert own == named
    played = simulate(strategies=[function, "optimal"], goal="match", coins=2)
    assert abs(played.values[0] - own["value"].value) < 2 * played.accuracy.error


def test_a_match_in_which_both_always_drop_never_ends():
    def timid(position):
        return np.where(position.can_drop, "drop", "check")

    assert value(timid, goal="match")["endless"].value == 1


def test_the_rule_of_thumb_costs_less_than_always_calling_but_can_be_exploited(balance):
    rule = balance.rule_of_thumb()
    assert len(rule.lines) <= 5
    assert 0 < rule["cost"] < min(rule["best-response"], -balance.skill()["always-call-result"])
