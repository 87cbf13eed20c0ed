"""A change of settings in the words of the rules, as an order such as "make banishing free"."""

import re
from typing import Any

from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Setting, Values
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.parsing import typed

_GOES_ON_FROM_THE_NAME = re.compile(r"(on|in|for|of|per|at|to|that|with|by|before|after|until) ")
_NEEDS_NO_ARTICLE = re.compile(r"(the|an?|each|every|your|what|how|who|whose|which|when|whether) ")


def change_in_words(game: DiceGame, settings: Values, changes: Values) -> str:
    """Say how to get from some settings to others, as one order."""
    orders = [
        _order(game, game.settings.named(name), value, settings[name])
        for name, value in changes.items()
        if value != settings[name]
    ]
    # An order may have commas of its own.
    return ", and ".join(orders)


def _order(game: DiceGame, setting: Setting, new: Any, old: Any) -> str:
    own = game.guide.changes.get(setting.name)
    if callable(own):
        return own(new, old)
    values = {"new": _spoken(new), "old": _spoken(old)}
    if own:
        try:
            return re.sub(r"\((e?s)\)", "" if new == 1 else r"\1", own).format(**values)
        except (KeyError, IndexError, ValueError):
            raise GameFault(
                f"{game.name} cannot word a change of {setting.name} as {own!r}: use only "
                "{new} and {old} in braces"
            ) from None
    if setting.name == "players":
        return f"play with {new} player{'' if new == 1 else 's'}, not {old}"
    name, about = setting.name.replace("_", " "), setting.about.partition(";")[0].rstrip(". ")
    if isinstance(new, bool):
        return f"play {'with' if new else 'without'} “{about or name}”"
    if about[1:2].islower():
        about = about[0].lower() + about[1:]
    if not about or _GOES_ON_FROM_THE_NAME.match(about):
        about = f"{name} {about}".strip()
    thing = about if _NEEDS_NO_ARTICLE.match(about) else f"the {about}"
    if setting.words:
        return f"make {thing} “{new}”, not “{old}”"
    return f"change {thing} from {values['old']} to {values['new']}"


def _spoken(value: Any) -> str:
    return typed(value).replace(",", ", ")
