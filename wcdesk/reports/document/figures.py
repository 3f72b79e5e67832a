"""Numbers as they are printed, and round steps for a scale."""

import math


def decimals_for(size: float) -> int:
    """Enough to show three figures of a value of this size."""
    return min(max(2 - math.floor(math.log10(size)), 0), 8) if size > 0 else 0


def number(value: float, decimals: int | None = None) -> str:
    """To three figures, unless the decimals are given. A blank is a dash."""
    if math.isnan(value):
        return "-"
    return f"{value:z,.{decimals_for(abs(value)) if decimals is None else decimals}f}"


def range_text(lower: float, upper: float, decimals: int = 0) -> str:
    return f"{number(lower, decimals)}~{number(upper, decimals)}"


def round_step(least: float) -> float:
    """One, two or five times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
