"""The live pages, as a browser and as a stranger meet them."""

import contextlib
import http.client
import json
import re
import shlex
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect

import oddsmith

PATIENCE = 120_000
RACE = """
from oddsmith import Rules, d6, per_seat, setting

class Race(Rules):
    target = setting(10, "the score that wins")
    board = setting("plain", "any words", read=str, allowed="any words")
    score = per_seat()

    def turn(self, me):
        total = 0
        while (face := self.roll(d6)) != 1:
            total += face
            if self.score[me] + total >= self.target or self.choose("hold", "roll") == "hold":
                self.score[me] += total
                return

    def over(self):
        return max(self.score) >= self.target
"""


@contextlib.contextmanager
def serving(folder, *arguments):
    command = [sys.executable, "-m", "oddsmith", "serve", "race.py", "--no-browser", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.address = server.stdout.readline().strip()
            yield server
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    found = tmp_path_factory.mktemp("desk")
    (found / "race.py").write_text(RACE)
    return found


@pytest.fixture(scope="module")
def server(folder, shared_store):
    with serving(folder, "--port", "0") as own:
        yield own


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 390, "height": 740}, has_touch=True)
    page, trouble = context.new_page(), []
    page.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    page.on("pageerror", trouble.append)
    page.on(
        "request",
        lambda one: re.match(r"http://127\.0\.0\.1:|data:", one.url) or trouble.append(one.url),
    )
    yield page
    assert not trouble and page.evaluate("document.documentElement.scrollWidth") <= 390
    context.close()


def tap(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).tap()
        while page.evaluate("running.size"):
            page.wait_for_timeout(20)


def request(address, path="", form=None, **headers):
    """Return the status and the text. Headers are as given, as a stranger's would be."""
    place = urlsplit(address)
    connection = http.client.HTTPConnection(place.netloc, timeout=60)
    with contextlib.closing(connection):
        own = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if form is None else "POST", place.path + path, form, own)
        response = connection.getresponse()
        return response.status, response.read().decode()


def answer(address, path, **fields):
    found = json.loads(request(address, path, urlencode(fields))[1])
    while "job" in found:
        found = json.loads(request(address, f"jobs/{found['job']}", "")[1])
    return found


def test_a_real_game_is_scored_survives_a_killed_server_and_is_reviewed(page, folder):
    name = "<img src=x> Ann"
    with serving(folder, "--port", "0") as first:
        page.goto(f"{first.address}race/table")
        page.get_by_label("Player 1", exact=True).fill(name)
        tap(page, "Follow a real game", "2", "Hold", "5", "Roll", "1", "3", "Undo", "4")
        expect(page.locator("#hint")).to_have_count(0)
        tap(page, "Hint")
        best, worse = oddsmith.advise(folder / "race.py", "score=2,0 total=4").options
        said = f"Roll: you win {best.value:.0%}, against {worse.value:.0%}."
        expect(page.locator("#hint")).to_have_text(said)
        first.kill()
    with serving(folder, "--port", str(urlsplit(first.address).port)):
        page.reload()
        expect(page.locator("#who")).to_have_text(name)
        expect(page.locator(".score td")).to_have_text(["", "2", "0"])
        tap(page, "Roll")
        page.keyboard.press("6")
        expect(page.get_by_role("heading", name=f"{name} wins")).to_be_visible()
        expect(page.get_by_role("heading", name="The worst moves")).to_be_visible()
        assert page.locator("#view img").count() == 0
        _, _, record, _, game = shlex.split(page.locator("#record code").text_content())
    reviewed = oddsmith.review(record, game=folder / game)
    assert reviewed.finished and [one.action for one in reviewed.mistakes] == ["hold"]


def test_the_solver_plays_its_turns_and_a_second_tap_makes_no_move(server):
    begun = answer(server.address, "race/table", begin="solver", **{"set.target": 30})
    record = begun["address"].removeprefix("record=")
    step = re.search(r'name="step" value="(\d+)"', begun["html"])[1]
    first, again = (
        answer(server.address, "race/table", record=record, step=step, move=0) for _ in "12"
    )
    assert "The solver rolls" in first["html"] and again["html"] == first["html"]


def test_a_question_is_in_its_address_and_has_its_command(page, server, folder, cli, monkeypatch):
    page.goto(f"{server.address}race/ask")
    page.get_by_label("Score 2").fill("7")
    page.get_by_label("Total").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator("#answer strong")).to_contain_text("Seat 1. Roll: you win")
    page.get_by_label("Question").fill("turn_score")
    tap(page, "What are the odds?")
    page.goto(page.url)
    expect(page.locator("#answer img")).to_be_visible()
    monkeypatch.chdir(folder)
    status, out, _ = cli(*shlex.split(page.locator("#answer pre").inner_text())[1:])
    assert status == 0 and out.startswith(page.locator("#answer strong").inner_text())
    assert "score=0,7 total=4" in out


def test_plain_dice(page, server):
    page.goto(f"{server.address}dice?dice=2d6&question=total==7")
    expect(page.locator("#answer")).to_contain_text("16.7% (1 in 6)")


def test_the_desk_follows_each_save(page, server, folder):
    page.goto(f"{server.address}race/design")
    row = page.get_by_role("row", name="What seat 1 gets").get_by_role("cell")
    usual = f"{oddsmith.solve(folder / 'race.py').values[0]:.1%}"
    expect(row).to_have_text(["What seat 1 gets", usual])
    try:
        (folder / "race.py").write_text(RACE.replace("!= 1", "> 2"))
        changed = f"{oddsmith.solve(folder / 'race.py').values[0]:.1%}"
        expect(row).to_have_text(["What seat 1 gets", changed, usual])
        (folder / "race.py").write_text(RACE.replace("total += face", "total += fase"))
        expect(page.locator(".faulty")).to_contain_text("total += fase")
        (folder / "race.py").write_text(RACE + "\nwhile True: pass\n")
        page.get_by_role("button", name="Stop").tap()
        expect(page.locator("#problem")).to_have_text("Stopped.")
    finally:
        (folder / "race.py").write_text(RACE)
    expect(row).to_have_text(["What seat 1 gets", usual, changed])
    tap(page, "Make the card")
    link = page.get_by_role("link", name="Open the card").get_attribute("href")
    assert "Pocket card" in request(server.address, link[1:])[1]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_another_hosts_name_or_origin_is_refused(server, headers):
    assert request(server.address, "race/ask", "", **headers)[0] == 403
    assert request(server.address, "race/ask", **headers)[0] == 403


def test_it_listens_on_this_machine_only(server):
    connections = psutil.Process(server.pid).net_connections()
    assert {one.laddr.ip for one in connections if one.status == "LISTEN"} == {"127.0.0.1"}


def test_a_phone_needs_the_key(folder):
    with serving(folder, "--port", "0", "--host", "127.0.0.1") as shared:
        bare, key = shared.address[:-1].rsplit("/", 1)
        assert len(key) > 20 and "QR code" in request(shared.address)[1]
        for path in "/", "/race/ask", f"/{key[:-1]}/", f"/{key}x/race/ask":
            assert request(bare + path)[0] == 403


@pytest.mark.parametrize(
    ("path", "fields", "words"),
    [
        ("microbin/ask", {"set.chart": "chart.csv"}, "cannot name a file"),
        ("race/ask", {"set.board": "../secret"}, "cannot name a file"),
        ("race/pages", {"set.board": "race.py"}, "cannot name a file"),
        ("race/pages", {"set.out": "there"}, "unknown setting"),
        ("race/table", {"record": "../../race.py"}, "no such game"),
        ("race/ask", {"question": "__import__('os')"}, "problem"),
        ("race/ask", {"question": "win", "strategy": "hold if 1 else roll"}, "by its name"),
        ("seven-skulls/ask", {"set.coins": 200, "show": "options", "at": "hand=1,1"}, "GB"),
    ],
)
def test_no_path_no_code_and_no_solve_that_will_not_fit(server, path, fields, words):
    assert words in "".join(answer(server.address, path, **fields).values())
    assert request(server.address)[0] == 200


def test_a_large_request_is_refused_and_a_lost_worker_is_replaced(server):
    status, words = request(server.address, "dice", "dice=" + "1" * 20_000)
    assert status == 413 and "too large" in words
    for _ in range(2):
        assert "7 on average" in answer(server.address, "dice", dice="2d6")["html"]
        workers = psutil.Process(server.pid).children()
        for worker in workers:
            worker.kill()
        psutil.wait_procs(workers, timeout=5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["none.py"], "none.py"), (["--port", "x"], "port"), (["--host", "1.2.3"], "no address")],
)
def test_a_bad_start_gets_one_line(cli, arguments, words):
    status, _, error = cli("serve", "--no-browser", *arguments)
    assert status == 2 and words in error and len(error.splitlines()) == 1


def test_a_game_that_an_edit_has_broken_says_so_and_is_not_lost(server, folder):
    record = answer(server.address, "race/table", begin="real")["address"].removeprefix("record=")
    for step, move in enumerate([1, 0]):
        played = answer(server.address, "race/table", record=record, step=step, move=move)
    try:
        (folder / "race.py").write_text(RACE.replace("!= 1", "> 2"))
        assert "undo your edit" in answer(server.address, "race/table", record=record)["problem"]
    finally:
        (folder / "race.py").write_text(RACE)
    assert answer(server.address, "race/table", record=record) == played
