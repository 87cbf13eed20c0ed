"""Do the choices matter?"""

import numpy as np
import pandas as pd

from oddsmith.analysis.balance.sensible import CLOSE, OBVIOUS, TRAPS, Sensible
from oddsmith.analysis.balance.uses import Usage
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.play.words.narration import canonical_name

QUESTION = "Do the choices matter?"
SHARE = "share of decisions"
_MERGED = "Positions that are described alike share a row."


def choices(study: Study) -> Measure:
    """Measure how much the choices matter, and which options best play takes."""
    usage, unit = study.once(Usage), study.model.goal.unit
    tally, uses = usage.sums, usage.by_action
    rows = [
        (canonical_name(study.model, n), tally.open[n], tally.taken[n], uses[n], _verdict(uses[n]))
        for n in np.flatnonzero(tally.open).tolist()
    ]
    columns = ["action", "open per game", "taken per game", "use", "verdict"]
    options = pd.DataFrame(rows, columns=columns)
    player = Sensible(study)
    total = tally.decisions or 1
    a_point = "a percentage point" if study.model.goal.is_share else "1% of the game's value"
    figures = {
        "costly": answer(
            tally.costly / total, f"where every wrong choice costs over {a_point}", SHARE
        ),
        "decisions": answer(tally.decisions, "in a game, by all players", "decisions"),
        "idle": answer(tally.idle / total, "where the choice makes no difference", SHARE),
    }
    for kind in ("never", "always"):
        count = int((options["verdict"] == f"{kind} right").sum())
        figures[f"{kind}-right"] = answer(
            count, f"actions that are {kind} right when open", "actions"
        )
    half = "half a percentage point" if study.model.goal.is_share else "0.5% of the game's value"
    meanings = {
        CLOSE: f"where the best two options are within {half}",
        OBVIOUS: "where they are further apart, and the rule of thumb takes the best",
        TRAPS: f"where the rule of thumb loses over {half}",
    }
    for name, meaning in meanings.items():
        figures[name] = answer(
            player.decisions[name] / (player.decisions.total() or 1), meaning, SHARE
        )
    figures |= usage.figures
    tables = {"options": options, "mistakes": player.mistakes()}
    notes = (_MERGED,) if len(tables["mistakes"]) else ()
    return Measure(
        QUESTION, figures, tables, study.accuracy(), {"cost": unit, "use": CHANCE}, notes
    )


def _verdict(use: float) -> str:
    if np.isnan(use):
        return "makes no difference"
    return "never right" if use == 0 else "always right" if use > 1 - 1e-12 else "sometimes right"
