"""One controller for each page."""
