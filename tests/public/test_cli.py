import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddsmith
from oddsmith.solver import games
from oddsmith.solver.play.words.notation import vocabulary
from tests.conftest import RELEASED
from tests.support.helpers import OPEN_GAMES, model_of, read_typed

SMALL_HAND = "seven-skulls --set sides=3 --set coins=3"


def answer(cli, command):
    status, out, _ = cli(*shlex.split(command), "--json")
    assert status == 0
    return json.loads(out)


def test_solve_as_json(cli):
    result = answer(cli, "solve halloween --players 1 --set rounds=1 --set pay=2,5,9")
    assert {"game", "rules", "values", "accuracy", "states", "seconds"} <= set(result)
    assert result["values"] == [pytest.approx(8.626254082668, abs=1e-12)]
    assert result["accuracy"] == {"kind": "exact", "error": 0}
    rules = {"players": 1, "rounds": 1, "target": 13, "pay": [2, 5, 9], "under": 1, "over": 2}
    assert result["rules"] == rules


@pytest.mark.parametrize(
    "command",
    [
        *(f"{name} pig --set target=8" for name in ("solve", "advise", "odds", "check", "export")),
        "simulate pig --set target=8 --games 100",
        "chart pig --set target=8 --format csv",
        "chart pig --set target=8 --card --format csv",
        "report pig --set target=8 --measure length",
        "report pig --set target=8",
        f"report pig {RELEASED / 'two_dice_pig.py'} --set target=8",
        "sweep pig --vary target=8 --format csv",
        f"review {RELEASED / 'record.txt'}",
        *(f"{name} {SMALL_HAND}" for name in ("solve", "simulate")),
        *(f"{name} {SMALL_HAND} --at hand=3,1" for name in ("advise", "odds")),
    ],
    ids=lambda command: command.replace(str(RELEASED), ""),
)
def test_every_answer_names_its_method(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert answer(cli, command)["method"] == "exact"


def test_advise_as_json(cli):
    result = answer(cli, "advise pig --at 'scores=41,49 total=22'")
    hold, roll = result["options"]
    assert (hold["action"], hold["loss"]) == ("hold", 0)
    assert set(roll) == {"action", "value", "loss", "reason", "bust"}
    assert roll["loss"] == pytest.approx(hold["value"] - roll["value"])
    assert result["accuracy"] == {"kind": "bounded", "error": 1e-9}


def test_text_gives_the_supported_digits_and_the_accuracy(cli):
    out = cli("solve", "pig")[1]
    assert "53.0592725%" in out
    assert "proven to within 1e-9" in out
    assert "Seat 1. Hold: you win 60.2%" in cli("advise", "pig", "--at", "scores=41,49 total=22")[1]


@pytest.mark.parametrize("name", games.NAMES)
def test_games_and_rules(cli, name):
    assert name in cli("games")[1]
    text, book = " ".join(cli("rules", name)[1].split()), answer(cli, f"rules {name}")
    assert book["credit"] in text
    assert all(f"{setting['name']}=" in text for setting in book["settings"])
    assert book["example"] in text


@pytest.mark.parametrize(
    "position",
    [
        "total=22 scores=49,41 seat=2",
        "  SEAT = 2   Scores = 49 , 41 TOTAL= 22 ",
        "seat=2, scores=49,41, total=22",
        "seat=2;scores=49,41;\ttotal=22",
    ],
)
def test_case_spaces_and_order_do_not_matter(cli, position):
    result = answer(cli, f"advise PIG --set ' Target = 100 ' --at '{position}'")
    assert result["position"] == "seat=2 scores=49,41 total=22"


SAEBEL = "advise saebel --set ring=1,2,skull,5,saber,3,4 --at"
SKULLS = "advise seven-skulls --at"
SKULDUGGERY = "advise skulduggery --set spirit=2 --at"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve haloween", "did you mean 'halloween'"),
        ("solve chess", "choose from halloween"),
        ("slove pig", "solve"),
        ("solve", "GAME"),
        ("solve pig --plyers 2", "--players"),
        ("solve pig --set traget=5", "did you mean 'target'"),
        ("solve pig --set game=5", "unknown setting 'game'"),
        ("solve pig --set target", "KEY=VALUE"),
        ("solve pig --set target=", "whole number"),
        ("solve pig --set target=0", "from 1 to 10000, not 0"),
        ("solve pig --set target=1.5", "whole number"),
        ("solve pig --set target=10000", "GB"),
        ("solve pig --players 3", "players must be 1 or 2, not 3"),
        ("solve pig --players two", "whole number"),
        ("solve pig --players 1 --set players=2", "keep one"),
        ("solve halloween --set pay=2,5", "3 numbers"),
        ("solve skulduggery --set spirit=7", "random, or from 1 to 6"),
        ("solve skulduggery --set bust=all", "roll or turn"),
        ("solve skulduggery --set advanced=maybe", "yes or no"),
        ("solve skulduggery --players 4 --set target=200 --method exact", "choose fewer players"),
        ("advise pig --at scores=1,2 total=3", "in quotes"),
        ("advise pig --at nonsense", "NAME=VALUE"),
        ("advise pig --at totl=3", "did you mean 'total'"),
        ("advise pig --at 'total=3 total=4'", "twice"),
        ("advise pig --at scores=1", "2 numbers"),
        ("advise pig --at 'scores=1 2 3'", "2 numbers"),
        ("advise pig --at seat=3", "seat must be 1 or 2"),
        ("advise pig --at total=-1", "not -1"),
        ("advise pig --at total=99999999999999999999999", "whole number"),
        ("advise pig --at scores=0,100", "game is over"),
        ("advise pig --at 'scores=90,0 total=10'", "game is over"),
        ("advise halloween --at round=4", "game is over"),
        ("advise halloween --at pumpkins=5", "total"),
        (f"{SKULDUGGERY} scores=15,3", "game is over"),
        (f"{SKULDUGGERY} scores=16,3", "from 0 to 15"),
        (f"{SKULDUGGERY} skulls=2,1", "0 or 1"),
        (f"{SKULDUGGERY} skulls=2,1 --players 1", "only the Spectre"),
        (f"{SKULDUGGERY} coin=up", "in or out"),
        (f"{SKULDUGGERY} roll=2,2,7", "from 1 to 6"),
        (f"{SKULDUGGERY} roll=2,2,2,2", "lists 4 dice"),
        (f"{SKULDUGGERY} 'dice=3 roll=2,2'", "lists 2 dice"),
        (f"{SKULDUGGERY} 'skulls=1,0 roll=2,2,5 decider=2'", "seat 2 has no chance"),
        (f"{SKULDUGGERY} 'roll=2,4,5 decider=2 shattered=1'", "seat 2 has no chance"),
        (f"{SKULDUGGERY} 'roll=2,2,5 decider=1 shattered=1'", "cannot decide after"),
        (f"{SKULDUGGERY} decider=2", "give roll="),
        (f"{SKULDUGGERY} 'dice=2 first=yes'", "first=no"),
        (f"{SKULDUGGERY} struck=yes", "Spectre"),
        ("solve pig --rules nowhere.toml", "cannot read 'nowhere.toml'"),
        ("solve pig --rules .", "cannot read"),
        ("solve microbin --set chart=nowhere.csv", "cannot read 'nowhere.csv'"),
        ("solve microbin --set chart=", "a CSV file"),
        ("solve saebel --set ring=1,2,3", "lacks 4"),
        ("solve saebel --set ring=1,1,skull,5,saber,3,4", "repeats 1"),
        ("solve saebel --set ring=1,2,skul,5,saber,3,4", "has 'skul'"),
        (f"{SAEBEL} hands=aaaaaaa,b", "6 tokens of colour a"),
        (f"{SAEBEL} 'hands=a,b six=ab'", "show 2"),
        (f"{SAEBEL} hands=ac,b", "a or b"),
        (f"{SAEBEL} hands=aa", "hands needs 2"),
        (f"{SAEBEL} hands=-,b", "game is over"),
        (f"{SAEBEL} 'hands=a,b islands=aa,-,-,-,-'", "island 1 holds at most 1"),
        (f"{SAEBEL} 'hands=a,b round=1 placed=yes'", "first round"),
        (f"{SAEBEL} 'hands=a,b roll=1 placed=yes'", "which colour"),
        (f"{SAEBEL} points=3,2", "championship=true"),
        (f"{SAEBEL} points=6,4 --set championship=true", "game is over"),
        ("advise microbin --at scores=3,15", "game is over"),
        ("advise microbin --at rerolls=4,0", "from 0 to 3"),
        ("advise microbin --at covered=2,2", "twice"),
        ("advise microbin --at covered=7", "from 1 to 6"),
        ("advise microbin --at 'roll=3 stopped=yes'", "one thing at a time"),
        ("advise microbin --at 'stopped=yes decider=1'", "decider=2"),
        ("advise microbin --at rerolled=yes", "give roll="),
        ("advise seven-skulls", "also knows hand"),
        (f"{SKULLS} hand=axe", "also knows hand"),
        (f"{SKULLS} hand=13,2", "from 1 to 12, not 13"),
        (f"{SKULLS} hand=-1,2", "not -1"),
        (f"{SKULLS} hand=7,2 --set sides=6", "from 1 to 6"),
        (f"{SKULLS} hand=12", "needs 2 dice"),
        (f"{SKULLS} hand=1,2,3", "needs 2 dice"),
        (f"{SKULLS} hand=etin", "did you mean 'ettin'"),
        (f"{SKULLS} 'hand=1,2 common=3,4'", "needs 3 dice"),
        (f"{SKULLS} 'hand=1,2 against=3,4'", "cannot see against"),
        (f"{SKULLS} 'hand=1,2 history=pay,pay'", "common="),
        (f"{SKULLS} 'hand=1,2 common=dog'", "common="),
        (f"{SKULLS} 'hand=1,2 common=1,2,3 history=pay'", "has not seen common"),
        (f"{SKULLS} 'hand=1,2 history=check,bet9'", "move 1 of the history, 'check'"),
        (
            f"{SKULLS} 'hand=1,2 history=pay,pay,bet2,raise3'",
            "drop, call, raise2, raise4 or raise6",
        ),
        (f"{SKULLS} 'hand=1,2 history=drop,pay'", "over after move 1"),
        (f"{SKULLS} 'hand=1,2 common=1,2,3 history=pay,pay,check,check'", "no more choices"),
        (f"{SKULLS} hand=1,2 --set coins=1", "nobody has a choice"),
        ("odds seven-skulls --at 'hand=big-dog against=1,2 common=ettin'", "slang for common"),
        ("odds seven-skulls dogg", "did you mean 'dog'"),
        ("chart seven-skulls --at hand=1,2", "every holding"),
        ("chart pig --at total=3", "leave out --at"),
        ("solve seven-skulls --set coins=200", "GB"),
        ("solve seven-skulls --set coins=1000000 --set goal=match", "over 200 choices"),
        ("solve seven-skulls --set coins=900 --set max_bet=1", "over 200 choices"),
        ("solve seven-skulls --set coins=0", "not 0"),
        ("solve seven-skulls --set coins=1,2,3", "coins needs"),
        ("solve seven-skulls --players 3", "players must be 2"),
        ("solve seven-skulls --tolerance 0", "from 1e-8"),
        ("solve seven-skulls --tolerance nan", "a number"),
        ("solve pig --tolerance 1e-12", "from 1e-9"),
        ("odds pig bsut", "did you mean 'bust'"),
        ("odds pig --players 1 win", "average"),
        ("odds pig --at total=100", "game is over"),
        ("odds pig --strategy hold-at-x", "did you mean 'hold-at-N'"),
        ("odds pig --strategy hold-at-N", "a number"),
        ("odds pig --strategy random,random,random", "3 strategies were given for 2 seats"),
        ("odds pig --strategy best-response", "only one seat"),
        ("odds pig win --out plot.png", "only a distribution"),
        (
            "odds saebel --set championship=true --set ring=none --set tokens=1 --strategy random",
            "only for best play",
        ),
        ("odds seven-skulls dog --strategy random", "ask 'value'"),
        ("simulate pig --games 1", "100 or more"),
        ("odds pig margin --out plot.gif", "unknown format"),
        ("simulate pig --seed x", "whole number"),
        ("report pig --measure lenght", "did you mean 'length'"),
        ("report pig --measure bluffs", "unknown measure"),
        ("sweep pig", "--vary target"),
        ("sweep pig --vary target", "KEY=VALUE"),
        ("sweep pig --vary target=", "no values"),
        ("sweep pig --vary traget=1..3", "did you mean 'target'"),
        ("sweep pig --vary target=9..3", "is empty"),
        ("sweep pig --vary target=a,b", "whole number"),
        ("sweep pig --vary target=1..999999999", "limit is 10,000"),
        ("sweep pig --vary target=1..999 --vary sides=2..99", "limit is 10,000"),
        ("sweep pig --vary target=3 --set target=4", "both set and varied"),
        ("sweep pig --vary target=3 --measure fun", "unknown measure"),
        ("sweep pig --vary target=3 --processes 0", "from 1"),
        ("chart pig --format gif", "unknown format"),
        ("cache wipe pig", "list or clear"),
        ("cache pgi", "unknown game"),
        ("rules pig --out pig.md", "--template"),
        (f"{SAEBEL} 'round=2 placed=yes'", "a token on the board"),
    ],
)
def test_bad_input_gets_one_line_before_any_solve(cli, empty_store, command, message):
    status, out, error = cli(*shlex.split(command))
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not oddsmith.cache()


def test_an_unwritable_output_is_refused_before_any_solve(cli, empty_store, tmp_path):
    (tmp_path / "file").write_text("mine")
    for out in (tmp_path / "file", tmp_path / "file" / "below", tmp_path / ("x" * 300)):
        status, _, error = cli("chart", "pig", "--out", out)
        assert (status, error.count("\n")) == (2, 1)
        assert "cannot write to" in error
    assert (tmp_path / "file").read_text() == "mine"
    assert not oddsmith.cache()


@pytest.mark.parametrize("name", OPEN_GAMES)
@settings(max_examples=300)
@given(data=st.data())
def test_any_position_gives_a_state_with_moves_or_our_own_error(name, data):
    game = games.find(name)
    fewest = int(
        next(s.allowed for s in game.settings if s.name == "players").removeprefix("from ")[0]
    )
    values = game.settings.read({"players": data.draw(st.sampled_from([fewest, 2]))})
    model = model_of(game, **game.setups(values)[0].settings)
    numbers = st.lists(st.integers(-1, 4) | st.integers(0, 20), min_size=1, max_size=3)
    value = numbers.map(lambda n: ",".join(map(str, n))) | st.sampled_from(
        ["yes", "no", "out", "a,b", "ab,-,a,-,bb"]
    )
    fields = st.dictionaries(
        st.sampled_from(list(vocabulary(model)[0])), value | st.text(max_size=3)
    )
    text = " ".join(f"{key}={value}" for key, value in data.draw(fields).items())
    try:
        state, _ = read_typed(model, text)
    except oddsmith.OddsmithError as error:
        assert "\n" not in str(error)
    else:
        assert model.moves(state)[1]


@settings(max_examples=300)
@given(data=st.data())
def test_any_seven_skulls_position_gives_odds_or_our_own_error(data):
    words = st.sampled_from(
        [*"01234-", "dog", "big-dog", "axe", "any", "pay", "pay", "bet1", "call"]
    )
    value = st.lists(words, max_size=4).map(",".join) | st.text(max_size=3)
    fields = st.dictionaries(st.sampled_from(["hand", "against", "common", "history"]), value)
    text = " ".join(f"{key}={value}" for key, value in data.draw(fields).items())
    try:
        answers = oddsmith.odds("seven-skulls", at=text, sides=3, coins=3).answers
    except oddsmith.OddsmithError as error:
        assert "\n" not in str(error)
    else:
        assert sum(answers[name].value for name in ("win", "split", "lose")) == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("solve(None)", "unknown game"),
        ("solve('pig', rules={'target': 9})", "a file's path"),
        ("sweep('pig', {5: [1]})", "unknown setting"),
        ("sweep('pig', {'target': [9]}, measures=5)", "unknown measure"),
        ("odds('pig', strategies={1: 'random'})", "strateg"),
        ("odds('pig', strategy='random')", "that option is strategies="),
        ("odds('pig', 'margin', out=5, target=3)", "out must be a path"),
        ("balance('pig', target=3).fairness()['sprad']", "did you mean 'spread'"),
        ("report('pig', against={'target': 5})", "in a TOML file"),
        ("report('pig', formats='pdf')", "with out="),
        ("chart('pig', at=5)", "leave out --at"),
        ("chart('pig', out='x.pdf', formats='csv')", "names a pdf file"),
        ("chart('pig', target=6)['hold'].save(None)", "must be a path"),
        ("chart('pig', target=6)['hold'].figure(5)", "matplotlib Axes"),
        ("plot(balance('pig', target=3).length(), 5)", "matplotlib Axes"),
        ("export('pig', out=None)", "out must be a path"),
        ("export('pig', 'drn', seat=0, target=3)", "the seat must be"),
        ("export('halloween', players=8)", "GB: choose fewer players"),
        ("review(None)", "must be a path"),
        ("review('~nobody-here/game.txt')", "cannot read"),
        ("new(None)", "must be a path"),
        ("site([])", "needs a game"),
    ],
)
def test_the_python_twins_raise_our_own_error(call, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(oddsmith.OddsmithError, match=words):
        eval(call, {name: getattr(oddsmith, name) for name in oddsmith.__all__})


def test_odds_and_measures_read_like_dictionaries():
    odds, length = oddsmith.odds("pig", "win", target=3), oddsmith.balance("pig", target=3).length()
    assert odds["win"] == odds.answers["win"].value and list(odds) == list(odds.answers)
    assert "turns-mean" in length and "win" not in length
