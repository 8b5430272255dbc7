"""The frozen values that a game of Quandemic is made of."""

from dataclasses import dataclass
from typing import Literal

Swap = tuple[int, int]
Tested = int | Literal["all"] | None


@dataclass(frozen=True)
class Settings:
    """What a city was started with, apart from who is infected."""

    rows: int
    columns: int
    level: int
    mode: str
    p: float
    max_turns: int | None

    @property
    def infection(self) -> float:
        """The strength of the channel after a swap: `p` in a mixed city, 0 in a pure one."""
        return self.p if self.mode == "mixed" else 0.0


@dataclass(frozen=True)
class Turn:
    """One turn as it was played.

    `gates` has "h" or "x" for each of the `hospitals`. `tested` is a citizen, "all" or None, and
    `outcomes` has a bit for each citizen tested.
    """

    swaps: tuple[Swap, ...]
    hospitals: tuple[int, ...]
    gates: tuple[str, ...]
    tested: Tested = None
    outcomes: tuple[int, ...] = ()


@dataclass(frozen=True, repr=False)
class Result:
    """The final test: a bit for each citizen. All zeros wins."""

    outcomes: tuple[int, ...]

    @property
    def won(self) -> bool:
        """Whether everyone tested negative."""
        return not any(self.outcomes)

    def __str__(self) -> str:
        if self.won:
            return "You win: everyone tested negative."
        return f"You lose: {sum(self.outcomes):,} of {len(self.outcomes):,} tested positive."

    def __repr__(self) -> str:
        return f"<Result: {self}>"
