"""Storm's best response to hold-at-20 in Pig, from a model in the PRISM language."""

import tempfile
import time
from pathlib import Path

import stormpy

from benchmarks.racing import Lap

_FACES = range(2, 7)


def _model(target: int) -> str:
    """As small as it can be by the rules: a roll and its result are one step, as is a win."""

    def roll(score: str, following: str) -> str:
        def scored(face: int) -> str:
            wins = f"{score}+total+{face}>={target}"
            reset = " & ".join(f"({name}'={wins} ? 0 : {name})" for name in ("mine", "theirs"))
            return (
                f"1/6: {reset} & (total'={wins} ? 0 : total+{face}) & (turn'={wins} ? turn+2 : "
                "turn)"
            )

        return " + ".join([f"1/6: (total'=0) & (turn'={following})", *map(scored, _FACES)])

    return f"""mdp
module pig
  mine: [0..{target - 1}]; theirs: [0..{target - 1}]; total: [0..{target - 1}]; turn: [0..3];
  [] turn=0 -> {roll("mine", "1")};
  [] turn=0 & total>0 -> (mine'=mine+total) & (total'=0) & (turn'=1);
  [] turn=1 & total<20 -> {roll("theirs", "0")};
  [] turn=1 & total>=20 -> (theirs'=theirs+total) & (total'=0) & (turn'=0);
  [] turn>1 -> true;
endmodule
"""


def best_response(small: bool) -> Lap:
    environment = stormpy.Environment()
    solver = environment.solver()
    solver.force_soundness = True
    solver.min_max().method = stormpy.environments.MinMaxMethod.TOPOLOGICAL
    solver.min_max().precision = stormpy.Rational("1/1000000000")
    solver.min_max().relative_termination_criterion = False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pig.nm")
        path.write_text(_model(25 if small else 100))
        start = time.perf_counter()
        program = stormpy.parse_prism_program(str(path))
    (question,) = stormpy.parse_properties("Pmax=? [F turn=2]", program)
    model = stormpy.build_model(program, [question])
    built = time.perf_counter()
    result = stormpy.model_checking(
        model, question, only_initial_states=True, environment=environment
    )
    value = result.get_value(model.initial_states[0])
    return Lap(built - start, time.perf_counter() - built, value, 1e-9)
