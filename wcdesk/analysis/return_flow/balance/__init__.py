"""Volumes over months and years: as recorded, to come, brought by rain, and returned to the river."""
