"""The explorer's tables for a betting game: an equity look-up, and how to play each hand."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.charts.explorer import MOST_DECIMALS, Table, detail, words_of
from oddsmith.analysis.results.answers import CHANCE
from oddsmith.solver.games.seven_skulls.notation import TO_THE_ROLL
from oddsmith.solver.games.seven_skulls.slang import sides_of, spell
from oddsmith.solver.language.guide.manual import as_spoken
from oddsmith.solver.language.guide.views import Dial, View
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.parsing import typed
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.equities import equity_of, hand_against_hand, showdowns
from oddsmith.solver.secrets.resolving import SURPRISING, Decision, consult
from oddsmith.solver.secrets.solution import BettingModel, Equilibrium, fetch
from oddsmith.solver.store.passes import kept, pass_item

_MOST_HISTORIES, _FREQUENCY_DECIMALS = 26, 3
_PURE = 0.95
History = tuple[str, ...]
Cell = tuple[str, int, bool, list[list[int]]]
"""A position, its entry in the legend, whether it is faint, and the rows of its details: each an
entry of `names`, then a number for each of the `details`."""


def explorer(model: BettingModel) -> tuple[list[Table], Accuracy]:
    holds = f"explorer to {model.tolerance}"
    item = pass_item(model.game, model.settings, holds)
    return kept(item, lambda: _Tables(fetch(model)[0]).every())


def _grid(settings: Values, cells: Sequence[Cell | None]) -> dict[str, Any]:
    """All but the hand is the same for each cell, and is kept once."""
    short = [one and [one[0].split()[0], one[1], int(one[2]), one[3]] for one in cells]
    known = next(filter(None, cells))[0].partition(" ")[2]
    return {"settings": dict(settings), "at": known, "cells": short}


def _numbered(grids: Iterable[dict[str, Any] | None], choices: int = 0) -> dict[str, Any]:
    """With the settings of one dial; or of two, if the second has so many `choices`."""
    every = [(divmod(n, choices) if choices else [n], one) for n, one in enumerate(grids) if one]
    settings = [[*setting, place] for place, (setting, _) in enumerate(every)]
    return {"settings": settings, "grids": [one for _, one in every]}


class _Tables:
    def __init__(self, solved: Equilibrium) -> None:
        self.solved, self.model, self.deal = solved, solved.model, solved.model.deal
        self.changed = self.model.game.settings.changed(self.model.settings)
        self.faces = range(1, sides_of(self.deal) + 1)
        self.decimals = min(MOST_DECIMALS, solved.accuracy.decimals)
        self.hands = [f"hand={typed(dice)}" for dice in self.deal.hands.tolist()]
        self.rolls = [f"common={typed(dice)}" for dice in self.deal.rolls.tolist()]
        self.actions = list(
            dict.fromkeys(a for public in self.model.hand().public_states for a in public.after)
        )
        self.accuracies = [solved.accuracy]

    def every(self) -> tuple[list[Table], Accuracy]:
        hand, tables = self.model.hand(), [self._equity_before(), self._equity_after()]
        if hand.root.after:
            tables.append(self._paying())
        if hand.round.root.after:
            tables.append(self._betting())
        return tables, weakest(self.accuracies)

    def _frame(self, title: str, note: str, dials: Sequence[Dial]) -> Table:
        dice = Dial("Your higher die", self.faces), Dial("Your lower die", self.faces)
        return {
            "title": title,
            "note": "",
            "setups": [words_of(View(title, note, dials, *dice, str))],
        }

    def _by_dice(self, by_hand: Sequence[Cell | None]) -> dict[str, Any] | None:
        cells = dict(zip(map(tuple, self.deal.hands.tolist()), by_hand, strict=True))
        pairs = itertools.product(self.faces, repeat=2)
        return _grid(self.changed, [cells.get(pair) for pair in pairs])

    def _common_dice(self) -> list[Dial]:
        starts = (max(0, face * len(self.faces) // 12 - 1) for face in (11, 7, 5))
        return [Dial(f"Common die {n}", self.faces, start=at) for n, at in enumerate(starts, 1)]

    def _in_any_order(self, by_roll: dict[str, Any]) -> dict[str, Any]:
        """Let each order of the common dice lead to their roll's grids."""
        rolls = (self.deal.rolls - 1).tolist()
        settings = [
            [*dice, *rest]
            for roll, *rest in by_roll["settings"]
            for dice in sorted({*itertools.permutations(rolls[roll])})
        ]
        return by_roll | {"settings": settings}

    def _equities(self, counts: Ints, known: str) -> dict[str, Any] | None:
        shares = np.column_stack([equity_of(counts), counts / counts.sum(axis=1, keepdims=True)])
        percents = np.rint(100 * shares[:, 0]).astype(int).tolist()
        numbers = np.rint(shares * 10**MOST_DECIMALS).astype(int).tolist()
        return self._by_dice(
            [
                (f"{hand} {known}", percent, False, [list(row) for row in enumerate(own)])
                for hand, percent, own in zip(self.hands, percents, numbers, strict=True)
            ]
        )

    def _look_up(self, title: str, dials: Sequence[Dial]) -> Table:
        note = "Equity is your share of the pot at a showdown, in %. It is exact."
        return self._frame(title, note, dials) | {
            "command": "odds",
            "names": ["equity", "win", "split", "lose"],
            "details": [detail("chance", CHANCE, MOST_DECIMALS)],
        }

    def _equity_before(self) -> Table:
        deal, pairs = self.deal, hand_against_hand(self.deal)
        hands = ["unknown", *map(spell, deal.hands)]
        others = Dial("The other hand", hands, hands)
        grids = [self._equities(np.tensordot(deal.hand_ways, pairs, (0, 1)), "")] + [
            self._equities(pairs[:, other], f"against={typed(dice)}")
            for other, dice in enumerate(deal.hands.tolist())
        ]
        return self._look_up("Equity before the roll", [others]) | _numbered(grids)

    def _equity_after(self) -> Table:
        grids = map(self._equities, showdowns(self.deal, self.deal.hand_ways), self.rolls)
        table = self._look_up("Equity after the roll", self._common_dice())
        return table | self._in_any_order(_numbered(grids))

    def _advice(self, title: str, note: str, dials: Sequence[Dial]) -> Table:
        unit = self.model.goal.unit
        marks = [
            action[0].upper() + action.lstrip("abcdefghijklmnopqrstuvwxyz")
            for action in self.actions
        ]
        return self._frame(title, f"A cell shows the action to take most often.{note}", dials) | {
            "command": "advise",
            "names": [*map(as_spoken, self.actions)],
            "legend": [*zip(marks, map(as_spoken, self.actions), strict=True)],
            "order": list(range(len(marks))),
            "mixed": 1 - _PURE,
            "details": [
                detail(unit, unit, self.decimals),
                detail("loss", unit, self.decimals),
                detail("how often", CHANCE, _FREQUENCY_DECIMALS),
            ],
        }

    def _options(self, decision: Decision, known: str) -> dict[str, Any] | None:
        self.accuracies.append(decision.reading.accuracy)
        values, often = decision.values, decision.frequencies
        losses = (values.max(axis=0) - values).round(12)
        named = np.array([self.actions.index(action) for action in decision.reading.public.after])
        columns = [
            np.broadcast_to(named[:, None], values.shape),
            *(numbers * 10**self.decimals for numbers in (values, losses)),
            often * 10**_FREQUENCY_DECIMALS,
        ]
        order = np.lexsort([-often, losses], axis=0)
        rows = (
            np.rint([np.take_along_axis(one, order, 0) for one in columns]).astype(int).T.tolist()
        )
        usual, mixed = named[often.argmax(axis=0)].tolist(), (often.max(axis=0) < _PURE).tolist()
        positions = (f"{hand} {known}" for hand in self.hands)
        return self._by_dice(list(zip(positions, usual, mixed, rows, strict=True)))

    def _paying(self) -> Table:
        grids = [
            self._options(consult(self.solved, TO_THE_ROLL[:seat], None), "history=pay" * seat)
            for seat in range(2)
        ]
        seats = Dial("You are", ["first", "second, and the first has paid"])
        return self._advice("Pay or drop", "", [seats]) | _numbered(grids)

    def _betting(self) -> Table:
        waiting: list[tuple[History, Any]] = [((), self.model.hand().round.root)]
        for moves, public in itertools.islice(waiting, _MOST_HISTORIES):
            if not any(move.startswith("raise") for move in moves):
                waiting += [((*moves, move), to) for move, to in public.after.items() if to.after]
        histories = [moves for moves, _ in waiting[:_MOST_HISTORIES]]
        so_far = Dial(
            "The betting so far",
            [", ".join(map(as_spoken, moves)) or "none" for moves in histories],
        )
        note = (
            " There is no chart after a second raise, or after a move that best play makes under "
            f"{SURPRISING:.0%} of the time on that roll; oddsmith advise works those out."
            + " Nor is there for betting that the control lacks."
            * (len(waiting) > len(histories))
        )
        grids = (one for roll in range(len(self.rolls)) for one in self._bets(roll, histories))
        table = self._advice("How to bet", note, [*self._common_dice(), so_far])
        # The numbers in braces are those of the controls.
        at = f"hand=2,1 common={{0}},{{1}},{{2}} history={typed(TO_THE_ROLL)},{{3}}"
        table["ask"] = {"at": at, "settings": dict(self.changed)}
        return table | self._in_any_order(_numbered(grids, len(histories)))

    def _bets(self, roll: int, histories: Sequence[History]) -> Iterator[dict[str, Any] | None]:
        report("Listing positions", roll, len(self.rolls))
        usual: set[History] = {()}
        for moves in histories:
            if moves not in usual:
                yield None
                continue
            history = (*TO_THE_ROLL, *moves)
            decision = consult(self.solved, history, roll)
            public = decision.reading.public
            chances = decision.frequencies @ decision.reading.ranges[public.mover]
            usual |= {
                (*moves, move) for move in itertools.compress(public.after, chances > SURPRISING)
            }
            yield self._options(decision, f"{self.rolls[roll]} history={typed(history)}")
