"""Fits in the store."""

import logging
from dataclasses import replace
from typing import Any

from oddsmith.solver.engine.fitted import training
from oddsmith.solver.engine.fitted.network import NETWORK_VERSION, Network
from oddsmith.solver.engine.fitted.training import Effort, Fit
from oddsmith.solver.engine.model.model import Model, models_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.store.items import Item
from oddsmith.solver.store.migration import as_first_fit, stored_as
from oddsmith.solver.store.solutions import solution_key


def fetch_fit(game: DiceGame, settings: Values, effort: Effort) -> tuple[Fit, bool]:
    """Return the fit for these settings, made and stored if need be, and whether it was stored."""
    models, item = _served(game, settings, effort)

    def rebuilt(header: Any, arrays: Any) -> Fit:
        return Fit(Network(**arrays), header["states"], header["seconds"])

    if found := as_first_fit(item).load(rebuilt):
        return found, True
    if effort.name == training.THOROUGH.name:
        logging.getLogger("oddsmith").info(
            "Fitting a strategy for %s by self-play, which may take some minutes.", game.name
        )
    found = training.fit(models, effort)
    item.save({"states": found.examples, "seconds": found.seconds}, found.network._asdict())
    return found, False


def _served(game: DiceGame, settings: Values, effort: Effort) -> tuple[list[Model], Item]:
    """One fit serves all the set-ups that could have been drawn."""
    own = game.setups(settings)[0].settings
    drawn = game.with_every_draw(own)
    served = drawn if own in [setup.settings for setup in game.setups(drawn)] else own
    models = models_of(game, served)
    if game.source:
        key = solution_key(models[0]) + game.source.key()
    else:
        key = f"{game.key}, network {NETWORK_VERSION}"
    work = effort.rounds, effort.games, effort.examples
    item = Item(game.name, stored_as(game, served), f"{key}{work}", effort.name, game.file)
    return models, replace(item, program=models[0].identity) if game.source else item
