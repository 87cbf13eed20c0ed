"""The ways to a state, for saying how play comes to a fault."""

from collections.abc import Iterator
from textwrap import shorten
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import written_fields
from oddsmith.solver.engine.model.running import Faulted
from oddsmith.solver.language.compiler.declared import CHOICE, PAUSE
from oddsmith.solver.language.machine import program
from oddsmith.solver.language.rules.moves import FIRST_FIELD, LABEL
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import Explained

_MOST_STATES, _LONGEST_TRAIL = 50_000, 12
Trail = list[tuple[Ints, int]]
"""States, each with the label of the move that is made there."""


def _layers(model: Any, start: Ints, one_turn: bool) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Breadth first: new states, the rows of the last layer that they come from, and the labels."""
    seen, states = {start.tobytes()}, start[None].copy()
    for _ in range(_MOST_STATES // 20):
        if len(states) == 0 or len(seen) >= _MOST_STATES:
            return
        after, owner = moves_that_work(model, states)
        labels, after[:, :FIRST_FIELD] = after[:, LABEL].copy(), 0
        rows = []
        for row, state in enumerate(after):
            if (name := state.tobytes()) not in seen and not (one_turn and state[PAUSE] < 2):
                seen.add(name)
                rows.append(row)
        states = after[rows]
        yield states, owner[rows], labels[rows]


def moves_that_work(model: Any, states: Ints) -> tuple[Ints, Ints]:
    """Return the moves of those states where the rules meet no fault, and the row of each."""
    try:
        with model.unexplained():
            found = model.expand(states)
    except Faulted:
        if len(states) == 1:
            return states[:0].copy(), np.empty(0, np.int64)
        half = len(states) // 2
        (first, own), (second, other) = (
            moves_that_work(model, some) for some in (states[:half], states[half:])
        )
        return np.vstack([first, second]), np.append(own, other + half)
    return found.after, found.owner


def _trail(model: Any, start: Ints, goal: Ints, one_turn: bool) -> Trail | None:
    layers, wanted = (
        [(start[None], np.zeros(1, np.int64), np.zeros(1, np.int64))],
        model.canonical(goal[None])[0],
    )
    following: Iterator[Any] = _layers(model, start, one_turn)
    while not len(
        rows := np.flatnonzero((model.canonical(layers[-1][0])[0] == wanted).all(axis=1))
    ):
        if (layer := next(following, None)) is None:
            return None
        layers.append(layer)
    trail, row = [(layers[-1][0][rows[0]], 0)], rows[0]
    for (states, _, _), (_, owners, labels) in zip(layers[-2::-1], layers[:0:-1], strict=True):
        trail.insert(0, (states[owners[row]], int(labels[row])))
        row = owners[row]
    return trail


def in_words(model: Any, state: Ints, label: int) -> str:
    """As in a record."""
    if model.chance_at(state):
        faces = model.faces_of(state, label)
        return f"({' '.join(map(str, faces))})" if faces else ""
    return model.actions[label].name if model.stop_at(state).kind == CHOICE else ""


def move_in_words(model: Any, state: Ints, label: int) -> str:
    """Name a move and its line, for a message about a fault."""
    kind, line = model.chance_at(state) or "option", model.stop_at(state).site.line
    return f"the {kind} {in_words(model, state, label)} in line {line}"


def explained(model: Any) -> Explained:
    """Return the fault that the program's memory describes."""
    memory = model.running.memory
    state, (cause, shown, has_moved, move) = (
        memory[program.STATE :].view(np.int32)[: model.width].copy(),
        memory[program.CAUSE : program.STATE].tolist(),
    )
    state[:FIRST_FIELD] = memory[program.CLAIMED] = 0
    site, words = model.program.faults[cause]
    what, _, fix = words.replace("{}", model.program.symbols.get(shown, str(shown))).rpartition(
        ": "
    )
    turn = state.copy()
    turn[PAUSE], turn[model.declared.end :] = 0, 0
    try:
        with model.unexplained():
            trail = (
                _trail(model, model.opening(), state, False)
                or _trail(model, turn, state, True)
                or []
            )
    except Faulted:
        trail = []
    # The last state is the fault's own, as it comes up in that play.
    trail, state = trail[:-1], trail[-1][0] if trail and not has_moved else state
    moves = [
        (own, words)
        for own, label in [*trail, *([(state, move)] if has_moved else [])]
        if (words := in_words(model, own, label))
    ]
    how = ""
    if moves:
        first = moves[-_LONGEST_TRAIL:][0][0]
        is_whole = (
            trail and len(moves) <= _LONGEST_TRAIL and np.array_equal(trail[0][0], model.opening())
        )
        since = (
            "from the opening"
            if is_whole
            else f'from "{written_fields(model, first)}"'
            if moves[1:]
            else "with"
        )
        how = f", {since} by {' '.join(words for _, words in moves[-_LONGEST_TRAIL:])}".replace(
            "with by", "with"
        )
    return Explained(
        f"{site}: {what}, in '{shorten(site.text, 80)}', "
        f'at "{written_fields(model, state)}"{how}: '
        f"{fix}"
    )
