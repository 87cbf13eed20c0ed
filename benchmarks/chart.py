"""The races as one picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.racing import Standing

_OURS, _THEIRS = "#0072b2", "#777777"


def draw(races: Mapping[str, Sequence[Standing]], path: Path) -> None:
    """Dots, since the length of a bar means nothing on a logarithmic scale."""
    from matplotlib.figure import Figure

    rows = [len(standings) for standings in races.values()]
    figure = Figure(figsize=(7, 0.28 * sum(rows) + 0.4 * len(rows) + 0.5), layout="constrained")
    panels = figure.subplots(len(races), sharex=True, height_ratios=rows)
    for ax, (title, standings) in zip(panels, races.items(), strict=True):
        for place, (entrant, _, seconds, *_) in enumerate(standings):
            ax.plot(seconds, place, "o", color=_OURS if entrant.name == "Oddsmith" else _THEIRS)
            label = f"{float(f'{seconds:.2g}'):g} s"
            ax.annotate(label, (seconds, place), (7, 0), textcoords="offset points", va="center")
        names = [one.entrant.name + ", 2 cores" * (one.entrant.cores > 1) for one in standings]
        ax.set_yticks(range(len(names)), names)
        ax.set(xscale="log", ylim=(len(names) - 0.5, -0.5), xmargin=0.12)
        ax.set_title(title, loc="left", fontsize=10, fontweight="bold")
        ax.spines[["top", "right", "left"]].set_visible(False)
        ax.tick_params(axis="y", length=0)
        ax.grid(axis="x", color="#e4e4e4")
    panels[-1].xaxis.set_major_formatter("{x:g}")
    panels[-1].set_xlabel("Seconds to build and solve, on one core unless shown")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
