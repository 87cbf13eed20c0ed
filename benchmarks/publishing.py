"""A large report, and the static site as `make` builds it, beside the last release."""

import time

import psutil

from benchmarks.measuring import compare, figure, finished
from benchmarks.release import Install, now_and_before

_BEFORE = "the last release"


def report() -> None:
    """With nothing solved. A small game does the compiling."""
    with now_and_before() as installs:
        for install in installs:
            install.run("report", "microbin", "--set", "target=2", "--out", "small")
        (now, peak), (before, old_peak) = (one.run("report", "microbin") for one in installs)
    compare("Microbin's whole report (one run)", now, before, _BEFORE)
    compare("  peak memory", peak, old_peak, _BEFORE, "GB")


def _built(install: Install) -> tuple[float, float, float]:
    """Return the seconds until the first game's pages and until all, and the largest memory."""
    began, process = time.perf_counter(), install.start("report", "--all")
    index = install.folder / "out" / "index.html"
    while not index.exists() and psutil.Process(process.pid).status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.2)
    return time.perf_counter() - began, *finished(process, began)


def site() -> None:
    """With nothing compiled and nothing solved. Installing is left out."""
    with now_and_before() as installs:
        (first, whole, peak), (old_first, old_whole, old_peak) = map(_built, installs)
        compare("the site's first game", first, old_first, _BEFORE)
        compare("the whole site (one run)", whole, old_whole, _BEFORE)
        compare("  its largest worker", peak, old_peak, _BEFORE, "GB")
        figure("the site, once solved", installs[0].run("report", "--all")[0], "s")
        sizes = [one.stat().st_size / 1e6 for one in (installs[0].folder / "out").rglob("*")]
        figure("its largest file", max(sizes), "MB")
        figure("all its files", sum(sizes), "MB")
