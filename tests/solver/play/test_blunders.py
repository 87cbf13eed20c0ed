"""The chance that a game has a large mistake, against plain Python."""

import functools

import numpy as np
import pytest

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.seven_skulls.mistakes import chance_of_a_mistake
from oddsmith.analysis.seven_skulls.profiles import built
from oddsmith.solver.betting.resolving import consult
from oddsmith.solver.betting.solution import fetch
from oddsmith.solver.engine.exact import solving
from oddsmith.solver.engine.model.inside import turn_of
from oddsmith.solver.games import find
from oddsmith.solver.play.planner.plan import Plan

TARGET, SIZE = 12, 0.1
PLACES = [(a, b, t) for a in range(TARGET) for b in range(TARGET) for t in range(TARGET - a)]


@functools.cache
def by_plain_python():
    """For one who always holds at Pig, against best play, on average over the seats."""

    def rolled(values, a, b, t, bust, won):
        return (bust + sum(values.get((a, b, t + face), won) for face in range(2, 7))) / 6

    def options(a, b, t):
        return 1 - win[b, a + t, 0] if t else 0, rolled(win, a, b, t, 1 - win[b, a, 0], 1)

    win, own, other = (dict.fromkeys(PLACES, 0.0) for _ in range(3))
    for _ in range(40):
        for place in reversed(PLACES):
            win[place] = max(options(*place))
    for _ in range(40):
        for a, b, t in reversed(PLACES):
            hold, roll = options(a, b, t)
            if t:
                own[a, b, t] = 1 if roll - hold > SIZE else other[b, a + t, 0]
            else:
                own[a, b, t] = rolled(own, a, b, t, other[b, a, 0], 0)
            rolls_on = rolled(other, a, b, t, own[b, a, 0], 0)
            other[a, b, t] = own[b, a + t, 0] if hold >= roll else rolls_on
    return (own[0, 0, 0] + other[0, 0, 0]) / 2


@pytest.mark.parametrize("way", ["listed", "shared", "sampled"])
def test_every_way_finds_the_same(way, empty_store, monkeypatch):
    if way == "shared":
        monkeypatch.setattr(solving, "_large_turn", turn_of)
    if way == "sampled":
        monkeypatch.setattr(Plan, "is_sampled", True)
    study = analyst_for(find("pig"), find("pig").settings.read({"target": TARGET})).study
    _, found = study.trial(lambda board: np.zeros(len(board.graph), np.int16), SIZE)
    margin = found.accuracy.margin if way == "sampled" else 1e-9
    assert 0.2 < by_plain_python() < 0.9 and margin < 0.04
    assert found.values[0] == pytest.approx(by_plain_python(), abs=margin)


def test_in_betting_it_goes_by_what_advice_says():
    game = find("seven-skulls")
    solved = fetch(analyst_for(game, game.settings.read({"sides": 4, "coins": 4})).model)[0]
    hand, ways, size = solved.model.hand(), solved.model.deal.hand_ways, 1
    first, second = (consult(solved, history, None) for history in ((), ("pay",)))
    errs = [
        (one.values.max(axis=0) - one.values[0] > size) @ ways / ways.sum()
        for one in (first, second)
    ]
    paid = first.frequencies[1] @ ways / ways.sum()
    always_drops = built(hand, lambda public: 0)
    assert min(errs) > 0
    assert chance_of_a_mistake(solved, always_drops, size) == pytest.approx(
        (errs[0] + paid * errs[1]) / 2
    )
