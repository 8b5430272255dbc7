import nbformat
import numpy as np
import pytest
from matplotlib import pyplot
from nbclient import NotebookClient

from qgame_lib import GameError, QonnectFour, Quandemic, figure


def test_coins_stand_where_they_fell_and_the_winning_line_is_ringed():
    game = QonnectFour(5, opening=["x 4"])
    for column in (4, 0, 1, 2, 3):
        game.measure(column)
    (axes,) = figure(game).axes
    letters = {text.get_position(): text.get_text() for text in axes.texts}
    assert letters == {(4, 0): "R"} | {(column, 0): "Y" for column in range(4)}
    assert [p.center for p in axes.patches if not p.get_fill()] == [(c, 0) for c in range(4)]
    assert axes.get_title() == "Yellow wins."


def test_bloch_spheres_name_the_entangled_columns():
    drawn = figure(QonnectFour(4, opening=["h 0", "cx 0 2", "h 1"]), "bloch")
    assert ["entangled" in axes.get_title() for axes in drawn.axes] == [True, False, True, False]


def test_the_qsphere_is_qiskits_while_it_is_small():
    drawn = figure(QonnectFour(4, opening=["h 0", "cx 0 1"]), "qsphere")
    assert any("0011" in text.get_text() for text in drawn.axes[0].texts)


def test_sixteen_columns_show_their_likeliest_outcomes():
    game = QonnectFour(16, opening=[*(f"h {column}" for column in range(16)), "s 0"])
    (axes,) = figure(game, "qsphere").axes
    assert axes.get_title() == "The likeliest 32 of 65,536 possible outcomes"
    assert np.allclose([bar.get_width() for bar in axes.patches], 2**-16)
    assert [text.get_text() for text in axes.texts[:2]] == [" 0°", " 90°"]


def test_a_long_circuit_shows_its_end():
    game = QonnectFour(4, opening="none")
    for move in range(130):
        game.h(move % 4)
    assert figure(game, "circuit").axes[0].get_title() == "The last 120 of 130 steps"


def test_a_city_shows_its_belief_and_not_its_start():
    city = Quandemic(2, 3, mode="mixed", infected=[5])
    city.act([(0, 1)])
    assert np.allclose(figure(city).axes[0].images[0].get_array().ravel(), city.belief())
    assert "infect" in [text.get_text().lower() for text in figure(city, "circuit").axes[0].texts]
    assert not pyplot.get_fignums()


def test_bad_requests_are_refused():
    with pytest.raises(GameError, match="'belief' or 'circuit', not 'bloch'"):
        figure(Quandemic(), "bloch")
    with pytest.raises(GameError, match="at most 36 citizens"):
        figure(Quandemic(100, 100), "circuit")


def test_a_notebook_shows_each_figure_once():
    views = ["coins", "circuit", "qsphere", "bloch"]
    sources = ["from qgame_lib import QonnectFour, figure"]
    sources += [f"figure(QonnectFour(4, seed=1), {view!r})" for view in views]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
    for cell in notebook.cells[1:]:
        assert ["image/png" in output.get("data", {}) for output in cell.outputs] == [True]
