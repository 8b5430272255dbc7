"""`python -m qgame_lib` is the `qgame` command."""

from qgame_lib.cli import main

if __name__ == "__main__":
    main(prog_name="qgame")
