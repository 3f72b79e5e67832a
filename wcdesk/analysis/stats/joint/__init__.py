"""The joint distribution of monthly values: `fitting.fit` learns it, `conditional.Conditional` applies it."""
