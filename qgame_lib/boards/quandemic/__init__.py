"""The board of Quandemic."""
