"""Oddsmith solves dice games.

>>> import oddsmith
>>> round(oddsmith.solve("pig").values[0], 4)
0.5306

The names in `__all__` are the public interface. They load on first use, so importing is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

__all__ = [
    "CHANCE",
    "NOBODY",
    "WIN",
    "Accuracy",
    "Advice",
    "Axis",
    "Balance",
    "Chart",
    "Checked",
    "Fields",
    "Game",
    "Goal",
    "Layout",
    "Manual",
    "Measure",
    "Odds",
    "OddsmithError",
    "Process",
    "Report",
    "Review",
    "Settings",
    "Simulated",
    "Solved",
    "Strategy",
    "Sweep",
    "Traits",
    "advise",
    "balance",
    "cache",
    "chart",
    "check",
    "dice_rolls",
    "dice_sums",
    "export",
    "games",
    "graph",
    "happen",
    "new",
    "next_seat",
    "odds",
    "option",
    "outcome",
    "play",
    "plot",
    "process",
    "questions",
    "report",
    "review",
    "rotate",
    "rules",
    "simulate",
    "site",
    "solve",
    "strategies",
    "sweep",
]

if TYPE_CHECKING:
    from analysis.advice import Advice
    from analysis.answers import Odds
    from analysis.balance import Balance
    from analysis.balance.measure import Measure
    from analysis.checking import Checked
    from analysis.coach.review import Review
    from analysis.exports.process import Process
    from analysis.simulation import Simulated
    from analysis.sweeps import Sweep
    from analysis.values import Solved
    from oddsmith._api import (
        advise,
        balance,
        cache,
        chart,
        games,
        odds,
        questions,
        rules,
        simulate,
        solve,
        strategies,
        sweep,
    )
    from oddsmith._coaching import play, review
    from oddsmith._exporting import export, graph, process
    from oddsmith._making import check, new
    from oddsmith._publishing import plot, report, site
    from reports.balance import Report
    from reports.chart import Chart
    from solver.accuracy import Accuracy
    from solver.description.dice import dice_rolls, dice_sums
    from solver.description.fields import Fields
    from solver.description.game import WIN, Game, Goal, Manual
    from solver.description.layouts import Axis, Layout
    from solver.description.moves import CHANCE, NOBODY, happen, next_seat, option, outcome, rotate
    from solver.description.settings import Settings
    from solver.description.traits import Strategy, Traits
    from solver.errors import OddsmithError

_HOMES = {
    "Accuracy": "solver.accuracy",
    "Advice": "analysis.advice",
    "Balance": "analysis.balance",
    "Chart": "reports.chart",
    "Measure": "analysis.balance.measure",
    "Odds": "analysis.answers",
    "OddsmithError": "solver.errors",
    "Report": "reports.balance",
    "Review": "analysis.coach.review",
    "Simulated": "analysis.simulation",
    "Solved": "analysis.values",
    "Sweep": "analysis.sweeps",
    **dict.fromkeys(["play", "review"], "oddsmith._coaching"),
    **dict.fromkeys(["plot", "report", "site"], "oddsmith._publishing"),
    **dict.fromkeys(["Game", "Goal", "Manual", "WIN"], "solver.description.game"),
    "Fields": "solver.description.fields",
    "Settings": "solver.description.settings",
    **dict.fromkeys(
        ["CHANCE", "NOBODY", "happen", "next_seat", "option", "outcome", "rotate"],
        "solver.description.moves",
    ),
    **dict.fromkeys(["dice_rolls", "dice_sums"], "solver.description.dice"),
    **dict.fromkeys(["Strategy", "Traits"], "solver.description.traits"),
    **dict.fromkeys(["Axis", "Layout"], "solver.description.layouts"),
    **dict.fromkeys(["check", "new"], "oddsmith._making"),
    **dict.fromkeys(["export", "graph", "process"], "oddsmith._exporting"),
    "Checked": "analysis.checking",
    "Process": "analysis.exports.process",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'oddsmith' has no attribute {name!r}")
    from oddsmith._shadowing import hidden_package

    if problem := hidden_package():
        raise ImportError(problem)
    value = getattr(importlib.import_module(_HOMES.get(name, "oddsmith._api")), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
