"""The games as Qiskit circuits: running them, exporting them and drawing them."""
