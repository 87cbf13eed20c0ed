"""The names by which positions, questions and strategies know what a seat has seen."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from oddsmith.solver.language.guide.typed import written
from oddsmith.solver.language.rules.dice import Roll
from oddsmith.solver.language.rules.moves import CHANCE
from oddsmith.solver.language.rules.words import spelled_out
from oddsmith.solver.secrets.model import SecretModel
from oddsmith.solver.secrets.playing.paths import History
from oddsmith.solver.secrets.playing.spots import Spot
from oddsmith.solver.secrets.rules.moves import Sight, Sights
from oddsmith.solver.secrets.rules.states import as_typed

SEAT, DECIDER, HISTORY, AGAINST, WAY = "seat", "decider", "history", "against", "way"
POT = "pot"
"""The name of the term that gives the pot, in a guide that has one."""


class Words:
    """This has the names of one game. A second sight of one name ends in _2, and so on."""

    def __init__(self, model: SecretModel) -> None:
        self.model, self.network, self.states = model, model.network, (states := model.states)
        self.public: dict[str, Sight] = {}
        """By name: an example."""
        self.private: list[dict[str, Sight]] = [{} for _ in range(2)]
        """The same by seat."""
        self.verbs: dict[str, str] = {}
        self.actions = [*dict.fromkeys(name for one in states.pauses for name in one.actions)]
        seen = [
            (to, one)
            for own in {*(e for row in states.effects for e in row)}
            for to, one in own.shown
        ]
        seen.sort(key=repr)
        for pause in dict.fromkeys(states.pauses):
            if pause.sights and (pause.mover == CHANCE or pause.seen_by is not None):
                seen.append((pause.seen_by, pause.sights[len(pause.sights) // 2]))
                self.verbs[pause.sights[0].name] = pause.verb or "secret choice"
        for to, sight in seen:
            for own in [self.public] if to is None else [self.private[seat] for seat in to]:
                own.setdefault(sight.name, sight)
        self.has_showdown = states.has_showdown
        self.shared = next((name for name in self.private[0] if name in self.private[1]), None)
        """The first name that both seats have a secret by. The other's is `against`."""

    def name_of(self, base: str, is_private: bool) -> str:
        """Return the name of the first sight of some kind."""
        return f"my_{base}" if is_private and base in self.public else base

    def named(self, shown: Sights, held: Sights = ()) -> dict[str, Sight]:
        """Give a name to each thing that a seat has seen: in private, and then in the open."""
        found, times = {}, Counter[str]()
        for sights, is_private in (held, True), (shown, False):
            for sight in sights:
                times[name := self.name_of(sight.name, is_private)] += 1
                found[name + f"_{times[name]}" * (times[name] > 1)] = sight
        return found

    def seats_with(self, name: str) -> list[int]:
        """Return the seats that may see something of this name in private."""
        own = (
            (self.name_of(base, True) for base in self.private[0]),
            (self.name_of(base, True) for base in self.private[1]),
        )
        return [seat for seat, names in enumerate(own) if {name, without_number(name)} & {*names}]

    @functools.cached_property
    def examples(self) -> dict[str, Sight]:
        """This has every name that a sight can have at a decision, and the first of all."""
        found: dict[str, Sight] = {}
        for own in self.private:
            found |= self.named((), (*own.values(),))
        found |= self.public
        for node in (one for stage in self.network.stages.values() for one in stage.nodes):
            for seat in range(2):
                longest = max(node.holdings[seat], key=len)
                found = (
                    self.named(node.shown, longest) | found
                    if longest[1:] or node.shown[1:]
                    else found
                )
        return dict(sorted(found.items(), key=lambda pair: pair[0] != without_number(pair[0])))

    def typed(self, sight: Sight) -> str:
        """Write a sight as it is typed. Dice for a showdown go from the highest, as players say."""
        is_turned = self.has_showdown and isinstance(sight.identity, Roll)
        return spelled_out(sight.value[::-1] if is_turned else sight.value)

    def spoken(self, sights: Iterable[Sight]) -> str:
        """Write some sights for reading, as in '12-6'."""
        own = (one.action or self.typed(one).replace(",", "-").replace("_", " ") for one in sights)
        return ", ".join(own)

    def nickname(self, held: Sights, shown: Sights = ()) -> str:
        """Return what the guide calls a hand, if anything."""
        nickname = self.model.guide.secrets.nickname
        if not (nickname and held):
            return ""
        return nickname(self.model.rules, held[0].value, shown[-1].value if shown else None)

    def holding_in_words(self, spot: Spot, seat: int, holding: int) -> str:
        """Say what a seat holds, as in '12-3 (axe), which scores 5-11-12'."""
        held, node = spot.holdings[seat][holding], spot.node
        words = self.spoken(held) + (
            f" ({name})" if (name := self.nickname(held, spot.shown)) else ""
        )
        if node and node.under:
            score = node.under.scores[seat][spot.board][holding]
            return f"{words}, which scores {score_in_words(score)}"
        return words

    @functools.cached_property
    def opening(self) -> int:
        """This is the first turn's state, where all in `setup` goes its first way."""
        state, met = 0, {0}
        while not self.states.begins_turn(state):
            state = next((one for one in self.states.targets[state] if one not in met), 0)
            if not state:
                break
            met.add(state)
        return state

    def table_at(self, state: int) -> dict[str, object]:
        """Return the seat and the fields at a state, as far as they differ from the opening."""
        states, usual = self.states, self.states.typed_fields(self.opening)
        found: dict[str, object] = {}
        if states.seat_at(state) != states.seat_at(self.opening):
            found[SEAT] = states.seat_at(state) + 1
        return found | {n: v for n, v in states.typed_fields(state).items() if v != usual.get(n)}

    def fields_at(self, spot: Spot, holding: int | None) -> dict[str, object]:
        """Return the position of a decision, for the mover with some holding or with any."""
        variables = {} if spot.stage else self.states.variables_at(spot.state)
        variables = {name: as_typed(value) for name, value in variables.items() if name != "me"}
        if variables:
            return self.table_at(spot.state) | variables
        held = () if holding is None else spot.holdings[spot.mover][holding]
        found = self.table_at(spot.table)
        found |= {name: self.typed(one) for name, one in self.named(spot.shown, held).items()}
        found |= {HISTORY: history_as_typed(spot.history)} if spot.history else {}
        nodes = [spot.stage.root, *(edge.child for edge in spot.edges)] if spot.stage else []
        for node, edge in reversed([*zip(nodes, spot.edges, strict=False)]):
            if node.actions:
                is_hidden = edge.action is None and node.mover != spot.mover
                return found | ({DECIDER: spot.mover + 1} if is_hidden else {})
        is_plain = held or spot.history or spot.mover == self.states.seat_at(spot.state)
        return found if is_plain else found | {DECIDER: spot.mover + 1}

    def position(self, spot: Spot, holding: int | None) -> str:
        """Write the position of a decision."""
        return written(self.fields_at(spot, holding))


@functools.lru_cache(maxsize=8)
def words_of(model: SecretModel) -> Words:
    """Return a game's names."""
    return Words(model)


def without_number(name: str) -> str:
    """Return the name of the first sight of the same kind."""
    return re.sub(r"_\d+$", "", name)


def score_in_words(score: Any) -> str:
    """Write the score of a showdown."""
    return "-".join(map(str, score)) if isinstance(score, tuple) else str(score)


def history_as_typed(history: History) -> str:
    """Write the open choices, with slashes between them if any has a comma of its own."""
    actions = [action for _, action in history]
    return ("/" if any("," in one for one in actions) else ",").join(actions)


def family_of(action: str) -> str:
    """Return the word that an action begins with, such as 'bet' for 'bet2'."""
    return found[0] if (found := re.match(r"[^\W\d_]+", action)) else ""


def families(actions: Sequence[str]) -> Mapping[str, list[str]]:
    """Group some actions by the words that they begin with."""
    words = dict.fromkeys(filter(None, map(family_of, actions)))
    return {word: [one for one in actions if family_of(one) == word] for word in words}
