"""A state of any width is solved, stored, and read again by another process."""

import json

import pytest

import oddsmith
from tests.conftest import python

WIDE = """\
from oddsmith import Goal, Rules, d4, shared

class Wide(Rules):
    players, goal = 1, Goal("points")
    marks = shared(length=12)
    played = shared()

    def turn(self, me):
        face = self.roll(d4)
        if self.choose("keep", "again") == "again":
            face = self.roll(d4)
        for place in range(4):
            self.marks[4 * self.played + place] = face * 100_003 * (place + 1)
        self.played += 1

    def over(self):
        return self.played == 3

    def payoff(self, seat):
        return sum(self.marks) // 1_000_030
"""


@pytest.mark.parametrize("line", ["", "try: pass\n        finally: pass\n        "])
def test_a_state_of_over_200_bits(tmp_path, empty_store, line):
    (path := tmp_path / "wide.py").write_text(
        WIDE.replace("self.played +=", line + "self.played +=")
    )
    # A turn is worth 3: a 3 or a 4 is kept, and else a new roll gets 2.5.
    assert oddsmith.solve(path).values[0] == pytest.approx(9)
    at = "marks=400012,800024,1200036,1600048,0,0,0,0,0,0,0,0 played=1 face=2"
    done = python("-m", "oddsmith", "advise", path, "--at", at, "--json")
    assert "solving it again" not in done.stderr
    options = {one["action"]: one["value"] for one in json.loads(done.stdout)["options"]}
    assert options == pytest.approx({"again": 9.5, "keep": 9})
