"""Numbers and lists as a board says them."""

from collections.abc import Sequence

from qgame_lib.quantum.measurement import is_definite


def percent(chance: float) -> str:
    """Return a chance in whole per cent. Only a certainty reads 0% or 100%.

    >>> [percent(chance) for chance in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    rounded = round(round(100 * chance, 6))  # the inner one makes equal chances round alike
    if rounded in (0, 100) and not is_definite(chance):
        return "<1%" if rounded == 0 else ">99%"
    return f"{rounded}%"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun.

    >>> counted(1, "turn"), counted(1200, "turn")
    ('1 turn', '1,200 turns')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Sequence[object], most: int = 16) -> str:
    """Return the items as a phrase, naming no more than `most`.

    >>> listing([1, 3, 5]), listing(range(100), most=2)
    ('1, 3 and 5', '0, 1 and 98 more')
    """
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(noun: str, items: Sequence[object], most: int = 16) -> str:
    """Return the items after their noun.

    >>> named("column", [3]), named("column", [3, 4])
    ('column 3', 'columns 3 and 4')
    """
    return f"{noun}{'' if len(items) == 1 else 's'} {listing(items, most)}"
