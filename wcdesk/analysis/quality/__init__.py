"""Gaps, flags and fills."""
