"""Which measure has which figure, as far as that can be told before any is worked out."""

from oddsmith.analysis.balance import sensible, series, slips
from oddsmith.analysis.balance.uses import use_figure, worth_figure
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.standing import has_standing
from oddsmith.solver.play.strategies.named import usual_strategies
from oddsmith.solver.play.strategies.players import OPTIMAL, RANDOM_PLAY
from oddsmith.solver.play.words.choices import mechanics_of

SEATS = "seats"
"""The part of fairness that takes no search for a head start."""
STAKES = "stakes"
"""Where one seat loses what the other wins, this figure says how large the results are."""


def summaries(*names: str) -> list[str]:
    """Return the names of the figures that sum up some distributions."""
    return [f"{name}-{part}" for name in names for part in ("mean", "median", "95th")]


def figure_names(model: Model, is_series: bool) -> dict[str, list[str]]:
    """Return the names of each measure's figures."""
    has_teams, sides = model.seats < len(model.sides), range(1, model.seats + 1)
    side, is_shared = "team" if has_teams else "seat", model.seats > 1
    seats = [f"seat-{n + 1}" for n in range(len(model.sides))]
    ladder = [RANDOM_PLAY, *usual_strategies(model), *([OPTIMAL] if not is_shared else [])]
    found = {
        SEATS: [
            *seats,
            *(f"team-{n}" for n in sides if has_teams),
            *(["spread"] if is_shared else []),
        ],
        "fairness": (
            [*(f"head-start-{n}" for n in sides), "spread-evened"]
            if is_shared and has_standing(model)
            else []
        ),
        "length": summaries("turns", "rolls"),
        "skill": [f"{name}-result" for name in ladder],
        slips.NAME: [name.replace("seat", side) for name in slips.names(model.seats)],
        "choices": [
            *("costly", "decisions", "idle", "never-right", "always-right"),
            *(sensible.CLOSE, sensible.OBVIOUS, sensible.TRAPS),
            *map(use_figure, mechanics_of(model)),
        ],
        "mechanics": [*map(worth_figure, mechanics_of(model))],
        "tension": [f"{event}-game" for event in model.events[1:]],
        "flow": ["rolls-per-turn"],
        "rule-of-thumb": ["cost", *(f"cost-{side}-{n}" for n in sides if is_shared)],
    }
    if model.goal.is_share:
        found["tension"] += [
            *(["lead-changes", "comebacks"] if has_standing(model) else []),
            *summaries("decided"),
        ]
    if model.goal.is_share and model.seats > 2:
        found["kingmaking"] = ["kingmaking", "kingmaking-game", "kingmaking-count"]
    if is_series:
        found[series.NAME] = [*series.FIGURES, *summaries("title-turns")]
    return found
