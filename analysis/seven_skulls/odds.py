"""The chances of a hand: exact counts over the dice, or weighed by what the betting has shown."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsmith.analysis.questions.expressions.scope import identifier
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results.answers import CHANCE, Odds, Question, answer, plain_name
from oddsmith.analysis.seven_skulls import expressions, profiles
from oddsmith.analysis.seven_skulls.advice import about
from oddsmith.analysis.seven_skulls.knowledge import knowledge
from oddsmith.analysis.seven_skulls.names import EVENTS, SHOWDOWN, scope_of
from oddsmith.solver.games.seven_skulls import notation
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import TOLERANCE
from oddsmith.solver.runtime.errors import OddsmithError, unknown
from oddsmith.solver.runtime.parsing import tidy
from oddsmith.solver.secrets.equities import showdowns
from oddsmith.solver.secrets.public_tree import LOST, SPLIT, WON
from oddsmith.solver.secrets.solution import BettingModel

POT, VALUE = "share of the pot", "value"


def questions() -> list[Question]:
    meanings = SHOWDOWN | {name: meaning for name, (meaning, _) in EVENTS.items()}
    meanings[VALUE] = "the coins that each seat gains; with goal=match, its chance"
    return [Question(name, meaning) for name, meaning in meanings.items()]


def questions_at(model: BettingModel, at: str) -> list[Question]:
    """The value of the game is only for the opening."""
    notation.read(model.game, model.settings, model.game.position(at), in_play=False)
    return [one for one in questions() if one.name != VALUE]


def _value(model: BettingModel, at: str, players: Sequence[Player]) -> Odds:
    if at.strip():
        raise OddsmithError(
            f"strategies and {VALUE!r} are worked out from the opening: leave out --at"
        )
    values, accuracy = profiles.results(model, players)
    unit = CHANCE if model.is_match else model.goal.unit
    meaning = "takes all the coins" if model.is_match else "gains this many coins a hand"
    answers = {
        f"seat-{n + 1}": answer(value, f"seat {n + 1} {meaning}", unit)
        for n, value in enumerate(values)
    }
    answers = {VALUE: answers["seat-1"], **answers}
    notes = []
    if model.is_match and (endless := 1 - sum(values)) > TOLERANCE:
        answers["endless"] = answer(endless, "the match never ends, and nobody wins")
        notes.append("With these strategies the match may never finish.")
    names = tuple(player.name for player in players)
    return Odds(
        model.game.name, dict(model.settings), "", "", answers, accuracy, tuple(notes), names
    )


def odds(model: BettingModel, request: Request, players: Sequence[Player]) -> Odds:
    question, named = request.question, set(players) != {Player(OPTIMAL)}
    name, every = plain_name(question), [one.name for one in questions()]
    is_plain = not (request.is_qualified or request.after)
    if is_plain and (name == VALUE or (named and question is None)):
        return _value(model, request.at, players)
    if is_plain and named and name in every:
        raise OddsmithError(f"{name} is about the dice, not about strategies: ask {VALUE!r}")
    if is_plain and (question is None or name in every):
        return _of_the_dice(model, [*SHOWDOWN] if question is None else [name], request.at)
    scope = scope_of(model)
    if (
        name not in every
        and re.fullmatch(r"[a-z-]*", tidy(name))
        and " " not in tidy(question)
        and not scope.find(identifier(name))
    ):
        raise unknown(
            "question", str(question), dict.fromkeys([*every, *map(plain_name, scope.listed)])
        )
    # With a first move, to win is to take the pot.
    text = {VALUE: "points", "none": "points", "win": "share > 0" if request.after else "win"}.get(
        name, question
    )
    found = expressions.odds(model, str(text), request, players)
    first = {name: next(iter(found.answers.values()))} if name in every else {}
    return replace(found, answers=found.answers | first)


def _of_the_dice(model: BettingModel, asked: list[str], at: str) -> Odds:
    game, deal, position = model.game, model.deal, model.game.position(at)
    known = notation.read(game, model.settings, position, in_play=False)
    told = knowledge(model, known)
    match = f"This is about one showdown. For the chance in the match, ask {VALUE!r}."
    accuracy, notes = told.accuracy, [*told.notes, *([match] if model.is_match else [])]
    counts = told.mine[..., None] * showdowns(deal, told.theirs)

    def share(part: Any, whole: Any = 1) -> float | Fraction:
        if counts.dtype.kind == "f":
            return float(part / (whole * counts.sum()))
        return Fraction(int(part), whole * int(counts.sum()))

    won, split, lost = (counts[..., result].sum() for result in (WON, SPLIT, LOST))
    values = {"win": share(won), "split": share(split), "lose": share(lost)}
    values["equity"] = share(2 * won + split, 2)
    if asked[0] in EVENTS:
        values[asked[0]] = share((counts.sum(axis=2) * EVENTS[asked[0]][1](deal)).sum())
    meanings = {one.name: one.meaning for one in questions()}
    return Odds(
        game=game.name,
        rules=dict(model.settings),
        position=position.understood(),
        about=about(deal, known),
        answers={
            name: answer(values[name], meanings[name], POT if name == "equity" else CHANCE)
            for name in asked
        },
        accuracy=accuracy,
        notes=tuple(notes),
    )
