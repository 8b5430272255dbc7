"""Searching a built site, in every form that it stores text, for the assignments' secrets."""

import base64
import gzip
import html
import io
import json
import re
import zipfile
from collections import defaultdict

REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS)[^\n]*\n(.*?)\n[^\n]*END \1", re.S)
TELLING = 48  # a shorter run of letters and digits, such as a loop's first line, is anyone's


def squeezed(text):
    return re.sub(r"[\W_]+", "", text)


def secrets(course):
    """Return each stretch of a secret region that is long enough to tell, with its notebook."""
    found = {}
    for path in sorted(course.rglob("*.ipynb")):
        cells = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
        given = squeezed(REGION.sub("", "\n".join(cells)))
        for _, region in REGION.findall("\n".join(cells)):
            lines = [squeezed(line) for line in region.splitlines()]
            stretches = [line for line in lines if re.search(r"seed\d{5}", line)]
            for start in range(len(lines)):
                runs = ("".join(lines[start:end]) for end in range(start + 1, len(lines) + 1))
                stretches += [next((run for run in runs if len(run) >= TELLING), "")]
            found |= {stretch: path.name for stretch in stretches if stretch not in given}
    return found


def texts(site):
    """Yield the name and text of every file, and of every file packed inside one."""
    bundles = defaultdict(bytes)
    for path in sorted(filter(lambda path: path.is_file(), site.rglob("*"))):
        if path.parent.name == "runtime":
            part = base64.b64decode(path.read_text().split('"')[3])
            bundles[path.name.partition("-")[0]] += part
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                for name in archive.namelist():
                    yield f"{path.name}/{name}", archive.read(name).decode(errors="ignore")
        elif path.suffix not in {".png", ".woff2", ".ttf", ".mo"}:
            yield path.name, path.read_text("utf-8", errors="ignore")
    for packed in bundles.values():
        bundle = io.BytesIO(gzip.decompress(packed))
        for name, size in json.loads(bundle.readline()):
            yield name, bundle.read(size).decode(errors="ignore")


def find_leaks(site, course):
    wanted, leaks = secrets(course), set()
    for name, text in texts(site):
        forms = [text]
        if name.endswith((".html", ".ipynb", ".js", ".json")):
            unescaped = html.unescape(re.sub(r"\\(n|u00[0-7]\w)", " ", text))
            forms = [unescaped, html.unescape(re.sub(r"</?\w[^<>]*>", "", text))]
        content = " ".join(map(squeezed, forms))
        leaks |= {(name, source, secret) for secret, source in wanted.items() if secret in content}
    return sorted(leaks)
