"""From a request to the way in which it is answered."""

import difflib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from oddsmith.analysis.questions.expressions.scope import identifier
from oddsmith.analysis.questions.expressions.tabulating import ANSWER, Asked, Tabulated
from oddsmith.analysis.questions.odds import names as kinds
from oddsmith.analysis.questions.odds.goal import add_endless, answer_goal
from oddsmith.analysis.questions.odds.inquiry import Inquiry
from oddsmith.analysis.questions.odds.names import Count, Field, Names, events_of
from oddsmith.analysis.questions.odds.questions import (
    DISTRIBUTIONS,
    TIMES,
    about_number,
    question_named,
    questions,
    refuse_named_spans,
)
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results.answers import CHANCE, SPANS, Answer, answer, plain_name
from oddsmith.solver.play.spans.counting import (
    GAME,
    NEXT_ROLL,
    ROLL,
    ROLLS,
    TURN,
    TURNS,
    Span,
)
from oddsmith.solver.runtime.errors import OddsmithError, either, unknown
from oddsmith.solver.runtime.parsing import tidy

_NAMED_SPANS = {"roll": NEXT_ROLL, "turn": TURN, "game": GAME}


class Asking:
    """This is a request that has been read and checked.

    All that is wrong with the request is found here, before any work.
    """

    def __init__(self, names: Names, request: Request) -> None:
        self._names, self._model, self._request = names, names.model, request
        self._known, self._events = (
            [one.name for one in questions(self._model)],
            events_of(self._model),
        )
        self._name, self._value = None, None
        if request.question is not None:
            seats = len(self._model.sides)
            self._name, self._value = question_named(request.question, self._known, seats)
        elif request.is_qualified:
            self._name = self._known[0]
        self._span = self._typed_span()
        self.answer: Callable[[Inquiry], None] = self._way()

    @property
    def asked(self) -> str:
        return "" if self._value is None else f"{self._name}={self._value}"

    def _typed_span(self) -> Span:
        request, span = self._request, GAME
        if request.within is not None:
            length, unit = request.length()
            span = Span(unit, length)
        until = None if request.until is None else self._names.until(request.until)
        self._until = until if isinstance(until, Asked) else None
        return span if isinstance(until, Asked) else replace(span, until=until)

    def _way(self) -> Callable[[Inquiry], None]:
        request, name = self._request, self._name
        if name is None:
            return (
                self._standard if request.question is None else self._expression(request.question)
            )
        if name in DISTRIBUTIONS and (request.is_qualified or name == "turn-score"):
            return self._number(name)
        if name == self._known[0] or name in DISTRIBUTIONS:
            if request.is_qualified:
                return self._goal(name)
            return partial(self._in_game, question=name)
        event, span = (name, "") if name in self._events else name.rsplit("-", 1)
        if request.is_qualified:
            return self._qualified_event(event, span)
        return partial(self._event, event=event, spans=[span] if span else [*SPANS])

    def _asked(self, span: Span, *texts: str) -> Asked:
        for text in filter(None, [self._request.given, *texts]):
            refuse_named_spans(self._names, text)
        asked = Asked(self._names.scope, self._request.given, *texts)
        for name in self._variables(asked):
            is_long = span.unit != ROLLS and not (span.until or self._until)
            if is_long and not self._names.readables[name].adds_pips:
                others = [
                    *{kinds.TURN_SCORE} & {*self._names.scope.names},
                    *map(identifier, self._events),
                ]
                gains = f", or ask about {either(others)}" if others else ""
                raise OddsmithError(
                    f"{name} lasts only for a turn, and the span is longer: add "
                    f'--within "1 roll" or the like{gains}'
                )
        return asked

    def _variables(self, asked: Asked) -> list[str]:
        names = (source.name for source, _ in asked.caps if isinstance(source, Field))
        return [name for name in names if self._names.readables[name].blank is not None]

    def _is_of_one_turn(self, asked: Asked) -> bool:
        return any(self._names.readables[name].adds_pips for name in self._variables(asked))

    def _tabulated(self, inquiry: Inquiry, asked: Asked, span: Span) -> Tabulated:
        if self._is_of_one_turn(asked):
            if not span.is_short:
                inquiry.notes.append(
                    f"With {self._variables(asked)[0]}, the span ends with this turn."
                )
            span = replace(span, is_one_turn=True)
        return inquiry.tabulated(asked, span, self._until)

    def _standard(self, inquiry: Inquiry) -> None:
        self._in_game(inquiry, self._known[0])
        for event in self._events:
            self._event(inquiry, event, ["roll", "turn"], with_counts=False)

    def _in_game(self, inquiry: Inquiry, question: str) -> None:
        if question == self._known[0]:
            inquiry.keep(question, partial(answer_goal, name=question))
            return
        if question in DISTRIBUTIONS:
            inquiry.keep(self.asked or question, self._number(question))
        else:
            inquiry.keep(question, partial(self._event_in_game, event=question))
        _note_match(inquiry)

    def _event_in_game(self, inquiry: Inquiry, event: str) -> None:
        if mean := inquiry.occurrences(self._model.events.index(event)):
            parts = zip(self._wording(event, "game"), mean.values, (CHANCE, TIMES), strict=True)
            for (name, meaning), value, unit in parts:
                inquiry.answers[name] = answer(value, meaning, unit)
            inquiry.accuracies.append(mean.accuracy)
            inquiry.proven.update(inquiry.answers if mean.accuracy.is_proven else ())
            return
        inquiry.endless = 0
        self._in_span(inquiry, event, "game", with_counts=True)
        if inquiry.endless:
            del inquiry.answers[f"{event}-game-count"]
            add_endless(inquiry, inquiry.endless)
            inquiry.notes.append("Events count only for as long as the game can still end.")

    def _in_span(self, inquiry: Inquiry, event: str, span: str, with_counts: bool) -> None:
        asked = Asked(self._names.scope, None, *_happening(event)[: 1 + with_counts])
        if span == "roll":
            table = inquiry.on_next_roll(asked)
        else:
            table = inquiry.tabulated(asked, _NAMED_SPANS[span])
        if table:
            (name, meaning), (count, how_often) = self._wording(event, span)
            found = {name: table.mean(0, meaning)}
            if with_counts:
                found[count] = table.mean(1, how_often, TIMES)
            inquiry.add(found, table)

    def _wording(self, event: str, span: str) -> list[tuple[str, str]]:
        """Return the name and the meaning of an event's chance in a span, and of its mean count."""
        return [
            (f"{event}-{span}", f"{self._events[event]} {SPANS[span]}"),
            (f"{event}-{span}-count", f"how often, on average, {SPANS[span]}"),
        ]

    def _event(
        self, inquiry: Inquiry, event: str, spans: Sequence[str], with_counts: bool = True
    ) -> None:
        for span in spans:
            if span == "game":
                self._in_game(inquiry, event)
            else:
                self._in_span(inquiry, event, span, with_counts)
        if not inquiry.answers:
            raise OddsmithError(
                "no roll is left in this turn: ask about the turn, or the next position"
            )
        if with_counts and "roll" in spans and (cause := self._model.guide.causes.get(event)):
            self._event(inquiry, cause, ["roll"], with_counts=False)
            inquiry.notes.append(
                f"{cause}-roll is the chance by the dice alone. {event}-roll also counts in what "
                f"the player then does about a {cause}."
            )

    def _qualified_event(self, event: str, when: str) -> Callable[[Inquiry], None]:
        request = self._request
        if when and request.has_span:
            raise OddsmithError(
                f"{event}-{when} has a span of its own: with another span, ask {event}"
            )
        span, (happens, count) = _NAMED_SPANS.get(when, self._span), _happening(event)
        asked, where = self._asked(span, count, happens), request.meaning(SPANS[when or "game"])

        def answer(inquiry: Inquiry) -> None:
            table = self._tabulated(inquiry, asked, span)
            found = {ANSWER: table.mean(1, f"{self._events[event]}, {where}")}
            if when:
                found[f"{event}-{when}"] = found[ANSWER]
                found[f"{event}-{when}-count"] = table.mean(0, "how often, on average", TIMES)
            else:
                found |= table.distribution(ANSWER, "", "how often, on average", TIMES)
                inquiry.distribution, inquiry.question = table.floats(), f"{event}, {where}"
            self._finish(inquiry, asked, span, found, table)

        return answer

    def _goal(self, name: str) -> Callable[[Inquiry], None]:
        model, where = self._model, self._request.meaning(SPANS["game"])
        if not model.goal.is_share:
            fewest = model.goal.fewest
            text = (
                kinds.POINTS
                if fewest is None
                else _happening(model.events[fewest])[1]
                if fewest
                else TURNS
            )
            return self._expression(text, name)
        seats = range(1, len(model.sides) + 1)
        asked = self._asked(self._span, "win", "share", *(f"share[{seat}]" for seat in seats))

        def answer(inquiry: Inquiry) -> None:
            table, seat = self._tabulated(inquiry, asked, self._span), inquiry.situation.player + 1
            found = {
                ANSWER: table.mean(0, f"seat {seat} is among the winners, {where}"),
                name: table.mean(1, "the same; a shared win counts in part"),
                **{f"seat-{n}": table.mean(1 + n, f"the same, for seat {n}") for n in seats},
            }
            self._finish(inquiry, asked, self._span, found, table)

        return answer

    def _number(self, name: str) -> Callable[[Inquiry], None]:
        span = TURN if name == "turn-score" and not self._request.has_span else self._span
        asked = self._asked(span, TURNS if name == "turns-left" else identifier(name))

        def answer(inquiry: Inquiry) -> None:
            table = self._tabulated(inquiry, asked, span)
            about, unit = about_number(self._model, name, inquiry.situation.player)
            if self._request.is_qualified:
                about = f"{about.replace('final ', '')}, {self._request.meaning('at the end')}"
            inquiry.distribution, inquiry.question = table.floats(), about
            found = table.distribution(name, f"{name}-", about, unit, self._value)
            self._finish(inquiry, asked, span, found, table)

        return answer

    def _expression(self, text: str, also: str = "") -> Callable[[Inquiry], None]:
        self._require_known(text)
        sources = {source for source, _ in Asked(self._names.scope, self._request.given).caps}
        sources |= {source for source, _ in self._asked(ROLL, text).caps}
        is_turn = kinds.TURN_SCORE in sources or self._is_of_one_turn(self._asked(ROLL, text))
        is_turn &= not self._request.has_span
        span, usual = (TURN, SPANS["turn"]) if is_turn else (self._span, SPANS["game"])
        asked = self._asked(span, text)
        words = asked.expressions[0].text
        # An action may be named after what it scores, as a box is, and counts all the same.
        if words.isidentifier() and (name := self._names.scope.find(words)) and name.grows:
            words = name.meaning
        meaning = f"{words}, {self._request.meaning(usual)}"

        def answer(inquiry: Inquiry) -> None:
            table = self._tabulated(inquiry, asked, span)
            found = table.answers(meaning)
            if not table.is_chance:
                inquiry.distribution, inquiry.question = table.floats(), meaning
            self._finish(
                inquiry, asked, span, ({also: found["mean"]} if also else {}) | found, table
            )

        return answer

    def _require_known(self, text: str) -> None:
        """A single word may as well be meant for a named question."""
        scope = self._names.scope
        if tidy(text) == kinds.WIN and self._model.seats == 1 and not self._request.is_qualified:
            raise OddsmithError(
                "alone, this game is not played to win: ask average, or over --within a span"
            )
        if not text.strip():
            raise OddsmithError(f"the question is empty: ask {self._known[0]}, or see --list")
        if re.fullmatch(r"[^\W\d][\w-]*( [a-z]+)*", tidy(text)) and not scope.find(
            identifier(text)
        ):
            words = tidy(text).split()
            is_code = {"and", "or", "not", "in"} & {*words} or all(
                scope.find(part) or part.isdecimal() for part in tidy(text).split("-")
            )
            if not is_code or difflib.get_close_matches(plain_name(text), self._known, cutoff=0.9):
                every = dict.fromkeys([*self._known, *map(plain_name, scope.listed)])
                raise unknown("question", text, every, short=True)

    @property
    def is_about_rolls(self) -> bool:
        return self._span.unit == ROLLS

    def _finish(
        self, inquiry: Inquiry, asked: Asked, span: Span, found: dict[str, Answer], table: Tabulated
    ) -> None:
        inquiry.add(found | table.condition(), table)
        model, keys = self._model, [*asked.caps]
        if len(model.sides) > 1 and span.unit == TURNS and span.length > 1:
            inquiry.notes.append(
                f'Every seat\'s turns count. For {span.length} of each, say "{span.length} rounds".'
            )
        if (kinds.DICE, None) in keys and span == GAME and not self._until:
            inquiry.notes.append(
                'These dice are the last of the game. For the next, add --within "1 roll"; for '
                "what follows from a roll, give it with --at."
            )
        if span == GAME and not self._until and any(isinstance(one, Field) for one, _ in keys):
            inquiry.notes.append(
                "Fields are read at the end of the game. To ask whether a condition ever holds, "
                "give it after --until too."
            )
        if (kinds.DICE, None) in keys and kinds.DICE in self._names.readables:
            inquiry.notes.append('dice is the last roll. The rules\' own is field("dice").')
        if any(
            isinstance(one, Count) and seat is not None and one[0] != one[1] for one, seat in keys
        ):
            inquiry.notes.append(
                "Where an action has an event's name, a seat's count is of what it chose."
            )
        if not span.is_short:
            _note_match(inquiry)


def _happening(event: str) -> tuple[str, str]:
    """Expressions for whether it happens, and how often."""
    count = f"count({json.dumps(identifier(event), ensure_ascii=False)})"
    return f"{count} >= 1", count


def _note_match(inquiry: Inquiry) -> None:
    if inquiry.situation.stakes:
        inquiry.notes.append("The rest of the game is the rest of this match.")
