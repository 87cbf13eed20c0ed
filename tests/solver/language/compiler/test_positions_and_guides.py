"""Positions in a designer's own names, what is found without being declared, and its overrides."""

import pytest

import oddsmith
from oddsmith import Feature, Guide, Rules, Strategy, Variant, d4, d6, per_seat, setting
from tests.conftest import ROOT
from tests.support.helpers import model_of

PIG, BOXES = ROOT / "examples" / "pig.py", ROOT / "tests" / "support" / "games" / "boxes.py"


class Pig(Rules):
    target = setting(20, low=1)
    score = per_seat()

    def turn(self, me):
        total = 0
        while (face := self.roll(d6)) != 1:
            total += face
            if self.score[me] + total >= self.target or self.choose("hold", "roll") == "hold":
                self.score[me] += total
                return

    def over(self):
        return max(self.score) >= self.target


def test_the_example_is_the_built_in_pig():
    assert oddsmith.solve(PIG).values[0] == pytest.approx(0.530592725, abs=1e-9)
    ours = oddsmith.advise("pig", "seat=2 scores=49,41 total=22")
    theirs = oddsmith.advise(PIG, "seat=2 score=49,41 total=22")
    assert [(o.action, round(o.value, 8)) for o in ours.options] == [
        (o.action, round(o.value, 8)) for o in theirs.options
    ]


def test_a_position_holds_only_what_is_still_needed():
    assert oddsmith.advise(Pig, "total=7").position == "seat=1 score=0,0 total=7"
    assert oddsmith.advise(Pig, "total=7 face=3").options == oddsmith.advise(Pig, "total=7").options


def test_a_position_that_fits_several_decisions_says_how_to_pick_one():
    with pytest.raises(oddsmith.OddsmithError, match=r"decision=1 for .*keep.* or decision=2 for"):
        oddsmith.advise(BOXES, "dice=1,2,2")
    assert oddsmith.advise(BOXES, "dice=122 loop=1").options[0].action == "keep 2,2"
    assert oddsmith.advise(BOXES, "dice=4,2,4 decision=2").options[0].action == "3"


@pytest.mark.parametrize(
    ("at", "words"),
    [
        ("score=1 total=4", "score needs 2"),
        ("score=25,0", "over"),
        ("totl=4", "did you mean 'total'"),
        ("seat=3 total=4", "seat must be"),
    ],
)
def test_a_bad_position(at, words):
    with pytest.raises(oddsmith.OddsmithError, match=words):
        oddsmith.advise(Pig, at)


def test_symmetry_is_found_only_where_it_holds_and_checked_where_it_is_declared():
    class Handicap(Pig):
        def over(self):
            return self.score[0] >= self.target or self.score[1] >= self.target - 3

    class Claimed(Handicap):
        symmetric = True

    assert model_of(Pig).has_symmetry and not model_of(Handicap).has_symmetry
    with pytest.raises(oddsmith.OddsmithError, match="symmetr"):
        oddsmith.solve(Claimed)


def test_an_edit_changes_the_answer_and_a_comment_does_not(tmp_path):
    (path := tmp_path / "pig.py").write_text(PIG.read_text())
    first = oddsmith.solve(path, target=10)
    path.write_text(
        PIG.read_text().replace("        total = 0", "        # Mine.\n        total = 0")
    )
    assert oddsmith.solve(path, target=10).stored
    path.write_text(PIG.read_text().replace("!= 1", "!= 6"))
    assert oddsmith.solve(path, target=10).values[0] < first.values[0] - 0.01


def test_defaults_come_from_the_fields():
    balance = oddsmith.balance(Pig, target=40)
    assert balance.fairness()["head-start-2"] > 0 and "comebacks" in balance.tension().figures
    assert balance.rule_of_thumb()["cost"] < 0.02
    assert "numbers are for total" in oddsmith.chart(Pig, target=40)["play"].markdown()


def test_each_default_is_overridden_in_a_line():
    class Guided(Pig):
        guide = Guide(
            axes=["total", Feature("still to go", lambda p: p.target - p.of_seat(p.score, p.seat))],
            features=["total"],
            standing=lambda p: p.score // 5,
            unit="fives",
            head_start="score",
            strategies={
                "hold-at-N": Strategy(
                    "holds at N", lambda p, n: {"hold": p.total >= n, "roll": True}
                )
            },
            variants=[Variant("a short game", {"target": 10})],
        )

    assert [*oddsmith.chart(Guided)["play"].table.columns[:2]] == ["still_to_go", "total"]
    balance = oddsmith.balance(Guided)
    assert balance.fairness().figures["head-start-2"].unit == "fives"
    assert "score" not in " ".join(balance.rule_of_thumb().table["line"])
    ours, theirs = (
        oddsmith.odds(game, "win", strategies=["hold-at-9", "optimal"], target=20).answers["win"]
        for game in (Guided, "pig")
    )
    assert ours.value == pytest.approx(theirs.value)


def test_a_script_answers_the_plain_python(capsys):
    class Chatty(Rules):
        score = per_seat()

        def turn(self, me):
            dice = self.keep(self.roll(d4, 3))
            print(dice)
            self.score[me] = sum(dice)

        def over(self):
            return self.seat == 0

    played = oddsmith.playtest(Chatty, [(4, 1, 2), (2, 4), (3, 3, 1), "keep none"])
    assert (played.values, played.table) == ((1, 0), {"score": [6, 0]})
    assert capsys.readouterr().out == "(2, 4)\n()\n"
    again = oddsmith.playtest(Chatty, seed=5)
    assert oddsmith.playtest(Chatty, again.moves) == again


def test_a_position_that_no_turn_comes_to_is_refused():
    with pytest.raises(oddsmith.OddsmithError, match="cannot be"):
        oddsmith.advise(BOXES, "dice=1,2 loop=0")
    example = oddsmith.rules(BOXES).example
    assert "dice=" in example and not oddsmith.advise(BOXES, example).notes


def test_rows_for_each_seat_are_read_however_they_are_parted():
    class Rows(Pig):
        cards = per_seat(length=2)

    for rows in "1,2,3,4", "1,2/3,4", "[[1, 2], [3, 4]]":
        assert "cards=1,2/3,4" in oddsmith.advise(Rows, f"cards={rows} total=5").position


def test_a_default_card_is_no_worse_than_its_rule_of_thumb():
    rule = oddsmith.balance(BOXES).rule_of_thumb()
    assert oddsmith.chart(BOXES, card=True)["card"].cost <= rule["cost"] + 1e-9
