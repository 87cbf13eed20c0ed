import itertools
import json
import math

import pytest

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.balance.figure_names import SEATS
from oddsmith.solver import games
from oddsmith.solver.runtime.progress import listening


def spread_at(scores, **settings):
    found = oddsmith.odds("pig", "win", at=f"scores={scores}", **settings).answers
    return abs(found["seat-1"].value - found["seat-2"].value)


@pytest.mark.parametrize(("target", "most"), [(100, 10), (100, 50), (30, 20)])
def test_the_fairest_head_start_takes_no_more_than_a_bisection(target, most):
    spreads = [spread_at(f"0,{n}", target=target) for n in range(11)]
    result = oddsmith.tune("pig", {"head_start": range(most + 1)}, minimize="spread", target=target)
    assert result.best.changes == {"head_start": spreads.index(min(spreads))}
    assert result.best.measures["spread"] == pytest.approx(min(spreads), abs=1e-8)
    assert len(result.tried) <= math.ceil(math.log2(most + 1)) + (target < 100)
    assert result.best.head_start_seat == 2 and "steadily" in result.notes[0]


def test_the_answer_is_the_smallest_change_that_trying_all_would_find(cli):
    varied, given = {"target": [6, 8, 10, 12, 14], "sides": [3, 4, 5, 6]}, (10, 6)
    met = []
    for target, sides in itertools.product(*varied.values()):
        found = oddsmith.balance("pig", target=target, sides=sides)
        if found.fairness()["spread"] < 0.3 and found.length()["turns-mean"] > 2.5:
            size = (target != 10) + (sides != 6), abs(target - 10) // 2 + 6 - sides
            met.append((size, (target, sides)))
    assert given not in [one for _, one in met]
    arguments = ["--vary", "target=6..14:2", "--vary", "sides=3..6", "--set", "target=10"]
    wants = ["--want", "value[1] - value[2] < 30%", "--want", "turns_mean > 2.5"]
    status, out, _ = cli("tune", "pig", *arguments, *wants, "--json")
    best, tried = (json.loads(out)[key] for key in ("best", "tried"))
    smallest = [one for size, one in met if size == min(met)[0]]
    assert status == 0 and best["met"] and len(tried) < 20
    assert (best["rules"]["target"], best["rules"]["sides"]) in smallest


def test_a_miss_is_said_to_be_one(cli):
    wants = "--want", "spread < 1%", "--want", "turns_mean < 50"
    status, out, _ = cli("tune", "pig", "--set", "target=8", "--vary", "target=8..10", *wants)
    assert status == 0 and "nearest miss is target=10, which misses spread < 1%." in out


def test_head_starts_beyond_the_room_for_them_are_not_tried():
    result = oddsmith.tune("pig", "head_start=0..300", "turns_mean > 99", target=5)
    assert len(result.tried) == 6 and "no room" in result.tried[-1].problem


def test_a_stopped_search_goes_on_where_it_was(empty_store):
    def stop(stage, done, total):
        if sum(entry.holds.startswith("sweep") for entry in oddsmith.cache()) == 2:
            raise KeyboardInterrupt

    asked = {"vary": "target=6..10", "minimize": "spread", "target": 6}
    with pytest.raises(KeyboardInterrupt), listening(stop):
        oddsmith.tune("pig", **asked)
    result = oddsmith.tune("pig", **asked)
    assert (result.reused, len(result.tried), result.best.changes) == (2, 5, {"target": 10})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("pig --vary target=5..9 --want sprad<0.1", "spread"),
        ("pig --vary target=5..9 --want target<7", "names no measure"),
        ("pig --vary target=5..9 --want spread", "compare it"),
        ("pig --vary target=5..9 --minimize spread<1", "--want"),
        ("pig --vary target=5..9 --want open('x')", "open"),
        ("pig --vary target=5..9", "--want"),
        ("pig --want spread<1", "vary"),
        ("pig --vary target=9..5 --want spread<1", "9..5"),
        ("pig --vary target=1..900 --vary sides=2..6 --want spread<1", "4,500 solves"),
        ("seven-skulls --vary head_start=0..2 --want spread<1", "head start"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, arguments, words, empty_store):
    status, out, error = cli("tune", *arguments.split())
    assert (status, out, error.count("\n")) == (2, "", 1) and words in error
    assert not oddsmith.cache()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pig", {"target": 8}),
        ("halloween", {"rounds": 1, "target": 4, "players": 3}),
        ("saebel", {"tokens": 2, "ring": "none", "championship": True}),
        ("seven-skulls", {"coins": 3, "sides": 2}),
    ],
    ids=str,
)
def test_each_name_that_a_want_may_use_is_a_figure(name, settings):
    game = games.find(name)
    analyst = analyst_for(game, game.settings.read(settings), None)
    for measure, names in analyst.figure_names().items():
        found = analyst.seat_values() if measure == SEATS else analyst.balance().measure(measure)
        assert {name for name in names if not name.startswith("use-")} <= {*found}, measure
        assert {name for name in found if name.startswith("use-")} <= {*names}
