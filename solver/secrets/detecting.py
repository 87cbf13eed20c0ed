"""Telling a game with secrets from one with none, which every command does first."""

from collections.abc import Sequence

from oddsmith.solver.language.compiler.source import codes_in
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.replayer.surroundings import Surroundings
from oddsmith.solver.language.rules.base import Rules
from oddsmith.solver.language.rules.settings import Values


def has_secrets(game: DiceGame, settings: Values) -> bool:
    """Say whether any player can be kept in the dark. Rules that cannot be so are not even run."""
    around = Surroundings(game.configured(settings))
    codes = (code for one in around.functions for code in (one.__code__, *codes_in(one.__code__)))
    words = {word for code in codes for one in code.co_consts for word in _words_in(one)}
    shows_down = "showdown" in around.names and game.kind.showdown is Rules.showdown
    if not (shows_down or words & {"seen_by", "secret"}):
        return False
    from oddsmith.solver.secrets.rules.exploring import meets_a_secret

    return meets_a_secret(game, settings)


def _words_in(constant: object) -> Sequence[str]:
    """The keywords of a call are a tuple among its function's constants."""
    items = constant if isinstance(constant, tuple) else [constant]
    return [one for one in items if isinstance(one, str)]
