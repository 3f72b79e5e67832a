"""One drawing of a chart for the screen and for paper."""
