"""House rules: a game's settings in a TOML file.

`tomllib` reads it a statement at a time, so that every error has its line. A line that is not TOML
may still be what people write by habit: a title, words without quotes, `True`, a Windows path.
"""

import contextlib
import difflib
import json
import logging
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.parsing import setting_name
from oddsmith.solver.runtime.user_files import VERSION, blamed, read_text, require_known_version

_ASSIGNMENT = re.compile(r"""["']?([\w -]+?)["']?\s*=(.*)""", re.DOTALL)
_HEADING = re.compile(r"\[([^\[\]]*)\]\s*(#.*)?")
_CLOSERS = {"[": "]", "{": "}", '"""': '"""', "'''": "'''"}
_CURLY_QUOTES = str.maketrans("“”„‘’", '"""\'\'', "\u200b")  # noqa: RUF001
_LONGEST_STATEMENT = 500
"""In lines."""

Statement = dict[str, Any] | str
"""A table with one entry, or text that says nothing."""


def read(game: DiceGame, path: Path, text: str | None = None) -> dict[str, object]:
    """Return the settings in the file, or in some `text` from it, with any path made relative to
    it.
    """
    given: dict[str, object] = {}
    names = [setting.name for setting in game.settings]
    titles = []
    for number, statement in _statements(read_text(path) if text is None else text):
        with blamed(f"{path}, line {number}"):
            if not isinstance(statement, str):
                for name, value in _settings(game, statement, path.parent):
                    if given.setdefault(name, value) != value:
                        raise OddsmithError(f"an earlier line sets {name} otherwise: keep one")
            # Free text above the settings is a title, unless it looks like one gone wrong.
            elif given or "=" in statement or _starts_like_one_of(names, statement):
                raise OddsmithError(f"cannot read {quote(statement)}: write NAME = VALUE")
            else:
                titles.append(f"{path}, line {number}: {quote(statement)}")
    if titles and not given:
        raise OddsmithError(f"{titles[0]} is not a setting: write each as NAME = VALUE")
    for title in titles:
        logging.getLogger("oddsmith").warning("%s has no '=', so it was taken as a title.", title)
    return given


def _settings(game: DiceGame, table: dict[str, Any], folder: Path) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            if setting_name(key) not in ("settings", "rules"):
                _require_game(game, key)
            yield from _settings(game, value, folder)
        elif setting_name(key) == "version":
            require_known_version(value)
        elif setting_name(key) == "game":
            _require_game(game, value)
        elif (setting := game.settings.named(key)).is_path(value):
            yield setting.name, folder / parsing.path(key, str(value).replace("\\", "/"))
        else:
            yield setting.name, setting.parse(value)


def game_named(text: str) -> tuple[int, str] | None:
    """Return the line that says which game the text is for, and the name there."""
    for number, statement in _statements(text):
        for key, value in () if isinstance(statement, str) else statement.items():
            if setting_name(key) == "game":
                return number, str(value)
    return None


def _starts_like_one_of(names: list[str], line: str) -> bool:
    first_word = re.split(r"\W+", setting_name(line))[0]
    return bool(difflib.get_close_matches(first_word, names, cutoff=0.8))


def _statements(text: str) -> Iterator[tuple[int, Statement]]:
    """What the lines say, each with the number of its first."""
    lines, done = text.split("\n"), 0
    while done < len(lines):
        statement, length = _first_statement(lines[done : done + _LONGEST_STATEMENT])
        if statement:
            yield done + 1, statement
        done += length


def _first_statement(lines: list[str]) -> tuple[Statement, int]:
    """And how many lines it takes."""
    value = lines[0].partition("=")[2].lstrip()
    closer = next((end for start, end in _CLOSERS.items() if value.startswith(start)), None)
    ends = [n for n, line in enumerate(lines, 1) if closer in line] if closer else [1]
    for length in ends:
        source = "\n".join(lines[:length])
        with contextlib.suppress(ValueError, RecursionError):
            table = tomllib.loads(source, parse_float=_float)
            # In "new\table.csv" nobody means a tab.
            if length > 1 or not any(
                isinstance(v, str) and re.search("[\0-\x1f]", v) for v in table.values()
            ):
                return table, length
    bare = [re.sub(r"(^|\s)#.*", "", line) for line in lines] if closer == "]" else []
    length = next((n for n, line in enumerate(bare, 1) if "]" in line), len(bare) or 1)
    return _by_habit("\n".join(lines[:length]).translate(_CURLY_QUOTES).strip()), length


def _float(text: str) -> float | str:
    """1.000 could be a thousand, so it stays text, which is no whole number."""
    return text if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}", text) else float(text)


def _by_habit(line: str) -> Statement:
    if heading := _HEADING.fullmatch(line):
        return {heading[1].strip(" \"'"): {}}
    if not (found := _ASSIGNMENT.fullmatch(line)):
        return "" if line.startswith("#") else line
    name, text = found.groups()
    if "\\" not in text.replace("\\\\", ""):
        with contextlib.suppress(ValueError, RecursionError):
            return {name: tomllib.loads(f"value = {text.strip()}", parse_float=_float)["value"]}
    if quoted := re.match(r"""\s*(["'])(.*?)\1[\s;,]*(#.*)?$""", text):
        return {name: quoted[2]}
    return {name: re.sub(r"(^|\s)#.*", "", text).strip().rstrip(";,").strip("[], \n")}


def _require_game(game: DiceGame, name: object) -> None:
    if not game.answers_to(name):
        raise OddsmithError(
            f"these rules are for {quote(name)}, not {game.name}: name that game in the command"
        )


def assignment(name: str, value: object) -> str:
    """Write a setting as a line of TOML."""
    return f"{name if re.fullmatch(r'[A-Za-z0-9_]+', name) else _toml(name)} = {_toml(value)}"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def template(game: DiceGame, values: Values) -> str:
    """Return a house-rules file with every setting of a game, for the user to edit."""

    def comment(words: str) -> str:
        return "# " + " ".join(words.split())

    lines = [
        comment(f"House rules for {game.manual.title}. Use them with --rules FILE."),
        "# A setting that is left out keeps its default, and --set overrides this file.",
        "# A path is relative to this file.",
        "",
        assignment("version", VERSION),
        assignment("game", game.name),
    ]
    for setting in game.settings:
        lines.append("")
        if setting.about:
            lines.append(comment(f"{setting.about[:1].upper()}{setting.about[1:]}."))
        lines.append(comment(f"May be {setting.allowed}. The default is {_toml(setting.default)}."))
        lines.append(assignment(setting.name, values[setting.name]))
    return "\n".join(lines) + "\n"
