"""What the secrets are worth: the same game, played with them face up."""

import contextlib
import itertools
from dataclasses import replace

import numpy as np
import pandas as pd

from oddsmith.analysis.results.answers import answer
from oddsmith.analysis.results.measure import Measure
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.runtime.accuracy import ESTIMATED, EXACT, Accuracy, of_a_difference, weakest
from oddsmith.solver.runtime.arrays import Floats
from oddsmith.solver.runtime.errors import TooLarge
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.rules.states import States
from oddsmith.solver.secrets.solution import equilibrium_of, fetch
from oddsmith.solver.secrets.solving.network import Network
from oddsmith.solver.secrets.trees.nodes import Node
from oddsmith.solver.secrets.trees.stages import Stage

QUESTION = "What are the secrets worth?"
_IN_TURN = "Face up, choices that were made at the same time are made in the order of the rules."
_MOST_SWEEPS, _SETTLED = 2000, 1e-10


def secrets(model: SecretModel) -> Measure:
    """Measure seat 1's result with all in the open, and what each seat loses if only it is so."""
    solved, states, unit = fetch(model, []), model.states, model.goal.unit
    usual, sign = solved.results(), model.network.sign
    first, accuracy = _all_open(model)
    rows = [("as it is", usual[0]), ("all face up", first)]
    figures = {
        "face-up": answer(first, "for seat 1, with everything in the open", unit),
        "secrets": answer(sign * (usual[0] - first), "what seat 1 gains by the secrets", unit),
    }
    accuracies = [accuracy]
    for seat in range(2 * is_measured_by_seat(states)):
        with contextlib.suppress(TooLarge):
            own = equilibrium_of(Network(states.face_up([seat])), model.tolerance)
            lost = max(0.0, sign * (usual[seat] - own.results()[seat]))
            figures[f"secrets-seat-{seat + 1}"] = answer(
                lost, f"lost by seat {seat + 1} if the other sees all that it sees", unit
            )
            rows.append((f"only seat {seat + 1}'s face up", own.results()[0]))
            accuracies.append(own.accuracy)
    table = pd.DataFrame(rows, columns=["played", "seat-1"])
    table["change"] = table["seat-1"] - usual[0]
    accuracy = of_a_difference(solved.accuracy, weakest(accuracies))
    units, notes = (
        dict.fromkeys(["seat-1", "change"], unit),
        (_IN_TURN,) * _has_secret_choices(states),
    )
    return Measure(QUESTION, figures, {"secrets": table}, accuracy, units, notes)


def is_measured_by_seat(states: States) -> bool:
    """Say whether one seat alone can be played face up.

    Of two choices that are made at the same time, the second could be shown at no cost.
    """
    return states.players == 2 and not (states.has_showdown or _has_secret_choices(states))


def _has_secret_choices(states: States) -> bool:
    return any(one.actions and one.seen_by for one in states.pauses)


def _all_open(model: SecretModel) -> tuple[float, Accuracy]:
    states = model.states
    opened, kept = (
        states.face_up(range(states.players)),
        states.leading_to(lambda pause: pause.score),
    )
    pauses = [states.pauses[n] if n in kept else pause for n, pause in enumerate(opened.pauses)]
    network = Network(replace(opened, pauses=pauses))
    if not network.stages:
        solved = equilibrium_of(network, model.tolerance)
        return solved.results()[0], solved.accuracy
    values, chances, accuracy = np.zeros(len(network)), network.even.copy(), EXACT
    for part in network.parts:
        accuracy = ESTIMATED if part.is_cyclic and part.stages else accuracy
        for _ in range(_MOST_SWEEPS):
            before = values.copy()
            network.choose_best(part, [0, 1], values, chances)
            gained = chances[part.edges] * network.worth(values, part.edges)
            values[part.vertices] = (
                np.bincount(part.owners, gained, len(part.vertices))
                + network.payoffs[part.vertices]
            )
            for stage in part.stages:
                values[network.vertex_of[stage.state]] = _seen_through(
                    stage, network.worth(before, network.edges_after(stage))
                )
            if np.abs(values - before).max() < _SETTLED:
                break
    return network.results_at(0, values)[0], accuracy


def _seen_through(stage: Stage, worth: Floats) -> float:
    """Value a stage with a showdown, played face up. On a board, only the result matters."""
    values: dict[Node, Floats] = {}
    for node in reversed(stage.nodes):
        below = [values[edge.child] for edge in node.edges]
        if node.mover == NOBODY:
            values[node] = (
                worth[node.exits]
                if node.under
                else np.full((node.count(0), node.count(1)), worth[node.exits[0]])
            )
        elif node.boards:
            values[node] = node.boards.head_to_head @ below[0]
        elif node.actions:
            values[node] = np.min(below, axis=0) if node.mover else np.max(below, axis=0)
        else:
            values[node] = np.zeros((node.count(0), node.count(1)))
            for (edge, own), seat in itertools.product(
                zip(node.edges, below, strict=True), range(2)
            ):
                if descent := edge.descents[seat]:
                    np.add.at(
                        values[node].swapaxes(0, seat),
                        descent.parent,
                        own.swapaxes(0, seat) * np.asarray(descent.chance)[:, None],
                    )
    return float(values[stage.root][0, 0])
