"""Programs written for a release keep working, and what was saved with one still opens.

The files in `released` may be added to, but never changed. A name leaves `interface.txt` only
with an upgrade step in the changelog. To record new names, run this module.
"""

import dataclasses
import inspect
import re
import shutil
import sys

import numpy as np
import pytest
import typer

import oddsmith
from oddsmith._cli.app import app
from oddsmith.analysis.coach.review import Account, Mistake
from oddsmith.analysis.questions.advice import MixedOption
from oddsmith.analysis.questions.rulebook import GameInfo, SettingInfo
from oddsmith.analysis.questions.simulation import Estimate
from oddsmith.analysis.results.answers import Answer, Question
from oddsmith.analysis.results.values import SetupValue
from oddsmith.solver.store.items import Entry
from tests.conftest import RELEASED, ROOT
from tests.support.helpers import forbid_solving

SOLVED = {
    "halloween": {"rounds": 1},
    "microbin": {"target": 1, "cancel_max": 0, "reroll_max": 0},
    "pig": {"target": 12},
    "saebel": {"tokens": 2, "ring": "1,2,skull,5,saber,3,4"},
    "seven-skulls": {"sides": 3, "coins": 3},
    "skulduggery": {"players": 3, "target": 2, "spirit": 1},
}
MEMBERS = {
    "Axis": "name label read values words every",
    "Balance": "names method measure fairness length skill choices kingmaking mechanics tension "
    "flow rule_of_thumb endings pots bluffs moves slips match",
    "Chart": "name title table cost accuracy notes method files figure markdown save"
    " blunders blunder_size exploited",
    "Comparison": "before after verdict findings figures table accuracy notes method files",
    "Goal": "unit fewest",
    "Layout": "name title note select columns rows panels",
    "Manual": "title summary credit rules",
    "Matchups": "game rules between verdict findings shares ranking never_worth_picking figures "
    "table figure accuracy notes method files",
    "Measure": "question figures tables table accuracy units notes name",
    "Report": "game rules title findings measures tables notes method files card",
    "Strategy": "about prefer",
    "TypedPosition": "whole wholes word flag faces parts text length note fill derive play_out "
    "remarks earned faces_as",
}
"""Of the classes that have more than the manual gives."""
BUILT_BY_PLACE = "Axis", "Goal", "Layout", "Manual", "Strategy"
RECORDS = Account, Answer, Entry, Estimate, GameInfo, Mistake, MixedOption, Question, SettingInfo


def arguments(name, function):
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        where = f" at {place}" * (one.kind == one.POSITIONAL_OR_KEYWORD)
        yield f"{name}({one.name}{'=' * (one.default is not one.empty)}){where}"


def members(kind):
    is_record = dataclasses.is_dataclass(kind)
    fields = [field.name for field in dataclasses.fields(kind)] if is_record else []
    for member in MEMBERS[kind.__name__].split() if kind.__name__ in MEMBERS else fields:
        name = f"{kind.__name__}.{member}"
        if member in fields:
            yield name + f" at {fields.index(member)}" * (kind.__name__ in BUILT_BY_PLACE)
        elif inspect.isfunction(method := getattr(kind, member, None)):
            yield from arguments(name, method)
        elif hasattr(kind, member) or re.search(rf"self\.{member}\b", inspect.getsource(kind)):
            yield name


def interface():
    """A line for each name, argument, member of a class and option of a command."""
    yield from oddsmith.__all__
    for thing in [*(getattr(oddsmith, name) for name in oddsmith.__all__), *RECORDS, SetupValue]:
        if inspect.isclass(thing):
            yield from members(thing)
        elif callable(thing):
            yield from arguments(thing.__name__, getattr(thing, "py_func", thing))
    for name, command in typer.main.get_command(app).commands.items():
        flags = (flag for one in command.params for flag in one.opts if flag.startswith("-"))
        yield from (f"oddsmith {name} {flag}" for flag in flags)


def recorded():
    return set((RELEASED / "interface.txt").read_text().splitlines())


def test_nothing_that_was_offered_is_gone():
    assert recorded() - set(interface()) == set()


def test_nothing_is_offered_by_accident():
    assert set(interface()) - recorded() == set()


@pytest.mark.parametrize("folder", ["store", "rules-classes"])
@pytest.mark.parametrize("game", SOLVED)
def test_a_solution_is_used_without_solving_again(game, folder, empty_store, monkeypatch):
    shutil.copytree(RELEASED / folder, empty_store)
    settings, at = SOLVED[game], "hand=3,1" if game == "seven-skulls" else ""
    with monkeypatch.context() as patch:
        forbid_solving(patch)
        kept, advice = oddsmith.solve(game, **settings), oddsmith.advise(game, at, **settings)
    assert kept.stored
    oddsmith.cache(clear=True)
    again, margin = oddsmith.solve(game, **settings), 2 * kept.accuracy.margin + 1e-12
    assert kept.values == pytest.approx(again.values, abs=margin)
    assert advice.options[0].action == oddsmith.advise(game, at, **settings).options[0].action


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="a key depends on the bytecode")
def test_a_solution_of_a_class_of_rules_is_used(empty_store, monkeypatch):
    shutil.copytree(RELEASED / "rules-classes", empty_store)
    forbid_solving(monkeypatch)
    kept = oddsmith.solve(RELEASED / "two_dice_pig.py")
    assert kept.stored and kept.values[0] == pytest.approx(0.545383784367419, abs=1e-9)


def test_a_file_in_the_step_form_is_pointed_to_the_upgrade(cli):
    status, out, error = cli("solve", RELEASED / "game.py")
    assert (status, out, error.count("\n")) == (2, "", 1) and "CHANGELOG.md" in error


@pytest.fixture
def rewritten(tmp_path):
    """The released game in the step form, as the changelog rewrites it."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "CHANGELOG.md").read_text(), re.S)
    (tmp_path / "game.py").write_text(next(one for one in blocks if "(Rules)" in one))
    return tmp_path / "game.py"


@pytest.mark.parametrize("folder", ["own", "rules-classes"])
def test_what_the_step_form_stored_is_listed_and_kept(folder, empty_store, rewritten):
    shutil.copytree(RELEASED / folder, empty_store)
    (old,) = (path.read_bytes() for path in empty_store.glob("game.py-*"))
    assert [entry.game for entry in oddsmith.cache(RELEASED / "game.py")] == ["game.py"]
    assert oddsmith.solve(rewritten, target=8).values[0] == pytest.approx(0.714934349)
    assert old in [path.read_bytes() for path in empty_store.glob("game.py-*")]
    assert len(oddsmith.cache(rewritten)) == 2


def test_a_record_of_the_step_form_is_reviewed_once_the_game_is_rewritten(rewritten):
    review = oddsmith.review(RELEASED / "step-record.txt", game=rewritten)
    assert review.finished and [seat.result for seat in review.seats] == [1, 0]


def test_a_strategy_may_ask_which_actions_are_open():
    def first_open(p):
        names = ["stop", "accept", "allow", "take 0 cancel"]
        return np.select([p.can_stop, p.can_accept, p.can_allow, p.can_take_0_cancel], names, "")

    odds = oddsmith.odds("microbin", "win", strategies=[first_open, "optimal"], target=2)
    assert odds.answers["win"].value == pytest.approx(0, abs=1e-9)


def test_house_rules_and_a_reward_chart_still_open():
    book = oddsmith.rules("microbin", rules=RELEASED / "house.toml")
    changed = {one.name: one.value for one in book.settings if one.value != one.default}
    assert changed.keys() == {"chart", "target", "force"}
    assert (changed["target"], changed["force"]) == (9, False)


def test_a_record_still_opens():
    review = oddsmith.review(RELEASED / "record.txt")
    assert review.finished and review.rules["rounds"] == 1
    assert [seat.result for seat in review.seats] == [0, 1]


if __name__ == "__main__":
    (RELEASED / "interface.txt").write_text("\n".join(sorted({*recorded(), *interface()})) + "\n")
