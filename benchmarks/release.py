"""Running a command from nothing, with this checkout or with the last release."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import finished

LAST_RELEASE = "d0bf460"
_ROOT, _PARTS = Path(__file__).parents[1], ("solver", "analysis", "reports")


@dataclass(frozen=True)
class Install:
    """This is one version of the package, with a store and compiled code of its own."""

    folder: Path

    def start(self, *arguments: str, stdout: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        """Start a command in the folder."""
        own = {"ODDSMITH_CACHE": "store", "NUMBA_CACHE_DIR": "compiled", "PYTHONPATH": "code"}
        settings = os.environ | {name: str(self.folder / part) for name, part in own.items()}
        command, quiet = [sys.executable, "-m", "oddsmith", *arguments], subprocess.DEVNULL
        return subprocess.Popen(command, cwd=self.folder, env=settings, stdout=stdout, stderr=quiet)

    def output(self, *arguments: str) -> bytes:
        """Return what a command prints."""
        return self.start(*arguments, stdout=subprocess.PIPE).communicate()[0]

    def run(self, *arguments: str) -> tuple[float, float]:
        """Return a command's seconds and its peak gigabytes."""
        began = time.perf_counter()
        return finished(self.start(*arguments), began)

    def forget(self, *parts: str) -> None:
        """Empty its "store", or its "compiled" code."""
        for part in parts:
            shutil.rmtree(self.folder / part, ignore_errors=True)


@contextlib.contextmanager
def now_and_before() -> Iterator[tuple[Install, Install]]:
    """Yield this checkout and the last release. Both run on the libraries that are installed."""
    with tempfile.TemporaryDirectory() as place:
        source, now, before = (Path(place, name) for name in ("source", "now", "before"))
        archive = subprocess.check_output(["git", "archive", LAST_RELEASE], cwd=_ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(source, filter="data")
        yield _installed(_ROOT, now), _installed(source, before)


def _installed(source: Path, folder: Path) -> Install:
    package = shutil.copytree(source / "oddsmith", folder / "code" / "oddsmith")
    for part in _PARTS:
        shutil.copytree(source / part, package / part)
    subprocess.run([sys.executable, "-m", "compileall", "-q", package], check=True)
    return Install(folder)
