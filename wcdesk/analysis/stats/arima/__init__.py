"""Regression with seasonal ARIMA errors, on a banded Cholesky factor."""
