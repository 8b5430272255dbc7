"""`qgame play` as a process of its own: signals, pipes and the network."""

import os
import re
import signal
import subprocess
import sys

import pytest

from qgame_lib import QonnectFour, join
from tests.network.players import PATIENCE, until


class Terminal:
    def __init__(self, folder, options, **variables):
        self.log = folder.with_suffix(".log")
        self.folder = folder
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-m", "qgame_lib", "play", *options.split()],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | {"QGAME_SAVES": str(folder)} | variables,
                # A test run in the background would pass on that Ctrl-C is ignored.
                preexec_fn=None if os.name == "nt" else heed_ctrl_c,
            )

    def type(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def shown(self):
        return self.log.read_text("utf-8", errors="replace")

    def sees(self, pattern):
        until(lambda: re.search(pattern, self.shown()) or self.process.poll() is not None)
        found = re.search(pattern, self.shown())
        assert found, self.shown()
        return found

    def ends_cleanly(self):
        self.process.communicate(timeout=PATIENCE)
        return self.process.returncode == 0 and "Traceback" not in self.shown()

    def kept(self):
        (path,) = self.folder.glob("*.json")
        return QonnectFour.from_json(path.read_bytes())


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def terminal(tmp_path):
    started = []

    def start(name, options, **variables):
        started.append(Terminal(tmp_path / name, options, **variables))
        return started[-1]

    yield start
    for each in started:
        if each.process.returncode is None:
            each.process.kill()
            each.process.communicate()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_cleanly_and_keeps_the_game(terminal):
    player = terminal("player", "qonnect")
    player.type(b"h 0")
    player.sees("red .*> ")
    player.process.send_signal(signal.SIGINT)
    player.process.wait(PATIENCE)
    assert player.ends_cleanly()
    assert "Your game is kept" in player.shown()
    assert len(player.kept().history) == 1


def test_stray_bytes_and_an_old_code_page_do_no_harm(terminal):
    player = terminal("player", "puzzle", PYTHONIOENCODING="ascii")
    player.type(b"\xff\x00\r\nx\r")
    assert player.ends_cleanly()
    assert "Solved in 1 move" in player.shown()


def test_two_terminals_finish_a_game_after_the_host_crashes(terminal):
    host = terminal("host", "qonnect --opening none --host --interface 127.0.0.1 --port 0")
    options, port, code = host.sees(r"qgame play (.* --join .*:(\d+) --code (\w+))\n").groups()
    guest = terminal("guest", options)
    host.type(b"measure 0")
    guest.type(b"undo\nmeasure 1")
    guest.sees("cannot be taken back")
    host.sees(r"(?s)Red measured column 1.*yellow \(3 gates left\)> ")
    host.process.kill()
    guest.sees("is not answering")
    again = f"qonnect --resume --host --interface 127.0.0.1 --port {port} --code {code}"
    host = terminal("host", again)
    host.type(b"measure 2")
    guest.type(b"measure 3")
    for side in (host, guest):
        side.sees("Yellow wins")
        assert side.ends_cleanly()
        assert not list(side.folder.iterdir())


def test_a_terminal_hosts_for_a_notebook_and_refuses_a_wrong_code(terminal):
    host = terminal("host", "qonnect --host --as red --interface 127.0.0.1 --port 0")
    address, code = host.sees(r"--join (\S+) --code (\w+)\n").groups()
    stranger = terminal("stranger", f"qonnect --join {address}")
    stranger.type(b"0000")
    stranger.sees("That code is wrong")
    assert stranger.process.wait(PATIENCE) == 1
    with join(address, code) as seat:
        seat.send_move("measure 4")
        host.type(b"cx 0 1")
        assert str(seat.get_move(PATIENCE)) == "cx 0 1"
        seat.send_move("h 2")
        assert host.ends_cleanly()
        assert host.kept().history == seat.game.history
