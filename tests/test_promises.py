"""Programs written for a release keep working, and what was saved with one still opens.

The files in `released` may be added to, but never changed. To record new names, run this module.
"""

import dataclasses
import inspect
import shutil
from pathlib import Path

import pytest
import typer

import oddsmith
from oddsmith._cli.app import app

RELEASED = Path(__file__).parent / "released"
SOLVED = {
    "halloween": {"rounds": 1},
    "microbin": {"target": 1, "cancel_max": 0, "reroll_max": 0},
    "pig": {"target": 12},
    "saebel": {"tokens": 2, "ring": "1,2,skull,5,saber,3,4"},
    "seven-skulls": {"sides": 3, "coins": 3},
    "skulduggery": {"players": 3, "target": 2, "spirit": 1},
}
DESCRIBING = ("Axis", "Game", "Goal", "Layout", "Manual", "Strategy", "Traits")


def interface():
    """A line for each name, argument, field of a result and option of a command."""
    for name in oddsmith.__all__:
        yield name
        thing = getattr(oddsmith, name)
        thing = getattr(thing, "py_func", thing)
        if inspect.isfunction(thing):
            for place, one in enumerate(inspect.signature(thing).parameters.values()):
                where = f" at {place}" * (one.kind == one.POSITIONAL_OR_KEYWORD)
                yield f"{name}({one.name}{'=' * (one.default is not one.empty)}){where}"
        elif dataclasses.is_dataclass(thing) and name not in ("WIN", *DESCRIBING):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(thing))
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
def test_a_solution_still_opens(game, empty_store):
    shutil.copytree(RELEASED / "store", empty_store)
    settings, at = SOLVED[game], "hand=3,1" if game == "seven-skulls" else ""
    kept, advice = oddsmith.solve(game, **settings), oddsmith.advise(game, at, **settings)
    assert kept.stored
    oddsmith.cache(clear=True)
    again, margin = oddsmith.solve(game, **settings), 2 * kept.accuracy.margin + 1e-12
    assert kept.values == pytest.approx(again.values, abs=margin)
    assert advice.options[0].action == oddsmith.advise(game, at, **settings).options[0].action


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
