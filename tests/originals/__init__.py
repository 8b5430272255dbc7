"""Games recorded from the two original programs, with moves drawn at random.

Qonnect Four (Praveen Jayakumar, github.com/Praveen91299/QonnectFour) ran on Qiskit Terra 0.14.2
and Aer 0.5.2. Quandemic (github.com/nature-cyj/Quandemic) ran on PennyLane 0.21.0. An opening's
`gates` is null where the original crashes. `colours_with_four` is from a brute-force scan, since
the original's win check misses ten anti-diagonals.
"""

import json
from pathlib import Path


def records(name):
    lines = (Path(__file__).parent / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]
