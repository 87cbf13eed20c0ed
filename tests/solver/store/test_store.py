import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import oddsmith
from oddsmith.solver.store import archive
from oddsmith.solver.store.items import Item
from tests.support.helpers import model_of

pytestmark = pytest.mark.usefixtures("empty_store")
SMALL = {"target": 12}


def path_for(**settings):
    return Item("pig", model_of("pig", **settings).settings, "").path


def stored_file():
    oddsmith.solve("pig", **SMALL)
    return path_for(**SMALL)


def test_a_second_solve_is_read_from_the_store():
    first, second = oddsmith.solve("pig", **SMALL), oddsmith.solve("pig", **SMALL)
    assert (first.stored, second.stored) == (False, True)
    assert (first.values, first.seconds) == (second.values, second.seconds)


def test_a_file_says_what_it_holds_and_has_no_pickle():
    with np.load(stored_file(), allow_pickle=False) as file:
        header = json.loads(file["header"].tobytes())
        assert all(file[name].dtype != object for name in file.files)
    assert (header["version"], header["game"]) == (1, "pig")
    assert header["rules"] == {"players": 2, "target": 12, "sides": 6}


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def pickled(_):
    content = io.BytesIO()
    np.savez(content, header=np.array([{}], object))
    return content.getvalue()


@pytest.mark.parametrize(
    "damage", [lambda c: b"", lambda c: c[: len(c) // 2], lambda c: b"text", flipped, pickled]
)
def test_a_damaged_file_is_solved_again_with_a_notice(damage, caplog):
    path = stored_file()
    values = oddsmith.solve("pig", **SMALL).values
    path.write_bytes(damage(path.read_bytes()))
    assert oddsmith.solve("pig", **SMALL).values == values
    assert "damaged; solving it again" in caplog.text
    assert oddsmith.solve("pig", **SMALL).stored


def test_a_file_of_another_version_is_solved_again(caplog):
    path = stored_file()
    header, arrays = archive.read(path)
    archive.write(path, header | {"version": 99}, arrays)
    assert not oddsmith.solve("pig", **SMALL).stored
    assert "another version" in caplog.text


def test_a_file_cannot_be_used_with_the_wrong_rules(caplog):
    stored_file().rename(path_for(target=13))
    assert not oddsmith.solve("pig", target=13).stored
    assert "outdated" in caplog.text


def test_a_write_that_is_cut_short_leaves_the_old_file(monkeypatch, empty_store):
    path = stored_file()
    before = path.read_bytes()

    def interrupted(file, array, **options):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "save", interrupted)
    with pytest.raises(KeyboardInterrupt):
        archive.write(path, {}, {})
    assert path.read_bytes() == before
    assert list(empty_store.iterdir()) == [path]


def test_an_unwritable_store_still_gives_the_answer(empty_store, caplog):
    empty_store.write_text("a file where the folder should be")
    assert oddsmith.solve("pig", **SMALL).values[0] > 0.5
    assert "ODDSMITH_CACHE" in caplog.text


def test_two_processes_share_the_store(empty_store):
    command = [sys.executable, "-m", "oddsmith", "solve", "pig", "--json"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(process.communicate(timeout=200)[0]) for process in both)
    assert first["values"] == second["values"]
    assert len(list(empty_store.iterdir())) == 1
    assert oddsmith.solve("pig").stored


def test_clearing_removes_only_our_files(empty_store, cli):
    path = stored_file()
    oddsmith.solve("halloween", players=1)
    Path(f"{path}.0123abcd.part").touch()
    (empty_store / "notes.npz").touch()
    assert "target=12" in cli("cache")[1]
    assert "Removed 2 solutions" in cli("cache", "clear", "pig")[1]
    assert [entry.game for entry in oddsmith.cache()] == ["halloween"]
    cli("cache", "--clear")
    assert [path.name for path in empty_store.iterdir()] == ["notes.npz"]
