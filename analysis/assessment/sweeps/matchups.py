"""Each character, deck or faction against each, averaged over who starts."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.analysis.analysts.base import Analyst
from oddsmith.analysis.assessment.jobs.workers import PROBLEM, Outcome
from oddsmith.analysis.balance.figure_names import SEATS
from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.settings import Setting, spelled
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import OddsmithError, counted, either

MATCHUPS, LOPSIDED, PICK_SPREAD = "matchups", "lopsided", "pick-spread"
_MOST_PICKS, _ROUNDING = 24, 1e-9
_ORDINALS = [("first", "second"), ("1", "2"), ("one", "two"), ("a", "b")]


@dataclass(frozen=True)
class Between:
    """These are the two settings that pick each side's character, and what both can pick."""

    names: tuple[str, str]
    """They are in seat order."""
    picks: Sequence[Any]

    @property
    def pairs(self) -> list[dict[str, Any]]:
        """These are the settings of each game, with the first seat's pick changing slowest."""
        every = itertools.product(self.picks, repeat=2)
        return [dict(zip(self.names, pair, strict=True)) for pair in every]


def read_between(analyst: Analyst, given: object) -> Between:
    """Read the names of the two settings, and check that their match-ups can be played."""
    game, typed = analyst.game, parsing.listed(given)  # type: ignore[arg-type]
    settings = [game.settings.named(name) for name in typed]
    if len({one.name for one in settings}) != 2 or len(settings) != 2:
        alike = next(twins(list(game.settings)), None)
        example = ",".join(one.name for one in alike) if alike else "first,second"
        raise OddsmithError(
            f"name two different settings, which pick each side's character, as in --between "
            f"{example}"
        )
    figures = analyst.figure_names()[SEATS]
    sides = [name for name in figures if name.startswith("team-")] or [
        name for name in figures if name.startswith("seat-")
    ]
    if len(sides) != 2:
        raise OddsmithError(
            f"a match-up is between two sides, and {game.name} has {counted(len(sides), 'side')} "
            "here: choose settings that give it two"
        )
    first, second = settings[::-1] if _is_backwards(*(one.name for one in settings)) else settings
    return Between((first.name, second.name), _common_picks(first, second))


def twins(settings: Sequence[Setting]) -> Iterator[tuple[Setting, Setting]]:
    """Yield the pairs of settings that offer the same words, as each side's character would."""
    pairs = itertools.combinations(settings, 2)
    return ((one, other) for one, other in pairs if one.words and {*one.words} == {*other.words})


def _is_backwards(first: str, second: str) -> bool:
    words = [re.findall(r"[a-z]+|\d+", name) for name in (first, second)]
    return any(late in words[0] and early in words[1] for early, late in _ORDINALS)


def _common_picks(first: Setting, second: Setting) -> list[Any]:
    for setting in first, second:
        if not 1 < len(setting.values) <= _MOST_PICKS:
            raise OddsmithError(
                f"{setting.name} has no list of characters to pick from: "
                f"name a setting with 2 to {_MOST_PICKS} words or numbers"
            )
    theirs = {*map(parsing.typed, second.values)}
    if len(picks := [one for one in first.values if parsing.typed(one) in theirs]) < 2:
        raise OddsmithError(
            f"{first.name} and {second.name} do not offer the same picks, so the sides cannot "
            "change seats: name two settings that do, or use sweep"
        )
    return picks


def matchups(between: Between, outcomes: Sequence[Outcome]) -> Measure:
    """Make the measure from the outcome of each of the `pairs`."""
    names, size = [*map(parsing.typed, between.picks)], len(between.picks)
    for number, (pair, outcome) in enumerate(zip(between.pairs, outcomes, strict=True)):
        # Rules may well forbid both sides to pick the same.
        if PROBLEM in outcome and number % (size + 1):
            raise OddsmithError(f"with {spelled(pair)}, {outcome[PROBLEM]}")
    done = [outcome for outcome in outcomes if PROBLEM not in outcome]
    unit, side = done[0]["units"]["seat-1"], "team" if "team-1" in done[0]["values"] else "seat"
    starting, replying = (
        np.reshape(
            [one.get("values", {}).get(f"{side}-{n}", np.nan) for one in outcomes], (size, -1)
        )
        for n in (1, 2)
    )
    shares, accuracy = (
        (starting + replying.T) / 2,
        weakest(Accuracy(**one["accuracy"]) for one in done),
    )
    by_pair = pd.MultiIndex.from_product([names, names], names=["pick", "against"])
    columns = {"share": shares, "going first": starting, "going second": replying.T}
    table = pd.DataFrame({name: grid.ravel() for name, grid in columns.items()}, by_pair)
    ranking = _ranking(names, shares, 2 * accuracy.margin + _ROUNDING)
    figures = {
        LOPSIDED: answer(np.nanmax(shares - shares.T), "the widest gap between two picks", unit),
        PICK_SPREAD: answer(
            np.ptp(ranking["average"]), "the best pick's average, less the worst's", unit
        ),
    }
    tables = {MATCHUPS: table.reset_index(), "ranking": ranking}
    units = dict.fromkeys([*columns, "average"], unit)
    return Measure("Are the match-ups even?", figures, tables, accuracy, units, name=MATCHUPS)


def _ranking(names: Sequence[str], shares: Floats, error: float) -> pd.DataFrame:
    is_mirror = np.eye(len(names), dtype=np.bool_)
    averages = np.where(is_mirror, 0, shares).sum(axis=1) / (len(names) - 1)
    whole = np.where(np.isnan(shares), averages.mean(), shares)
    better = [either(names[n] for n in own) if own else "" for own in _better_picks(whole, error)]
    table = pd.DataFrame({"pick": names, "average": averages, "better picks": better})
    order = np.lexsort([np.array(names), -averages.round(9)])
    return table.iloc[order].reset_index(drop=True)


def _better_picks(shares: Floats, error: float) -> list[list[int]]:
    """For each pick, list others of which one does better, whatever the opponent picks.

    That is one pick that is never worse and sometimes better, or some whose mix is always better.
    The list is empty for a pick that is the best reply to something.
    """
    from scipy.optimize import linprog

    found, size = [], len(shares)
    for own in shares:
        lead = shares - own
        alone = np.flatnonzero((lead >= -error).all(axis=1) & (lead > error).any(axis=1))
        # The unknowns are the chance of each pick in a mix, and the least that the mix gains.
        mix: Any = linprog(
            c=[*[0] * size, -1],
            A_ub=np.column_stack([-lead.T, np.ones(size)]),
            b_ub=np.zeros(size),
            A_eq=[[*[1] * size, 0]],
            b_eq=[1],
        ).x
        mixed = np.flatnonzero(mix[:-1] > 1e-6).tolist() if mix[-1] > max(error, 1e-6) else []
        found.append([int(alone[lead[alone].sum(axis=1).argmax()])] if len(alone) else mixed)
    return found


def over_both_seatings(
    settings: Sequence[Setting], changes: Sequence[Mapping[str, Any]], spreads: Sequence[float]
) -> list[float]:
    """Return each job's spread, or the larger one if another job has the sides' picks swapped.

    A strong pick in the weak seat looks even, but only for as long as it has that seat.
    """
    found = dict(zip(map(spelled, changes), spreads, strict=True))

    def swapped(own: Mapping[str, Any]) -> list[str]:
        pairs = ((one.name, other.name) for one, other in twins(settings))
        return [spelled({**own, a: own[b], b: own[a]}) for a, b in pairs]

    return [
        max([spread, *(found.get(other, spread) for other in swapped(own))])
        for own, spread in zip(changes, spreads, strict=True)
    ]
