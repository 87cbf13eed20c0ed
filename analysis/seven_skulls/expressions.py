"""Any question about one hand. If it reads only the dice, nothing is solved."""

import functools
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from oddsmith.analysis.questions.expressions.expression import Expression
from oddsmith.analysis.questions.expressions.tabulating import Asked, Table, Tabulated
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results.answers import Odds
from oddsmith.analysis.seven_skulls import names, profiles
from oddsmith.analysis.seven_skulls.advice import about
from oddsmith.analysis.seven_skulls.knowledge import knowledge
from oddsmith.analysis.seven_skulls.lines import lines_from, strategies_in_play
from oddsmith.analysis.seven_skulls.names import Line, Moves
from oddsmith.solver.games.seven_skulls import notation
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import weakest
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge, quote
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON
from oddsmith.solver.secrets.solution import BettingModel

_MOST_DEALS, _MOST_OUTCOMES, _MOST_HELD = 3e7, 2.5e6, 1.2e8
_RESULTS = WON, SPLIT, LOST


def odds(model: BettingModel, text: str, request: Request, players: Sequence[Player]) -> Odds:
    if request.within is not None:
        raise OddsmithError(
            "a hand has no turns or rounds: use --until ACTION, or leave out --within"
        )
    question = _Question(model, text, request, players)
    actions = request.actions([*question.public.after]) if request.after else []
    tables = {action: question.tabulated(action) for action in list[str | None](actions) or [None]}
    meaning = f"{question.asked.expressions[0].text}, {request.meaning('in this hand')}"
    answers = {action: one.answers(meaning) | one.condition() for action, one in tables.items()}
    (move, table), *_ = tables.items()
    accuracies = [question.knowledge.accuracy]
    if question.is_played:
        accuracies.append(profiles.accuracy_of(model, players))
    match = (
        ["This is about one hand. For the chance in the match, ask 'value'."]
        if model.is_match
        else []
    )
    return Odds(
        game=model.game.name,
        rules=dict(model.settings),
        position=question.position.understood(),
        about=about(model.deal, question.known),
        answers=answers[move],
        accuracy=weakest(accuracies),
        notes=(*question.knowledge.notes, *match),
        strategies=tuple(player.name for player in players) * question.is_played,
        distribution=None if table.is_chance else table.floats(),
        question=meaning * (not table.is_chance),
        move=move,
        after={action: answers[action] for action in actions},
    )


class _Question:
    def __init__(
        self, model: BettingModel, text: str, request: Request, players: Sequence[Player]
    ) -> None:
        self._model, self._players, scope = model, players, names.scope_of(model)
        self.asked, self.position = (
            Asked(scope, request.given, text),
            model.game.position(request.at),
        )
        self._until = None if request.until is None else _until(request.until, scope)
        self.is_played = any(map(names.is_played, self.asked.caps))
        read = functools.partial(notation.read, model.game, model.settings, self.position)
        self.known = read(in_play=False)
        if (
            (self.is_played or request.after)
            and self.known.roll is not None
            and not self.known.history
        ):
            self.known = read(in_play=True)
        if self.known.history and set(players) != {Player(OPTIMAL)}:
            raise OddsmithError(
                "other strategies play from the opening: leave out history and common"
            )
        self._me, self._rolls = max(0, self.known.stage.mover), np.flatnonzero(self.known.common)
        self._cells, self._reads = self._sorted_deals()
        self.knowledge = knowledge(model, self.known, self.is_played)

    @functools.cached_property
    def public(self) -> Any:
        self._model.require_room()
        root = self._model.hand().root
        return functools.reduce(lambda at, move: at.after[move], self.known.history, root)

    def _sorted_deals(self) -> tuple[Ints, list[tuple[dict[Any, Any], int]]]:
        """A number for each roll and two hands; and by number, what is read and the result."""
        deal, sides = self._model.deal, (self.known.hand, self.known.against)
        self._hands = [np.flatnonzero(side[self._rolls].any(axis=0)) for side in sides]
        mine, theirs = (deal.scores[self._rolls][:, hands] for hands in self._hands)
        if mine.size * theirs.shape[1] > _MOST_DEALS:
            raise _too_large()
        results = SPLIT - np.sign(mine[:, :, None] - theirs[:, None])
        own = [
            (key, side)
            for key in self.asked.caps
            if (side := names.side_of(key, self._me)) is not None
        ]
        cells, columns = results * (len(own) < len(self.asked.caps)), []
        for key, side in own:
            values, which = names.of_dice(deal, key[0])
            which = np.expand_dims(which[self._rolls][:, self._hands[side]], 2 - side)
            columns.append((key, values, np.broadcast_to(which, results.shape)))
            cells = cells * len(values) + which
            if cells.max() > 2**40:
                cells = np.unique(cells, return_inverse=True)[1].reshape(results.shape)
        _, examples, cells = np.unique(cells, return_index=True, return_inverse=True)
        keys, places = [key for key, _, _ in columns], np.unravel_index(examples, results.shape)
        rows = [[values[n] for n in which[places].tolist()] for _, values, which in columns]
        found = zip(results[places].tolist(), *rows, strict=True)
        return cells.ravel(), [
            (dict(zip(keys, row, strict=True)), result) for result, *row in found
        ]

    def tabulated(self, first: str | None) -> Tabulated:
        known, table = self.knowledge, Table()
        sides = zip((known.mine, known.theirs), self._hands, strict=True)
        mine, theirs = (weights[self._rolls][:, hands] for weights, hands in sides)
        whole = (mine.sum(axis=1) * theirs.sum(axis=1)).sum()
        is_exact = not self.is_played and mine.dtype.kind == theirs.dtype.kind == "i"
        for by_result, weights in (
            self._by_line(first)
            if self.is_played
            else [(self._of(None), mine[:, :, None] * theirs[:, None])]
        ):
            chances = np.bincount(self._cells, weights.ravel(), len(self._reads))
            for cell in np.flatnonzero(chances).tolist():
                dice, result = self._reads[cell]
                chance = (
                    Fraction(int(chances[cell]), int(whole))
                    if is_exact
                    else float(chances[cell] / whole)
                )
                table.add([(self.asked.verdict(dice | by_result[result]), chance)])
        return Tabulated(self.asked, table)

    def _of(self, line: Line | None) -> list[dict[Any, Any]]:
        """By result: all that is not read from one hand."""
        keys = [key for key in self.asked.caps if names.side_of(key, self._me) is None]
        return [{key: names.of_play(key, line, one, self._me) for key in keys} for one in _RESULTS]

    @functools.cached_property
    def _strategies(self) -> Any:
        return strategies_in_play(
            self._model, self._players, self.knowledge.reading, self.known.roll
        )

    def _by_line(self, first: str | None) -> Iterator[tuple[list[dict[Any, Any]], Floats]]:
        """Lines that read alike come as one, with a weight for each deal."""
        me, reach = self._me, [self.knowledge.mine[self._rolls], self.knowledge.theirs[self._rolls]]
        source, seat = self._until or (None, None)

        def ends(by: int, action: str) -> bool:
            return bool(source and source.has(action) and seat in (None, by))

        groups: dict[Hashable, tuple[Line, list[Floats], list[Floats]]] = {}
        known = self._model, self.public, self._strategies, reach[:: 1 - 2 * me], self._rolls
        for count, (line, own) in enumerate(lines_from(*known, first, ends), 1):
            key = tuple(tuple(one.values()) for one in self._of(line))
            _, mine, theirs = groups.setdefault(key, (line, [], []))
            mine.append(own[me][:, self._hands[0]])
            theirs.append(own[1 - me][:, self._hands[1]])
            if (
                2 * count * own[0].size > _MOST_HELD
                or len(groups) * len(self._reads) > _MOST_OUTCOMES
            ):
                raise _too_large()
        for line, mine, theirs in groups.values():
            yield self._of(line), np.stack(mine, axis=2) @ np.stack(theirs, axis=1)


def _until(text: str, scope: Any) -> tuple[Moves, int | None]:
    keys = (
        [*Expression(text, scope).caps]
        if "[" in text
        else [(scope.quoted["count"](text).source, None)]
    )
    if len(keys) != 1 or not isinstance(keys[0][0], Moves):
        raise OddsmithError(f"--until takes an action, not {quote(text)}: try bet or raise[2]")
    return keys[0]  # type: ignore[return-value]


def _too_large() -> TooLarge:
    return TooLarge(
        "the question has too many cases: give some of the dice with --at, or ask about their "
        "sum, max or count"
    )
