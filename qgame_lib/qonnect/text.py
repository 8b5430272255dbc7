"""A board of coins, and how its game stands, in plain text."""

from qgame_lib.qonnect.lines import COLOURS, Stacks
from qgame_lib.qonnect.position import Result


def coins_as_text(stacks: Stacks, rows: int) -> str:
    """Return the lowest `rows` of a board as rows of characters.

    >>> print(coins_as_text([[0], [1, 0], [], []], 2))
    . Y . .
    Y R . .
    """
    return "\n".join(
        " ".join("YR"[stack[row]] if row < len(stack) else "." for stack in stacks)
        for row in reversed(range(rows))
    )


def numbered_coins(stacks: Stacks, rows: int) -> str:
    """Return `coins_as_text` with the columns' numbers under it."""
    return f"{coins_as_text(stacks, rows)}\n{' '.join(map(str, range(len(stacks))))}"


def standing(result: Result | None, turn: int) -> str:
    """Return the result, or whose move it is.

    >>> standing(None, 1), standing(Result(0), 1)
    ('Red to move.', 'Yellow wins.')
    """
    return str(result or f"{COLOURS[turn].capitalize()} to move.")
