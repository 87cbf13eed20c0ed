"""Results are the same, bit for bit, on any number of threads."""

import threading
import time

import numpy as np
import pytest

import oddsmith
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.runtime.progress import report, side_by_side
from tests.support.helpers import model_of


@pytest.fixture
def on_threads(monkeypatch):
    return lambda count: monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", count)


def facts_of(model):
    graph, solution = whole_game(model), solve(model)
    mover, first, target, kind = graph.links
    meanings = [column[kind] for column in graph.kinds]
    stored = solution.keys, solution.bounds.lower, solution.bounds.upper, solution.override_keys
    return mover, first, target, graph.keys, graph.checkpoint, graph.feedback, *meanings, *stored


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("pig", {}),
        ("saebel", {"ring": "1,2,skull,5,saber,3,4"}),
        ("microbin", {"target": 2, "cancel_max": 1, "reroll_max": 1}),
        ("skulduggery", {"players": 3, "spirit": 1, "target": 8}),
    ],
    ids=str,
)
def test_the_graph_and_the_solution(game, settings, on_threads):
    model, found = model_of(game, **settings), []
    for count in 1, 2, 5:
        on_threads(count)
        found.append(facts_of(model))
    assert len(found[0][0]) > 50_000
    for one, *others in zip(*found, strict=True):
        assert all(np.array_equal(one, other) for other in others)


def test_set_ups_side_by_side(on_threads, empty_store):
    found = []
    for count in 1, 3:
        on_threads(count)
        oddsmith.cache(clear=True)
        found.append(oddsmith.solve("saebel", tokens=2).setups)
    assert found[0] == found[1]


def test_an_interrupt_stops_the_other_threads():
    home, started = threading.current_thread(), threading.Event()

    def job():
        if threading.current_thread() is home:
            started.wait()
            raise KeyboardInterrupt
        started.set()
        for _ in range(3000):
            report("Solving")
            time.sleep(0.01)
        finished.append(True)

    finished = []
    with pytest.raises(KeyboardInterrupt):
        side_by_side([job, job], 2)
    assert not finished
