"""One-qubit density matrices and what acts on them.

Each function takes a stack of 2×2 matrices of any shape, so a whole city moves in one call.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qgame_lib.quantum.gates import Matrix

DEFINITE: Matrix = np.array([[[1, 0], [0, 0]], [[0, 0], [0, 1]]], dtype=complex)
"""`DEFINITE[bit]` is the density matrix of a qubit whose value is `bit`."""


def evolve(rho: Matrix, operator: Matrix) -> Matrix:
    """Return K ρ K† for the operator K."""
    return operator @ rho @ operator.conj().swapaxes(-1, -2)


def infection_kraus(p: ArrayLike) -> tuple[Matrix, Matrix]:
    """Return K0 = diag(√(1−p), 1) and K1 = √p |1⟩⟨0|, or a stack of each for an array of p."""
    strength = np.asarray(p, dtype=float)
    spared, caught = np.zeros((2, *strength.shape, 2, 2), dtype=complex)
    spared[..., 0, 0] = np.sqrt(1 - strength)
    spared[..., 1, 1] = 1
    caught[..., 1, 0] = np.sqrt(strength)
    return spared, caught


def infect(rho: Matrix, p: ArrayLike) -> Matrix:
    """Return `rho` after the infection channel of strength `p`.

    >>> infect(DEFINITE[0], 0.25).real.round(9).tolist()
    [[0.75, 0.0], [0.0, 0.25]]
    """
    spared, caught = infection_kraus(p)
    return evolve(rho, spared) + evolve(rho, caught)


def chance_of(rho: Matrix, bit: int) -> NDArray[np.float64]:
    """Return the probability that a measurement gives `bit`."""
    return rho[..., bit, bit].real.clip(0, 1)


def join_pair(first: Matrix, second: Matrix) -> Matrix:
    """Return the 4×4 matrix of two independent qubits, with `first` as qubit 0."""
    return np.asarray(np.kron(second, first), dtype=complex)


def split_pair(rho: Matrix) -> tuple[Matrix, Matrix]:
    """Return the 2×2 matrices of qubit 0 and of qubit 1, by partial traces."""
    blocks = rho.reshape(2, 2, 2, 2)
    return np.einsum("iaib->ab", blocks), np.einsum("aibi->ab", blocks)
