"""The explorer's tables for a game with secrets: how to play, and what dice are worth."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from oddsmith.analysis.charts.explorer import MOST_DECIMALS, Table, detail
from oddsmith.analysis.charts.explorer import words_of as view_words
from oddsmith.analysis.results.answers import CHANCE
from oddsmith.analysis.secrets.balance.bluffs import PURE
from oddsmith.analysis.secrets.charts.holdings import two_dice
from oddsmith.analysis.secrets.charts.showdowns import first_stage, way_to_the_boards
from oddsmith.analysis.secrets.charts.usual_spots import Usual, turns_of, usual_spots
from oddsmith.analysis.secrets.facts import deal_of, equity_of, results_of
from oddsmith.analysis.secrets.words import AGAINST, HISTORY, history_as_typed, words_of
from oddsmith.solver.language.guide.layouts import marks_for
from oddsmith.solver.language.guide.typed import written
from oddsmith.solver.language.guide.views import Dial, View
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.progress import report
from oddsmith.solver.secrets.consulting import SURPRISING
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.rules.moves import Sights
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.store.passes import kept, pass_item

_MOST_TURNS, _MOST_SPOTS, _MOST_ROWS, _FREQUENCY_DECIMALS = 200, 40, 120, 3
_USUAL = (
    "A cell shows the action to take most often. Only the usual lines of play are here, and none "
    f"after a move that best play makes under {SURPRISING:.0%} of the time; oddsmith advise works "
    "out the rest."
)
Cell = list[Any]
"""A position, its entry in the legend, whether it is faint, and the rows of its details: each an
entry of `names`, then a number for each of the `details`."""
Grids = dict[tuple[int, ...], dict[str, Any]]
"""By the place of each dial."""


def explorer(model: SecretModel) -> tuple[list[Table], Accuracy]:
    """Return a game's tables for the explorer, from the store if they are there."""
    item = pass_item(model.game, model.settings, f"explorer to {model.tolerance}")
    return kept(item, lambda: _Tables(model).every())


class _Tables:
    def __init__(self, model: SecretModel) -> None:
        self._model, self._words, self._solved = model, words_of(model), fetch(model)
        self._changed = dict(model.game.settings.changed(model.settings))
        self._decimals = min(MOST_DECIMALS, self._solved.accuracy.decimals)
        self._accuracies = [self._solved.accuracy]

    def every(self) -> tuple[list[Table], Accuracy]:
        stage = next(iter(self._model.network.stages.values()), None)
        if stage and deal_of(stage):
            tables = self._of_a_deal(first_stage(Spot(self._model.network, 0, 0)))
        else:
            tables = self._of_any_game()
        return [table for table in tables if table["grids"]], weakest(self._accuracies)

    def _table(
        self, title: str, note: str, dials: Sequence[Dial], sides: Sequence[Dial], grids: Grids
    ) -> Table:
        places = {id(grid): grid for grid in grids.values()}
        numbers = {key: number for number, key in enumerate(places)}
        return {
            "title": title,
            "note": "",
            "setups": [view_words(View(title, note, dials, sides[0], sides[1], str))],
            "settings": [[*setting, numbers[id(grid)]] for setting, grid in grids.items()],
            "grids": [*places.values()],
        }

    def _grid(self, at: dict[str, object], cells: Iterable[Cell | None]) -> dict[str, Any]:
        return {"settings": self._changed, "at": written(at), "cells": [*cells]}

    def _advice(
        self, title: str, dials: Sequence[Dial], sides: Sequence[Dial], grids: Grids
    ) -> Table:
        unit, names = self._model.goal.unit, [*map(self._model.guide.spoken, self._words.actions)]
        return self._table(title, _USUAL, dials, sides, grids) | {
            "command": "advise",
            "names": names,
            "legend": [*zip(marks_for(names), names, strict=True)],
            "order": [*range(len(names))],
            "mixed": 1 - PURE,
            "details": [
                detail(unit, unit, self._decimals),
                detail("loss", unit, self._decimals),
                detail("how often", CHANCE, _FREQUENCY_DECIMALS),
            ],
        }

    def _cells(self, usual: Usual) -> list[Cell | None]:
        """Return a cell for each holding, with the part of its position that is its own."""
        spot, (reading, often, values) = usual.spot, vars(usual.decision).values()
        self._accuracies.append(reading.accuracy)
        merits = self._model.network.sign * values
        losses = (np.nanmax(merits, axis=0, initial=-np.inf) - merits).round(12)
        named = np.array([*map(self._words.actions.index, spot.actions)])
        columns = [
            np.broadcast_to(named[:, None], values.shape),
            values * 10**self._decimals,
            losses * 10**self._decimals,
            often * 10**_FREQUENCY_DECIMALS,
        ]
        order = np.lexsort([-often, losses], axis=0)
        rows = (
            np.rint(np.nan_to_num([np.take_along_axis(one, order, 0) for one in columns]))
            .astype(int)
            .T.tolist()
        )
        counts, usual_action = (
            (~np.isnan(values)).sum(axis=0).tolist(),
            named[often.argmax(axis=0)].tolist(),
        )
        each = zip(
            spot.holdings[spot.mover],
            usual_action,
            (often.max(axis=0) < PURE).tolist(),
            rows,
            counts,
            strict=True,
        )
        return [
            [self._held(held), action, int(is_mixed), own[:count]] if count else None
            for held, action, is_mixed, own, count in each
        ]

    def _held(self, held: Sights) -> str:
        return written(
            {name: self._words.typed(one) for name, one in self._words.named((), held).items()}
        )

    def _so_far(self, spot: Spot, start: Spot) -> str:
        moves = [
            self._model.guide.spoken(action) for _, action in spot.history[len(start.history) :]
        ]
        shown = [self._words.spoken([one]) for one in spot.shown[len(start.shown) :]]
        return ", ".join([*moves, *shown]) or "none"

    def _of_any_game(self) -> list[Table]:
        """Have a column for each usual decision, and a row for each holding or table."""
        words, turns = self._words, turns_of(self._model)[:_MOST_TURNS]
        by_holding: Any = defaultdict(dict)
        by_table: dict[tuple[str, str], Cell] = {}
        for number, turn in enumerate(turns):
            report("Listing positions", number, len(turns))
            table = written(words.states.typed_fields(turn.table) | words.table_at(turn.table))
            for usual in itertools.islice(usual_spots(self._solved, turn), _MOST_SPOTS):
                spot = usual.spot
                column, at = (
                    f"seat {spot.mover + 1}: {self._so_far(spot, turn)}".removesuffix(": none"),
                    words.position(spot, None),
                )
                for held, cell in zip(spot.holdings[spot.mover], self._cells(usual), strict=True):
                    if cell:
                        cell[0] = f"{at} {cell[0]}".strip()
                        if held:
                            by_holding[table].setdefault((words.spoken(held), column), cell)
                        else:
                            by_table.setdefault(
                                (table if spot.stage else at, column if spot.stage else column[:6]),
                                cell,
                            )
        return [
            self._laid_out("By what you hold", "You hold", by_holding),
            self._laid_out("By the table", "The table", {"": by_table}),
        ]

    def _laid_out(
        self, title: str, side: str, by_dial: dict[str, dict[tuple[str, str], Cell]]
    ) -> Table:
        keys = [key for own in by_dial.values() for key in own]
        rows = sorted(
            [*dict.fromkeys(row for row, _ in keys)][:_MOST_ROWS], key=lambda row: (len(row), row)
        )
        columns = [*dict.fromkeys(column for _, column in keys)][:_MOST_SPOTS]
        grids = {
            (number,) * (len(by_dial) > 1): self._grid(
                {}, map(own.get, itertools.product(rows, columns))
            )
            for number, own in enumerate(by_dial.values())
            if own
        }
        dials = [Dial("The table", [*by_dial])] * (len(by_dial) > 1)
        return self._advice(
            title, dials, (Dial(side, rows), Dial("Who is to act, and after what", columns)), grids
        )

    def _of_a_deal(self, root: Spot) -> list[Table]:
        """Have a dial for each common die, and a grid of the holdings."""
        words, way = self._words, way_to_the_boards(root)
        node, solved = way[-1].node, self._solved
        assert root.stage and node and node.boards
        holdings, seat = node.holdings[root.stage.first_seat], root.stage.first_seat
        sides, places = self._sides(holdings)

        def grid(at: dict[str, object], cells: Sequence[Cell | None]) -> dict[str, Any]:
            return self._grid(at, (None if place is None else cells[place] for place in places))

        def equities(at: dict[str, object], chances: Floats) -> dict[str, Any]:
            shares = np.column_stack([equity_of(chances), chances])
            percents, numbers = (
                np.rint(own).astype(int).tolist()
                for own in (100 * shares[:, 0], shares * 10**MOST_DECIMALS)
            )
            return grid(
                at,
                [
                    [self._held(held), n, 0, [*map(list, enumerate(own))]]
                    for held, n, own in zip(holdings, percents, numbers, strict=True)
                ],
            )

        results, others = results_of(node.boards, root.stage, seat), node.holdings[1 - seat]
        before: Grids = {(0,): equities({}, np.tensordot(node.boards.chances, results, 1))}
        pairs = (
            node.boards.head_to_head
            if seat == 0
            else node.boards.head_to_head.swapaxes(0, 1)[..., ::-1]
        )
        for number, other in enumerate(others if words.shared else ()):
            before[number + 1,] = equities({AGAINST: words.typed(other[0])}, pairs[:, number])
        early = list(usual_spots(solved, root, lambda spot: not (spot.node and spot.node.under)))
        paying: Grids = {
            (n,): grid(words.fields_at(one.spot, None), self._cells(one))
            for n, one in enumerate(early)
        }
        dials, settings = self._board_dials(node.boards.sights)
        after: Grids = {}
        betting: Grids = {}
        histories = dict[str, int]()
        for board, own in enumerate(settings):
            report("Listing positions", board, len(settings))
            start = way[-1].along(node.edges[0], board)
            shown: dict[str, object] = {
                name: words.typed(one) for name, one in words.named(start.shown).items()
            }
            after |= dict.fromkeys(own, equities(shown, results[board]))
            for usual in usual_spots(
                solved, start, lambda spot: len(spot.history) <= len(way[-1].history) + 3
            ):
                line = self._so_far(usual.spot, start)
                if line in histories or len(histories) < _MOST_SPOTS:
                    found = grid(words.fields_at(usual.spot, None), self._cells(usual))
                    betting |= {
                        (*one, histories.setdefault(line, len(histories))): found for one in own
                    }
        order = sorted(histories, key=lambda line: (line != "none", line.count(","), line))
        betting = {
            (*key[:-1], order.index([*histories][key[-1]])): own for key, own in betting.items()
        }
        look_up = {
            "command": "odds",
            "names": ["equity", "win", "split", "lose"],
            "details": [detail("chance", CHANCE, MOST_DECIMALS)],
        }
        note, names = (
            "Equity is your share of the pot at a showdown, in %. It is exact.",
            ["unknown", *map(words.spoken, others)][: len(before)],
        )
        bets = self._advice(
            "How to bet", [*dials, Dial("The betting so far", order)], sides, betting
        )
        # The numbers in braces are those of the controls.
        common = dict.fromkeys(shown, ",".join(f"{{{n}}}" for n in range(len(dials))))
        history = ",".join(filter(None, [history_as_typed(way[-1].history), f"{{{len(dials)}}}"]))
        bets["ask"] = {
            "at": f"{self._held(holdings[min(1, len(holdings) - 1)])} "
            f"{written(common | {HISTORY: history})}",
            "settings": self._changed,
        }
        title = " or ".join(early[0].spot.actions[::-1]).capitalize() if early else ""
        return [
            self._table(
                "Equity before the roll",
                note,
                [Dial("The other hand", names, names)],
                sides,
                before,
            )
            | look_up,
            self._table("Equity after the roll", note, dials, sides, after) | look_up,
            self._advice(
                title,
                [Dial("The choices so far", [self._so_far(one.spot, root) for one in early])],
                sides,
                paying,
            ),
            bets,
        ]

    def _sides(self, holdings: Sequence[Sights]) -> tuple[Sequence[Dial], list[int | None]]:
        """Return a grid's sides, and the holding in each of its cells."""
        if (dice := two_dice(holdings)) is None:
            sides = Dial("You hold", [*map(self._words.spoken, holdings)]), Dial("", [""])
            return sides, [*range(len(holdings))]
        faces, places = (
            np.unique(dice).tolist(),
            {(*pair,): n for n, pair in enumerate(dice.tolist())},
        )
        sides = Dial("Your higher die", faces), Dial("Your lower die", faces)
        return sides, [*map(places.get, itertools.product(faces, repeat=2))]

    def _board_dials(
        self, boards: Sequence[Sights]
    ) -> tuple[list[Dial], list[list[tuple[int, ...]]]]:
        """Return the dials, and for each board the ways to set them: its dice in any order."""
        rolls = [tuple(np.ravel([sight.value for sight in own]).tolist()) for own in boards]
        faces = sorted({face for roll in rolls for face in roll})
        count = len(rolls[0])
        dials = [
            Dial(f"Common die {n + 1}", faces, start=(len(faces) - 1) * (count - n) // (count + 1))
            for n in range(count)
        ]
        return dials, [sorted({*itertools.permutations(map(faces.index, roll))}) for roll in rolls]
