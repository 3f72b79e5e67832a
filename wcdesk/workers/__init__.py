"""Work away from the window: a process pool and the thread that drives it."""
