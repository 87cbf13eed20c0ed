"""A game with secrets as its players and its designer meet it."""

from pathlib import Path

import pyspiel
import pytest

import oddsmith
from oddsmith import Die, Goal, Rules, per_seat, setting, shared
from tests.support.secrets.bid_and_roll import BidAndRoll
from tests.support.secrets.kuhn import Kuhn
from tests.support.secrets.oddities import TellingPlace

EXAMPLES = Path(__file__).parents[2] / "examples"
LIARS_DICE, DICE_DUEL = str(EXAMPLES / "liars_dice.py"), str(EXAMPLES / "dice_duel.py")
GUESSING = """
from oddsmith import Die, Rules, per_seat

class Guessing(Rules):
    players = {players}
    score = per_seat()

    def turn(self, me):
        hidden = self.roll(Die(3), seen_by={seen_by})
        self.score[self.choose(1, 2, 3, by=1) == hidden] = {prize}

    def over(self):
        return True

    def payoff(self, seat):
        return self.score[seat]
"""


class Guessing(Rules):
    """Seat 2 wins if it names what seat 1 rolled or chose."""

    goal = Goal("points")
    way = setting("roll", words=("roll", "choose", "show"))
    score = per_seat()

    def turn(self, me):
        if self.way == "choose":
            hidden = self.choose(1, 2, 3, secret=True)
        else:
            hidden = self.roll(Die(3), seen_by=0)
        if self.way == "show":
            self.show(hidden == 1, to=1)
        self.score[self.choose(1, 2, 3, by=1) == hidden] = 1

    def over(self):
        return True

    def payoff(self, seat):
        return self.score[seat]


@pytest.mark.parametrize(("way", "guessed"), [("roll", 1 / 3), ("choose", 1 / 3), ("show", 2 / 3)])
def test_nobody_plays_by_what_they_have_not_seen(way, guessed):
    assert oddsmith.solve(Guessing, way=way).values[1] == pytest.approx(guessed, abs=1e-4)
    played = oddsmith.simulate(Guessing, games=20_000, way=way)
    assert played.values[1] == pytest.approx(guessed, abs=0.02)


def test_advice_values_a_guess_without_the_secret():
    options = oddsmith.advise(Guessing, "").options
    assert [option.value for option in options] == pytest.approx([1 / 3] * 3)


def test_what_the_other_player_holds_follows_from_how_often_each_hand_bets():
    def bets(card):
        options = oddsmith.advise(Kuhn, f"card={card}").options
        return next(one.frequency for one in options if one.action == "bet")

    advice = oddsmith.advise(Kuhn, "card=queen history=check,bet")
    # The second seat always bets a king after a check, and a jack one time in three.
    assert sorted(advice.likely.values()) == pytest.approx([1 / 4, 3 / 4], abs=1e-3)
    assert bets("king") == pytest.approx(3 * bets("jack"), abs=1e-3)


def test_play_shows_the_other_hand_only_after_the_call(cli, monkeypatch):
    def shown_before_a_bid(seed):
        monkeypatch.setattr("builtins.input", lambda *_: "quit")
        return cli("play", LIARS_DICE, "--seed", str(seed))[1]

    # One die is ours, so there is no more to tell the games apart by than its six faces.
    screens = {shown_before_a_bid(seed).replace(f"Seed {seed}", "") for seed in range(100, 110)}
    assert 1 < len(screens) <= 6


def test_the_report_measures_bluffs_and_the_game_face_up():
    balance = oddsmith.balance(Kuhn)
    assert 0 < balance.bluffs()["bluffs"] < 1
    # Face up, the higher card wins the ante and no more.
    assert balance.secrets()["secrets"] == pytest.approx(-1 / 18, abs=1e-4)


def test_openspiel_finds_the_value_of_an_exported_tree(tmp_path):
    game = pyspiel.load_efg_game(oddsmith.export(Kuhn, "efg", out=tmp_path).read_text())
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(2000):
        solver.evaluate_and_update_policy()
    values = pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)
    assert values[0] == pytest.approx(-1 / 18, abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"players": 3}, "two"),
        ({"prize": "hidden"}, "add up"),
        ({"seen_by": 2}, "seen_by"),
        ({"seen_by": "'me'"}, "seen_by"),
    ],
)
def test_rules_that_cannot_be_solved_get_one_line(cli, tmp_path, changes, words):
    path = tmp_path / "guessing.py"
    path.write_text(GUESSING.format(**{"players": 2, "seen_by": 0, "prize": 1} | changes))
    status, _, error = cli("solve", str(path))
    assert status == 2 and words in error and len(error.strip().splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["advise", LIARS_DICE, "--at", "hand=3 against=4"], "see"),
        (["advise", LIARS_DICE, "--at", "hand=3 history=1x4,1x2"], "not legal"),
        (["solve", LIARS_DICE, "--set", "dice=5"], "can spare"),
    ],
)
def test_bad_requests_get_one_line(cli, arguments, words):
    status, _, error = cli(*arguments)
    assert status == 2 and words in error and len(error.strip().splitlines()) == 1


class HighDie(Rules):
    """Seat 1 may double the stake on a hidden die, which wins if it is a six."""

    goal = Goal("chips")
    score = per_seat()

    def turn(self, me):
        won = 1 if self.roll(Die(6), seen_by=0) == 6 else -1
        if self.choose("check", "bet") == "bet":
            won = 1 if self.choose("fold", "call", by=1) == "fold" else 2 * won
        self.score[0], self.score[1] = won, -won

    def over(self):
        return True

    def payoff(self, seat):
        return self.score[seat]


def test_one_bet_in_four_is_a_bluff_when_a_call_gets_three_to_one():
    assert oddsmith.balance(HighDie).bluffs()["bluffs"] == pytest.approx(1 / 4, abs=1e-3)


def test_a_position_goes_on_past_a_secret_that_was_shown():
    by_sights, by_variables = (
        oddsmith.advise(BidAndRoll, at) for at in ("shown=1,0 die=4", "who=0 total=3")
    )
    assert by_sights.seat == 1 and by_sights.options == by_variables.options
    assert oddsmith.advise(BidAndRoll, "shown=0,1 die=4").seat == 2


def typing(monkeypatch, *lines):
    left = iter(lines)
    monkeypatch.setattr("builtins.input", lambda *_: next(left))


def test_a_real_hand_that_is_never_shown_is_saved_and_reviewed(monkeypatch, tmp_path):
    typing(monkeypatch, "queen", "?", "bet", "fold", "")
    played = oddsmith.play(Kuhn, real=True, out=tmp_path / "hand.txt")
    assert "(?)" in played.files[0].read_text()
    assert [seat.result for seat in played.seats] == [1, -1]


def test_a_real_sealed_bid_is_asked_for_once_it_is_shown(monkeypatch, tmp_path):
    typing(monkeypatch, "?", "0", "1", "quit")
    played = oddsmith.play(BidAndRoll, real=True, out=tmp_path / "bids.txt")
    assert "1: 1\n2: 0" in played.files[0].read_text()


def test_the_record_of_a_turn_in_play_has_no_secret(monkeypatch, tmp_path):
    path, seen = tmp_path / "game.txt", []
    monkeypatch.setattr("builtins.input", lambda *_: seen.append(path.read_text()) or "quit")
    oddsmith.play(LIARS_DICE, seed=1, out=path)
    assert "2: (" not in seen[0] and "2: (" in path.read_text()


def test_a_head_start_is_worth_what_its_table_is():
    swept = oddsmith.sweep(BidAndRoll, vary={"head_start": [0, 2]})
    usual, ahead = (oddsmith.odds(BidAndRoll, at=at)["seat-1"] for at in ("", "score=2,0"))
    assert usual < 0.5 and [*swept.table["seat-1"]] == pytest.approx([usual, ahead], abs=1e-7)


class DealtOnce(Rules):
    """The die is kept in a field, and guessed in the next turn."""

    die = shared(0)
    score = per_seat()

    def turn(self, me):
        if me == 0:
            self.die = self.roll(Die(3), seen_by=0)
        else:
            self.score[self.choose(1, 2, 3) == self.die] = 1

    def over(self):
        return 1 in self.score


def test_a_secret_that_is_left_on_the_table_is_pointed_out():
    solved = oddsmith.solve(DealtOnce)
    assert solved.values[1] == pytest.approx(1) and "die is a field" in solved.notes[0]


def test_decisions_that_differ_only_in_where_play_paused_are_told_apart():
    with pytest.raises(oddsmith.OddsmithError, match="way=2 if play went by lines"):
        oddsmith.advise(TellingPlace, "decider=2")
    first, second = (oddsmith.advise(TellingPlace, f"decider=2 way={n}") for n in (1, 2))
    assert first.options != second.options
