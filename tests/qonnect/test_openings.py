import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgame_lib import QonnectFour
from qgame_lib.qonnect.openings import MAX_DEPTH, MAX_GATES
from tests.originals import records


def test_classic_openings_are_the_originals():
    for record in records("qonnect_openings"):
        game = QonnectFour(record["columns"], record["seed"], record["depth"], opening="classic")
        if record["gates"] is None:
            assert len(game.opening) == record["columns"] * record["depth"]
        else:
            assert [str(move) for move in game.opening] == record["gates"]


def test_the_classic_opening_favours_yellow():
    odds = [QonnectFour(seed=seed, opening="classic").probabilities() for seed in range(1000)]
    assert 1 - np.mean(odds) == pytest.approx(0.71, abs=0.005)


@given(st.integers(0, 2**64 - 1), st.integers(4, 10), st.integers(1, 12))
def test_a_balanced_opening_keeps_its_promises(seed, columns, depth):
    game = QonnectFour(columns, seed, depth)
    weights = np.abs(game.amplitudes()) ** 2
    assert np.allclose(weights, weights[::-1], atol=1e-12)
    ways = [way for column in range(columns) for way in game.preview(column)]
    assert max(len(way.coins) for way in ways) in (2, 3)
    assert all(way.result is None for way in ways)
    assert game.opening == QonnectFour(columns, seed, depth).opening


def test_seeds_differ_and_depth_scrambles():
    assert len({tuple(QonnectFour(seed=seed).opening) for seed in range(500)}) == 500
    assert QonnectFour().opening != QonnectFour().opening
    assert len(QonnectFour(seed=1, depth=5).opening) > len(QonnectFour(seed=1, depth=1).opening)


@pytest.mark.parametrize("opening", ["balanced", "classic"])
def test_the_largest_opening_fits_in_a_save(opening):
    assert len(QonnectFour(16, 1, MAX_DEPTH, opening=opening).opening) <= MAX_GATES
