"""A position is one that a turn can come to, as it really lies, with nothing guessed."""

import json

import pytest

import oddsmith
from oddsmith import Goal, Rules, d4, d6, per_seat, shared
from tests.conftest import ROOT

ZOMBIES = ROOT / "examples/zombie_dice.py"
LADDERS = "top=3,4,4,0 count=2,1,1,0 rounds=2 dice=2,4 step=1"


class PaidRerolls(Rules):
    players, goal = 1, Goal("points")
    tokens, rounds = shared(3), shared()

    def turn(self, me):
        used, face = 0, self.roll(d4)
        while self.tokens and used < 2 and self.choose("keep", "reroll") == "reroll":
            self.tokens -= 1
            used, face = used + 1, self.roll(d4)
        self.gain(face)
        self.rounds += 1

    def over(self):
        return self.rounds == 2


class PotOnTheTable(Rules):
    """Pig, with the turn's total in a field, and the scores counting down."""

    score, pot = per_seat(20), shared()

    def turn(self, me):
        while (face := self.roll(d6)) != 1:
            self.pot += face
            if self.pot >= self.score[me] or self.choose("hold", "roll") == "hold":
                self.score[me] = max(0, self.score[me] - self.pot)
                break
        self.pot = 0

    def over(self):
        return min(self.score) == 0

    def payoff(self, seat):
        return self.score[seat] == 0


class Ladders(Rules):
    """Two of three dice are written on rising ladders, so a turn can begin from many tables."""

    players, goal = 1, Goal("points")
    top, count, rounds = shared(length=4), shared(length=4), shared()

    def turn(self, me):
        dice = list(self.roll(d4, 3))
        for step in range(2):
            options = [(0, 0)]
            for row in range(4):
                options += [(row + 1, f) for f in range(1, 5) if f in dice and f > self.top[row]]
            row, face = self.choose(options)
            if row:
                dice.remove(face)
                self.top[row - 1] = face
                self.count[row - 1] += 1
            self.gain(row or -step)
        self.rounds += 1

    def over(self):
        return self.rounds == 3


class Boxes(Rules):
    """Like `Ladders`, with a set on the table."""

    players, goal = 1, Goal("points")
    marked, rounds = shared(set()), shared()

    def turn(self, me):
        dice = self.roll(d6, 3)
        for step in range(2):
            options = [0] + [f for f in range(1, 7) if f in dice and f not in self.marked]
            if face := self.choose(options):
                self.marked.add(face)
                self.gain(face + step)
        self.rounds += 1

    def over(self):
        return self.rounds == 3


class Spots(Rules):
    """Up to two spots are claimed, and the rival may then free one of them."""

    taken, score, turns = shared(set()), per_seat(), shared()

    def turn(self, me):
        free, mine = [spot for spot in range(1, 6) if spot not in self.taken], []
        while free and len(mine) < 2:
            die = self.roll(d4)
            free.remove(spot := self.choose(free))
            self.taken.add(spot)
            mine.append(spot)
            self.score[me] += spot * (spot <= die + 1)
        if mine and (back := self.choose([0, *mine], by=1 - me)):
            self.taken.remove(back)
        self.turns += 1

    def over(self):
        return self.turns == 3


class Cashing(Rules):
    """A card is drawn, and then up to two different ones are cashed."""

    players, goal = 1, Goal("points")
    hand, turns = shared([1, 2, 3]), shared()

    def turn(self, me):
        self.hand.append(self.roll(d6))
        legal, got = sorted(set(self.hand)), 0
        for _ in range(2):
            if not (card := self.choose([0, *legal])):
                break
            legal.remove(card)
            self.hand.remove(card)
            got += card
        self.gain(got * 2 if got == 7 else got)
        self.turns += 1

    def over(self):
        return self.turns == 3


class CountsItsRolls(Rules):
    """Pig, but `total` is the number of rolls."""

    score = per_seat()

    def turn(self, me):
        total = pot = 0
        while (face := self.roll(d6)) != 1:
            total, pot = total + 1, pot + face
            if self.score[me] + pot >= 20 or total == 10 or self.choose("hold", "roll") == "hold":
                self.score[me] += pot
                return

    def over(self):
        return max(self.score) >= 20


class Scoreless(Rules):
    players, goal = 1, Goal("points")
    score, rounds = per_seat(), shared()

    def turn(self, me):
        self.score[me] += self.roll(d6)
        self.rounds += 1

    def over(self):
        return self.rounds == 3


class Unopposed(Scoreless):
    goal = oddsmith.WIN


def test_a_throw_that_the_rules_do_not_have_is_refused(cli):
    at = "dice=6,6,5,5,4 throws=3"
    status, out, error = cli("advise", ROOT / "examples/yatzy.py", "--at", at)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert "throws cannot be 3" in error and "1 or 2" in error


def test_a_variable_that_is_left_out_gives_each_case(cli):
    status, out, _ = cli("advise", ROOT / "examples/yatzy.py", "--at", "dice=6,6,5,5,4", "--json")
    assert status == 0
    assert all(f"throws={throws}" in json.dumps(json.loads(out)) for throws in (1, 2))


@pytest.mark.parametrize(
    ("game", "at", "cause"),
    [
        (PaidRerolls, "face=2 tokens=2 used=2", "used cannot be 2 here; it can be 0 or 1"),
        (PaidRerolls, "face=2 tokens=0 used=0", "tokens cannot be 0"),
        (PotOnTheTable, "score=13,14 pot=1", "pot cannot be 1 here; it can be 2 to 12"),
        (Ladders, f"{LADDERS} options=(0,0),(1,2)", "options cannot be"),
        (Boxes, "marked=2,5 dice=2,3,6 step=1 options=0,2,3", "options cannot be 0,2,3 here"),
        (Spots, "taken=2,4 score=6,0 mine=2,3", "the rules fail there"),
        ("pig", "total=1", "no rolls add up to 1"),
        ("halloween", "total=1 pumpkins=9", "it may be 2"),
    ],
)
def test_a_turn_that_cannot_come_about_is_refused(game, at, cause):
    for ask in oddsmith.advise, oddsmith.odds:
        with pytest.raises(oddsmith.OddsmithError, match=cause):
            ask(game, at=at)


def test_options_are_worked_out_from_a_table_that_the_turn_has_changed():
    on_ladders = {one.action: one for one in oddsmith.advise(Ladders, at=LADDERS).options}
    assert on_ladders.keys() == {"0,0", "1,4", "4,2", "4,4"}
    assert on_ladders["0,0"].reason.startswith("loses 1 point and ends the game")
    in_boxes = oddsmith.advise(Boxes, at="marked=2,5 dice=2,3,6 step=1").options
    assert {one.action for one in in_boxes} == {"0", "3", "6"}


@pytest.mark.parametrize(
    ("game", "at", "actions"),
    [
        (Spots, "turns=2 taken=1,2,3,4,5 score=1,5 mine=4", "0 4"),
        (Cashing, "hand=3,2,4,6 turns=2 legal=3,4,6 got=2", "0 3 4 6"),
        (Spots, "taken=2 score=2,0 mine=2 roll=3", "1 3 4 5"),
    ],
)
def test_a_position_after_a_rare_change_to_a_set_or_a_list_is_answered(game, at, actions):
    advice = oddsmith.advise(game, at=at)
    assert sorted(one.action for one in advice.options) == actions.split()
    assert set(at.split()) <= set(advice.position.split())


def test_a_variable_that_the_rules_are_done_with_is_said_to_be_ignored():
    advice = oddsmith.advise(Spots, at="taken=2,4 score=6,0 die=3 decision=2")
    assert "done with die" in " ".join(advice.notes)


def test_a_position_that_cannot_be_checked_says_so(monkeypatch):
    at, note = "marked=2,5 dice=2,3,6 step=1 options=0,3,6", "taken as typed"
    assert note not in " ".join(oddsmith.advise(Boxes, at=at).notes)
    monkeypatch.setattr("oddsmith.solver.play.words.reachable._MOST_BEGINNINGS", 0)
    assert note in " ".join(oddsmith.advise(Boxes, at=at).notes)


def test_a_field_that_the_turn_has_spent_from_is_not_taken_to_be_full():
    assert oddsmith.advise(PaidRerolls, "face=2 used=1").cases.keys() == {"tokens=1", "tokens=2"}


def test_a_field_that_only_a_turn_fills_means_that_it_is_under_way():
    pig = oddsmith.odds("pig", "win", at="scores=7,6 total=11", target=20)["win"]
    assert oddsmith.odds(PotOnTheTable, "win", at="score=13,14 pot=11")["win"] == pytest.approx(pig)


def test_skulduggery_asks_where_a_turn_began_if_a_bust_goes_back_there():
    at, settings = "scores=12,9 roll=2,2,5", {"bust": "turn", "spirit": 2}
    with pytest.raises(oddsmith.OddsmithError, match="add start=, from 0 to 12"):
        oddsmith.advise("skulduggery", at, **settings)
    low, high = (oddsmith.advise("skulduggery", f"{at} start={n}", **settings) for n in (0, 12))
    assert {one.value for one in low.options} != {one.value for one in high.options}


def test_brains_are_not_advised_on_with_a_full_cup():
    with pytest.raises(oddsmith.OddsmithError, match=r"also depends on .*cup"):
        oddsmith.advise(ZOMBIES, "brains=3 shots=1", target=6)


@pytest.mark.parametrize(
    ("game", "fix"), [(Scoreless, r"self\.score\[seat\]"), (Unopposed, "payoff")]
)
def test_a_game_in_which_nothing_counts_is_refused(game, fix):
    with pytest.raises(oddsmith.OddsmithError, match=fix):
        oddsmith.solve(game)


@pytest.mark.parametrize(
    ("game", "at"), [(CountsItsRolls, 8), (CountsItsRolls, 13), (PotOnTheTable, 8)]
)
def test_hold_at_goes_by_what_stopping_would_score(game, at):
    line_up = {"strategies": [f"hold-at-{at}", "optimal"]}
    pig = oddsmith.odds("pig", "win", target=20, **line_up)["win"]
    assert oddsmith.odds(game, "win", **line_up)["win"] == pytest.approx(pig, abs=1e-9)


def test_advice_and_reviews_show_the_dice_that_were_rolled(cli, tmp_path):
    advice = oddsmith.advise("skulduggery", "scores=14,9 roll=2,4,6", spirit=2)
    assert "roll=2,4,6" in advice.position
    record = "game = skulduggery\nspirit = 2\n\n1: (2 4 6) shatter\nunfinished\n"
    (tmp_path / "game.txt").write_text(record)
    for form in [], ["--json"]:
        status, out, _ = cli("review", tmp_path / "game.txt", *form)
        assert status == 0 and "roll=2,4,6" in out and "2,5,6" not in out
