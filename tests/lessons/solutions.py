"""A solution in par for every puzzle."""

_WRITTEN = {
    "flip": "x",
    "minus": "h, z",
    "interference": "h, z, h",
    "quarter-turn": "h, t, t",
    "way-home": "h, s, h",
    "loaded-coin": "h, s, t, h",
    "right-to-left": "x 0, h 1",
    "bell-pair": "h 0, cx 0 1",
    "always-differ": "h 0, cx 0 1, x 1",
    "untangle": "cx 0 1, h 0, x 0",
    "kickback": "h 1, cx 0 1, h 1",
    "trade-places": "cx 0 1, cx 1 0, cx 0 1",
    "wrong-colour": "x 4, measure 4",
    "no-gamble": "z 3, h 3, measure 3",
    "either-way": "cx 1 5, measure 1",
    "cut-the-link": "cx 5 0, x 0, measure 0",
    "take-it-back": "ccx 0 6 3, measure 3",
    "avalanche": "cx 0 4, cx 0 5, measure 0",
    "ambulance": "swap 0 1, swap 1 4, hospital 4",
    "wrong-hospital": "swap 4 5, hospital 4, hospital 5",
    "twins": "hospital 3, hospital 5, swap 4 5, hospital 4",
    "shield": "hospital 1, swap 0 1, swap 1 2, hospital 0, hospital 1, hospital 2",
}

SOLUTIONS = {name: moves.split(", ") for name, moves in _WRITTEN.items()}
