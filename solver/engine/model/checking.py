"""Checking a new program against CPython, before it gives any answer.

Every move of a small game is played both ways. So are seeded games of a large one, and a turn
through each block of its code that many more seeded games can reach.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.lockstep import Differs, Fails, Lockstep, Script
from oddsmith.solver.engine.model.positions import rules_at
from oddsmith.solver.engine.model.running import Faulted
from oddsmith.solver.engine.model.symmetry import check_symmetry
from oddsmith.solver.language.compiler.declared import PAUSE
from oddsmith.solver.language.compiler.ir import Limit
from oddsmith.solver.language.machine.lessons import Learned
from oddsmith.solver.language.machine.program import ENDLESS_LOOP, MOVE_BITS
from oddsmith.solver.language.replayer.guards import GUARD, RanOn
from oddsmith.solver.language.rules.base import Answers
from oddsmith.solver.language.rules.dice import Die, Roll
from oddsmith.solver.language.rules.moves import FIRST_FIELD, NOBODY
from oddsmith.solver.language.rules.playtest import require_ranges, set_up, take_turn
from oddsmith.solver.language.tracebacks import site_of
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import GameFault
from oddsmith.solver.runtime.jit.compiling import stopwatch

SMALL = 5000
"""The moves up to which a game is checked whole."""
_SEEDED_MOVES, _REPLAYED_MOVES, _TRIES = 600, 3000, 3000
_GAMES, _STEPS, _MOVES_SEARCHED = 128, 300, 1_000_000
_PATIENCE = 2.0
"""In seconds. Only rules with very long loops take so long."""
_DIFFERS = (
    "from here on the compiled rules do not do just what Python does: write it more plainly, or "
    "leave it"
)
Turn = tuple[Ints, Script]


def check_program(model: Any, with_marks: Callable[[], Any] | None) -> None:
    """Raise `Learned` if a model's program is found to differ from CPython.

    `with_marks` makes a model that notes the blocks that it runs. A fault that Python has too ends
    the check, and is left for a solve to explain.
    """
    both, replay = Lockstep(model), model.program.replay
    start = model.before_setup()
    try:
        with GUARD, model.unexplained():
            if not replay and _is_small(model, start):
                _play_all(both, start)
            else:
                _play(both, _to_each_block(with_marks(), start) if with_marks else ())
                _play_games(both, start)
    except (Differs, RanOn) as error:
        turn = model.declared.method("turn").value.__code__
        site = getattr(error, "site", None)
        site = site if site and site.line else site_of(turn.co_filename, turn.co_firstlineno)
        if not replay:
            raise Learned(declined=((site, _DIFFERS),)) from None
        if replay.replayer.run.has_sorted and isinstance(error, Differs):
            # Another run of CPython could go through that set in the replayer's order.
            return
        if replay.replayer.lessons.merges:
            raise Learned(merges=False) from None
        raise GameFault(
            f"{site}: from here on the rules do not do the same each time: leave chance to "
            "self.roll, and put sorted(...) round any set of words whose order matters"
        ) from None
    except Fails as fails:
        if not replay and fails.fault and not _is_pythons_too(both, fails.fault[1]):
            raise Learned(
                declined=((fails.fault[0], fails.fault[1].replace("{}", "...")),)
            ) from None
        return
    if model.program.is_symmetry_found:
        check_symmetry(model, np.array([one.state for one in both.known.values()]))


def _is_small(model: Any, start: Ints) -> bool:
    seen, states, moves = {start.tobytes()}, start[None], 0
    while len(states):
        try:
            if (moves := moves + model.expand(states, room=0).counts.sum()) > SMALL:
                return False
        except Faulted:
            return True
        after = model.expand(states).after
        after[:, :FIRST_FIELD] = 0
        new = {row.tobytes(): row for row in after}
        states = np.array([row for name, row in new.items() if name not in seen])
        seen.update(new)
    return True


def _play_all(both: Lockstep, start: Ints) -> None:
    """Each turn goes on at random to its end, so a state is also tried with other pasts."""
    waiting, seen = deque[Turn]([(start, ())]), {start.tobytes()}

    def turns() -> Iterator[Turn]:
        while waiting:
            yield (turn := waiting.popleft())
            made = [place for _, place in both.path]
            for step, (at, taken) in enumerate(both.path):
                if (name := at.state.tobytes()) not in seen:
                    seen.add(name)
                    others = (place for place in range(len(at.after)) if place != taken)
                    waiting.extend((turn[0], (*made[:step], place)) for place in others)
            if both.state[PAUSE] == 0 and both.state.tobytes() not in seen:
                seen.add(both.state.tobytes())
                waiting.append((both.state, ()))

    _play(both, turns())


def _play_games(both: Lockstep, start: Ints) -> None:
    def turns() -> Iterator[Turn]:
        state, moves, replay = start, 0, both.model.program.replay
        most = replay and replay.replayer.moves + _REPLAYED_MOVES
        while moves < _SEEDED_MOVES and not (replay and replay.replayer.moves > most):
            yield state, ()
            state, moves = start if both.state[PAUSE] else both.state, moves + 1 + len(both.path)

    _play(both, turns())


def _play(both: Lockstep, turns: Any) -> None:
    spent = stopwatch()
    for start, script in turns:
        GUARD.moves += 1
        both.play_turn(start, script)
        if spent() > _PATIENCE:
            return


def _to_each_block(marked: Any, start: Ints) -> Sequence[Turn]:
    """Play many games by the compiled rules alone. Return a turn for each block that they reach."""
    marks, chance = marked.running.memory[marked.program.marks :], np.random.default_rng(0)
    states, starts = (np.tile(start, (_GAMES, 1)) for _ in range(2))
    places, begun = np.full((_STEPS, _GAMES), -1), np.zeros(_GAMES, np.int64)
    is_reached, found, moves = np.zeros(len(marks), np.bool_), dict[Any, Turn](), 0
    boldness, room = np.resize([0, 0.5, 0.9], _GAMES), _GAMES

    def note(game: int, step: int, last: Sequence[int]) -> None:
        script = (
            *(place for place in places[begun[game] : step, game].tolist() if place >= 0),
            *last,
        )
        found[game, step, script] = starts[game].copy(), script

    for step in range(_STEPS):
        try:
            with marked.unexplained():
                listed = marked.expand(states, room)
        except Faulted:
            for game in range(_GAMES):
                note(game, step, ())
            break
        for mark in {*marks[(marks != 0) & ~is_reached].tolist()}:
            game = ((mark >> MOVE_BITS) - states.ctypes.data) // states.strides[0]
            if listed.counts[game]:
                note(game, step, [mark % 2**MOVE_BITS] * int(listed.counts[game] > 1))
        is_reached |= marks != 0
        room = max(room, len(listed.after))
        if (moves := moves + len(listed.after)) > _MOVES_SEARCHED:
            break
        place = (chance.random(_GAMES) * listed.counts).astype(np.int64)
        place = np.where(
            (listed.movers >= 0) & (chance.random(_GAMES) < boldness), listed.counts - 1, place
        )
        places[step], goes_on = np.where(listed.counts > 1, place, -1), listed.movers != NOBODY
        states[goes_on] = listed.after[(listed.counts.cumsum() - listed.counts + place)[goes_on]]
        states[~goes_on] = start
        # The turn that ends a game is the one that tries its payoffs.
        for game in np.flatnonzero(states[:, PAUSE] == 1)[: len(found) < _GAMES]:
            note(game, step + 1, ())
        begins = (states[:, PAUSE] == 0) | ~goes_on
        starts[begins], begun[begins] = states[begins], step + 1
    return [*found.values()]


class _Following(Answers):
    """This gives the answers that were taken in a turn, and after them any at random."""

    def __init__(self, taken: Sequence[Any], seed: int) -> None:
        super().__init__(seed=seed)
        self._taken = deque(taken)

    def pick(self, options: Sequence[Any], by: int | None, weights: Any = None) -> Any:
        return self._taken.popleft() if self._taken else super().pick(options, by)

    def throw(self, die: Die, count: int) -> Roll:
        return self._taken.popleft() if self._taken else super().throw(die, count)


def _is_pythons_too(both: Lockstep, cause: str) -> bool:
    """Say whether CPython meets a fault where the compiled rules have just met one."""
    if isinstance(cause, Limit) or cause == ENDLESS_LOOP:
        return cause == ENDLESS_LOOP
    model, spent = both.model, stopwatch()
    with GUARD:
        for seed in range(_TRIES):
            rules = rules_at(model, both.start)
            rules._answers = _Following(both.taken, seed)
            try:
                (set_up if both.start[PAUSE] else take_turn)(rules, model.seats_at_table)
                require_ranges(rules, model.declared.fields.values())
            except (Exception, SystemExit, RanOn):
                return True
            if spent() > _PATIENCE / 4:
                break
    return False
