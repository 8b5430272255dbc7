"""Inputs drawn afresh, for the core three and for exercises whose fixed cases cannot be varied."""

import json

import numpy as np

from qgame_lib import QonnectFour
from qgame_lib.checks.exercise import Arguments


def _board(rng: np.random.Generator) -> Arguments:
    red, rows = rng.choice([0.1, 0.5, 0.5, 0.9]), rng.integers(1, 11)
    heights = rng.integers(rows + 1, size=rng.integers(11))
    stacks = [(rng.random(height) < red).astype(int).tolist() for height in heights]
    return (stacks,) if rng.random() < 0.3 else (stacks, int(rng.integers(1, 8)))


def _measurement(rng: np.random.Generator) -> Arguments:
    """Measure a state that has a few large amplitudes, and a few near the limit for definite."""
    qubits = int(rng.integers(1, 7))
    before = np.zeros(2**qubits, complex)
    before[rng.integers(len(before), size=2)] = 10 ** rng.uniform(-6, -3, size=2) * rng.integers(2)
    before[rng.integers(len(before), size=rng.integers(1, 5))] = 1
    before *= rng.normal(size=len(before)) + 1j * rng.normal(size=len(before))
    before /= np.linalg.norm(before)
    measured, seen = int(rng.integers(qubits)), rng.choice(len(before), p=abs(before) ** 2)
    after = before * ((np.arange(len(before)) ^ seen) >> measured & 1 == 0)
    return before, after / np.linalg.norm(after), measured


def _swap(rng: np.random.Generator) -> Arguments:
    qubits = int(rng.integers(2, 6))
    size = (2**qubits, rng.integers(1, 4))
    parts = rng.normal(size=size) + 1j * rng.normal(size=size) * rng.integers(2)
    rho = parts @ parts.conj().T / np.linalg.norm(parts) ** 2
    a, b = rng.permutation(qubits)[:2].tolist()
    p = float(rng.choice([0, 1, *rng.random(4)]))
    return rho if rho.imag.any() else rho.real, a, b, p


def _game(rng: np.random.Generator, columns: int, **settings: object) -> QonnectFour:
    """Return an unfinished game, a few random moves in."""
    game = QonnectFour(columns, int(rng.integers(2**31)), **settings)
    for _ in range(rng.integers(8)):
        legal = game.legal_moves()
        names = ["measure", rng.choice(sorted({move.name for move in legal}))]
        name = rng.choice(names)
        move = rng.choice([move for move in legal if move.name == name])
        if move.is_gate or not any(way.result for way in game.preview(move.columns[0])):
            game.play(move)
    return game


def _typed_move(rng: np.random.Generator) -> Arguments:
    name, count = [("h", 1), ("T", 1), ("Measure", 1), ("cx", 2), ("CCX", 3)][rng.integers(5)]
    columns = rng.choice([" ", ",", ", ", "  "]).join(map(str, rng.permutation(16)[:count]))
    return (f"{' ' * rng.integers(2)}{name} {columns}{' ' * rng.integers(2)}",)


def _counts(rng: np.random.Generator) -> Arguments:
    bits = int(rng.integers(1, 8))
    return ({f"{n:0{bits}b}": int(rng.integers(1, 500)) for n in rng.integers(2**bits, size=5)},)


def _save(rng: np.random.Generator) -> Arguments:
    columns, limit = int(rng.integers(4, 8)), [None, 1, 3][rng.integers(3)]
    settings = {"start_player": int(rng.integers(2)), "gate_limit": limit}
    game = _game(rng, columns, **settings)
    save = {"version": int(rng.choice([1, 1, 1, 0, 2])), "columns": columns, **settings}
    log = [(str(step.move), step.outcome) for step in game.history]
    return (json.dumps({**save, "opening": list(map(str, game.opening)), "log": log}),)


CORE = {"winners": _board, "collapsed_qubits": _measurement, "kraus_swap": _swap}
OTHERS = {
    "parse_move": _typed_move,
    "yellow_share": _counts,
    "load_game": _save,
    "choose_move": lambda rng: (_game(rng, 7),),
}
