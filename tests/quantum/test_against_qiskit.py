import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.quantum_info import (
    DensityMatrix,
    Kraus,
    Pauli,
    Statevector,
    partial_trace,
    random_density_matrix,
    random_statevector,
)

from qgame_lib.quantum import channels, measurement, states

seeds = st.integers(0, 2**31)
ARITY = dict.fromkeys("hxyzst", 1) | {"cx": 2, "ccx": 3}


@given(seeds, st.sampled_from(list(ARITY)), st.permutations(range(4)))
def test_gates(seed, name, order):
    state, qubits = random_statevector(16, seed), order[: ARITY[name]]
    circuit = QuantumCircuit(4)
    getattr(circuit, name)(*qubits)
    assert np.allclose(states.apply_gate(state.data, name, qubits), state.evolve(circuit).data)


@given(seeds, st.integers(1, 5))
def test_marginals_and_bloch_vectors(seed, qubits):
    state = random_statevector(2**qubits, seed)
    chances = [state.probabilities([q])[1] for q in range(qubits)]
    arrows = [[state.expectation_value(Pauli(p), [q]) for p in "XYZ"] for q in range(qubits)]
    assert np.allclose(states.marginals(state.data), chances)
    assert np.allclose(states.bloch_vectors(state.data), arrows)


@given(seeds, st.integers(0, 3))
def test_projection(seed, qubit):
    state = random_statevector(16, seed)
    state.seed(seed)
    outcome, after = state.measure([qubit])
    assert Statevector(measurement.project(state.data, qubit, int(outcome))).equiv(after)


@given(seeds, st.floats(0, 1))
def test_infection(seed, p):
    rho = random_density_matrix(2, seed=seed)
    channel = Kraus([np.diag([np.sqrt(1 - p), 1]), np.array([[0, 0], [np.sqrt(p), 0]])])
    assert np.allclose(channels.infect(rho.data, p), rho.evolve(channel).data)


@given(seeds)
def test_pairs_use_qiskits_order(seed):
    rho = random_density_matrix(4, seed=seed)
    first, second = channels.split_pair(rho.data)
    assert np.allclose(first, partial_trace(rho, [1]).data)
    assert np.allclose(second, partial_trace(rho, [0]).data)
    assert np.allclose(channels.join_pair(first, second), DensityMatrix(first).expand(second).data)


@pytest.mark.parametrize(
    ("chance", "definite"), [(0, True), (9e-10, True), (2e-9, False), (1 - 2e-9, False), (1, True)]
)
def test_definite_means_within_a_billionth(chance, definite):
    assert measurement.is_definite(chance) is definite
