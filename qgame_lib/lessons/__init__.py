"""The small games and the puzzles that end the chapters."""
