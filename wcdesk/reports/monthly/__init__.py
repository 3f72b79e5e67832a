"""Monthly usage as a page, a report section and CSV files."""
