"""What `tune` found, as text for the terminal."""

from oddsmith.analysis.assessment.sweeps.matchups import LOPSIDED, PICK_SPREAD
from oddsmith.analysis.assessment.sweeps.plan import HEAD_START
from oddsmith.analysis.assessment.tuning import Trial, Tuned
from oddsmith.reports.output.numbers import amount, for_reading
from oddsmith.reports.terminal.console import print_line, print_notes, print_table, terminal
from oddsmith.solver.language.rules.settings import spelled
from oddsmith.solver.runtime.errors import counted, either


def tuned(result: Tuned) -> None:
    print_line(f"{result.game}: {spelled(result.rules)}")
    terminal().print(verdict(result), style="bold", soft_wrap=True)
    for sentence in result.hardly_matter.values():
        print_line(sentence)
    header, rows = trial_rows(result)
    print_table(header, rows, numbers=range(1, len(header) - bool(result.wants)))
    failed = [one for one in result.tried if one.problem]
    counts = [(result.reused, "finished earlier"), (len(failed), "failed")]
    tried = f"{counted(len(result.tried), 'set')} of rules tried"
    print_line(", ".join([tried, *(f"{n} {what}" for n, what in counts if n)]) + ".")
    print_line(f"Accuracy: {result.accuracy}.")
    print_notes(
        [*(f"{_change(one)} failed, since {one.problem}." for one in failed[:1]), *result.notes]
    )


def verdict(result: Tuned) -> str:
    """Say in a sentence what the best change is, or what the nearest miss was."""
    best, change = result.best, _change(result.best)
    if not best.met:
        missed = either(best.missed, "and")
        nearest = f"The nearest miss is {change}, which misses {missed}."
        return f"Nothing in these ranges meets every want. {nearest}"
    if result.minimize:
        among = " that meets every want" if result.wants else ""
        return f"The least {result.minimize}{among} is with {change}."
    if not best.changes:
        return "The game meets every want as it is."
    return f"The smallest change that meets every want is {change}."


def trial_rows(result: Tuned) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the table of trials: the best, and then the runners-up."""
    trials, digits = [result.best, *result.runners_up], for_reading(result.accuracy)
    seats = [name for name in result.best.measures if name.startswith("seat-")]
    # Where the match-ups are wanted, the seats' values are those of just one of them.
    others = [LOPSIDED, PICK_SPREAD] if LOPSIDED in result.units else seats[:4]
    names = [*dict.fromkeys([*result.headlines, *others])]
    rows = [
        [
            _change(one),
            *(
                amount(one.measures[n], result.units[n], digits) if n in one.measures else ""
                for n in names
            ),
            *(
                ["met" if one.met else f"misses {either(one.missed, 'and')}"]
                if result.wants
                else []
            ),
        ]
        for one in trials
    ]
    return ["change", *names, *(["wants"] if result.wants else [])], rows


def _change(trial: Trial) -> str:
    seat = (
        f" for seat {trial.head_start_seat}"
        if HEAD_START in trial.changes and bool(trial.head_start_seat)
        else ""
    )
    return spelled(trial.changes) + seat or "no change"
