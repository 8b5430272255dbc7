"""Finding four coins in a line."""

from collections.abc import Sequence
from functools import cache

Cell = tuple[int, int]  # column, row
Line = tuple[Cell, ...]
Stacks = Sequence[Sequence[int]]

COLOURS = ("yellow", "red")
LENGTH = 4
DIRECTIONS = [(1, 0), (0, 1), (1, 1), (1, -1)]


@cache
def all_lines(size: int) -> tuple[Line, ...]:
    """Return every line of four cells on a square board.

    >>> len(all_lines(7))
    88
    """
    lines = (
        tuple((column + step * right, row + step * up) for step in range(LENGTH))
        for column in range(size)
        for row in range(size)
        for right, up in DIRECTIONS
    )
    return tuple(line for line in lines if all(0 <= index < size for index in line[-1]))


def complete_lines(stacks: Stacks) -> dict[Line, int]:
    """Return each line that one colour fills, with that colour."""
    coins = {(c, r): colour for c, stack in enumerate(stacks) for r, colour in enumerate(stack)}
    return {
        line: coins[line[0]]
        for line in all_lines(len(stacks))
        if line[0] in coins and all(coins.get(cell) == coins[line[0]] for cell in line[1:])
    }


def colours_with_four(stacks: Stacks) -> set[int]:
    """Return the colours that have four in a line on a square board.

    >>> colours_with_four([[1], [1], [1, 0], [1]])
    {1}
    """
    return set(complete_lines(stacks).values())
