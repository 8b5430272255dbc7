"""Conditioning independent citizens on exactly `level` of them having started infected.

The evidence has a likelihood for each citizen under each start. Summed over every start with
`level` infected, their products make an elementary symmetric polynomial. Its usual recurrence
takes citizens × level steps and overflows, so this module takes another road.

Multiplying every citizen's odds by one factor changes nothing once the headcount is fixed. Choose
the factor that makes `level` the expected headcount of independent citizens. The chance of
exactly `level` is then not small, and a short Fourier sum gives it to rounding error.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

# The headcount's spread sets the grid of angles, so that terms past this one are below 1e-18.
HARMONICS = 40


@dataclass(frozen=True)
class Posterior:
    """What the evidence and the headcount say about the start."""

    log_evidence: float  # of the sum, over all starts, of their likelihoods
    chances: Reals  # that each citizen started infected
    independent: Reals  # chances whose independent draws, kept if they total `level`, are exact


def condition(if_healthy: Reals, if_infected: Reals, level: int) -> Posterior | None:
    """Return the posterior, given log-likelihoods, or None if no start explains the evidence.

    >>> condition(np.log([1, 1, 1]), np.log([2, 1, 1]), level=1).chances.round(9).tolist()
    [0.5, 0.25, 0.25]
    """
    can_be_healthy, can_be_infected = np.isfinite(if_healthy), np.isfinite(if_infected)
    if not (can_be_healthy | can_be_infected).all():
        return None
    fewest, most = int((~can_be_healthy).sum()), int(can_be_infected.sum())
    if not fewest <= level <= most:
        return None
    if level in (fewest, most):
        start = ~can_be_healthy if level == fewest else can_be_infected
        total = float(np.where(start, if_infected, if_healthy).sum())
        return Posterior(total, start.astype(float), start.astype(float))

    free = can_be_healthy & can_be_infected
    missing = level - fewest
    # Citizens with the same odds share one calculation.
    log_odds, kind, counts = np.unique(
        if_infected[free] - if_healthy[free], return_inverse=True, return_counts=True
    )
    shift = _shift_for(missing, log_odds, counts)
    tilted = _logistic(log_odds + shift)
    exactly, given_exactly = _given_headcount(missing, tilted, counts)
    chances, independent = (~can_be_healthy).astype(float), (~can_be_healthy).astype(float)
    chances[free], independent[free] = given_exactly[kind], tilted[kind]
    total = np.logaddexp(if_healthy, if_infected + shift).sum() - shift * level + np.log(exactly)
    return Posterior(float(total), chances, independent)


def _logistic(log_odds: Reals) -> Reals:
    chances: Reals = np.exp(-np.logaddexp(0, -log_odds))
    return chances


def _shift_for(headcount: int, log_odds: Reals, counts: NDArray[np.intp]) -> float:
    """Return, by bisection, a shift of the log-odds that makes `headcount` the expected one."""
    even = float(np.log(headcount / (counts.sum() - headcount)))
    low, high = even - float(log_odds[-1]), even - float(log_odds[0])
    while True:
        shift = (low + high) / 2
        excess = counts @ _logistic(log_odds + shift) - headcount
        if abs(excess) < 0.1:
            return shift
        low, high = (low, shift) if excess > 0 else (shift, high)


def _given_headcount(
    headcount: int, chances: Reals, counts: NDArray[np.intp]
) -> tuple[float, Reals]:
    """Return the chance of exactly `headcount`, and each citizen's chance given that."""
    spread = np.sqrt(counts @ (chances * (1 - chances)))
    half = int(6 * spread) + 21
    points = 2 * half + 1  # odd, so that no angle is π, where a factor could be zero
    angles = 2 * np.pi * np.arange(min(half, HARMONICS) + 1) / points
    infected = np.outer(chances, np.exp(1j * angles))
    factors = (1 - chances)[:, None] + infected
    terms = np.exp(counts @ np.log(factors) - 1j * angles * headcount)
    terms[1:] *= 2  # each negative angle gives the conjugate
    total = float(terms.sum().real)
    return total / points, ((infected / factors @ terms).real / total).clip(0, 1)
