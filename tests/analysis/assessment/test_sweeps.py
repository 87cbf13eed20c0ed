import contextlib
import json
import os
import subprocess
import sys

import pandas as pd
import psutil
import pytest

import oddsmith
from oddsmith.analysis.assessment import sweeps
from oddsmith.analysis.assessment.sweeps import plan
from oddsmith.solver import games
from oddsmith.solver.runtime.progress import listening

pytestmark = pytest.mark.usefixtures("empty_store")
TARGETS = [6, 8, 10, 12, 14]


def sweep(**options):
    return oddsmith.sweep("pig", {"target": TARGETS}, **options)


def assert_is_right(result):
    assert result.table["problem"].tolist() == [""] * len(TARGETS)
    solved = [oddsmith.solve("pig", target=target).values[0] for target in TARGETS]
    assert result.table["seat-1"].tolist() == pytest.approx(solved, abs=1e-9)
    assert result.fairest == {"target": TARGETS[solved.index(min(solved))]}


def after_jobs(count, action):
    """Do something once, as soon as so many jobs have ended."""
    due = [action]

    def listener(stage, done, total):
        if stage == "Sweeping" and done >= count and due:
            due.pop()()

    return listening(listener)


@pytest.mark.parametrize(
    ("game", "typed", "values"),
    [
        ("halloween", "target=10..12", [10, 11, 12]),
        ("halloween", "Target = 10-16:3, 20, 10", [10, 13, 16, 20]),
        ("halloween", "pay=2,5,9; 2,5,8", [(2, 5, 9), (2, 5, 8)]),
        ("halloween", "pay=2,5,9", [(2, 5, 9)]),
        ("skulduggery", "advanced=yes,no", [True, False]),
        ("seven-skulls", "coins=3,4", [(3, 3), (4, 4)]),
        ("saebel", "ring=1,2,skull,5,saber,3,4", ["1,2,skull,5,saber,3,4"]),
    ],
)
def test_what_to_vary(game, typed, values):
    assert list(plan.varied_values(games.find(game), typed).values()) == [values]


def test_a_table_and_a_plot_with_a_failed_job_as_a_row(cli, tmp_path):
    arguments = ["sweep", "pig", "--vary", "target=0,8,9000", "--vary", "sides=4,6"]
    arguments += ["--measure", "length", "--out", tmp_path / "out"]
    result = json.loads(cli(*arguments, "--json")[1], parse_constant=pytest.fail)
    problems = [row["problem"] for row in result["table"]]
    assert "not 0" in problems[0] and problems[2:4] == ["", ""] and "GB" in problems[5]
    assert (
        result["table"][3]["turns-mean"] == oddsmith.balance("pig", target=8).length()["turns-mean"]
    )
    assert len(pd.read_csv(tmp_path / "out" / "pig-sweep.csv")) == 6
    assert (tmp_path / "out" / "pig-sweep.png").read_bytes().startswith(b"\x89PNG")
    text = cli(*arguments)[1]
    assert "The fairest settings are target=8 sides=4" in text
    assert "2 finished earlier, 4 failed" in text


def test_figures_in_different_units_get_their_own_columns(tmp_path):
    result = oddsmith.sweep("pig", {"players": [1, 2]}, target=2, out=tmp_path / "plot.png")
    assert result.table["seat-1-turns"][0] == pytest.approx(6 / 5)
    assert result.table["seat-1"].isna().tolist() == [True, False]


def test_a_simulated_figure_keeps_its_own_error():
    figure = {"value": 24.8, "unit": "turns", "error": 0.2}
    outcome = {"figures": {"turns-mean": figure}, "headlines": ["turns-mean"], "spread": None}
    outcome |= {"accuracy": {"kind": "simulated", "error": 0.01}, "method": "approximate"}
    result = sweeps._summary("game", {}, [{"target": 4}], [outcome], 0, ())
    assert result.brief.to_dict("records") == [
        {"target": 4, "turns-mean": 24.8, "turns-mean-error": 0.2}
    ]


def test_a_setting_may_share_its_name_with_a_figure(tmp_path):
    text = oddsmith.new(tmp_path / "start").read_text().replace("target", "spread")
    (tmp_path / "mine.py").write_text(text)
    result = oddsmith.sweep(tmp_path / "mine.py", "spread=4,12", "kingmaking", out=tmp_path)
    assert result.table["spread"].tolist() == [4, 12] and result.fairest == {"spread": 12}
    assert result.headlines == ("seat-1", "fairness-spread")
    assert result.notes == ("With players=2 there is no kingmaking.",)


def workers_now():
    """The pool also keeps small helpers, which clean up after it."""
    found = []
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            found += [child] if "LokyProcess" in " ".join(child.cmdline()) else []
    return found


def test_an_interrupted_sweep_goes_on_where_it_stopped():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), after_jobs(2, interrupt):
        sweep()
    assert not workers_now()
    result = sweep()
    assert result.reused == 2
    assert_is_right(result)


def test_a_killed_worker_costs_only_its_job_in_hand():
    with after_jobs(1, lambda: [child.kill() for child in workers_now()]):
        assert_is_right(sweep())


def test_jobs_take_turns_where_the_memory_is_short(monkeypatch):
    monkeypatch.setattr("oddsmith.analysis.assessment.jobs.workers.spare_bytes", lambda: 4e8)
    workers = set()
    with listening(lambda *_: workers.update(workers_now())):
        sweep(processes=4)
    assert len(workers) == 1


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback, each with a store of its own."""

    def start(name, *arguments):
        (tmp_path / name).mkdir()
        command = [sys.executable, "-m", f"distributed.cli.dask_{name.split('-')[0]}", *arguments]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command += ["--scheduler-file", str(tmp_path / "scheduler.json")]
        environment = os.environ | {"ODDSMITH_CACHE": str(tmp_path / name)}
        return subprocess.Popen(
            command, env=environment, cwd=tmp_path / name, stderr=subprocess.DEVNULL
        )

    processes = [start("scheduler", "--port", "0")]
    processes += [start(f"worker-{n}", "--nthreads", "1", "--no-nanny") for n in range(2)]
    try:
        import distributed

        with distributed.Client(
            scheduler_file=str(tmp_path / "scheduler.json"), timeout=60
        ) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_sweep_on_a_cluster_survives_the_loss_of_a_worker(cluster, tmp_path):
    address, (scheduler, worker, _) = cluster
    with after_jobs(1, worker.kill):
        result = sweep(scheduler=address)
    assert {entry.holds for entry in oddsmith.cache()} == {"sweep of fairness"}
    assert list((tmp_path / "worker-1").glob("pig-*.npz"))
    assert_is_right(result)

    solved_here = [one for one in oddsmith.cache() if "sweep" not in one.holds]
    tuned = oddsmith.tune("pig", "head_start=0..7", minimize="spread", target=9, scheduler=address)
    assert tuned.best.changes["head_start"] > 0 and not tuned.reused
    assert sum("sweep" not in one.holds for one in oddsmith.cache()) == len(solved_here)

    failed = oddsmith.sweep("pig", "target=6,9000", scheduler=address)
    assert failed.reused == 1 and "GB" in failed.table["problem"][1]

    with (
        pytest.raises(oddsmith.OddsmithError, match="scheduler was lost"),
        after_jobs(0, scheduler.kill),
    ):
        oddsmith.sweep("pig", "target=30..40", scheduler=address)
