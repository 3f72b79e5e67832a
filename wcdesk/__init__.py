"""Return-flow forecasts and water-cycle analyses for Korean county water offices."""

__version__ = "1.2.0"
