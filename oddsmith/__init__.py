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
    "Accuracy",
    "Advice",
    "Balance",
    "Chart",
    "Measure",
    "Odds",
    "OddsmithError",
    "Simulated",
    "Solved",
    "Sweep",
    "advise",
    "balance",
    "cache",
    "chart",
    "games",
    "odds",
    "questions",
    "rules",
    "simulate",
    "solve",
    "strategies",
    "sweep",
]

if TYPE_CHECKING:
    from analysis.advice import Advice
    from analysis.answers import Odds
    from analysis.balance import Balance
    from analysis.balance.measure import Measure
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
    from reports.chart import Chart
    from solver.accuracy import Accuracy
    from solver.errors import OddsmithError

_CLASS_HOMES = {
    "Accuracy": "solver.accuracy",
    "Advice": "analysis.advice",
    "Balance": "analysis.balance",
    "Chart": "reports.chart",
    "Measure": "analysis.balance.measure",
    "Odds": "analysis.answers",
    "OddsmithError": "solver.errors",
    "Simulated": "analysis.simulation",
    "Solved": "analysis.values",
    "Sweep": "analysis.sweeps",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'oddsmith' has no attribute {name!r}")
    from oddsmith._shadowing import hidden_package

    if problem := hidden_package():
        raise ImportError(problem)
    value = getattr(importlib.import_module(_CLASS_HOMES.get(name, "oddsmith._api")), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
