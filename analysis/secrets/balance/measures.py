"""The balance measures of a game with secrets. Where hands make a match, most are of one hand."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from oddsmith.analysis.balance import MATCH, Balance, length, skill, slips
from oddsmith.analysis.balance.figure_names import SEATS, STAKES, summaries
from oddsmith.analysis.balance.uses import use_figure, use_of, worth_figure
from oddsmith.analysis.balance.vitals import DECISIONS, LENGTH, SKILL, TENSION
from oddsmith.analysis.questions.request import Request
from oddsmith.analysis.results.answers import CHANCE, Answer, answer
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.analysis.results.values import possible
from oddsmith.analysis.secrets import strategies
from oddsmith.analysis.secrets.asking.names import Reading
from oddsmith.analysis.secrets.asking.odds import odds
from oddsmith.analysis.secrets.asking.spans import TURNS, Following, Play, Span
from oddsmith.analysis.secrets.balance.bluffs import bluffs
from oddsmith.analysis.secrets.balance.decisions import decisions, stages_in, visits_of
from oddsmith.analysis.secrets.balance.face_up import is_measured_by_seat, secrets
from oddsmith.analysis.secrets.words import POT, families, words_of
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.play.strategies.players import OPTIMAL, RANDOM_PLAY, Player
from oddsmith.solver.runtime.accuracy import Accuracy, of_a_difference, weakest
from oddsmith.solver.runtime.errors import GameFault, TooLarge
from oddsmith.solver.runtime.progress import in_parts
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import spread, starting
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.solution import equilibrium_of, fetch
from oddsmith.solver.secrets.solving import profiles
from oddsmith.solver.secrets.solving.equilibrium import require_room
from oddsmith.solver.secrets.solving.network import Network
from oddsmith.solver.secrets.trees.nodes import SPLIT

MATCH_TOLERANCE = 1e-3
_OF_A_HAND = "All but fairness, length and slips are of one hand, played for {}."
_MOST_MECHANICS, _TABLES_TO_MEASURE = 8, 7
_ENDLESS = 1e9
"""So many turns stand for a game that may never end."""


def balance(
    asked: SecretModel, tolerance: object, rule: Callable[[SecretModel], Measure]
) -> Balance:
    """Return a game's measures. `rule` finds its rule of thumb."""
    model, match = asked.one_hand, asked.guide.secrets.match
    whole = asked.under(match.whole, tolerance or MATCH_TOLERANCE) if match else asked
    require_room(model.network, model.tolerance, _TABLES_TO_MEASURE)
    words, has_rivals = words_of(model), model.states.players == 2
    own = {
        "endings": _endings if words.has_showdown else None,
        "pots": _pots if POT in model.guide.secrets.terms(model.rules) else None,
        "bluffs": bluffs if has_rivals else None,
        "secrets": secrets,
        "moves": _moves,
        "skill": _skill,
        "mechanics": _mechanics if mechanics_of(model) else None,
        "rule-of-thumb": rule,
    }
    span, is_whole = "hand" if match else "game", asked.is_match
    measures = {"fairness": partial(fairness, whole if is_whole else model)}
    measures |= {name: partial(_about, span, one, model) for name, one in own.items() if one}
    notes = [*model.caveats, *[_OF_A_HAND.format(model.goal.unit)] * is_whole]
    try:
        require_room(whole.network, whole.tolerance)
        span = MATCH if match else span
        measures |= {
            name: partial(_about, span, one, whole)
            for name, one in (("length", _length), (slips.NAME, _slips))
        }
        measures = (
            {MATCH: partial(fairness, whole), **measures} if match and not is_whole else measures
        )
    except TooLarge:
        if is_whole:
            raise
        notes.append("The whole match is left out, as it does not fit the memory.")
    variant = f" to {model.tolerance}, {whole.tolerance}, from {asked.head_start}"
    return Balance(asked.game, asked.settings, measures, notes, variant)


def _about(span: str, measure: Callable[[SecretModel], Measure], model: SecretModel) -> Measure:
    return replace(measure(model), span=span)


def figure_names(model: SecretModel) -> dict[str, list[str]]:
    """Return the names of each measure's figures, as far as they can be told before any work."""
    hand, seats = model.one_hand, model.states.players
    mechanics, has_match = mechanics_of(hand), bool(model.guide.secrets.match)
    ladder = [RANDOM_PLAY, *dict(strategies.usual_strategies(hand)), *[OPTIMAL] * (seats == 1)]
    each, is_betting = range(1, seats + 1), words_of(hand).has_showdown
    found = {
        SEATS: [*(f"seat-{n}" for n in each), *["spread"] * (seats > 1)],
        "endings": ["drop", "showdown", "split"] * is_betting,
        "pots": summaries(POT) * (POT in hand.guide.secrets.terms(hand.rules)),
        "bluffs": ["bluffs", f"bluffs-per-{'hand' if has_match else 'game'}", "mixed"]
        * (seats > 1),
        "secrets": [
            "face-up",
            "secrets",
            *(f"secrets-seat-{n}" for n in each if is_measured_by_seat(hand.states)),
        ],
        "moves": [DECISIONS, *map(use_figure, mechanics)],
        "skill": [f"{name}-result" for name in ladder],
        "mechanics": [*map(worth_figure, mechanics)],
        "rule-of-thumb": [
            "cost",
            *([f"cost-seat-{n}" for n in each] + ["best-response"]) * (seats > 1),
        ],
        "length": summaries("hands" if has_match else "turns"),
        slips.NAME: slips.names(seats),
    }
    return {name: own for name, own in found.items() if own}


def vitals(found: Balance, model: SecretModel) -> Measure:
    """Measure each side of the balance. A game of one turn is as long as its choices."""
    seats, moves = found.measure("fairness"), found.measure("moves")
    blind, accuracy = strategies.met(model, Player(RANDOM_PLAY), Player(OPTIMAL))
    cost = abs(sum(fetch(model, []).results()) - sum(blind)) / len(blind)
    turns = _mean_turns(model.network, fetch(model, []).strategy.chances)
    is_one_turn = abs(turns - 1) < 1e-9
    figures = seats.figures | moves.figures
    figures[LENGTH] = (
        replace(moves.figures[DECISIONS], meaning=f"a {moves.span}'s length")
        if is_one_turn
        else answer(turns, "a game's length", "turns")
    )
    figures[SKILL] = answer(cost, "what playing at random costs", model.goal.unit)
    if "endings" in found.names:
        figures[TENSION] = answer(1 - found.measure("endings")["drop"], "showdowns", CHANCE)
    return Measure("", figures, {}, weakest([seats.accuracy, accuracy]), span=seats.span)


def fairness(model: SecretModel) -> Measure:
    """Measure what each seat gets. For points, the stakes say how large a gap is."""
    solved, goal = fetch(model, []), model.goal
    results, unit = [possible(one, goal) for one in solved.results()], goal.unit
    figures = {
        f"seat-{n}": answer(one, f"{unit} for seat {n}", unit) for n, one in enumerate(results, 1)
    }
    if results[1:]:
        figures["spread"] = answer(
            np.ptp(results), "the better seat's worth, less the other's", unit
        )
    if results[1:] and not goal.is_share:
        figures[STAKES] = answer(
            _stakes(model), "the usual gap between the seats' results in one game", unit
        )
    table = pd.DataFrame({"seat": range(1, len(results) + 1), "worth": results})
    span = MATCH if model.is_match else "hand" if model.guide.secrets.match else "game"
    question = "Is one hand fair?" if span == "hand" else f"Is the {span} fair?"
    return Measure(question, figures, {"seats": table}, solved.accuracy, {"worth": unit}, span=span)


def _stakes(model: SecretModel) -> float:
    """Return the gap's root mean square, which is 1 where one seat wins and one loses."""
    network, solved = model.network, fetch(model, [])
    changes = network.worth(solved.values, slice(None)) - solved.values[network.owners]
    variance = visits_of(model)[network.owners] @ (solved.strategy.chances * changes**2)
    return 2 * float(np.sqrt(variance + solved.values[0] ** 2))


def _endings(model: SecretModel) -> Measure:
    best, rows, shown = strategies.best_play(model), defaultdict[str, float](float), np.zeros(3)
    for stage, often in stages_in(model, visits_of(model)):
        for paths in spread(starting(stage), [best, best]):
            if paths.node.is_showdown:
                shown += often * paths.results()
            elif paths.node.mover == NOBODY:
                chances = np.bincount(paths.history, paths.likelihood(0).sum(axis=1))
                for history, chance in zip(paths.histories, chances, strict=True):
                    when = "after" if paths.node.under else "before"
                    seat, action = history[-1] if history else (-1, "")
                    rows[
                        f"seat {seat + 1}: {action}, {when} the roll" if history else "no showdown"
                    ] += often * chance
    total, dropped = shown.sum() + sum(rows.values()) or 1, sum(rows.values())
    won, split = (shown.sum() - shown[SPLIT]) / total, shown[SPLIT] / total
    figures = {
        "drop": answer(dropped / total, "someone drops", CHANCE),
        "showdown": answer(won, "a showdown has a winner", CHANCE),
        "split": answer(split, "a showdown splits the pot", CHANCE),
    }
    ways = [
        *((name, n / total) for name, n in sorted(rows.items())),
        ("showdown", won),
        ("split", split),
    ]
    tables = {"endings": pd.DataFrame(ways, columns=["ending", CHANCE])}
    return Measure(
        "How does a hand end?", figures, tables, fetch(model).accuracy, DISTRIBUTION_UNITS
    )


def _pots(model: SecretModel) -> Measure:
    found = odds(model, Request(POT), [Player(OPTIMAL)] * model.states.players)
    pots, term = found.distribution or {}, model.guide.secrets.terms(model.rules)[POT]
    figures = distribution_figures(pots, POT, term.meaning, model.goal.unit)
    tables = {"pots": distribution_table(pots, POT)}
    return Measure("How large are the pots?", figures, tables, found.accuracy, DISTRIBUTION_UNITS)


def mechanics_of(model: SecretModel) -> dict[str, Sequence[str]]:
    """Return the guide's mechanics with their actions; or else each of a few words for actions."""
    actions = words_of(model).actions
    if declared := model.guide.mechanics:
        return {
            name: [one for one in actions if (own(one) if callable(own) else one in own)]
            for name, own in declared.items()
        }
    found = families(actions)
    return {f"“{word}”": own for word, own in found.items() if 1 < len(found) <= _MOST_MECHANICS}


def _moves(model: SecretModel) -> Measure:
    offered, taken, mechanics = defaultdict[str, float](float), Counter[str](), mechanics_of(model)
    by_mechanic = {name: np.zeros(2) for name in mechanics}
    for paths, often in decisions(model):
        assert paths.shares is not None
        actions, is_open = paths.node.actions, paths.node.even > 0
        held, counts = often.sum(axis=0), np.einsum("kn,kan->an", often, paths.shares)
        for action, own, count in zip(actions, is_open, counts, strict=True):
            offered[action] += held @ own
            taken[action] += count.sum()
        for name, members in mechanics.items():
            is_its = np.isin(actions, members)
            can = is_open[is_its].any(axis=0) & is_open[~is_its].any(axis=0)
            by_mechanic[name] += counts[is_its].sum(axis=0) @ can, held @ can
    order = [one for one in words_of(model).actions if offered[one] > 1e-12]
    rows = [(one, offered[one], taken[one], taken[one] / offered[one]) for one in order]
    table = pd.DataFrame(rows, columns=["action", "open per game", "taken per game", "use"])
    figures = {DECISIONS: answer(sum(taken.values()), "by all players together", DECISIONS)}
    for name, sums in by_mechanic.items():
        figures |= use_of(name, *sums) if sums[1] > 1e-12 else {}
    return Measure(
        "Which moves are used?", figures, {"options": table}, fetch(model).accuracy, {"use": CHANCE}
    )


def _skill(model: SecretModel) -> Measure:
    network, about = model.network, skill.rungs(dict(strategies.usual_strategies(model)))
    own = {name: strategies.strategy_of(model, Player(name)) for name in in_parts([*about])}
    is_solo, by_seat, endless = model.states.players == 1, {}, {}
    pairs = [(name, name) for name in about] if is_solo else [*itertools.permutations(about, 2)]
    pairs += [
        (name, name) for name in (OPTIMAL, RANDOM_PLAY) if not (is_solo or network.goal.is_share)
    ]
    played = {
        pair: strategies.results_of(
            network, profiles.chances_of(network, [own[name] for name in pair[is_solo:]])
        )
        for pair in pairs
    }
    for pair in pairs:
        games = [played[pair], played[pair[::-1]]][: model.states.players]
        by_seat[pair] = np.array([results[0, seat] for seat, (results, _) in enumerate(games)])
        endless[pair] = round(float(np.mean([never[0] for _, never in games])), 8)
    return skill.ladder(about, by_seat, endless, network.goal, fetch(model).accuracy)


def _mechanics(model: SecretModel) -> Measure:
    solved, losses, seats = fetch(model, []), {}, range(model.states.players)
    accuracies = [solved.accuracy]
    for name, actions in in_parts([*mechanics_of(model).items()]):
        try:
            found = [
                equilibrium_of(Network(model.states.without(n, actions)), model.tolerance)
                for n in seats
            ]
        except GameFault:
            # Without it the game cannot end.
            continue
        lost = [solved.results()[n] - one.results()[n] for n, one in enumerate(found)]
        losses[name] = model.network.sign * np.array(lost)
        accuracies += [one.accuracy for one in found]
    return skill.worths(
        losses, len(seats), model.goal, of_a_difference(solved.accuracy, weakest(accuracies))
    )


def _mean_turns(network: Network, chances: np.ndarray) -> float:
    turns = np.array([tally.events.count("turn") for tally in network.tallies])
    found = float(network.visits(chances)[network.owners] @ (chances * turns))
    return found if found < _ENDLESS else np.inf


def _length(model: SecretModel) -> Measure:
    name, solved = "hands" if model.guide.secrets.match else "turns", fetch(model, [])
    words, network, chances = words_of(model), model.network, defaultdict[int, float](float)
    best = [strategies.best_play(model)] * 2
    play = Play(Spot(network, 0, 0), None, best, best, lambda: solved.strategy.chances)
    following = Following(words, Reading(words, 0, {}), {TURNS: math.inf}, play, Span())
    for read, state, _, chance in following.outcomes():
        chances[0 if following.is_endless(state) else read[TURNS]] += chance
    endless = chances.pop(0, 0)
    ended = {turns: chance / (1 - endless) for turns, chance in chances.items()} or {0: 1.0}
    meaning = f"{name} in a {'match' if name == 'hands' else 'game'}"
    figures, tables = (
        distribution_figures(ended, name, meaning, name),
        {name: distribution_table(ended, name)},
    )
    notes = (f"With best play {endless:.1%} of games never end, and those are left out.",) * bool(
        endless
    )
    return Measure(length.QUESTION, figures, tables, solved.accuracy, DISTRIBUTION_UNITS, notes)


def _slips(model: SecretModel) -> Measure:
    def length_for(player: Player) -> tuple[Answer, Accuracy]:
        _, chances, accuracy = strategies.outcome_of(model, [player] * model.states.players)
        whole, unit = ("match", "hands") if model.guide.secrets.match else ("game", "turns")
        return answer(
            _mean_turns(model.network, chances), f"a {whole}'s length, on average", unit
        ), accuracy

    return slips.measure_of(partial(strategies.met, model), length_for, model.goal)
