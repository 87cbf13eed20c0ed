"""The question of who wins, or of what a player gets on average."""

from dataclasses import replace

from oddsmith.analysis.questions.odds.inquiry import Inquiry
from oddsmith.analysis.questions.solving import solved
from oddsmith.analysis.results.answers import CHANCE, answer
from oddsmith.analysis.results.values import possible
from oddsmith.analysis.study import Study
from oddsmith.solver.language.rules.goal import WIN
from oddsmith.solver.play.graphs.origin import averaged
from oddsmith.solver.play.spans.outcomes import Number
from oddsmith.solver.play.strategies.players import OPTIMAL, Player
from oddsmith.solver.runtime.errors import OddsmithError
from oddsmith.solver.runtime.progress import in_parts

ENDLESS = "endless"


def answer_goal(inquiry: Inquiry, name: str) -> None:
    """Add what each seat can expect of the rest of the game. `name` is the question's."""
    model, situation, player = inquiry.model, inquiry.situation, inquiry.situation.player
    stakes, starts = situation.stakes, situation.starts
    if stakes and set(inquiry.players) != {Player(OPTIMAL)}:
        raise OddsmithError("a championship is worked out only for best play: leave out --strategy")
    results = [inquiry.play(start).expect() for start in in_parts(starts)]
    found = averaged(results, [start.setup.chance for start in starts])
    values = found.values.tolist()
    if stakes and situation.is_given:
        values = [stakes.worth(seat, value) for seat, value in enumerate(values)]
    elif stakes:
        values = [*solved(Study(inquiry.plan)).values]
        inquiry.notes.append("This is the average over who starts the first match.")

    def add(key: str, value: Number, meaning: str, unit: str = CHANCE) -> None:
        value = possible(value, WIN) if unit == CHANCE and isinstance(value, float) else value
        error = None if found.accuracy.is_proven else found.accuracy.margin
        inquiry.answers[key] = replace(answer(value, meaning, unit), error=error)

    own, goal = values[model.sides[player]], model.goal
    if goal.is_share:
        wins = "wins with their team" if model.seats < len(model.sides) else "wins"
        is_to_act = all(one.table.to_act(one.state) == player and not one.did for one in starts)
        add(name, own, f"seat {player + 1}{', who is to act,' if is_to_act else ''} {wins}")
        for seat, value in enumerate(model.by_player(values), 1):
            add(f"seat-{seat}", value, f"seat {seat} {wins}; a shared win counts in part")
    elif not (found.endless and goal.fewest is not None):
        add(name, own, f"{goal.unit}, on average", goal.unit)
    add_endless(inquiry, found.endless)
    inquiry.accuracies.append(found.accuracy)


def add_endless(inquiry: Inquiry, chance: float) -> None:
    """Add the chance that the game never ends, if there is any."""
    if chance > 0:
        inquiry.answers[ENDLESS] = answer(chance, "the game never ends, and nobody wins", CHANCE)
        how = "can never finish" if chance > 1 - 1e-9 else "may never finish"
        inquiry.notes.append(f"With these strategies the game {how}.")
