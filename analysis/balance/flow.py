"""How does a turn flow?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.analysis.study import Study
from oddsmith.solver.engine.graph.links import A_ROLL
from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.engine.model.positions import read_at
from oddsmith.solver.language.rules.moves import CHANCE as DICE
from oddsmith.solver.language.rules.moves import END_OF_TURN
from oddsmith.solver.play.graphs.chain import Chain
from oddsmith.solver.play.strategies.pieces import PIECE
from oddsmith.solver.play.words.choices import kinds_of_choice
from oddsmith.solver.runtime.arrays import Floats, Ints

QUESTION = "How does a turn flow?"
START, ROLL, END = "start of turn", "roll", "end of turn"
_FORCED, _UNNAMED = "no choice", "choose"
_NEGLIGIBLE = 1e-15


class _Visits(NamedTuple):
    """How often in a game play comes to some nodes, by the step that was last before them."""

    nodes: Ints
    last: Ints
    often: Floats


def flow(study: Study) -> Measure:
    """Measure how a turn goes from step to step."""
    steps = study.pooled(lambda mdp: _steps(study.chain(mdp)))
    turns = study.average(lambda mdp: study.chain(mdp).count(END_OF_TURN)) or 1
    table = pd.DataFrame(
        [(*step, float(n) / turns) for step, n in steps.items()], columns=["from", "to", "per_turn"]
    )
    leaving = table.groupby("from")["per_turn"].transform("sum")
    table.insert(2, "probability", table["per_turn"] / leaving)
    order = np.lexsort(
        [-table["per_turn"], table["from"], -leaving.round(9), table["from"] != START]
    )
    rolls = table.loc[table["from"] == ROLL, "per_turn"].sum()
    figures = {"rolls-per-turn": answer(rolls, "on average", "rolls")}
    names = [*dict.fromkeys([*table["from"].iloc[order], *table["to"]])]
    meanings = pd.DataFrame({"step": names, "meaning": [_meaning(study.model, n) for n in names]})
    tables = {"flow": table.iloc[order].reset_index(drop=True), "steps": meanings}
    return Measure(QUESTION, figures, tables, study.accuracy(), {"probability": CHANCE})


def _meaning(model: Model, step: str) -> str:
    if step in model.events[1:]:
        return model.guide.events.get(step, step.replace("_", " "))
    usual = {START: "the start of the turn", ROLL: "a roll", END: "the end of the turn"}
    return (usual | {_UNNAMED: "a choice"}).get(step, f"the choice “{step}”")


def _steps(chain: Chain) -> dict[tuple[str, str], float]:
    """Return how often in a game each phase or event is followed by each other.

    A node where nobody rolls or chooses, such as a later part of a large roll, is no step. Play is
    followed through it with the name of the last step before it.
    """
    graph, model, seen = chain.graph, chain.model, chain.seen
    phases = [ROLL, _FORCED, _UNNAMED, *(decision.name for decision in kinds_of_choice(model))]
    names, phase = [*phases, END, START, *model.events[1:]], _phases(chain, seen, len(phases))
    forced, end, start = 1, len(phases), len(phases) + 1
    steps = defaultdict[tuple[str, str], float](float)

    def arrive(last: Ints, target: Ints, often: Floats) -> _Visits:
        """Count the steps into some nodes, and return the visits to those that are no step."""
        is_step = (phase[target] != forced) & ~((last == start) & (phase[target] == end))
        count(last[is_step], phase[target[is_step]], often[is_step])
        is_passed = phase[target] == forced
        return _merged(len(names), [_Visits(target[is_passed], last[is_passed], often[is_passed])])

    def count(source: Ints, goal: Ints | int, often: Floats) -> None:
        sums = np.bincount(source * len(names) + goal, often)
        for cell in np.flatnonzero(sums).tolist():
            steps[names[cell // len(names)], names[cell % len(names)]] += float(sums[cell])

    def go_on(visits: _Visits) -> _Visits:
        moves = graph.moves_of(visits.nodes)
        taken = chain.taken(visits.nodes, moves.owner)
        owner, kind, events, target = (column[taken] for column in moves)
        is_dice = graph.links.mover[graph.linked(visits.nodes)] == DICE
        often = visits.often[owner] * np.where(is_dice[owner], graph.kinds.chance[kind], 1)
        last = visits.last[owner].astype(np.int64)
        for event in _causes_first(model):
            happens = events >> event & 1 == 1
            count(last[happens], start + event, often[happens])
            last[happens] = start + event
        ends_turn = events >> END_OF_TURN & 1 == 1
        count(last[ends_turn], end, often[ends_turn])
        last[ends_turn] = start
        return arrive(last, target, often)

    roots = graph.roots
    waiting = [arrive(np.full(len(roots), start), roots, np.full(len(roots), 1 / len(roots)))]
    for nodes in _reached(seen):
        if len(nodes := nodes[phase[nodes] != forced]):
            waiting.append(go_on(_Visits(nodes, phase[nodes], seen[nodes])))
    while (visits := _merged(len(names), waiting)).often.sum() > _NEGLIGIBLE:
        pieces = (slice(low, low + PIECE) for low in range(0, len(visits.nodes), PIECE))
        waiting = [go_on(_Visits._make(column[piece] for column in visits)) for piece in pieces]
    # A game that is over at the start has no other step.
    return dict(sorted(steps.items())) or {(START, END): 1}


def _causes_first(model: Model) -> list[int]:
    """Return the numbers of the events, in the order in which those of one move are told."""
    causes = model.guide.causes.values()
    return sorted(range(1, len(model.events)), key=lambda event: model.events[event] not in causes)


def _merged(names: int, parts: Sequence[_Visits]) -> _Visits:
    nodes, last, often = map(np.concatenate, zip(*parts, strict=True))
    cells, which = np.unique(nodes.astype(np.int64) * names + last, return_inverse=True)
    return _Visits._make([*np.divmod(cells, names), np.bincount(which, often)])


def _reached(seen: Floats) -> Iterator[Ints]:
    return (
        start + np.flatnonzero(seen[start : start + PIECE]) for start in range(0, len(seen), PIECE)
    )


def _phases(chain: Chain, seen: Floats, over: int) -> Ints:
    """By node: its place among the names of the steps."""
    graph, links = chain.graph, chain.graph.links
    rolls = np.r_[0, graph.kinds.has(A_ROLL)[links.kind].cumsum()][links.first]
    is_roll, phase = (
        (np.diff(rolls) > 0) & (links.mover == DICE),
        np.full(len(graph), over, np.int16),
    )
    for nodes in _reached(seen):
        phase[nodes] = ~is_roll[graph.linked(nodes)]
        if len(nodes := nodes[chain.is_choice[nodes]]):
            phase[nodes], states = 2, graph.states(nodes)
            for number, decision in enumerate(kinds_of_choice(chain.model), 3):
                phase[nodes[read_at(chain.model, decision.select, states)]] = number
    return phase
