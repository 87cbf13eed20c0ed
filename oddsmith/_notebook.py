"""Importing this lets a notebook show results as tables."""

from typing import Any

from analysis.display import show_with


def _as_html(result: Any) -> str:
    from reports.notebook import as_html

    return as_html(result)


show_with(_as_html)
