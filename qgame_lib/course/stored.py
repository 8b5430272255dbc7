"""The versioned JSON files that a course keeps in its `.qgame` folder."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from qgame_lib.errors import CommandError
from qgame_lib.files import write_atomically

T = TypeVar("T")


def load(path: Path, version: int, build: Callable[..., T]) -> T:
    """Return `build` called with the file's fields, or with none if there is no file yet."""
    if not path.exists():
        return build()
    try:
        fields = json.loads(path.read_bytes())
        if (found := fields.pop("version")) > version:
            raise CommandError(
                f"{path} has version {found}, and this qgame reads version {version}. "
                "Upgrade qgame-lib."
            )
        return build(**fields)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise CommandError(
            f"{path} is damaged ({error!r}). Restore it from a backup, or delete it and repeat "
            "the `qgame course` command that made it."
        ) from error


def save(path: Path, version: int, fields: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"version": version, **fields}, indent=1) + "\n")
