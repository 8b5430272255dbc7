"""Finding an assignment's notebooks among a student's files, by their content."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from qgame_lib.course.grading.jobs import MEGABYTE, Files
from qgame_lib.course.grading.matching import likeness
from qgame_lib.course.grading.mending import Mended, mend
from qgame_lib.course.grading.reading import LARGEST_NOTEBOOK, Unreadable, read_notebook
from qgame_lib.course.grading.template import Template

MOST_BYTES = LARGEST_NOTEBOOK
MOST_FILES = 2000
TIMESTAMP = "timestamp.txt"
_LITTER = ["__MACOSX", ".ipynb_checkpoints", "._*", ".DS_Store", "Thumbs.db", ".git", ".venv"]
_LITTER += ["__pycache__", "*-checkpoint.ipynb", ".virtual_documents"]
_DOCUMENTS = (".ipynb", ".json", ".pdf", ".html", ".htm", ".docx", ".py", ".rar", ".7z", ".gz")
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


class Ungradable(Exception):
    """The files hold nothing that can be graded. The text says why."""


@dataclass
class Submission:
    """The mended notebooks by name, and the student's other files as the notebooks see them."""

    notebooks: dict[str, Mended] = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    incidents: list[str] = field(default_factory=list)


def is_litter(path: str, ignore: Sequence[str] = ()) -> bool:
    return any(fnmatch(part, junk) for part in path.split("/") for junk in [*_LITTER, *ignore])


def is_safe(path: str) -> bool:
    """Say whether a relative path stays inside its folder on every system."""
    parts = path.split("/")
    odd = any(part.strip(". ") == "" or len(part.encode(errors="replace")) > 240 for part in parts)
    return not odd and len(path) < 500 and path.isprintable() and not re.search(r"[\\:]", path)


def list_files(folder: Path, ignore: Sequence[str] = (), *, links: bool = False) -> Iterator[str]:
    """Yield the paths of a folder's files. A student's link could lead to the solutions."""
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = sorted(name for name in folders if not is_litter(name, ignore))
        for path in sorted(Path(parent, name) for name in names if not is_litter(name, ignore)):
            if path.is_file() and (links or not path.is_symlink()):
                yield path.relative_to(folder).as_posix()


def _raise(error: OSError) -> None:
    raise error


def read_folder(folder: Path, ignore: Sequence[str]) -> Files:
    paths = list(list_files(folder, ignore))
    _refuse_if_large([(folder / path).stat().st_size for path in paths])
    return {path: (folder / path).read_bytes() for path in paths}


def _refuse_if_large(sizes: list[int]) -> None:
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        raise Ungradable(
            f"It holds {len(sizes)} files of {sum(sizes) / MEGABYTE:.0f} MB in all, and the limits "
            f"are {MOST_FILES} files and {MOST_BYTES // MEGABYTE} MB."
        )


def find(files: Files, templates: Sequence[Template], ignore: Sequence[str] = ()) -> Submission:
    """Choose and mend a notebook for each template, or raise `Ungradable`."""
    faults: dict[str, str] = {}
    unpacked = _unpack({p: c for p, c in files.items() if p != TIMESTAMP}, ignore, faults)
    candidates: dict[Template, dict[str, Mended]] = {template: {} for template in templates}
    for path, content in unpacked.items():
        try:
            reading = read_notebook(content)
        except Unreadable as error:
            if ".ipynb" in path.lower() or path.lower().endswith(_DOCUMENTS) or len(unpacked) == 1:
                faults.setdefault(path, f"{path} {error}.")
            continue
        likely = {template: likeness(reading.entries, template) for template in templates}
        best = max(templates, key=lambda t: (likely[t], path == f"{t.name}.ipynb"))
        if likely[best]:
            candidates[best][path] = mend(reading, best)
        else:
            faults[path] = f"{path} is another notebook: it has none of this assignment's problems."

    absent = [template.name for template in templates if not candidates[template]]
    broken = {path: fault for path, fault in faults.items() if ".ipynb" in path.lower()}
    if len(absent) == len(templates) or (absent and broken):
        causes = list((broken or faults).values())[:3]
        listed = ", ".join(list(unpacked)[:5]) or "nothing"
        raise Ungradable(
            " ".join(causes) or f"There is no notebook. The submission holds {listed}."
        )

    submission = Submission()
    submission.incidents += [f"{name}.ipynb was not handed in, and scores 0." for name in absent]
    notebooks = {path for found in candidates.values() for path in found}
    for template, found in candidates.items():
        if found:
            path = _choose(template, found, broken, submission, len(templates) > 1)
            others = {p: c for p, c in unpacked.items() if p not in notebooks}
            submission.files = _beside(path, others) | submission.files
    return submission


def _choose(
    template: Template,
    found: dict[str, Mended],
    broken: dict[str, str],
    submission: Submission,
    one_of_many: bool,
) -> str:
    proper = f"{template.name}.ipynb"

    def merit(path: str) -> tuple[object, ...]:
        # Browsers and Canvas number repeated files upwards, so the highest is the newest.
        numbers = [int(digits) for digits in re.findall(r"\d{1,9}", path)]
        return found[path].answered, path == proper, -path.count("/"), numbers, path

    path = max(found, key=merit)
    submission.notebooks[template.name] = mended = found[path]
    prefix = f"{proper}: " if one_of_many else ""
    if path != proper:
        submission.repairs.append(f"Graded {path} as {proper}.")
    submission.repairs += [prefix + repair for repair in mended.repairs]
    submission.incidents += [prefix + incident for incident in mended.incidents]
    work = [entry.source for entry, _ in mended.cells]
    rivals = [p for p, m in found.items() if m.answered and [e.source for e, _ in m.cells] != work]
    if rivals:
        submission.incidents.append(f"Graded {path}, but {', '.join(rivals)} has other answers.")
    if proper in broken:
        submission.incidents.append(f"Graded {path}, because {broken[proper]}")
    return path


def _beside(notebook: str, files: Files) -> Files:
    folder = PurePosixPath(notebook).parent
    inside = [PurePosixPath(path) for path in files if PurePosixPath(path).is_relative_to(folder)]
    moved = {str(path.relative_to(folder)): files[str(path)] for path in inside}
    loose = {path: content for path, content in files.items() if "/" not in path}
    return {p: content for p, content in (loose | moved).items() if not p.endswith(".ipynb")}


def merge(layers: Iterable[Files]) -> Files:
    """Lay sets of files over each other, leaving out any that cannot be written beside the rest."""
    merged: Files = {}
    folders: set[str] = set()
    for layer in reversed(list(layers)):
        for path, content in layer.items():
            parents = {str(parent) for parent in PurePosixPath(path).parents}
            clash = path in merged or path in folders or not parents.isdisjoint(merged)
            if is_safe(path) and not clash:
                merged[path] = content
                folders |= parents
    return merged


def _unpack(files: Files, ignore: Sequence[str], faults: dict[str, str], depth: int = 2) -> Files:
    """Add the members of each zip under `name.zip/`, in place of the zip if it has a notebook."""
    unpacked = dict(files)
    for path, content in files.items():
        if not depth or not (content.startswith(b"PK\x03\x04") or path.lower().endswith(".zip")):
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                named = {info.filename.replace("\\", "/"): info for info in archive.infolist()}
                members = {
                    n: i for n, i in named.items() if is_safe(n) and not is_litter(n, ignore)
                }
                if not any(re.search(r"\.(ipynb|zip$)", name.lower()) for name in members):
                    continue  # data, such as a .npz
                sizes = [info.file_size for info in members.values()]
                _refuse_if_large([*map(len, unpacked.values()), *sizes])
                inner = {}
                for name, info in members.items():
                    with archive.open(info) as member:  # never more than it claims to hold
                        inner[f"{path}/{name}"] = member.read(info.file_size)
        except _BAD_ZIP as error:
            locked = "password" in str(error)
            faults[path] = f"{path} is a zip that {'needs a password' if locked else 'is damaged'}."
            continue
        del unpacked[path]
        unpacked |= _unpack(inner, ignore, faults, depth - 1)
        _refuse_if_large([len(data) for data in unpacked.values()])
    return unpacked
