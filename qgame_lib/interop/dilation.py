"""The infection channel on a device that has only gates: entangle a spare qubit, and ignore it."""

import numpy as np
from qiskit import QuantumCircuit

from qgame_lib.interop.circuits import blank


def dilated(circuit: QuantumCircuit, spares: int) -> QuantumCircuit:
    """Return `circuit` on `spares` more qubits and without channels.

    The channels take the spare qubits in turn. A spare that has been used is reset first.
    """
    wider = blank(circuit.num_qubits + spares)
    channels = 0
    for item in circuit.data:
        qubits = [circuit.find_bit(qubit).index for qubit in item.qubits]
        if item.name != "kraus":
            wider.append(item.operation, qubits)
            continue
        spare = circuit.num_qubits + channels % spares
        if channels >= spares:
            wider.reset(spare)
        channels += 1
        root_p = abs(item.params[1][1, 0])  # K1 is √p |1⟩⟨0|
        # If the citizen is healthy, the spare becomes 1 with probability p, and then infects them.
        wider.cry(2 * float(np.arcsin(root_p)), qubits[0], spare, ctrl_state=0)
        wider.cx(spare, qubits[0])
    return wider
