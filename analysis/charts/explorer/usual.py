"""The views of a game that declares none, from the positions that come up in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np

from oddsmith.analysis.charts.cards.playing import decisions_met
from oddsmith.analysis.charts.cards.situations import drawn
from oddsmith.analysis.charts.cards.wording import capital
from oddsmith.analysis.charts.explorer.positions import fields_in
from oddsmith.solver.engine.model.positions import read_at
from oddsmith.solver.language.guide.views import Dial, View
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.play.words.notation import write_position

_NODES, _WRITTEN, _MOST_ROWS, _MOST_COLUMNS = 300_000, 20_000, 512, 42
_DEAR_TABLES = 100
_SAMPLED = (
    f"The rows, columns and controls have what came up in a sample of {_WRITTEN:,} positions."
)
_FEW_TABLES = f"Of the tables between turns, only the {_DEAR_TABLES} commonest have charts."
Item = tuple[str, int]
"""A field; and the seat, if it has a number for each, or else -1."""


def usual_views(mdp: Decisions, is_whole: bool) -> list[View]:
    """Make views for a game whose guide has none.

    Unless the graph `is_whole`, valuing a table is slow, so each grid keeps to one table.
    """
    model, graph = mdp.model, mdp.graph
    nodes, often = decisions_met(graph, mdp.occupancy, _NODES)
    # The root gives rarer positions a share too.
    some, boost = drawn(np.sqrt(often), _WRITTEN)
    dear = () if is_whole else [*fields_in(write_position(model, model.opening()))]
    is_sampled = not is_whole or len(some) < int(np.count_nonzero(graph.is_decision))
    states, views = graph.states(nodes[some]), []
    for decision in kinds_of_choice(model) if len(some) else ():
        met: dict[tuple[Item, ...], Counter[tuple[str, ...]]] = defaultdict(Counter)
        for place in np.flatnonzero(read_at(model, decision.select, states)).tolist():
            items = dict(
                _items(write_position(model, states[:, place].copy()), model.seats_at_table)
            )
            met[*items][*items.values()] += often[some[place]] * boost[place]
        for number, (names, positions) in enumerate(sorted(met.items()), 1):
            views.append(
                _view(
                    capital(decision.name) + (f" ({number})" if len(met) > 1 else ""),
                    names,
                    positions,
                    dear,
                    [_SAMPLED] * is_sampled + [_FEW_TABLES] * bool(dear),
                )
            )
    return views


def _items(position: str, seats: int) -> Iterator[tuple[Item, str]]:
    for name, value in fields_in(position).items():
        numbers = value.split(",")
        is_score = "score" in name and len(numbers) == seats > 1
        yield from (
            (((name, n), one) for n, one in enumerate(numbers))
            if is_score
            else [((name, -1), value)]
        )


def _in_order(value: str) -> list[tuple[int, str]]:
    parts = re.split("[,/]", value)
    return [(int(one), "") if re.fullmatch(r"-?\d+", one) else (0, one) for one in parts]


def _at_common_tables(
    met: Counter[tuple[str, ...]], is_table: list[bool]
) -> Counter[tuple[str, ...]]:
    tables = Counter[tuple[str, ...]]()
    for position, often in met.items():
        tables[*compress(position, is_table)] += often
    common = dict(tables.most_common(_DEAR_TABLES))
    return Counter(
        {one: often for one, often in met.items() if (*compress(one, is_table),) in common}
    )


def _view(
    title: str,
    names: tuple[Item, ...],
    met: Counter[tuple[str, ...]],
    dear: Sequence[str],
    notes: list[str],
) -> View:
    met = _at_common_tables(met, [name in dear for name, _ in names]) if dear else met
    values = [sorted({*column}, key=_in_order) for column in zip(*met, strict=True)]
    varying = [n for n, own in enumerate(values) if len(own) > 1]
    is_first = ("seat", -1) not in (names[n] for n in varying)

    def merit(n: int) -> tuple[bool, bool, int]:
        """Scores vary whatever else does, so they leave the fewest cells empty."""
        return names[n][1] in (0, 1), len(values[n]) > 2, -n if names[n][1] >= 0 else len(values[n])

    ranked = sorted(
        (n for n in varying if names[n][0] not in ("seat", *dear)), key=merit, reverse=True
    )
    rows = next((n for n in ranked if len(values[n]) <= _MOST_ROWS), None)
    columns = next((n for n in ranked if n != rows and len(values[n]) <= _MOST_ROWS), None)
    dials = sorted(
        {*varying} - {rows, columns}, key=lambda n: (names[n][0] != "seat", len(values[n]), n)
    )
    by_setting, commonest = Counter[tuple[int, ...]](), met.most_common(1)[0][0]
    places = [{value: place for place, value in enumerate(own)} for own in values]
    for items, often in met.items():
        by_setting[*(places[n][items[n]] for n in dials)] += often

    def dial(n: int | None, most: int = 0) -> Dial:
        if n is None:
            return Dial("", [""])
        own = values[n][:: -(-len(values[n]) // most)] if most else values[n]
        words = [one.replace(",", ", ").replace("_", " ").replace("-", "−") for one in own]
        words = ["none" if one == "−" else one for one in words]
        return Dial(
            _label(*names[n], is_first),
            own,
            words,
            own.index(commonest[n]) if commonest[n] in own else 0,
        )

    def position(*given: str, is_sure: bool = False) -> str | None:
        own = dict(enumerate(commonest)) | dict(zip([*dials, rows, columns], given, strict=True))
        items = tuple(own[place] for place in range(len(names)))
        return None if is_sure and items not in met else _typed(names, items)

    if is_first and names[0][0] == "seat" and any(seat > 0 for _, seat in names):
        notes.append("You are seat 1.")
    if columns is not None and len(values[columns]) > _MOST_COLUMNS:
        notes.append("Values between those of the columns are left out.")
    return View(
        title,
        " ".join(notes),
        [*map(dial, dials)],
        dial(rows),
        dial(columns, _MOST_COLUMNS),
        position,
        is_separable=True,
        safely=partial(position, is_sure=True),
        settings=[setting for setting, _ in by_setting.most_common()],
    )


def _label(name: str, seat: int, is_first: bool) -> str:
    words = name.replace("_", " ")
    if seat < 0:
        return "Whose turn" if name == "seat" else capital(words)
    return f"Your {words}" if is_first and not seat else f"Seat {seat + 1}'s {words}"


def _typed(names: tuple[Item, ...], items: tuple[str, ...]) -> str:
    fields = defaultdict(list)
    for (name, _), item in zip(names, items, strict=True):
        fields[name].append(item)
    return " ".join(f"{name}={','.join(own)}" for name, own in fields.items())
