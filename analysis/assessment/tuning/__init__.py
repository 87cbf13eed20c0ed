"""Finding the smallest change to a game's settings that gives a designer what they want."""

import contextlib
import math
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.assessment.jobs.workers import PROBLEM, Outcome
from oddsmith.analysis.assessment.sweeps.matchups import LOPSIDED, MATCHUPS, PICK_SPREAD
from oddsmith.analysis.assessment.sweeps.plan import HEAD_START, has_head_start
from oddsmith.analysis.assessment.sweeps.running import Runner
from oddsmith.analysis.assessment.tuning.idle import idle_settings
from oddsmith.analysis.assessment.tuning.search import Search
from oddsmith.analysis.assessment.tuning.wants import Wants, with_settings
from oddsmith.analysis.balance.figure_names import SEATS
from oddsmith.analysis.results.display import Displayed
from oddsmith.solver.runtime.accuracy import Accuracy, weakest
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import part

MOST_SOLVES, _RUNNERS_UP = 2000, 3
_WORTH_PROCESSES, _FASTEST = 8, 0.5
"""In seconds: of work at the latest pace, and the least that a trial is expected to take."""
_STEADY = (
    "Not every head start was tried: this takes each seat's value to move steadily with the head "
    "start."
)
_MATCHUPS = (
    f"{LOPSIDED} is the widest gap between the two sides of a match-up, and {PICK_SPREAD} the best "
    "pick's average less the worst's."
)
_ESTIMATES = "Some figures are simulated, so a want that is only just met or missed may not be."


@dataclass(frozen=True)
class Trial:
    """One set of rules that `tune` measured."""

    rules: dict[str, Any]
    """Every setting, and any head start."""
    changes: dict[str, Any]
    """Those that differ from the given ones."""
    met: bool
    missed: tuple[str, ...]
    measures: dict[str, float]
    """The figures of each measure that is wanted, and the seats' values."""
    head_start_seat: int | None
    problem: str
    """Why it could not be measured."""


@dataclass(frozen=True)
class Tuned(Displayed):
    """The result of `tune`."""

    game: str
    rules: dict[str, Any]
    """As they were given."""
    wants: tuple[str, ...]
    minimize: str | None
    best: Trial
    """If it has not `met` the wants, it is the nearest miss."""
    runners_up: tuple[Trial, ...]
    tried: tuple[Trial, ...]
    """In order."""
    headlines: tuple[str, ...]
    """The figures that the wants read."""
    units: dict[str, str]
    hardly_matter: dict[str, str]
    """These are the varied settings that hardly move those figures, each with a sentence."""
    accuracy: Accuracy
    reused: int
    notes: tuple[str, ...]
    method: str


def tune(
    runner: Runner, varied: Mapping[str, list[Any]], texts: Sequence[str], minimize: str | None
) -> Tuned:
    if runner.between and not texts and minimize is None:
        minimize = LOPSIDED
    if not runner.between and re.search(
        r"\b(lopsided|pick.spread)\b", " ".join([*texts, minimize or ""])
    ):
        raise OddsmithError(
            "match-ups need the two settings that pick each side's character: add --between "
            "first,second"
        )
    has_start = HEAD_START in varied and has_head_start(runner.game)
    given = {**runner.settings, **({HEAD_START: 0} if has_start else {})}
    numbers = [name for name, value in given.items() if isinstance(value, int)]
    wants = Wants(texts, minimize, _figures(runner, varied), numbers)
    along = HEAD_START if has_start else None
    counted = (own for name, own in varied.items() if name != along or wants.measures != [SEATS])
    if (solves := math.prod(map(len, counted))) > MOST_SOLVES:
        raise OddsmithError(
            f"that could take {solves:,} solves, and the limit is {MOST_SOLVES:,}: vary less"
        )
    search, outcomes = Search(given, varied, wants, along), dict[int, Outcome]()
    # A trial of the match-ups is many solves.
    pace = _FASTEST * len(runner.between.pairs) if runner.between else 0.0
    while some := search.next_ones():
        with part(len(outcomes), len(search.choices)):
            changes = [search.choices[number] for number in some]
            started, is_quick = time.monotonic(), max(pace, _FASTEST) * len(some) < _WORTH_PROCESSES
            found = runner.outcomes(changes, wants.measures, "Tuning", is_quick or len(some) == 1)
            pace = (time.monotonic() - started) / len(some)
        for number, outcome in zip(some, found, strict=True):
            outcomes[number], search.tried[number] = outcome, outcome.get("values")
            wants.require_percent_signs(outcome.get("units", {}))
    if not (done := [outcome for outcome in outcomes.values() if PROBLEM not in outcome]):
        raise OddsmithError(f"nothing could be measured: {next(iter(outcomes.values()))[PROBLEM]}")

    def trial(number: int) -> Trial:
        rules, outcome = given | search.choices[number], outcomes[number]
        missed = (*wants.missed(with_settings(measures := outcome.get("values", {}), rules)),)
        changes = {name: value for name, value in rules.items() if value != given[name]}
        is_met, seat = PROBLEM not in outcome and not missed, outcome.get("head_start_seat")
        return Trial(rules, changes, is_met, missed, measures, seat, outcome.get(PROBLEM, ""))

    best, *others = sorted(outcomes, key=lambda number: search.rank(number, search.tried[number]))
    accuracy = weakest(Accuracy(**outcome["accuracy"]) for outcome in done)
    notes = [_STEADY] if search.has_assumed and len(outcomes) < len(search.choices) else []
    notes += [_ESTIMATES] if not accuracy.is_proven else []
    units = {name: unit for outcome in done for name, unit in outcome["units"].items()}
    measured = [
        (search.choices[n], one["values"]) for n, one in outcomes.items() if PROBLEM not in one
    ]
    idle = dict(
        idle_settings(measured, {name: units[name] for name in wants.figures if name in units})
    )
    picked = runner.between.names if runner.between else ()
    notes += [_MATCHUPS] if picked else []
    return Tuned(
        game=runner.game.name,
        rules={name: one for name, one in runner.settings.items() if name not in picked},
        wants=tuple(wants.typed.values()),
        minimize=wants.goal.text if wants.goal else None,
        best=trial(best),
        runners_up=tuple(trial(n) for n in others[:_RUNNERS_UP] if PROBLEM not in outcomes[n]),
        tried=tuple(map(trial, outcomes)),
        headlines=tuple(dict.fromkeys(wants.figures)),
        units=units,
        hardly_matter=idle,
        accuracy=accuracy,
        reused=runner.reused,
        notes=(*notes, *dict.fromkeys(note for outcome in done for note in outcome["notes"])),
        method=min(outcome["method"] for outcome in done),
    )


def _figures(runner: Runner, varied: Mapping[str, list[Any]]) -> dict[str, str]:
    """Each one's measure, at any size of table that is tried."""
    found = dict.fromkeys((LOPSIDED, PICK_SPREAD) if runner.between else (), MATCHUPS)
    for players in varied.get("players", [runner.settings["players"]]):
        with contextlib.suppress(*([OddsmithError] if "players" in varied else [])):
            settings = runner.game.settings.read({**runner.settings, "players": players})
            by_measure = analyst_for(runner.game, settings, runner.tolerance).figure_names()
            found |= {name: measure for measure, names in by_measure.items() for name in names}
    return found
