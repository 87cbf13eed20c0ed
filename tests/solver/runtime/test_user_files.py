"""House rules and reward charts, as people save them."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddsmith
from oddsmith.solver import games
from oddsmith.solver.runtime.user_files import read_text
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"
CARD = "pips,points,perks\n0,0,2\n7,1,0\n12,2,1\n21,6,0\n"
HOUSE = "rounds = 2\npay = [1, 4, 8]\nover = 3\n"
ENCODINGS = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def chosen(game, **settings):
    return {setting.name: setting.value for setting in oddsmith.rules(game, **settings).settings}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    def write(content, name="file"):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    folder = tmp_path_factory.mktemp("files")
    return write


@pytest.mark.parametrize(
    "content",
    [
        CARD,
        *(f"Récompenses\n{CARD}".replace("\n", "\r\n").encode(name) for name in ENCODINGS),
        CARD.replace("\n", "\r"),
        *(CARD.replace(",", separator) for separator in (";", "\t", " , ", "|")),
        "sep=;\n" + CARD.replace(",", ";").replace("12;2", "12,0;2,0"),
        "My card, copied by hand\n\n,,\n" + CARD.replace("\n", ",\n,,\n"),
        'PERKS, Note ," Pips ",Points\n,,21+,6\n2,"bust, or stop",X,0\n1,,12,2.0\n-,,7,1',
        "Pips at least,Points,Perks\nx,,2\n7,1\n# a comment\n12,2,1\n7,1,0\n21,6,\n",
    ],
)
def test_a_reward_chart_however_it_was_saved(file, content):
    assert chosen("microbin", chart=file(content))["chart"] == "0:0:2,7:1:0,12:2:1,21:6:0"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CARD + "#VALUE!,1,0\n", "line 6: pips must be a whole number"),
        ("6,1,0\n", "no line names the columns"),
        ("title\npips,points\n6,1\n", "line 2: the header lacks perks"),
        ("pips,points,perks,Points\n6,1,0,2\n", "line 1: the header has points twice"),
        ("pips,points,perks\n", "no rows follow"),
        (CARD + "7,2,0\n", "line 6: an earlier row gives another reward for 7 pips"),
        (CARD + "22,2,0\n", "line 6: pips must be from 0 to 21"),
        (CARD + "9,1.5,0\n", "line 6: points must be a whole number"),
        (CARD + "9,1.000,0\n", "line 6: points must be a whole number"),
        (CARD + "9,,1\n", "line 6: points must be a whole number"),
        (CARD + "9,1,0,5\n", "line 6: there are more cells"),
        (CARD + "9,1,-1\n", "line 6: perks must be from 0 to 5"),
        ("pips,points,perks\n21,0,1\n", "no row of the chart gives points"),
        ("# Oddsmith reward chart: version 2\n" + CARD, "upgrade Oddsmith"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00", "not a text file"),
        pytest.param(CARD + "\n" * 1_000_000, "over 1 MB", id="large"),
    ],
)
def test_a_reward_chart_that_is_unclear_is_refused(file, content, message):
    with pytest.raises(oddsmith.OddsmithError, match=message):
        oddsmith.solve("microbin", chart=file(content))


@pytest.mark.parametrize(
    "content",
    [
        HOUSE,
        *(f"# Règles\n{HOUSE}".replace("\n", "\r\n").encode(name) for name in ENCODINGS),
        "Our Friday rules\n\n\tOVER\t=\t3.0 ;\n  Rounds=2  # short\nPay = 1, 4, 8",
        'version=1\ngame="Halloween Dice"\n[rules]\n"rounds"="2"\npay=“1,4,8”\nover=3',
        "[halloween]\nrounds = 2\npay = [\n  1,  # [one]\n  4,\n  8,\n]\nover = 3\nover = 3",
    ],
)
def test_house_rules_however_they_were_saved(file, content):
    assert chosen("halloween", rules=file(content)) == chosen(
        "halloween", rounds=2, pay="1,4,8", over=3
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\nrouns = 2", "line 2: unknown setting 'rouns': did you mean 'rounds'"),
        ("rounds = 0", "line 1: rounds must be from 1 to 50"),
        ("rounds = true", "line 1: rounds must be a whole number"),
        ("rounds =", "line 1: rounds must be a whole number"),
        ("rounds: 2\nover = 1", "line 1: cannot read 'rounds: 2'"),
        ("rouns: 2\nover = 1", "line 1: cannot read 'rouns: 2'"),
        ("rounds = 2\nand so on", "line 2: cannot read"),
        ('{"rounds": 2}', "is not a setting"),
        ("rounds = 2\nROUNDS = 3", "line 2: an earlier line sets rounds otherwise"),
        ('game = "pig"', "these rules are for 'pig', not halloween"),
        ("[pig]\ntarget = 50", "these rules are for 'pig'"),
        ("\n", "is empty"),
        ("version = 2", "upgrade Oddsmith"),
        pytest.param("#" * 1_000_001, "over 1 MB", id="large"),
    ],
)
def test_house_rules_that_are_unclear_are_refused(cli, file, content, message):
    status, _, error = cli("solve", "halloween", "--rules", file(content))
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


def test_set_and_players_override_the_file(cli, file):
    out = cli("solve", "halloween", "--rules", file(HOUSE), "--set", "Over=1", "--players", 1)[1]
    assert out.startswith("halloween: players=1 rounds=2 pay=1,4,8 over=1\n")


@pytest.mark.parametrize("path", ['"new/table.csv"', '"new\\table.csv"', "new/table.csv"])
def test_a_path_is_relative_to_the_file(tmp_path, path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "table.csv").write_text(CARD)
    (tmp_path / "house.toml").write_text(f"chart = {path}")
    assert chosen("microbin", rules=tmp_path / "house.toml")["chart"].startswith("0:0:2,")


def test_the_shipped_examples():
    rules = chosen("microbin", rules=EXAMPLES / "house.toml")
    assert (rules["chart"], rules["target"]) == ("assumed", 5)


@pytest.mark.parametrize("name", games.NAMES)
def test_the_template_is_toml_and_holds_the_settings(cli, file, name):
    template = cli("rules", name, "--template")[1]
    assert set(tomllib.loads(template)) == {"version", "game", *chosen(name)}
    assert chosen(name, rules=file(template)) == chosen(name)


def test_a_template_never_replaces_a_file(cli, tmp_path):
    arguments = ["rules", "pig", "--template", "--out", tmp_path / "house.toml"]
    assert cli(*arguments, "--set", "target=30")[0] == 0
    assert cli(*arguments)[0] == 2
    assert chosen("pig", rules=tmp_path / "house.toml")["target"] == 30


PIECES = [
    "pips,points,perks",
    "chart",
    "target",
    "=",
    "[",
    "]",
    '"',
    "#",
    "\n",
    ",",
    ";",
    "7",
    "\\",
]


@settings(max_examples=300)
@given(content=st.binary() | st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join))
@pytest.mark.parametrize("keyword", ["chart", "rules"])
def test_any_file_gives_settings_or_our_own_error(file, keyword, content):
    try:
        assert chosen("microbin", **{keyword: file(content)})["players"] == 2
    except oddsmith.OddsmithError as error:
        assert "\n" not in str(error)


def test_a_line_taken_as_a_title_is_named(file, caplog):
    assert chosen("pig", rules=file("goal 50\nsides = 4"))["sides"] == 4
    assert "line 1: 'goal 50' has no '='" in caplog.text


@pytest.mark.parametrize("name", games.NAMES)
@given(data=st.data())
def test_any_setting_gives_a_value_or_our_own_error(name, data):
    declared = games.find(name).settings
    key = data.draw(st.sampled_from([setting.name for setting in declared]) | st.text(max_size=4))
    words = st.sampled_from([*"0125,-.:", "1e9", "yes", "skull", "saber", "random", "9" * 30])
    text = data.draw(st.lists(words | st.text(max_size=2), max_size=8).map("".join))
    try:
        values = declared.read({key: text})
    except oddsmith.OddsmithError as error:
        assert "\n" not in str(error)
    else:
        assert declared.read(values) == values


@pytest.mark.parametrize("encoding", ["utf-8", *ENCODINGS])
@pytest.mark.parametrize("text", ["×,0,1\n", "# é\n", "ring = säbel\n"])
def test_a_short_text_keeps_its_letters(text, encoding, tmp_path):
    (tmp_path / "short.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "short.txt") == text
