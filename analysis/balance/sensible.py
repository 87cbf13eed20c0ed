"""The decisions of a sensible player: one who follows the rule of thumb, against best play."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from oddsmith.analysis.charts.cards.playing import strategy_of
from oddsmith.analysis.charts.cards.shortest import best_rule
from oddsmith.analysis.study import Study
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.strategies.pieces import decisions_in
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.play.words.describing import decision_in_words
from oddsmith.solver.play.words.narration import canonical_name
from oddsmith.solver.play.words.notation import write_position
from oddsmith.solver.runtime.arrays import Floats, Ints

CLOSE, OBVIOUS, TRAPS = "close-calls", "obvious", "traps"
WORTH_THOUGHT = 0.5
"""In percentage points."""
_SHOWN, _WEIGHED = 10, 60


@dataclass
class _Mistake:
    """All the positions that a player would describe alike."""

    position: str
    lost: float = 0.0
    often: float = 0.0
    setups: set[str] = field(default_factory=set)


class Sensible:
    """This adds up the decisions and the mistakes of a player who follows the rule of thumb."""

    def __init__(self, study: Study) -> None:
        self._study, self._mistakes = study, dict[tuple[str, ...], _Mistake]()
        self.decisions = Counter[str]()
        """Of each kind, in a game."""
        rule = best_rule(study)[0]

        def played(mdp: Decisions) -> tuple[Decisions, Ints, Floats]:
            strategy = strategy_of(rule, mdp, kinds_of_choice(mdp.model))
            if study.is_exact:
                return mdp, strategy, mdp.followed(strategy, roughly=False)
            # Sampled games are those of best play.
            return mdp, strategy, mdp.occupancy / mdp.model.seats

        for mdp, strategy, often in study.over(played):
            found = [
                self._add(mdp, nodes, strategy, often) for nodes in decisions_in(mdp.graph, often)
            ]
            if found:
                self._note_mistakes(
                    mdp, strategy, *(np.concatenate(one) for one in zip(*found, strict=True))
                )

    def _add(
        self, mdp: Decisions, nodes: Ints, strategy: Ints, seen: Floats
    ) -> tuple[Ints, Floats, Floats]:
        """Returns the nodes of the worst mistakes, how often they come, and their cost."""
        study, options = self._study, mdp.options(nodes)
        often, limit = (
            study.weight * mdp.chance * seen[nodes],
            WORTH_THOUGHT * study.point,
        )
        others = np.where(options.place == mdp.best[nodes][options.owner], np.inf, options.loss)
        gap, lost = (
            np.minimum.reduceat(others, options.starts),
            options.loss[options.starts + strategy[nodes]],
        )
        is_trap, is_close = lost > limit, gap <= limit
        kinds = {TRAPS: is_trap, CLOSE: is_close & ~is_trap, OBVIOUS: ~is_close & ~is_trap}
        self.decisions.update({kind: often @ holds for kind, holds in kinds.items()})
        # Sampled games hardly ever meet in one position, so they cannot say which are common.
        worst = np.argsort(-often * lost, kind="stable")[: _WEIGHED if study.is_exact else 0]
        return nodes[worst], often[worst], lost[worst]

    def _note_mistakes(
        self, mdp: Decisions, strategy: Ints, nodes: Ints, often: Floats, lost: Floats
    ) -> None:
        graph, model = mdp.graph, self._study.as_played(mdp.setup)
        for place in np.argsort(-often * lost, kind="stable")[:_WEIGHED].tolist():
            if not lost[place] * often[place]:
                break
            node = nodes[place : place + 1]
            state, labels = graph.states(node)[:, 0].copy(), mdp.options(node).label
            right, wrong = (
                canonical_name(model, labels[own[node[0]]]) for own in (mdp.best, strategy)
            )
            one = self._mistakes.setdefault(
                (decision_in_words(model, state), right, wrong),
                _Mistake(write_position(model, state)),
            )
            one.lost, one.often = one.lost + often[place] * lost[place], one.often + often[place]
            one.setups.add(mdp.setup.about)

    def mistakes(self) -> pd.DataFrame:
        worst = sorted(self._mistakes.items(), key=lambda pair: -round(pair[1].lost, 12))[:_SHOWN]
        count, rows = len(self._study.setups), []
        for (words, right, wrong), one in worst:
            some = f"{len(one.setups)} of {count}" if len(one.setups) > 1 else min(one.setups)
            setups = "any" if len(one.setups) == count else some
            rows.append(
                (setups, one.position, right, wrong, one.lost / one.often, one.often, words)
            )
        columns = ["set-up", "position", "best", "mistake", "cost", "per game", "in words"]
        table = pd.DataFrame(rows, columns=columns)
        return table if count > 1 else table.drop(columns="set-up")
