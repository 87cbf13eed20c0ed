"""The file formats of other tools, written a piece at a time."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from oddsmith.analysis.exports.process import Process
from oddsmith.analysis.secrets.exports import Node
from oddsmith.reports.output.encodings import csv_of
from oddsmith.solver.language.rules.moves import CHANCE, NOBODY
from oddsmith.solver.runtime.progress import report

_PIECE = 2**16


def as_csv(tables: Iterable[pd.DataFrame], notes: Sequence[str]) -> Iterator[bytes]:
    """Yield tables as one CSV file.

    The first row carries any notes, which would be most of the file if every row did.
    """
    for number, table in enumerate(tables):
        if notes:
            table = table.assign(note=[" ".join(notes) * (number == 0), *[""] * (len(table) - 1)])
        content = csv_of(table)
        yield content.partition(b"\n")[2] if number else content


def as_efg(nodes: Iterable[Node], title: str, players: int) -> Iterator[bytes]:
    """Yield a game in Gambit's extensive form.

    Information sets are numbered for each player, as are outcomes. Each roll has a set of its own,
    and Gambit wants no two sets to have the same label.
    """
    sets: list[dict[object, tuple[int, str]]] = [{} for _ in range(players)]
    rolls, times, outcomes = itertools.count(1), Counter[tuple[int, str]](), dict[str, int]()
    seats = " ".join(f'"Seat {seat + 1}"' for seat in range(players))
    yield f'EFG 2 R {_quoted(title)} {{ {seats} }}\n""\n\n'.encode()
    for mover, knows, moves, results, information in nodes:
        if mover == NOBODY:
            paid = " ".join(np.format_float_positional(one + 0.0, trim="-") for one in results)
            yield f't "" {outcomes.setdefault(paid, len(outcomes) + 1)} "" {{ {paid} }}\n'.encode()
            continue
        if mover == CHANCE:
            start, label = 'c ""', f"{knows} {(number := next(rolls))}"
        else:
            if information not in sets[mover]:
                times[mover, knows] += 1
                twin = f" no. {times[mover, knows]}" * (times[mover, knows] > 1)
                sets[mover][information] = len(sets[mover]) + 1, knows + twin
            start, (number, label) = f'p "" {mover + 1}', sets[mover][information]
        listed = " ".join(f"{_quoted(name)} {chance or ''}".rstrip() for name, chance in moves)
        yield f"{start} {number} {_quoted(label)} {{ {listed} }} 0\n".encode()


def _quoted(text: str) -> str:
    """Not every reader takes an escaped quote, so there is none within."""
    return '"' + re.sub(r"\s", " ", text).replace('"', "'").replace("\\", "/") + '"'


def as_drn(process: Process, about: Sequence[str], is_count: bool) -> Iterator[bytes]:
    """Yield a decision process in Storm's explicit format."""
    matrix, end = process.transitions, process.transitions.shape[1] - 1
    rewards, value = (
        (-process.rewards + 0.0, -process.value) if is_count else (process.rewards, process.value)
    )
    # A total is right also where play may never end, but Storm takes none of negative rewards.
    total = '[F "end"]' if is_count or rewards.min() < 0 else "[C]"
    query = f"R{'min' if is_count else 'max'}=? {total}"
    lines = [*about, *process.notes, f"{query} gives {value!r}: {process.accuracy}"]
    yield "".join(f"// {line}\n" for line in lines).encode()
    yield f"@type: MDP\n@parameters\n\n@reward_models\nvalue\n@nr_states\n{end + 1}\n".encode()
    yield f"@nr_choices\n{matrix.shape[0]}\n@model\n".encode()
    names = [re.sub(r"[\s\[\]]+", "_", name) for name in process.names]
    tags = {process.start: " init", end: " end"}
    for low in range(0, matrix.shape[0], _PIECE):
        report("Writing", low, matrix.shape[0])
        some, lines = slice(low, low + _PIECE), []
        piece = matrix[some]
        edges = [
            f"\t\t{n} : {p!r}\n"
            for n, p in zip(piece.indices.tolist(), piece.data.tolist(), strict=True)
        ]
        choices = process.states[some], process.actions[some], process.labels[some], rewards[some]
        columns = [one.tolist() for one in (*choices, piece.indptr[:-1], piece.indptr[1:])]
        for state, action, label, reward, start, stop in zip(*columns, strict=True):
            if action == 0:
                lines.append(f"state {state}{tags.get(state, '')}\n")
            lines += [f"\taction {names[label]} [{reward!r}]\n", *edges[start:stop]]
        yield "".join(lines).encode()
