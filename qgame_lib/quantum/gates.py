"""The one-qubit gates, as matrices."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.complex128]

GATES: dict[str, Matrix] = {
    "h": np.array([[1, 1], [1, -1]], dtype=complex) / np.sqrt(2),
    "x": np.array([[0, 1], [1, 0]], dtype=complex),
    "y": np.array([[0, -1j], [1j, 0]]),
    "z": np.array([[1, 0], [0, -1]], dtype=complex),
    "s": np.array([[1, 0], [0, 1j]]),
    "t": np.array([[1, 0], [0, np.exp(1j * np.pi / 4)]]),
}
