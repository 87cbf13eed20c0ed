"""Answers about one situation, after one first move or as the players would go on."""

import contextlib
import hashlib
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from oddsmith.analysis.questions.expressions.tabulating import Asked, Table, Tabulated, finest
from oddsmith.analysis.questions.odds import names as kinds
from oddsmith.analysis.questions.odds.names import Names
from oddsmith.analysis.questions.odds.reading import Reading
from oddsmith.analysis.questions.situation import Draw, Situation, Start
from oddsmith.analysis.results.answers import Answer
from oddsmith.solver.engine.exact.options import Options
from oddsmith.solver.engine.model.model import Model, Move, model_of
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.play.graphs.origin import Result, averaged
from oddsmith.solver.play.planner.plan import Plan
from oddsmith.solver.play.play import Play
from oddsmith.solver.play.spans.counting import GAME, NEXT_ROLL, Span
from oddsmith.solver.play.spans.outcomes import Number, Outcome, Outcomes
from oddsmith.solver.play.spans.unfolding import DEPTHS
from oddsmith.solver.play.strategies.players import Player
from oddsmith.solver.runtime.accuracy import EXACT, TOLERANCE, Accuracy, weakest
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts
from oddsmith.solver.store.passes import kept, pass_item

_SURE_IF_ENDLESS = {kinds.OVER, kinds.WIN, kinds.SHARE, kinds.TIE}
_STEPS_TO_A_ROLL = 20


def first_choice(model: Model, state: Ints) -> tuple[Ints, dict[str, Move]]:
    """Return the state where a player first has a choice, and its options.

    There are none if dice come first.
    """
    mover, moves = model.moves(state := model.settled(state, past_choices=True)[0])
    return state, {model.actions[move.label].name: move for move in moves if mover >= 0}


def rolling_options(model: Model, state: Ints) -> list[str]:
    """List the options at a player's first choice that lead to a roll in this turn."""
    found = []
    for action, move in first_choice(model, state)[1].items():
        after, forced = model.settled(move.state, past_choices=True)
        ends_turn = any("turn" in one.events for one in (move, *forced))
        found += [action] if not ends_turn and model.moves(after)[0] == CHANCE else []
    return found


def rolls_in_parts(model: Model, state: Ints) -> bool:
    """Say whether more dice can follow the first at once, which a player may take for one throw."""
    for _ in range(_STEPS_TO_A_ROLL):
        mover, moves = model.moves(state := model.settled(state, past_choices=True)[0])
        if not moves or model.chance_at(state) == "roll":
            break
        state = moves[-1 if mover >= 0 else len(moves) // 2].state
    quiet = (move for move in moves if not move.events)
    following = (model.settled(move.state)[0] for move in itertools.islice(quiet, 30))
    return any(
        model.chance_at(one) and not model.moves(one)[1][0].is_same_roll for one in following
    )


class Inquiry:
    """An inquiry gathers the answers about one situation, by asking `Play`."""

    def __init__(
        self,
        names: Names,
        situation: Situation,
        plan: Plan,
        players: Sequence[Player],
        action: str | None = None,
    ) -> None:
        self.names, self.situation, self.action = names, situation, action
        self.plan, self.players = plan, players
        self.model = names.model
        self.answers: dict[str, Answer] = {}
        self.distribution: dict[Any, float] | None = None
        self.question = ""
        """What that is of."""
        self.notes: list[str] = []
        self.accuracies = [EXACT]
        self.endless: float | None = None
        """The chance that the game never ends, if the answer may leave such games out."""
        self.proven: set[str] = set()
        """The answers that come from following every way that a span can go."""
        self.is_played = False
        """Whether the strategies made a difference."""
        self.is_of_this_turn = True
        """Whether no span goes further."""
        self.rolls_anyway: str | None = None
        """The action that the next roll takes, if the strategy would not roll again."""
        self.bold_moves: set[str | None] = set()
        """What a player who goes for it does first, from each start."""
        self._plays: dict[Hashable, Play] = {}

    @property
    def accuracy(self) -> Accuracy:
        return weakest(self.accuracies)

    def add(self, answers: dict[str, Answer], table: Tabulated) -> None:
        """Take some answers that come from one table."""
        answers, accuracy, notes = table.finished(answers)
        self.answers |= answers
        self.proven |= {*answers} if accuracy.is_proven else set()
        self.accuracies.append(accuracy)
        self.notes += notes

    def play(self, start: Start, table: Model | None = None, action: str | None = None) -> Play:
        """Return the play from one start, after the inquiry's own action or another."""
        action = action or self.action
        if (key := (id(start), table, action)) not in self._plays:
            options = [*first_choice(start.table, start.state)[1]] if action else []
            first = options.index(action) if action in options else None
            self._plays[key] = Play(self.plan, start.origin, self.players, first, table)
        return self._plays[key]

    def occurrences(self, event: int) -> Result | None:
        """Average `Play.occurrences` over the starts, or return None if any has no short cut."""
        starts, found = self.situation.starts, []
        for start in in_parts(starts):
            if not (one := self.play(start).occurrences(event)):
                return None
            found.append(one)
        return averaged(found, [start.setup.chance for start in starts])

    def tabulated(self, asked: Asked, span: Span, until: Asked | None = None) -> Tabulated:
        """Follow a span, as far into its rare outcomes as the question needs."""

        self.is_of_this_turn &= span.is_short

        def tables() -> Iterator[Table]:
            yield self._table(asked, span, until, 0)
            # Further on there may be too many positions, or a number may overflow.
            with contextlib.suppress(OddsmithError):
                yield from (self._table(asked, span, until, depth) for depth in DEPTHS[1:])

        def is_enough(found: Tabulated) -> bool:
            return found.doubt <= TOLERANCE and not found.is_mean_open()

        return finest(asked, tables(), is_enough)

    def keep(self, question: str, answer: Callable[["Inquiry"], None]) -> None:
        """Answer a question about the rest of the game, from the store if it was asked before."""

        def worked_out() -> tuple[dict[str, Any], Accuracy]:
            answer(own := Inquiry(self.names, self.situation, self.plan, self.players, self.action))
            answers = {name: asdict(one) for name, one in own.answers.items()}
            chances = own.distribution and [*own.distribution.items()]
            notes = own.notes + ([] if own.accuracy.is_proven else self.plan.sampling_notes)
            found = {"answers": answers, "chances": chances, "question": own.question}
            return found | {"notes": notes, "proven": [*own.proven]}, own.accuracy

        plan, starts = self.plan, self.situation.starts
        facts = [(spelled(one.setup.settings), one.state.tolist(), one.player) for one in starts]
        how = self.action, plan.method, plan.asked, [str(one.setup.chance) for one in starts]
        # A position can tell more than its state does, such as the points in a championship.
        digest = hashlib.sha256(repr((self.situation.understood, facts, how)).encode()).hexdigest()[
            :12
        ]
        names = ",".join(player.name for player in self.players)
        item = pass_item(plan.game, plan.settings, f"odds of {question} by {names} from {digest}")
        is_storable = not any(player.function for player in self.players)
        found, accuracy = kept(item if is_storable else None, worked_out)
        self.answers |= {name: Answer(**one) for name, one in found["answers"].items()}
        self.distribution = found["chances"] and dict(found["chances"])
        self.question, self.is_played = found["question"], True
        self.is_of_this_turn = False
        self.notes += found["notes"]
        self.proven.update(found["proven"])
        self.accuracies.append(accuracy)

    def _table(self, asked: Asked, span: Span, until: Asked | None, depth: int) -> Table:
        table, lapsed = Table(), Counter[str]()
        for start in in_parts(self.situation.starts):
            if until:
                span = replace(
                    span, stops=Reading(self.names, until, GAME, self.situation, start).holds_in
                )
            reading = Reading(self.names, asked, span, self.situation, start)
            reading.check()
            for share, draw, found in self._by_draw(reading, start, depth):
                self._note_no_end(asked, found.endless, 0 if depth else share)
                _add(table, found, share, partial(reading.verdict, draw=draw))
                table.scales.append(partial(reading.scale, found, draw))
                for outcome, chance in found.chances.items():
                    lapsed.update(dict.fromkeys(reading.lapsed(outcome), share * chance))
        for name, chance in () if depth else lapsed.items():
            instead = "ask about an event, dice or turn_score instead"
            if chance > 1 - TOLERANCE:
                raise OddsmithError(f"{name} lasts only for a turn, and is gone by then: {instead}")
            self.notes.append(
                f"Take care: in {float(chance):.1%} of the outcomes this turn's {name} is gone "
                f"when the span ends, and counts as 0 or as the next turn's. There, {instead}."
            )
        return table

    def on_next_roll(self, asked: Asked) -> Tabulated | None:
        """None if this turn has no roll left."""
        table = Table()
        for start in in_parts(self.situation.starts):
            reading = Reading(self.names, asked, NEXT_ROLL, self.situation, start)

            def verdict(outcome: Outcome, reading: Reading = reading, start: Start = start) -> Any:
                return reading.verdict(outcome, start.draws[0]) if outcome[1][0] else None

            query = reading.query(verdict)
            found = self._noted(play := self.play(start), play.distribution(query))
            if not (_rolled(found) or self.action):
                if not (action := self.best_roll(start)):
                    return None
                self.rolls_anyway = action
                found = self.play(start, action=action).distribution(query)
            if rolled := _rolled(found):
                _add(table, found, start.setup.chance / rolled, verdict)
            else:
                self.notes.append(
                    f"After {self.action} no roll is left in this turn. What the roll in hand "
                    "does counts for the turn."
                )
                verdict = partial(reading.verdict, draw=start.draws[0])
                _add(table, found, start.setup.chance, verdict)
            table.scales.append(partial(reading.scale, found, start.draws[0]))
        return Tabulated(asked, table)

    def best_roll(self, start: Start) -> str | None:
        play = self.play(start)
        state, options = first_choice(play.model, start.state)
        if len(rolling := rolling_options(play.model, start.state)) < 2:
            return next(iter(rolling), None)
        graph, policy = play.evaluator.look_ahead(state[None])
        losses = dict(zip(options, Options(graph, graph.roots, policy.bounds).loss, strict=True))
        return min(rolling, key=losses.__getitem__)

    def _by_draw(
        self, reading: Reading, start: Start, depth: int
    ) -> Iterator[tuple[Number, Draw, Outcomes]]:
        """Dice mean something else under each draw, though they play alike."""
        draws, shared = start.draws if reading.is_by_draw else start.draws[:1], None
        for draw in draws:
            verdict = partial(reading.verdict, draw=draw)
            is_own = reading.with_dice and draw.faces_as is None
            play = self.play(start, model_of(self.model.game, draw.settings) if is_own else None)
            if is_own or len(draws) == 1:
                found = play.distribution(reading.query(verdict, depth))
            else:
                found = shared = shared or play.distribution(
                    reading.query(lambda outcome: outcome, depth)
                )
            yield start.setup.chance / len(draws), draw, self._noted(play, found)

    def _noted(self, play: Play, found: Outcomes) -> Outcomes:
        self.bold_moves.add(found.first_action)
        if found.is_played:
            self.is_played = True
            self.accuracies.append(play.accuracy)
        return found

    def _note_no_end(self, asked: Asked, endless: float, share: Number) -> None:
        if not endless or {source for source, _ in asked.caps} <= _SURE_IF_ENDLESS:
            return
        if self.endless is None:
            raise OddsmithError(
                f"with these strategies the span never ends {endless:.2%} of the time: choose "
                "others, or end it with --within"
            )
        self.endless += share * endless


def _rolled(found: Outcomes) -> Number:
    return sum(chance for (_, counts), chance in found.chances.items() if counts[0])


def _add(table: Table, found: Outcomes, share: Number, verdict: Any) -> None:
    table.add((verdict(outcome), share * chance) for outcome, chance in found.chances.items())
    table.left_out += float(share * found.left_out)
    table.noise += float(share) ** 2 / found.games if found.games else 0
