"""The games in a terminal. A table reads what a player types, and shows what came of it."""
