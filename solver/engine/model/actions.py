"""A program's actions, by label."""

from collections.abc import Mapping, Sequence
from typing import Any

from oddsmith.solver.language.guide.layouts import Action, marks_for
from oddsmith.solver.language.machine.program import MARK, OptionTable, Program
from oddsmith.solver.language.machine.variables import unrank
from oddsmith.solver.language.rules.dice import keep_name
from oddsmith.solver.language.rules.words import scalar
from oddsmith.solver.runtime.arrays import Ints


class Actions(Sequence[Action]):
    """These are a game's actions by label.

    After those that the rules name come tables, which fill as options are met.
    """

    def __init__(self, program: Program, memory: Ints, marks: Mapping[str, str]) -> None:
        self._tables, self._memory, self._marks = program.tables, memory, marks
        self.named = program.actions
        """The names that the rules themselves give. A replayer adds those that it meets."""
        self._known: list[Action] = []

    @property
    def _named(self) -> list[Action]:
        if len(self._known) < len(names := [*self.named]):
            pairs = zip(names, marks_for(names), strict=True)
            self._known = [Action(name, self._marks.get(name, own)) for name, own in pairs]
        return self._known

    def __len__(self) -> int:
        return self._tables[-1].labels.stop if self._tables else len(self.named)

    def __getitem__(self, label: Any) -> Any:
        if label < len(self.named):
            return (self._known if label < len(self._known) else self._named)[label]
        for table in self._tables:
            if label in table.labels:
                return self._met(table, int(label) - table.labels.start)
        if label < len(self):
            return Action(str(label), "?")
        raise IndexError(label)

    def _met(self, table: OptionTable, place: int) -> Action:
        if table.names is not None:
            name = table.names[place] if place < len(table.names) else keep_name([place])
            faces = name.removeprefix("keep ").removesuffix("none").split(",")
            return Action(name, "".join(face[:2] for face in faces) or "–")
        entry = int(self._memory[table.address + place])
        number = entry ^ MARK if entry else place
        if not table.faces:
            return Action(str(number), str(number))
        kept = unrank(number, table.faces)
        return Action(keep_name(kept), "".join(str(scalar(face))[:2] for face in kept) or "–")

    def unnamed(self) -> list[str]:
        """Describe the options that have no names until they are met."""
        found = []
        for table in self._tables:
            some = table.names[0] if table.names else table.faces and keep_name(table.faces[:2])
            if table.names != []:
                found.append(f"{some} and the like, down to {keep_name(())}" if some else "numbers")
        return found

    def by_name(self) -> dict[str, int]:
        """The labels of those that are known so far."""
        met = (
            table.labels.start + place
            for table in self._tables
            for place in self._places_met(table)
        )
        return {self[label].name: label for label in (*met, *range(len(self.named)))}

    def _places_met(self, table: OptionTable) -> Sequence[int]:
        if table.names is not None:
            return range(len(table.names))
        return self._memory[table.address :][: len(table.labels)].nonzero()[0].tolist()

    def label_of(self, name: object) -> int | None:
        """Return the label of an action that is known so far."""
        return self.named.index(name) if name in self.named else self.by_name().get(str(name))
