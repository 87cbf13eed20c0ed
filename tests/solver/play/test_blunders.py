"""The chance that a game has a large mistake, against plain Python."""

import functools

import numpy as np
import pytest

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.secrets.charts.costs import chance_of_a_mistake, costs_of
from oddsmith.solver.engine.exact import solving
from oddsmith.solver.engine.model.inside import turn_of
from oddsmith.solver.games import find
from oddsmith.solver.play.planner.plan import Plan
from tests.support import secret_games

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
    settings, size = {"sides": 4, "coins": 4}, 1
    model, errs, paid = secret_games.model_of("seven-skulls", **settings), np.zeros(2), 0
    for low, high in np.ndindex(4, 4):
        for seat, history in enumerate(["", "pay"]):
            at = f"hand={low + 1},{high + 1} history={history}"
            options = {o.action: o for o in oddsmith.advise("seven-skulls", at, **settings).options}
            errs[seat] += (options["drop"].loss > size) / 16
            paid += options["pay"].frequency / 16 * (seat == 0)

    def always_drops(paths):
        first = np.eye(len(paths.node.actions))[0, :, None]
        return np.broadcast_to(first, (len(paths.address), *paths.node.even.shape))

    found = chance_of_a_mistake(model, always_drops, costs_of(model, always_drops), size)
    assert min(errs) > 0 and found == pytest.approx((errs[0] + paid * errs[1]) / 2)
