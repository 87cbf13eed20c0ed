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
    "Rulebook",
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
    from analysis.rulebook import Rulebook
    from analysis.simulation import Simulated
    from analysis.sweeps import Sweep
    from analysis.values import Solved
    from oddsmith._asking import (
        advise,
        balance,
        cache,
        games,
        odds,
        questions,
        rules,
        simulate,
        solve,
        strategies,
    )
    from oddsmith._coaching import play, review
    from oddsmith._exporting import export, graph, process
    from oddsmith._making import check, new
    from oddsmith._publishing import chart, plot, report, site, sweep
    from reports.balance import Report
    from reports.chart import Chart
    from solver.accuracy import Accuracy
    from solver.description.base import WIN, Goal, Manual
    from solver.description.dice import dice_rolls, dice_sums
    from solver.description.fields import Fields
    from solver.description.game import Game
    from solver.description.layouts import Axis, Layout
    from solver.description.moves import CHANCE, NOBODY, happen, next_seat, option, outcome, rotate
    from solver.description.settings import Settings
    from solver.description.traits import Strategy, Traits
    from solver.errors import OddsmithError

_HOMES = {
    "oddsmith._asking": "advise balance cache games odds questions rules simulate solve strategies",
    "oddsmith._coaching": "play review",
    "oddsmith._exporting": "export graph process",
    "oddsmith._making": "check new",
    "oddsmith._publishing": "chart plot report site sweep",
    "reports.balance": "Report",
    "reports.chart": "Chart",
    "analysis.advice": "Advice",
    "analysis.answers": "Odds",
    "analysis.balance": "Balance",
    "analysis.balance.measure": "Measure",
    "analysis.checking": "Checked",
    "analysis.coach.review": "Review",
    "analysis.exports.process": "Process",
    "analysis.rulebook": "Rulebook",
    "analysis.simulation": "Simulated",
    "analysis.sweeps": "Sweep",
    "analysis.values": "Solved",
    "solver.accuracy": "Accuracy",
    "solver.errors": "OddsmithError",
    "solver.description.dice": "dice_rolls dice_sums",
    "solver.description.fields": "Fields",
    "solver.description.base": "WIN Goal Manual",
    "solver.description.game": "Game",
    "solver.description.layouts": "Axis Layout",
    "solver.description.moves": "CHANCE NOBODY happen next_seat option outcome rotate",
    "solver.description.settings": "Settings",
    "solver.description.traits": "Strategy Traits",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'oddsmith' has no attribute {name!r}")
    from oddsmith._shadowing import hidden_package

    if problem := hidden_package():
        raise ImportError(problem)
    importlib.import_module("oddsmith._notebook")
    (home,) = (module for module, names in _HOMES.items() if name in names.split())
    value = globals()[name] = getattr(importlib.import_module(home), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
