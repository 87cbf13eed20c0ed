"""Which form of a set-up serves a pass: the graphs that its tables share, or a list of its states.

The tiled form is imported only where it is used, since that takes longer than a stored answer does.
"""

import contextlib
from collections.abc import Sequence

from oddsmith.analysis.evaluation.chains import Chain
from oddsmith.analysis.evaluation.mdp import SolvedMdp
from oddsmith.analysis.evaluation.method import BYTES_A_SHARED_NODE, is_tiled
from oddsmith.solver.description.model import Unsuited
from oddsmith.solver.policies.evaluation import Result
from oddsmith.solver.policies.named import need_solution, open_profile
from oddsmith.solver.policies.players import OPTIMAL, Player


def line_up(mdp: SolvedMdp, players: Sequence[Player]) -> Result:
    """It needs no solution if no player does."""
    if not need_solution(mdp.model, players) and is_tiled(mdp.model):
        from oddsmith.solver.tiled.play import TiledGame

        with contextlib.suppress(Unsuited):
            game = TiledGame(mdp.model, mdp.start)
            mdp.require_bytes(BYTES_A_SHARED_NODE * len(game.graph))
            return game.rotated(open_profile(game, players))[0]  # type: ignore[arg-type]
    own = best_form(mdp)
    return own.result(own.profile(players))


def best_form(mdp: SolvedMdp) -> SolvedMdp:
    """On the graphs that its tables share, if a choice can be kept for each of their nodes."""
    if not (mdp.tiled and mdp.tiled.graph.turn.is_listable):
        return mdp
    from oddsmith.analysis.evaluation.tiled_mdp import TiledMdp

    mdp.require_bytes(BYTES_A_SHARED_NODE * len(mdp.tiled.graph))
    return TiledMdp(mdp, mdp.tiled)


def chain_of(mdp: SolvedMdp, players: Sequence[Player]) -> Chain:
    """Best play is followed at any size, as it needs no choices to be kept."""
    if set(players) != {Player(OPTIMAL)} or not mdp.tiled:
        return best_form(mdp).chain_of(players)
    from oddsmith.analysis.evaluation.chains.tiled import TiledChain

    return TiledChain(mdp.tiled)
