"""A championship for two as a whole, from the measures of one match.

Each match's starter is drawn. So who wins it says nothing of how long it took, and the matches are
independent.
"""

from collections.abc import Callable

import numpy as np

from oddsmith.analysis.results.answers import CHANCE, answer, mean
from oddsmith.analysis.results.measure import (
    DISTRIBUTION_UNITS,
    Measure,
    distribution_figures,
    distribution_table,
)
from oddsmith.solver.language.guide.draws import Stakes
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.runtime.accuracy import TAIL, weakest

NAME = "championship"
FIGURES = ["title-first-starter", "title-from-behind", "matches-mean"]


def championship(stakes: Stakes, of_a_match: Callable[[str], Measure]) -> Measure:
    """Work out the measures of a whole championship from those of one match."""
    fairness, length, skill = map(of_a_match, ("fairness", "length", "skill"))
    first, lengths = fairness["seat-1"], length.tables["turns"]
    one, some, turns = np.bincount(lengths["turns"], lengths[CHANCE]), np.ones(1), np.zeros(1)
    for count in range(1, max(stakes.matches) + 1):
        some = np.convolve(some, one)
        turns = np.pad(turns, (0, len(some) - len(turns))) + stakes.matches.get(count, 0) * some
    by_turns = {count: chance for count, chance in enumerate(turns.tolist()) if chance > TAIL**2}
    matches = float(mean(stakes.matches))
    figures = {
        FIGURES[0]: answer(stakes.worth(0, first), "for whoever starts the first match", WIN.unit),
        FIGURES[1]: answer(stakes.lost[0], "the champion lost the first match", CHANCE),
        FIGURES[2]: answer(matches, "matches in a championship, on average", "matches"),
        **distribution_figures(
            by_turns,
            "title-turns",
            "turns in a championship",
            "turns",
            matches * length["turns-mean"],
        ),
    }
    ladder = skill.table.iloc[:, :2].set_axis(["strategy", "match"], axis=1)
    ladder["title"] = ladder["match"].map(stakes.title)
    tables = {
        "turns": distribution_table(by_turns, "turns"),
        "matches": distribution_table(stakes.matches, "matches"),
        "ladder": ladder,
    }
    units = DISTRIBUTION_UNITS | dict.fromkeys(["match", "title"], WIN.unit)
    accuracy = weakest(one.accuracy for one in (fairness, length, skill))
    return Measure("What is the championship like?", figures, tables, accuracy, units)
