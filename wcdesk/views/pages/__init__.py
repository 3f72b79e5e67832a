"""One view for each page of the window."""
