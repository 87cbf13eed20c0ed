"""The approximate method, checked against exact answers on games small enough to have both.

Those get the real fit, as users do.
"""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import oddsmith
from oddsmith.solver.engine.fitted import training
from tests.solver.engine.exact.test_by_turn import RACE, SHEET
from tests.support.helpers import model_of

pytestmark = pytest.mark.long

GAME = {"game": "skulduggery", "players": 3, "spirit": 1, "target": 5, "points": "1,2,4"}
FITTED = GAME | {"method": "approximate"}
RING = "1,2,skull,5,saber,3,4"


def slowly(*arguments):
    return pytest.param(*arguments, marks=pytest.mark.slow)


def exactly(question, strategies="approximate", at=None):
    return oddsmith.odds(question=question, at=at, strategies=strategies, **GAME).answers


def test_a_best_response_gains_little():
    usual = exactly("win")
    for seat in range(3):
        table = ["best-response" if n == seat else "approximate" for n in range(3)]
        name = f"seat-{seat + 1}"
        assert -1e-9 < exactly("win", table)[name].value - usual[name].value < 0.005


def test_simulated_values_hold_the_true_ones_in_their_interval():
    solved, truth = oddsmith.solve(**FITTED), exactly("win")
    assert (solved.method, solved.accuracy.kind) == ("approximate", "simulated")
    assert solved.accuracy.error < 0.003
    for seat, value in enumerate(solved.values, 1):
        assert value == pytest.approx(truth[f"seat-{seat}"].value, abs=2 * solved.accuracy.error)


@pytest.mark.parametrize("question", ["win", "shatter", "turns-left", "margin", "turn-score"])
@pytest.mark.parametrize("strategies", ["approximate", "random,last-moment,approximate"])
def test_odds_agree_with_the_whole_graph(question, strategies):
    at = "seat=2 scores=1,2,0 roll=1,4,5"
    found = oddsmith.odds(question=question, at=at, strategies=strategies, **FITTED)
    truth = exactly(question, strategies, at)
    for name, one in found.answers.items():
        assert one.error is not None and (one.fraction is None or one.error == 0)
        if not name.endswith(("median", "95th")):
            assert one.value == pytest.approx(truth[name].value, abs=2 * one.error + 1e-9), name
    assert found.accuracy.kind == ("exact" if question == "turn-score" else "simulated")


def test_advice_is_an_estimate_near_the_truth(cli):
    at = "scores=3,4,1 roll=1,4,5"
    truth = {one.action: one.value for one in oddsmith.advise(at=at, **GAME).options}
    advice = oddsmith.advise(at=at, **FITTED)
    assert advice.accuracy == oddsmith.Accuracy("estimated", None)
    assert {one.action: one.value for one in advice.options} == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize(
    "name",
    [
        "length",
        pytest.param("skill", marks=pytest.mark.slow),
        pytest.param("choices", marks=pytest.mark.slow),
        "kingmaking",
        "mechanics",
        "tension",
        "flow",
    ],
)
def test_sampled_measures_agree_with_exact_ones(name, monkeypatch, empty_store):
    """With the exact solution as the evaluator, only the sampling differs."""
    truth = oddsmith.balance(**GAME).measure(name)
    monkeypatch.setattr(training, "THOROUGH", replace(training.THOROUGH, rolls=20_000))
    monkeypatch.setattr("oddsmith.solver.play.planner.plan._LONGEST_PASS", 0)
    found = oddsmith.balance(**GAME).measure(name)
    assert found.accuracy.kind == "simulated" and found.figures.keys() == truth.figures.keys()
    for key, one in found.figures.items():
        if key.endswith(("median", "95th", "-right")):
            continue
        room = 2 * (one.error or found.accuracy.error) + 1e-9
        # A sampled player who lacks a mechanic does not plan for that, and so loses no less.
        low, high = (0, 0.03) if name == "mechanics" else (0, 0)
        assert low - room <= one.value - truth[key] <= high + room, key


def test_a_fit_is_the_same_on_any_number_of_threads(monkeypatch):
    fits = []
    for threads in 1, 3:
        monkeypatch.setattr(
            "oddsmith.solver.runtime.threads.thread_count", lambda threads=threads: threads
        )
        fits.append(training.fit([model_of("halloween", players=4, rounds=1)], training.QUICK))
    assert all(np.array_equal(*pair) for pair in zip(*(one.network for one in fits), strict=True))


@pytest.mark.slow
def test_one_fit_serves_all_rings(empty_store, brief_fits):
    for ring in RING, "skull,1,2,3,4,5,saber", "random":
        oddsmith.solve("saebel", players=4, tokens=2, ring=ring, method="approximate")
    assert [entry.holds for entry in oddsmith.cache()].count("brief fit") == 1


@pytest.mark.parametrize(
    ("table", "position"),
    [
        (f"saebel --players 5 --set ring={RING} --set tokens=3", "hands=abe,bb,cc,dd,ee roll=3"),
        slowly(
            "halloween --players 8",
            "round=3 seat=8 scores=20,21,22,23,24,25,26,20 total=9 pumpkins=9",
        ),
        slowly("skulduggery --players 4 --set spirit=2", "scores=14,9,3,3 roll=2,4,6 decider=3"),
        slowly(
            f"saebel --players 3 --set ring={RING} --set championship=true",
            "hands=a,bb,c points=3,5,1 placed=yes",
        ),
        slowly(
            "microbin --players 4 --set target=6",
            "seat=2 scores=5,3,1,0 covered=4,5,6 stopped=yes decider=4",
        ),
    ],
)
def test_the_largest_tables_get_every_command(
    cli, table, position, tmp_path, monkeypatch, brief_fits
):
    monkeypatch.setattr("builtins.input", lambda prompt: re.search(r"\((\w+)\)", prompt)[1])
    table, texts = table.split(), []

    def run(*arguments):
        status, out, error = cli(*arguments)
        assert status == 0, error
        texts.append(out)
        return out

    solved = json.loads(run("solve", *table, "--json"))
    assert sum(solved["values"]) == pytest.approx(1, abs=1e-5) and solved["method"] == "approximate"
    advice = json.loads(run("advise", *table, "--at", position, "--json"))
    assert advice["accuracy"] == {"kind": "estimated", "error": None} and len(advice["options"]) > 1
    assert "±" in run("odds", *table, "--at", position)
    run("simulate", *table, "--games", 100)
    run("chart", *table, "--format", "md", "--out", tmp_path)
    texts += [path.read_text() for path in tmp_path.glob("*.md")]
    assert "Following this chart costs" in texts[-1]
    if "championship=true" not in table:
        assert "The game is over" in run("play", *table, "--seed", 1)
    assert not re.search("optimal|best play", "".join(texts), re.IGNORECASE)


@pytest.mark.slow
def test_a_report_never_calls_it_optimal(tmp_path, brief_fits):
    report = oddsmith.report(
        "saebel", players=4, tokens=2, ring=RING, method="approximate", out=tmp_path, formats="md"
    )
    text = report.files[0].read_text()
    assert report.method == "approximate"
    assert "not proven best" in text and "kingmak" in " ".join(report.findings).lower()
    assert not re.search("optimal|best play", text, re.IGNORECASE)
    assert report.tables["players"]["players"].tolist() == [2, 3, 4, 5]


def test_a_long_game_is_played_out_and_only_an_endless_one_is_stopped(monkeypatch, tmp_path):
    monkeypatch.setattr("oddsmith.solver.play.seeded.games._LAP", 16)
    monkeypatch.setattr("oddsmith.solver.play.planner.plan._LONGEST_PASS", -1)
    long = oddsmith.simulate(**GAME, games=200)
    assert long.unfinished == 0 and long.events["turn"].value > 4
    assert sum(long.values) == pytest.approx(1)

    def timid(position):
        return "hold" if position.can_hold else "roll"

    game = oddsmith.new(tmp_path / "idle")
    game.write_text(
        game.read_text().replace(
            "self.score[me] += total", "self.score[me] += total * (total > 12)"
        )
    )
    endless = oddsmith.simulate(game, players=3, target=13, strategies=timid, games=200)
    assert endless.unfinished == 200 and "could never finish" in endless.notes[0]


@pytest.mark.parametrize(
    ("text", "blind"),
    [
        (SHEET, "random"),
        (
            RACE.format("self.score[me] += (1 + self.choose(0, 2) * (self.roll(d4) > 1))")
            .replace("Rules, ", "Goal, Rules, ")
            .replace("    score =", "    players, goal = 1, Goal('turns', fewest=0)\n    score ="),
            "always-first",
        ),
    ],
    ids=["most points", "fewest turns"],
)
def test_a_users_game_that_is_not_for_a_win_gets_fitted_play(text, blind, tmp_path, brief_fits):
    (path := tmp_path / "game.py").write_text(text)
    best = oddsmith.solve(path).values[0]
    fitted, poor = (
        oddsmith.odds(path, "average", strategies=one, method="exact")["average"]
        for one in ("approximate", blind)
    )
    # Even a brief fit goes most of the way.
    assert abs(fitted - best) < 0.25 * abs(poor - best)
    found = oddsmith.solve(path, method="approximate")
    assert found.method == "approximate"
    assert found.values[0] == pytest.approx(fitted, abs=2 * found.accuracy.margin)
