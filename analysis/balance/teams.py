"""Measures of a game with teams. They are made with each team as one seat, and named here."""

import re
from collections.abc import Sequence
from dataclasses import replace

from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.runtime.errors import either


def team_notes(sides: Sequence[int]) -> list[str]:
    """Return what a measure has to say of teams. `sides` has each player's team."""
    teams = [[str(n) for n, own in enumerate(sides, 1) if own == team] for team in sorted({*sides})]
    if len(teams) == len(sides):
        return []
    if len(teams) == 1:
        return ["The players win or lose together, so a strategy is one that all of them follow."]
    members = (
        f"team {n} is seat{'s' * (len(team) > 1)} {either(team, 'and')}"
        for n, team in enumerate(teams, 1)
    )
    return [f"Here {'; '.join(members)}. A strategy is one that a whole team follows."]


def by_team(measure: Measure, sides: Sequence[int]) -> Measure:
    """Reword a measure so that it speaks of teams, if the game has any."""
    if len({*sides}) == len(sides):
        return measure

    def renamed(words: str) -> str:
        return re.sub(r"\bseat(?=[- ]\d|'s value)", "team", words).replace("all seats", "all teams")

    figures = {
        renamed(name): replace(one, meaning=renamed(one.meaning))
        for name, one in measure.figures.items()
    }
    for seat, team in enumerate(sides if "team-1" in figures else (), 1):
        own = figures[f"team-{team + 1}"]
        figures[f"seat-{seat}"] = replace(own, meaning=f"{own.meaning}, and so for seat {seat}")
    return replace(
        measure,
        figures=figures,
        tables={name: table.rename(columns=renamed) for name, table in measure.tables.items()},
        units={**measure.units, **{renamed(name): unit for name, unit in measure.units.items()}},
    )
