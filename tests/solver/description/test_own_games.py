"""A user's game in one file: the examples, the defaults, and what each fault is answered with."""

import functools
import itertools
import json
import re
import runpy
from fractions import Fraction
from pathlib import Path

import pytest

import oddsmith
from tests.conftest import ROOT, python

EXAMPLES, STEPS = ROOT / "examples", ROOT / "tests" / "support" / "step_games"

# Each fault is a setting, so that all of them share one compilation.
FAULTY = """
from oddsmith import CHANCE, NOBODY, Fields, Game, Settings, happen, next_seat, option, outcome

settings = Settings()
FAULT = settings.whole("fault", 0, 0, 20)
fields = Fields()
SEAT = fields.seat()
SCORE = fields.per_seat("score", high=4)
BONUS = fields.flag("bonus")
ROLLING = fields.flag("rolling")
STEPS = fields.number("steps")
POINTS = [0, 1]


def step(rules, s, moves):
    fault, score = rules[FAULT], SCORE + s[SEAT]
    odd = fault * (s[score] == 2)
    if max(s[SCORE], s[SCORE + 1]) >= 3:
        return NOBODY
    if s[ROLLING]:
        for face in range(2):
            after = outcome(moves, s, face, 0 if odd == 2 else 0.5 if odd == 3 else 1)
            after[score] += POINTS[face + (odd == 7)] * (3 if odd == 1 else fault != 5)
            after[STEPS] += fault == 15
            after[ROLLING] = 1 // (odd != 8) - 1
            next_seat(rules, after, SEAT)
            if odd == 9:
                happen(after, 5)
        return CHANCE
    if odd != 4:
        option(moves, s, 0)[ROLLING] = True
        after = option(moves, s, {10: 7, 11: 0}[odd])
        after[ROLLING] = after[BONUS] = True
    if odd == 12:
        s[BONUS] = 1
    return 5 if odd == 13 else s[SEAT]


def payoff(rules, s, seat):
    share = (s[SCORE + seat] >= 3) * (2 if rules[FAULT] == 14 else 1)
    return share / 2 if s[BONUS] else share


def is_checkpoint(rules, s):
    return s[ROLLING] == 1 and not (rules[FAULT] == 6 and s[SCORE] == 1)


def fold(rules, s):
    if rules[FAULT] == 16:
        s[BONUS] = 0
    if rules[FAULT] == 17:
        s[SEAT] = 0
    return 0


GAME = Game(
    settings=settings, fields=fields, step=step, payoff=payoff, is_checkpoint=is_checkpoint,
    fold=fold, actions=["plain", "bonus"],
)
""".replace("{10: 7, 11: 0}[odd]", "7 if odd == 10 else odd != 11")

TINY = """
from oddsmith import *

fields = Fields()
SCORE = fields.per_seat("score", high=9)
DONE = fields.number("done", high=2)
BONUS = 1


def step(rules, s, moves):
    if s[DONE] == 2:
        return NOBODY
    for face in range(2):
        after = outcome(moves, s, face, 1)
        after[SCORE + s[DONE]] = face + BONUS * s[DONE]
        after[DONE] += 1
    return CHANCE


GAME = Game(fields=fields, step=step)
"""


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "faulty.py"
    path.write_text(FAULTY)
    return path


def test_pig_takes_forty_lines_and_has_the_published_value():
    assert len((STEPS / "pig.py").read_text().splitlines()) <= 40
    assert oddsmith.solve(STEPS / "pig.py").values[0] == pytest.approx(0.530592725, abs=1e-9)
    at = "seat=2 {}=49,41 total=22"
    ours = oddsmith.advise("pig", at.format("scores"))
    theirs = oddsmith.advise(STEPS / "pig.py", at.format("score"))
    assert [(o.action, round(o.value, 8)) for o in ours.options] == [
        (o.action, round(o.value, 8)) for o in theirs.options
    ]


@pytest.mark.parametrize(
    ("folder", "settings"), [(STEPS, {}), (STEPS, {"one_die": False}), (EXAMPLES, {})]
)
def test_shut_the_box_against_a_recursion(folder, settings):
    one_die = settings.get("one_die", True)

    @functools.cache
    def wins(tiles):
        def after(pips):
            sets = (c for n in range(1, 5) for c in itertools.combinations(tiles, n))
            return max((wins(tiles - {*shut}) for shut in sets if sum(shut) == pips), default=0)

        if not tiles:
            return 1
        two = sum(Fraction(after(a + b), 36) for a in range(1, 7) for b in range(1, 7))
        one = sum(Fraction(after(a), 6) for a in range(1, 7))
        return max(two, one * (one_die and max(tiles) <= 6))

    solved = oddsmith.solve(folder / "shut_the_box.py", **settings)
    assert solved.values[0] == pytest.approx(float(wins(frozenset(range(1, 10)))), abs=1e-14)


@pytest.mark.parametrize("folder", [STEPS, EXAMPLES])
def test_ship_captain_and_crew_against_a_recursion(folder):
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

    game = folder / "ship_captain_crew.py"
    assert oddsmith.solve(game).values[0] == pytest.approx(turn(first_wins), abs=1e-12)
    assert oddsmith.solve(game, players=1).values[0] == pytest.approx(turn(float), abs=1e-12)


def test_a_new_game_works_with_every_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda prompt: "roll")
    assert cli("new", "my_game")[0] == 0 and "already exists" in cli("new", "my_game.py")[2]
    for command, words in [
        ("check", "No fault"),
        ("rules", "Roll two dice"),
        ("advise --at total=9", "should roll"),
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
    example = runpy.run_path(str(STEPS / "ship_captain_crew.py"))
    parts = {name: example[name] for name in ("settings", "fields", "step")}
    game = oddsmith.Game(
        **parts, name="for-points", actions=["keep", "roll"], goal=oddsmith.Goal("pips")
    )
    alone = oddsmith.solve(STEPS / "ship_captain_crew.py", players=1).values[0]
    assert oddsmith.solve(game, players=3).values == pytest.approx([alone] * 3)
    findings = oddsmith.report(game, out=tmp_path).findings
    assert findings[0].startswith("No seat is favoured") and "pips, and random play" in findings[1]


def test_a_game_of_only_a_state_and_a_step_and_its_edits(tmp_path):
    path = tmp_path / "tiny.py"
    path.write_text(TINY)
    assert oddsmith.solve(path).values == (1 / 8, 7 / 8)
    assert oddsmith.report(path).findings[0].startswith("The game is very uneven")
    path.write_text(TINY.replace("BONUS = 1", "BONUS = 0"))
    assert oddsmith.solve(path).values == (0.5, 0.5)
    assert oddsmith.balance(path).fairness()["spread"] == 0


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (1, r"the outcome 1 takes score\[\d\] to 5, outside its range 0 to 4"),
        (2, "the outcome 0 has a bad weight"),
        (3, "the outcome 0 has a bad weight"),
        (4, "there is no legal move"),
        (5, "the game cannot end from here, by the o"),
        (6, "leads back here without passing a checkpoint"),
        (7, r"line 23: IndexError.*POINTS\["),
        (8, "line 25: .*by zero"),
        (9, "the outcome 0 has an event that is not one of"),
        (10, "the option 7 is not one of the game's 2 actions"),
        (11, "the option 'plain' is listed twice"),
        (12, "the step changes the position itself"),
        (13, "the step returns 5"),
        (14, "shares of a win"),
        (16, "the symmetry is wrong.*payoffs differ"),
        (17, "the symmetry is wrong"),
    ],
)
def test_check_and_solve_name_the_position_and_move_of_a_fault(cli, faulty, fault, words):
    errors = set()
    for command in "check", "solve":
        status, out, error = cli(command, faulty, "--set", f"fault={fault}")
        assert (status, out, error.count("\n")) == (2, "", 1)
        assert re.search(
            rf'faulty.py has a fault at "seat=\d score=\d,\d [^"]*": .*{words}', error
        ), error
        errors.add(error)
    assert len(errors) == 1


def test_the_same_game_without_a_fault_passes(cli, faulty):
    result = json.loads(cli("check", faulty, "--json")[1])
    assert result["passed"][-1] == "the symmetry holds in every real position"


def test_a_field_that_grows_for_ever_is_named_under_a_memory_cap(faulty):
    oddsmith.check(faulty)
    capped = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)); "
        "from oddsmith.__main__ import main; main()"
    )
    done = python("-c", capped, "solve", faulty, "--set", "fault=15", OPENBLAS_NUM_THREADS="1")
    assert done.returncode == 2 and re.search(r"out of memory .* with steps up to", done.stderr), (
        done.stderr
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("face + BONUS", "face + {1: 2}.size + BONUS", "line 15: this cannot be compiled"),
        ("face + BONUS", "face + BONSU", "line 15: this cannot be compiled .*BONSU"),
        ("return CHANCE", "return 'chance'", r"line \d+: this cannot be compiled"),
        ("    return CHANCE", "", "step must return"),
        ("range(2):", "range(2)", "line 13: expected ':'"),
        ("BONUS = 1", "BONUS = 1 / 0", "line 7: ZeroDivisionError"),
        ("BONUS = 1", "import no_such_module", "line 7: ModuleNotFoundError"),
        ("GAME = Game(fields=fields, step=step)", "", "defines no game"),
        ('"done"', '"score"', "line 6: a field cannot be called 'score'"),
        ('"score"', '"points"', "needs a payoff"),
        ("(rules, s, moves)", "(s, moves)", r"takes \(rules, s, moves\)"),
        ("step=step", "step=step, events=['bust']", "the first is 'turn'"),
        ("high=9", "high=lambda rules: rules[9]", "line 5: IndexError"),
        ("high=9", "high=2**30, low=-2**30", "66 bits and the limit is 63"),
        ("BONUS = 1", "BONUS = fields.numbers('many', room=999)", "from 1 to 250 numbers"),
        ("range(2):", "range(2000):", "more than 1024 moves"),
    ],
)
def test_a_mistake_in_the_file_is_one_line(cli, tmp_path, old, new, words):
    (tmp_path / "slip.py").write_text(TINY.replace(old, new))
    status, _, error = cli("solve", tmp_path / "slip.py")
    assert (status, error.count("\n")) == (2, 1) and re.search(words, error), error
    assert len(error) < 500


def test_dice_tables_count_every_throw():
    faces = [0, 0, 1, 5]
    throws = [*itertools.product(faces, repeat=3)]
    for total, ways in oddsmith.dice_sums(3, faces):
        assert ways == sum(sum(throw) == total for throw in throws)
    rolls = oddsmith.dice_rolls(3, faces).tolist()
    for *roll, ways in rolls:
        assert ways == sum(sorted(throw) == roll for throw in throws)
    assert sum(row[-1] for row in rolls) == len(throws)


@pytest.mark.parametrize(
    "arguments",
    ["halloween --set rounds=2", "skulduggery --set target=4 --set spirit=1 --players 3"],
)
def test_check_passes_built_in_games(cli, arguments):
    status, out, error = cli("check", *arguments.split())
    assert status == 0 and "the symmetry holds" in out, error


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("= face + BONUS", "= face / 2 + BONUS", "line 15: a field holds whole numbers"),
        ("after[SCORE + s[DONE]]", "after[SCORE][s[DONE]]", r"line 15: .*s\[FIELD \+ place\]"),
        ("s, face, 1)", "s, 'heads', 1)", "line 14: .*as its number"),
    ],
)
def test_a_beginners_slip_is_named(tmp_path, old, new, words):
    (tmp_path / "tiny.py").write_text(TINY.replace(old, new))
    with pytest.raises(oddsmith.OddsmithError, match=words):
        oddsmith.solve(tmp_path / "tiny.py")


def test_a_turn_that_is_never_passed_on_is_remarked(tmp_path, caplog):
    (tmp_path / "tiny.py").write_text(TINY.replace("return CHANCE", "return 0"))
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
def test_a_number_in_a_mark_is_the_actions_own(tmp_path, actions, marks):
    (tmp_path / "tiny.py").write_text(TINY)
    parts = runpy.run_path(str(tmp_path / "tiny.py"))
    game = oddsmith.Game(fields=parts["fields"], step=parts["step"], actions=actions)
    assert [action.mark for action in game.actions(None)] == marks


def test_a_chart_and_a_strategy_of_ones_own():
    pig = runpy.run_path(str(STEPS / "pig.py"))
    total = oddsmith.Axis("total", "Turn total", lambda s: s[pig["TOTAL"]], range(2, 8))
    layout = oddsmith.Layout("mine", "My chart", "", lambda s: s[pig["TOTAL"]] > 0, total)
    timid = oddsmith.Strategy("holds at once", lambda rules, s, n: [pig["HOLD"]])
    game = oddsmith.Game(
        **{name: pig[name] for name in ("settings", "fields", "step")},
        actions=["hold", "roll"],
        charts=lambda model: [layout],
        traits=oddsmith.Traits(strategies={"timid": timid}),
    )
    assert oddsmith.chart(game, target=8)["mine"].table["total"].tolist() == [*range(2, 8)]
    ours = oddsmith.odds("pig", "win", strategies="always-hold", target=8)["win"]
    assert oddsmith.odds(game, "win", strategies="timid", target=8)["win"] == pytest.approx(ours)
