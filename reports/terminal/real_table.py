"""Following a game at a real table, whose dice and moves are typed in."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from oddsmith.analysis.coach.moment import UNSEEN, Faces, Moment, Step, Unshown
from oddsmith.analysis.coach.playing import as_shown, left_out, made, revealed, steps_to_roll
from oddsmith.analysis.coach.record import unspoken_steps
from oddsmith.reports.output.numbers import amount, for_reading
from oddsmith.reports.terminal.coach import narrate, print_end, print_hint
from oddsmith.reports.terminal.console import print_line
from oddsmith.reports.terminal.prompts import HELP, HINT, QUIT, UNDO, Prompt, command_in, line_after
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.guide.typed import by_seat
from oddsmith.solver.language.rules.moves import NOBODY
from oddsmith.solver.language.rules.settings import RANDOM, Values
from oddsmith.solver.runtime.errors import OddsmithError, either
from oddsmith.solver.runtime.parsing import items, tidy

_NOT_SEEN = "?", "unseen", "hidden"
_HELP = f"""\
  Type the dice as they fell, as in 2 5 5, or an action by its name or its first letters.
  After dice were kept, type either the new ones or all of them.
  If another seat acts first, say which, as in 2: and then the action.
  {UNDO} takes back the last line. {QUIT} ends the game."""


def drawn_at_the_table(game: DiceGame, settings: Values) -> Values:
    """Ask the user what was drawn before play, and return the settings with that."""
    for one in game.settings:
        while one.example and settings[one.name] == RANDOM:
            typed = line_after(f"Which {one.name} was drawn (as in {one.example})? ")
            if typed is None or command_in(typed) == QUIT:
                raise OddsmithError(
                    f"the table needs its {one.name}: add --set {one.name}={one.example}"
                )
            try:
                settings = game.settings.read({**settings, one.name: typed})
            except OddsmithError as error:
                print_line(f"  {error}.")
    return settings


def follow(opening: Moment, keep: Callable[[list[Step]], None], has_hints: bool) -> list[Step]:
    """Follow a game until it ends or the user leaves.

    `keep` gets the steps before each question.
    """
    hint = f" {HINT} for advice," if has_hints else ""
    print_line(f"Type each roll and each action, for every seat;{hint} {UNDO}, or {QUIT}.\n")
    table = _Table(opening, has_hints)
    while True:
        keep(table.steps)
        if not table.take_a_line():
            return table.steps


class _Table:
    def __init__(self, opening: Moment, has_hints: bool) -> None:
        self._opening, self._has_hints, self.steps = opening, has_hints, list[Step]()
        self._typed: list[tuple[int, str]] = []
        """Each line, with how many steps there were before it."""
        self._add([])

    @property
    def _now(self) -> Moment:
        return self.steps[-1].after if self.steps else self._opening

    def take_a_line(self) -> bool:
        """Returns whether to go on."""
        moment = self._now
        prompt = Prompt(moment.options) if moment.options else None
        if (typed := line_after(self._question(prompt))) is None:
            return False
        command = None if prompt and prompt.named(typed) else command_in(typed)
        if moment.is_secret and tidy(typed) in _NOT_SEEN:
            command = None
        if command == UNDO:
            self._undo()
        elif command == QUIT or (moment.mover == NOBODY and command is None):
            return False
        elif command == HINT:
            self._hint()
        elif command == HELP:
            print_line(_HELP + f"\n  {HINT} gives the best move." * self._has_hints)
        elif steps := self._read(typed, prompt):
            self._typed.append((len(self.steps), typed.strip()))
            self._add(steps)
        return True

    def _question(self, prompt: Prompt | None) -> str:
        moment = self._now
        common = f"The face-down {moment.verb}" if moment.is_secret else "The common dice"
        who = common if moment.actor is None else f"Seat {moment.actor + 1}"
        if prompt:
            unseen = " (? if you cannot see it)" * moment.is_secret
            return f"  {moment.board()}\n  {who}: {prompt.offer}{unseen}? "
        if moment.mover == NOBODY:
            return f"  Press Enter for the review, or type {UNDO}: "
        dice = f"{moment.dice} {'die' if moment.dice == 1 else 'dice'}"
        what = (
            f" {moment.verb}s{f' {dice}' * (moment.verb == 'roll')}"
            if moment.actor is not None
            else ""
        )
        return f"  {who}{what}{' (? if you cannot see them)' * moment.is_secret}: "

    def _add(self, steps: Sequence[Step]) -> None:
        waiting = [*steps]
        while waiting or len(self._now.options) == 1:
            self.steps.append(waiting.pop(0) if waiting else made(self._now, self._now.options[0]))
            narrate(self.steps[-1], None)
        if self._now.mover == NOBODY:
            print_end(self._now)

    def _undo(self) -> None:
        if not self._typed:
            print_line("  There is nothing to undo.")
            return
        count, line = self._typed.pop()
        del self.steps[count:]
        print_line(f"Taken back: {line}.")

    def _hint(self) -> None:
        if self._has_hints and self._now.options and self._now.advice() is None:
            self._ask_for_unseen(self._now.mover)
        moment = self._now
        if moment.options or not self._has_hints or (values := moment.values()) is None:
            print_hint(moment, self._has_hints and bool(moment.options))
            return
        figures = (amount(one, moment.goal.unit, for_reading(moment.accuracy)) for one in values)
        print_line(
            f"  Nobody has a choice now. By seat, the {moment.goal.unit}: {by_seat(figures)}."
        )

    def _read(self, typed: str, prompt: Prompt | None) -> list[Step]:
        """Dice will do for the action that rolls them."""
        moment, faces = self._now, self._without_the_kept(_faces(typed))
        if (steps := self._by_whom(typed)) is not None:
            return steps
        # A bare 3 could be a die, or the end of "roll 3".
        is_bare = all(isinstance(face, int) for face in faces)
        is_dice = is_bare and any(action.startswith("roll") for action in moment.options)
        action = prompt and (prompt.named(typed) or (None if is_dice else prompt.begun(typed)))
        try:
            steps = [made(moment, action)] if action else steps_to_roll(moment, faces)
        except Unshown:
            return self._read(typed, prompt) if self._ask_for_unseen() else []
        if not steps and prompt and is_dice:
            print_line(f"  Type {prompt.choices([UNDO])}; and then what came up.")
        elif not steps and prompt:
            print_line(f"  That is not open here. Type {prompt.choices([HINT, UNDO, QUIT])}.")
        elif not steps:
            example = _spelled(moment.throw(Random(0)))
            print_line(f"  Type what came up, as in {example}; or {UNDO}.")
        return steps

    def _without_the_kept(self, faces: Faces) -> Faces:
        """Return the new dice among all that lie on the table, if those were typed."""
        last = self.steps[-1].move if self.steps else ()
        if not (self._now.dice and isinstance(last, str) and last.startswith("keep ")):
            return faces
        kept = Counter(_faces(last.removeprefix("keep ")))
        every = Counter(as_shown(faces, kept.total() + self._now.dice))
        fits = every >= kept and every.total() == kept.total() + self._now.dice
        return tuple((every - kept).elements()) if fits else faces

    def _by_whom(self, typed: str) -> list[Step] | None:
        """Read an action that several seats may take in turn, or one with its seat before it.

        The result is None for any other line.
        """
        said = re.fullmatch(r"\s*(?:seat|player)?\s*(\d)\s*:(.*)", typed, re.IGNORECASE)
        text, quiet = said[2] if said else typed, unspoken_steps(self._now)
        ways: dict[int, tuple[int, Moment, str]] = {}
        for count, moment in enumerate([self._now, *(step.after for step in quiet)]):
            prompt = Prompt(moment.options) if moment.options else None
            if prompt and (action := prompt.named(text) or prompt.begun(text)):
                ways.setdefault(moment.mover + 1, (count, moment, action))
        if said and int(said[1]) in ways:
            count, moment, action = ways[int(said[1])]
            return (
                [*quiet[:count], made(moment, action)]
                if count
                else self._read(text, Prompt(moment.options))
            )
        if said and int(said[1]) - 1 == self._now.actor:
            return self._read(text, Prompt(self._now.options) if self._now.options else None)
        actions = {action for _, _, action in ways.values()}
        if said:
            print_line(f"  Seat {said[1]} cannot do that now.")
        elif len(ways) > 1 and self._now.unspoken not in actions:
            print_line(f"  Say who: type {either(f'{seat}: {text.strip()}' for seat in ways)}.")
        else:
            return None
        return []

    def _ask_for_unseen(self, seat: int | None = None) -> bool:
        """Ask for the last secret that was left out, of a `seat` if it has one, and put that in."""
        place = left_out(self.steps, seat)
        before = self.steps[place].before
        who = "Seat {} shows" if before.actor is not None else f"The face-down {before.verb} is"
        typed = line_after(f"  {who.format((before.actor or 0) + 1)}: ") or ""
        action = Prompt(before.options).named(typed) if before.options else None
        if not (again := revealed(self.steps, place, action or _faces(typed))):
            print_line("  That does not fit the moves since. To go on, it must be known.")
            return False
        self.steps[:] = again
        return True


def _faces(typed: str) -> Faces:
    if tidy(typed) in _NOT_SEEN:
        return UNSEEN
    return tuple(
        int(one) if one.removeprefix("-").isdecimal() and len(one) < 12 else one
        for one in items(typed)
    )


def _spelled(faces: Faces) -> str:
    return " ".join(map(str, faces)) or _NOT_SEEN[0]
