"""Reading a frame as a browser would, without one."""

import base64
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, {name: value or "" for name, value in attrs})
        if tag in ("input", "br"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        assert self.tree.end(tag).tag == tag

    def handle_data(self, data):
        self.tree.data(data)


def parsed(html):
    parser = _Parser()
    parser.feed(html)
    return parser.tree.close()


def page(board):
    return parsed(board.frame()["html"])


def having(root, name):
    """Return the elements with this class."""
    return [node for node in root.iter() if name in node.get("class", "").split()]


def text(node):
    return "".join(node.itertext())


def actions(board):
    return [node.get("data-action") for node in page(board).iterfind(".//*[@data-action]")]


def do(board, *steps):
    """Act, and return what the board then announces."""
    for step in steps:
        board.act(step)
    return board.frame()["announcement"]


def as_file(data):
    return {"file": base64.b64encode(data).decode()}
