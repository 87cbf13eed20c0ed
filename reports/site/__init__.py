"""The static site: an index, and each game's report, explorer and card.

Games are built side by side in worker processes, which write drafts. Only this module puts
anything in its place.
"""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from analysis.survey import expected_bytes, is_quick
from analysis.workers import PROBLEM, run_locally
from reports.balance import Order
from reports.document.html import SIGNATURE
from reports.outputs import draft, drafting, publish
from reports.site import game, index
from solver.description.settings import Values
from solver.errors import OddsmithError
from solver.games import find
from solver.progress import report

_HEAD_BYTES = 400


def build(
    games: Mapping[str, Values], folder: Path, formats: Sequence[str], order: Order
) -> list[Path]:
    """Games are by address. Returns all its files, the index first."""
    if len({index.folder_of(name) for name in games}) < len(games):
        raise OddsmithError("two of these games would share a folder: rename a file")
    pages = [
        index.NAME,
        *(f"{index.folder_of(name)}/{page}" for name in games for page in index.PAGES.values()),
    ]
    earlier = [page for page in pages if page.endswith(".html") and _is_ours(folder / page)]
    sizes = {
        name: expected_bytes(find(name), settings, order.method) for name, settings in games.items()
    }
    # The largest game takes longest, so it starts at once. Beside it, a quick one is ready first.
    largest = max(games, key=sizes.__getitem__)
    names = sorted(games, key=lambda name: (name != largest, not is_quick(find(name))))
    summaries: dict[str, index.Summary | None] = dict.fromkeys(games)
    files: dict[str, list[str]] = {name: [] for name in games}
    with drafting(folder) as drafts:

        def put_in_place(ready: Sequence[str]) -> None:
            front = draft(drafts, [(index.NAME, index.page(summaries, order.title, order.version))])
            publish(drafts, [*(file for name in ready for file in files[name]), *front])

        shared = {
            "order": asdict(replace(order, title=None)),
            "formats": formats,
            "drafts": str(drafts),
        }
        jobs = {
            n: {"game": name, "settings": dict(games[name]), **shared}
            for n, name in enumerate(names)
        }
        running = run_locally(
            game.build, jobs, dict(enumerate(map(sizes.__getitem__, names))), alike=False
        )
        with contextlib.closing(running):
            for news in running:
                if isinstance(news, dict):
                    stages = " | ".join(
                        f"{names[n]}: {stage or 'Starting'}" for n, stage in news.items()
                    )
                    report(stages, sum(map(bool, summaries.values())), len(games))
                    continue
                name, outcome = names[news[0]], news[1]
                if PROBLEM in outcome:
                    raise OddsmithError(f"{name}: {outcome[PROBLEM]}")
                files[name], summaries[name] = outcome["files"], outcome["summary"]
                # An earlier site stays whole until the new one is. Without one, why wait?
                if not earlier:
                    put_in_place([name])
                    logging.getLogger("oddsmith").info(
                        "%s is ready to open.",
                        folder / index.folder_of(name) / index.PAGES["Report"],
                    )
        if earlier:
            put_in_place(names)
    return [
        folder / file for file in [index.NAME, *(file for own in files.values() for file in own)]
    ]


def _is_ours(page: Path) -> bool:
    """Whether we wrote a page there. Anyone else's is never replaced."""
    try:
        with page.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        head = b""
    if SIGNATURE.encode() not in head:
        raise OddsmithError(
            f"{str(page)!r} is in the way, and Oddsmith did not write it: choose another folder "
            "with --out"
        )
    return True
