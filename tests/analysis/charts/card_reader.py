"""A player who has only a card's Markdown, and knows what its words mean at the table."""

import re
from types import SimpleNamespace

import numpy as np

from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.model.positions import read_at
from oddsmith.solver.play.strategies.pieces import over_pieces
from oddsmith.solver.play.words.preferences import labels_of, preferred

SURE_WIN = "If a move is sure to win the game: make it"
AMOUNT = r"(no|none|-?\d+|at least -?\d+|at most -?\d+|from -?\d+ to -?\d+)"
LEADS = {
    r"you are ahead": lambda: (1, np.inf),
    r"you are behind": lambda: (-np.inf, -1),
    r"you are not ahead": lambda: (-np.inf, 0),
    r"you are not behind": lambda: (0, np.inf),
    r"you are level": lambda: (0, 0),
    r"you lead by at least (\d+)": lambda n: (n, np.inf),
    r"you trail by at least (\d+)": lambda n: (-np.inf, -n),
    r"you lead by more than (\d+)": lambda n: (n + 1, np.inf),
    r"you trail by more than (\d+)": lambda n: (-np.inf, -n - 1),
    r"you lead by (\d+)(?: to (\d+))?": lambda a, b=None: (a, b or a),
    r"you trail by (\d+)(?: to (\d+))?": lambda a, b=None: (-(b or a), -a),
    r"you are from (\d+) behind to (\d+) ahead": lambda a, b: (-a, b),
    r"you are from (\d+) behind to level": lambda a: (-a, 0),
    r"you are from level to (\d+) ahead": lambda b: (0, b),
}


def span_of(words):
    """The least and the most that an amount or a table's label stands for."""
    words = re.sub(r"(\d+)–(\d+) behind", r"-\2 to -\1", words.replace("level", "0"))
    words = re.sub(r"(\d+)\+ behind", r"up to -\1", words)
    words = re.sub(r"(\d+) behind", r"-\1", words)
    numbers = [int(n) for n in re.findall(r"-?\d+", words)] or [0]
    if re.search(r"at least|\+|or better", words):
        return numbers[0], np.inf
    if re.search(r"at most|up to|≤|or worse", words):
        return -np.inf, numbers[0]
    return numbers[0], numbers[-1]


def is_within(label, value):
    low, high = span_of(label)
    return (low <= value) & (value <= high)


def sections_of(markdown):
    text = markdown.replace("−", "-").replace("\\", "")
    found = re.findall(r"^## (.+)\n((?:(?!## |> ).*\n)*)", text, re.MULTILINE)
    return {title: read_section(body) for title, body in found}


def read_section(body):
    section = SimpleNamespace(
        lines=re.findall(r"^\d+\. (.+)\.$", body, re.MULTILINE),
        threshold=re.search(
            r"^(?:Otherwise, )?(.+) if (.+) (?:as the table says|in the table)\. If not, (.+)\.",
            body,
            re.MULTILINE,
        ),
        legend=dict(re.findall(r"^- `(.+?)` (.+)", body, re.MULTILINE)),
        last=re.findall(
            r"^(?:Always|Otherwise|If that cannot be done): (.+)\.$", body, re.MULTILINE
        ),
        panels=[],
        aid=[],
    )
    heading = None
    for block in body.strip().split("\n\n"):
        rows = [[cell.strip() for cell in row.split("|")[1:-1]] for row in block.split("\n")]
        if block.startswith("### "):
            heading = re.sub(r"(^|: )[^:]+ at \(.+\)$", "", block[4:])
            continue
        if block.startswith("|") and re.search("[↓→]", rows[0][0]):
            titles = {way: name for name, way in re.findall(r"(?:^|/ )(.+?) ([↓→])", rows[0][0])}
            columns = rows[0][1:]
            cells = {
                (row[0], c): m for row in rows[2:] for c, m in zip(columns, row[1:], strict=True)
            }
            axes = titles.get("↓"), titles.get("→")
            section.panels.append(SimpleNamespace(heading=heading or "", axes=axes, cells=cells))
        elif block.startswith("|"):
            section.aid = [rows[0], *rows[2:]]
        elif heading:
            section.panels.append(SimpleNamespace(heading=heading, cells={}, words=block[:-1]))
        heading = None
    return section


class AtTheTable:
    def __init__(self, decision, model, states):
        self.decision, self.model, self.states, self.read = decision, model, states, {}

    def value(self, feature):
        if id(feature) not in self.read:
            self.read[id(feature)] = np.asarray(read_at(self.model, feature.read, self.states))
        return self.read[id(feature)]

    def amount_in(self, fact, amount=AMOUNT):
        """The values that a sentence is about, and the words for its amount."""
        for one in self.decision.features:
            pattern = re.escape(one.phrase or one.words + " is {}").replace(r"\{\}", amount)
            pattern = re.sub(r"\\\((\w+)\\\)", r"(?:\1)?", pattern)
            if found := re.fullmatch(f"(?:the )?{pattern}", fact):
                return self.value(one), found[1]
        raise AssertionError(fact)

    def holds(self, fact):
        for one in self.decision.features:
            if one.opposite and fact in (one.words, one.opposite):
                return (self.value(one) > 0) == (fact == one.words)
            before, _, after = (one.phrase or "{}").partition("{}")
            cases = fact.removeprefix(before).removesuffix(after)
            cases = [cases] if cases in one.labels else re.split(", | or ", cases)
            if fact.startswith(before) and fact.endswith(after) and {*cases} <= {*one.labels}:
                return np.isin(self.value(one), [*map(one.labels.index, cases)])
            if one.words.startswith("your lead"):
                tail = re.escape(one.words.removeprefix("your lead").removeprefix(" in score"))
                for pattern, span in LEADS.items():
                    if found := re.fullmatch(pattern + tail, fact):
                        low, high = span(*map(int, filter(None, found.groups())))
                        return (low <= self.value(one)) & (self.value(one) <= high)
        values, amount = self.amount_in(fact)
        return is_within(amount, values)

    def applies(self, clause):
        ifs, _, unless = (clause[:1].lower() + clause[1:]).partition("unless ")
        holds = np.ones(self.states.shape[1], bool)
        facts = re.split("(?<!,) and ", ifs[3:].removesuffix(", "))
        for fact in facts if ifs.startswith("if ") else ():
            holds &= self.holds(fact)
        for fact in unless.split(" or ") if unless else ():
            holds &= ~self.holds(fact)
        return holds

    def places_on(self, title, labels):
        """Every position must be in just one row, and in just one column."""
        if not title:
            return np.ones((1, self.states.shape[1]), bool)
        (feature,) = (
            one
            for one in self.decision.features
            if (one.title or one.words).lower() == title.lower()
        )
        return np.array([is_within(label, self.value(feature)) for label in labels])

    def marks_in(self, panel, own):
        labels = [[*dict.fromkeys(side)] for side in zip(*panel.cells, strict=True)]
        rows, columns = (
            self.places_on(*pair)[:, own] for pair in zip(panel.axes, labels, strict=True)
        )
        assert (rows.sum(axis=0) == 1).all() and (columns.sum(axis=0) == 1).all(), panel
        marks, which = np.unique([*panel.cells.values()], return_inverse=True)
        found = np.full(len(own), -1)
        found[own] = which[rows.argmax(axis=0) * len(columns) + columns.argmax(axis=0)]
        return {mark: found == number for number, mark in enumerate(marks.tolist())}

    def orders(self, section, is_open_yet):
        """Habits, each with the positions where the section calls for it."""
        for line in section.lines:
            clause, habit = line.split(": ", 1)
            yield (SURE_WIN, True) if line == SURE_WIN else (habit, self.applies(clause))
        for panel in section.panels:
            own = self.applies(panel.heading) & is_open_yet()
            if not panel.cells:
                yield panel.words, own
                continue
            for mark, there in self.marks_in(panel, own).items():
                if mark in section.legend:
                    yield section.legend[mark].removeprefix("always "), there
                else:
                    above, fact, below = section.threshold.groups()
                    reaches = self.amount_in(fact, "(at least (?:as many|the number))")[0] >= int(
                        mark
                    )
                    yield from ((above, there & reaches), (below, there & ~reaches))
        yield from ((habit, True) for habit in section.last)


def strategy_by(markdown, board, decisions):
    """It fails if the card leaves any decision without an answer."""
    sections, graph, model = sections_of(markdown), board.graph, board.model
    strategy, best = np.zeros(len(graph), np.int16), board.best

    def follow(decision, nodes, states):
        here, chosen = AtTheTable(decision, model, states), np.full(len(nodes), FREE, np.int16)
        habits = {words.lower(): habit for words, habit in decision.habits.items()}
        section = sections[decision.name[:1].upper() + decision.name[1:]]
        places = {}
        for habit, where in here.orders(section, lambda: chosen == FREE):
            if habit == SURE_WIN:
                is_at_stake = np.logical_or.reduceat(*giving_up(board.options(nodes)))
                places[habit] = np.where(is_at_stake, best[nodes], FREE)
            elif habit not in places:
                places[habit] = preferred(
                    graph, nodes, labels_of(model, habits[habit.lower()], states)
                )
            np.copyto(chosen, places[habit], where=where & (chosen == FREE))
        assert (chosen != FREE).all(), decision.name
        strategy[nodes] = chosen

    def read(nodes, states):
        selected = [read_at(model, one.select, states) for one in decisions]
        for decision, own in zip(decisions, selected, strict=True):
            if own.any():
                follow(decision, nodes[own], states[:, own])

    _ = [*over_pieces(graph, read)]
    return strategy


def giving_up(options):
    """Which options give up a sure win, and where each decision's options begin."""
    return (options.value + options.loss > 1 - 1e-13) & (options.loss > 1e-9), options.starts
