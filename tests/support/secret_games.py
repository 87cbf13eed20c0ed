"""Ways into the model of a game with secrets."""

from oddsmith._arguments import analyst_of
from oddsmith.solver.secrets.playing.spots import Spot


def model_of(game, tolerance=None, **settings):
    return analyst_of(game, None, settings, tolerance).model


def spots_of(model):
    """Return every spot of the first turn from which a choice can still come."""
    spot = Spot(model.network, 0, 0)
    if not spot.stage:
        spot = spot.after(0)
    found = [spot]
    for one in found:
        found += one.following()
    return found


def dice_of(sights):
    return tuple(sights[0].value) if sights else None
