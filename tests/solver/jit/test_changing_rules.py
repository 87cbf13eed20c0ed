"""Whatever a user's rules read, an edit to it changes the answer; and numbers never wrap round."""

import dataclasses
import json
import runpy
import shutil

import numpy as np
import pytest

import oddsmith
from tests.conftest import RELEASED, python

pytestmark = pytest.mark.usefixtures("empty_store")

ONE_ROLL = """
import numpy as np
from oddsmith import CHANCE, NOBODY, Fields, Game, Settings, next_seat, outcome
{top}
settings = Settings()
PLAYERS = settings.whole("players", 1, 1, 1)
CASE = settings.whole("case", 0, 0, 99)
fields = Fields()
SEAT = fields.seat()
SCORE = fields.per_seat("score", high=20_000_000)
OVER = fields.flag("over")

def step(rules, s, moves):
    if s[OVER]:
        return NOBODY
    for face in range(1, 7):
        after = outcome(moves, s, face, 1)
        after[OVER], after[SCORE] = True, face
        {body}
        next_seat(rules, after, SEAT)
    return CHANCE

GAME = Game(settings=settings, fields=fields, step=step)
"""

IMPORTS = """
import pathlib
import box.prizes
from box.prizes import TABLES, jitted, Kind
DATA = np.loadtxt(pathlib.Path(__file__).with_name("data.txt"), dtype=int)
"""
PRIZES = """
import enum, numba, numpy as np
FLAT = 0
TABLES = (np.zeros(5000, np.int64), np.zeros(5000, np.int64))
TABLES[1][2500] = 0
class Kind(enum.IntEnum):
    PLAIN = 0
@numba.njit
def jitted():
    return 0
def helper(more=0):
    return more
"""
READS = (
    "after[SCORE] += box.prizes.FLAT + TABLES[1][2500] + jitted() + box.prizes.helper() "
    "+ Kind.PLAIN.value + DATA[1]"
)
EDITS = ["FLAT = 0", "[2500] = 0", "return 0", "more=0", "PLAIN = 0"]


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
    text = game.read_text().replace("face", "pips").replace("def step", "# A note.\ndef step")
    game.write_bytes(text.replace("\n", "\r\n").encode())
    assert oddsmith.solve(game).stored


def test_a_game_in_memory_follows_what_it_reads(tmp_path):
    path = tmp_path / "game.py"
    path.write_text(ONE_ROLL.format(top="MORE = np.zeros(1, int)", body="after[SCORE] += MORE[0]"))
    exec(compile(path.read_text(), path, "exec"), scope := {"__name__": "__main__"})
    assert oddsmith.solve(scope["GAME"]).values[0] == pytest.approx(3.5)
    scope["MORE"][0] = 4
    assert oddsmith.solve(scope["GAME"]).values[0] == pytest.approx(7.5)


def test_what_cannot_be_followed_is_not_taken_from_the_store(tmp_path):
    shutil.copy(RELEASED / "game.py", tmp_path)
    wanted = np.zeros(1, int)
    labels = memoryview(wanted)
    strategy = oddsmith.Strategy("", lambda rules, s, n: [labels[0]])
    game = dataclasses.replace(
        runpy.run_path(str(tmp_path / "game.py"))["GAME"],
        traits=oddsmith.Traits(strategies={"mine": strategy}),
    )
    first = oddsmith.odds(game, "win", strategies="mine", target=8)["win"]
    wanted[0] = 1
    assert abs(oddsmith.odds(game, "win", strategies="mine", target=8)["win"] - first) > 1e-3


def test_a_worker_runs_the_rules_that_it_is_sent(game, monkeypatch):
    from oddsmith.analysis.sweeps import running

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
    "after[SCORE] = 256**face // 256",
    "after[SCORE] += 2**32",
    "after[SCORE] = (65536 * face) ** 4 % 7",
    "after[SCORE] = (face << 62) * 4 % 7",
    "after[SCORE] = (1 << (60 + face)) % 7",
    "after[SCORE] = (2**62 + face + 2**62) % 7",
    "after[SCORE] = (-(2**62) - face - 2**62) % 7",
    "after[SCORE] = 1000 >> (60 + face)",
    "after[SCORE] = 2 ** (3 - face)",
    "after[SCORE] = pow(face * 65536, 4) % 7",
    "after[SCORE] = np.prod(np.full(4, 65536 * face)) % 7",
    "after[SCORE] = np.int32(face + 2**32)",
    "after[SCORE] = int(1e30 * face) % 7",
    "after[SCORE] = face / 2",
    "after[SCORE] = 6 // (face - 1)",
    "after[SCORE : SCORE + 1] = np.full(1, 2**32 + face)",
    "after[SCORE : SCORE + 1] *= 2**32",
]
FITTING = "after[SCORE] = ((face << 60) - 1 + 2**59) % 7 * 0 + (face * 2**40 >> 40)"


@pytest.fixture(scope="module")
def wrapping(tmp_path_factory):
    cases = [FITTING, *WRAPPING]
    body = "\n        ".join(f"if rules[CASE] == {n}: {line}" for n, line in enumerate(cases))
    (path := tmp_path_factory.mktemp("games") / "wraps.py").write_text(
        ONE_ROLL.format(top="", body=body)
    )
    return path


def test_large_numbers_that_fit_are_right(wrapping):
    assert oddsmith.solve(wrapping).values[0] == pytest.approx(3.5)


@pytest.mark.parametrize("line", WRAPPING)
def test_a_number_that_does_not_fit_is_refused_with_its_line(cli, wrapping, line):
    case = 1 + WRAPPING.index(line)
    for command in "solve", "check":
        status, out, error = cli(command, wrapping, "--set", f"case={case}")
        assert (status, out, error.count("\n")) == (2, "", 1)
        assert f"wraps.py, line {19 + case}: " in error


def test_uncompiled_rules_have_the_same_faults_and_no_others(wrapping, tmp_path):
    def run(*arguments):
        return python("-m", "oddsmith", *arguments, NUMBA_DISABLE_JIT="1")

    assert "too large to be stored" in run("solve", wrapping, "--set", "case=1").stderr
    starter = oddsmith.new(tmp_path / "starter")
    assert "No fault" in run("check", starter, "--set", "target=6").stdout
    plain = json.loads(run("solve", starter, "--set", "target=6", "--json").stdout)
    oddsmith.cache(clear=True)
    assert plain["values"] == pytest.approx(oddsmith.solve(starter, target=6).values, abs=1e-9)


def test_the_variable_that_grows_is_named_and_not_the_score_that_takes_it(tmp_path):
    text = (RELEASED / "game.py").read_text()
    text = text.replace('per_seat("score")', 'per_seat("score", high=100)')
    (tmp_path / "open.py").write_text(
        text.replace("after[TOTAL] >= rules[TARGET]", "0 >= rules[TARGET]")
    )
    with pytest.raises(oddsmith.OddsmithError, match="let the rules stop total"):
        oddsmith.solve(tmp_path / "open.py", target=8)


HABITS = """
import enum, math, typing
class Face(enum.IntEnum):
    ONE = 1
class Prize(typing.NamedTuple):
    low: int
    rows: tuple
PRIZE, BYTES, LIST = Prize(1, ([1, 2], np.arange(3))), np.array([200, 100], np.uint8), [3, 4]
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)
def ordinary(s, face):
    counts, pair, copy = np.zeros(7, np.int64), [face, 2], s.copy()
    counts[face] += 1
    counts[:2] = 5, 6
    counts *= 2
    pair[0] = -pair[1]
    copy[0] = Face.ONE
    copy[1:3] = np.int8(3)
    copy.fill(2)
    return (
        sum(range(face)) + sum([n * n for n in LIST]) + counts.sum() + np.sum(counts - 1) + pair[0]
        + int(math.pow(2, -1) * 4) + round(2.6) + int(round(0.25, 1) * 10) + BYTES[0] + BYTES[1]
        + PRIZE.low + PRIZE.rows[0][1] + factorial(face) + (face > 2) * 3 + (-face) ** 2 + (-8 >> 1)
        + (0 << 5) + 0**0 + copy.max() + (Face.ONE + 1)
    )
"""


def test_the_checks_change_nothing_that_fits(tmp_path):
    text = ONE_ROLL.format(top=HABITS, body="after[SCORE] = ordinary(s, face)")
    (tmp_path / "game.py").write_text(text)
    exec(HABITS.replace("np.uint8", "np.int64"), scope := {"np": np})
    mean = np.mean([scope["ordinary"](np.zeros(20, int), face) for face in range(1, 7)])
    assert oddsmith.solve(tmp_path / "game.py").values[0] == pytest.approx(mean)


def test_rules_from_a_module_that_is_gone_load_from_the_cache():
    script = f"""
import runpy, oddsmith
oddsmith.cache(clear=True)
print(oddsmith.solve(runpy.run_path({str(RELEASED / "game.py")!r})["GAME"], target=8).values[0])
"""
    for _ in range(2):
        done = python("-c", script)
        assert done.returncode == 0, done.stderr
        assert float(done.stdout) == pytest.approx(0.714934349)
