"""Laying out a city's board."""

from contextlib import suppress

import numpy as np

from qgame_lib.boards.controls import button, disclosure, field, form, load_button, note, row
from qgame_lib.boards.elements import Content, Markup, classes, tag
from qgame_lib.boards.quandemic import story
from qgame_lib.boards.quandemic.desk import Desk
from qgame_lib.boards.quandemic.heat_map import heat_map
from qgame_lib.boards.quandemic.knowledge import (
    NO_PLAN,
    Knowledge,
    can_inspect,
    known_after,
    turns_left,
)
from qgame_lib.boards.quandemic.new_city import new_city_form
from qgame_lib.boards.quandemic.streets import is_small, street_map
from qgame_lib.boards.wording import listing, percent
from qgame_lib.errors import GameError
from qgame_lib.quandemic.game import Quandemic
from qgame_lib.quandemic.scenarios import SCENARIOS

_FOLLOW = {"act": "Play it", "test": "Test them", "test_all": "Do it", "final_test": "Call it"}


def draw_city(city: Quandemic, desk: Desk, *, can_go_back: bool) -> Content:
    """Return the whole board."""
    known, then = desk.known(city), None
    if desk.plan != NO_PLAN and isinstance(known, Knowledge):
        with suppress(GameError):  # the plan can still be played without its forecast
            then = known_after(city, desk.plan)
    plan = story.scenario_of(city.settings)
    banner = tag(
        "div",
        tag("p", tag("strong", _headline(city, desk)), class_="qg-status"),
        _what_next(city) if city.result else None,
        class_=classes(
            "qg-heading", "qg-banner", over=city.result, lost=city.result and not city.result.won
        ),
    )
    play = tag(
        "div",
        _figures(city, known, then),
        _map(city, desk, known, then),
        _turn_controls(city, desk),
        class_="qg-stack",
    )
    notices = [
        isinstance(known, str) and tag("p", known, class_="qg-fault"),
        _advice(desk),
        desk.settings_open and new_city_form(city.settings),
        can_go_back and not city._history and row(button("Back to the previous game", "previous")),
    ]
    about = tag(
        "div",
        tag("p", plan and [tag("strong", f"{plan.title}. "), plan.description]),
        note(story.settings_in_words(city.settings)),
        story.history_panel(city) or tag("div", hidden=True),
        story.how_to_play(city._grid),
        class_="qg-panel",
    )
    aside = tag("div", notices, class_="qg-stack qg-aside")
    side = tag("div", _tools(city, desk), aside, about, class_="qg-stack")
    return [
        banner,
        tag("p", _latest(city), class_="qg-story"),
        tag("div", play, side, class_="qg-halves"),
    ]


def city_in_words(city: Quandemic, desk: Desk) -> str:
    """Return the latest turn, the chance of winning, and what comes next."""
    known = desk.known(city)
    if city.result or isinstance(known, str):
        return f"{_latest(city)} {_headline(city, desk)}"
    return f"{_latest(city)} Chance of winning now: {percent(known.win_chance)}. {_headline(city, desk)}"


def _headline(city: Quandemic, desk: Desk) -> str:
    if city.result:
        return str(city.result)
    step, number = desk.step(city), len(city._history)
    if step == "over":
        return "No turn is left. Call the final test."
    if step == "test":
        return f"Turn {number}: test a citizen."
    return f"Turn {number + 1}: choose swaps and hospitals."


def _latest(city: Quandemic) -> str:
    if city.result:
        start = listing(city._infected, story.MOST_NAMED) or "nobody"
        return f"The final test measured everyone. Infected at the start: {start}."
    if city._history:
        return f"Turn {len(city._history)}: {story.turn_in_words(city._history[-1])}"
    return (
        "Each citizen is a qubit, and some are infected. Cure them all, then call the final test."
    )


def _what_next(city: Quandemic) -> Markup:
    plans, current = list(SCENARIOS.values()), story.scenario_of(city.settings)
    harder = (
        plans[plans.index(current) + 1 :] if current and city.result and city.result.won else []
    )
    return row(
        button("Play again", "new", primary=not harder, data_key="again", data_autofocus=True),
        [
            button(f"Next: {p.title}", f"scenario {p.name}", primary=True, data_key="harder")
            for p in harder[:1]
        ],
    )


def _figures(city: Quandemic, known: Knowledge | str, then: Knowledge | None) -> Markup:
    left = turns_left(city)
    chance = "?" if isinstance(known, str) else percent(known.win_chance)
    figures = {
        "Chance to win now": f"{chance} → {percent(then.win_chance)}" if then else chance,
        "Turns left": "no limit" if left is None else f"{left:,}",
        "Test everyone": "1 left" if can_inspect(city) else "used",
    }
    items = [
        tag("p", tag("small", name), " ", tag("strong", text)) for name, text in figures.items()
    ]
    return tag("div", items, class_="qg-figures")


def _map(city: Quandemic, desk: Desk, known: Knowledge | str, then: Knowledge | None) -> Content:
    step, truth = desk.step(city), desk.xray or city.result is not None
    risks = city.peek() if truth else None if isinstance(known, str) else known.risks
    marked = city._history[-1] if step == "test" else desk.plan
    caption = "Each citizen's chance of being infected, from what you know."
    if truth:
        caption = "The final test's results." if city.result else "X-ray: the true chances."
    if is_small(city._grid):
        advice = desk.advice
        suggested = [advice.citizen] if advice and advice.citizen is not None else []
        planned = then.risks.tolist() if then and not truth else None
        try:
            drawn = street_map(
                city, step, marked, None if risks is None else risks.tolist(), planned, suggested
            )
        except GameError as error:
            drawn = tag("p", str(error), class_="qg-fault")
    else:
        unknown = np.full(city._grid.size, city.settings.level / city._grid.size)
        drawn = heat_map(city._grid, unknown if risks is None else risks, marked)
    return tag("div", note(caption), drawn, class_=classes("qg-stack", "qg-map", xray=desk.xray))


def _turn_controls(city: Quandemic, desk: Desk) -> Content:
    if city.result:
        return None
    step, small = desk.step(city), is_small(city._grid)
    final = button("Final test", "final", primary=step == "over", data_autofocus=True)
    if step == "over":
        return row(final)
    if step == "test":
        everyone = button("Test everyone", "test all", enabled=can_inspect(city))
        skip = button("Skip the test", "skip", shortcut="n", data_key="onward")
        if small:
            return [row(skip, everyone, final), note("Press a citizen to test them.")]
        citizen = field("Citizen to test", "citizen", inputmode="numeric", data_autofocus=True)
        test = form("Test", citizen, button("Test", "test", primary=True), key="test")
        return [test, row(skip, everyone, final)]
    onward = button("Next", "next", primary=True, shortcut="n", data_key="onward")
    clear = button("Clear", "clear", enabled=desk.plan != NO_PLAN)
    swaps = " ".join(f"{a},{b}" for a, b in desk.plan.swaps)
    typed = [
        field("Swaps, in order", "swaps", swaps, placeholder="0,1 3,4", data_autofocus=True),
        field(
            "Hospitals", "hospitals", " ".join(map(str, desk.plan.hospitals)), placeholder="0 1 3"
        ),
    ]
    if not small:
        buttons = row(onward, button("Preview", "plan"), clear, final, class_="qg-row qg-whole")
        return form("Plan", typed, buttons, key=f"plan {len(city._history)}")
    return [
        row(onward, clear, final),
        note("Press between two citizens to swap them, or on a citizen to use that hospital."),
        disclosure("Type the plan", form("Plan", typed, button("Set", "plan"))),
    ]


def _tools(city: Quandemic, desk: Desk) -> Markup:
    return row(
        button("Advisor", "advise", enabled=city.result is None, shortcut="a"),
        button("X-ray", "xray", pressed=desk.xray, title="Show the truth, as no real device could"),
        button("New game", "settings", aria_expanded=str(desk.settings_open).lower()),
        button("Save", "save"),
        load_button(),
    )


def _advice(desk: Desk) -> Markup | None:
    if desk.advice is None:
        return None
    reason = tag("p", tag("strong", "Advisor: "), desk.advice.reason)
    follow = row(button(_FOLLOW[desk.advice.kind], "follow"))
    return tag("div", tag("div", reason, follow, class_="qg-stack"), class_="qg-callout")
