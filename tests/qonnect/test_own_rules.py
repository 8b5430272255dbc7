import sys

import numpy as np
import pytest

from qgame_lib import GameError, QonnectFour

BELL = ["h 0", "cx 0 1"]


@pytest.mark.parametrize("name", ["winners", "four_in_a_row"])
def test_a_win_check_decides(name):
    game = QonnectFour(opening="none", rules={name: lambda stacks: np.array([1] * len(stacks[0]))})
    game.measure(1)
    assert game.result is None
    game.measure(0)
    assert game.result.winner == 1


@pytest.mark.parametrize("name", ["collapsed_qubits", "newly_definite"])
def test_collapse_detection_decides(name):
    game = QonnectFour(opening=BELL, rules={name: lambda *_: [5]})
    assert [(c.column, c.colour) for c in game.measure(0, 1)] == [(0, 1), (5, 0)]


def test_the_physics_can_be_replaced():
    rules = {"apply_move": lambda state, *_: state[::-1], "project": lambda state, *_: -state}
    game = QonnectFour(4, opening="none", rules=rules)
    game.h(0)
    game.measure(0)
    assert game.amplitudes()[15] == -1
    halves = QonnectFour(4, opening="none", rules={"marginals": lambda _: [0.5] * 4})
    assert halves.probabilities().tolist() == [0.5] * 4
    with pytest.raises(GameError, match="no amplitude"):
        halves.measure(0, 1)


def spoil(stacks):
    stacks[0].clear()
    raise KeyError("oops")


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("winners", spoil, "raised KeyError on line"),
        ("winners", lambda _: sys.exit(), "raised SystemExit"),
        ("winners", lambda _: None, "returned None"),
        ("winners", lambda _: {2}, "colour must be"),
        ("collapsed_qubits", lambda *_: [9], "column must be"),
        ("collapsed_qubits", lambda *_: [2], "Column 2 is undecided"),
        ("project", lambda state, *_: state * 2, "add up to 4"),
        ("project", lambda state, *_: state * np.nan, "NaN"),
        ("project", lambda *_: "state", "shape"),
    ],
)
def test_a_faulty_function_changes_nothing(name, function, message):
    game = QonnectFour(opening=[*BELL, "h 2"], rules={name: function})
    before = game.to_json()
    with pytest.raises(GameError, match=message):
        game.measure(0)
    assert game.to_json() == before


def test_a_save_holds_no_rules_and_says_when_it_needs_them():
    rules = {"collapsed_qubits": lambda *_: []}
    game = QonnectFour(opening=BELL, rules=rules)
    game.measure(0)
    with pytest.raises(GameError, match="your own rules"):
        QonnectFour.from_json(game.to_json())
    assert QonnectFour.from_json(game.to_json(), rules=rules).stacks == game.stacks
