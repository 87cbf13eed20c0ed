"""Chance that is pushed round a large cycle with a guess, against the same without one."""

import numpy as np
import pytest

from oddsmith.solver.engine.exact.lookahead import stored_policy
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.play.listed import circling, occupancy
from oddsmith.solver.play.listed.chain import ListedChain
from oddsmith.solver.store.solutions import solution_of
from tests.support.helpers import model_of


@pytest.fixture(scope="module")
def best_play():
    model = model_of("skulduggery")
    graph = whole_game(model)
    return graph, stored_policy(solution_of(model), graph).choice


def flows(graph, choice):
    chain = ListedChain(graph, [choice] * 2).graph
    stops = chain.kinds.has(1)[chain.links.kind]
    start = occupancy.at_roots(chain)
    return [occupancy.occupancy(graph, choice), occupancy.push(chain, start, stops)]


@pytest.mark.parametrize("sweeps, is_guessed", [(100, True), (2, False)])
def test_a_guess_changes_no_count(best_play, sweeps, is_guessed, monkeypatch):
    plain, guesses = flows(*best_play), []

    def noted(*arguments):
        guesses.append(circling.coming_round(*arguments))
        return guesses[-1]

    monkeypatch.setattr(circling, "_LARGE", 0)
    monkeypatch.setattr(circling, "_MOST_SWEEPS", sweeps)
    monkeypatch.setattr(occupancy, "coming_round", noted)
    for one, other in zip(flows(*best_play), plain, strict=True):
        assert one.arriving.min() >= 0 and one.arriving.sum() < 1e-12
        assert np.array_equal(one.seen > 0, other.seen > 0)
        for name in "seen", "held", "crossed":
            assert getattr(one, name) == pytest.approx(getattr(other, name), abs=1e-12)
    assert [guess is not None for guess in guesses] == [is_guessed] * 2


def test_a_wrong_guess_shows_in_what_is_left_out(best_play, monkeypatch):
    graph, choice = best_play
    monkeypatch.setattr(occupancy, "coming_round", lambda *_: np.full(len(graph.feedback), 0.01))
    assert occupancy.occupancy(graph, choice).arriving.sum() > 0.01
