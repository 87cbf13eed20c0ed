"""Nobody's files are replaced unasked, and no unfinished file is left for good."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import oddsmith
from tests.conftest import RELEASED

pytestmark = pytest.mark.long

PIG = ["pig", "--set", "target=8"]
NOTES = "My own notes on Oddsmith.\n\nSettings: mine\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("export --out mine.csv", "mine.csv"),
        ("export --out . --format drn", "pig.drn"),
        ("chart --out README.md", "README.md"),
        ("chart --out .", "pig-hold.svg"),
        ("chart --card --out card.pdf", "card.pdf"),
        ("odds margin --out plot.png", "plot.png"),
        ("report --out index.html", "index.html"),
        ("report --out .", "pig-report-length-turns.csv"),
        ("rules --template --out house.toml", "house.toml"),
    ],
)
def test_someone_elses_file_is_replaced_only_on_request(cli, command, name):
    verb, *rest = command.split()
    Path(name).write_text(NOTES)
    status, _, error = cli(verb, *PIG[:1], *rest, *PIG[1:])
    assert (status, error.count("\n")) == (2, 1) and name in error and "--overwrite" in error
    assert [path.name for path in Path().iterdir()] == [name] and Path(name).read_text() == NOTES
    assert cli(verb, *PIG[:1], *rest, *PIG[1:], "--overwrite")[0] == 0
    assert Path(name).read_bytes() != NOTES.encode()
    Path(name).write_text("")
    assert cli(verb, *PIG[:1], *rest, *PIG[1:])[0] == 0


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_users_own_matplotlib_picture_is_not_ours(kind):
    Figure().savefig(f"mine.{kind}", dpi=200)
    (chart,) = oddsmith.chart("pig", target=8).values()
    with pytest.raises(oddsmith.OddsmithError, match="not as Oddsmith wrote it"):
        chart.save(f"mine.{kind}")
    chart.save(f"mine.{kind}", overwrite=True)
    chart.save(f"mine.{kind}")


def test_a_commands_own_input_is_not_replaced(cli):
    shutil.copy(RELEASED / "chart.csv", "c.csv")
    assert cli("export", "microbin", "--set", "chart=c.csv", "--out", "c.csv")[0] == 2
    assert Path("c.csv").read_bytes() == (RELEASED / "chart.csv").read_bytes()


def test_our_own_output_is_replaced_even_under_other_settings(brief_fits):
    for target in 8, 9:
        oddsmith.report("pig", out=".", formats="html,md,pdf", target=target)
        oddsmith.chart("pig", out=".", target=target)
        oddsmith.chart("pig", card=True, out=".", formats="pdf,png,svg,html,csv,md", target=target)
        oddsmith.odds("pig", "margin", out=".", target=target)
        oddsmith.export("pig", "drn", out=".", target=target)
    oddsmith.export("pig", out="table.csv", target=8)
    oddsmith.export("halloween", out="table.csv", rounds=1)
    assert "target=9" in Path("pig-hold.md").read_text()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("report --format html", "pig-report.html"),
        ("report --format pdf", "pig-report.pdf"),
        ("report --format md", "pig-report-length-turns.csv"),
        ("chart --card", "pig-card.pdf"),
        ("chart", "pig-hold.png"),
        ("export", "pig.csv"),
        ("odds margin", "pig-margin.svg"),
    ],
)
def test_our_own_output_is_kept_once_it_is_edited(cli, command, name):
    verb, *rest = command.split()
    arguments = [verb, *PIG[:1], *rest, *PIG[1:], "--out", "first"]
    assert cli(*arguments)[0] == 0
    # The record goes with the folder.
    path = Path("first").rename("moved") / name
    arguments[-1] = "moved"
    assert cli(*arguments)[0] == 0
    path.write_bytes(edited := path.read_bytes() + b"\n% mine\n")
    status, _, error = cli(*arguments)
    assert (status, path.read_bytes()) == (2, edited) and name in error
    assert cli(*arguments, "--overwrite")[0] == 0 and path.read_bytes() != edited


def test_a_copy_that_only_looks_like_ours_is_kept(cli):
    assert cli("export", *PIG, "--out", "table.csv")[0] == 0
    shutil.copy("table.csv", "kept.csv")
    assert cli("export", "pig", "--set", "target=9", "--out", "kept.csv")[0] == 2
    assert Path("kept.csv").read_bytes() == Path("table.csv").read_bytes()


def test_new_files_have_the_permissions_of_any_other(monkeypatch):
    # On Windows, what is made in such a folder stays its owner's alone, wherever it is moved.
    monkeypatch.setattr("tempfile.mkdtemp", lambda *_, **__: pytest.fail("a private folder"))
    Path("mine.txt").write_text(NOTES)
    oddsmith.chart("pig", out=".", formats="md", target=8)
    assert Path("pig-hold.md").stat().st_mode == Path("mine.txt").stat().st_mode


def test_new_does_not_advise_an_option_that_it_lacks(cli):
    Path("game.py").write_text(NOTES)
    for name in "game", "game.py/inner":
        status, _, error = cli("new", name)
        assert status == 2 and "--" not in error


@pytest.mark.skipif(sys.platform == "win32", reason="stops a process")
def test_what_a_killed_write_leaves_goes_with_the_next():
    script = """
import sys, oddsmith
from oddsmith.reports.output import exports
def slowly(*_):
    yield b"half"
    print(flush=True)
    sys.stdin.read()
exports.as_csv = slowly
oddsmith.export("pig", out="slow.csv", target=8)
"""
    other = Path("film.mp4.part")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as writer:
        writer.stdout.readline()
        oddsmith.export("pig", out=".", target=8)
        assert len(list(Path().glob("*.part"))) == 1
        writer.send_signal(signal.SIGKILL)
    other.write_text("half")
    oddsmith.export("pig", out=".", target=8)
    assert list(Path().glob("*.part")) == [other] and not list(Path().glob("*.lock"))
