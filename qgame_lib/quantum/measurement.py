"""Measuring one qubit, and noticing which others collapse with it."""

from collections.abc import Iterable

import numpy as np

from qgame_lib.quantum.states import State, split_on

TOLERANCE = 1e-9


def is_definite(chance: float) -> bool:
    """Return whether a qubit with this probability of being 1 has a certain value."""
    return bool(chance <= TOLERANCE or chance >= 1 - TOLERANCE)


def possible_outcomes(chance: float) -> list[int]:
    """Return the values that measuring a qubit with this probability of being 1 can give."""
    return [round(float(chance))] if is_definite(chance) else [0, 1]


def sample(chance: float, draw: float) -> int:
    """Return the outcome that the Born rule gives for a `draw` uniform in [0, 1)."""
    return round(float(chance)) if is_definite(chance) else int(draw < chance)


def project(state: State, qubit: int, outcome: int) -> State:
    """Return the state that is left when measuring `qubit` gives a possible `outcome`."""
    kept = state.copy()
    split_on(kept, qubit)[:, 1 - outcome] = 0
    return kept / float(np.linalg.norm(kept))


def newly_definite(before: Iterable[float], after: Iterable[float]) -> list[int]:
    """Return the qubits that were undecided before a measurement and are decided after it.

    >>> newly_definite([0.5, 0.5, 1.0], [0.0, 0.0, 1.0])
    [0, 1]
    """
    changes = enumerate(zip(before, after, strict=True))
    return [qubit for qubit, (was, now) in changes if is_definite(now) and not is_definite(was)]
