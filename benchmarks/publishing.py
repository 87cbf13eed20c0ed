"""The static site, as `make` builds it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import figure, in_a_process, timed


def report() -> None:
    """With nothing solved. A small game does the compiling."""
    with tempfile.TemporaryDirectory() as folder:
        in_a_process("report", "microbin", "--set", "target=2", "--out", f"{folder}/small")
        seconds, peak = in_a_process("report", "microbin", "--out", f"{folder}/whole")
    figure("Microbin's whole report (one run)", seconds, "s")
    figure("  peak memory", peak, "GB")


def site() -> None:
    """With nothing compiled and nothing solved. Installing is left out."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        fresh = os.environ | dict.fromkeys(["ODDSMITH_CACHE", "NUMBA_CACHE_DIR"], folder)
        command = [sys.executable, "-m", "oddsmith", "report", "--all", "--out", str(out)]

        def start() -> subprocess.Popen[bytes]:
            quiet = subprocess.DEVNULL
            return subprocess.Popen(command, env=fresh, stdout=quiet, stderr=quiet)

        began, process = time.perf_counter(), start()
        while process.poll() is None and not (out / "index.html").exists():
            time.sleep(0.2)
        figure("the site's first game", time.perf_counter() - began, "s")
        if process.wait():
            sys.exit("building the site failed")
        figure("the whole site", time.perf_counter() - began, "s")
        figure("the site, once solved", timed(start().wait), "s")
        figure("its largest file", max(f.stat().st_size for f in out.rglob("*")) / 1e6, "MB")
