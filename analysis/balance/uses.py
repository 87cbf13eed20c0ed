"""How much of a game's mechanics best play uses."""

from typing import Any

import numpy as np

from oddsmith.analysis.results.answers import CHANCE, Answer, answer, plain_name
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.strategies.pieces import decisions_in
from oddsmith.solver.play.words.choices import mechanics_of
from oddsmith.solver.runtime.arrays import Floats

USE = "use-"
_BEFORE, _AFTER = "best play takes ", " when it could do otherwise"


def use_figure(mechanic: str) -> str:
    """Return the name of the figure for a mechanic's use."""
    return USE + plain_name(mechanic.strip("“”"))


def use_of(mechanic: str, taken: float, offered: float) -> dict[str, Answer]:
    """Return the figure for how often a mechanic is used, if it is ever on offer."""
    meaning = _BEFORE + mechanic + _AFTER
    return {use_figure(mechanic): answer(taken / offered, meaning, CHANCE)} if offered else {}


def mechanic_of(figures: Measure, figure: str) -> str:
    """Return the mechanic that a figure is about, as the game spells it."""
    return figures.figures[figure].meaning.removeprefix(_BEFORE).removesuffix(_AFTER)


def uses(study: Study) -> tuple[float, dict[str, Answer]]:
    """Return the number of decisions in a game, and a figure for each mechanic that is ever one
    choice of two.
    """
    mechanics = mechanics_of(study.model)

    def sums(mdp: Decisions) -> Floats:
        graph, crossed = mdp.graph, _crossed(mdp)
        nodes = np.unique(np.searchsorted(graph.links.first, np.flatnonzero(crossed), "right") - 1)
        edges, owner = graph.links.edges_of(nodes)
        labels, often = graph.kinds.label[graph.links.kind[edges]], crossed[edges]
        rows: list[tuple[Any, Any]] = [(often.sum(), 0)]
        options = np.bincount(owner)[owner]
        for own in mechanics.values():
            is_own = np.isin(labels, own)
            is_choice = np.bincount(owner, is_own)[owner] % options > 0
            rows.append((often @ (is_choice & is_own), often @ is_choice))
        return np.array(rows)

    (decisions, _), *rows = study.average(sums)
    found = (use_of(name, *row) for name, row in zip(mechanics, rows, strict=True))
    return decisions, {name: figure for one in found for name, figure in one.items()}


def _crossed(mdp: Decisions) -> Floats:
    """How often best play takes each option of the links, which many decisions may share."""
    graph, often, best = mdp.graph, mdp.occupancy, mdp.best
    crossed = np.zeros(len(graph.links.target))
    for nodes in decisions_in(graph, often):
        np.add.at(crossed, graph.links.first[graph.linked(nodes)] + best[nodes], often[nodes])
    return crossed
