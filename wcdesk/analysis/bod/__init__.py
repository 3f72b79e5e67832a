"""Same-day estimates of influent BOD."""
