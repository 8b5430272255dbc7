from dataclasses import asdict
from itertools import pairwise

import pytest

from benchmarks.advisor import advised, at_random, win_rate
from qgame_lib import GameError, scenario
from qgame_lib.quandemic.scenarios import SCENARIOS


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_scenario_starts_the_city_that_it_describes(name):
    city = scenario(name, seed=1)
    assert asdict(city.settings).items() <= asdict(SCENARIOS[name]).items()
    assert city.to_json() == scenario(name, seed=1).to_json()
    assert f'"{name}"' in scenario.__doc__


def test_both_modes_are_there_and_the_first_is_the_default():
    assert {plan.mode for plan in SCENARIOS.values()} == {"pure", "mixed"}
    assert scenario().settings == scenario(next(iter(SCENARIOS))).settings


def test_they_get_harder():
    # Neighbours are too close to tell apart in a few games, so this takes every third.
    rates = [win_rate(advised, name, 30) for name in list(SCENARIOS)[::3]]
    assert rates[0] == 1
    assert all(easier > harder > 0 for easier, harder in pairwise(rates))
    assert win_rate(at_random, "first-cases", 100) < 0.1


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(GameError, match="'first-cases'"):
        scenario("zombies")


def test_a_readers_rules_reach_the_city():
    city = scenario(rules={"neighbours": lambda citizen, rows, columns: [8]})
    city.act(swaps=[(0, 8)])
    assert city.history[0].swaps == ((0, 8),)
