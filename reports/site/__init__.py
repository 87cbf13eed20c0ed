"""The static site: an index, and each game's report, explorer and card.

Games are built side by side in worker processes, which write drafts. Only this module puts
anything in its place.
"""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from oddsmith.analysis.analysts import analyst_for
from oddsmith.analysis.assessment.jobs.parcels import packed
from oddsmith.analysis.assessment.jobs.workers import PROBLEM, run_locally
from oddsmith.reports.balance.publication import Order
from oddsmith.reports.output.destinations import Destination, draft, drafting, publish
from oddsmith.reports.site import game, index
from oddsmith.solver.language.game import DiceGame
from oddsmith.solver.language.rules.settings import Values
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import report


class SiteFiles(list[Path]):
    method = "exact"
    """Approximate if any game's was."""


def build(
    chosen: Sequence[tuple[DiceGame, Values]], place: Destination, order: Order
) -> list[Path]:
    """Returns all its files, the index first."""
    games = {index.folder_of(game): game for game, _ in chosen}
    settings = {index.folder_of(game): dict(own) for game, own in chosen}
    if len(games) < len(chosen):
        raise OddsmithError("two of these games would share a folder: rename a file")
    folder = place.folder
    pages = [index.NAME, *(f"{name}/{page}" for name in games for page in index.PAGES.values())]
    for page in pages:
        place.require_free(page)
    earlier = any((folder / page).is_file() for page in pages)
    work = {
        n: analyst_for(games[n], settings[n], order.tolerance, order.method).workload()
        for n in games
    }
    sizes = {name: work[name].bytes for name in games}
    # The largest game takes longest, so it starts at once. Beside it, a quick one is ready first,
    # and then come those with most set-ups, each of which is compiled for every size of table.
    largest = max(games, key=sizes.__getitem__)
    names = sorted(
        games,
        key=lambda name: (name != largest, not work[name].is_quick, -len(work[name].to_solve)),
    )
    summaries: dict[str, index.Summary | None] = dict.fromkeys(games)
    files: dict[str, list[str]] = {name: [] for name in games}
    with drafting(folder) as drafts:

        def put_in_place(ready: Sequence[str]) -> None:
            front = draft(
                drafts, [(index.NAME, index.page(games, summaries, order.title, order.version))]
            )
            publish(drafts, [*(file for name in ready for file in files[name]), *front], place)

        shared = {
            "order": asdict(replace(order, title=None)),
            "formats": place.formats,
            "drafts": str(drafts),
        }
        jobs = {
            n: {"game": packed(games[name]), "settings": settings[name], **shared}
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
                    raise OddsmithError(f"{games[name].name}: {outcome[PROBLEM]}")
                files[name], summaries[name] = outcome["files"], outcome["summary"]
                # An earlier site stays whole until the new one is. Without one, why wait?
                if not earlier:
                    put_in_place([name])
                    logging.getLogger("oddsmith").info(
                        "%s is ready to open.", folder / name / index.PAGES["Report"]
                    )
        if earlier:
            put_in_place(names)
    written = SiteFiles(folder / file for own in [[index.NAME], *files.values()] for file in own)
    written.method = min(one["method"] for one in summaries.values() if one)
    return written
