"""From a question as it is typed to a syntax tree."""

import ast
import keyword
import re
import warnings
from collections.abc import Iterable

from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.parsing import tidy

KEYWORD_MARK = "__"
"""After a game's name that Python has taken, such as `pass`."""
_LONGEST, _DEEPEST = 1000, 60
_OPERATORS = {"and", "or", "not", "in"}
_LONE_EQUALS = r"(?P<keyword>,\s*(reverse|default|key|start)\s*=(?!=))|(?<![<>=!:])=(?!=)"
_SIGNS = {
    **dict.fromkeys("\u201c\u201d\u201e", '"'),
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u2010\u2011\u2013\u2014", "-"),
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "×": "*",
    "÷": "/",
    "\u200b": "",
    "=>": ">=",
    "=<": "<=",
    "<>": "!=",
    "&&": " and ",
    "||": " or ",
}


def parsed(text: object, names: Iterable[str]) -> ast.expr:
    """Parse an expression. The `names` may be typed with hyphens, and `=` is taken for `==`."""
    code = " ".join(tidy(text).split())
    if len(code) > _LONGEST:
        raise OddsmithError(f"the expression has over {_LONGEST} characters: shorten it")
    for sign, plain in _SIGNS.items():
        code = code.replace(sign, plain)
    # A shell that does not know single quotes passes them on.
    code = re.sub(r"""^(["'])([^"']*)\1$""", r"\2", code)
    parts = re.split(r"""("[^"]*"|'[^']*')""", code)
    parts[::2] = [_plain(part, names) for part in parts[::2]]
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("".join(parts).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise OddsmithError(
            f"cannot read {quote(text)}: write a number or a condition as in Python, such as "
            '"sum(dice) >= 10", and close each bracket'
        ) from None
    level: list[ast.AST] = [tree]
    for _ in range(_DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise OddsmithError(f"the expression is over {_DEEPEST} levels deep: shorten it")
    return tree


def _plain(code: str, names: Iterable[str]) -> str:
    for name in sorted(names, key=len, reverse=True):
        if "_" in name and not any(part.isdecimal() for part in name.split("_")):
            code = re.sub(rf"\b{re.escape(name).replace('_', '[-_ ]')}\b", name, code)
        elif "_" in name:
            code = re.sub(rf"\b{re.escape(name).replace('_', '[_ ]')}\b", name, code)
        elif keyword.iskeyword(name) and name not in _OPERATORS:
            code = re.sub(rf"\b{name}\b", name + KEYWORD_MARK, code)
    code = re.sub(r"\bis( not)? none\b", lambda found: "!= none" if found[1] else "== none", code)
    # There may be an action of that name too.
    code = re.sub(r"(?<=[=!]=) ?none\b|(?<=count\()none\b|\bnone(?= (not )?in )", '"none"', code)
    return re.sub(_LONE_EQUALS, lambda found: found[0] if found["keyword"] else "==", code)
