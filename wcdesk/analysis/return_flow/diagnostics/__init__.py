"""Stationarity, SARIMA orders and lags."""
