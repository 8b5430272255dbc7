"""Writing to a terminal or a pipe, and reading lines from either."""

import contextlib
import io
import sys
from collections.abc import Iterable
from importlib import import_module

from rich.console import Console, RenderableType
from rich.table import Table


class Screen:
    """Text stays text here: nothing that a player types is read as Rich's markup."""

    def __init__(self) -> None:
        for stream in (sys.stdin, sys.stdout):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # an old code page has no ⟩
        self.console = Console(markup=False, emoji=False, highlight=False)
        self.typed = sys.stdin.isatty()
        if self.typed:
            with contextlib.suppress(ImportError):  # Windows edits lines without it
                import_module("readline")

    def say(self, content: RenderableType = "", style: str | None = None) -> None:
        """Show a paragraph or a drawing."""
        self.console.print(content, style=style)

    def say_exactly(self, line: str) -> None:
        """Show a line that may be copied, so it must not be broken."""
        self.console.print(line, soft_wrap=True)

    def say_pairs(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Show terms beside what they mean."""
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", no_wrap=True)
        table.add_column(overflow="fold")
        for pair in pairs:
            table.add_row(*pair)
        self.console.print(table)

    def ask(self, prompt: str) -> str:
        """Return the next line, or raise EOFError. A piped line is echoed, as if it were typed."""
        line = input(prompt).removeprefix("\ufeff").strip()
        if not self.typed:
            self.say_exactly("".join(filter(str.isprintable, line[:200])))
        return line
