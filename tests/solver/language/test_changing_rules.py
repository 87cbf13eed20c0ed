"""Whatever a user's rules read, an edit to it changes the answer; and numbers never wrap round."""

import json
import shutil

import numpy as np
import pytest

import oddsmith
from oddsmith.solver import games
from tests.conftest import RELEASED, python

pytestmark = pytest.mark.usefixtures("empty_store")

ONE_ROLL = """
import numpy as np
from oddsmith import Goal, Rules, d6, per_seat, setting, shared
{top}
class OneRoll(Rules):
    players, goal = 1, Goal("points")
    case = setting(0, low=0, high=99)
    score = per_seat()
    done = shared()

    def turn(self, me):
        self.score[me] = face = self.roll(d6)
        self.done = True
        {body}

    def over(self):
        return self.done

    def payoff(self, seat):
        return self.score[seat]
"""

IMPORTS = """
import pathlib
import box.prizes
from box.prizes import TABLES, Kind
DATA = np.loadtxt(pathlib.Path(__file__).with_name("data.txt"), dtype=int).tolist()
"""
PRIZES = """
import enum
FLAT = 0
TABLES = ([0] * 5000, [0] * 5000)
TABLES[1][2500] = 0
class Kind(enum.IntEnum):
    PLAIN = 0
def helper(more=0):
    return more
"""
READS = (
    "self.score[me] += box.prizes.FLAT + TABLES[1][2500] + box.prizes.helper() "
    "+ Kind.PLAIN.value + DATA[1]"
)
EDITS = ["FLAT = 0", "[2500] = 0", "more=0", "PLAIN = 0"]


@pytest.fixture
def game(tmp_path):
    (tmp_path / "box").mkdir()
    (tmp_path / "box" / "prizes.py").write_text(PRIZES)
    (tmp_path / "data.txt").write_text("0 0")
    (tmp_path / "prize.py").write_text(ONE_ROLL.format(top=IMPORTS, body=READS))
    return tmp_path / "prize.py"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_to_anything_that_the_rules_read_is_seen(game):
    def assert_mean(bonus):
        assert oddsmith.solve(game).values[0] == pytest.approx(3.5 + bonus)
        assert oddsmith.balance(game).fairness()["seat-1"] == pytest.approx(3.5 + bonus)

    assert_mean(0)
    for bonus, old in enumerate(EDITS, 1):
        edit(
            game.parent / "box" / "prizes.py",
            old,
            old.replace("= 0", "= 1").replace("=0", "=1").replace("n 0", "n 1"),
        )
        assert_mean(bonus)
    edit(game.parent / "data.txt", "0 0", "0 1")
    assert_mean(len(EDITS) + 1)


def test_and_so_it_is_by_a_new_process(game):
    def value():
        return json.loads(python("-m", "oddsmith", "solve", game, "--json").stdout)["values"][0]

    assert value() == pytest.approx(3.5)
    edit(game.parent / "box" / "prizes.py", "FLAT = 0", "FLAT = 2")
    assert value() == pytest.approx(5.5)


def test_comments_local_names_and_line_ends_strand_nothing(game):
    oddsmith.solve(game)
    text = game.read_text().replace("face", "pips").replace("class One", "# A note.\nclass One")
    game.write_bytes(text.replace("\n", "\r\n").encode())
    assert oddsmith.solve(game).stored


def test_a_game_in_memory_follows_what_it_reads(tmp_path):
    path = tmp_path / "game.py"
    path.write_text(ONE_ROLL.format(top="MORE = [0]", body="self.score[me] += MORE[0]"))
    exec(compile(path.read_text(), path, "exec"), scope := {"__name__": "__main__"})
    assert oddsmith.solve(scope["OneRoll"]).values[0] == pytest.approx(3.5)
    scope["MORE"][0] = 4
    assert oddsmith.solve(scope["OneRoll"]).values[0] == pytest.approx(7.5)


def test_what_cannot_be_followed_is_not_taken_from_the_store():
    wanted = np.zeros(1, int)
    places = memoryview(wanted)
    mine = oddsmith.Strategy("", lambda p, n: ["hold", "roll"][places[0]])

    class Guided(games.find(RELEASED / "two_dice_pig.py").kind):
        guide = oddsmith.Guide(strategies={"mine": mine})

    first = oddsmith.odds(Guided, "win", strategies=["mine", "optimal"])["win"]
    wanted[0] = 1
    assert abs(oddsmith.odds(Guided, "win", strategies=["mine", "optimal"])["win"] - first) > 1e-3


def test_a_worker_runs_the_rules_that_it_is_sent(game, monkeypatch):
    from oddsmith.analysis.assessment.sweeps import running

    def elsewhere(change):
        def run_locally(*arguments):
            change()
            return usual(*arguments)

        monkeypatch.setattr(running, "run_locally", run_locally)
        return oddsmith.sweep(game, "case=0").table.iloc[0]

    def other_files():
        game.write_text("raise SystemExit('another game')")
        shutil.rmtree(game.parent / "box")

    usual = running.run_locally
    refused = elsewhere(lambda: edit(game.parent / "data.txt", "0 0", "0 9"))
    assert "other rules on the worker" in refused["problem"]
    assert elsewhere(other_files)["seat-1"] == pytest.approx(12.5)


WRAPPING = [
    "256**face // 256",
    "face + 2**32",
    "(65536 * face) ** 4 % 7",
    "(face << 62) * 4 % 7",
    "(1 << (60 + face)) % 7",
    "(2**62 + face + 2**62) % 7",
    "(-(2**62) - face - 2**62) % 7",
    "1000 >> (60 + face)",
    "pow(face * 65536, 4) % 7",
    "((face << 60) - 1 + 2**59) % 7 + (face * 2**40 >> 40)",
]


@pytest.mark.parametrize("number", WRAPPING)
def test_a_large_number_is_right_or_refused_with_its_line(cli, tmp_path, number):
    path = tmp_path / "wraps.py"
    path.write_text(ONE_ROLL.format(top="", body=f"self.score[me] = {number}"))
    status, out, error = cli("solve", path, "--json")
    if status:
        assert (status, out, error.count("\n")) == (2, "", 1) and "wraps.py, line 14" in error
    else:
        mean = np.mean([eval(number, {"face": face}) for face in range(1, 7)])
        assert json.loads(out)["values"] == [pytest.approx(mean)]
