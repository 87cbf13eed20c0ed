"""What only shows in a fresh interpreter: compile caches, imports and signals."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

import oddsmith
from tests.conftest import ROOT, python

COMMAND = ["-m", "oddsmith"]


def test_help_imports_nothing_heavy():
    for arguments in (["--help"], ["chart", "--help"]):
        result = python("-X", "importtime", *COMMAND, *arguments)
        imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert "Usage: oddsmith" in result.stdout
        assert "typer" in imported
        assert not imported & {"numba", "numpy", "pandas", "matplotlib"}


def test_a_second_run_compiles_nothing_even_with_other_settings(empty_store):
    assert python(*COMMAND, "solve", "skulduggery").returncode == 0
    script = """
import sys, oddsmith
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    oddsmith.solve("skulduggery", players=1, target=9, advanced=True)
    oddsmith.advise("skulduggery", at="roll=5,5,1", spirit=5)
print(len(compiles.buffer), {"pandas", "matplotlib"} & set(sys.modules))
"""
    assert python("-c", script).stdout == "0 set()\n"


def test_advice_with_secrets_loads_no_large_library(empty_store):
    ask = "oddsmith.advise('seven-skulls', 'hand=3,2 common=3,1,2 history=pay,pay', sides=3)"
    loaded = "{'pandas', 'matplotlib', 'scipy.sparse'} & set(sys.modules)"
    runs = [python("-c", f"import sys, oddsmith; {ask}; print({loaded})") for _ in range(2)]
    assert runs[1].stdout == "set()\n", runs[1].stderr


def installed_in(copy):
    for package in ("oddsmith", "reports", "analysis", "solver"):
        place = copy / "oddsmith" / package.removeprefix("oddsmith")
        shutil.copytree(ROOT / package, place, ignore=shutil.ignore_patterns("*.pyc"))
    return copy


def test_two_installations_can_share_their_compiled_code(tmp_path):
    script = """
from oddsmith.solver.engine.model.inside import turn_of
from oddsmith.solver.engine.model.model import model_of
from oddsmith.solver.games import find
game = find("pig")
model = model_of(game, game.settings.read({}))
print(turn_of(model).is_listable, {stop.site.file for stop in model.program.stops if stop.site})
"""
    for copy in installed_in(tmp_path / "one"), installed_in(tmp_path / "two"):
        result = python("-c", script, cwd=copy, NUMBA_CACHE_DIR=str(tmp_path / "numba"))
        assert result.stdout.startswith("True") and str(copy) in result.stdout, result.stderr


def test_editing_the_rules_changes_the_next_answer(tmp_path, empty_store):
    copy = installed_in(tmp_path / "copy")

    def solve():
        arguments = ["solve", "halloween", "--players", 1, "--set", "rounds=1", "--json"]
        caches = {"NUMBA_CACHE_DIR": str(tmp_path / "numba"), "PYTHONDONTWRITEBYTECODE": "1"}
        result = python(*COMMAND, *arguments, cwd=copy, **caches)
        return json.loads(result.stdout)["values"][0], result.stderr

    def edit(file, old, new):
        text = (copy / "oddsmith" / file).read_text()
        assert old in text
        (copy / "oddsmith" / file).write_text(text.replace(old, new))

    original, _ = solve()
    edit(
        "solver/games/halloween/rules.py",
        "        total = 0\n",
        "        total = 0\n        self.score[me] += 1\n",
    )
    with_bonus, notice = solve()
    assert with_bonus == original

    # With a new version the stored solution goes, and so must the compiled code.
    edit("solver/games/__init__.py", '"halloween": 1', '"halloween": 2')
    with_bonus, notice = solve()
    assert with_bonus == pytest.approx(original + 1)
    assert "outdated" in notice

    # What the rules read from another file.
    edit("solver/language/rules/dice.py", "(4, 6, 8,", "(4, [1] * 9 + [2, 3, 4, 5, 6], 8,")
    oddsmith.cache(clear=True)
    assert solve()[0] > with_bonus + 1

    for index in (tmp_path / "numba").glob("oddsmith/compiled/payoff-*/*/*.nb?"):
        index.write_bytes(b"")
    oddsmith.cache(clear=True)
    value, notice = solve()
    assert value > with_bonus + 1
    assert "unusable" in notice


def test_the_rules_run_uncompiled_for_a_debugger(empty_store):
    arguments = ["solve", "pig", "--set", "target=8", "--json"]
    plain = json.loads(python(*COMMAND, *arguments, NUMBA_DISABLE_JIT="1").stdout)
    oddsmith.cache(clear=True)
    assert plain["values"] == pytest.approx(oddsmith.solve("pig", target=8).values, abs=1e-10)


def test_the_betting_runs_uncompiled_too(empty_store):
    command = "-m oddsmith solve seven-skulls --json --set sides=2 --set coins=3"
    run = python(*command.split(), NUMBA_DISABLE_JIT="1", ODDSMITH_CACHE=str(empty_store / "own"))
    plain, compiled = json.loads(run.stdout), oddsmith.solve("seven-skulls", sides=2, coins=3)
    assert plain["accuracy"]["error"] <= 1e-4
    errors = plain["accuracy"]["error"] + compiled.accuracy.error
    assert plain["values"] == pytest.approx(compiled.values, abs=errors)


def test_a_users_modules_may_have_the_names_of_our_folders(tmp_path):
    (tmp_path / "analysis").mkdir()
    for file in "solver.py", "reports.py", "analysis/__init__.py":
        (tmp_path / file).write_text("MINE = True")
    script = """
import oddsmith, analysis, reports, solver
print(oddsmith.sweep("pig", "target=5").fairest, analysis.MINE, reports.MINE, solver.MINE)
"""
    assert python("-c", script, cwd=tmp_path).stdout == "{'target': 5} True True True\n"


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_a_solve_and_leaves_the_store_sound(empty_store):
    oddsmith.solve("pig", target=10)
    script = """
import signal, sys
from oddsmith._cli import main
from oddsmith.reports.terminal import progress
signal.signal(signal.SIGINT, signal.default_int_handler)
progress._SECONDS_BETWEEN_LINES = 0
main()
"""
    command = [sys.executable, "-c", script, "solve", "pig", "--set", "target=250"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Finding states"))
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 130
    assert "stopped" in rest
    assert "Traceback" not in rest
    assert [entry.rules["target"] for entry in oddsmith.cache()] == [10]
