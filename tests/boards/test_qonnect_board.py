import pytest

from qgame_lib import GameError, QonnectFour, board
from tests.boards.reading import actions, as_file, do, having, page, text

BELL = ["h 0", "cx 0 1", "x 1"]


def moves(game):
    return [str(step.move) for step in game.history]


def won():
    game = QonnectFour(opening="none")
    for column in range(4):
        game.measure(column)
    return game


def test_measuring_is_one_control_and_moves_in_the_same_game():
    game = QonnectFour(opening="none")
    showing = board(game)
    assert actions(showing).count("measure 3") == 1
    assert do(showing, "measure 3") == "Yellow measured column 3 and got yellow. Red to move."
    assert (game.stacks[3], showing.frame()["moves"]) == ([0], 1)


def test_a_gate_is_chosen_and_then_its_columns():
    game = QonnectFour()
    showing = board(game)
    assert do(showing, "gate ccx", "pick 4").endswith("Choose the second control.")
    do(showing, "pick 2", "pick 2", "pick 1", "pick 0")
    do(showing, "gate h", "cancel", "measure 5")
    do(showing, "gate t", "measure 6")  # clicked before the repaint
    assert moves(game) == ["ccx 4 1 0", "measure 5", "t 6"]


def test_previews_before_and_the_reason_after():
    game = QonnectFour(opening=BELL)
    showing = board(game)
    assert text(having(page(showing), "qg-preview")[0]) == (
        "If you measure column 0:0 50% drops yellow in 0, red in 1. "
        "1 50% drops red in 0, yellow in 1. "
    )
    assert having(page(showing), "qg-waiting")[0].get("aria-label") == (
        "Columns 0 and 1 would fall together."
    )
    assert "50%: yellow in 1, red in 0." in do(showing, "preview 1")
    game.measure(0, outcome=1)
    assert "Column 1 was entangled with it, so that decided it too: yellow in 1." in do(showing)


def test_a_winning_measurement_is_foreseen_and_its_line_marked():
    showing = board(QonnectFour(opening="none"))
    assert do(showing, "measure 0", "measure 1", "measure 2", "preview 3").endswith("Yellow wins.")
    assert not having(page(showing), "qg-winning")
    do(showing, "measure 3")
    (loop,) = having(page(showing), "qg-winning")
    assert (loop.get("x"), loop.get("width")) == ("1", "158")


def test_refusals_say_why():
    showing = board(QonnectFour(4, opening="none", gate_limit=1))
    assert "Gate limit 1: yellow has 1 left" in text(page(showing))
    assert "Measure a column" in do(showing, "z 0", "z 0", "gate h")
    do(showing, "measure 0", "measure 0", "x 0", "measure 0", "measure 0")
    assert "Column 0 is full" in do(showing, "gate cx", "pick 0")


def test_trying_moves_leaves_the_game_and_its_luck_alone():
    game = QonnectFour(seed=5)
    before, showing = game.to_json(), board(game, opponent="easy")
    assert "Trying it on a copy" in do(showing, "try", "measure 0", "h 1", "undo")
    assert showing.frame()["pending"] is None
    assert having(having(page(showing), "qg-coins")[0], "qg-coin")
    assert do(showing, "try").endswith("Your move, yellow.")
    assert game.to_json() == before


def test_the_computer_replies_once_however_many_views_ask():
    game = QonnectFour(seed=1)
    showing = board(game, opponent="easy")
    assert "computer's turn" in do(showing, "measure 0", "measure 1")
    reply = showing.frame()["pending"]
    do(showing, reply, reply)
    assert (len(game.history), showing.frame()["pending"]) == (2, None)
    do(showing, "undo")
    assert game.history == []


@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        (lambda game: 1 / 0, "Your opponent raised ZeroDivisionError"),
        (lambda game: "measure 9", "returned 'measure 9'"),
        (lambda game: game.h(0), "returned None"),
    ],
)
def test_a_faulty_opponent_is_reported_and_not_asked_for_ever(opponent, message):
    game = QonnectFour(start_player=1)
    showing = board(game, opponent=opponent)
    assert message in do(showing, showing.frame()["pending"])
    assert message in text(having(page(showing), "qg-fault")[0])
    assert (game.history, showing.frame()["pending"], showing.spec()) == ([], None, None)
    do(showing, "retry")
    assert showing.frame()["pending"] == "reply 0"
    do(showing, "reply 0", "measure 2")
    assert moves(game) == ["measure 2"]


def test_a_hint_finds_the_win():
    game = QonnectFour(opening="none")
    showing = board(game)
    assert do(showing, *["measure 0"] * 3, "measure 6", "hint") == "Hint: measure column 0."
    do(showing, "follow")
    assert game.result.winner == 0


def test_stepping_through_a_finished_game():
    game = won()
    showing = board(game)
    assert do(showing, "step first", "step forward").endswith("After move 1 of 4.")
    assert len(having(having(page(showing), "qg-coins")[0], "qg-coin")) == 1
    assert "earlier position" in do(showing, "measure 5")
    assert "Red measured column 5" in do(showing, "try", "measure 5")
    assert do(showing, "try", "step last", "step forward").endswith("Yellow wins.")
    assert moves(game) == moves(won())


def test_a_new_game_is_the_same_object_with_a_gate_limit_that_can_be_switched_off():
    game = won()
    showing, other = board(game), board(game)
    assert "No gate limit" in text(page(board(QonnectFour())))
    do(showing, "settings")
    assert "The gate limit starts at 3" in text(page(showing))
    do(showing, "new")
    assert (game.history, game.settings.gate_limit, other.frame()["moves"]) == ([], 3, 0)
    form = {"columns": "5", "opening": "classic", "depth": "3", "seed": "7", "start_player": "1"}
    showing.act("new", form | {"gate_limit": "off", "opponent": "medium"})
    assert game.to_json() == QonnectFour(5, 7, 3, opening="classic", start_player=1).to_json()
    assert showing.frame()["pending"] == "reply 0"
    do(showing, "new")
    assert game.settings.gate_limit is None
    do(showing, "previous")
    assert moves(game) == moves(won())


def test_a_readers_rules_and_opening_carry_into_a_new_game():
    game = QonnectFour(opening=BELL, rules={"winners": lambda stacks: {1} if stacks[6] else set()})
    showing = board(game)
    showing.act("new", {"opening": "none"})
    showing.act("new", {"opening": "custom"})
    assert [str(move) for move in game.opening] == BELL
    assert do(showing, "measure 6").endswith("Red wins.")
    assert showing.spec() is None


def test_a_faulty_rule_is_reported_and_the_board_still_draws():
    game = QonnectFour(rules={"winners": lambda stacks: stacks["oops"]})
    showing = board(game)
    assert "Your winners raised TypeError" in do(showing, "measure 0")
    assert game.history == [] and "measure 0" in actions(showing)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_save_and_load(encoding):
    saved, game = QonnectFour(5, seed=2), QonnectFour()
    first, second = board(saved), board(game)
    do(first, "measure 1", "save")
    second.act("load", as_file(first.frame()["download"]["text"].encode(encoding)))
    assert game.to_json() == saved.to_json()
    do(first, "view bloch")
    assert first.frame()["download"] is None


@pytest.mark.parametrize(
    ("action", "values", "message"),
    [
        ("load", as_file(b"{"), "not valid JSON"),
        ("load", {}, "at most 6 MB"),
        ("load", {"file": "é"}, "could not be read"),
        ("new", {"seed": "lucky", "opponent": "hard"}, "The seed must be a whole number"),
        ("new", {"columns": "99"}, "from 4 to 16"),
    ],
)
def test_bad_files_and_settings_lose_nothing(action, values, message):
    showing = board(won())
    before = showing.spec()
    showing.act(action, values)
    assert message in do(showing)
    assert showing.spec() == before


@pytest.mark.parametrize("options", [{"view": "3d"}, {"opponent": "cruel"}, {"xray": True}])
def test_bad_options_are_refused(options):
    with pytest.raises(GameError, match=next(iter(options))):
        board(QonnectFour(), **options)
