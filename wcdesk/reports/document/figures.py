"""How many decimals a column of figures deserves, and round steps for a scale."""

import math


def decimals_for(size: float) -> int:
    """Enough to show three figures of a value of this size."""
    return min(max(2 - math.floor(math.log10(size)), 0), 8) if size > 0 else 0


def round_step(least: float) -> float:
    """One, two or five times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
