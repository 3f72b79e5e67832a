"""The methods, as functions from model values to results."""
