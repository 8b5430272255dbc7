"""Reading who handed in a file, and when, from its name in a bulk download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

Parts = tuple[str, ...]
SYSTEMS = ("moodle", "blackboard", "canvas")  # the most distinctive names first

# A student chooses the end of each name, so every pattern stops at its first possible match.
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL
)
_BLACKBOARD = re.compile(
    r"(?P<id>.+?_.+?)_attempt_(?P<time>2\d{3}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
)
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_"
    r"(?:(?P<upload>\d{1,18})_(?=.)|(?=(?:text|link)\.html\Z))(?P<file>.+)",
    re.DOTALL,
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<upload>\d{1,18})_(?=.))?(?P<file>.+)",
    re.DOTALL,
)
# What Moodle calls a student whose name it hides.
_PARTICIPANT = re.compile(r"(participante?|partecipante|teilnehmer.{0,4}|deelnemer)[ \d]*", re.I)


@dataclass(frozen=True)
class Upload:
    """One file of a download. `file` is its path within the student's work.

    For Blackboard, `sender` is still `{assignment}_{username}`: either may hold underscores, so
    one name alone does not show where to cut. Its receipts have an empty `file`.
    """

    sender: str
    file: Parts
    name: str = ""
    late: bool = False
    anonymous: bool = False
    time: datetime | None = None
    # Larger for a later upload, where the name tells.
    order: int = 0


def parse(system: str, parts: Parts) -> Upload | None:
    """Return what a path says in one system's naming, looking past any enclosing folders."""
    reader = {"canvas": _canvas, "moodle": _moodle, "blackboard": _blackboard}[system]
    for depth, part in enumerate(parts):
        if upload := reader(part, parts[depth + 1 :]):
            return upload
    return None


def detect(paths: Sequence[Parts]) -> str:
    """Return the system whose naming at least half of the paths follow, or "plain"."""
    counts = {system: sum(bool(parse(system, path)) for path in paths) for system in SYSTEMS}
    best = max(SYSTEMS, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(paths) else "plain"


def _canvas(part: str, below: Parts) -> Upload | None:
    hidden = _CANVAS_ANONYMOUS.fullmatch(part)
    if not (match := hidden or _CANVAS.fullmatch(part)):
        return None
    return Upload(
        match["id"],
        (match["file"], *below),
        name="" if hidden else match["name"],
        late=bool(match["late"]),
        anonymous=bool(hidden),
        order=int(match["upload"] or 0),
    )


def _moodle(part: str, below: Parts) -> Upload | None:
    if not (match := _MOODLE.fullmatch(part)):
        return None
    file = (match["file"], *below) if match["file"] else below
    hidden = bool(_PARTICIPANT.fullmatch(match["name"]))
    name = "" if hidden else match["name"].replace("_", " ")
    return Upload(match["id"], file or ("file",), name=name, anonymous=hidden)


def _blackboard(part: str, below: Parts) -> Upload | None:
    if not (match := _BLACKBOARD.fullmatch(part)):
        return None
    try:
        time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    file = (match["file"], *below) if match["file"] else below
    return Upload(match["id"], file, time=time, order=int(match["time"].replace("-", "")))
