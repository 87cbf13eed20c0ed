"""A game with secrets as its players and its designer meet it."""

from pathlib import Path

import pyspiel
import pytest

import oddsmith
from oddsmith import Die, Goal, Rules, per_seat, setting
from tests.support.secrets.kuhn import Kuhn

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
