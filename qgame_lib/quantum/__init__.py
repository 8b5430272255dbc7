"""States, gates, measurement and channels. Qubit `i` is bit `i` of a basis index, as in Qiskit."""
