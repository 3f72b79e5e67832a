"""`auto`: a runoff model, a median regression and boosted trees, weighted by their recent errors."""
