"""How many decimals a column of figures deserves."""

import math


def decimals_for(size: float) -> int:
    """Enough to show three figures of a value of this size."""
    return min(max(2 - math.floor(math.log10(size)), 0), 8) if size > 0 else 0
