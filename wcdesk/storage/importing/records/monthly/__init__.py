"""Billing ledgers and tables of monthly records."""
