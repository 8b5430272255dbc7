"""Boards: a game drawn as HTML and SVG, and clicks turned into moves."""
