"""Importing this lets a notebook show results as tables."""

from typing import Any

from oddsmith.analysis.results.display import show_with


def _as_html(result: Any) -> str:
    from oddsmith.reports.notebook import as_html

    return as_html(result)


show_with(_as_html)
