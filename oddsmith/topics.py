"""The sections that a game's Guide can add to its balance report."""

from oddsmith.solver.language.guide.topics import (
    Assumption,
    Comparison,
    Draw,
    Duel,
    Mode,
    Series,
    Shown,
    Starts,
    Topic,
    Uptake,
)

__all__ = [
    "Assumption",
    "Comparison",
    "Draw",
    "Duel",
    "Mode",
    "Series",
    "Shown",
    "Starts",
    "Topic",
    "Uptake",
]
