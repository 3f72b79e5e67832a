"""Timings and accuracy figures. Run them all with `python -m benchmarks`."""
