"""Offices' files as they are: bytes -> cell grid -> layout -> series -> nodes."""
