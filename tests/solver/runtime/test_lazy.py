"""Attributes that threads work out on first use."""

import threading
from concurrent.futures import ThreadPoolExecutor

from oddsmith.solver.runtime.lazy import lazy


class Waiting:
    def __init__(self, wait):
        self.wait, self.times = wait, 0

    @lazy
    def found(self):
        self.times += 1
        return self.wait()


def found_at_once(objects):
    with ThreadPoolExecutor(2) as pool:
        return [*pool.map(lambda one: one.found, objects)]


def test_two_objects_are_worked_on_at_once():
    both = threading.Barrier(2, timeout=20)
    assert sorted(found_at_once([Waiting(both.wait), Waiting(both.wait)])) == [0, 1]


def test_one_object_is_worked_on_once():
    one = Waiting(lambda: threading.Event().wait(0.05))
    assert found_at_once([one, one]) == [False, False]
    assert one.times == 1
