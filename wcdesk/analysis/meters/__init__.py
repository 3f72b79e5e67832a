"""Gaps in hourly meter readings."""
