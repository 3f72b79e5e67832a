"""Influent BOD and effluent results."""
