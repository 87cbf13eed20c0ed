"""The store trusts a built-in game's `version`, so the game may not change without it.

If one of these fails after a change to a game's rules or features, raise its version, and add
lines for that version to `released/rules.jsonl`.
"""

import json
import shutil

import pytest

import oddsmith
from oddsmith.solver import games
from oddsmith.solver.engine.fitted import training
from oddsmith.solver.language.game import game_of
from oddsmith.solver.secrets import solution
from oddsmith.solver.store.fits import fetch_fit
from oddsmith.solver.store.solutions import solution_key
from tests.conftest import RELEASED
from tests.support.helpers import OPEN_GAMES, forbid_solving, model_of


def pinned(file):
    return [json.loads(line) for line in (RELEASED / file).read_text().splitlines()]


CURRENT = [one for one in pinned("rules.jsonl") if one["version"] == games.VERSIONS[one["game"]]]


def named(pin):
    return f"{pin['game']} {pin['settings']}"


def assert_advice_is(pin, within, **more):
    for position, values in pin["options"].items():
        # These were written with the turn's pumpkins among the scores.
        position += " pumpkins=0" * (pin["game"] == "halloween")
        options = oddsmith.advise(pin["game"], position, **pin["settings"], **more).options
        assert {one.action: one.value for one in options} == pytest.approx(values, abs=within)


def test_every_game_is_pinned_at_its_version():
    assert {pin["game"] for pin in CURRENT} == set(OPEN_GAMES)


@pytest.mark.parametrize("pin", CURRENT, ids=named)
def test_a_version_of_the_rules_keeps_its_values(pin):
    values = oddsmith.solve(pin["game"], **pin["settings"]).values
    assert values == pytest.approx(pin["values"], abs=1e-9)
    assert_advice_is(pin, within=1e-9)


@pytest.mark.parametrize("pin", pinned("fits.jsonl"), ids=named)
def test_a_released_fit_gives_the_same_advice_without_fitting(pin, empty_store, monkeypatch):
    shutil.copytree(RELEASED / "fits", empty_store)
    forbid_solving(monkeypatch)
    if pin["quick"]:
        # Only a report asks for a quick fit, and advice shows more of it.
        monkeypatch.setattr(training, "THOROUGH", training.QUICK)
    # The network has 32 bits, and its sums are taken in the processor's own order.
    assert_advice_is(pin, within=1e-5, method="approximate")


def test_the_key_follows_the_version_and_not_the_code():
    game = games.find("halloween")
    key = solution_key(model_of(game))

    class Edited(game.kind):
        def over(self):
            return self.round >= self.rounds + 1

    assert solution_key(model_of(game_of(Edited, game.name))) == key
    assert solution_key(model_of(game_of(game.kind, game.name, version=2))) != key


def test_a_new_version_strands_its_fits(empty_store, monkeypatch):
    shutil.copytree(RELEASED / "fits", empty_store)
    monkeypatch.setattr(training, "fit", lambda *_: 1 / 0)
    game = games.find("halloween")
    settings = game.settings.read({"players": 3, "rounds": 2})
    assert fetch_fit(game, settings, training.THOROUGH)[1]
    with pytest.raises(ZeroDivisionError):
        fetch_fit(game_of(game.kind, game.name, version=2), settings, training.THOROUGH)


def test_a_released_match_with_secrets_opens_without_solving(empty_store, monkeypatch):
    shutil.copytree(RELEASED / "match", empty_store)
    monkeypatch.setattr(solution, "equilibrium_of", lambda *_: 1 / 0)
    settings = {"goal": "match", "sides": 3, "coins": (4, 2)}
    found = oddsmith.solve("seven-skulls", **settings)
    # This is what the release that wrote it gave.
    assert found.stored and found.values[0] == pytest.approx(0.6655409584553496, abs=1e-7)
    advice = oddsmith.advise("seven-skulls", "hand=3,3", **settings)
    assert advice.options[0].action == "pay"
