"""Qonnect Four and Quandemic: the games, their boards and the checks for the book's exercises.

The names in `__all__` are the whole public interface. Every submodule is private. Each name
loads on first use, so a game needs nothing but NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qgame_lib.errors import GameError as GameError
    from qgame_lib.errors import IllegalMove as IllegalMove
    from qgame_lib.qonnect.game import QonnectFour as QonnectFour
    from qgame_lib.quandemic.game import Quandemic as Quandemic

_HOMES = {
    "QonnectFour": "qonnect.game",
    "Move": "qonnect.moves",
    "best_move": "qonnect.opponent",
    "Quandemic": "quandemic.game",
    "advise": "quandemic.advisor",
    "scenario": "quandemic.scenarios",
    "GameError": "errors",
    "IllegalMove": "errors",
    "board": "boards.showing",
    "puzzle": "lessons.puzzles",
    "OneColumn": "lessons.one_column",
    "ConnectFour": "lessons.connect_four",
    "MysteryQubit": "lessons.mystery_qubit",
    "check": "checks.running",
    "practise": "checks.running",
    "CheckFailed": "checks.feedback",
    "Exercise": "checks.exercise",
    "Property": "checks.exercise",
    "Mistake": "checks.exercise",
    "host": "network.hosting",
    "join": "network.joining",
    "figure": "interop.figures",
    "run_on": "interop.running",
    "to_qasm": "interop.qasm",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
