"""A large game's vitals from seeded games, for trials that are quoted to two digits."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from oddsmith.analysis.balance import fairness, tension
from oddsmith.analysis.balance.uses import Usage, met_in_batches
from oddsmith.analysis.balance.vitals import (
    DECISIONS,
    LENGTH,
    ROLLS,
    SKILL,
    TENSION,
    Averages,
    is_a_race,
    side_figures,
    vitals,
)
from oddsmith.analysis.results.answers import Answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.play.graphs.origin import in_real_seats
from oddsmith.solver.play.seeded.sampler import BATCHES, error_of_batches
from oddsmith.solver.play.shared.decisions import SharedDecisions
from oddsmith.solver.play.shared.seeded import Played
from oddsmith.solver.runtime.accuracy import Z_95
from oddsmith.solver.runtime.arrays import Flags, Floats, Ints


def rough_vitals(study: Study) -> Measure:
    """Measure the seats exactly, and the other vitals by seeded games where that is quicker.

    A figure from seeded games has an error of its own.
    """
    mdp, *others = study.decisions
    if others or not isinstance(mdp, SharedDecisions) or not (played := mdp.seeded_games()):
        return vitals(study)
    seats, turns = fairness.seats(study), np.bincount(played.turns[:, 0])
    tense = _comebacks(mdp, played) if is_a_race(mdp.model) else _turns_in_doubt(mdp, played)
    by_game: dict[str, Any] = {
        LENGTH: turns,
        ROLLS: played.rolls,
        TENSION: tense,
        DECISIONS: played.decisions,
        SKILL: played.blind,
    }
    averages = Averages._make(one.mean() for one in by_game.values())
    figures = {
        name: replace(figure, error=_error(by_game[name]))
        for name, figure in side_figures(mdp.model, seats, averages).items()
    }
    return Measure("", seats.figures | figures | _uses(study, played), {}, seats.accuracy)


def _error(by_game: Floats) -> float:
    """What none of the games met may still happen three times in as many."""
    return max(Z_95 * float(by_game.std(ddof=1)) / math.sqrt(len(by_game)), 3 / len(by_game))


def _first_turns(played: Played, holds: Flags) -> Ints:
    """Return the row of each game's first turn that `holds`, or else the number of rows."""
    first = np.full(len(played.rolls), len(holds))
    np.minimum.at(first, played.turns[holds, 0], np.flatnonzero(holds))
    return first


def _comebacks(mdp: SharedDecisions, played: Played) -> Floats:
    """From when a seat is first behind, its exact chance counts in place of how the game ends."""
    (game, source, target), found = played.turns.T, np.zeros(len(played.rolls))
    is_behind = tension.behind_after(mdp.chain, source, target)
    for seat, own in enumerate(is_behind):
        first = _first_turns(played, own)
        places = target[first[first < len(game)]]
        chances = in_real_seats(mdp.chances_in(places), mdp.chain.states(places)[1])
        found[first < len(game)] += tension.with_the_script(chances, len(is_behind))[:, seat]
    return found


def _turns_in_doubt(mdp: SharedDecisions, played: Played) -> Floats:
    game, source, _ = played.turns.T
    done = tension.is_decided(mdp, np.flatnonzero(np.bincount(source)))[source]
    first = _first_turns(played, done)
    return np.bincount(game, np.arange(len(game)) < first[game]).astype(float)


def _uses(study: Study, played: Played) -> dict[str, Answer]:
    (game, nodes), sizes = played.visits.T, np.bincount(np.arange(played.watched) % BATCHES)
    met = met_in_batches(study, nodes, game % BATCHES, sizes)
    batches = [Usage(study, [one]).figures for one in met]
    whole = Usage(study, [met[0]._replace(often=np.mean([one.often for one in met], axis=0))])
    found = {}
    for name, figure in whole.figures.items():
        by_batch = [one[name].value for one in batches if name in one]
        # A mechanic that a whole batch is never offered could have any use at all.
        error = error_of_batches(by_batch) if len(by_batch) == BATCHES else 1.0
        found[name] = replace(figure, error=max(error, 3 / played.watched))
    return found
