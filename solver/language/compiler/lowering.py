"""A whole game as blocks: its set-up, its turn, and its payoff."""

import ast
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from oddsmith.solver.language.compiler import (
    entries,
    expressions,
    moves,
    names,
    prelude,
    sequences,
    statements,
)
from oddsmith.solver.language.compiler.builder import PLAY, Builder, Path, Unreachable
from oddsmith.solver.language.compiler.cells import Regrown
from oddsmith.solver.language.compiler.declared import FORCED, OVER, SEAT, START, Declared
from oddsmith.solver.language.compiler.ir import (
    Block,
    Declined,
    Domain,
    Operand,
    Register,
    Sequence,
    Static,
)
from oddsmith.solver.language.compiler.operators import equal, truth
from oddsmith.solver.language.compiler.scalars import arithmetic, compare, picked, real, whole
from oddsmith.solver.language.compiler.source import source_of
from oddsmith.solver.language.compiler.storing import NO_FORM, first_form
from oddsmith.solver.language.compiler.values import (
    NONE,
    ONE,
    ZERO,
    Pairs,
    Type,
    Value,
    domain_of,
    is_real,
    widened,
)
from oddsmith.solver.language.rules.moves import CHANCE, END_OF_TURN
from oddsmith.solver.language.rules.playtest import NO_PAYOFF, NO_RIVAL, UNEQUAL_PAY, no_points
from oddsmith.solver.language.tracebacks import Site
from oddsmith.solver.runtime.errors import GameFault

Forms = Mapping[str, Type]
Found = TypeVar("Found")
_PATIENT_GROWTHS, _MOST_GROWTHS = 4, 40


class Lowering(Builder):
    def evaluate(self, node: ast.expr) -> Value:
        return expressions.evaluate(self, node)

    def split(self, node: ast.expr) -> tuple[list[Path], list[Path]]:
        return expressions.split(self, node)

    def assign(self, target: ast.expr, value: Value) -> None:
        statements.assign(self, target, value)

    def call(self, callee: Value, /, *args: Value, **keywords: Value) -> Value:
        return names.call(self, callee, args, keywords, lambda body: statements.run(self, body))

    def collect(self, items: Value, kind: str) -> Register:
        return sequences.collect(self, kind, items)

    def pairs(self, value: Value) -> Pairs:
        return entries.pairs_of(self, value)

    def begin(self, purpose: str, block: Block | None = None) -> Block:
        """Write on in a block that stands outside any function."""
        self.purpose, self.node = purpose, object()
        self.resume(Path(block or Block(), {}, frozenset()))
        return self.block

    def call_method(self, name: str, *args: Value, **keywords: Value) -> Value:
        if not (method := self.game.method(name)):
            signature = {"turn": "turn(self, me)", "over": "over(self)"}[name]
            raise GameFault(f"{type(self.game.rules).__name__} needs a method {signature}: add one")
        source = source_of(method.value)
        line = source.node.lineno
        self.site = Site(method.value.__code__.co_filename, line, source.lines[line - 1].strip())
        return self.call(method, *args, **keywords)


@dataclass(frozen=True)
class Play:
    """Each entry begins with the `ask` of a move that nobody makes."""

    turn: Block
    setup: Block | None
    start: moves.Pause
    over: moves.Pause


def lower_play(b: Lowering) -> Play:
    start, over = moves.Pause(START, b.site), moves.Pause(OVER, b.site)

    def stop(pause: moves.Pause) -> None:
        b.do("leave", detail=pause)
        raise Unreachable

    def turn() -> None:
        b.pause = start
        moves.ask(b, ONE, Static(CHANCE))
        following = b.call_method("turn", moves.on_turn(b))
        usual = arithmetic(b, "add", moves.on_turn(b), ONE)
        _pass_to(b, following, arithmetic(b, "mod", usual, Static(b.game.seats)))
        if (is_over := b.call_method("over")) == NONE:
            b.refuse("over returns nothing: return whether the game has ended")
        moves.happen(b, Static(1 << END_OF_TURN))
        b.either(truth(b, is_over), lambda: stop(over), lambda: stop(start))

    def setup() -> None:
        moves.pause_here(b, FORCED)
        moves.ask(b, ONE, Static(CHANCE))
        _pass_to(b, b.call_method("setup"), ZERO)
        stop(start)

    firsts = []
    for name, write in ("turn", turn), ("setup", setup):
        firsts.append(b.begin(PLAY))
        if name == "turn" or b.game.method(name):
            b.follow([b.here()], write)
    return Play(firsts[0], firsts[1] if firsts[1].ops else None, start, over)


def _pass_to(b: Builder, given: Value, usual: Operand) -> None:
    def checked() -> Operand:
        seat, last = whole(b, given), b.game.seats - 1
        cause = (
            f"this returns {{}}, but the seats count from 0 to {last}: return one of them, or "
            "nothing"
        )
        b.check(compare(b, "le", ZERO, seat), cause, seat)
        b.check(compare(b, "le", seat, Static(last)), cause, seat)
        return seat

    moves.write_cell(b, SEAT, b.either(equal(b, given, NONE), lambda: usual, checked), "seat")


def lower_payoff(b: Lowering) -> tuple[Block, Domain]:
    """For the team that is its argument. Also says what the payoff can be, as far as is known."""
    entry, game, found = b.begin("payoff"), b.game, [Domain()]
    team = b.emit("argument", Domain(0, len(game.teams) - 1)) if len(game.teams) > 1 else ZERO

    def write() -> None:
        paid = _own_payoff(b, team) if game.method("payoff") else _usual_payoff(b, team)
        found[0] = Domain() if is_real(paid) else domain_of(paid := whole(b, paid))
        b.do("return", real(b, paid))

    b.follow([b.here()], write)
    return entry, found[0]


def _own_payoff(b: Lowering, team: Operand) -> Value:
    teams = b.game.teams
    if len(teams) == b.game.players:
        return b.call_method("payoff", team)
    members = [[Static(own[n % len(own)]) for own in teams] for n in range(max(map(len, teams)))]
    first, *others = (b.call_method("payoff", picked(b, team, seats)) for seats in members)
    for other in others:
        b.check(equal(b, first, other), UNEQUAL_PAY)
    return first


def _usual_payoff(b: Lowering, team: Operand) -> Value:
    game = b.game
    if not game.goal.is_share:
        if game.goal.fewest is None and not (game.has_gains or b.declined):
            b.refuse(no_points(game.fields.get("score")))
        return ZERO
    if len(game.teams) == 1 and game.seats == game.players:
        raise GameFault(NO_RIVAL)
    score = game.fields.get("score")
    if not (score and score.is_per_seat and score.start.ndim == 1):
        b.refuse(NO_PAYOFF)
    if len(game.teams) == game.players:
        return b.inline(prelude.highest_score_wins, game.rows["score"], team)
    everyone = (*game.teams, *((seat,) for seat in range(game.players, game.seats)))
    return b.inline(prelude.best_team_wins, game.rows["score"], Static(everyone), team)


def lowered(declare: Callable[[Forms], Declared], work: Callable[[Lowering], Found]) -> Found:
    """Do some work that lowers the rules, again until each field's form holds all that it must.

    Raise `Declined`, with every line that is in the way, if they cannot be compiled.
    """
    game, growths = declare({}), Counter[str]()
    forms = {name: first_form(one) for name, one in game.fields.items() if not one.is_plain}
    unfit = {game.fields[name].site: NO_FORM for name, form in forms.items() if not form}
    while growths.total() < _MOST_GROWTHS:
        b = Lowering(game := declare({name: form or 1 for name, form in forms.items()}))
        game.has_fractions, b.declined = moves.FRACTIONS in growths, dict(unfit)
        try:
            found = work(b)
        except Regrown as regrown:
            growths[name := regrown.name] += 1
            if regrown.form:
                is_restless = growths[name] > _PATIENT_GROWTHS
                forms[name] = _widened(forms[name], regrown.form) if is_restless else regrown.form
            continue
        except Declined as declined:
            raise Declined(declined.causes | b.declined) from None
        except GameFault:
            raise
        # What is written after a declined line is unsound, and may fail in any way.
        except Exception as error:
            cause = (
                f"the compiler cannot follow this ({type(error).__name__}): write it more plainly"
            )
            raise Declined(b.declined or {b.site: cause}) from error
        if b.declined:
            raise Declined(b.declined)
        return found
    raise Declined({game.fields[growths.most_common(1)[0][0]].site: NO_FORM})


def _widened(old: Type, new: Type) -> Type:
    if isinstance(new, Sequence):
        return replace(new, items=widened(old.items, new.items))
    return widened(old, new)
