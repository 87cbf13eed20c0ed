"""Positions as people know them, and the reasons for advice."""

import statistics

import pytest

import oddsmith
from oddsmith.solver.games.saebel import rings

SKULLS = {"target": 8, "points": (1, 3, 6)}


def win(game, at, **settings):
    return oddsmith.odds(game, "win", at, **settings)["seat-1"]


def test_pumpkins_that_are_left_out_are_those_that_the_total_allows(cli):
    at = "round=3 seat=2 scores=20,14 total=11"
    advice = oddsmith.advise("halloween", at)
    assert advice.assumed == {"pumpkins": "9"}
    assert (advice.options[0].action, advice.options[0].value) == ("stop", 1)
    assert "pumpkins=0" not in advice.cases and "pumpkins=2" not in advice.cases
    cases = oddsmith.odds("halloween", "win", at).cases
    assert cases["pumpkins=5"]["seat-1"].value == win("halloween", f"{at} pumpkins=5") == 0.75
    assert "Assumed: pumpkins=9" in cli("advise", "halloween", "--at", at)[1]
    assert not oddsmith.advise("halloween", "total=1").cases
    assert [*oddsmith.advise("halloween", "scores=9,9").cases] == ["round=2", "round=3"]


def test_a_die_that_is_gone_took_a_skull():
    advice = oddsmith.advise("skulduggery", "scores=1,0 dice=2", spirit=4, **SKULLS)
    assert [*advice.cases] == ["skulls=1,0", "skulls=0,1"]


@pytest.mark.parametrize(
    ("game", "typed", "same", "settings"),
    [
        ("halloween", "dice=4,1/2", "total=7 pumpkins=7", {}),
        ("halloween", "dice=(4 1) (2) total=7", "total=7 pumpkins=7", {}),
        ("halloween", "dice=666", "seat=2 scores=-1,0", {}),
        ("halloween", "total=14 pumpkins=11", "seat=2 scores=9,0", {}),
        ("pig", "dice=4,6", "total=10", {"target": 25}),
        ("pig", "dice=4,6,1", "seat=2", {"target": 25}),
        ("saebel", "hands=1,3 islands=1,0,0,1,0", "hands=a,bbb islands=a,-,-,a,-", {}),
        ("saebel", "hands=1,3 islands=1,-,-,1,- roll=4", "seat=2 hands=2,3 islands=1,0,0,0,0", {}),
    ],
)
def test_what_is_on_the_table_will_do(game, typed, same, settings):
    settings = settings | ({"ring": "none", "tokens": 3} if game == "saebel" else {})
    assert win(game, typed, **settings) == pytest.approx(win(game, same, **settings), abs=1e-9)


def test_a_drawn_setting_is_averaged_over():
    at = "scores=5,4 roll=4,4,1"
    each = [win("skulduggery", at, spirit=spirit, **SKULLS) for spirit in range(1, 7)]
    result = oddsmith.odds("skulduggery", "win", at, **SKULLS)
    assert result["seat-1"] == pytest.approx(statistics.mean(each), abs=1e-9)
    assert "average over every spirit" in result.notes[0]
    advice = oddsmith.advise("skulduggery", at, **SKULLS)
    assert (
        advice.cases["spirit=4"] == oddsmith.advise("skulduggery", at, spirit=4, **SKULLS).options
    )


def test_a_ring_that_stands_in_for_another_keeps_its_numbers(monkeypatch):
    some, at = rings.every()[::150], "hands=b,ab islands=-,-,a,-,- roll=5"
    each = [win("saebel", at, ring=ring, tokens=2) for ring in some]
    setting = oddsmith.solver.games.find("saebel").settings.named("ring")
    monkeypatch.setitem(vars(setting), "pool", lambda: some)
    assert win("saebel", at, tokens=2) == pytest.approx(statistics.mean(each), abs=1e-9)


def test_the_starter_of_the_next_match_is_averaged_over():
    series = {"ring": "none", "tokens": 2, "championship": True}
    each = [win("saebel", f"points=5,4 seat={seat}", **series) for seat in (1, 2)]
    assert each[0] > each[1]
    assert win("saebel", "points=5,4", **series) == pytest.approx(statistics.mean(each), abs=1e-9)


@pytest.mark.parametrize(
    ("at", "words", "then"),
    [
        ("scores=11,3 skulls=0,0 roll=2,2,4", "bust", "seat=2 scores=11,3 skulls=0,0"),
        ("scores=3,3 roll=4,5,6", "loses a point", "seat=2 scores=2,2"),
        ("skulls=1,0 roll=3,3,3", "coin comes out", "seat=2 skulls=1,0 coin=out"),
        ("skulls=0,1 roll=2,2,4 shattered=1", "2 dice", "scores=1,0 skulls=0,0 dice=2"),
    ],
)
def test_a_roll_that_leaves_no_choice_is_played_out(at, words, then):
    advice, chance = (
        oddsmith.advise("skulduggery", at, spirit=2),
        win("skulduggery", then, spirit=2),
    )
    assert words in advice.about and advice.seat == 1
    assert advice.options[0].value == pytest.approx(chance, abs=1e-9)
    assert oddsmith.odds("skulduggery", "win", at, spirit=2)["win"] == pytest.approx(
        chance, abs=1e-9
    )


def test_a_roll_may_end_the_game():
    at, table = "scores=14,14,14 skulls=0,0,0 roll=1,2,3", {"spirit": 2, "players": 3}
    result = oddsmith.odds("skulduggery", "win[2] and win[3] and not win", at, **table)
    assert result["answer"] == 1 and "The game is over" in result.about


def test_advice_gives_its_reasons_and_the_other_players_say():
    hold, roll = oddsmith.advise("pig", "scores=41,30 total=30").options
    assert (hold.reason, hold.bust) == ("ends the turn at 71 : 30", 0)
    assert (roll.reason, roll.bust) == ("rolls 1 die; bust 16.7%", pytest.approx(1 / 6))
    risks = {one.action: one.bust for one in oddsmith.advise("halloween", "dice=4,4").options}
    assert risks == pytest.approx(
        {"stop": 0, "roll 1": 1 / 6, "roll 2": 26 / 36, "roll 3": 206 / 216}
    )
    advice = oddsmith.advise("skulduggery", "scores=9,9 roll=2,2,5", spirit=2)
    other = oddsmith.advise("skulduggery", advice.notes[0].split('"')[1], spirit=2)
    assert other.seat == 2 and advice.options[0].reason.startswith(
        f"seat 2 then chooses {other.options[0].action}"
    )
