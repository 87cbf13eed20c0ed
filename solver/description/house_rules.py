"""House rules: a game's settings in a TOML file.

The file is read a line at a time, so that every error has its line, and so that what people write
by habit also works: a title, words without quotes, `True`, a Windows path.
"""

import difflib
import json
import logging
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from solver.description.game import BaseGame
from solver.description.parsing import setting_name
from solver.description.settings import Values
from solver.description.userfiles import VERSION, blamed, read_text, require_known_version
from solver.errors import OddsmithError, quote

_ASSIGNMENT = re.compile(r"""["']?([\w -]+?)["']?\s*=(.*)""", re.DOTALL)
_HEADING = re.compile(r"\[([^\[\]]*)\]\s*(#.*)?")


def read(game: BaseGame, path: Path, text: str | None = None) -> dict[str, object]:
    """The settings in the file, or in some `text` from it, with any path made relative to it."""
    given: dict[str, object] = {}
    names = [setting.name for setting in game.settings]
    titles = []
    for number, line in _statements(read_text(path) if text is None else text):
        with blamed(f"{path}, line {number}"):
            if heading := _HEADING.fullmatch(line):
                if setting_name(heading[1]) not in ("settings", "rules"):
                    _require_game(game, heading[1].strip(" \"'"))
            elif not (assignment := _ASSIGNMENT.fullmatch(line)):
                # Free text above the settings is a title, unless it looks like one gone wrong.
                if given or "=" in line or _starts_like_one_of(names, line):
                    raise OddsmithError(f"cannot read {quote(line)}: write NAME = VALUE")
                titles.append(f"{path}, line {number}: {quote(line)}")
            elif setting_name(assignment[1]) == "version":
                require_known_version(_value(assignment[2]))
            elif setting_name(assignment[1]) == "game":
                _require_game(game, _value(assignment[2]))
            else:
                setting, value = game.settings.named(assignment[1]), _value(assignment[2])
                if setting.is_path(value):
                    value = path.parent / Path(str(value).replace("\\", "/")).expanduser()
                else:
                    value = setting.parse(value)
                if given.setdefault(setting.name, value) != value:
                    raise OddsmithError(f"an earlier line sets {setting.name} otherwise: keep one")
    if titles and not given:
        raise OddsmithError(f"{titles[0]} is not a setting: write each as NAME = VALUE")
    for title in titles:
        logging.getLogger("oddsmith").warning("%s has no '=', so it was taken as a title.", title)
    return given


def game_named(text: str) -> tuple[int, str] | None:
    """The line that says which game the text is for, and the name there."""
    for number, line in _statements(text):
        if (assignment := _ASSIGNMENT.fullmatch(line)) and setting_name(assignment[1]) == "game":
            return number, str(_value(assignment[2]))
    return None


def _starts_like_one_of(names: list[str], line: str) -> bool:
    first_word = re.split(r"\W+", setting_name(line))[0]
    return bool(difflib.get_close_matches(first_word, names, cutoff=0.8))


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """The lines that say something, with their numbers. A list may run over several."""
    lines = enumerate(text.translate(str.maketrans("“”„‘’", '"""\'\'')).split("\n"), 1)  # noqa: RUF001
    for number, line in lines:
        statement = line.replace("\u200b", "").strip()
        if statement and not statement.startswith("#"):
            while re.match(r"[^=#]*=\s*\[", statement) and "]" not in re.sub("#.*", "", statement):
                statement += "\n" + next(lines, (0, "]"))[1]
            yield number, statement


def _value(text: str) -> Any:
    if "\\" not in text.replace("\\\\", ""):
        try:
            return tomllib.loads(f"value = {text.strip()}")["value"]
        except (ValueError, RecursionError):
            pass
    if quoted := re.match(r"""\s*(["'])(.*?)\1[\s;,]*(#.*)?$""", text):
        return quoted[2]
    return re.sub(r"(^|\s)#.*", "", text).strip().rstrip(";,").strip("[] ")


def _require_game(game: BaseGame, name: object) -> None:
    if not game.answers_to(name):
        raise OddsmithError(
            f"these rules are for {quote(name)}, not {game.name}: name that game in the command"
        )


def template(game: BaseGame, values: Values) -> str:
    lines = [
        f"# House rules for {game.manual.title}. Use them with --rules FILE.",
        "# A setting that is left out keeps its default, and --set overrides this file.",
        "# A path is relative to this file.",
        "",
        f"version = {VERSION}",
        f'game = "{game.name}"',
    ]
    for setting in game.settings:
        lines += [
            "",
            *[f"# {setting.about[:1].upper()}{setting.about[1:]}."] * bool(setting.about),
            f"# May be {setting.allowed}. The default is {json.dumps(setting.default)}.",
            f"{setting.name} = {json.dumps(values[setting.name])}",
        ]
    return "\n".join(lines) + "\n"
