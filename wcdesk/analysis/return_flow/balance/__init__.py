"""The water balance: return ratio, rain-derived flow, utilisation and the flow that reaches the river."""
