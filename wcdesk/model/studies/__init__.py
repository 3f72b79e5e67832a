"""Each analysis's settings and results."""
