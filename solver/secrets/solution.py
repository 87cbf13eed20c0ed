"""The equilibrium of a game with secrets, and keeping it in the store.

It is known there by its graph and its trees, so it serves any rules and settings that have those.
"""

import functools
import hashlib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.runtime.accuracy import EXACT, Accuracy, stated
from oddsmith.solver.runtime.arrays import Floats, Ints
from oddsmith.solver.runtime.jit.compiling import stopwatch
from oddsmith.solver.secrets.migration import is_earlier, migrated
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.solving.equilibrium import require_room, solve
from oddsmith.solver.secrets.solving.network import Network
from oddsmith.solver.secrets.solving.profiles import Strategy
from oddsmith.solver.secrets.trees.stages import Stage
from oddsmith.solver.store.archive import Header
from oddsmith.solver.store.items import Item


@dataclass(frozen=True)
class Equilibrium:
    """This is best play of a whole game, for both seats."""

    network: Network
    strategy: Strategy
    """One from the store has only the tables that were asked for."""
    values: Floats
    """By vertex."""
    accuracy: Accuracy
    seconds: float
    is_stored: bool = False

    def results(self, vertex: int = 0) -> list[float]:
        """Return what each player gets from a vertex on."""
        return self.network.results_at(vertex, self.values)

    def worth(self, stage: Stage) -> Floats:
        """Return what the exits of a stage are worth."""
        return self.network.worth(self.values, self.network.edges_after(stage))


def equilibrium_of(network: Network, tolerance: float) -> Equilibrium:
    """Solve a game, and leave the store alone."""
    clock, (strategy, values, error) = stopwatch(), solve(network, tolerance)
    has_choices = (network.movers >= 0).any() or any(s.choosers for s in network.stages.values())
    accuracy = stated("equilibrium", error) if has_choices else EXACT
    return Equilibrium(network, strategy, values, accuracy, clock())


def fetch(model: SecretModel, stages: Collection[Stage] | None = None) -> Equilibrium:
    """Return a solution that is accurate enough, with the tables of some stages, or of all."""
    network = model.network
    wanted = network.stages.values() if stages is None else stages
    if not (model.solved and model.solved.strategy.tables.keys() >= {*wanted}):
        require_room(network, model.tolerance)
        kept = _Kept(model)
        model.solved = None if model.table else kept.load(wanted, model.solved)
        if not model.solved:
            model.solved = equilibrium_of(network, model.tolerance)
            vars(model.solved)["seconds"] += model.seconds_to_build
            if not model.table:
                kept.save(model.solved)
    return model.solved


class _Kept:
    """This lays a solution out in an order that does not depend on the opening."""

    def __init__(self, model: SecretModel) -> None:
        self._model, self._network = model, (network := model.network)
        states, order = network.states, dict[int, None]()
        tables = [state for state in network.state_of if states.begins_turn(state)]
        tables.sort(key=lambda state: (states.seat_at(state), repr(states.fields_at(state))))
        # A set-up that only lays the table is left out.
        self._is_laid = network.first[1] == 1 and network.movers[0] == CHANCE
        self._is_laid &= not states.begins_turn(0) and states.begins_turn(states.targets[0][0])
        waiting = [*map(network.vertex_of.__getitem__, tables), *[0] * (not self._is_laid)]
        for vertex in waiting:
            if vertex not in order:
                order[vertex] = None
                waiting += network.targets[network.edges_of(vertex)].tolist()
        self._vertices: Ints = np.array([*order])
        self._edges = network.part_of(self._vertices, False).edges
        self._stages = [network.stages[one] for one in order if one in network.stages]

    @functools.cached_property
    def _item(self) -> Item:
        network, edges, game = self._network, self._edges, self._model.game
        places = np.zeros(len(network), int)
        places[self._vertices] = np.arange(len(self._vertices))
        facts = [network.movers[self._vertices], network.payoffs[self._vertices]]
        facts += [places[network.owners[edges]], places[network.targets[edges]]]
        facts += [network.rewards[edges], network.even[edges], np.array([network.states.players])]
        digest = hashlib.sha256(np.concatenate(facts).astype("<f8") + 0.0)
        digest.update(repr([(one.first_seat, one.flat.digest) for one in self._stages]).encode())
        return Item(game.name, self._model.settings, digest.hexdigest()[:16], file=game.file)

    def save(self, solved: Equilibrium) -> None:
        """Stages that share a table have it once, and a table only the rows that have weights."""
        tables = [solved.strategy.tables[stage] for stage in self._stages]
        distinct = {id(table): table for table in tables}
        numbers = {key: number for number, key in enumerate(distinct)}
        arrays: dict[str, Any] = {
            "values": solved.values[self._vertices],
            "chances": solved.strategy.chances[self._edges],
            "tables": np.array([numbers[id(table)] for table in tables], int),
        }
        for number, table in enumerate(distinct.values()):
            is_used = table.any(axis=1)
            arrays |= {f"rows-{number}": np.packbits(is_used), f"weights-{number}": table[is_used]}
        header = {"accuracy": asdict(solved.accuracy), "seconds": solved.seconds}
        self._item.save(header | {"states": self._model.decisions}, arrays, compress=True)

    def load(self, stages: Collection[Stage], known: Equilibrium | None) -> Equilibrium | None:
        """Return what the store has, if that is accurate enough."""
        stages = {*stages, *(known.strategy.tables if known else ())}
        # An outdated one comes last, since to try it is to say that it will be solved again.
        items = sorted(self._item.twins("tables"), key=lambda one: not one.may_be(one.header()))
        for item in items:
            if is_earlier(item):
                continue
            if (
                found := self._loaded(item, stages)
            ) and found.accuracy.margin <= self._model.tolerance:
                return found
        if not (earlier := migrated(self._model)):
            return None
        self.save(found := Equilibrium(self._network, *earlier, is_stored=True))
        return found

    def _loaded(self, item: Item, stages: Collection[Stage]) -> Equilibrium | None:
        numbers = item.load(lambda _, arrays: arrays["tables"].tolist(), {"tables"}.__contains__)
        if numbers is None:
            return None
        wanted = {one: n for one, n in zip(self._stages, numbers, strict=True) if one in stages}
        ends = {*map(str, wanted.values())}
        rebuilt = functools.partial(self._rebuilt, wanted)
        return item.load(rebuilt, lambda name: "-" not in name or name.partition("-")[2] in ends)

    def _rebuilt(
        self, numbers: dict[Stage, int], header: Header, arrays: dict[str, Any]
    ) -> Equilibrium:
        network, tables = self._network, {}
        for number, stage in {number: stage for stage, number in numbers.items()}.items():
            weights = arrays[f"weights-{number}"]
            tables[number] = table = stage.blank(weights.dtype)
            table[np.unpackbits(arrays[f"rows-{number}"], count=len(table)).view(bool)] = weights
        values, chances = np.zeros(len(network)), network.even.copy()
        values[self._vertices], chances[self._edges] = arrays["values"], arrays["chances"]
        if self._is_laid:
            values[0] = network.worth(values, 0)
        strategy = Strategy({stage: tables[number] for stage, number in numbers.items()}, chances)
        accuracy = Accuracy(**header["accuracy"])
        return Equilibrium(network, strategy, values, accuracy, header["seconds"], True)
