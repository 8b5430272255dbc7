"""Players for the tests: on loopback, in this process or in one of their own."""

import json
import subprocess
import sys
import time
from pathlib import Path

from qgame_lib import host

PATIENCE = 120
CODE = "K7M2QX"
SAMPLE = [
    line.split(" ", 1)
    for line in Path(__file__).with_name("protocol-1.txt").read_text("utf-8").splitlines()
]

# Evaluates each line of input, and answers with its value or its error.
SCRIPT = """
import json, sys
from qgame_lib import GameError, QonnectFour, host, join
for line in sys.stdin:
    try:
        answer = eval(line)
    except GameError as error:
        answer = f"refused: {error}"
    print(json.dumps(answer, default=str), flush=True)
"""


def local_host(game=None, port=0, code=CODE, **options):
    return host(game, interface="127.0.0.1", port=port, code=code, **options)


def port_of(address):
    return int(address.rpartition(":")[2])


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Elsewhere:
    """A Python session in another process."""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([sys.executable, "-c", SCRIPT], **pipes)

    def __call__(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def crash(self):
        if self.process.returncode is None:
            self.process.kill()
            self.process.communicate()
