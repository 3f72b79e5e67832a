"""A network trained once on simulated plants, which reads a real plant's habits from its own record."""
