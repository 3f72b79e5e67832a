"""The study of the water-cycle system: quality, diagnostics, forecasts and the water balance."""
