"""Advice from the live pages, beside the command for it."""

import json
import subprocess
import sys
from functools import partial
from urllib.parse import urlencode
from urllib.request import urlopen

from benchmarks.measuring import medians, python, row, timed

_POSITIONS = {
    "pig": "scores=41,49 total=22",
    "halloween": "round=2 seat=2 scores=17,8 total=3 pumpkins=2",
    "seven-skulls": "hand=7,3 common=11,7,5 history=pay,pay,bet1",
}


def _ask(address: str, game: str, at: str) -> None:
    path, form = f"{game}/ask", urlencode({"at": at, "show": "options"})
    while "job" in (answer := json.load(urlopen(address + path, form.encode()))):
        path, form = f"jobs/{answer['job']}", ""
    if "you win" not in answer["html"] and "you can expect" not in answer["html"]:
        sys.exit(f"the page gave no advice for {game}")


def served() -> None:
    command = [sys.executable, "-m", "oddsmith", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        address = server.stdout.readline().strip()
        try:
            for game, at in _POSITIONS.items():
                typed = partial(python, "-m", "oddsmith", "advise", game, "--at", at)
                theirs, own = medians(typed, partial(timed, partial(_ask, address, game, at)))
                share = f"{own / theirs:.1%} of the command's {theirs:.2f} s"
                row(f"advice on the page, {game}", f"{own:.3f} s = {share}")
        finally:
            server.terminate()
