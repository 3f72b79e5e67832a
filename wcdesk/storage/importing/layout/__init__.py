"""From a grid to the tables and series in it."""
