"""Meter readings as documents."""
