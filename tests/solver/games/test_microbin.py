import json

import pytest

import oddsmith
from oddsmith.solver.games.microbin import rewards
from oddsmith.solver.games.microbin.rewards import ASSUMED, chart_of
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.play.words.notation import write_position
from tests.conftest import ROOT
from tests.support.helpers import model_of, play, read_typed, shown_in

EXAMPLE = ROOT / "examples" / "microbin-chart.csv"
SMALL = {"target": 3, "reroll_max": 1, "cancel_max": 1}


class Table:
    def __init__(self, position, *steps, **settings):
        self.model = model_of("microbin", **settings)
        self.state, self.events = play(self.model, read_typed(self.model, position)[0], *steps)
        self.mover, moves = self.model.moves(self.state)
        self.options = [self.model.actions[m.label].name for m in moves if self.mover >= 0]
        self.position = write_position(self.model, self.state)

    @property
    def winner(self):
        assert self.mover == NOBODY
        return 1 + int(self.model.payoff(self.model.rules, self.state, 1))


def test_a_turn_has_at_least_one_roll():
    assert Table("").mover == CHANCE
    assert Table("", "roll", 4, "accept").options == ["stop", "roll"]


def test_a_bust_takes_the_bust_row_and_cannot_be_forced():
    table = Table("covered=2,5,6 roll=5", "accept")
    assert (table.options, "bust" in table.events) == (["take 0 reroll", "take 0 cancel"], True)


def test_a_stop_may_take_any_row_that_it_reaches():
    rows = ["take 12", "take 9 reroll", "take 9 cancel", "take 6", "take 0 reroll", "take 0 cancel"]
    assert Table("covered=2,5,6", "stop", "allow").options == rows


def test_a_perk_above_its_limit_is_lost():
    assert (
        "scores=1,0 rerolls=3,2 cancels=2,2"
        in Table("covered=4,5 reward=yes", "take 9 reroll").position
    )
    assert "cancels=2,2" in Table("reward=yes", "take 0 cancel").position
    assert "cancels=3,2" in Table("reward=yes", "take 0 cancel", cancel_max=3).position


def test_perks_work_on_any_roll_unless_a_reroll_is_final():
    assert Table("covered=2 roll=1", "reroll", 2).options == ["accept", "reroll", "cancel"]
    assert Table("covered=2 roll=1", "reroll", 2, reroll_final=True).options == ["accept"]
    assert len(Table("roll=1", "reroll", 2, "accept", "roll", 3, reroll_final=True).options) == 3


def test_a_cancel_is_a_stop_that_can_be_forced_and_stays_spent():
    table = Table("covered=5,6 roll=5", "cancel")
    forces = ["force reroll+reroll", "force reroll+cancel", "force cancel+cancel"]
    assert (table.mover, table.options) == (1, ["allow", *forces])
    forced = Table("covered=5,6 roll=5", "cancel", "force reroll+cancel", 1, "accept", "stop")
    assert "rerolls=2,1 cancels=1,1 covered=1,5,6 stopped=yes" in forced.position
    assert forced.options == ["allow", "force reroll+cancel"]
    assert Table("covered=5,6", "stop", force=False).options[0] == "take 9 reroll"


def test_six_faces_stop_at_once_and_only_the_last_row_gives_another_turn():
    full = ("covered=1,2,3,4,5 roll=6", "accept")
    assert Table(*full, "take 21").position.startswith("seat=1 scores=5,0")
    assert Table(*full, "take 18").position.startswith("seat=2 scores=4,0")


def test_the_round_is_finished_and_the_extra_turn_is_played():
    assert Table("scores=14,3 covered=6 reward=yes", "take 6").position.startswith(
        "seat=2 scores=15,3"
    )
    everything = "covered=1,2,3,4,5,6 reward=yes"
    assert Table(f"scores=14,3 {everything}", "take 21").position.startswith("seat=1 scores=19,3")
    assert Table(f"seat=2 scores=16,11 {everything}", "take 21").position.startswith("seat=2")


@pytest.mark.parametrize(
    ("position", "winner"),
    [("scores=16,14", 1), ("scores=15,14 rerolls=3,2", 1), ("scores=15,14", 2), ("scores=3,14", 2)],
)
def test_ties_go_to_the_most_perks_and_then_the_later_seat(position, winner):
    assert Table(f"seat=2 {position} covered=6 reward=yes", "take 6").winner == winner


def test_the_last_roll_by_hand():
    at = "seat=2 scores=15,10 rerolls=0,1 cancels=0,0 covered=1,2,3,4,5 roll=5"
    values = {o.action: o.value for o in oddsmith.advise("microbin", at=at, **SMALL).options}
    # A 6 levels the scores, and the later seat then wins even by a bust in its extra turn.
    assert values == {
        "reroll": pytest.approx(1 / 6, abs=1e-9),
        "accept": pytest.approx(0, abs=1e-9),
    }


def test_the_bound_on_the_cut_tail_covers_the_true_chance(monkeypatch):
    def chance(lead):
        at = f"seat=2 scores={lead + 3},3 rerolls=0,1 cancels=0,1"
        return oddsmith.advise("microbin", at=at, **SMALL).options[0].value

    monkeypatch.setattr(rewards, "NEGLIGIBLE", 1e-5)
    early = rewards.safe_lead(chart_of(ASSUMED), SMALL["reroll_max"])
    monkeypatch.undo()
    assert early < model_of("microbin", **SMALL).configured.safe_lead
    assert 0 < chance(early) <= 1e-5 < chance(early - 10)


def test_a_lead_beyond_the_cut_still_gets_advice():
    options = oddsmith.advise("microbin", at="scores=900,2 covered=3", **SMALL).options
    assert [option.value for option in options] == pytest.approx([1, 1], abs=1e-9)


def test_everything_from_the_assumed_chart_says_so(cli, tmp_path):
    small = [part for name, value in SMALL.items() for part in ("--set", f"{name}={value}")]
    for command in (
        ["solve"],
        ["advise"],
        ["rules"],
        ["chart", "--out", tmp_path, "--format", "csv,md"],
    ):
        for form in ([], ["--json"]):
            out = cli(command[0], "microbin", *command[1:], *small, *form)[1]
            assert "assumed reward chart" in out and "--set chart=card.csv" in out
    assert len(files := shown_in(tmp_path)) >= 8
    assert all("assumed reward chart" in path.read_text(encoding="utf-8") for path in files)
    assert oddsmith.solve("microbin", chart=EXAMPLE, **SMALL).notes
    card = tmp_path / "card.csv"
    card.write_text("\n".join(EXAMPLE.read_text().splitlines()[2:]))
    own = json.loads(cli("solve", "microbin", *small, "--set", f"chart={card}", "--json")[1])
    assert "assumed" not in json.dumps(own)
    assert own["values"] == list(oddsmith.solve("microbin", **SMALL).values)


def test_editing_the_chart_file_changes_the_next_answer(tmp_path):
    card = tmp_path / "card.csv"
    card.write_text("pips,points,perks\n8,1,2\n")
    first = oddsmith.solve("microbin", chart=card, **SMALL)
    assert first.rules["chart"] == "0:0:1,8:1:2,21:5:0"
    assert oddsmith.solve("microbin", **first.rules).values == first.values
    actions = oddsmith.advise("microbin", at="covered=3,5 reward=yes", **first.rules).options
    assert "take 8 reroll+cancel" in [option.action for option in actions]
    card.write_text("pips,points,perks\n8,2,0\n")
    assert oddsmith.solve("microbin", chart=card, **SMALL).values != first.values
