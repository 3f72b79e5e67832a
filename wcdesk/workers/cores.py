"""Work is split over processes, so the numerical libraries' own threads would only fight over the cores."""

import os


def one_thread_a_process() -> None:
    """Holds for libraries that are loaded later, here and in child processes."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
