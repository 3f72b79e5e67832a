"""The open project and one controller per page."""
