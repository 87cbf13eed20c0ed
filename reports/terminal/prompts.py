"""Reading what a player types during a game."""

import re
from collections.abc import Callable, Sequence

from oddsmith.solver.language.rules.dice import keep_name
from oddsmith.solver.runtime.errors import either
from oddsmith.solver.runtime.parsing import in_digits, items, tidy

HELP, HINT, UNDO, QUIT = "help", "hint", "undo", "quit"
_LEAVING = QUIT, "q", "exit"
_COMMANDS = {
    **dict.fromkeys([HINT, "?", "h", "advice"], HINT),
    HELP: HELP,
    **dict.fromkeys([UNDO, "u", "back"], UNDO),
    **dict.fromkeys(_LEAVING, QUIT),
}


def line_after(question: str) -> str | None:
    """Show a prompt, and return what is typed, or None at the end of the input."""
    try:
        return input(question)
    except (EOFError, UnicodeDecodeError):
        print()
        return None


def command_in(typed: str) -> str | None:
    """Return the command that a player typed, such as undo, if it is one."""
    return _COMMANDS.get(_squeezed(typed).lstrip(":"))


class Prompt:
    """This asks for a choice.

    An action's own name comes before a command, and a part of it after.
    """

    def __init__(self, options: Sequence[str]) -> None:
        self._options, first = options, options[0]
        self.is_keep = options[-1] == keep_name(()) and first.startswith("keep ")
        self._short = {"all": first} if self.is_keep else _short_forms(options)
        keys = {action: f" ({key})" for key, action in self._short.items() if key != action}
        offered = [action + keys.get(action, "") for action in options]
        if self.is_keep:
            offered = [f"keep all ({first.removeprefix('keep ')})", "some (type them)", "none"]
        self.offer = either(offered)

    def named(self, typed: str) -> str | None:
        typed = _as_kept(typed, self._options) if self.is_keep else typed
        return _only_match(typed, self._options, _WHOLE) or self._short.get(tidy(typed))

    def begun(self, typed: str) -> str | None:
        partly = [] if self.is_keep else _PARTLY
        return self._short.get(_squeezed(typed)) or _only_match(typed, self._options, partly)

    def help(self, has_hints: bool) -> str:
        """Say what may be typed here."""
        how = (
            "Type the dice to keep, all or none"
            if self.is_keep
            else "Type an action, or as much of it as tells it from the others"
        )
        return f"{how}. {f'{HINT} gives the best move. ' * has_hints}{QUIT} ends the game."

    def choices(self, commands: Sequence[str]) -> str:
        taken = {tidy(action) for action in self._options}
        known = ["all", "some of your dice", "none"] if self.is_keep else self._options
        return either([*known, *(":" + word if word in taken else word for word in commands)])


def _as_kept(typed: str, options: Sequence[str]) -> str:
    """Dice may be typed in any order, and small ones run together."""
    faces = items(said := tidy(typed).removeprefix("keep").strip())
    for own in faces, [*"".join(faces)]:
        for option in options:
            if sorted(own) == sorted(items(option.removeprefix("keep "))):
                return option
    return said or typed


def _short_forms(options: Sequence[str]) -> dict[str, str]:
    """Return each action by its initials, unless any could be taken for something else.

    Places in the list will not do, as they shift while options come and go.
    """
    initials = ["".join(re.findall(r"\d+|\b[^\W\d_]", tidy(in_digits(one)))) for one in options]
    short = dict(zip(initials, options, strict=True))
    is_clear = all(
        key and key not in _LEAVING and _only_match(key, options, _WHOLE) in (None, action)
        for key, action in short.items()
    )
    return short if is_clear and len(short) == len(options) else {}


def _squeezed(words: str) -> str:
    return "".join(items(words))


Test = Callable[[str, str], bool]
"""Of what was typed, and an action."""
_WHOLE: list[Test] = [
    lambda typed, action: typed.strip() == action.strip(),
    lambda typed, action: tidy(typed) == tidy(action),
    lambda typed, action: _squeezed(typed) == _squeezed(action),
]
_PARTLY: list[Test] = [
    lambda typed, action: _squeezed(typed) == _squeezed(action.split()[-1]),
    lambda typed, action: _squeezed(action).startswith(_squeezed(typed)),
]


def _only_match(typed: str, options: Sequence[str], tests: Sequence[Test]) -> str | None:
    matches = ([one for one in options if typed.strip() and test(typed, one)] for test in tests)
    return next((found[0] for found in matches if len(found) == 1), None)
