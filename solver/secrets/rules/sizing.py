"""Refusing a turn with secrets that is far too large, long before it has all been read.

Two ways of playing it are followed side by side, which differ only in secrets. For as long as their
states differ and look the same from outside, each line of play is one more to tell apart.
"""

from collections.abc import Iterator

from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.replayer.stops import OPENING
from oddsmith.solver.language.rules.base import Rules
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.memory import shortfall
from oddsmith.solver.runtime.recursion import deep_recursion
from oddsmith.solver.secrets.rules.moves import view_of
from oddsmith.solver.secrets.rules.reading import Reader

LONGEST_TURN = 200
SMALLER = "choose smaller numbers, or offer fewer options"
_MOST_MOVES, _MOST_RUNS = 30_000, 300_000
_BYTES_AT_LEAST = 4
"""This is for each option that a seat can tell apart. A solve takes thrice that, or more."""


def size_up(name: str, reader: Reader, table: int) -> None:
    """Refuse the turn from a table, if even a part of it would not fit."""
    with deep_recursion():
        *options, runs = _Sizing(name, reader).options(table, table, 0, 0)
    if runs > _MOST_RUNS:
        raise TooLarge(
            f"while a secret is kept, the open rolls of a turn of {name} can fall in over "
            f"{_MOST_RUNS:,} ways: show the secret before them, or roll less often"
        )
    if words := shortfall((count := sum(options)) * _BYTES_AT_LEAST):
        raise TooLarge(
            f"a turn of {name} has about {count:.0e} options that a player can tell apart, which "
            f"take at least {words}: {SMALLER}"
        )


class _Sizing:
    def __init__(self, name: str, reader: Reader) -> None:
        self._name, self._reader, self._most_moves = name, reader, reader.moves + _MOST_MOVES
        self._known: dict[tuple[int, int], list[float]] = {}
        kind = type(reader.declared.rules)
        self._has_showdown = "showdown" in reader.around.names and kind.showdown is Rules.showdown

    def _is_dark(self, state: int, twin: int) -> bool:
        """No state holds the dice of a showdown, so such a turn is dark throughout."""
        return state != twin or self._has_showdown

    def options(self, state: int, twin: int, depth: int, choices: int) -> list[float]:
        """Count each seat's options from a state on, and then the runs of open rolls.

        A secret is kept while the `twin` differs from the state.
        """
        if choices > LONGEST_TURN:
            raise TooLarge(
                f"while a secret is kept, a turn of {self._name} can run to over {LONGEST_TURN} "
                f"choices in a row: {SMALLER}"
            )
        reader = self._reader
        is_unread = state not in reader.listed and reader.moves > self._most_moves
        is_over = depth > 0 and reader.cells[state][PAUSE] <= OPENING
        if is_unread or is_over or depth - choices > LONGEST_TURN:
            return [0, 0, 1]
        if (state, twin) not in self._known:
            self._known[state, twin] = [0, 0, 1]
            self._known[state, twin] = self._counted(state, twin, depth, choices)
        return self._known[state, twin]

    def _counted(self, state: int, twin: int, depth: int, choices: int) -> list[float]:
        pause, targets, _ = self._reader.moves_of(state)
        run = self._is_dark(state, twin) * (pause.mover != CHANCE) * (choices + 1)
        pairs = [*self._onward(state, twin)]
        each = [self.options(*pair, depth + 1, run) for pair in pairs]
        if pause.seen_by is not None:
            is_kept = self._is_dark(*pairs[0])
            times = [len(targets) if is_kept and seat in pause.seen_by else 1 for seat in range(3)]
            found = [own * many for own, many in zip(each[0], times, strict=True)]
        else:
            # Lines of play whose secrets are over may meet again, and are then solved once.
            dark = [own for own, pair in zip(each, pairs, strict=True) if self._is_dark(*pair)]
            found = [max(sum(n[seat] for n in dark), *(n[seat] for n in each)) for seat in range(3)]
            # Choices that lead to the same states share a node, and so do the rolls of a showdown.
            if pause.mover != CHANCE or len({*targets}) == 1:
                found[2] = max(own[2] for own in each)
        if pause.mover >= 0:
            found[pause.mover] += len(targets)
        return found

    def _onward(self, state: int, twin: int) -> Iterator[tuple[int, int]]:
        """Yield the two states after each open move, or after the first and last secret one."""
        pause, targets, _ = self._reader.moves_of(state)
        others = self._reader.moves_of(twin)[1]
        if pause.seen_by is None:
            moves = [(move, move) for move in range(len(targets))]
        else:
            moves = [(0, len(others) - 1)]
        for own, other in moves:
            is_alike = other < len(others) and self._seen(state, own) == self._seen(twin, other)
            yield targets[own], others[other] if is_alike else targets[own]

    def _seen(self, state: int, move: int) -> object:
        """Return what both seats see of a move, and of where it leads."""
        pause, targets, effects = self._reader.moves_of(state)
        if self._reader.cells[targets[move]][PAUSE] <= OPENING:
            return targets[move]
        after = self._reader.moves_of(targets[move])[0]
        return view_of(pause, move, effects[move]).public, after.place, after.mover
