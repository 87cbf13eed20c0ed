"""Opening what earlier versions stored. Nothing outside the store knows that they differed.

These things can be old:

- A solution of a built-in game from before it was a class of rules. Its header has no `codec`, and
  its keys are packed as in `first_layouts`. It is converted once, and saved again.
- A solution of a user's game in the step form, the former `Game(fields=..., step=...)`. It cannot
  be used, but is never deleted.
- A solution of a user's game that is not known by today's program. It is tried before it is used.
- A fit that is known by a hash of its source, and not by a version.
- The name of a file from before its game had some setting.
"""

from dataclasses import replace

import numpy as np

from oddsmith.solver.engine.exact.bounds import scale_of
from oddsmith.solver.engine.exact.lookahead import look_ahead, stored_policy
from oddsmith.solver.engine.exact.savepoint import Savepoint
from oddsmith.solver.engine.exact.solution import Solution
from oddsmith.solver.engine.exact.solving import by_turn, kept_nodes, with_choices
from oddsmith.solver.engine.generator.exploration import whole_game
from oddsmith.solver.engine.model.codec import WIDE, WORD_BITS
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import Positions, states_of
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.dice import Die
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.language.rules.words import meant, scalar
from oddsmith.solver.runtime.accuracy import TOLERANCE
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.parsing import typed
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.first_layouts import LAYOUTS
from oddsmith.solver.store.items import Item

_STATES_TO_TRY = 1_000_000
_LATER_SETTINGS = {"skulduggery": ("banish_price", "banish_gain"), "microbin": ("first_rerolls",)}
_FIRST_FITS = {
    "halloween 1, network 1": "3847ef603d45accd",
    "microbin 1, network 1": "8fffa263dd5e1575",
    "saebel 1, network 1": "bdf1f9e3698058d5",
    "skulduggery 1, network 1": "34c65f4ce934c4c8",
}
"""Fits were at first known by hashes of their source text."""


def stored_as(game: DiceGame, settings: Values) -> Values:
    """Leave out each later setting that is at its default, so that earlier work is found."""
    later = _LATER_SETTINGS.get(game.name, ())
    idle = {name for name in later if settings[name] == game.settings.named(name).default}
    return {name: value for name, value in settings.items() if name not in idle}


def as_first_fit(item: Item) -> Item:
    """Return the item under which an earlier version kept the same fit, or else this one."""
    key, bracket, effort = item.fingerprint.partition("(")
    earlier, stored = _FIRST_FITS.get(key, key) + bracket + effort, item.header().get("fingerprint")
    # At first a hash of the settings stood in front, which the file's name has too.
    return (
        replace(item, fingerprint=stored) if stored and earlier in (stored, stored[16:]) else item
    )


def has_first_keys(model: Model, header: Header) -> bool:
    """Say whether a stored solution is of this built-in game, but with its first fields."""
    is_known = model.game.key == f"{model.game.name} 1" and model.game.name in LAYOUTS
    return is_known and "fingerprint" in header and "codec" not in header


def from_first_keys(model: Model, keys: Ints) -> Ints:
    """Turn the keys of a solution that `has_first_keys` into today's."""
    ranges_of, positions_of = LAYOUTS[model.game.name]
    fields, rest = {}, keys.copy()
    # The last number had the lowest bits.
    for name, (count, low, high) in reversed(ranges_of(model.configured).items()):
        fields[name], bits = np.empty((count, len(keys)), np.int32), (high - low).bit_length()
        for row in fields[name][::-1]:
            row[:] = low + rest % 2**bits
            rest >>= bits
    states = np.repeat(model.opening()[:, None], len(keys), axis=1)
    for holds, positions in positions_of(Positions(model, states.copy()), fields):
        states[:, holds] = states_of(positions)[:, holds]
    return model.codec.pack(model.canonical(np.ascontiguousarray(states.T))[0].T)


def needs_converting(header: Header) -> bool:
    """Say whether a stored solution has its values at the first version's checkpoints."""
    return "codec" not in header or header.get("is_migrated", False)


def converted(old: Solution) -> Solution | None:
    """Return a solution with its values at today's checkpoints, if they fit today's rules.

    Where tables share their turns, sweeping them again is far quicker than listing every state to
    read the old values, so those only serve as a check.
    """
    if found := by_turn(old.model, Savepoint()):
        found = replace(found, seconds=old.seconds)
    else:
        found = _at_todays_checkpoints(old)
    room = 2 * (old.anywhere.margin + found.anywhere.margin) * scale_of(old.opening.middle)
    return found if np.abs(found.opening.middle - old.opening.middle).max() <= room else None


def _at_todays_checkpoints(old: Solution) -> Solution:
    graph = whole_game(old.model)
    may_be_stored = graph.checkpoint | (graph.links.mover == CHANCE)
    may_be_stored[graph.roots] = False
    policy, kept = stored_policy(old, replace(graph, checkpoint=may_be_stored)), kept_nodes(graph)
    # What a seat could gain was stored for each checkpoint, and the most of it holds for all.
    gains = np.full(len(kept) - 1 if len(old.gains) else 0, old.gains.max(initial=0))
    found = replace(
        old,
        opening=policy.bounds[kept[:1]],
        keys=graph.keys[kept[1:]],
        bounds=policy.bounds[kept[1:]],
        gains=gains,
        override_keys=old.override_keys[:0],
        override_choice=old.override_choice[:0],
    )
    return with_choices(found, graph, kept[1:], policy.choice)


def first_word(word: str) -> str:
    """Return a word of a state as it stands in the key of a solution, which is as it first read."""
    value = meant(word)
    if isinstance(value, Die) and word != scalar(value):
        return str(word)
    return "none" if value is None else typed(getattr(value, "name", value))


def words_of_keys(header: Header, keys: Ints) -> Ints:
    """Return stored keys as the words of their states. At first a key had one bit more."""
    if keys.ndim == 2:
        return keys
    is_long = sum(run[-1] for run in header["codec"]) > WORD_BITS
    return np.array([keys % WIDE, keys // WIDE]) if is_long else keys[None]


def still_holds(solution: Solution) -> bool:
    """Say whether a solution that another version stored for a user's game fits today's program.

    Its key covers most of what the rules read, but not all. So each stored value, or a sample in a
    large game, is worked out again from those that follow it.
    """
    model, rows = solution.model, slice(None, None, solution.states // _STATES_TO_TRY + 1)
    roots = np.vstack([model.opening(), model.codec.unpack(solution.keys[rows]).T])
    graph, policy = look_ahead(solution, roots)
    stored = np.vstack([solution.opening.middle, solution.bounds[rows].middle])
    room = 4 * max(TOLERANCE, solution.anywhere.margin if solution.anywhere.is_proven else 0)
    doubts = np.append(0, solution.doubts[rows])[:, None] if len(solution.doubts) else 0
    missed = np.abs(policy.bounds[graph.roots].middle - stored)
    return bool((missed <= room * scale_of(stored) + 2 * doubts).all())
