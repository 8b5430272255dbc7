"""Random legal play, for tests."""

from qgame_lib.quandemic.grid import Grid


def random_turn(city, rng, share=0.35):
    grid = Grid(city.settings.rows, city.settings.columns)
    pairs = [(a, b) for a in range(grid.size) for b in grid.neighbours(a) if a < b]
    swaps = [pairs[i] for i in rng.permutation(len(pairs)) if rng.random() < share]
    return swaps, [c for c in range(grid.size) if grid.hospital_gate(c) and rng.random() < share]


def play_randomly(city, rng, turns):
    for _ in range(turns):
        city.act(*random_turn(city, rng))
        if rng.random() < 0.15 and all(turn.tested != "all" for turn in city.history):
            city.test_all()
        elif rng.random() < 0.8:
            city.test(rng.integers(city.settings.rows * city.settings.columns))
    return city
