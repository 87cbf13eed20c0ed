"""Every command shows and takes enums, lists, dictionaries and records in the designer's words."""

import csv
import json
import re

import pytest

import oddsmith
from tests.conftest import ROOT, python
from tests.support.helpers import model_of

MARKET, DUEL = (ROOT / "tests/support/games" / name for name in ("market.py", "duel.py"))
SHORT = {MARKET: {"rounds": 1}, DUEL: {"life": 2}}
BOTH = pytest.mark.parametrize("game", SHORT, ids=lambda path: path.stem)


def test_one_is_compiled_and_the_other_names_all_its_lines_at_once():
    assert not model_of(str(MARKET), rounds=1).program.replay
    why = model_of(str(DUEL), life=2).program.replay.how_to_compile()
    assert "blow calls itself" in why and "cannot call replace" in why


def test_a_position_with_lists_dictionaries_and_none():
    at = "seat=2 played=1 score=1,0 basket=-/salt,salt helper=crier,none sold=salt:1"
    advice = oddsmith.advise(MARKET, at=f"{at} pairs=(salt,salt)", rounds=1)
    assert {one.action: one.value for one in advice.options} == {
        "salt salt": 1,
        "none": 0,
        "hire": 0,
    }
    assert "helper=crier,none sold=fish:0,wool:0,salt:1" in advice.position


def test_a_position_with_records_and_sets_in_another_process():
    oddsmith.solve(DUEL, life=2)
    at = "fighters=(1,guard),(1,lunge) potions=red/-"
    done = python("-m", "oddsmith", "advise", DUEL, "--set", "life=2", "--at", at, "--json")
    options = {one["action"]: one["value"] for one in json.loads(done.stdout)["options"]}
    assert options.keys() == {"strike guard", "strike lunge", "drink red"}
    assert options["strike guard"] == pytest.approx(1) and "again" not in done.stderr


@pytest.mark.parametrize("move", ["strike lunge", "strike,lunge", "('strike', 'lunge')"])
@pytest.mark.parametrize(
    ("question", "chance"),
    [
        ("fighters[2].health == 0", 1 / 2),
        ('fighters[1].stance == "lunge" and "red" in potions[1]', 1),
        ("fighters[2] == (1, guard)", 1 / 4),
    ],
)
def test_questions_about_records(move, question, chance):
    found = oddsmith.odds(DUEL, question, within="1 turn", after=move, life=2)
    assert found["answer"] == pytest.approx(chance)


def test_questions_about_lists_and_dictionaries():
    at = "seat=2 played=1 basket=-/salt,salt pairs=(salt,salt)"
    question = 'sold["salt"] + 10 * len(basket[2]) + 100 * (helper[2] is None)'
    assert oddsmith.odds(MARKET, question, at=at, after="salt salt", rounds=1)["mean"] == 102


@BOTH
def test_a_played_game_is_reviewed(cli, game, tmp_path, monkeypatch):
    ((name, value),) = SHORT[game].items()
    answers = iter(["strike guard", "fish", "wool", "salt", "hire", "crier"] * 50)
    monkeypatch.setattr("builtins.input", lambda *_: next(answers))
    record = tmp_path / "record.txt"
    assert cli("play", game, "--set", f"{name}={value}", "--seed", 2, "--out", record)[0] == 0
    assert any(word in record.read_text() for word in ("strike guard", "fish"))
    assert oddsmith.review(record, game=game).finished


@BOTH
def test_simulation_agrees(game):
    played = oddsmith.simulate(game, games=4000, **SHORT[game])
    exact = oddsmith.solve(game, **SHORT[game]).values
    assert played.values == pytest.approx(exact, abs=2 * played.accuracy.error)


def test_an_export_has_the_keys_and_the_words(tmp_path):
    path = oddsmith.export(MARKET, format="csv", out=tmp_path, rounds=1)
    with path.open(encoding="utf-8-sig") as file:
        rows = [*csv.DictReader(file)]
    assert "sold_salt" in rows[0] and "fish,fish" in {row["basket_1"] for row in rows}


def test_a_chart_reads_the_parts_of_a_record(cli, tmp_path):
    assert cli("chart", DUEL, "--set", "life=2", "--out", tmp_path)[0] == 0
    (page,) = tmp_path.glob("*.md")
    assert re.search(r"(our|opponent's) (health|stance)", page.read_text())


VILLAGE = """\
from dataclasses import dataclass, field

from oddsmith import Die, Rules, per_seat

@dataclass
class Player:
    wood: int = 0
    built: list = field(default_factory=list)

    @property
    def points(self):
        return 3 * len(self.built)

class Village(Rules):
    folk = per_seat(Player())
    played = 0

    def turn(self, me):
        own = self.folk[me]
        own.wood += self.roll(Die([0, 2]))
        while self.choose(["pass", "build"] if own.wood > 1 else ["pass"]) == "build":
            own.wood -= 2
            own.built.append("hut")
        self.played += 1

    def over(self):
        return self.played == 2

    def payoff(self, seat):
        return (len(self.folk[seat].built) - len(self.folk[1 - seat].built) + 1) / 2
"""


@pytest.fixture
def village(tmp_path):
    (path := tmp_path / "village.py").write_text(VILLAGE)
    return path


def test_a_second_name_for_a_seats_record_goes_with_that_seat(village):
    at = "seat=2 played=1 folk=(0,()),(2,())"
    advice = oddsmith.advise(village, at=at)
    assert {one.action: one.value for one in advice.options} == {"build": 1, "pass": 0.5}
    with pytest.raises(oddsmith.OddsmithError, match="no turn at this table"):
        oddsmith.advise(village, at=f"{at} decision=1")


def test_a_plain_attribute_starts_as_the_class_has_it(village):
    assert oddsmith.odds(village, "played == 0", within="1 roll")["answer"] == pytest.approx(0.5)


def test_a_question_reads_a_property_and_the_rules_name_the_parts(village):
    assert oddsmith.odds(village, "folk[1].points")["mean"] == pytest.approx(1.5)
    assert oddsmith.rules(village).position["folk"].startswith("(wood,built), such as")
