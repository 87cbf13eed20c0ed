"""The pocket card of a betting game: when to pay, a hand's grade, and how to bet each grade."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from oddsmith.analysis.charts.cards.printed import Axis, Card, Entry, Grid, Section
from oddsmith.analysis.results.sheets import Subject
from oddsmith.analysis.seven_skulls import mixing
from oddsmith.analysis.seven_skulls.mixing import SPARE_DIE, Spot
from oddsmith.analysis.seven_skulls.profiles import may_drop, strengths
from oddsmith.analysis.seven_skulls.rule_of_thumb import costs, exploited_for
from oddsmith.solver.games.seven_skulls.rules import SECOND_COIN, score_dice
from oddsmith.solver.games.seven_skulls.slang import HAND_TERMS, is_common_dog
from oddsmith.solver.runtime.accuracy import Accuracy
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.secrets.betting import COINS, Deal
from oddsmith.solver.secrets.hands import Hand, frequencies
from oddsmith.solver.secrets.public_tree import PublicState
from oddsmith.solver.secrets.solution import BettingModel, Equilibrium, fetch
from oddsmith.solver.store.passes import kept, pass_item

_ONE_HAND = "The card is for one hand, played for coins."
_HOW = (
    "Grade your hand once the common dice are rolled. Where a cell has two moves, as in R2/C, roll "
    "a spare six-sided die in secret: on that number or less make the first, and otherwise the "
    "second."
)
_EQUITIES = (0.95, 0.88, 0.8, 0.7, 0.58, 0.45, 0.3, 0.15)
"""The least for each grade but the last, against a random hand."""
_GRADES, _TIE, _MOST_STEPS = [*"987654321", "tie"], len(_EQUITIES) + 1, 13
_PLACES: Axis = ("your place", ["first", "second"])


class _Bets(NamedTuple):
    title: str
    columns: list[Axis]
    actions: dict[str, str]


_ANSWERS = {"D": "drop", "C": "call", "R": "raise the most, or call if you cannot"}
_TABLES = [
    _Bets("With nothing to call", [_PLACES], {"K": "check", "L": "bet 1", "M": "bet the most"}),
    _Bets("Facing a bet", [_PLACES, ("the coins to call", ["1", "2", "≥ 3"])], _ANSWERS),
    _Bets("Facing a raise", [("the coins to call", ["1", "2", "3 to 4", "≥ 5"])], _ANSWERS),
]
_FIRST_COLUMN = (0, 2, 8, 12)


def spot_at(public: PublicState) -> Spot:
    last, to_call = len(public.after) - 1, public.stage.to_call
    if not may_drop(public):
        return Spot(public.mover, (0, min(1, last), last))
    if min(public.stage.paid) == SECOND_COIN:
        return Spot(_FIRST_COLUMN[1] + 3 * public.mover + min(to_call, 3) - 1, (0, 1, last))
    return Spot(_FIRST_COLUMN[2] + int(np.searchsorted([2, 3, 5], to_call, "right")), (0, 1, last))


def card(asked: BettingModel) -> Card:
    game, settings = asked.game, {**asked.settings, "goal": "hand"}
    model = BettingModel(game, settings, asked.tolerance)
    item = pass_item(game, settings, f"card to {model.tolerance}")
    plain, accuracy = kept(item, lambda: _search(fetch(model)[0]))
    return Card(
        Subject(game.manual.title, "", settings, COINS, [_ONE_HAND] if asked.is_match else []),
        game.manual.credit,
        _HOW if plain["example"] else "",
        [*map(Section.from_plain, plain["sections"])],
        plain["example"],
        plain["costs"],
        accuracy,
        plain["exploited"],
    )


def _search(solved: Equilibrium) -> tuple[dict[str, Any], Accuracy]:
    hand, example = solved.model.hand(), ""
    (before, sections), (grades, grading) = _paying(solved), _grading(hand.deal)
    faces: Ints = np.zeros((mixing.ACTIONS, _FIRST_COLUMN[-1], len(_GRADES)), np.int64)
    if any(public.after and public.stage.rolled for public in hand.public_states):
        faces = mixing.mixes_for(hand, spot_at, grades, before, (_FIRST_COLUMN[-1], len(_GRADES)))
        faces = _plainly(hand, faces)
        sections += [grading, *_betting(hand, faces, np.unique(grades))]
        example = _example(hand.deal, grades, faces)
    strategy = mixing.strategy_of(hand, faces / SPARE_DIE, spot_at, grades, before)
    found: dict[str, Any] = {"sections": [*map(asdict, sections)], "example": example}
    found |= {
        "costs": costs(solved, strategy).tolist(),
        "exploited": exploited_for(solved, strategy),
    }
    return found, solved.accuracy


def _plainly(hand: Hand, faces: Ints) -> Ints:
    """Where the boldest action is never more than the middle one, it goes by that name."""
    spots = [spot_at(one) for one in hand.round.public_states if one.after]
    is_alike = np.ones(faces.shape[1], np.bool_)
    is_alike[[one.column for one in spots if one.places[2] > one.places[1]]] = False
    moved = faces[2] * is_alike[:, None]
    return np.array([faces[0], faces[1] + moved, faces[2] - moved])


def _steps(most: int) -> tuple[int, list[str]]:
    """For the numbers from 1: how many go in a step, and the steps' labels."""
    step = math.ceil(most / _MOST_STEPS)
    ends = (dict.fromkeys([low, min(low + step - 1, most)]) for low in range(1, most + 1, step))
    return step, [" to ".join(map(str, pair)) for pair in ends]


def _paying(solved: Equilibrium) -> tuple[Floats, list[Section]]:
    """For each higher die, the least lower die that agrees best with the equilibrium."""
    hand = solved.model.hand()
    (high, low), before, rows = hand.deal.hands.T, hand.blank_before(), []
    step, labels = _steps(int(high.max()))
    column = (high - 1) // step
    for public in hand.early:
        leaning = (frequencies(solved.strategy.before[public.rows])[1] - 0.5) * hand.deal.hand_ways
        bounds = np.arange(1, high.max() + 2)
        least = bounds[
            np.argmax([np.bincount(column, leaning * (low >= n)) for n in bounds], axis=0)
        ]
        pays = low >= least[column]
        before[public.rows] = ~pays, pays
        some = np.bincount(column, pays) > 0
        rows.append(np.where(some, np.where(least == 1, "P", least.astype(str)), "D").tolist())
    if not before[::2].any():
        return before, ([Section("Before the roll", "", [Entry("Always: pay.")])] if rows else [])
    legend = {m: w for m, w in (("D", "always drop"), ("P", "always pay")) if m in np.ravel(rows)}
    grid = Grid([_PLACES], [("your higher die", labels)], rows, legend)
    entry = Entry("Find N. If your lower die is at least N: pay. If not: drop.", grid)
    return before, [Section("Before the roll", "", [entry])]


def _grading(deal: Deal) -> tuple[Ints, Section]:
    """By roll and hand."""
    least = score_dice(deal.scores)[0]  # type: ignore[arg-type]
    middle, high, is_tie, lowest = np.broadcast_arrays(
        deal.rolls[:, 1:2], deal.hands[:, 0], is_common_dog(deal)[:, None], least
    )
    ways, equity = np.outer(deal.roll_ways, deal.hand_ways), strengths(deal)[1]
    grades, entries = np.full(ways.shape, _TIE), [Entry("If the common dice are a dog: tie.")]
    across, columns = _steps(int(middle.max()))
    is_plain = (lowest == middle) & ~HAND_TERMS["dog"].test(deal)
    plainly = "If you have no dog, and the lowest die of your score equals the middle common die"
    for words, name, values, own in (
        (plainly, "your higher die", high, is_plain),
        ("Otherwise", "the lowest die of your score", lowest, ~is_plain),
    ):
        own, (down, rows) = own & ~is_tie, _steps(int(values.max()))
        cell, size = (
            ((values - 1) // down * len(columns) + (middle - 1) // across)[own],
            len(rows) * len(columns),
        )
        often = np.bincount(cell, ways[own], size)
        mean = np.bincount(cell, (ways * equity)[own], size) / np.maximum(often, 1)
        by_cell = (mean[:, None] < _EQUITIES).sum(axis=1)
        grades[own] = by_cell[cell]
        cells = np.where(often > 0, np.array(_GRADES)[by_cell], "").reshape(len(rows), -1)
        used = (cells != "").any(axis=1)
        axes = [(name, np.array(rows)[used].tolist())], [("the middle common die", columns)]
        entries += (
            ([Entry(f"{words}: as the table says.", Grid(*axes, cells[used].tolist(), {}))])
            if used.any()
            else []
        )
    return grades, Section("The grade of your hand", "9 is the best.", entries)


def _cell(faces: Ints, marks: str) -> str:
    """The bolder action comes first."""
    first, *second = np.flatnonzero(faces)[::-1]
    return marks[first] + "".join(f"{faces[first]}/{marks[other]}" for other in second)


def _betting(hand: Hand, faces: Ints, grades: Ints) -> Iterator[Section]:
    met = {spot_at(one).column for one in hand.round.public_states if one.after}
    for table, first, end in zip(_TABLES, _FIRST_COLUMN, _FIRST_COLUMN[1:], strict=False):
        marks, columns = "".join(table.actions), range(first, end)
        cells = [
            [_cell(faces[:, n, grade], marks) * (n in met) for n in columns] for grade in grades
        ]
        rows: Axis = ("your grade", [_GRADES[grade] for grade in grades])
        if met.intersection(columns):
            grid = Grid([rows], table.columns, cells, table.actions)
            yield Section(table.title, "", [Entry("Do as the table says.", grid)])


def _example(deal: Deal, grades: Ints, faces: Ints) -> str:
    """The first player opens, if it can be with a cell that needs the die."""
    is_mixed = faces[:, 0].max(axis=0) < SPARE_DIE
    weight = (
        np.outer(deal.roll_ways, deal.hand_ways) * (0.01 + is_mixed[grades]) * strengths(deal)[0]
    )
    roll, hand = np.unravel_index(weight.argmax(), weight.shape)
    own, actions = faces[:, 0, grades[roll, hand]], _TABLES[0].actions
    (first, *second), names = np.flatnonzero(own)[::-1], [*actions.values()]
    move = names[first] + "".join(
        f" if the spare die shows {own[first]} or less, and otherwise {names[n]}" for n in second
    )
    dice = (deal.hands[hand], deal.rolls[roll], score_dice(int(deal.scores[roll, hand])))
    yours, common, score = ("-".join(map(str, some)) for some in dice)
    return (
        f"You are first and hold {yours}, and the common dice are {common}. You score {score}, "
        f"which is grade {_GRADES[grades[roll, hand]]}. With nothing to call, the table has "
        f"{_cell(own, ''.join(actions))}, so {move}."
    )
