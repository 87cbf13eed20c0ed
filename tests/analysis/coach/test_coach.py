"""Playing at the terminal, records, and reviews."""

import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oddsmith

GAMES = [
    "pig --set target=20 --strategy hold-at-10",
    "pig --set target=20 --players 1",
    "halloween --set rounds=2 --seat 2",
    "halloween --set rounds=1 --set target=3 --players 3 --strategy random,optimal",
    "skulduggery --set target=4",
    "skulduggery --set target=4 --players 1",
    "saebel --set tokens=2",
    "microbin --set target=2 --set reroll_max=1 --set cancel_max=1",
    "seven-skulls --set coins=3 --set sides=3",
    "seven-skulls --set coins=2 --set sides=2 --set goal=match --strategy always-call",
]


@pytest.fixture
def typing(monkeypatch):
    def answers(*first, seed=0):
        """These answers, and then any that is offered."""
        waiting, whim = list(first), random.Random(seed)
        monkeypatch.setattr(
            "builtins.input",
            lambda prompt: (
                waiting.pop(0) if waiting else whim.choice(re.findall(r"\((\w+)\)", prompt))
            ),
        )

    return answers


@pytest.fixture
def review(tmp_path):
    def reviewed(text):
        (tmp_path / "game.txt").write_text(text)
        return oddsmith.review(tmp_path / "game.txt")

    return reviewed


@pytest.mark.parametrize("arguments", GAMES)
def test_a_game_is_played_saved_and_reviewed(cli, typing, tmp_path, arguments):
    outputs = []
    for name in "first", "again":
        typing("nonsense", "hint")
        status, out, _ = cli("play", *arguments.split(), "--seed", 5, "--save", tmp_path / name)
        assert status == 0 and "The game is over" in out
        outputs.append(out.replace(str(tmp_path / name), ""))
    assert outputs[0] == outputs[1]
    assert (tmp_path / "first").read_text() == (tmp_path / "again").read_text()
    assert cli("review", tmp_path / "first")[1].partition("Accuracy")[0] in out
    result = json.loads(cli("review", tmp_path / "first", "--json")[1])
    assert result["finished"]
    for seat in result["seats"]:
        costs = sum(one["cost"] for one in result["mistakes"] if one["seat"] == seat["seat"])
        assert abs(seat["own_errors"]) == pytest.approx(costs)
        is_ours = "--strategy" not in arguments and seat["seat"] != 1 + ("--seat" in arguments)
        assert not (is_ours and costs)


def test_luck_is_what_the_dice_did_and_error_what_the_choices_did(review):
    def worth(at):
        """To seat 1."""
        return oddsmith.odds("pig", "win", at, target=12).answers["seat-1"].value

    result = review("game = pig\ntarget = 12\n1: 3 hold\n2: 6 1\n1: 6 3\n")
    rolls = [
        (worth(""), worth("total=3")),
        (worth("seat=2 scores=3,0"), worth("scores=3,0")),
        (worth("scores=3,0"), 1),
    ]
    first, second = result.seats
    (mistake,) = result.mistakes
    assert (mistake.line, mistake.seat, mistake.action, mistake.best) == (3, 1, "hold", "roll")
    assert mistake.cost == pytest.approx(worth("total=3") - worth("seat=2 scores=3,0"), abs=1e-8)
    assert first.luck == pytest.approx(sum(after - before for before, after in rolls), abs=1e-8)
    assert (first.result, second.result) == (1, 0)
    assert second.others_errors == pytest.approx(mistake.cost, abs=1e-8)


def test_leaving_keeps_the_record_so_far(cli, typing, tmp_path):
    typing("roll 1", "quit")
    status, out, _ = cli("play", "halloween", "--seed", 1, "--save", tmp_path / "game")
    assert status == 0 and "not finished" in out
    assert re.search(r"1: roll 1 \(\d\)\nunfinished\n$", (tmp_path / "game").read_text())
    status, _, error = cli("play", "halloween", "--save", tmp_path / "game")
    assert status == 2 and "already exists" in error


def test_the_opponents_hidden_dice_stay_hidden_until_a_showdown(cli, typing):
    typing("quit")
    out = cli("play", "seven-skulls", "--set", "coins=3", "--set", "sides=3", "--seed", 1)[1]
    assert "Seat 2 rolls in secret" in out and re.search(r"You roll \d-\d", out)


def test_a_record_from_a_real_table_may_be_loose(review):
    neat = review(
        "game = halloween\nrounds = 1\n1: roll 3 (3 3 5) stop\n2: roll 2 (10) roll 1 (3)\n"
    )
    loose = review(
        "Friday's game\nGame = Halloween Dice\nrounds=1\n\nSeat 1: Roll 3, 3-3-5, STOP. # safe\n"
        "player 2: roll 2 [4+6]; roll 1 3\n"
    )
    assert neat.finished and loose.seats == neat.seats
    assert [seat.result for seat in neat.seats] == [0.5, 0.5]


def test_dice_that_were_never_shown(review):
    result = review("game = seven-skulls\ncoins = 3\nsides = 3\n1: (3 3)\n2: ?\n1: pay\n2: drop\n")
    assert [seat.result for seat in result.seats] == [1, -1] and "never shown" in result.notes[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("game = pig\n1: 3 hold\n2: 7", "line 3: '7' by seat 2 is not legal"),
        ("game = pig\n1: 1 hold", "line 2: 'hold' by seat 1 is not legal"),
        ("game = pig\n1: 3\n2: 4", "line 3: .* seat 1 may hold or roll"),
        ("game = pig\ntarget = 2\n1: 3\n2: 4", "line 4: the game is over"),
        ("game = pig\n1: 3\nhold", "line 3: cannot tell who plays"),
        ("game = pig\n1: (3", "line 2: cannot read"),
        ("game = halloween\n1: roll 2 (1 2 3)", "line 2: .* rolls 2 dice"),
        ("game = skulduggery\n1: 1 2 3", "which spirit"),
        ("version = 2\ngame = pig\n1: 3", "line 1: .*upgrade"),
        ("game = chess\n1: e4", "line 1: unknown game"),
        ("1: 3 hold", "does not name its game"),
        ("game = pig", "has no moves"),
    ],
)
def test_a_fault_is_reported_with_its_line(review, text, words):
    with pytest.raises(oddsmith.OddsmithError, match=words):
        review(text)


@given(
    st.lists(
        st.sampled_from(
            ["1:", "2:", "\n", "hold", "roll", "(", ")", "?", "3", "1", "-", "unfinished"]
        )
        | st.text(max_size=3)
    )
)
def test_any_moves_give_a_review_or_our_own_error(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("game = pig\ntarget = 12\n1: " + " ".join(words), errors="replace")
    try:
        assert sum(seat.result for seat in oddsmith.review(path).seats) == pytest.approx(1)
    except oddsmith.OddsmithError as error:
        assert "any.txt" in str(error)
