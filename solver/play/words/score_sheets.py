"""Ways to keep dice that look at a score sheet, where it has a box for each face."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from oddsmith.solver.engine.model.positions import Positions, distinct_values, states_of
from oddsmith.solver.language.guide.parts import Reading
from oddsmith.solver.language.rules.dice import keep_name
from oddsmith.solver.language.rules.words import scalar
from oddsmith.solver.play.words.preferences import NO_LABEL, Labels
from oddsmith.solver.play.words.usual_features import is_yes_or_no, names_of_entries

_BOXES = ("ones", "twos", "threes", "fours", "fives", "sixes")


def ways_by_a_sheet(model: Any, dice: str, faces: Sequence[int]) -> Iterator[tuple[str, Reading]]:
    """Yield a habit for each row of flags whose entries are named after the faces of some dice."""
    for name, field in model.declared.fields.items():
        if field.start.ndim != 1 + field.is_per_seat or not is_yes_or_no(model, name):
            continue
        boxes = [str(scalar(one)) for one in names_of_entries(model, name, field.start.shape[-1])]
        if all(1 <= face <= len(_BOXES) and _BOXES[face - 1] in boxes for face in faces):
            places = {face: boxes.index(_BOXES[face - 1]) for face in faces}
            words = "keep the open face that shows most (its box is empty; the higher, in a tie)"
            yield words, partial(_for_an_open_box, model, dice, name, places)


def _for_an_open_box(
    model: Any, dice: str, sheet: str, places: dict[int, int], p: Positions
) -> Labels:
    """If no face with an open box shows, nothing is kept."""
    field, labels = model.declared.fields[sheet], model.actions.by_name()
    rolls, which = distinct_values(model, states_of(p), dice)
    row = p.of_seat(getattr(p, sheet), p.decider) if field.is_per_seat else getattr(p, sheet)
    counts = np.array([[(roll or ()).count(face) for roll in rolls] for face in places])[:, which]
    counts *= row[[*places.values()]] == field.start.flat[0]
    best = len(places) - 1 - counts[::-1].argmax(axis=0)
    sizes = range(counts.max(initial=0) + 1)
    keeps = [[labels.get(keep_name([face] * size), NO_LABEL) for size in sizes] for face in places]
    return Labels([np.array(keeps, np.int64)[best, counts.max(axis=0)]])
