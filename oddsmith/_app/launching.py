"""Starting the server: its games, its address and its key."""

import asyncio
import contextlib
import errno
import ipaddress
import os
import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import psutil
import segno
import uvicorn

from oddsmith._app.guard import LOCAL_NAMES, Guard
from oddsmith._app.pages import Pages
from oddsmith._app.shelf import shelf_of
from oddsmith.solver.runtime import parsing
from oddsmith.solver.runtime.errors import OddsmithError, quote

USUAL_PORT, _LOOPBACK = 8765, "127.0.0.1"


def serve(games: Sequence[str], port: str | None, host: str | None, opens_browser: bool) -> None:
    """Serve the built-in games and some files, until the process is interrupted."""
    shelf = shelf_of(games)
    number = None if port is None else parsing.whole("the port", port, 0, 65535)
    listener = _listening(host or _LOOPBACK, number)
    name, number = listener.getsockname()[:2]
    names = _names_of(name)
    root = "/" if host is None else f"/{secrets.token_urlsafe(16)}/"
    address = f"http://{names[0]}:{number}{root}"
    print(address, flush=True)
    if host is not None:
        segno.make(address).terminal(compact=True)
        print("Anyone on this network who has that address can use the pages.")
    print("Press Ctrl-C to stop.", flush=True)
    with listener, tempfile.TemporaryDirectory(prefix="oddsmith-") as folder:
        pages = Pages(shelf, root, Path(folder), None if host is None else address)
        config = uvicorn.Config(
            Guard(pages.application(), {*names, *LOCAL_NAMES}, root),
            log_level="critical",
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=1,
        )
        if opens_browser:
            # A browser for the terminal would not return until it is left.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(uvicorn.Server(config).serve([listener]))


def _listening(host: str, port: int | None) -> socket.socket:
    """With no port asked for, take the usual one so that old links hold, or else any."""
    try:
        own = ipaddress.ip_address(_LOOPBACK if host == "localhost" else host)
    except ValueError:
        raise OddsmithError(
            f"{quote(host)} is no address of this machine: give --host alone, or with one such as "
            "192.168.1.20"
        ) from None
    family = socket.AF_INET6 if own.version == 6 else socket.AF_INET
    try:
        return socket.create_server((str(own), USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and port is None:
            return _listening(host, 0)
        is_address = error.errno == errno.EADDRNOTAVAIL
        fix = "give --host alone" if is_address else "choose another with --port, or 0 for any"
        what = host if is_address else f"port {port}"
        raise OddsmithError(
            f"cannot listen on {what} ({os.strerror(error.errno or 0)}): {fix}"
        ) from None


def _names_of(name: str) -> list[str]:
    """Return the addresses under which a listener can be reached, the likeliest first."""
    if not (own := ipaddress.ip_address(name)).is_unspecified:
        return [f"[{name}]" if own.version == 6 else name]
    cards = psutil.net_if_addrs().values()
    every = [one.address for card in cards for one in card if one.family == socket.AF_INET]
    # A home network is mostly 192.168, and the others are often a container's or a tunnel's.
    return sorted(every, key=lambda one: (one.startswith("127."), not one.startswith("192.168.")))
