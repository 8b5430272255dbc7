"""Quandemic, the game published at github.com/nature-cyj/Quandemic."""
