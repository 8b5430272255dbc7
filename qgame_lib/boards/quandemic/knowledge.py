"""What a city's board may show: all of it follows from the settings, the turns and the plan."""

import copy
from dataclasses import dataclass

from qgame_lib.quandemic.game import Quandemic
from qgame_lib.quandemic.turns import Turn
from qgame_lib.quantum.states import Probabilities

NO_PLAN = Turn((), (), ())


@dataclass(frozen=True, eq=False)
class Knowledge:
    """Each citizen's chance of being infected, and the chance of winning a final test."""

    risks: Probabilities
    win_chance: float


def known_now(city: Quandemic) -> Knowledge:
    """Return what the player can work out. A reader's rule may raise GameError."""
    return Knowledge(city.belief(), city.win_chance())


def known_after(city: Quandemic, plan: Turn) -> Knowledge:
    """Return what the player could work out after playing `plan`."""
    belief = copy.deepcopy(city._known())
    belief.act(plan)
    return Knowledge(belief.infected(city._rulebook.hooks), belief.win_chance())


def turns_left(city: Quandemic) -> int | None:
    """Return how many more turns may begin, or None for any number."""
    budget = city.settings.max_turns
    return None if budget is None else budget - len(city._history)
