"""The text of a failed check, and how to read it back."""

import re
from dataclasses import dataclass

LABELS = ("Property", "Input", "Expected", "Yours", "Likely", "Read")
MARGIN = 10
_HEADLINE = re.compile(r"(?:[\w.]*CheckFailed: )?(\w+): (\d{1,9}) of (\d{1,9}) cases? pass\.")


class CheckFailed(AssertionError):
    """An answer failed its check. The text is the feedback.

    >>> from qgame_lib import check
    >>> try:
    ...     check("winners", lambda stacks, k=4: set(), only="columns")
    ... except CheckFailed as failure:
    ...     print(str(failure).splitlines()[1])
    Property  columns: k coins on top of each other win
    """

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of the frames, which are ours and would not help.
        return [str(self)]


@dataclass(frozen=True)
class Feedback:
    """A failed check, field by field. A field that the text leaves out is empty."""

    name: str
    passed: int
    total: int
    property: str = ""
    input: str = ""
    expected: str = ""
    yours: str = ""
    likely: str = ""
    read: str = ""

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.passed} of {self.total} cases pass."]
        for label in LABELS:
            for number, line in enumerate(getattr(self, label.lower()).splitlines()):
                lines.append(f"{'' if number else label:<{MARGIN}}{line}")
        return "\n".join(lines)


def parse(text: str) -> Feedback | None:
    r"""Return the fields in the text of a `CheckFailed`, or None if it is some other text.

    >>> parse("winners: 3 of 4 cases pass.\nYours     {0}").yours
    '{0}'
    >>> parse("division by zero") is None
    True
    """
    first, *rest = text.strip().splitlines() or [""]
    headline = _HEADLINE.fullmatch(first)
    if headline is None:
        return None
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for line in rest:
        label = line[:MARGIN].strip()
        if label in LABELS:
            current = fields.setdefault(label.lower(), [])
        elif label:
            break
        current.append(line[MARGIN:])
    joined = {label: "\n".join(lines) for label, lines in fields.items()}
    return Feedback(headline[1], int(headline[2]), int(headline[3]), **joined)
