"""Everything drawn. Views show values and emit intentions."""
