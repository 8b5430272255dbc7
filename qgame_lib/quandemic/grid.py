"""The city's map: who neighbours whom, and where the hospitals are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    """Citizens in rows and columns, numbered row by row from 0."""

    rows: int
    columns: int

    @property
    def size(self) -> int:
        """The number of citizens."""
        return self.rows * self.columns

    @property
    def centre(self) -> int | None:
        """The middle citizen, if there is one."""
        return self.size // 2 if self.size % 2 else None

    def neighbours(self, citizen: int) -> list[int]:
        """Return those above, left, right and below, with no wrap-around.

        >>> Grid(3, 3).neighbours(2)
        [1, 5]
        """
        row, column = divmod(citizen, self.columns)
        around = [(row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)]
        return [
            r * self.columns + c for r, c in around if 0 <= r < self.rows and 0 <= c < self.columns
        ]

    def hospital_gate(self, citizen: int) -> str | None:
        """Return "x" at the centre, "h" elsewhere on the boundary, and None with no hospital.

        >>> [Grid(1, 3).hospital_gate(citizen) for citizen in range(3)]
        ['h', 'x', 'h']
        """
        if citizen == self.centre:
            return "x"
        row, column = divmod(citizen, self.columns)
        return "h" if row in (0, self.rows - 1) or column in (0, self.columns - 1) else None
