"""The simulator and the script that make the forecaster's weights. Not shipped; see docs/training.md."""
