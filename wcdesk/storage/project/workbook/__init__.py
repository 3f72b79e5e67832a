"""The project as an Excel workbook: sheets for people, and the whole document in a hidden one."""

RECORD = "wcdesk-project"
"""The name of the hidden sheet."""
