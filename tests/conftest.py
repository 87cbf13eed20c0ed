import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
RELEASED = ROOT / "tests" / "released"

# Tests keep their compiled code apart from the user's. Numba reads this as it is imported.
os.environ.setdefault("NUMBA_CACHE_DIR", str(ROOT / ".pytest_cache" / "compiled"))
# Two workers already fill the cores, where the idle threads of a BLAS would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from oddsmith._cli import run  # noqa: E402
from oddsmith.solver.engine.fitted import training  # noqa: E402
from oddsmith.solver.engine.model.checking import check_program  # noqa: E402
from oddsmith.solver.language.compiler.ir import Declined  # noqa: E402
from oddsmith.solver.language.tracebacks import Site  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_store(tmp_path_factory):
    """Tests share one store, and never touch the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ODDSMITH_CACHE", str(tmp_path_factory.mktemp("store")))
        yield


@pytest.fixture(scope="session", autouse=True)
def built_in_games_unchecked():
    """Tests make hundreds of their programs. Those of `test_checking.py` are checked in full."""

    def check(model, with_marks):
        return model.game.source and check_program(model, with_marks)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("oddsmith.solver.engine.model.checking.check_program", check)
        yield


@pytest.fixture
def brief_fits(monkeypatch):
    """For a test that needs large tables, where each real fit would take minutes."""
    brief = replace(training.QUICK, name="brief fit", close=0.02, rolls=20_000)
    briefest = replace(training.QUICK, name="briefest fit", rounds=5, games=200, rolls=1000)
    monkeypatch.setattr(training, "THOROUGH", brief)
    monkeypatch.setattr(training, "QUICK", briefest)
    monkeypatch.setattr("oddsmith.analysis.assessment.findings.table_sizes._PATIENCE", 2)
    monkeypatch.setattr("oddsmith.analysis.assessment.findings.trials.MOST_LEVERS", 2)


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("ODDSMITH_CACHE", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process. Returns its status, output and error output."""
    # Lines of progress would depend on the machine's speed, and on what is already compiled.
    monkeypatch.setattr("oddsmith.reports.terminal.progress._SECONDS_BETWEEN_LINES", float("inf"))

    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


def python(*arguments, cwd=None, **environment):
    """Run a new interpreter to its end."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=240,
    )


@pytest.fixture
def never_compiled(monkeypatch):
    """Every user's game is replayed."""

    def decline(*_):
        raise Declined({Site("any.py", 1, ""): "this is a test"})

    monkeypatch.setattr("oddsmith.solver.language.machine.building.draft", decline)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("these need chromium on the path")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)
