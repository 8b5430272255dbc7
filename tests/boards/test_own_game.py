import numpy as np
import pytest

from qgame_lib import GameError, board
from tests.boards.games import Heads
from tests.boards.reading import actions, do, page, text

FLIP = 'play flip "<img src=x>"'


def test_a_readers_game_is_played_to_its_end_and_their_text_stays_text():
    game = Heads()
    showing = board(game)
    assert actions(showing) == [FLIP, "play ('wait', 1)", "new"]
    assert do(showing, FLIP, "play ('wait', 1)", FLIP, FLIP).endswith("Game over: <i>done</i>")
    root = page(showing)
    assert not {"script", "img", "b", "i", "u"} & {node.tag for node in root.iter()}
    assert "<script>alert(3)</script>" in text(root) and "<u>heads</u>25%" in text(root)
    assert "not a legal move" in do(showing, FLIP)
    do(showing, "new")
    assert (game.heads, showing.frame()["moves"], showing.spec()) == (0, 0, None)


def test_starting_again_does_not_repeat_the_luck():
    game = Heads()
    game.random = np.random.default_rng(1)
    do(board(game), "new")
    assert game.random.random() != np.random.default_rng(1).random()


@pytest.mark.parametrize("part", ["play", "describe", "legal_moves", "probabilities", "result"])
def test_a_fault_names_the_method(part):
    showing = board(type("Broken", (Heads,), {part: lambda *arguments: 1 / 0})())
    do(showing, FLIP)
    assert f"Your {part} raised ZeroDivisionError" in text(page(showing))


@pytest.mark.parametrize(
    ("part", "answer", "message"),
    [
        ("describe", None, "Return the text"),
        ("legal_moves", [], "result is None"),
        ("legal_moves", range(10**9), "at most 5,000 moves"),
        ("probabilities", [2], "from 0 to 1"),
    ],
)
def test_an_unusable_answer_is_explained(part, answer, message):
    assert message in text(page(board(type("Odd", (Heads,), {part: lambda self: answer})())))


def test_many_moves_become_a_menu():
    showing = board(type("Wide", (Heads,), {"legal_moves": lambda self: ["a"] * 100})())
    assert len(page(showing).findall(".//option")) == 100
    showing.act("play", {"move": "a #7"})
    assert showing.game.heads == 1


def test_what_is_not_a_game_is_refused():
    with pytest.raises(GameError, match=r"no legal_moves\(\), play\(\), describe\(\) or result"):
        board(7)
    with pytest.raises(GameError, match=r"Pass Heads\(\)"):
        board(Heads)
