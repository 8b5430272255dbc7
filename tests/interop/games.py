"""Hypothesis strategies for games in mid-play."""

from hypothesis import strategies as st

from qgame_lib import QonnectFour, Quandemic
from qgame_lib.quandemic.grid import Grid

seeds = st.integers(0, 10_000)


@st.composite
def boards(draw, measuring=True):
    opening = draw(st.sampled_from(["balanced", "classic", "none"]))
    game = QonnectFour(draw(st.integers(4, 6)), draw(seeds), opening=opening)
    names = ["h", "h", "x", "y", "z", "s", "t", "cx", "cx", "ccx"] + ["measure"] * 2 * measuring
    for name in draw(st.lists(st.sampled_from(names), min_size=3, max_size=16)):
        if moves := [move for move in game.legal_moves() if move.name == name]:
            game.play(draw(st.sampled_from(moves)))
    return game


@st.composite
def cities(draw, modes=("pure", "mixed")):
    grid = Grid(*draw(st.sampled_from([(1, 3), (2, 2), (1, 5), (2, 3)])))
    level, mode = draw(st.integers(0, grid.size)), draw(st.sampled_from(modes))
    p = draw(st.sampled_from([0.5, 0.3, 0.0, 1.0]))
    city = Quandemic(grid.rows, grid.columns, level, mode, seed=draw(seeds), p=p)
    everyone = range(grid.size)
    pairs = [(a, b) for a in everyone for b in grid.neighbours(a) if a < b]
    for _ in range(draw(st.integers(1, 4))):
        city.act(
            draw(st.lists(st.sampled_from(pairs), unique=True, max_size=3)),
            draw(st.lists(st.sampled_from(everyone), unique=True)),
        )
        tested = draw(st.sampled_from([None, None, None, "all", *everyone]))
        if tested == "all" and all(turn.tested != "all" for turn in city.history):
            city.test_all()
        elif isinstance(tested, int):
            city.test(tested)
    return city
