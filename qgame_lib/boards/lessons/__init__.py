"""Boards for the small games and the puzzles."""

from inspect import signature
from typing import Any

from qgame_lib.boards.lessons.base import VERSION, LessonBoard
from qgame_lib.boards.lessons.connect_four import ConnectFourBoard
from qgame_lib.boards.lessons.mystery_qubit import MysteryBoard
from qgame_lib.boards.lessons.one_column import OneColumnBoard
from qgame_lib.boards.lessons.puzzles import PuzzleBoard
from qgame_lib.boards.protocol import Board, Spec
from qgame_lib.errors import GameError
from qgame_lib.lessons.connect_four import ConnectFour
from qgame_lib.lessons.mystery_qubit import MysteryQubit
from qgame_lib.lessons.one_column import OneColumn
from qgame_lib.lessons.puzzles import Puzzle
from qgame_lib.validation import either, shown

_BOARDS: dict[type, type[LessonBoard]] = {
    OneColumn: OneColumnBoard,
    ConnectFour: ConnectFourBoard,
    MysteryQubit: MysteryBoard,
    Puzzle: PuzzleBoard,
}


def board_for(game: object, **options: Any) -> Board | None:
    """Return the board for a small game or a puzzle, and None for anything else."""
    kind = next((board for cls, board in _BOARDS.items() if isinstance(game, cls)), None)
    if kind is None:
        return None
    known = list(signature(kind).parameters)[1:]
    for name in options:
        if name not in known:
            advice = f"Use {either(known)}." if known else "Leave it out."
            raise GameError(f"This game's board has no option {shown(name)}. {advice}")
    return kind(game, **options)


def board_from_spec(spec: Spec) -> Board | None:
    """Return the board that `spec` describes, or None if it is not one of these."""
    kind = next((board for board in _BOARDS.values() if board._kind == spec.get("board")), None)
    if kind is None:
        return None
    try:
        if spec["version"] != VERSION:
            raise GameError(f"Its version is {shown(spec['version'])}, not {VERSION}.")
        board = kind._started(spec)
        for move, outcome in spec["moves"]:
            board.game._play(move, outcome)
    except (LookupError, TypeError, ValueError) as error:
        raise GameError(f"This board cannot be rebuilt ({error}). Build the book again.") from None
    return board
