"""What a run found, beside the exact odds."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt

import numpy as np

from qgame_lib.interop.circuits import Game
from qgame_lib.quandemic.game import Quandemic
from qgame_lib.quantum.measurement import TOLERANCE
from qgame_lib.quantum.states import bits


@dataclass(frozen=True, repr=False)
class Comparison:
    """Each qubit's `exact` chance of 1, and the share of the shots in which 1 was `observed`.

    `counts` has Qiskit's keys, with qubit 0 on the right. `impossible` is the share of the shots
    that gave an outcome which the game rules out. It shows broken entanglement, which the
    chances of single qubits cannot.
    """

    backend: str
    shots: int
    _noun: str
    exact: tuple[float, ...]
    observed: tuple[float, ...]
    impossible: float
    counts: dict[str, int]

    @property
    def largest_gap(self) -> float:
        """The largest difference between an exact chance and an observed one."""
        return max(abs(a - b) for a, b in zip(self.exact, self.observed, strict=True))

    def __repr__(self) -> str:
        lines = [
            f"Chance of 1 in {self.shots:,} shots on {self.backend}",
            f"{self._noun:>7}   exact  observed     gap  luck allows",
        ]
        for qubit, (exact, observed) in enumerate(zip(self.exact, self.observed, strict=True)):
            luck = 3 * sqrt(exact * (1 - exact) / self.shots)  # three standard errors
            gap = round(observed - exact, 3) + 0.0  # adding zero turns -0.0 into 0.0
            lines.append(f"{qubit:7} {exact:7.3f} {observed:9.3f} {gap:+7.3f} {f'±{luck:.3f}':>12}")
        lines.append(f"Shots with an outcome that the game rules out: {self.impossible:.1%}")
        return "\n".join(lines)


def compare(game: Game, counts: Mapping[str, int], backend: str) -> Comparison:
    """Return how `counts`, from measuring every qubit, compare with the game's present odds."""
    exact = game.peek() if isinstance(game, Quandemic) else game.probabilities()
    indices = [int(key, 2) for key in counts]
    outcomes = np.array([bits(index, len(exact)) for index in indices])
    shots = sum(counts.values())
    times = np.array(list(counts.values()))
    if isinstance(game, Quandemic):
        ruled_out = (np.where(outcomes, exact, 1 - exact) <= TOLERANCE).any(axis=1)
    else:
        ruled_out = np.abs(game.amplitudes()[indices]) <= TOLERANCE
    return Comparison(
        backend=backend,
        shots=shots,
        _noun="citizen" if isinstance(game, Quandemic) else "column",
        exact=tuple(exact.tolist()),
        observed=tuple((times @ outcomes / shots).tolist()),
        impossible=float(times @ ruled_out / shots),
        counts=dict(sorted(counts.items())),
    )
