"""LightGBM's settings for the same trees on every run, with one thread as the work is split by process."""

REPEATABLE = {"seed": 0, "deterministic": True, "force_col_wise": True, "num_threads": 1, "verbose": -1}
