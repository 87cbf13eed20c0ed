"""The first commands after an install, beside the last release."""

import json
import statistics
from functools import partial

from benchmarks.measuring import RING, compare, figure, medians
from benchmarks.release import Install, now_and_before

_RUNS = 3


def _from_nothing(install: Install, *arguments: str) -> float:
    install.forget("store", "compiled")
    return install.run(*arguments)[0]


def first_answer() -> None:
    """Measure whole processes, with nothing compiled."""
    with now_and_before() as installs:
        runs = [[_from_nothing(one, "solve", "pig") for one in installs] for _ in range(_RUNS)]
        now, before = map(statistics.median, zip(*runs, strict=True))
        compare("solve pig, with compiling", now, before, "the last release")
        chart = _from_nothing(installs[0], "chart", "halloween")
        figure("the first Halloween chart (one run)", chart, "s")


def _solving_a_ring(install: Install) -> float:
    install.forget("store")
    printed = install.output("solve", "saebel", "--set", f"ring={RING}", "--json")
    return json.loads(printed)["seconds"]


def ring() -> None:
    """Measure what `solve` says that it took, which leaves out starting and compiling."""
    with now_and_before() as installs:
        now, before = medians(*(partial(_solving_a_ring, one) for one in installs))
    compare("Säbel & Schädel, one ring", now, before, "the last release")
