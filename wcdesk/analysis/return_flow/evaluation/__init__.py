"""Scores, verdicts and ranges."""
