import gc
import json
from fractions import Fraction

import numba
import numpy as np
import pandas as pd
import pytest

import oddsmith
from oddsmith.solver.runtime.progress import listening
from tests.support.helpers import OPEN_GAMES, model_of, read_typed
from tests.support.playtest import Playtest, agrees

SMALL = {
    "pig": {"target": 25},
    "halloween": {"rounds": 2},
    "skulduggery": {"spirit": 4, "target": 8, "points": (1, 3, 6)},
    "saebel": {"ring": "skull,1,2,saber,3,4,5", "tokens": 3},
    "microbin": {"target": 3, "reroll_max": 1, "cancel_max": 1},
}
POSITIONS = {
    "pig": "seat=2 scores=9,4 total=3",
    "halloween": "seat=2 scores=7,0 total=4 pumpkins=2",
    "skulduggery": "seat=2 scores=5,4 coin=out roll=4,4,1 decider=1",
    "saebel": "seat=2 hands=ab,ab islands=-,a,-,-,- roll=3",
    "microbin": "seat=2 scores=1,0 covered=2,5 roll=5",
}


def values(game, question=None, at=None, **options):
    return {
        name: one.value
        for name, one in oddsmith.odds(game, question, at, **options).answers.items()
    }


def fractions(game, question=None, at=None, **options):
    answers = oddsmith.odds(game, question, at, **options).answers
    return {name: one.fraction and Fraction(one.fraction) for name, one in answers.items()}


@pytest.mark.parametrize("game", OPEN_GAMES)
def test_every_question_at_a_position_agrees_with_a_playtest(game):
    settings, at = SMALL[game], POSITIONS[game]
    model = model_of(game, **settings)
    state = read_typed(model, at)[0]
    games, seat = Playtest(model).games(3000, state), model.moves(state)[0] + 1
    found = {}
    for question in oddsmith.questions(game, **settings):
        found |= values(game, question.name, at, **settings)
    assert agrees(found["win"], games, f"seat-{seat}") and found["win"] == found[f"seat-{seat}"]
    for event in model.events[1:]:
        for span, key in ("turn", f"{event} in turn"), ("game", event):
            assert agrees(found[f"{event}-{span}"], games, lambda one, key=key: one[key] > 0)
            assert agrees(found[f"{event}-{span}-count"], games, key)
    earned = 2 * (game == "halloween")
    for name, key, shift in (
        ("turn-score", "turn-score", earned),
        ("turns-left", "turn", 0),
        ("margin", f"margin-{seat}", 0),
    ):
        chances = {int(n.split("=")[1]): p for n, p in found.items() if n.startswith(f"{name}=")}
        assert sum(chances.values()) == pytest.approx(1, abs=1e-9)
        assert agrees(found[f"{name}-mean"] - shift, games, key)
        likeliest = max(chances, key=chances.get)
        assert agrees(chances[likeliest], games, lambda g, k=key, n=likeliest - shift: g[k] == n)


def test_a_roll_and_a_turn_by_hand():
    found = fractions("pig", "bust", "total=17", strategies="hold-at-20")
    assert (found["bust-roll"], found["bust-turn"]) == (
        Fraction(1, 6),
        Fraction(1, 6) + Fraction(1, 36),
    )
    assert found["bust-game"] is None
    assert fractions("pig", "bust-roll-count")["bust-roll-count"] == Fraction(1, 6)
    scores = fractions("pig", "turn-score", "total=18", strategies="hold-at-20")
    assert [scores[f"turn-score={n}"] for n in (0, 20, 21, 22, 23, 24)] == [Fraction(1, 6)] * 6
    roll = fractions("skulduggery", None, "scores=11,0 skulls=0,0", spirit=1)
    assert (roll["triple-roll"], roll["bust-roll"]) == (Fraction(1, 36), Fraction(16, 216))
    no_perks = {"strategies": "no-perks", **SMALL["microbin"]}
    assert fractions("microbin", "bust-roll", "covered=1,2", **no_perks)["bust-roll"] == Fraction(
        1, 3
    )
    assert fractions("microbin", "all six turn", "covered=1,2,3,4", **no_perks)["all-six-turn"] == 0


def test_a_short_game_has_fractions():
    solo = fractions("halloween", "average", players=1, rounds=1)
    assert solo == {"average": Fraction(6259159171, 725594112)}
    # One die: a 1 ends level, and anything else loses.
    last = fractions("halloween", "win", "round=3 seat=2 scores=2,0 total=12 pumpkins=0")
    assert last["win"] == Fraction(1, 12) and last["seat-1"] == Fraction(11, 12)


def test_the_next_roll_of_a_player_who_would_stop():
    result = oddsmith.odds("pig", "bust", "total=40")
    assert (result.answers["bust-roll"].fraction, result.answers["bust-turn"].fraction) == (
        "1/6",
        "0/1",
    )
    assert "would not roll" in result.notes[0]


def test_win_is_the_best_options_value():
    for game in OPEN_GAMES:
        best = oddsmith.advise(game, POSITIONS[game], **SMALL[game]).options[0].value
        assert values(game, "win", POSITIONS[game], **SMALL[game])["win"] == pytest.approx(
            best, abs=1e-9
        )
    series = {"ring": "none", "tokens": 2, "championship": True}
    best = oddsmith.advise("saebel", "points=5,4", **series).options[0].value
    assert values("saebel", "win", "points=5,4", **series)["win"] == pytest.approx(best, abs=1e-9)


def test_a_named_answer_is_stored_for_its_position(empty_store, monkeypatch):
    def hold_at_7(position):
        return np.where(position.total >= 7, "hold", "roll")

    profile = {"strategies": ["hold-at-7", "optimal"], "target": 20}
    for at in "seat=2 scores=8,3 total=5", "scores=1,1":
        first = values("pig", "bust-game", at, **profile)
        with monkeypatch.context() as patch:
            patch.setattr("oddsmith.solver.play.play.Play.distribution", None)
            assert values("pig", "bust-game", at, **profile) == first
        afresh = values("pig", "bust-game", at, strategies=[hold_at_7, "optimal"], target=20)
        assert first == pytest.approx(afresh, abs=1e-9)


def changes_its_input(position):
    total = position.total
    total += 3
    return "hold" if total >= 9 else "roll"


def plain(position):
    return "hold" if position.total >= 6 + position.score[1] // 100 else "roll"


@pytest.mark.parametrize(
    "function",
    [
        plain,
        numba.njit(plain),
        lambda p: np.where((p.total >= 6) & p.can_hold, "hold", "roll"),
        changes_its_input,
        lambda p: "hold" if np.max(p.total) >= 6 else "roll",
    ],
    ids=["plain", "jitted", "vectorised", "changes its input", "reduces an array"],
)
def test_a_users_function_plays_like_the_named_strategy(function):
    for question, at in ("win", ""), ("bust", "seat=2 scores=3,4 total=2"):
        own, named = (
            values("pig", question, at, strategies=["random", s], target=15)
            for s in (function, "hold-at-6")
        )
        assert own == pytest.approx(named, abs=1e-9)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda p: "banish", "picks 'banish' at .* where it must pick pass or shatter"),
        (lambda p: p.coin_out > 0, "returned '(True|False)'"),
        (lambda p: p.totl, "a position has decider, roller, score"),
        (numba.njit(lambda p: p.totl), "totl.*a position has"),
        (numba.njit(lambda p: "pas"), "returned 'pas'"),
        (lambda: "pass", "failed"),
        (lambda p: "roll" if p.can_roll else np.random.choice(["pass", "shatter"]), "two answers"),
        (lambda p: ["pass", "pass"], "one action's name for each position"),
    ],
)
def test_a_faulty_function_gets_one_line(function, message):
    with pytest.raises(oddsmith.OddsmithError, match=message) as caught:
        oddsmith.odds("skulduggery", "win", strategies=function, **SMALL["skulduggery"])
    assert "\n" not in str(caught.value)


def takes_no_points(position):
    actions = ["take 0 reroll", "stop", "accept", "allow"]
    return np.select(
        [getattr(position, "can_" + a.replace(" ", "_")) for a in actions], actions, ""
    )


def test_a_profile_that_never_finishes_is_reported():
    options = {"strategies": takes_no_points, **SMALL["microbin"]}
    result = oddsmith.odds("microbin", "win", **options)
    assert {name: one.value for name, one in result.answers.items()} == {
        "win": 0,
        "seat-1": 0,
        "seat-2": 0,
        "endless": 1,
    }
    assert "can never finish" in result.notes[0]
    assert values("microbin", "bust-game", **options) == {"bust-game": 0, "endless": 1}
    with pytest.raises(oddsmith.OddsmithError, match="never ends 100"):
        oddsmith.odds("microbin", "turns-left", **options)
    assert oddsmith.simulate("microbin", games=2000, **options).unfinished == 2000


def test_a_profile_that_practically_never_finishes_is_refused():
    options = {"strategies": "hold-at-999", "players": 1, "sides": 2, "target": 200}
    for call in (
        lambda: oddsmith.odds("pig", "average", **options),
        lambda: oddsmith.odds("pig", "turns-left", strategies="hold-at-100", sides=2),
        lambda: oddsmith.simulate("pig", **options),
    ):
        with pytest.raises(oddsmith.OddsmithError, match="practically never ends"):
            call()


def test_but_who_wins_it_is_worked_out_directly():
    odds = oddsmith.odds("pig", "win", strategies="hold-at-100", sides=2)
    assert odds["win"] == pytest.approx(1 / (2 - 2**-50), abs=1e-9)


def test_playing_for_the_average_is_best_alone_but_not_at_a_table():
    alone = values("halloween", "average", strategies="play-for-average", players=1)
    assert alone["average"] == pytest.approx(3 * 8.626254082668, abs=1e-9)
    assert values("halloween", "win", strategies="play-for-average,optimal")["win"] < 0.4764


@pytest.mark.parametrize(
    ("game", "settings"),
    [("skulduggery", {"target": 5}), ("seven-skulls", {"sides": 3, "coins": 3, "goal": "match"})],
)
def test_a_seed_gives_the_same_games_on_any_number_of_threads(game, settings, monkeypatch):
    def played(threads, seed):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        return oddsmith.simulate(
            game, strategies="random,optimal", games=5500, seed=seed, **settings
        )

    assert played(1, 7) == played(4, 7)
    assert played(1, 7).events != played(1, 8).events


@pytest.mark.parametrize("game", OPEN_GAMES)
def test_a_simulation_from_a_position(game):
    options = {"strategies": ["random", "optimal"], **SMALL[game]}
    played = oddsmith.simulate(game, POSITIONS[game], games=20_000, **options)
    exact = values(game, "win", POSITIONS[game], **options)["seat-1"]
    assert played.accuracy.kind == "simulated"
    assert abs(played.values[0] - exact) < 2 * played.accuracy.error


def test_odds_as_text_json_and_a_plot(cli, tmp_path):
    text = cli("odds", "pig", "--at", "total=4")[1]
    assert "16.7%" in text and "1 in 6 " in text and "1/6" in text
    result = json.loads(cli("odds", "pig", "margin", "--out", tmp_path, "--json")[1])
    assert {"value", "fraction"} <= set(result["answers"]["margin-mean"])
    assert len(result["files"]) == 5
    table = pd.read_csv(tmp_path / "pig-margin.csv")
    assert table["chance"][table["margin"] > 0].sum() == pytest.approx(0.530592725, abs=1e-7)
    assert " to " in cli("odds", "pig", "margin")[1]
    assert "hold-at-N" in cli("odds", "pig", "--list")[1]
    assert "±" in cli("simulate", "pig", "--games", 100)[1]


def test_odds_for_three_say_that_they_are_of_one_equilibrium():
    settings = {"spirit": 1, "players": 3, "target": 4, "points": (1, 2, 3)}
    for question in "win", "bust-turn", "turns-left":
        assert oddsmith.odds("skulduggery", question, **settings).accuracy.kind == "equilibrium"


def test_progress_names_the_set_up_and_survives_an_interrupt():
    stages = []

    def listener(stage, done, total):
        stages.append(stage)
        if stage.endswith("(2 of 2)"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught, listening(listener):
        oddsmith.odds("skulduggery", "bust-roll", target=5)
    assert any(stage.endswith("(1 of 2)") for stage in stages)
    del caught
    gc.collect()
    heard = len(stages)
    oddsmith.odds("skulduggery", "bust-roll", target=5)
    assert len(stages) == heard


def test_a_stored_answer_serves_no_other_position_with_the_same_state(empty_store):
    series = {"ring": "none", "tokens": 2, "championship": True}
    ahead, behind = (
        values("saebel", "win", f"seat=1 points={points}", **series)["win"]
        for points in ("5,4", "4,5")
    )
    assert ahead == pytest.approx(behind + 0.5, abs=1e-9)
    earned = [
        values("halloween", "turn-score", at, rounds=2)["turn-score-mean"]
        for at in ("round=2 scores=3,0 total=4 pumpkins=2", "round=2 scores=0,0 total=4 pumpkins=5")
    ]
    assert earned[1] == pytest.approx(earned[0] + 3, abs=1e-9)


@pytest.mark.parametrize(
    ("game", "event", "at", "settings"),
    [
        ("pig", "bust", "seat=2 scores=3,5 total=4", {"target": 70}),
        ("saebel", "take", "roll=3", {"ring": "1,2,skull,5,saber,3,4", "tokens": 5}),
    ],
)
def test_the_short_cut_to_an_event_agrees_with_its_distribution(game, event, at, settings):
    named = oddsmith.odds(game, f"{event}-game", at, **settings)
    counts = oddsmith.odds(game, f'count("{event}")', at, **settings)
    assert named.accuracy.is_proven
    assert named[f"{event}-game"] == pytest.approx(1 - counts.distribution[0], abs=1e-9)
    assert named[f"{event}-game-count"] == pytest.approx(counts["mean"], abs=1e-8)
