"""Odds as text for the terminal."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from oddsmith.analysis.results.answers import (
    AS_PLAYED,
    CHANCE,
    GOING_FOR_IT,
    SPANS,
    Answer,
    Odds,
    Question,
    quantile,
)
from oddsmith.reports.output import numbers
from oddsmith.reports.terminal.console import print_line, print_table
from oddsmith.reports.terminal.frame import Manner, heading, written
from oddsmith.solver.play.strategies.players import APPROXIMATE, OPTIMAL
from oddsmith.solver.runtime.accuracy import Accuracy

_MOST_VALUES, _BANDS, _LONGEST_BAR, _LONGEST_FRACTION = 40, 20, 12, 19
_MOST_COLUMNS, _BRIEFLY, _A_LONG_SHOT = 3, 3, 0.25
_TAILS = 1e-6, 1e-3
"""Of a short distribution, and of a long one."""

Answers = Mapping[str, Answer]
Figure = Callable[[Answer], str]


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    numbers: Iterable[int] = ()


def odds(result: Odds, manner: Manner) -> None:
    """Print the answers to an odds question."""
    heading(result, lead(result), manner)
    for line in premises(result):
        print_line(line)
    for place, (header, rows, columns) in enumerate(tables(result, not manner.is_verbose)):
        print_table(header, rows, set(columns), is_first=place == 0)
    print_line(f"Accuracy: {result.accuracy}.")
    written(result.files, result.notes)


def lead(result: Odds) -> str:
    """Say the main answer in a line, with what going for it would make of that."""
    summaries = (name for name in result.answers if "=" not in name)
    name = result.asked or next(summaries, None) or max(result.answers, key=result.__getitem__)
    one = result.answers[name]

    def figure(own: Answer) -> str:
        is_mean = name == "mean" or name.endswith("-mean")
        return numbers.figure(own, result.accuracy, True) + " on average" * is_mean

    one_in = _one_in(one, result.accuracy)
    words = figure(one) + f" ({one_in})" * (one_in[:1].isdecimal() and one.value < _A_LONG_SHOT)
    if is_after_a_move := result.move and not result.is_move_assumed:
        moves = [*result.after.items()][:_MOST_COLUMNS]
        words = ", ".join(f"{figure(own[name])} after {move}" for move, own in moves if name in own)
    about = one.meaning or name.removeprefix("answer=")
    event, _, span = name.rpartition("-")
    spans = {when: result.answers.get(f"{event}-{own}") for own, when in SPANS.items()}
    if span in SPANS and sum(map(bool, spans.values())) > 1 and not is_after_a_move:
        words = ", ".join(f"{figure(own)} {when}" for when, own in spans.items() if own)
        about = about.removesuffix(f" {SPANS[span]}")
    words += f": {about}."
    if bold := result.after.get(GOING_FOR_IT):
        goal = next(n for n in (name, *bold) if n in result.answers and bold[n].value > result[n])
        words += f" Going for it, {figure(bold[goal])}{f' for {goal}' * (goal != name)}."
    return words


def premises(result: Odds) -> Iterator[str]:
    """Yield the sentences that say what an answer assumes."""
    is_best = set(result.strategies) <= {OPTIMAL, APPROXIMATE}
    if not is_best:
        yield numbers.by_seat(result.strategies)
    if result.move and result.is_move_assumed:
        play = result.accuracy.worded("best play") if is_best else "the strategy"
        yield f"This assumes the move {result.move}, as {play} has it."
    elif result.move and len(result.after) == 1:
        yield f"After {result.move}."


def tables(result: Odds, is_brief: bool) -> Iterator[Table]:
    """Yield the tables of an answer, each with its header and its columns of numbers."""

    def figure(one: Answer) -> str:
        return numbers.figure(one, result.accuracy, is_brief)

    several = result.after if len(result.after) > 1 else {}
    if rows := [name for name in result.answers if "=" not in name]:
        yield _side_by_side(result, rows, figure) if several else _figures(result, rows, figure)
    if result.distribution is not None:
        yield _values(result, several or {"": result.answers}, figure, is_brief)
    if result.cases:
        rows = rows[:_MOST_COLUMNS]
        cells = [[label, *_cells(one, rows, figure)] for label, one in result.cases.items()]
        yield Table(["if", *rows], cells, range(1, 1 + len(rows)))


def _cells(answers: Answers, names: Iterable[str], figure: Figure) -> list[str]:
    return [figure(answers[n]) if n in answers else "" for n in names]


def _without_blanks(header: list[str], rows: list[list[str]], columns: Iterable[int]) -> Table:
    kept = [place for place in range(len(header)) if any(row[place] for row in rows)]
    right = [kept.index(place) for place in columns if place in kept]
    return Table([header[n] for n in kept], [[row[n] for n in kept] for row in rows], right)


def _fraction(one: Answer) -> str:
    fraction = one.fraction or ""
    return fraction if len(fraction) <= _LONGEST_FRACTION and not one.value.is_integer() else ""


def _one_in(one: Answer, accuracy: Accuracy) -> str:
    error = 0 if one.fraction else one.error or numbers.accuracy_of(one, accuracy).margin
    return numbers.one_in(one.value, error) if one.unit == CHANCE else ""


def _figures(result: Odds, names: list[str], figure: Figure) -> Table:
    accuracy, own = result.accuracy, ((name, result.answers[name]) for name in names)
    rows = [
        [name, figure(one), _one_in(one, accuracy), _fraction(one), one.meaning]
        for name, one in own
    ]
    return _without_blanks(["question", "answer", "", "exactly", ""], rows, [1])


def _side_by_side(result: Odds, names: list[str], figure: Figure) -> Table:
    columns = {action: _cells(one, names, figure) for action, one in result.after.items()}
    if len(columns) > _MOST_COLUMNS + 1 and len(names) <= _MOST_COLUMNS + 1:
        rows = [[action, *cells] for action, cells in columns.items()]
        return Table(["after", *names], rows, range(1, 1 + len(names)))
    meanings = [result.answers[name].meaning for name in names]
    rows = [[*row] for row in zip(names, *columns.values(), meanings, strict=True)]
    header = ["question", *map(_title, columns), ""]
    return Table(header, rows, range(1, 1 + len(columns)))


def _title(action: str) -> str:
    return action if action in (AS_PLAYED, GOING_FOR_IT) else f"after {action}"


def _values(
    result: Odds, by_action: Mapping[str, Answers], figure: Figure, is_brief: bool
) -> Table:
    name, columns = _by_value(result, by_action)
    accuracy, (first, *others) = result.accuracy, columns.values()

    def briefly(chance: float | None) -> str:
        places = numbers.places_at_a_glance(chance or 0, CHANCE) if is_brief else _BRIEFLY
        return "" if chance is None else numbers.amount(chance, CHANCE, accuracy, places)

    if others:
        shown = 3 if len(columns) == 2 else 2 if len(columns) <= _MOST_COLUMNS + 1 else 1
        titles = ((_title(action), "at least", "at most")[:shown] for action in columns)
        header, rows = [name, *itertools.chain(*titles)], []
        for label in first:
            own = (answers[label] for answers in columns.values())
            cells = ((one.value, one.at_least, one.at_most)[:shown] for one in own)
            rows.append([label, *map(briefly, itertools.chain(*cells))])
        return _without_blanks(header, rows, range(len(header)))
    likeliest = max(one.value for one in first.values())
    rows = [
        [
            label,
            figure(one),
            briefly(one.at_least),
            briefly(one.at_most),
            _fraction(one),
            _one_in(one, accuracy)
            if result.asked
            else "█" * round(_LONGEST_BAR * one.value / likeliest),
        ]
        for label, one in first.items()
    ]
    return _without_blanks([name, "chance", "at least", "at most", "exactly", ""], rows, range(4))


def _by_value(
    result: Odds, by_action: Mapping[str, Answers]
) -> tuple[str, dict[str, dict[str, Answer]]]:
    """The same rows for each action. A long distribution comes in bands."""
    keys = dict.fromkeys(key for one in by_action.values() for key in one if "=" in key)
    name, is_ordered = next(iter(keys)).partition("=")[0], "median" in "".join(result.answers)
    values = [key.partition("=")[2] for key in keys]
    bands = [[value] for value in (sorted(values, key=float) if is_ordered else values)]
    chances = {
        value: sum(one[key].value for one in by_action.values() if key in one) / len(by_action)
        for key, value in zip(keys, values, strict=True)
    }
    is_long, has_fractions = (
        len(bands) > _MOST_VALUES,
        any(one.fraction for key, one in result.answers.items() if key in keys),
    )
    if is_ordered and not result.asked and (is_long or not has_fractions):
        bands = _in_bands(chances, _TAILS[is_long])
    elif is_long and not result.asked:
        bands = _likeliest(chances)
    columns = {}
    for action, answers in by_action.items():
        rows, below = {}, 0.0
        for band in bands:
            own = [answers[key] for value in band if (key := f"{name}={value}") in answers]
            chance = sum(one.value for one in own)
            one = own[0] if len(own) == 1 else Answer(chance, None, CHANCE, "")
            if is_ordered and len(own) != 1:
                one = replace(one, at_least=max(0, 1 - below), at_most=min(1, below + chance))
            label = f"{band[0]} to {band[-1]}" if is_ordered else "others"
            rows[label if band[1:] else band[0]], below = one, below + chance
        asked = result.asked.partition("=")[2]
        columns[action] = {asked: rows[asked]} if asked else rows
    return "value" if name == "answer" else name, columns


def _likeliest(chances: dict[str, float]) -> list[list[str]]:
    order = sorted(chances, key=lambda value: -chances[value])
    return [*([value] for value in order[:_BANDS]), order[_BANDS:]]


def _in_bands(chances: dict[str, float], tail: float) -> list[list[str]]:
    """Thin tails are joined to the rows at the ends. If the rest is short, it is not banded."""
    by_number = {float(value): chance for value, chance in chances.items()}
    low, high = quantile(by_number, tail), quantile(by_number, 1 - tail)
    inside = sorted(number for number in by_number if low <= number <= high)
    places = {number: place for place, number in enumerate(inside)}
    width = 1 if len(inside) <= _MOST_VALUES else math.ceil(len(inside) / _BANDS)
    bands: dict[int, list[str]] = {}
    for value in sorted(chances, key=float):
        bands.setdefault(places[min(max(float(value), low), high)] // width, []).append(value)
    return [*bands.values()]


def questions(
    questions: Iterable[Question], names: Mapping[str, str], strategies: Mapping[str, str]
) -> None:
    """Print all that a game can be asked."""
    print_table(["question", "meaning"], ((one.name, one.meaning) for one in questions))
    print_table(["in an expression", "at the end of the span"], names.items(), is_first=False)
    print_table(["strategy", "how it plays"], strategies.items(), is_first=False)
