"""Games to draw."""

import random
from contextlib import suppress

from qgame_lib import IllegalMove, QonnectFour

NAMES = ["h", "h", "h", "x", "y", "z", "s", "t", "t", "cx", "cx", "ccx", "measure", "measure"]


def random_move(columns, chooser):
    name = chooser.choice(NAMES)
    places = chooser.sample(range(columns), {"cx": 2, "ccx": 3}.get(name, 1))
    return " ".join([name, *map(str, places)])


def unfinished(moves, columns=7, seed=0):
    """Return a game after this many random moves, none of which ended it."""
    game, chooser = QonnectFour(columns, seed), random.Random(seed)
    while len(game.history) < moves:
        with suppress(IllegalMove):
            twin = game.copy(seed=chooser.randrange(2**32))
            twin.play(random_move(columns, chooser))
            game = game if twin.result else twin
    return game


class Heads:
    """Flip until <b>three</b> heads."""

    def __init__(self):
        self.heads = 0

    @property
    def result(self):
        return "<i>done</i>" if self.heads == 3 else None

    def legal_moves(self):
        return ['flip "<img src=x>"', ("wait", 1)]

    def play(self, move):
        self.heads += isinstance(move, str)

    def describe(self):
        return f"<script>alert({self.heads})</script>"

    def probabilities(self):
        return {"<u>heads</u>": 0.25, "tails": 0.75}
