"""Finding the board for a game, and showing it in a notebook or a page."""

import json
import os
import sys
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from inspect import signature
from typing import Any

from qgame_lib.boards.elements import Markup, tag
from qgame_lib.boards.own_game import OwnGameBoard, missing_parts
from qgame_lib.boards.protocol import Board, Spec
from qgame_lib.boards.qonnect.board import QonnectBoard
from qgame_lib.boards.quandemic.board import CityBoard
from qgame_lib.errors import GameError
from qgame_lib.qonnect.game import QonnectFour
from qgame_lib.quandemic.game import Quandemic
from qgame_lib.validation import either, shown

STATIC = files("qgame_lib.boards") / "static"


def board(game: object, **options: Any) -> Board:
    """Return a board for `game`. As a cell's last line, it shows and can be played.

    For Qonnect Four, `view` is "coins", "circuit", "qsphere" or "bloch", and `opponent` plays
    red: "easy", "medium", "hard", or your function from a game to a move. For a city,
    `xray=True` shows the truth. A game of your own needs `legal_moves()`, `play(move)`,
    `describe()` and `result`, and may have `probabilities()`.

    The board and `game` stay one: a click moves in `game`, a move in a cell shows on the board,
    and after New game or Load, `game` is the new game.

    >>> game = QonnectFour(opening="none")
    >>> board(game, view="bloch").act("measure 3")
    >>> game.stacks[3]
    [0]
    """
    found = _board_for(game, options)
    if found is None:
        if isinstance(game, type):
            raise GameError(f"board needs a game, not its class. Pass {game.__name__}().")
        raise GameError(
            f"{shown(game)} is not a game: it has no {either(missing_parts(game))}. Pass a "
            "QonnectFour, a Quandemic, a puzzle, or a game of your own that has them."
        )
    return found


def as_board(value: object) -> Board | None:
    """Return `value` if it is a board, a board for it if it is a game, and otherwise None."""
    return _board_for(value, {})


def from_spec(spec: Spec) -> Board:
    """Return the board that `Board.spec` described."""
    kind = spec.get("board") if isinstance(spec, dict) else None
    if kind == "qonnect-four":
        return QonnectBoard._from_spec(spec)
    if kind == "quandemic":
        return CityBoard._from_spec(spec)
    found: Board | None = _lessons().board_from_spec(spec) if isinstance(spec, dict) else None
    if found is None:
        raise GameError(f"{shown(spec)} describes no board. Build the book again.")
    return found


def mimebundle(game_or_board: object) -> dict[str, Any]:
    """Return a live widget for a notebook, and the first frame for wherever no kernel runs."""
    showing = board(game_or_board)
    frame, spec, plain = showing.frame(), showing.spec(), showing._plain()
    # The book has the stylesheet already. A saved notebook must bring its own, and a viewer that
    # strips styles and pictures is left with the board as text.
    alone = "QGAME_BOOK" not in os.environ
    html = tag(
        "qgame-board",
        alone and tag("pre", plain, class_="qg-plain"),
        tag("div", Markup(frame["html"]), class_="qg-still", hidden=True)
        if alone
        else Markup(frame["html"]),
        alone and tag("style", Markup(stylesheet())),
        data_spec=spec and json.dumps(spec, separators=(",", ":")),
        data_moves=frame["moves"],
    )
    bundle = {"text/plain": plain, "text/html": str(html)}
    if not _in_kernel():
        return bundle
    from qgame_lib.boards.widget import BoardWidget

    return bundle | BoardWidget(showing).reference()


@cache
def stylesheet() -> str:
    """Return the styles of every board."""
    sheets = sorted((f for f in STATIC.iterdir() if f.name.endswith(".css")), key=lambda f: f.name)
    return "\n".join(sheet.read_text("utf-8") for sheet in sheets)


def _board_for(game: object, options: dict[str, Any]) -> Board | None:
    if isinstance(game, Board):
        if options:
            raise GameError("This is a board already. To choose options, pass its game.")
        return game
    if hasattr(type(game), "_network_board"):  # a local board's Undo would split the two sides
        shared: Board = game._network_board(**options)  # type: ignore[attr-defined]
        return shared
    if isinstance(game, QonnectFour):
        return _with_options(QonnectBoard, game, options)
    if isinstance(game, Quandemic):
        return _with_options(CityBoard, game, options)
    found: Board | None = _lessons().board_for(game, **options)
    if found is None and not isinstance(game, type) and not missing_parts(game):
        return _with_options(OwnGameBoard, game, options)
    return found


def _with_options(kind: type[Board], game: object, options: dict[str, Any]) -> Board:
    known = list(signature(kind).parameters)[1:]
    for name in options:
        if name not in known:
            advice = f"Use {either(known)}." if known else "Leave it out."
            raise GameError(f"This game's board has no option {shown(name)}. {advice}")
    return kind(game, **options)


def _lessons() -> Any:
    return import_module("qgame_lib.boards.lessons")  # late, because its boards build on these


def _in_kernel() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") and find_spec("anywidget") is not None
