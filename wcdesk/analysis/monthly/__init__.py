"""Monthly usage from a joint distribution."""
