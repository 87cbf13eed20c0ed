"""Programs written for a release keep working, and what was saved with one still opens.

The files in `released` may be added to, but never changed. To record new names, run this module.
"""

import dataclasses
import inspect
import re
import shutil

import numpy as np
import pytest
import typer

import oddsmith
from oddsmith._cli.app import app
from oddsmith.analysis.coach.review import Account, Mistake
from oddsmith.analysis.queries.advice import MixedOption
from oddsmith.analysis.queries.rulebook import GameInfo, SettingInfo
from oddsmith.analysis.queries.simulation import Estimate
from oddsmith.analysis.results.answers import Answer, Question
from oddsmith.analysis.results.values import SetupValue
from oddsmith.solver.store.items import Entry
from tests.conftest import RELEASED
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
    "flow rule_of_thumb endings pots bluffs moves",
    "Chart": "name title table cost accuracy notes method files figure markdown save",
    "Fields": "number numbers flag seat per_seat",
    "Game": "fields step settings actions events goal payoff opening fold is_checkpoint manual "
    "traits charts",
    "Goal": "unit fewest",
    "Layout": "name title note select columns rows panels",
    "Manual": "title summary credit rules",
    "Measure": "question figures tables table accuracy units notes name",
    "Report": "game rules title findings measures tables notes method files",
    "Settings": "whole wholes flag word",
    "Strategy": "about prefer",
    "Traits": "strategies mechanics",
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
        elif method or re.search(rf"self\.{member}\b", inspect.getsource(kind)):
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


@pytest.mark.parametrize("game", SOLVED)
def test_a_solution_is_used_without_solving_again(game, empty_store, monkeypatch):
    shutil.copytree(RELEASED / "store", empty_store)
    settings, at = SOLVED[game], "hand=3,1" if game == "seven-skulls" else ""
    with monkeypatch.context() as patch:
        forbid_solving(patch)
        kept, advice = oddsmith.solve(game, **settings), oddsmith.advise(game, at, **settings)
    assert kept.stored
    oddsmith.cache(clear=True)
    again, margin = oddsmith.solve(game, **settings), 2 * kept.accuracy.margin + 1e-12
    assert kept.values == pytest.approx(again.values, abs=margin)
    assert advice.options[0].action == oddsmith.advise(game, at, **settings).options[0].action


def test_a_solution_of_a_game_file_is_used_if_it_still_solves_the_game(
    empty_store, monkeypatch, tmp_path
):
    shutil.copytree(RELEASED / "own", empty_store)
    with monkeypatch.context() as patch:
        forbid_solving(patch)
        for _ in range(2):
            kept = oddsmith.solve(RELEASED / "game.py", target=8)
            assert kept.stored and kept.values[0] == pytest.approx(0.714934349)
    shutil.copytree(RELEASED / "own", empty_store, dirs_exist_ok=True)
    text = (RELEASED / "game.py").read_text()
    (tmp_path / "game.py").write_text(text.replace("pips, ways)", "pips, ways + (pips == 7))"))
    other = oddsmith.solve(tmp_path / "game.py", target=8)
    assert not other.stored and other.states == kept.states


def test_a_strategy_may_ask_about_a_reward_that_the_chart_lacks():
    def first_open(p):
        assert not np.any(p.can_take_13_cancel)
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


def test_a_game_file_still_runs():
    assert oddsmith.solve(RELEASED / "game.py", target=8).values[0] == pytest.approx(0.714934349)


if __name__ == "__main__":
    (RELEASED / "interface.txt").write_text("\n".join(sorted({*recorded(), *interface()})) + "\n")
