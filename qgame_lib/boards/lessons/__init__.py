"""Boards for the small games and the puzzles."""
