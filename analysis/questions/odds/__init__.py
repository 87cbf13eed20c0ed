"""Odds questions about a game with nothing hidden."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from oddsmith.analysis.questions.expressions.tabulating import ANSWER
from oddsmith.analysis.questions.odds.asking import Asking
from oddsmith.analysis.questions.odds.inquiry import (
    Inquiry,
    first_choice,
    rolling_options,
    rolls_in_parts,
)
from oddsmith.analysis.questions.odds.names import Names
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.questions.situation import Situation, situation_at
from oddsmith.analysis.results.answers import AS_PLAYED, CHANCE, GOING_FOR_IT, Answer, Odds
from oddsmith.solver.engine.model.model import some_model
from oddsmith.solver.language.rules.moves import AT_RANDOM, NOBODY
from oddsmith.solver.play.planner.plan import EXACT, Plan
from oddsmith.solver.play.strategies.players import APPROXIMATE, GO_FOR_IT, OPTIMAL, Player
from oddsmith.solver.runtime.accuracy import TOLERANCE, weakest
from oddsmith.solver.runtime.errors import OddsmithError, TooLarge

_GIVEN_UP = 1.25
"""Best play gives a goal up if going for it gets there so many times as often."""


def odds(plan: Plan, players: Sequence[Player], request: Request) -> Odds:
    """Answer a request, with each first move and each case of its position side by side."""
    game, settings = plan.game, plan.settings
    names = Names(some_model(game, settings), settings)
    asking, situation = Asking(names, request), situation_at(game, settings, request.at)

    if Player(GO_FOR_IT) in players:
        players = _with_one_who_goes_for_it(players, situation, request)

    def answered(where: Situation, action: str | None) -> Inquiry:
        asking.answer(inquiry := Inquiry(names, where, plan, players, action))
        return inquiry

    actions = request.actions(_open_in(situation)) if request.after else []
    by_action = {action: answered(situation, action) for action in actions}
    main = by_action[actions[0]] if actions else answered(situation, None)
    move, notes = main.action or _assumed_move(main), list[str]()
    if move and not actions and Player(GO_FOR_IT) not in players:
        notes = _about_move(main, move)
        if (rolling := _rolling_on(main, move)) and request.given is None:
            by_action = {move: main, rolling: answered(situation, rolling)}
    if request.question and not actions and (bold := _going_for_it(main, asking, request)):
        by_action = {**(by_action or {AS_PLAYED: main}), GOING_FOR_IT: bold}
    cases = {
        label: main if one is situation else answered(one, main.action)
        for label, one in situation.cases.items()
        if not main.action or main.action in _open_in(one)
    }
    notes += _caveats(main, asking, request)
    every = [main, *by_action.values(), *cases.values()]
    accuracy = weakest(one.accuracy for one in every)
    method = plan.method if plan.is_consulted or plan.asked == APPROXIMATE else EXACT
    is_sampled = not accuracy.is_proven or method != EXACT
    marked = _with_errors if is_sampled else lambda inquiry: inquiry.answers
    return Odds(
        game=game.name,
        rules=dict(settings),
        position=situation.understood,
        about=situation.about,
        answers=marked(main),
        accuracy=accuracy,
        notes=(*dict.fromkeys([*notes, *situation.notes, *main.notes, *plan.notes_so_far]),),
        strategies=tuple(map(plan.name_of, players)),
        distribution=main.distribution,
        method=method,
        asked=asking.asked,
        assumed=situation.assumed,
        question=main.question,
        move=move,
        is_move_assumed=bool(move and not actions),
        after={action: marked(one) for action, one in by_action.items()},
        cases={label: marked(one) for label, one in cases.items()},
    )


def _open_in(situation: Situation) -> list[str]:
    """Where there is no choice, the one thing that can be done."""
    found = []
    for start in situation.starts:
        model, (state, options) = start.table, first_choice(start.table, start.state)
        mover, moves = model.moves(model.settled(start.state)[0])
        forced = [model.actions[move.label].name for move in moves if mover >= 0 and not moves[1:]]
        is_rolling = not options and model.moves(state)[0] != NOBODY
        found += [*options, *forced, *([model.chance_at(state) or "roll"] if is_rolling else [])]
    if not found:
        raise OddsmithError("the game is over at this position: leave out --after")
    return [*dict.fromkeys(found)]


def _assumed_move(inquiry: Inquiry) -> str | None:
    """What the player does first, if that made a difference and is the same under every draw."""
    if Player(GO_FOR_IT) in inquiry.players:
        return inquiry.bold_moves.pop() if len(inquiry.bold_moves) == 1 else None
    found = set()
    for start in inquiry.situation.starts * inquiry.is_played:
        play = inquiry.play(start)
        state, options = first_choice(play.model, start.state)
        place = play.choice_at(state) if options else AT_RANDOM
        found.add(None if place < 0 else [*options][place])
    return found.pop() if len(found) == 1 else None


def _rolling_on(inquiry: Inquiry, move: str) -> str | None:
    start = inquiry.situation.starts[0]
    return None if move in rolling_options(start.table, start.state) else inquiry.best_roll(start)


def _caveats(inquiry: Inquiry, asking: Asking, request: Request) -> Iterator[str]:
    start, is_best = inquiry.situation.starts[0], set(inquiry.players) == {Player(OPTIMAL)}
    if start.did and request.question not in ("win", "average"):
        yield "Events, turns and turn_score count from after that roll, in whatever turn is on."
    if asking.is_about_rolls and rolls_in_parts(start.table, start.state):
        yield (
            "Here more dice can follow a roll at once, and each roll in the rules counts as one. "
            "For a whole throw, end the span with --until and an action."
        )
    is_near = request.has_span or "turn" in (request.question or "")
    if inquiry.is_played and is_best and is_near and len(inquiry.model.actions):
        yield "This depends on how everyone plays on: best, unless --strategy says otherwise."


def _with_one_who_goes_for_it(
    players: Sequence[Player], situation: Situation, request: Request
) -> Sequence[Player]:
    """Named for all the seats, it is for the one whose position it is. The others play best."""
    if request.question is None:
        raise OddsmithError(f"{GO_FOR_IT} needs something to go for: ask a question")
    if request.given is not None:
        raise OddsmithError(f"{GO_FOR_IT} takes no --given: join that to the question with 'and'")
    if len({*players}) > 1:
        return players
    return [one if n == situation.player else Player(OPTIMAL) for n, one in enumerate(players)]


def _going_for_it(inquiry: Inquiry, asking: Asking, request: Request) -> Inquiry | None:
    """Answer again for a player who goes for it, if best play gives up a goal of this turn.

    An event may be no goal at all, so that counts only if best play never comes to it.
    """
    players, own = [*inquiry.players], inquiry.answers.get(ANSWER)
    is_near = inquiry.is_played and inquiry.is_of_this_turn and request.given is None
    if not (is_near and set(players) == {Player(OPTIMAL)}):
        return None
    never = [n for n, one in inquiry.answers.items() if n.endswith("-turn") and not one.value]
    if not (goals := [ANSWER] if own and own.unit == CHANCE else never):
        return None
    players[inquiry.situation.player] = Player(GO_FOR_IT)
    bold = Inquiry(inquiry.names, inquiry.situation, inquiry.plan, players)
    try:
        asking.answer(bold)
    except TooLarge:
        return None
    gains = (bold.answers[n].value - _GIVEN_UP * inquiry.answers[n].value for n in goals)
    return bold if max(gains) > TOLERANCE else None


def _about_move(inquiry: Inquiry, move: str) -> list[str]:
    start = inquiry.situation.starts[0]
    has_rolls = any(name.endswith("-roll") for name in inquiry.answers)
    is_idle = "turn" in first_choice(start.table, start.state)[1][move].events
    if has_rolls and (rolling := inquiry.rolls_anyway or (is_idle and _rolling_on(inquiry, move))):
        return [f"The player would not roll again. Next-roll answers are for {rolling!r}."]
    return []


def _with_errors(inquiry: Inquiry) -> dict[str, Answer]:
    """Beside simulated answers, the others say that they are not."""
    return {
        name: replace(one, error=0.0) if name in inquiry.proven else one
        for name, one in inquiry.answers.items()
    }
