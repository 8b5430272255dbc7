"""Quandemic against Aer's density matrix, and its growth with the size of the city.

Run as `python -m benchmarks.quandemic`. It exits with status 1 if a target is missed.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from qiskit_aer import AerSimulator

from qgame_lib import Quandemic
from qgame_lib.interop.circuits import add_turn, blank
from qgame_lib.quantum.states import Probabilities

SPEED_UP = 20
GROWTH = 12  # "about ten times", with room for a noisy clock

SWAPS, HOSPITALS = [(0, 1), (3, 4), (7, 8)], [0, 1, 3, 4]


def fastest(*jobs: Callable[[], object], rounds: int) -> list[float]:
    """Return each job's least processor time. They take turns, so a busy spell slows them all."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for number, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[number] = min(best[number], time.process_time() - start)
    return best


def peak_memory(job: Callable[[], object]) -> int:
    """Return the most bytes that a job holds at once."""
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def against_aer() -> bool:
    """Time one mixed 3×3 turn, up to each citizen's chance of infection."""
    start = Quandemic(mode="mixed", infected=[0, 4, 5])
    played = start.copy()
    played.act(SWAPS, HOSPITALS)
    # Aer's circuit is built before the clock starts, and Aer need not hand back its matrix.
    circuit = blank(9)
    circuit.x([0, 4, 5])
    add_turn(circuit, played.history[0], played.settings.infection)
    for citizen in range(9):
        circuit.save_probabilities([citizen], label=f"citizen {citizen}")
    aer = AerSimulator(method="density_matrix", max_parallel_threads=1)

    def theirs() -> list[float]:
        data = aer.run(circuit, shots=1).result().data()
        return [data[f"citizen {citizen}"][1] for citizen in range(9)]

    def ours() -> Probabilities:
        city = start.copy()
        city.act(SWAPS, HOSPITALS)
        return city.peek()

    np.testing.assert_allclose(ours(), theirs(), atol=1e-12)
    batches = fastest(
        lambda: [ours() for _ in range(200)], lambda: [theirs() for _ in range(5)], rounds=7
    )
    mine, aers = batches[0] / 200, batches[1] / 5
    print(f"A mixed 3×3 turn: {mine * 1e3:.3f} ms; on Aer's density matrix: {aers * 1e3:.1f} ms")
    print(f"  {aers / mine:.0f}× faster (target: at least {SPEED_UP}×)")
    return aers / mine >= SPEED_UP


def short_game(rows: int) -> None:
    """Play three turns that each swap a fifth of the city, with tests and the belief after each."""
    size = rows * 100
    city = Quandemic(rows, 100, level=3 * size // 10, mode="mixed", seed=1)
    for turn in range(3):
        city.act([(c, c + 1) for c in range(turn, size, 10)], hospitals=range(0, size, 100))
        if turn == 1:
            city.test_all()
        else:
            city.test(turn)
        city.belief()
        city.win_chance()


def growth(rows: int) -> bool:
    """Compare a city with one that has ten times the citizens."""
    games = partial(short_game, rows), partial(short_game, 10 * rows)
    small, large = fastest(*games, rounds=5)
    light, heavy = map(peak_memory, games)
    print(f"{rows * 100:,} to {rows * 1000:,} citizens (target: at most about 10×)")
    print(f"  time   {small * 1e3:7.1f} ms to {large * 1e3:7.1f} ms: {large / small:.1f}×")
    print(f"  memory {light / 1e6:7.1f} MB to {heavy / 1e6:7.1f} MB: {heavy / light:.1f}×")
    return max(large / small, heavy / light) <= GROWTH


def main() -> int:
    """Print the figures, and return the exit status."""
    return 0 if all([against_aer(), growth(10), growth(100)]) else 1


if __name__ == "__main__":
    sys.exit(main())
