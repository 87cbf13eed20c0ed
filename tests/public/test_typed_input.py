"""What people type is read as it looks, or refused; it is never dropped."""

import json
import logging
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest

import oddsmith
from oddsmith.solver.runtime import memory, threads

SMALL = {
    "pig": {"target": 20},
    "skulduggery": {"spirit": 2, "target": 16},
    "microbin": {"target": 1, "cancel_max": 0, "reroll_max": 0},
    "saebel": {"ring": "none", "tokens": 3},
    "seven-skulls": {"sides": 3, "coins": 3},
}


@pytest.mark.parametrize(
    ("game", "plain", "typed"),
    [
        *(
            ("skulduggery", "roll=2,2,5", f"roll={dice}")
            for dice in ("2 2 5", "2-2-5", "225", "(2, 2, 5)", "2+2+5")
        ),
        *(
            ("pig", "scores=14,9", f"scores={two}")
            for two in ("14-9", "14 9", "14 - 9", "14–9", "14:9", "[14, 9]")
        ),
        *(("microbin", "covered=6,1,3", f"covered={faces}") for faces in ("6 1 3", "6-1-3", "613")),
        ("saebel", "hands=aa,bb islands=a,-,-,b,-", "hands=aa bb islands=a - - b -"),
        ("saebel", "hands=aa,bb islands=a,-,-,b,-", "hands=a a, b b islands=a, -, -, b, -"),
        (
            "seven-skulls",
            "hand=3,1 common=1,2,3 history=pay,pay",
            "hand=3-1 common=1 2 3 history=pay pay",
        ),
        ("pig", "total=3", "total=3 total=3"),
    ],
)
def test_a_position_means_what_it_looks_like(game, plain, typed):
    assert oddsmith.advise(game, typed, **SMALL[game]) == oddsmith.advise(
        game, plain, **SMALL[game]
    )


@pytest.mark.parametrize(
    ("typed", "scores"), [("3 -4", "3,-4"), ("-3--4", "-3,-4"), ("3, -4", "3,-4")]
)
def test_a_sign_is_no_dash(typed, scores):
    assert f"scores={scores} " in oddsmith.advise("halloween", f"scores={typed}", rounds=1).position


@pytest.mark.parametrize(
    ("game", "at", "words"),
    [
        ("pig", "total=3 target=50", "target is a setting.*--set target=50"),
        ("pig", "total=1 2", "total must be a whole number"),
        ("pig", "total=3 total=4", "gives total twice"),
        ("saebel", "islands=a,-,-,b,-", "give hands too"),
        ("seven-skulls", "history=pay,pay", "also knows hand and common"),
        ("seven-skulls", "hand=3,1 common=1,2,3 history=check", "seat 1 may drop or pay"),
    ],
)
def test_a_position_that_is_refused_names_what_to_change(game, at, words):
    with pytest.raises(oddsmith.OddsmithError, match=words):
        oddsmith.advise(game, at, **SMALL[game])


def test_the_parts_of_a_position_are_joined(cli):
    out = cli("advise", "pig", "--at", "scores=4,9", "--at", "total=7", "--set", "target=20")[1]
    assert "scores=4,9 total=7" in out


@pytest.mark.parametrize(
    "command",
    [
        "solve pig --rules a.toml --rules b.toml",
        "solve pig --players 1 --players=2",
        "simulate pig --seed 1 --seed 2",
        "odds pig margin --out a --plot b",
        "odds halloween margin=banana",
        "odds halloween win=7",
        "odds halloween win-mean",
        "odds halloween margin-count",
        "odds halloween seat-3",
        "odds halloween win --list",
        "odds pig --list --at nonsense=3",
        "odds seven-skulls --list --at hand=99,1",
        "cache list --clear",
        "sweep pig --vary target=9000,9001",
    ],
)
def test_input_that_would_be_dropped_is_refused(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a.toml", "b.toml":
        (tmp_path / name).write_text("target = 5")
    status, _, error = cli(*command.split())
    assert (status, error.count("\n")) == (2, 1), error


def test_an_option_may_agree_with_itself(cli):
    assert cli("solve", "pig", "--players", 1, "--players", 1, "--set", "target=5")[0] == 0


def test_a_value_that_cannot_come_up_has_no_chance():
    assert oddsmith.odds("halloween", "margin=999", rounds=1)["margin=999"] == 0


def test_the_list_of_questions_is_for_the_position(cli):
    def names(*at):
        listed = cli("odds", "microbin", "--list", "--json", *at)[1]
        return {one["name"] for one in json.loads(listed)["questions"]}

    assert "bust-roll" in names("--at", "covered=1,2") & names()
    assert "bust-roll" not in names("--at", "covered=1,2 reward=yes")


def test_flags_in_python_are_read_and_not_taken_for_true(empty_store):
    oddsmith.solve("pig", target=5)
    assert oddsmith.cache(clear="no") == oddsmith.cache() != []
    assert "card" not in oddsmith.chart("pig", card="no", target=8)
    with pytest.raises(oddsmith.OddsmithError, match="clear must be yes or no"):
        oddsmith.cache(clear="pig")
    with pytest.raises(oddsmith.OddsmithError, match="target is given twice"):
        oddsmith.solve("pig", target=5, Target=6)


NAMED = """
from oddsmith import *

class Named(Rules):
    kind = setting("grün", "the die,\\nand its colour", words=["grün", "Weiß", "🎲"], name="würfel")
    scale = setting(1, low=1, high=2, name="overwrite")
    score = per_seat()
    round = shared()
    guide = Guide(**GUIDE)

    def turn(self, me):
        for _ in range(2):
            self.score[me] += self.scale * (self.choose(*ACTIONS) == ACTIONS[1])
        self.score[me] += self.roll(Die([-1, 1]))
        self.round += 1

    def over(self):
        return self.round == 6
"""


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    """Make a game with the actions and the guide that it is given."""
    (path := tmp_path_factory.mktemp("games") / "named.py").write_text(NAMED, encoding="utf-8")

    def game(*actions, **guide):
        scope = {"__name__": "a_notebook", "ACTIONS": actions or ("a", "b"), "GUIDE": guide}
        exec(compile(NAMED, path, "exec"), scope)
        return scope["Named"]

    return game


@pytest.mark.parametrize(
    "actions",
    [
        ("stop", "würfeln"),
        ("止める", "振る"),
        ("रुको", "फेंको"),
        ("go on", "quit"),
        ("q", "hint"),
        ("1", "-1"),
        ("2", "1"),
        ("+1", "1"),
        ("a", "A"),
        ("take", "take take"),
        ("stay", "unfinished"),
        ("why?", 'say "#1": (2)!'),
        ("?", "\\"),
        ("stop", "ro\u200bll"),
    ],
)
def test_any_action_can_be_typed_and_read_back(named, actions, monkeypatch, tmp_path):
    game, typed = named(*actions), iter([0, 0, 1, 0, 1, 1])
    monkeypatch.setattr("builtins.input", lambda prompt: actions[next(typed)])
    played = oddsmith.play(game, seed=1, out=tmp_path / "game.txt")
    again = oddsmith.review(tmp_path / "game.txt", game=game)
    assert played.finished and again.seats == played.seats and next(typed, None) is None
    assert played.seats[0].decisions == 6
    assert {mistake.action for mistake in again.mistakes} == {actions[0]}


def test_a_record_with_bare_names_of_any_script_opens(named, tmp_path):
    text = "game = named.py\n1: würfeln -1 (-1)\n2: -1 WÜRFELN (1)\nunfinished\n"
    (tmp_path / "game.txt").write_text(text, encoding="utf-8")
    review = oddsmith.review(tmp_path / "game.txt", game=named("-1", "würfeln"))
    assert [(one.seat, one.action) for one in review.mistakes] == [(1, "-1"), (2, "-1")]


@pytest.mark.parametrize("word", ["grün", "Weiß", "🎲"])
def test_a_template_with_any_letters_is_toml_and_reads_back(named, word, tmp_path):
    template = oddsmith.rules(named(), würfel=word).template
    (tmp_path / "house.toml").write_text(template, encoding="utf-8")
    assert tomllib.loads(template)["würfel"] == word
    assert oddsmith.solve(named(), rules=tmp_path / "house.toml").rules["würfel"] == word


@pytest.mark.parametrize(
    "text",
    [
        '"w\\u00fcrfel" = "Wei\\u00df"',
        "settings.'würfel' = '''Weiß'''",
        'rules = { "würfel" = "Weiß", overwrite = 0x1 }',
        '"würfel" = """\nWeiß"""  # [a]',
        "würfel = weiss",
    ],
)
def test_whatever_is_toml_is_read_as_toml(named, text, tmp_path):
    (tmp_path / "house.toml").write_text(text, encoding="utf-8")
    assert oddsmith.solve(named(), rules=tmp_path / "house.toml").rules["würfel"] == "Weiß"


@pytest.mark.parametrize(
    "text", ["target = 1.000", "TARGET = 1.000;", "pay = [1.000, 2, 3]", "target = 1,000"]
)
def test_a_number_that_could_be_a_thousand_is_refused(text, tmp_path):
    (tmp_path / "house.toml").write_text(text)
    with pytest.raises(oddsmith.OddsmithError, match=r"line 1: .*whole number"):
        oddsmith.rules("halloween", rules=tmp_path / "house.toml")


@pytest.mark.parametrize(
    ("encoding", "first_line"),
    [
        ("koi8-r", "# coding: koi8-r"),
        ("utf-8-sig", ""),
        ("utf-16", ""),
        ("utf-16-le", ""),
        ("cp1252", ""),
    ],
)
def test_a_game_file_is_decoded_as_python_would_or_else_as_any_text(encoding, first_line, tmp_path):
    name = "бросок" if encoding == "koi8-r" else "würfeln"
    text = oddsmith.new(tmp_path / "plain").read_text().replace('"roll")', f'"{name}")')
    (tmp_path / "game.py").write_bytes(
        f"{first_line}\n{text}".replace("\n", "\r\n").encode(encoding)
    )
    assert oddsmith.rules(tmp_path / "game.py").actions == f"hold, {name}"


def test_a_setting_called_overwrite_is_still_a_setting(named, tmp_path):
    (chart,) = oddsmith.chart(named(), overwrite=2).values()
    assert "overwrite=2" in chart.markdown()


def test_letters_that_no_font_has_are_told_of_and_invisible_ones_do_no_harm(
    named, tmp_path, caplog
):
    game = named("\u200b", "\U00013000 roll", manual=oddsmith.Manual("\u200b", rules="\U00012000"))
    oddsmith.report(game, out=tmp_path, formats="pdf")
    oddsmith.chart(game, card=True, out=tmp_path)
    assert "egyptian hieroglyph" in caplog.text and "cuneiform" in caplog.text


RULES = """
# Setting up
1. Take [the dice](https://example.org/dice?a=1&b=2).
   - *one* each
   - <b>none</b> for [the dealer](javascript:alert(1))

   Then wait.
2. Roll.

## Scoring

    a
      b
"""


def test_a_games_markdown_keeps_its_shape(named, tmp_path):
    from markdown_it import MarkdownIt
    from pypdf import PdfReader

    game = named(manual=oddsmith.Manual("Named", rules=RULES))
    oddsmith.report(game, out=tmp_path / "r.html", formats="html,md,pdf")
    again = MarkdownIt().render((tmp_path / "r.md").read_text())
    for page in (
        (tmp_path / "r.html").read_text(),
        again.replace("\n<", "<").replace("<p>", "").replace("</p>", ""),
    ):
        assert "<h3>Setting up</h3>" in page and "<h4>Scoring</h4>" in page
        assert '<a href="https://example.org/dice?a=1&amp;b=2">the dice</a>.<ul>' in page
        assert "<li><em>one</em> each</li>" in page and "&lt;b&gt;none" in page
        assert "<code>a\n  b" in page and 'href="javascript' not in page
    pages = PdfReader(tmp_path / "r.pdf").pages
    links = [note["/A"]["/URI"] for page in pages for note in page.get("/Annots", ())]
    assert links == ["https://example.org/dice?a=1&b=2"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full")
@pytest.mark.parametrize(
    ("command", "status", "lines"),
    [
        ("games >/dev/full", 2, 1),
        ("games --json >/dev/full", 2, 1),
        ("rules pig --template >/dev/full", 2, 1),
        ("games >&-", 2, 1),
        ("games 2>&- <&-", 0, 0),
        ("solve nothing 2>/dev/full", 2, 0),
    ],
)
def test_a_full_disk_or_a_closed_stream_is_one_line(command, status, lines):
    done = subprocess.run(
        f"{sys.executable} -m oddsmith {command}", shell=True, capture_output=True
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (status, lines), done.stderr


class Announced(Exception):
    pass


@pytest.mark.parametrize(
    "job",
    [
        lambda: oddsmith.simulate("pig", games=10**9, target=20),
        lambda: oddsmith.simulate("seven-skulls", games=10**9, sides=3, coins=3),
        lambda: oddsmith.sweep("pig", "target=400..406"),
    ],
)
def test_a_long_job_starts_with_an_estimate(job, caplog, monkeypatch):
    def stop(record):
        if "will take about" in record.getMessage():
            raise Announced

    monkeypatch.setattr(caplog.handler, "emit", stop)
    with caplog.at_level(logging.INFO, "oddsmith"), pytest.raises(Announced):
        job()


def test_a_containers_limits_are_kept_to(monkeypatch, empty_store):
    monkeypatch.setattr("proclimits.get_memory_budget", lambda: SimpleNamespace(available=0))
    monkeypatch.setattr("proclimits.get_cpu_limit", lambda: 0.5)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    assert threads._quota.__wrapped__() == 1
    assert memory.spare_bytes() < 8e9
    with pytest.raises(oddsmith.OddsmithError, match="this machine can spare"):
        oddsmith.solve("pig", target=2000)
