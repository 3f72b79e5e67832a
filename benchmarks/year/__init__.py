"""A simulated year in a county office, checked each week against the known truth. See docs/year.md."""
