"""The static site, in a real browser."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import oddsmith
from oddsmith.analysis.analysts import analyst_for
from oddsmith.reports import site as static_site
from oddsmith.reports.balance.publication import Order
from oddsmith.reports.document import Document, Table, html
from oddsmith.reports.output.destinations import Destination
from oddsmith.reports.site import explorer
from oddsmith.solver.games import find
from tests.conftest import ROOT
from tests.support.helpers import shown_in

pytestmark = pytest.mark.long

GAMES = {
    "halloween": {"rounds": 1, "target": 6},
    "skulduggery": {"target": 3},
    "saebel": {"tokens": 2, "ring": "1,2,skull,5,saber,3,4"},
    "microbin": {"target": 1, "reroll_max": 1, "cancel_max": 1, "chart": "0:0:1,6:1:0,21:1:0"},
    "seven-skulls": {"coins": 4, "sides": 3},
    "pig": {"target": 12},
}
PAGES = [
    "index.html",
    *(f"{game}/{page}.html" for game in GAMES for page in ("report", "card", "explorer")),
]


def build(folder, names):
    games = [(find(name), find(name).settings.read(GAMES[name])) for name in names]
    return static_site.build(
        games, Destination(folder, ("html",), None), Order(oddsmith.__version__)
    )


def here(work, jobs, *_, **__):
    return ((number, work(job)) for number, job in jobs.items())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    # In this process, so that the other numbers of players can be left out. They take minutes.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(static_site, "run_locally", here)
        patch.setattr("oddsmith.analysis.assessment.findings.table_sizes.MOST_SEATS", 2)
        files = build(folder, GAMES)
    assert {*files} == {path for path in folder.rglob("[!.]*") if path.is_file()}
    return folder


@pytest.fixture(params=[390, 1280], ids=["phone", "desktop"])
def page(request, browser):
    context = browser.new_context(viewport={"width": request.param, "height": 740}, offline=True)
    page, trouble = context.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda one: one.url.startswith(("file:", "data:")) or trouble.append(one.url)
    )
    yield page
    context.close()
    assert not trouble


on_a_phone = pytest.mark.parametrize("page", [390], indirect=True, ids=["phone"])


def settled(page):
    expect(page.locator("#chart")).to_have_attribute("aria-busy", "false")


def at_a_chart(page):
    settled(page)
    if page.locator("#nearest").count():
        page.locator("#nearest").click()
        settled(page)


def test_every_page_fits_and_its_links_and_figures_are_whole(site, page):
    for name in PAGES:
        page.goto((site / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        images = page.evaluate("[...document.images].map(i => [i.alt, i.naturalWidth])")
        assert all(len(alt) > 30 and width for alt, width in images), name
        assert len(images) > 5 or "report" not in name
        for link in page.evaluate("[...document.links].map(a => a.getAttribute('href'))"):
            found = (
                page.locator(link).count()
                if link[0] == "#"
                else ((site / name).parent / link).exists()
            )
            assert found, (name, link)
    assert max(path.stat().st_size for path in site.rglob("*")) < 3e6


CUT_OFF = """[...document.querySelectorAll("main *")]
    .filter(one => one.checkVisibility() && one.getBoundingClientRect().right > innerWidth + 0.5)
    .map(one => one.outerHTML.slice(0, 200))"""


@pytest.mark.parametrize("game", GAMES)
@on_a_phone
def test_nothing_in_a_report_is_cut_off_or_tiny_on_a_phone_or_in_print(site, page, game):
    page.goto((site / game / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => { one.open = true; })")
    assert not page.evaluate(CUT_OFF)
    assert page.locator(".sheet").count() == page.locator(".for-a-phone:visible").count()
    assert not page.locator(".sheet:visible").count()
    sizes = "[...document.querySelectorAll('td, th, p')].map(one => getComputedStyle(one).fontSize)"
    assert min(float(size[:-2]) for size in page.evaluate(sizes)) >= 12
    # A plot is drawn at 240 dots to the inch, in letters of 10 points.
    scales = (
        "[...document.images].filter(i => i.checkVisibility()).map(i => i.width / i.naturalWidth)"
    )
    assert min(page.evaluate(scales)) * 240 * 10 / 72 >= 12

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 900})
    assert not page.evaluate(CUT_OFF)
    assert page.locator(".sheet").count() == page.locator(".sheet:visible").count()


@pytest.mark.parametrize("game", GAMES)
@on_a_phone
def test_a_report_opens_with_its_verdict_and_links_to_all_its_files(site, page, game):
    page.goto((site / game / "report.html").as_uri())
    verdict = page.locator("main > p").first
    expect(verdict).to_be_in_viewport(ratio=1)
    expect(verdict).to_contain_text(re.compile(r"(fair|uneven).* \d[\d.]* (turns|hands)"))
    links = {
        *page.evaluate("[...document.querySelectorAll('main a')].map(a => a.getAttribute('href'))")
    }
    assert {"card.html", *(path.name for path in (site / game).glob("*.csv"))} <= links
    cost = re.search(r"It costs a player (.*?) a (game|hand)", page.inner_text("main"))[1]
    page.goto((site / game / "card.html").as_uri())
    assert f"this card costs {cost}" in page.inner_text("main")


@on_a_phone
def test_a_table_of_many_seats_keeps_every_column_on_a_phone_and_in_print(page):
    def of_seats(count):
        header = ["Players", "Method", *(f"Seat {n + 1}" for n in range(count)), "Interval"]
        row = [str(count), "approximate", *["12.5%"] * count, "± 0.7%"]
        return Table(header, [row], range(2, len(header)))

    tables = [*map(of_seats, range(2, 9))]
    page.set_content(html.written(Document("Seats", "", tables)).decode())
    assert not page.evaluate(CUT_OFF)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 900})
    assert not page.evaluate(CUT_OFF)
    assert page.locator("td:visible").count() == sum(len(one.header) for one in tables)


def in_tables(page, row, column):
    """Return the text of each cell whose row and column have such headings."""
    tables = page.evaluate(
        """[...document.querySelectorAll("main > table")].map(
            table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent)))"""
    )
    return [
        cell.split()[0]
        for header, *rows in tables
        for cells in rows
        for name, cell in zip(header, cells, strict=True)
        if re.fullmatch(row, cells[0]) and re.fullmatch(column, name)
    ]


@pytest.mark.parametrize("game", GAMES)
@on_a_phone
def test_a_figure_is_the_same_wherever_it_is_quoted(site, page, game):
    page.goto((site / game / "report.html").as_uri())
    text, own = page.text_content("main"), "As it is|These rules|Assumed"
    main = text.partition("The rules used")[0]
    lengths = [
        *re.findall(
            r"(?:and lasts|fair, lasts|A \w+ lasts|players, a game lasts) ([\d.]+) (?:turn|hand)",
            main,
        ),
        *re.findall(r"the length \w+ from ([\d.]+)", main),
        *in_tables(page, "(The average l|L)ength, in (turns|hands)", own),
        *in_tables(page, "Best play", "Length"),
    ]
    gaps = [
        *re.findall(r"takes [\d.]+%, a gap of ([\d.]+)", main),
        *re.findall(r"the gap between the seats \w+ from ([\d.]+)", main),
        *in_tables(page, "(The g|G)ap between the seats, in % points", own),
        *in_tables(page, "Best play", "Gap, in % points"),
    ]
    assert len(lengths) > 2 and len({*lengths}) == 1, lengths
    assert gaps and len({*gaps}) == 1, gaps
    cures = re.findall(
        r"To (?:mend|lessen) it, (.*?)\. That takes (the [a-z ]+?) (?:up|down) ", main
    )
    assert len({*cures}) == len({figure for _, figure in cures})
    assert len({*re.findall(r"head start of (\d+)", main)}) <= 1
    assert not re.search(r"\b[a-z]+_[a-z]+\b|95th", main)


@pytest.mark.parametrize("game", GAMES)
@on_a_phone
def test_the_explorers_numbers_are_those_of_its_commands(site, page, cli, game):
    agrees_with_its_commands(page, site / game, cli, game)


def agrees_with_its_commands(page, folder, cli, game):
    page.goto((folder / "explorer.html").as_uri())
    checked = 0
    for view in range(page.locator("#view option").count()):
        page.locator("#view").select_option(index=view)
        for dial in page.locator("#dials select").all()[-1:]:
            dial.select_option(dial.locator("option:enabled").all_text_contents()[:2][-1])
        at_a_chart(page)
        cells = page.locator("#chart button").all()
        for cell in [cells[len(cells) // 2], cells[-1]]:
            cell.click()
            _, *command = shlex.split(page.locator("#command").text_content())
            result = json.loads(cli(*command, "--json")[1])
            values = {
                find(game).guide.spoken(o["action"]): o["value"] for o in result.get("options", [])
            }
            values |= {name: one["value"] for name, one in result.get("answers", {}).items()}
            headings = page.locator("#details thead tr > *").all_text_contents()
            column = headings.index(result.get("unit", "chance"))
            for row in page.locator("#details tbody tr").all():
                texts = row.locator("td").all_text_contents()
                digits, percent, _ = texts[column].partition("%")
                step = 10.0 ** -len(digits.partition(".")[2])
                value = values[texts[0]] * (100 if percent else 1)
                assert float(digits) == pytest.approx(value, abs=0.501 * step), command
                checked += 1
    assert checked >= 2


def test_the_explorer_works_by_keyboard(site, page):
    page.goto((site / "halloween/explorer.html").as_uri())
    settled(page)
    page.locator("#view").focus()
    for key in ["Tab", "Tab", "ArrowDown"]:
        page.keyboard.press(key)
    expect(page.get_by_label("Your seat")).to_have_value("2")
    settled(page)
    for key in ["Tab", "Enter"]:
        page.keyboard.press(key)
    first = page.locator("#command").text_content()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#command")).to_contain_text("seat=2")
    expect(page.locator("#command")).not_to_have_text(first)
    expect(page.locator(":focus")).to_be_in_viewport()


def is_in_sight(page, selector):
    return page.locator(selector).evaluate(
        """(cell) => {
            const { x, y, width, height } = cell.getBoundingClientRect();
            return document.elementFromPoint(x + width / 2, y + height / 2) === cell;
        }"""
    )


@pytest.mark.parametrize("game", GAMES)
@on_a_phone
def test_a_restored_cell_is_not_under_the_panel(site, page, game):
    page.goto((site / game / "explorer.html").as_uri())
    settled(page)
    page.locator("#chart button").first.click()
    page.reload()
    settled(page)
    assert is_in_sight(page, "[aria-selected='true'] button")


def test_arrows_leave_a_lone_cell_and_are_one_step_of_the_history(site, page):
    page.goto((site / "halloween/explorer.html").as_uri())
    settled(page)
    page.locator("#chart button").first.click()
    first, steps = page.locator("#command").text_content(), page.evaluate("history.length")
    page.evaluate(
        """() => {
            const replace = history.replaceState.bind(history);
            window.changes = 0;
            history.replaceState = (...all) => { changes += 1; replace(...all); };
            addEventListener("keydown", (event) => { window.swallowed = event.defaultPrevented; });
        }"""
    )
    for key in ["ArrowRight", *["ArrowDown", "ArrowUp"] * 30, *["ArrowDown"] * 20]:
        page.keyboard.press(key)
    assert page.locator("#command").text_content() != first and is_in_sight(page, ":focus")
    page.wait_for_function("location.hash.endsWith(document.activeElement.id.replace('-', '='))")
    assert page.evaluate("history.length") == steps + 1 and page.evaluate("changes") < 20
    page.keyboard.press("Alt+ArrowRight")
    assert page.evaluate("swallowed") is False


@on_a_phone
def test_no_control_moves_another_and_no_old_numbers_stay(site, page):
    page.goto((site / "skulduggery/explorer.html").as_uri())
    settled(page)
    page.get_by_label("Their skulls").select_option("1")
    at_a_chart(page)
    page.locator("#chart button").last.click()
    before = [one.input_value() for one in page.locator("select").all()]
    # Two dice are left only after a shatter, which took one of the skulls.
    shown = page.get_by_label("The roll").evaluate(
        """(select) => {
            select.value = "one spirit die of two";
            select.onchange();
            return document.querySelectorAll("#chart td, #details td").length;
        }"""
    )
    settled(page)
    after = [one.input_value() for one in page.locator("select").all()]
    assert shown == 0 and [a for a, b in zip(after, before, strict=True) if a != b] == [
        "one spirit die of two"
    ]
    expect(page.locator("#nearest")).to_have_text("Change to Their skulls: 0")


@on_a_phone
def test_the_command_can_be_copied(site, page):
    page.goto((site / "pig/explorer.html").as_uri())
    settled(page)
    page.locator("#chart button").first.click()
    page.evaluate("addEventListener('copy', () => { window.copied = String(getSelection()); })")
    page.locator("#copy").click()
    assert page.evaluate("copied").split() == page.locator("#command").text_content().split()


def numbers_in(words):
    return [int(n) for n in re.findall(r"-?\d+", words.replace("−", "-"))]


def mine(at, name, on=0):
    """In the explorer's Microbin, you are the roller unless you may Force."""
    return numbers_in(at[name])[(int(at["seat"]) - 1 + ("stopped" in at) + on) % 2]


def is_that_roll(words, at):
    roll, spirit = numbers_in(at["roll"]), int(at.get("spirit", 1))
    if "straight" in words:
        return spirit in roll and roll in ([1, 2, 3], [4, 5, 6])
    counts = [
        ["one", "two", "three"].index(n) + 1
        for n in re.findall("one|two|three", words.replace("alone", ""))
    ]
    return (roll.count(spirit), len(roll)) == (counts[0], counts[-1])


def is_first(name, place=0):
    return lambda words, at: numbers_in(words) == [numbers_in(at[name])[place]]


def tokens(seat, colour=""):
    return lambda words, at: (
        int(words) == len(re.findall(colour or r"\w", at["hands"].split(",")[seat]))
    )


MEANINGS = {
    "pig": {
        "Your score": lambda w, at: (
            numbers_in(w)[0] <= numbers_in(at["scores"])[0] <= numbers_in(w)[1]
        ),
        "Opponent's score": is_first("scores", 1),
        "Turn total": is_first("total"),
        "Last digit of your score": lambda w, at: at["scores"].split(",")[0].endswith(w),
    },
    "halloween": {
        "Round": is_first("round"),
        "Your seat": is_first("seat"),
        "Your lead": lambda w, at: numbers_in(w) == [mine(at, "scores") - mine(at, "scores", 1)],
        "Total of pips so far": is_first("total"),
    },
    "skulduggery": {
        "The spirit": lambda w, at: int(at["spirit"]) in numbers_in(w),
        "Their skulls": is_first("skulls", 1),
        "The roll": is_that_roll,
        "The coin": lambda w, at: w.split()[0] == at["coin"],
        "Your score": is_first("scores"),
        "Their score": is_first("scores", 1),
    },
    "saebel": {
        "Full islands": lambda w, at: (
            numbers_in(w)
            == [n for n, pile in enumerate(at["islands"].split(","), 1) if pile != "-"]
        ),
        "Tokens in your hand": tokens(0),
        "Tokens in their hand": tokens(1),
        "The roll": is_first("roll"),
        "Your tokens of colour a": tokens(0, "a"),
        "Your tokens of colour b": tokens(0, "b"),
    },
    "microbin": {
        "Your seat": lambda w, at: (int(w) == int(at["seat"])) != ("stopped" in at),
        "Your score": lambda w, at: int(w) == mine(at, "scores"),
        "Their score": lambda w, at: int(w) == mine(at, "scores", 1),
        "Their perks": lambda w, at: (
            numbers_in(w) == [mine(at, "rerolls", 1), mine(at, "cancels", 1)]
        ),
        "Your Re-rolls and Cancels": lambda w, at: (
            numbers_in(w) == [mine(at, "rerolls"), mine(at, "cancels")]
        ),
        "Faces covered": lambda w, at: numbers_in(w)[:-1] == numbers_in(at["covered"]),
        "The highest row reached": lambda w, at: int(w) == sum(numbers_in(at["covered"])),
    },
    "seven-skulls": {
        "Your higher die": is_first("hand"),
        "Your lower die": is_first("hand", 1),
        "The other hand": lambda w, at: (
            numbers_in(w.replace("-", " ")) == numbers_in(at.get("against", ""))
        ),
        **{f"Common die {n}": lambda w, at: int(w) in numbers_in(at["common"]) for n in (1, 2, 3)},
        "The choices so far": lambda w, at: w == at.get("history", "none"),
        "The betting so far": lambda w, at: (
            f"pay,pay,{w.replace(' ', '')}".removesuffix(",none") == at["history"]
        ),
    },
}
EVERY_SETTING = """async () => {
    const found = [];
    for (const one of views) {
        for (const row of one.settings) {
            await show(one, row.slice(0, -1));
            const controls = [...document.querySelectorAll("#dials select")]
                .map((select) => [select.labels[0].textContent, select.value]);
            const cells = [...document.querySelectorAll("#chart button")];
            const every = Math.min(7, cells.length);
            for (const cell of cells.filter((_, n) => (n - found.length) % every === 0)) {
                select(Number(cell.id.slice(5)));
                const [down, across] = [...byId("axes").textContent.matchAll(/: (.+?)\\./g)];
                const { cellIndex, parentElement: line } = cell.parentElement;
                const head = document.querySelector("#chart thead tr").cells[cellIndex];
                const axes = [[down[1], line.cells[0].textContent], [across[1], head.textContent]];
                found.push([[...controls, ...axes], byId("command").textContent]);
            }
        }
    }
    return found;
}"""


@pytest.mark.parametrize("game", GAMES)
@on_a_phone
def test_each_controls_words_are_true_of_its_command(site, page, game):
    page.goto((site / game / "explorer.html").as_uri())
    settled(page)
    met = set()
    for controls, command in page.evaluate(EVERY_SETTING):
        at = dict(re.findall(r"(\w+)=([^\s\"']+)", command))
        for label, words in controls:
            assert MEANINGS[game][label](words, at), (label, words, command)
        met |= {*map(tuple, controls)}
    assert {label for label, _ in met} == {*MEANINGS[game]}
    wanted = {"microbin": ("Faces covered", "2 3 6 = 11"), "pig": ("Opponent's score", "11")}
    assert wanted.get(game, min(met)) in met
    assert game != "seven-skulls" or any("raise" in words for _, words in met)


def commands(page):
    """Of all the chart's cells."""
    return page.evaluate(
        """[...document.querySelectorAll("#chart button")].map((cell) => {
            select(Number(cell.id.slice(5)));
            return document.getElementById("command").textContent;
        })"""
    )


def test_the_address_keeps_the_view_and_back_undoes_a_step(site, page):
    def view():
        settled(page)
        values = [one.input_value() for one in page.locator("select").all()]
        return values, page.locator("#details").text_content()

    page.goto((site / "microbin/explorer.html").as_uri())
    seen = [view()]
    page.locator("#view").select_option(index=1)
    seen.append(view())
    page.get_by_label("Their perks").select_option("0 Re-rolls, 1 Cancel")
    seen.append(view())
    page.locator("#chart button").last.click()
    seen.append(view())
    assert "rerolls=1,0 cancels=1,1" in seen[-1][1] and len({*map(str, seen)}) == 4
    page.reload()
    settled(page)
    assert is_in_sight(page, "[aria-selected='true'] button")
    assert view() == seen.pop()
    while seen:
        page.go_back()
        assert view() == seen.pop()
    page.goto(page.url + "#chart=99&set=x.77&cell=-1")
    assert view()[0][0] == "Stop, or roll on?"


@on_a_phone
def test_only_what_play_can_reach_is_shown_and_axes_run_as_on_the_card(site, page):
    page.goto((site / "halloween/explorer.html").as_uri())
    settled(page)
    at_the_start = [one for one in commands(page) if one.endswith('total=0"')]
    assert len(at_the_start) == 1 and "scores=0,0" in at_the_start[0]
    leads = page.locator("#chart tbody th").all_text_contents()
    leads = [int(one.replace("−", "-")) for one in leads]
    # In the first turn, a lead is what some rolls have paid.
    assert leads == sorted(leads) and leads[:4] == [0, 2, 4, 5]


def test_columns_are_equal_and_headings_stay_in_view(site, page):
    for name in (
        "microbin/explorer.html",
        "pig/explorer.html",
        *(f"{one}/card.html" for one in GAMES),
    ):
        page.goto((site / name).as_uri())
        if "explorer" in name:
            settled(page)
        widths = page.evaluate(
            """[...document.querySelectorAll(".grid tbody tr:first-child")].map((row) =>
                [...row.querySelectorAll("td")].map((td) => td.getBoundingClientRect().width))"""
        )
        assert all(max(row) - min(row) < 1.1 and min(row) > 15 for row in widths), name
    page.goto((site / "microbin/explorer.html").as_uri())
    settled(page)
    page.locator("#chart button").last.click()
    expect(page.locator("#chart tbody th").first).not_to_be_in_viewport()
    expect(page.locator("#chart thead th").first).to_be_in_viewport()


@on_a_phone
def test_pages_use_a_players_words_and_draw_the_ring(site, page):
    spelled = r"reroll(?! (?:max|final))\b|raise\d|bet\d|ring=|skull,\d"
    for name in PAGES:
        page.goto((site / name).as_uri())
        for view in range(max(1, page.locator("#view option").count())):
            if "explorer" in name:
                page.locator("#view").select_option(index=view)
                at_a_chart(page)
                page.locator("#chart button").last.click()
            page.evaluate("document.querySelectorAll('code, pre').forEach((one) => one.remove())")
            text = page.locator("main").inner_text().partition("The rules used")[0]
            assert not re.findall(f".{{0,40}}(?:{spelled})", text), name
    page.goto((site / "saebel/explorer.html").as_uri())
    expect(page.locator("#circle span")).to_have_text(["1", "2", "Skull", "5", "Saber", "3", "4"])


@pytest.mark.parametrize("is_a_race", [True, False])
@on_a_phone
def test_a_users_game_gets_the_same_explorer(page, cli, tmp_path, monkeypatch, is_a_race):
    # In the second, the rules would fail in positions that play cannot reach.
    source = oddsmith.new(tmp_path / "mine") if is_a_race else ROOT / "examples/shut_the_box.py"
    monkeypatch.chdir(tmp_path)
    game = str(shutil.copy(source, tmp_path / "Ann's own game.py"))
    analyst = analyst_for(find(game), find(game).settings.read({"target": 12} if is_a_race else {}))
    (tmp_path / "explorer").mkdir()
    for name, content in explorer.files(analyst.rulebook(), *analyst.explorer(), {}):
        (tmp_path / name).write_bytes(content)
        assert tmp_path.name.encode() not in content
    agrees_with_its_commands(page, tmp_path, cli, game)
    assert page.locator("#dials label").all_text_contents() == ["Total"] * is_a_race
    expect(page.locator("#axes")).to_contain_text("Down: Your score." if is_a_race else "Shut")


def test_a_second_run_gives_the_same_bytes_and_keeps_the_users_files(site, tmp_path):
    (tmp_path / "pig").mkdir()
    (mine := tmp_path / "pig/notes.txt").write_text("mine")
    for path in build(tmp_path, ["pig"])[1:]:
        assert path.read_bytes() == (site / path.relative_to(tmp_path)).read_bytes()
    assert mine.read_text() == "mine"
    assert sorted(path.name for path in shown_in(tmp_path)) == ["index.html", "pig"]


def test_a_page_that_we_did_not_write_is_not_replaced(tmp_path):
    (tmp_path / "index.html").write_text("<h1>My blog</h1>")
    with pytest.raises(oddsmith.OddsmithError, match="not as Oddsmith wrote it"):
        oddsmith.site("pig", out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["<h1>My blog</h1>"]


def test_a_failed_run_leaves_the_earlier_site_whole(site, tmp_path, tmp_path_factory):
    faulty = oddsmith.new(tmp_path_factory.mktemp("game") / "faulty")
    faulty.write_text(faulty.read_text().replace('choose("hold", "roll")', "choose([])"))

    def contents():
        return {path: path.read_bytes() for path in Path(tmp_path).rglob("*") if path.is_file()}

    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    earlier = contents()
    with pytest.raises(oddsmith.OddsmithError, match="no option"):
        oddsmith.site(["pig", faulty], out=tmp_path, target=13)
    assert contents() == earlier
