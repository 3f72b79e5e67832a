"""Half the width of a central range of the normal distribution, in standard deviations."""

Z80, Z95 = 1.2816, 1.96
