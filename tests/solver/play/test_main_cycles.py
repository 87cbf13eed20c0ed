"""The short cuts for a graph that is mostly one cycle, against the passes that take none."""

import numpy as np
import pytest

import oddsmith
from oddsmith.analysis.balance.catalogue import MEASURES
from oddsmith.solver.engine.graph import storage
from oddsmith.solver.play.listed import occupancy
from oddsmith.solver.play.listed.results import results, rotations
from oddsmith.solver.play.strategies.players import slipping
from tests.solver.play.test_shared_turns import figures, same_tables, study_of

SAEBEL = "saebel", {"tokens": 4, "ring": "1,2,skull,5,saber,3,4"}
GAMES = [SAEBEL, ("skulduggery", {})]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game[0])
def test_every_measure_is_the_same_with_and_without_arcs(game, monkeypatch, empty_store):
    found = []
    for large in 0, np.inf:
        monkeypatch.setattr(storage, "_LARGE", large)
        study = study_of(*game)
        mdp = study.decisions[0]
        assert (mdp.chain.graph.main_cycle is None) == bool(large)
        names = "length", "skill", "slips", "mechanics", "tension", "flow"
        found.append((mdp.occupancy, [MEASURES[name](study) for name in names]))
        oddsmith.cache(clear=True)
    (seen, ours), (their_seen, theirs) = found
    assert seen == pytest.approx(their_seen, abs=1e-12)
    for one, other in zip(ours, theirs, strict=True):
        assert figures(one) == pytest.approx(figures(other), abs=1e-9)
        assert one.accuracy == other.accuracy
        for title in other.tables:
            same_tables(one.tables[title], other.tables[title])


def test_a_cycle_that_drains_slowly_is_left_to_the_plain_pass(monkeypatch):
    monkeypatch.setattr(storage, "_LARGE", 0)
    chain = study_of(*SAEBEL).decisions[0].chain.graph
    by_arcs = occupancy.push(chain, occupancy.at_roots(chain))
    monkeypatch.setattr(occupancy, "_coming_round", lambda *_: None)
    plainly = occupancy.push(chain, occupancy.at_roots(chain))
    assert by_arcs.seen[chain.leaves].sum() == pytest.approx(1, abs=1e-13)
    assert plainly.seen == pytest.approx(by_arcs.seen, abs=1e-13)
    assert plainly.crossed == pytest.approx(by_arcs.crossed, abs=1e-11)


@pytest.mark.parametrize("players", [2, 3])
def test_players_who_play_alike_need_not_be_seated(players):
    (mdp,) = study_of("saebel", SAEBEL[1] | {"tokens": 2, "players": players}).decisions
    profile = mdp.fixed_profile([slipping(20)] * players)
    seated = [one for turn in rotations(mdp.graph, profile) for one in results(*turn)]
    for one, other in zip(mdp.rotated(profile), seated, strict=True):
        assert one.values == pytest.approx(other.values, abs=1e-9)
    short, whole = mdp.chain_for_lengths(profile), mdp.chain_of(profile)
    assert short.places < whole.places
    assert short.count(0) == pytest.approx(whole.count(0), abs=1e-9)
