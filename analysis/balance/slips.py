"""Is it fair between ordinary players, and how much does the better one win by?"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from oddsmith.analysis.results.answers import Answer, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.language.rules.goal import Goal
from oddsmith.solver.play.graphs.origin import over_seats
from oddsmith.solver.play.strategies.players import Player, slipping
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.progress import in_parts

NAME, QUESTION = "slips", "What if the players make mistakes?"
CAREFUL, CASUAL = 5, 20
"""So many times in 100, the two kinds of player take any option at random."""
BETTER = "better-player"


Met = tuple[list[float], Accuracy]
"""What one player gets in each seat, with another kind in all the others."""


def figure_of(times: int, figure: str) -> str:
    """Return the name of a figure for a table at which everyone slips so many times in 100."""
    return f"{slipping(times).name}-{figure}"


def names(seats: int) -> list[str]:
    """Return the names of the measure's figures."""
    own = ["seat-1", "length", *(["spread"] if seats > 1 else [])]
    each = [figure_of(times, name) for times in (CAREFUL, CASUAL) for name in own]
    return [BETTER, *each] if seats > 1 else each


def met(study: Study, one: Player, others: Player) -> Met:
    """Play one player against a table of others, in each seat."""
    return _all_met(study, [(one, others)])[one, others]


def _all_met(study: Study, pairs: Sequence[tuple[Player, Player]]) -> dict[tuple[Player, ...], Met]:
    found = dict[tuple[Player, ...], Met]()
    for pair, by_seat in zip(pairs, study.in_each_seat(pairs), strict=True):
        accuracies = [result.accuracy for result in (*by_seat, over_seats(by_seat))]
        found[pair] = [float(result.values[0]) for result in by_seat], study.accuracy(accuracies)
    return found


def slips(study: Study) -> Measure:
    """Measure the seats and the length among players who slip, and the better one's edge."""
    careful, casual = players = slipping(CAREFUL), slipping(CASUAL)
    pairs = [(careful, careful), (casual, casual), *[(careful, casual)] * (study.model.seats > 1)]
    results = _all_met(study, pairs)
    lengths = dict(zip(players, study.each(study.length_for, players), strict=True))

    def length(player: Player) -> tuple[Answer, Accuracy]:
        turns, rolls = lengths[player].values
        meaning, unit = "a game's length, on average", "turns" if turns else "rolls"
        return answer(turns or rolls, meaning, unit), lengths[player].accuracy

    return measure_of(lambda *pair: results[pair], length, study.model.goal)


def measure_of(
    meet: Callable[[Player, Player], Met],
    length_for: Callable[[Player], tuple[Answer, Accuracy]],
    goal: Goal,
) -> Measure:
    """Make the measure, from a way to play two players and a way to find a game's length."""
    figures, rows, accuracies = dict[str, Answer](), [], []
    for times in in_parts([CAREFUL, CASUAL]):
        player, when = slipping(times), f"if all slip {times} times in 100"
        (values, accuracy), (length, of_length) = meet(player, player), length_for(player)
        seats = {f"seat-{n}": value for n, value in enumerate(values, 1)}
        spread = {"spread": float(np.ptp(values))} if values[1:] else {}
        rows.append({"strategy": player.name, **seats, **spread, length.unit: length.value})
        own = {"seat-1": answer(values[0], f"{goal.unit} for seat 1, {when}", goal.unit)}
        for value in spread.values():
            meaning = f"the best seat's value, less the worst's, {when}"
            own["spread"] = _estimate(value, meaning, goal.unit, accuracy, times=2)
        own["length"] = _estimate(length.value, f"{length.meaning}, {when}", length.unit, of_length)
        figures |= {figure_of(times, name): one for name, one in own.items()}
        accuracies += [accuracy, *([of_length] if of_length.is_proven else [])]
    if spread:
        values, accuracy = meet(slipping(CAREFUL), slipping(CASUAL))
        meaning = f"for one who slips {CAREFUL} times in 100, where the others slip {CASUAL}"
        figures = {BETTER: answer(sum(values) / len(values), meaning, goal.unit), **figures}
        accuracies.append(accuracy)
    units = dict.fromkeys([*seats, *spread], goal.unit)
    return Measure(QUESTION, figures, {NAME: pd.DataFrame(rows)}, weakest(accuracies), units)


def _estimate(value: float, meaning: str, unit: str, accuracy: Accuracy, times: int = 1) -> Answer:
    """A simulated figure gets its own error, which for a gap is that of two seats."""
    return Answer(
        value, None, unit, meaning, None if accuracy.is_proven else times * accuracy.margin
    )
