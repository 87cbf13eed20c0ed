import pytest

import oddsmith


@pytest.fixture
def table(monkeypatch, capsys):
    def play(game, lines, **options):
        typed = iter(lines.split("|"))
        monkeypatch.setattr("builtins.input", lambda prompt: print(prompt) or next(typed, "quit"))
        return oddsmith.play(game, real=True, **options), capsys.readouterr().out

    return play


def moves_in(path):
    return [line for line in path.read_text().splitlines() if line[:1].isdecimal()]


def test_a_whole_game_is_told_kept_and_reviewed(table, tmp_path):
    lines = "r3|4 6 2|undo|4 6 1|hint|stop|666|"
    review, out = table("halloween", lines, rounds=1, out=tmp_path / "game.txt")
    assert moves_in(tmp_path / "game.txt") == ["1: roll 3 (4 6 1) stop", "2: roll 3 (6 6 6)"]
    assert "That earns 9 pumpkins, and the total is 11." in out and ": you win " in out
    assert "Being 2 short of 13 costs 2 pumpkins. The turn comes to 7 pumpkins." in out
    assert review.finished and [seat.result for seat in review.seats] == [1, 0]
    assert review.seats == oddsmith.review(tmp_path / "game.txt").seats


def test_dice_that_cannot_be_or_could_be_two_rolls_are_asked_for_again(table, tmp_path):
    _, out = table("halloween", "undo|2|roll 2|1 7|4 4 4||12|1 2", out=tmp_path / "game.txt")
    assert moves_in(tmp_path / "game.txt") == ["1: roll 2 (1 2)"]
    assert out.count("Type what came up") == 4 and "nothing to undo" in out


def test_what_was_drawn_is_asked_for_and_quiet_moves_may_be_left_out(table, tmp_path):
    review, out = table("skulduggery", "9|2|225|136", out=tmp_path / "game.txt")
    assert review.rules["spirit"] == 2 and "from 1 to 6" in out
    assert moves_in(tmp_path / "game.txt") == ["1: (2 2 5) pass", "2: pass", "1: (1 3 6)"]
    assert "The turn comes to 5 points." in out


def test_hidden_dice_are_asked_for_at_the_showdown(table):
    review, out = table(
        "seven-skulls", "3 2|?|pay|hint|pay|3 3 1|check|check|1 2|", sides=3, coins=4
    )
    assert "no hints without the dice" in out and "Seat 2 shows 2-1" in out
    assert [seat.result for seat in review.seats] == [2, -2]
