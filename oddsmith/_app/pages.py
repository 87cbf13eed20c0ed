"""The server's addresses. A page is only a frame, whose script asks for the view in it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import segno
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from watchfiles import awatch

from oddsmith._app.jobs import Jobs
from oddsmith._app.shelf import Shelved
from oddsmith.reports.document.html import rendered

_TABS = {"table": "Table", "ask": "Ask", "design": "Design"}
_LONGEST_WAIT = 20
"""A request waits at most so many seconds for a file to change."""


class Pages:
    """These are the pages of some games, under one `root`."""

    def __init__(
        self, shelf: Mapping[str, Shelved], root: str, folder: Path, shared_at: str | None
    ) -> None:
        """Reports go to the `folder`. `shared_at` is the address for a phone, if there is one."""
        self._shelf, self._root, self._folder, self._shared_at = shelf, root, folder, shared_at
        self._jobs, self._saves, self._saved = Jobs(), dict.fromkeys(shelf, 0), asyncio.Condition()

    def application(self) -> Starlette:
        """Return the application that serves them."""
        routes = [
            Route("/", self._index),
            Route("/assets/app.js", self._script),
            Mount("/pages", StaticFiles(directory=self._folder)),
            Route("/jobs/{job}", self._follow, methods=["POST"]),
            Route("/jobs/{job}/stop", self._stop, methods=["POST"]),
            Route("/dice", self._dice, methods=["GET", "POST"]),
            Route("/{game}", self._first_view),
            Route("/{game}/saves/{seen:int}", self._next_save, methods=["POST"]),
            Route("/{game}/{view}", self._view, methods=["GET", "POST"]),
        ]
        return Starlette(routes=[Mount(self._root.rstrip("/"), routes=routes)], lifespan=self._life)

    @contextlib.asynccontextmanager
    async def _life(self, _: Starlette) -> AsyncIterator[None]:
        watching = asyncio.create_task(self._watch(done := asyncio.Event()))
        try:
            yield
        finally:
            done.set()
            await self._jobs.close()
            await watching

    async def _watch(self, done: asyncio.Event) -> None:
        """Watch folders, as editors save by replacing a file, and a game may import others."""
        folders = {key: one.file.parent for key, one in self._shelf.items() if one.file}
        if not folders:
            return
        async for changes in awatch(*{*folders.values()}, recursive=False, stop_event=done):
            changed = {Path(path).parent for _, path in changes if path.endswith(".py")}
            async with self._saved:
                for key, folder in folders.items():
                    self._saves[key] += folder in changed
                self._saved.notify_all()

    def _page(self, template: str, **values: Any) -> Response:
        return HTMLResponse(rendered(template, root=self._root, **values))

    def _game(self, request: Request) -> tuple[str, Shelved]:
        if (key := request.path_params["game"]) not in self._shelf:
            raise HTTPException(
                404, "No such game is served: name its file after 'oddsmith serve'."
            )
        return key, self._shelf[key]

    async def _index(self, _: Request) -> Response:
        code = self._shared_at and segno.make(self._shared_at).svg_data_uri(scale=5)
        heading = {"title": "Oddsmith", "subtitle": "Play, ask and design.", "links": {}}
        return self._page("app-index.html", **heading, shelf=self._shelf, tabs=_TABS, code=code)

    async def _script(self, _: Request) -> Response:
        script = files("oddsmith.reports") / "assets" / "app.js"
        return Response(script.read_bytes(), media_type="text/javascript")

    async def _first_view(self, request: Request) -> Response:
        return RedirectResponse(f"{self._root}{self._game(request)[0]}/table")

    async def _view(self, request: Request) -> Response:
        (key, game), view = self._game(request), request.path_params["view"]
        if request.method == "POST" and view in (*_TABS, "pages"):
            return await self._start(request, game.address, view)
        if view not in _TABS:
            raise HTTPException(404, "A game has the pages table, ask and design.")
        others = {name: f"{self._root}{key}/{one}" * (one != view) for one, name in _TABS.items()}
        watched = self._saves[key] if view == "design" and game.file else None
        links = {"Games": self._root, **others}
        return self._page("app.html", title=game.title, subtitle="", links=links, saves=watched)

    async def _dice(self, request: Request) -> Response:
        if request.method == "POST":
            return await self._start(request, "", "dice")
        links = {"Games": self._root, "Plain dice": ""}
        return self._page("app.html", title="Plain dice", subtitle="", links=links, saves=None)

    async def _start(self, request: Request, address: str, view: str) -> Response:
        form = (await request.body()).decode(errors="replace")
        task = {"game": address, "view": view, "form": form, "folder": str(self._folder)}
        return JSONResponse(await self._jobs.start(task | {"root": self._root}))

    async def _follow(self, request: Request) -> Response:
        return JSONResponse(await self._jobs.follow(request.path_params["job"]))

    async def _stop(self, request: Request) -> Response:
        self._jobs.stop(request.path_params["job"])
        return JSONResponse({})

    async def _next_save(self, request: Request) -> Response:
        """Answer as soon as a game's file has been saved more often than the page has seen."""
        key, seen = self._game(request)[0], request.path_params["seen"]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT), self._saved:
                await self._saved.wait_for(lambda: self._saves[key] != seen)
        return JSONResponse({"saves": self._saves[key]})
