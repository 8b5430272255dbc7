"""A qubit's odds, as a bar and in words."""

from qgame_lib.boards.elements import Markup, joined, tag
from qgame_lib.boards.wording import percent


def odds_bar(red: float) -> Markup:
    """Return a bar that is red for the chance of 1, and yellow for the rest."""
    filled = tag("span", style=f"width:{100 * red:.1f}%")
    return tag("span", filled, class_="qg-bar", aria_hidden="true")


def odds_figures(red: float) -> Markup:
    """Return the chance of yellow above the bar, and the chance of red below it."""
    yellow = tag("span", percent(1 - red), class_="qg-yellow-text")
    figure = [percent(red).removesuffix("%"), tag("span", "%", class_="qg-unit")]
    return joined(yellow, odds_bar(red), tag("span", figure, class_="qg-red-text"))


def odds_in_words(red: float) -> str:
    """Return the odds for a screen reader.

    >>> odds_in_words(0.25)
    '75% yellow, 25% red'
    """
    return f"{percent(1 - red)} yellow, {percent(red)} red"
