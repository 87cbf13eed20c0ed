"""Values and strategy by named fields: as tables, and as a graph."""

from collections.abc import Iterator, Sequence

import networkx as nx
import numpy as np
import pandas as pd

from oddsmith.solver.engine.model.model import Model
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.language.rules.words import one_word, scalar, spelled_out
from oddsmith.solver.play.graphs.decisions import Decisions
from oddsmith.solver.play.listed.decisions import ListedDecisions
from oddsmith.solver.play.strategies.pieces import pieces
from oddsmith.solver.play.words.readables import columns_by_name
from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.runtime.progress import in_parts

MOST_IN_A_GRAPH = 200_000
_COLUMNS = ("set_up", "decider", "action", "value", "loss", "chosen", "mover", "values")


def _fields(model: Model, states: Ints) -> dict[str, Ints]:
    """Seats are counted from 1, as in a typed position."""
    named = {}
    for field, values in columns_by_name(model, states).items():
        name = field + ("_" if field in _COLUMNS else "")
        keys = model.declared.fields[field].keys if field in model.declared.fields else ()
        for place in np.ndindex(values.shape[:-1]):
            labels, own = [str(n + 1) for n in place], values[place]
            if keys:
                labels[-1] = one_word(scalar(keys[place[-1]]))
            if own.dtype == object:
                own = np.array(
                    [spelled_out(one) if isinstance(one, tuple) else one for one in own], object
                )
            named["_".join([name, *labels])] = own + 1 if field == "seat" else own
    return named


def options_of(every: Sequence[Decisions]) -> Iterator[pd.DataFrame]:
    """Yield a table in pieces, with a row for each option of each decision, in canonical form."""
    for mdp in in_parts(every):
        model, best, graph = mdp.model, mdp.best, mdp.graph
        decimals = mdp.origin.solution.anywhere.decimals
        for nodes, states in pieces(graph):
            options = mdp.options(nodes)
            setup = {"set_up": mdp.setup.about} if len(every) > 1 else {}
            labels, which = np.unique(options.label, return_inverse=True)
            names = np.array([model.actions[label].name for label in labels.tolist()])
            columns = {
                "decider": model.deciders(np.ascontiguousarray(states.T))[options.owner] + 1,
                "action": names[which],
                "value": options.value.round(decimals) + 0.0,
                "loss": options.loss.round(decimals) + 0.0,
                "chosen": options.place == best[nodes][options.owner],
            }
            if mdp.doubts is not None:
                error = mdp.doubts[nodes[options.owner]]
                columns["error"] = np.ceil(error * 10**decimals) / 10**decimals
            yield pd.DataFrame(setup | _fields(model, states[:, options.owner]) | columns)


def graph_of(mdp: ListedDecisions) -> "nx.MultiDiGraph[int]":
    """Return a solved game as a networkx graph, unless it is too large for one."""
    model = mdp.model
    if (states := mdp.origin.solution.states) > MOST_IN_A_GRAPH:
        raise TooLarge(
            f"with these settings {model.game.name} has {states:,} states, and a networkx graph "
            f"takes {MOST_IN_A_GRAPH:,}: choose smaller numbers, or use process"
        )
    graph, policy = mdp.graph, mdp.policy
    found: nx.MultiDiGraph[int] = nx.MultiDiGraph(start=int(graph.roots[0]))
    nodes, links, kinds = np.arange(len(graph)), graph.links, graph.kinds
    deciders = np.where(
        links.mover < 0, links.mover, model.deciders(np.ascontiguousarray(graph.states(nodes).T))
    )
    movers = [{-1: "chance", -2: None}.get(mover, mover + 1) for mover in deciders.tolist()]
    facts = pd.DataFrame(_fields(model, graph.states(nodes)))
    facts = facts.assign(
        mover=pd.Series(movers, dtype=object),
        values=pd.Series([tuple(model.by_player(row)) for row in policy.bounds.middle.tolist()]),
    )
    for node, row in enumerate(facts.to_dict("records")):
        found.add_node(node, **{str(name): value for name, value in row.items()})
    _, sources = graph.edges_of(nodes)
    for edge, (source, target, kind) in enumerate(
        np.array([sources, links.target, links.kind]).T.tolist()
    ):
        events = tuple(name for n, name in enumerate(model.events) if kinds.events[kind] >> n & 1)
        if links.mover[source] == CHANCE:
            own: dict[str, object] = {"probability": float(kinds.chance[kind])}
        else:
            chosen = edge - int(links.first[source]) == int(policy.choice[source])
            own = {"action": model.actions[kinds.label[kind]].name, "chosen": chosen}
        own |= (
            {"gains": tuple(model.by_player(kinds.gain[kind].tolist()))} if model.has_gains else {}
        )
        found.add_edge(
            source, target, events=events, seats=tuple((kinds.seat[kind] + 1).tolist()), **own
        )
    return found
