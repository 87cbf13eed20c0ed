"""The kernels that are compiled beside a first command."""

import subprocess
import sys

from oddsmith.solver.engine.exact import ahead
from oddsmith.solver.engine.exact.solving import solve
from oddsmith.solver.runtime.jit.compiling import _kind_of
from tests.support.helpers import model_of


def test_they_are_the_ones_that_solves_call(monkeypatch):
    for kernel, _ in ahead.calls():
        monkeypatch.setattr(kernel, "_compiled", {})
    solve(model_of("pig", target=70))
    solve(model_of("microbin", target=8))
    for kernel, arguments in ahead.calls():
        assert _kind_of(arguments) in kernel._compiled, kernel.function.__name__


def test_their_process_ends_when_its_command_does(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    subprocess.run([sys.executable, "-m", ahead.__name__], input=b"", check=True)
    assert not [*tmp_path.rglob("*.nbc")]
