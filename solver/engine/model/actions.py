"""A program's actions, by label."""

from collections.abc import Mapping, Sequence
from typing import Any

from oddsmith.solver.language.guide.layouts import Action, marks_for
from oddsmith.solver.language.machine.program import MARK, OptionTable, Program, unrank
from oddsmith.solver.language.rules.dice import keep_name
from oddsmith.solver.runtime.arrays import Ints


class Actions(Sequence[Action]):
    """These are a game's actions by label.

    After those that the rules name come tables, which fill as options are met.
    """

    def __init__(self, program: Program, memory: Ints, marks: Mapping[str, str]) -> None:
        self._tables, self._memory = program.tables, memory
        usual = marks_for(program.actions)
        self._named = [
            Action(n, marks.get(n, own)) for n, own in zip(program.actions, usual, strict=True)
        ]
        self.named = program.actions
        """The names that the rules themselves give."""
        self._labels = {name: label for label, name in enumerate(program.actions)}

    def __len__(self) -> int:
        return len(self._named) + sum(len(table.labels) for table in self._tables)

    def __getitem__(self, label: Any) -> Any:
        if label < len(self._named):
            return self._named[label]
        for table in self._tables:
            if label in table.labels:
                return self._met(table, int(label) - table.labels.start)
        raise IndexError(label)

    def _met(self, table: OptionTable, place: int) -> Action:
        entry = int(self._memory[table.address + place])
        number = entry ^ MARK if entry else place
        if not table.faces:
            return Action(str(number), str(number))
        kept = unrank(number, table.faces)
        return Action(keep_name(kept), "".join(str(face)[:2] for face in kept) or "–")

    def unnamed(self) -> list[str]:
        """Describe the options that have no names until they are met."""
        return [
            f"{keep_name(table.faces[:2])} and the like, down to {keep_name(())}"
            if table.faces
            else "numbers"
            for table in self._tables
        ]

    def by_name(self) -> dict[str, int]:
        """The labels of those that are known so far."""
        met = (
            table.labels.start + place
            for table in self._tables
            for place in self._memory[table.address :][: len(table.labels)].nonzero()[0].tolist()
        )
        return {self[label].name: label for label in met} | self._labels

    def label_of(self, name: object) -> int | None:
        return (self._labels if str(name) in self._labels else self.by_name()).get(str(name))
