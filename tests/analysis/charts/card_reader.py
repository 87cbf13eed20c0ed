"""A player who has only a card's Markdown, and knows what its words mean at the table."""

import re

import numpy as np

from oddsmith.solver.engine.graph.links import FREE
from oddsmith.solver.engine.model.positions import read_at
from oddsmith.solver.play.strategies.pieces import pieces
from oddsmith.solver.play.words.preferences import labels_of, preferred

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
    numbers = [int(n) for n in re.findall(r"-?\d+", words)] or [int(words == "yes")]
    if words.startswith(("at least", "≥")):
        return numbers[0], np.inf
    return (
        (-np.inf, numbers[0]) if words.startswith(("at most", "≤")) else (numbers[0], numbers[-1])
    )


def sections_of(markdown):
    """By title: the note, and each line's words, guide, legend and table."""
    found, text = {}, markdown.replace("−", "-").replace("\\", "")
    for title, body in re.findall(r"^## (.+)\n((?:(?!## |> ).*\n)*)", text, re.MULTILINE):
        note, *lines = re.split(r"^\d+\. ", body, flags=re.MULTILINE)
        found[title] = note.strip(), [read_line(*one.strip().split("\n")) for one in lines]
    return found


def read_line(words, *rest):
    table = [[cell.strip() for cell in row.split("|")[1:-1]] for row in rest if row[:1] == "|"]
    guide = next((one for one in rest if one.startswith(("Down", "Across"))), "")
    axes = {
        way: names.split(", then ")
        for way, names in re.findall(r"(Down|Across): (.+?)\.(?: |$)", guide)
    }
    legend = dict(re.findall(r"`(.+?)` (.+?)(?=; `|$)", "\n".join(rest), re.MULTILINE))
    cells = {
        (row[0], column): cell
        for row in table[2:]
        for column, cell in zip(table[0][1:], row[1:], strict=True)
    }
    return words.removesuffix("."), axes, legend, cells


class AtTheTable:
    def __init__(self, decision, model, states):
        self.decision, self.model, self.states, self.read = decision, model, states, {}

    def value(self, feature):
        if feature.words not in self.read:
            self.read[feature.words] = np.asarray(read_at(self.model, feature.read, self.states))
        return self.read[feature.words]

    def within(self, feature, span):
        return (span[0] <= self.value(feature)) & (self.value(feature) <= span[1])

    def holds(self, fact):
        for one in self.decision.features:
            if one.opposite and fact in (one.words, one.opposite):
                return (self.value(one) > 0) == (fact == one.words)
            if one.words.startswith("your lead"):
                tail = re.escape(one.words.removeprefix("your lead").removeprefix(" in score"))
                for pattern, span in LEADS.items():
                    if found := re.fullmatch(pattern + tail, fact):
                        return self.within(one, span(*map(int, filter(None, found.groups()))))
            pattern = re.escape(one.phrase or one.words + " is {}").replace(r"\{\}", AMOUNT)
            if found := re.fullmatch(re.sub(r"\\\((\w+)\\\)", r"(?:\1)?", pattern), fact):
                return self.within(one, span_of(found[1]))
        raise AssertionError(fact)

    def applies(self, clause):
        ifs, _, unless = (clause[:1].lower() + clause[1:]).partition("unless ")
        holds = np.ones(self.states.shape[1], bool)
        for fact in ifs[3:].removesuffix(", ").split(" and ") if ifs.startswith("if ") else ():
            holds &= self.holds(fact)
        for fact in unless.split(" or ") if unless else ():
            holds &= ~self.holds(fact)
        return holds

    def in_cell(self, names, labels):
        holds = True
        for name, label in zip(names, labels.split(" / "), strict=False):
            words = name.removeprefix("whether ").removesuffix(" (- if behind)")
            feature = next(one for one in self.decision.features if one.words == words)
            holds = holds & self.within(feature, span_of(label))
        return holds

    def orders(self, words, axes, legend, cells):
        """Habits, each with the positions where the line calls for it."""
        if not cells:
            clause, habit = words.split(": ", 1)
            yield habit, self.applies(clause)
            return
        clause = re.split(r"(?i)(?:^|: )(?:find N|do as the table)", words)[0]
        applies, test = self.applies(clause), re.search(r"N\. If (.+): (.+)\. If not: (.+)", words)
        for (row, column), mark in cells.items():
            own = applies & self.in_cell(axes.get("Down", ()), row)
            own &= self.in_cell(axes.get("Across", ()), column)
            if mark in legend:
                yield legend[mark].removeprefix("always " * bool(test)), own
            elif mark:
                reaches = self.holds(test[1].replace("at least N", f"at least {mark}"))
                yield from ((test[2], own & reaches), (test[3], own & ~reaches))


def strategy_by(markdown, graph, decisions):
    sections, model = sections_of(markdown), graph.model
    strategy = np.full(len(graph), FREE, np.int16)
    for nodes, states in pieces(graph):
        for decision in decisions:
            if not (own := np.flatnonzero(read_at(model, decision.select, states))).size:
                continue
            here, some = AtTheTable(decision, model, states[:, own]), nodes[own]
            places = {
                words: preferred(graph, some, labels_of(model, habit, here.states))
                for words, habit in decision.habits.items()
            }
            chosen = strategy[some]
            for line in sections[decision.name[:1].upper() + decision.name[1:]][1]:
                for habit, where in here.orders(*line):
                    np.copyto(chosen, places[habit], where=where & (chosen == FREE))
            strategy[some] = chosen
    return strategy.clip(0)
