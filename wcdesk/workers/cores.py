"""How processes start quickly and share the cores."""

import ctypes
import gc
import os
import sys

BELOW_NORMAL_PRIORITY_CLASS = 0x4000
CURRENT_PROCESS = ctypes.c_void_p(-1)


def one_thread_a_process() -> None:
    """Work is split over processes, so the numerical libraries' own threads would only fight.

    It holds for libraries that are loaded later, here and in child processes.
    """
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


def give_way() -> None:
    """Lower this process's priority."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(CURRENT_PROCESS, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(15)


def collect_seldom() -> None:
    """Importing the numerical libraries makes half a million objects, and no garbage worth looking for."""
    gc.set_threshold(50_000)
