"""A user's game in one file: the examples, the defaults, and what each fault is answered with."""

import functools
import itertools
import re
from fractions import Fraction
from pathlib import Path

import pytest

import oddsmith
from oddsmith.solver import games
from oddsmith.solver.language.guide.layouts import marks_for
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"

TINY = """
from oddsmith import *

BONUS = 1


class Tiny(Rules):
    score = per_seat()
    done = shared()

    def turn(self, me):
        self.score[me] = self.roll(Die([0, 1])) + BONUS * self.done
        self.done += 1

    def over(self):
        return self.done == 2
"""


def test_shut_the_box_against_a_recursion():
    @functools.cache
    def wins(tiles):
        def after(pips):
            sets = (c for n in range(1, 5) for c in itertools.combinations(tiles, n))
            return max((wins(tiles - {*shut}) for shut in sets if sum(shut) == pips), default=0)

        if not tiles:
            return 1
        two = sum(Fraction(after(a + b), 36) for a in range(1, 7) for b in range(1, 7))
        one = sum(Fraction(after(a), 6) for a in range(1, 7))
        return max(two, one * (max(tiles) <= 6))

    solved = oddsmith.solve(EXAMPLES / "shut_the_box.py")
    assert solved.values[0] == pytest.approx(float(wins(frozenset(range(1, 10)))), abs=1e-14)


def test_ship_captain_and_crew_against_a_recursion():
    def turn(worth):
        """The best expected worth of a turn's cargo."""

        @functools.cache
        def rolling(needed, left):
            total = 0
            for dice in itertools.product(range(1, 7), repeat=2 + len(needed)):
                rest, still = list(dice), needed
                while still and still[0] in rest:
                    rest.remove(still[0])
                    still = still[1:]
                kept = [] if still and left > 1 else [worth(0 if still else sum(rest))]
                total += max(kept + ([rolling(still, left - 1)] if left > 1 else []))
            return total / 6 ** (2 + len(needed))

        return rolling((6, 5, 4), 3)

    @functools.cache
    def first_wins(cargo):
        return 1 - turn(lambda own: (own > cargo) + (own == cargo) / 2)

    game = EXAMPLES / "ship_captain_crew.py"
    assert oddsmith.solve(game).values[0] == pytest.approx(turn(first_wins), abs=1e-12)
    assert oddsmith.solve(game, players=1).values[0] == pytest.approx(turn(float), abs=1e-12)


def test_a_new_game_works_with_every_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda prompt: "roll")
    assert cli("new", "my_game")[0] == 0 and "already exists" in cli("new", "my_game.py")[2]
    for command, words in [
        ("check", "No fault"),
        ("rules", "Roll two dice"),
        ("advise --at total=9", "Roll: you win"),
        ("odds bust-roll", "11/36"),
        ("simulate --games 100", "simulated"),
        ("chart --card", "my_game-card.pdf"),
        ("report", "favours seat 1"),
        ("export", "my_game.csv"),
        ("play --seed 1 --save game.txt", "The game is over"),
        ("sweep --vary players=2,3", "fairest"),
    ]:
        name, *rest = command.split()
        status, out, error = cli(name, "my_game.py", *rest, "--set", "target=16")
        assert status == 0 and words in out, (command, error)
    assert "<h1>My Game</h1>" in Path("out/my_game-report.html").read_text()
    assert "add --game" in cli("review", "game.txt")[2]
    assert "decision" in cli("review", "game.txt", "--game", "my_game.py")[1]


def test_several_seats_can_play_for_a_score(tmp_path):
    class ForPips(games.find(EXAMPLES / "ship_captain_crew.py").kind):
        def goal(self):
            return oddsmith.Goal("pips")

        def payoff(self, seat):
            return self.score[seat]

    game, alone = ForPips, oddsmith.solve(EXAMPLES / "ship_captain_crew.py", players=1).values[0]
    assert oddsmith.solve(game, players=3).values == pytest.approx([alone] * 3)
    findings = oddsmith.report(game, out=tmp_path).findings
    assert findings[0].startswith("No seat is favoured")
    assert any("pips, and random play" in line for line in findings)


def test_a_game_of_nothing_but_a_turn_and_its_edits(tmp_path):
    path = tmp_path / "tiny.py"
    path.write_text(TINY)
    assert oddsmith.solve(path).values == (1 / 8, 7 / 8)
    assert oddsmith.report(path).findings[0].startswith("The game is very uneven")
    path.write_text(TINY.replace("BONUS = 1", "BONUS = 0"))
    assert oddsmith.solve(path).values == (0.5, 0.5)
    assert oddsmith.balance(path).fairness()["spread"] == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("+ BONUS", "+ BONSU", "line 12: .*BONSU"),
        ("over(self):", "over(self)", "line 15: expected ':'"),
        ("BONUS = 1", "BONUS = 1 / 0", "line 4: ZeroDivisionError"),
        ("BONUS = 1", "import no_such_module", "line 4: ModuleNotFoundError"),
        (TINY, "BONUS = 1", "defines no game"),
        ("    def over", "    def payoff(self, seat):\n        return 2\n\n    def over", "shares"),
        (
            "    def over",
            "    def canonical(self):\n        self.score[0] = 0\n\n    def over",
            "the symmetry is wrong",
        ),
    ],
)
def test_a_mistake_in_the_file_is_one_line(cli, tmp_path, old, new, words):
    (tmp_path / "slip.py").write_text(TINY.replace(old, new))
    status, _, error = cli("solve", tmp_path / "slip.py")
    assert (status, error.count("\n")) == (2, 1) and re.search(words, error), error
    assert len(error) < 500


@pytest.mark.parametrize(
    "arguments",
    ["halloween --set rounds=2", "skulduggery --set target=4 --set spirit=1 --players 3"],
)
def test_check_passes_built_in_games(cli, arguments):
    status, out, error = cli("check", *arguments.split())
    assert status == 0 and "the symmetry holds" in out, error


def test_a_turn_that_is_never_passed_on_is_remarked(tmp_path, caplog):
    (tmp_path / "tiny.py").write_text(
        TINY.replace(
            "self.done += 1", "self.done += 1\n        self.choose('on', 'off')\n        return me"
        )
    )
    oddsmith.solve(tmp_path / "tiny.py")
    assert "Only seat 1 ever decides" in caplog.text


@pytest.mark.parametrize(
    ("actions", "marks"),
    [
        (["keep one", "keep two", "stop"], ["1", "2", "S"]),
        (["roll two", "shut 2", "stop", "swap"], ["R2", "S2", "St", "Sw"]),
        (["take left", "take low"], ["T.a", "T.b"]),
    ],
)
def test_a_number_in_a_mark_is_the_actions_own(actions, marks):
    assert marks_for(actions) == marks
