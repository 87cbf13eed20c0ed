"""The odds in a game with secrets: by the dice alone where that will do, and else by play."""

import contextlib
import functools
import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from oddsmith.analysis.questions.expressions.expression import Expression
from oddsmith.analysis.questions.expressions.scope import Key, identifier
from oddsmith.analysis.questions.expressions.tabulating import (
    Asked,
    Table,
    Tabulated,
)
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results.answers import CHANCE, Answer, Odds, Question, answer, plain_name
from oddsmith.analysis.results.values import possible
from oddsmith.analysis.secrets import strategies
from oddsmith.analysis.secrets.asking import names
from oddsmith.analysis.secrets.asking.advice import surprise_notes
from oddsmith.analysis.secrets.asking.names import OF_THE_DICE, Reading, Source, scope_of, source_of
from oddsmith.analysis.secrets.asking.positions import Position
from oddsmith.analysis.secrets.asking.spans import Following, NeedsPlay, Play, Span
from oddsmith.analysis.secrets.words import AGAINST, Words, words_of
from oddsmith.solver.language.guide.typed import impossible
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import EXACT, TOLERANCE, Accuracy, weakest
from oddsmith.solver.runtime.errors import OddsmithError, quote, unknown
from oddsmith.solver.runtime.parsing import tidy
from oddsmith.solver.secrets.consulting import completed, followed, read_moves
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import Paths, Policy, at_random, by_table, starting
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.solution import fetch
from oddsmith.solver.secrets.trees.nodes import Node

VALUE, POT = "value", "share of the pot"
_FINEST_FRACTION, _MOST_SPOTS = 10**12, 10_000
_WEIGHED = "What is hidden is weighed by how often the strategies play this history with it."
_ENDLESS = "the game is never over"
_ONE_HAND = f"This is about one hand. For the whole game, ask {VALUE!r}."


def questions(model: SecretModel) -> list[Question]:
    """List the questions that have names."""
    words, goal = words_of(model), model.goal
    meanings = dict(OF_THE_DICE) if words.has_showdown else {}
    if goal.is_share:
        meanings.setdefault(names.WIN, "each seat's share of the win")
    meanings |= {VALUE: f"what each seat gets, in {goal.unit}", "turns": "how many turns are left"}
    for name, term in model.guide.secrets.terms(model.rules).items():
        meanings.setdefault(plain_name(name), term.meaning)
    for event in names.events_of(words)[1:]:
        meanings.setdefault(event, model.guide.events.get(event, "how often it happens"))
    return [Question(*pair) for pair in meanings.items()]


def odds(model: SecretModel, request: Request, players: Sequence[Player]) -> Odds:
    """Answer a named question or an expression."""
    words, name = words_of(model), plain_name(request.question)
    meanings = {one.name: one.meaning for one in questions(model)}
    is_plain, is_usual = not request.is_qualified, set(players) == {Player(OPTIMAL)}
    of_the_dice = (
        words.has_showdown and not request.after and (is_usual or request.question is not None)
    )
    is_value = name == VALUE or (not of_the_dice and request.question is None)
    if is_plain and (
        is_value or (name == names.WIN and not words.has_showdown and name in meanings)
    ):
        return _Question(model, request, players, []).values(name if name == names.WIN else VALUE)
    scope = scope_of(words)
    if (
        name not in meanings
        and re.fullmatch(r"[a-z-]+", tidy(request.question))
        and request.question
        and not scope.find(identifier(name))
    ):
        raise unknown(
            "question", request.question, dict.fromkeys([*meanings, *map(plain_name, scope.listed)])
        )
    if request.question is None and of_the_dice and is_plain:
        return _Question(model, request, players, [*OF_THE_DICE]).means(meanings)
    is_result = name in (VALUE, "none") or (
        name == names.WIN and bool(request.after) and words.has_showdown
    )
    result = names.WIN if model.goal.is_share and not words.has_showdown else names.POINTS
    text = identifier(name) if name in meanings else request.question
    if is_result:
        text = result if name != names.WIN else "win[{me}]"
    question = _Question(model, request, players, [str(text)])
    if is_plain and not is_usual and name in meanings and not question.is_played:
        raise OddsmithError(f"{name} is about the dice, not about strategies: ask {VALUE!r}")
    if is_plain and name in OF_THE_DICE and of_the_dice:
        return question.means(meanings)
    return question.distribution(name if name in meanings else None, meanings.get(name, ""))


class _Question:
    def __init__(
        self, model: SecretModel, request: Request, players: Sequence[Player], texts: Sequence[str]
    ) -> None:
        self._request, self._players = request, players
        self._position = position = Position(model, request.at)
        self._start = position.start(is_played=False)
        self._words: Words = position.words
        scope = scope_of(self._words)
        self._until = None if request.until is None else _until(request.until, self._words)
        probe = Asked(scope, request.given, *(text.replace("{me}", "1") for text in texts))
        reading = Reading(self._words, 0, position.patterns)
        self.is_played = bool(request.after or request.has_span or not texts) or any(
            map(reading.is_played, probe.caps)
        )
        if self.is_played:
            self._start = position.start(is_played=True)
        self._model, self._firsts = position.model, _first_decisions(self._start)
        self._me = self._seat()
        self._asked = Asked(
            scope, request.given, *(text.replace("{me}", str(self._me + 1)) for text in texts)
        )
        self._reading = Reading(self._words, self._me, position.patterns)
        self._filters: list[Key] = [(Source(names.FITS, name), None) for name in position.patterns]
        self._notes = [*self._model.caveats]
        self._accuracies: list[Accuracy] = [EXACT]

    def _seat(self) -> int:
        """Return the seat whose position it is: the one to act, unless the position says."""
        if self._position.decider is not None:
            return self._position.decider
        on_turn = self._words.states.seat_at(self._start.state) % self._words.states.players
        return self._firsts[0].mover if self._firsts else on_turn

    @functools.cached_property
    def _policies(self) -> list[Policy]:
        self._accuracies.append(strategies.accuracy_of(self._model, self._players))
        return strategies.policies_of(self._model, self._players)

    @functools.cached_property
    def _chances(self) -> np.ndarray:
        outcome = strategies.outcome_of(self._model, self._players)
        self._accuracies.append(outcome.accuracy)
        return outcome.chances

    @functools.cached_property
    def _way_here(self) -> tuple[Paths | None, Sequence[Policy] | None]:
        """This is the path to the start, and how it is played from there if that has changed."""
        start = self._start
        if not (start.stage and start.edges):
            return None, None
        self._notes += [_WEIGHED] * bool(start.history)
        if set(self._players) == {Player(OPTIMAL)}:
            reading = read_moves(solved := fetch(self._model, [start.stage]), start)
            self._notes += surprise_notes(start, reading)
            self._accuracies.append(reading.accuracy)
            reading.paths.histories = [start.history[len(start.history_before) :]]
            return reading.paths, [by_table(completed(solved, reading.paths, reading.table))] * 2
        paths = starting(start.stage)
        for edge in start.edges:
            paths.shares = self._policies[paths.node.mover](paths) if paths.node.actions else None
            paths = followed(paths, edge, start.board)
        return paths, [*self._policies]

    def _play(self, action: str | None) -> Play:
        paths, own = self._way_here
        later = self._policies
        first = own or later
        if action:
            nodes = {
                one.node or strategies.open_decisions(one.network)[one.vertex].node
                for one in self._firsts
            }
            before = len(paths.histories[0]) if paths else 0
            first = [functools.partial(_forced, one, action, nodes, before) for one in first]
        return Play(self._start, paths, first, later, lambda: self._chances)

    def _span(self) -> Span:
        kinds = {source_of(key).kind for key in self._asked.caps}
        is_whole = not self._words.has_showdown and max(kinds, default=0) > names.FITS
        turns = math.inf if is_whole or self._request.has_span else 1
        if self._request.within is not None:
            count, unit = self._request.length()
            if unit == "rolls":
                raise OddsmithError(
                    "with secrets, a span is in turns or rounds, or ends by --until"
                )
            turns = count * (self._words.states.players if unit == "rounds" else 1)
        elif self._words.has_showdown:
            turns = 1
        return Span(turns, self._until)

    def _caps(self) -> dict[Key, float]:
        caps = dict.fromkeys(self._filters, math.inf) | self._asked.caps
        for key, cap in self._until.caps.items() if self._until else ():
            caps[key] = max(cap, caps.get(key, 0))
        return caps

    def _tabulated(self, action: str | None) -> Tabulated:
        if not self.is_played:
            with contextlib.suppress(NeedsPlay):
                policies = [at_random] * 2
                play = Play(self._start, self._way_here[0], policies, policies)
                return self._table(play, Span(1, is_until_a_choice=True), _denominator(self._start))
            self.is_played = True
        return self._table(self._play(action), self._span(), 0)

    def _table(self, play: Play, span: Span, denominator: int) -> Tabulated:
        following, table = Following(self._words, self._reading, self._caps(), play, span), Table()
        has_counts = any(
            source_of(key).kind in (names.EVENT, names.ACTION) for key in self._asked.caps
        )
        for read, state, _, chance in following.outcomes():
            if all(map(read.get, self._filters)):
                verdict = self._asked.verdict(read)
                is_open = verdict is not None and has_counts and following.is_endless(state)
                table.add([(_ENDLESS if is_open else verdict, chance)])
        if denominator:
            table.chances = {
                key: Fraction(round(n * denominator)) for key, n in table.chances.items()
            }
        total = self._require_some(sum(table.chances.values()) + (following.left_out or 0))
        chances = {key: n / total for key, n in table.chances.items()}
        return Tabulated(self._asked, Table(chances, following.left_out / total))

    def _require_some(self, total: Any) -> Any:
        if not total:
            raise impossible("nothing fits all that it says, so leave something out")
        return total

    def _actions(self) -> list[str | None]:
        if not self._request.after:
            return [None]
        if not self._firsts:
            raise OddsmithError("nobody has a choice here: leave out --after")
        return [
            *self._request.actions([*dict.fromkeys(a for one in self._firsts for a in one.actions)])
        ]

    def _odds(self, by_action: dict[str | None, dict[str, Answer]], **more: Any) -> Odds:
        move, answers = next(iter(by_action.items()))
        return Odds(
            game=self._model.game.name,
            rules=dict(self._model.settings),
            position=self._position.understood(self._start),
            about=self._about(),
            answers=answers,
            accuracy=weakest(self._accuracies),
            notes=tuple(dict.fromkeys(self._notes)),
            strategies=tuple(player.name for player in self._players) * self.is_played,
            move=move,
            after={action: own for action, own in by_action.items() if action},
            **more,
        )

    def _about(self) -> str:
        """Say what the guide calls each hand that the position gives."""
        words, patterns, lines = self._words, self._position.patterns, []
        if not (words.shared and self._model.guide.secrets.nickname and self._firsts):
            return ""
        spot, own = self._on_the_board(self._firsts[0]), words.name_of(words.shared, True)
        for who, name, seat in (
            ("You hold", own, self._me),
            ("The other holds", AGAINST, 1 - self._me),
        ):
            if (pattern := patterns.get(name)) and not pattern.is_slang:
                held = (
                    n for n, one in enumerate(spot.holdings[seat]) if one and pattern.fits(one[0])
                )
                lines += [f"{who} {words.holding_in_words(spot, seat, n)}." for n in held]
        return " ".join(lines)

    def _on_the_board(self, spot: Spot) -> Spot:
        """Return a spot under the common dice that the position gives, if they are yet to fall."""
        for node in spot.stage.nodes if spot.stage and spot.node and not spot.node.under else ():
            for board, (sight, *_) in enumerate(node.boards.sights if node.boards else ()):
                pattern = self._position.patterns.get(sight.name)
                if pattern and not pattern.is_slang and pattern.fits(sight):
                    return replace(spot, edges=(node.edges[0],), board=board)
        return spot

    def _note_one_hand(self) -> None:
        is_one_of_many = len(self._words.network.stages) > 1 and self._words.has_showdown
        self._notes += [_ONE_HAND] * (is_one_of_many and self._request.within is None)

    def means(self, meanings: dict[str, str]) -> Odds:
        """Give the mean of each expression, which is a name."""
        table, texts = self._tabulated(None), [one.text for one in self._asked.expressions]
        units = {"equity": POT}
        found = {
            name: table.mean(n, meanings[name], units.get(name, CHANCE))
            for n, name in enumerate(texts)
        }
        self._note_one_hand()
        return self._odds({None: found})

    def distribution(self, name: str | None, meaning: str) -> Odds:
        """Give the chance of one expression, or of each of its values."""
        tables = {action: self._tabulated(action) for action in self._actions()}
        whole = (
            "in this hand"
            if self._words.has_showdown
            else "in this turn"
            if self._span().turns == 1
            else "by the end of the game"
        )
        meaning = f"{meaning or self._asked.expressions[0].text}, {self._request.meaning(whole)}"
        by_action = {}
        for action, table in tables.items():
            own = table.answers(meaning)
            if name and (table.is_chance or table.is_number):
                own = {
                    name: next(iter(own.values())),
                    **(
                        {}
                        if table.is_chance and not self._request.is_qualified and not action
                        else own
                    ),
                }
            by_action[action], accuracy, notes = table.finished(own | table.condition())
            self._accuracies.append(accuracy)
            self._notes += notes
        first = next(iter(tables.values()))
        self._note_one_hand()
        distribution = None if first.is_chance else first.floats()
        return self._odds(
            by_action, distribution=distribution, question=meaning * (not first.is_chance)
        )

    def values(self, name: str) -> Odds:
        """Give what each seat gets from here to the end of the game."""
        network, goal = self._words.network, self._words.network.goal
        is_best = set(self._players) == {Player(OPTIMAL)}
        if is_best and not (self._filters or self._request.after or self._start.edges):
            solved = fetch(self._model, [])
            self._accuracies.append(solved.accuracy)
            chances = solved.strategy.chances
        else:
            chances = self._chances
        results = np.column_stack(strategies.results_of(network, chances))
        by_action = {}
        for action in self._actions():
            *values, endless = self._results(action, results).tolist()
            unit, verb = (CHANCE, "wins") if goal.is_share else (goal.unit, "gets this on average")
            seats = {
                f"seat-{n + 1}": answer(possible(v, goal), f"seat {n + 1} {verb}", unit)
                for n, v in enumerate(values)
            }
            own = seats[f"seat-{self._me + 1 if self._request.at.strip() or action else 1}"]
            by_action[action] = {name: own, **seats}
            if endless > 1000 * TOLERANCE:
                by_action[action]["endless"] = answer(
                    endless, "the game never ends, and nobody wins"
                )
                self._notes.append("With these strategies the game may never finish.")
        return self._odds(by_action)

    def _results(self, action: str | None, by_vertex: np.ndarray) -> np.ndarray:
        network = self._words.network
        if not (self._filters or action or self._start.edges):
            return by_vertex[self._start.vertex]
        caps = self._caps() | {(Source(names.RESULT, names.OVER), None): 1}
        following = Following(self._words, self._reading, caps, self._play(action), Span(1))
        total, sums = 0.0, np.zeros(by_vertex.shape[1])
        for read, state, gains, chance in following.outcomes():
            if all(map(read.get, self._filters)):
                total += chance
                sums += chance * (
                    by_vertex[network.vertex_of[state]] + [*gains[: len(sums) - 1], 0]
                )
        return sums / float(self._require_some(total))


def _forced(policy: Policy, action: str, nodes: set[Node], before: int, paths: Paths) -> np.ndarray:
    """Play by a policy, but take an action at the first decision wherever it is open."""
    shares, node = policy(paths), paths.node
    if node not in nodes or action not in node.actions:
        return shares
    taken = np.array([one == action for one in node.actions])[:, None] * (node.even > 0)
    is_first = np.array([len(one) == before for one in paths.histories])[paths.history]
    return np.where(is_first[:, None, None] & taken.any(axis=0), taken, shares)


def _first_decisions(start: Spot) -> list[Spot]:
    """Return the decisions that can come first from a spot, or from the first turn after it."""
    states = start.network.states
    if (
        not states.begins_turn(start.state)
        and start.state == 0
        and states.begins_turn(to := states.targets[0][0])
    ):
        start = Spot(start.network, to, to)
    waiting, met, found = [start], set(), []
    for spot in itertools.islice(waiting, _MOST_SPOTS):
        found += [spot] if spot.actions else []
        for one in () if spot.actions else spot.following():
            if (one.state, one.node) not in met:
                met.add((one.state, one.node))
                waiting.append(one)
    return found


def _until(text: str, words: Words) -> Expression:
    scope = scope_of(words)
    with contextlib.suppress(OddsmithError):
        scope.quoted["count"](text)
        text = f"count({text!r})"
    found = Expression(text, scope, is_condition=True)
    if any(source_of(key).kind <= names.FITS for key in found.caps):
        raise OddsmithError(f"--until takes an action, an event or the table, not {quote(text)}")
    return found


def _denominator(start: Spot) -> int:
    """Return a number of ways that covers all chance before any choice, or 0 if there is none."""
    states, known = start.network.states, dict[int, int]()

    def ways(state: int, depth: int) -> int:
        pause = states.pauses[state]
        is_end = (
            depth > 0 and states.is_table(state) and (depth > 1 or states.begins_turn(start.state))
        )
        if is_end or pause.score or (pause.actions and not states.has_showdown):
            return 1
        if state not in known:
            known[state] = 0
            below = (
                (ways(target, depth + 1) for target in {*states.targets[state]})
                if depth < 200
                else [0]
            )
            known[state] = math.lcm(*below) * (1 if pause.actions else sum(pause.ways))
        return known[state]

    found = 0 if start.edges else ways(start.state, 0)
    return found if found < _FINEST_FRACTION else 0
